// The commands and values that need a browser.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { startWithExtension } from "../chrome/users-browser.js";
import { CTRL_C, HOME, pasted, plain, startRepl } from "../support/repl.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

const LISTEN = `<script>heard = []; for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
  addEventListener(type, () => heard.push(type), true)</script>`;
const server = await startServer({
  "/login": '<input id="a"><input id="b" type="password">',
  "/frame": `${LISTEN}<button>Inside</button>`,
});
after(() => server.close());
server.routes["/"] = `<title>Shop</title>${LISTEN}<style>i::before { content: "icon" }</style>
  <a href="/gone"><b>Basket</b></a> <button disabled>Pay</button> <button aria-label="Close"><i></i></button>
  <button>Odd "\u009b2J\u202e</button> <p data-testid="host"></p>
  <iframe title="Near" name="near" src="/frame"></iframe> <iframe title="Far" src="${server.cross.origin}/frame"></iframe>
  <script>document.querySelector("p").attachShadow({ mode: "closed" }).innerHTML = "<div>Closed</div>"</script>`;

const workspace = await createWorkspace({ after });
const repl = await startRepl(workspace, { env: { TERM: "xterm-kitty" } });
await repl.run(`const tab = await browser.tabs.new(); await tab.goto("${server.origin}/")`);

test("a tab prints with its title and address as they are now", async () => {
  assert.equal(await repl.run("tab"), `[Tab 1 "Shop" ${server.origin}/]`);
  assert.equal(await repl.run("console.log([tab.playwright])"), `[ [Page of tab 1 "Shop" ${server.origin}/] ]`);
  assert.equal(await repl.run("tab.playwright.frame('near')"), `[Frame "near" ${server.origin}/frame]`);
  assert.equal(await repl.run("tab.playwright.getByText('a').nth(1)"), "getByText('a').nth(1)");
  assert.equal(await repl.run("const other = await browser.tabs.new(); other"), "[Tab 2 about:blank]");
  assert.equal(await repl.run(`await other.playwright.goto("${server.empty}")`), `[Response 200 ${server.empty}]`);
  assert.equal(await repl.run("other"), `[Tab 2 ${server.empty}]`);
});

test(".tabs lists and chooses, whatever `browser` now means", async () => {
  await repl.run("const browser = null");
  assert.match(await repl.run(".tabs"), /^1 {2}"Shop" .*\n\* 2 /);
  assert.match(await repl.run(".tabs 1"), /^\* 1 /);
  assert.match(await repl.run(".tabs 9"), /^\[tab\] Tab not found: 9\nhint/);
  assert.equal(await repl.run("await other.close(); other"), "[Tab 2 (closed)]");
});

