// Under `mcp`, the project's files and outside sites are used together only once a person agrees.

import assert from "node:assert/strict";
import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { callPeer, openSockets, sendOnLeaving, startListener } from "../chrome/reach.js";
import { startWithExtension, startWithPort } from "../chrome/users-browser.js";
import { attendedSession, serverFor, sessionOf, workspaceWith } from "./support.js";

const local = await serverFor({ after });
const reached = [];
const outside = await serverFor(
  { after },
  { "/in": (request, response) => (reached.push(request.url), response.end()) },
);
// By the rules this name is no loopback address, but the browser is told to take it for one.
const OUTSIDE = outside.on("outside.test");
const workspace = await workspaceWith({ after });
await workspace.write({
  "orders.csv": "id\n1\n",
  "config.js": "export default 1",
  "page.html": `<h1>Draft</h1><img src="${OUTSIDE.origin}/in?own">`,
  "kept/old.txt": "old",
  "prod.env": "KEY=dummy",
  "deploy.txt": "-----BEGIN OPENSSH PRIVATE KEY-----\nZHVtbXlkdW1teQ==\n",
  "node_modules/left/index.js": "export default 2",
  "skills/greet/SKILL.md": "# Greet",
  "skills/greet/words.txt": "hello",
});
workspace.env.TABSHELL_CHROME = await workspace.launcher(
  `set -- "$@" "--host-resolver-rules=MAP outside.test 127.0.0.1"`,
);
const FS = `var fs = await import("node:fs");`;
const READ = `${FS} fs.readFileSync("orders.csv", "utf8")`;
const VISIT = `await tab.goto("${OUTSIDE.html("<p>News</p>")}")`;
const BOTH = /both read files such as "orders.csv" and use outside sites such as http:\/\/outside.test:\d+/;

async function start(context, open, ...flags) {
  const session = await open(workspace, flags);
  context.after(() => session.close());
  return session;
}

test("local sites with the project's files ask nothing, and then nothing reaches an outside site", async (context) => {
  const session = await start(context, sessionOf);
  await session.output(`${READ}; await tab.goto("file://${workspace.cwd}/page.html"); await tab.snapshot()`);
  assert.deepEqual(reached.splice(0), ["/in?own"]);
  const url = `${OUTSIDE.origin}/in?data`;
  await session.output(`await tab.goto("${local.html(`<input type=file><iframe src="${OUTSIDE.html("<input>")}"></iframe>`)}");
    await page.setInputFiles("input", "orders.csv"); await tab.snapshot(); await fetch("${local.origin}")`);
  for (const code of [
    `await fetch("${url}")`,
    `await tab.goto("${url}")`,
    `await page.frameLocator("iframe").locator("input").fill("data")`,
    `const { x, y } = await page.locator("iframe").boundingBox(); await page.mouse.click(x + 20, y + 20)`,
  ]) {
    assert.match(await session.refusal(code), /--allow-site http:\/\/outside.test:\d+ or --allow send_files='\*'/);
  }
  const send = `fetch("${url}", { mode: "no-cors" }).then(() => "sent", () => "blocked")`;
  const inWorker = `new Promise((done) => {
    new Worker(URL.createObjectURL(new Blob([${JSON.stringify(`${send}.then(postMessage)`)}]))).onmessage = (it) => done(it.data) })`;
  for (const code of [send, inWorker, `open().${send}`]) {
    const { text, notices } = await session.js(`await page.evaluate(${JSON.stringify(code)})`);
    assert.equal(text.trim(), "blocked");
    assert.match(notices, BOTH);
  }
  assert.ok((await session.js(`await tab.goto("${local.redirect(url)}")`)).isError);
  await session.output(`await tab.goto("${local.html("<p>Mocked")}");
    await page.route("${url}", (route) => route.fulfill({ body: "" }))`);
  assert.equal((await session.output(`await page.evaluate(${JSON.stringify(send)})`)).trim(), "sent");
  assert.deepEqual(reached, []);
});