test("a page's text commands no terminal", async () => {
  await repl.run(String.raw`await tab.playwright.evaluate(() => void (document.title = "a\x9b2J\x1b]0;b"))`);
  const start = repl.screen.length;
  assert.match(await repl.run(".snapshot Odd"), /button "Odd/);
  for (const entry of [
    ".tabs",
    "tab",
    "await tab.title()",
    "[await tab.title()]",
    "throw new Error(await tab.title())",
  ]) {
    assert.match(await repl.run(entry), /2J/);
  }
  assert.ok(!["\x9b", "\x1b]0"].some((sequence) => repl.screen.includes(sequence, start)));
});

test(".screenshot draws in kitty, or writes a file", async () => {
  const chunks = (await repl.send(".screenshot\r")).split("\x1b_G").slice(1);
  assert.match(chunks[0], /^a=T,f=100,/);
  assert.deepEqual(
    chunks.map((chunk) => /m=(\d);/.exec(chunk)[1]),
    [...Array(chunks.length - 1).fill("1"), "0"],
  );
  const png = Buffer.from(chunks.map((chunk) => /;([\w+/=]*)/.exec(chunk)[1]).join(""), "base64");
  assert.deepEqual([png.toString("latin1", 1, 4), png.includes("IEND")], ["PNG", true]);
  await repl.run(".screenshot page.jpg");
  assert.equal((await readFile(path.join(workspace.cwd, "page.jpg"))).readUInt16BE(), 0xffd8);
});

test("an image is drawn in iTerm2, and is a file elsewhere", async () => {
  const jpeg = await readFile(path.join(workspace.cwd, "page.jpg"));
  const show = `await nodeRepl.emitImage("file://" + nodeRepl.cwd + "/page.jpg")`;
  const iterm = await startRepl(workspace, { env: { TERM_PROGRAM: "iTerm.app" } });
  const drawn = await iterm.send(`${pasted(show)}\r`);
  assert.ok(drawn.includes(`\x1b]1337;File=inline=1;size=${jpeg.length}:${jpeg.toString("base64")}\x07`));
  const tmux = await startRepl(workspace, { env: { TERM_PROGRAM: "iTerm.app", TMUX: "1" } });
  assert.deepEqual(await readFile(/^image: (.*)/.exec(await tmux.run(show))[1]), jpeg);
});

/** Moves the mouse over the target until the page no longer hears it, which is when the picker has begun. */
const whenPicking = (target, frame, action) => `{
  const page = tab.playwright, { x, y, width, height } = await page.${target}.boundingBox(), frame = page.frames()[${frame}];
  await frame.evaluate(() => void (onpointermove = () => (window.moves = (window.moves ?? 0) + 1)));
  const moves = () => frame.evaluate(() => window.moves ?? 0);
  let step = 0;
  const isHeard = async () => {
    const before = await moves();
    await page.mouse.move(x + width / 2 + (step++ % 2), y + height / 2);
    await frame.evaluate(() => new Promise(requestAnimationFrame));
    return (await moves()) > before;
  };
  while (!(await isHeard()));
  globalThis.clicked = (async () => { while (await isHeard()); ${action} })();
  undefined }`;

for (const [target, expected, frame = 0] of [
  ["locator('b')", 'getByRole("link", { name: "Basket", exact: true })'],
  ["getByText('Pay')", 'getByRole("button", { name: "Pay", exact: true })'],
  ["locator('i')", 'getByRole("button", { name: "Close", exact: true })'],
  ["getByText('Odd')", String.raw`getByRole("button", { name: "Odd \"\u009b2J\u202e", exact: true })`],
  ["locator('p')", 'getByTestId("host")'],
  ...["Near", "Far"].map((title, index) => [
    `getByTitle('${title}').contentFrame().locator('button')`,
    `getByTitle("${title}", { exact: true }).contentFrame().getByRole("button", { name: "Inside", exact: true })`,
    index + 1,
  ]),
]) {
  test(`.pick gives the locator of ${target}, and keeps the click from the page`, async () => {
    assert.equal(await repl.run(whenPicking(target, frame, "await page.mouse.down(); await page.mouse.up()")), "");
    assert.equal((await repl.run(".pick")).split("\n").at(-1), `tab.playwright.${expected}`);
    // The locator is already typed.
    assert.equal(plain(await repl.send(`.count()${HOME}await clicked, await \r`)).trim(), "1");
    const heard = "(await Promise.all(tab.playwright.frames().map((frame) => frame.evaluate('heard')))).flat()";
    assert.equal(await repl.run(heard), "[]");
  });
}

test("Ctrl-C ends a pick, and the page hears clicks again", async () => {
  await repl.run(whenPicking("getByLabel('Close')", 0, `await fetch("${server.origin}/begun")`));
  await repl.type(".pick\r", /Click an element/);
  await server.whenRequested("/begun");
  assert.match(plain(await repl.send(CTRL_C)), /cancelled/);
  assert.match(
    await repl.run("await tab.playwright.getByLabel('Close').click(); await tab.playwright.evaluate('heard')"),
    /"click"/,
  );
});

test("history keeps no text that went into a password field, however it got there", async () => {
  await repl.run(
    `await tab.goto("${server.origin}/login"); const [a, b] = await tab.playwright.locator("input").all()`,
  );
  const history = () => readFile(path.join(workspace.home, "history"), "utf8");
  await repl.run("await a.fill('night shift')");
  await repl.run("await b.fill('correct horse')");
  await repl.run("const word = 'battery staple'");
  assert.match(await history(), /battery staple/);
  await repl.run("await b.fill(word)");
  assert.doesNotMatch(await history(), /horse|staple/);
  assert.match(await history(), /night shift[^]*b\.fill\(word\)/);
  assert.match(await repl.run(".save login.js"), /seems to hold a credential/);
});

test("what was typed ahead of a question is no answer, and waits at the next prompt", async (t) => {
  const own = await createWorkspace(t);
  await own.write({ "tabshell.toml": `[browser_use.origins."${server.origin}"]\naccess = "ask"` });
  const asking = await startRepl(own);
  const visit = `console.log('bu' + 'sy'); const tab = await browser.tabs.new(); await tab.goto("${server.origin}/login")`;
  await asking.type(`${pasted(visit)}\r`, /busy\n/);
  await asking.type("yes\r", /\[n\]o.*: $/);
  assert.match(plain(await asking.type("no\r", /> yes/)), /^no\n\[policy\]/);
});

test("a tab of the user's own Chrome prints, and can be picked from", async (t) => {
  const own = await createWorkspace(t);
  const { args } = await startWithExtension(own);
  const chrome = await startRepl(own, { args });
  const opened = await chrome.run(`const tab = await browser.tabs.new(); await tab.goto("${server.origin}/"); tab`);
  assert.match(opened, /^\[Tab \d+ "Shop" http/);
  await chrome.run(whenPicking("getByText('Pay')", 0, "await page.mouse.down(); await page.mouse.up()"));
  assert.match(await chrome.run(".pick"), /\ntab\.playwright\.getByRole\("button", \{ name: "Pay"/);
});