const RESOLVER = {
  flags: ["--host-resolver-rules=MAP outside.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
};
for (const [backend, startBrowser] of Object.entries({
  isolated: () => ({ args: [] }),
  "by extension": () => startWithExtension(workspace, RESOLVER),
  "by URL": () => startWithPort(workspace, RESOLVER),
})) {
  test(`no WebSocket, no WebRTC and no page that goes carries files to an outside site, ${backend}`, async (context) => {
    const [far, near] = [await startListener(context, "outside.test"), await startListener(context)];
    const session = await start(context, attendedSession, ...(await startBrowser()).args);
    const evaluate = (code) => `await page.evaluate(${JSON.stringify(code)})`;
    await session.output(`await tab.goto("${local.empty}"); ${READ}; await page.title()`);
    await session.output(evaluate(callPeer(far.stun)));
    const { notices } = await session.js(evaluate(openSockets(local, far.origin)));
    assert.match(notices + (await session.js("")).notices, /a WebSocket was blocked/);
    await session.output(evaluate(openSockets(local, near.origin)));
    assert.deepEqual(near.reached.sort(), openSockets.paths);
    // Chrome lets an extension neither attach to a shared worker nor block its sockets.
    assert.deepEqual(far.reached.splice(0), backend === "by extension" ? ["/shared"] : []);

    await session.output(`for (const other of page.context().pages()) if (other !== page) await other.close();
      await tab.goto("${local.html(`<img src="${far.origin}/own">`)}")`);
    for (const leave of [`await tab.goto("${local.cross.empty}")`, "await tab.close()"]) {
      const witness = local.blank(local.unique());
      const urls = JSON.stringify([`${far.origin}/leaving`, local.redirect(`${far.origin}/redirected`)]);
      await session.output(`${evaluate(`(${sendOnLeaving})(${urls}, "${witness}")`)}; ${leave}`);
      await local.whenRequested(witness);
    }
    await session.output(`const other = await browser.tabs.new(); await other.goto("${local.empty}")`);
    assert.deepEqual(far.reached.splice(0), backend === "by extension" ? [] : ["/own"]);

    session.answers.push("session");
    const inOther = (code) => session.output(`await other.playwright.evaluate(${JSON.stringify(code)})`);
    const reach = JSON.stringify(`fetch("${far.origin}/approved", { mode: "no-cors" }).then(() => true, () => false)`);
    // The extension cannot hold a request while the person decides, and a question ends with its cell.
    const isSent = `await other.playwright.evaluate(${reach})`;
    await session.output(backend === "by extension" ? `while (!(${isSent}));` : isSent);
    await inOther(openSockets(local, far.origin));
    assert.deepEqual(far.reached.sort(), ["/approved", ...openSockets.paths]);
    assert.match(session.questions.at(-1).message, BOTH);
  });
}

test("a page's own WebSocket asks nothing until the script could write to it, and nothing is prefetched", async (context) => {
  const far = await startListener(context, "outside.test");
  const session = await start(context, sessionOf);
  const url = local.html(`<script>new WebSocket("${far.origin}/own").onclose = () => document.write("Closed")</script>
    <script type=speculationrules>{ "prefetch": [{ "urls": ["${local.blank("prefetched")}"] }] }</script>`);
  await session.output(`${READ}; await tab.goto("${url}"); await page.getByText("Closed").waitFor()`);
  assert.match(await session.refusal("await page.evaluate('1')"), BOTH);
  assert.deepEqual([far.reached, local.hitCount("/empty/prefetched")], [["/own"], 0]);
});

test("outside sites and saving ask nothing, and then no file of the user's is read", async (context) => {
  const session = await start(context, sessionOf, "--allow-write", "kept");
  const text = await session.output(`${VISIT}; ${FS} await page.screenshot({ path: "shots/news.png" });
    fs.writeFileSync("news.md", "News"); fs.readdirSync("."); fs.statSync("orders.csv");
    [fs.readFileSync("news.md"), fs.readFileSync("skills/greet/words.txt"), (await import("left")).default].join()`);
  assert.equal(text.trim(), "News,hello,2");
  for (const code of [
    READ,
    `await import("./config.js")`,
    `await fs.promises.copyFile("orders.csv", "copy.csv")`,
    `fs.renameSync("kept/old.txt", "kept/new.txt")`,
    `fs.appendFileSync("kept/old.txt", ""); fs.readFileSync("kept/old.txt")`,
    `await tab.goto("file://${workspace.cwd}/orders.csv")`,
    `await page.setContent("<input type=file>"); await page.setInputFiles("input", "orders.csv")`,
  ]) {
    assert.match(await session.refusal(code), /both read files such as/);
  }
});

test("a person is asked once, in either order, and again for each file of credentials", async (context) => {
  for (const [first, second] of [
    [READ, VISIT],
    [VISIT, READ],
  ]) {
    const session = await start(context, attendedSession);
    await session.output(first);
    assert.match(await session.refusal(second), /declined/);
    session.answers.push("session");
    await session.output(`${second}; ${first}; await import("./config.js")`);
    assert.equal(session.questions.length, 2);
    assert.match(session.questions[1].message, BOTH);
    session.answers.push("session");
    await session.output(`fs.readFileSync("prod.env"); fs.readFileSync("prod.env")`);
    assert.match(
      await session.refusal(`fs.readFileSync("deploy.txt")`),
      /declined .* read "deploy.txt", which may hold/,
    );
    assert.equal(session.questions.length, 4);
  }
});

test("a site that is allowed by name may have files, and credentials need their own flag", async (context) => {
  const named = await start(context, sessionOf, "--allow-site", "outside.test");
  await named.output(`${READ}; ${VISIT}`);
  assert.match(await named.refusal(`fs.readFileSync("prod.env")`), /--allow credentials='\*' would allow it/);
  const every = await start(context, sessionOf, "--allow-site", "*", "--allow", "credentials=*");
  await every.output(`${READ}; fs.readFileSync("prod.env")`);
  assert.match(await every.refusal(VISIT), BOTH);
  await (await start(context, sessionOf, "--allow", "send_files=*")).output(`${READ}; ${VISIT}`);
});

test("only data is created, unless --allow-write names the folder", async (context) => {
  const session = await start(context, sessionOf, "--allow-write", "kept");
  const before = await readdir(workspace.cwd, { recursive: true });
  for (const name of ["conftest.py", "AGENTS.md", "node_modules/.bin/git", "GNUmakefile", "skills/x/SKILL.md"]) {
    assert.match(await session.refusal(`${FS} fs.writeFileSync("${name}", "")`), /--allow-write DIR/);
    await session.refusal(
      `fs.writeFileSync(nodeRepl.tmpDir + "/a", ""); fs.renameSync(nodeRepl.tmpDir + "/a", "${name}")`,
    );
    await session.refusal(`await page.screenshot({ path: "${name}", type: "png" })`);
  }
  assert.deepEqual(await readdir(workspace.cwd, { recursive: true }), before);
  await session.output(`for (const name of ["rows.csv", "kept/run.sh"]) fs.writeFileSync(name, "", { mode: 0o700 })`);
  const modeOf = async (name) => (await stat(path.join(workspace.cwd, name))).mode & 0o777;
  assert.deepEqual([await modeOf("rows.csv"), await modeOf("kept/run.sh")], [0o600, 0o700]);
});
