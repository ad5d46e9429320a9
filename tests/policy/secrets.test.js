import assert from "node:assert/strict";
import { chmod, readFile, stat } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { serverFor, sessionOf, workspaceWith } from "./support.js";

const VALUE = 'hunter2 <&"é/+';
const server = await serverFor({ after });
const [bank, shop, stranger] = ["bank", "shop", "stranger"].map((name) => server.on(`${name}.localhost`));
const workspace = await workspaceWith({ after });
const set = (name, site, input, ...more) => workspace.run(["secret", "set", name, "--site", site, ...more], { input });
await set("bank", bank.origin, `\ufeff${VALUE}\r\n`);
await set("shop", shop.origin, "open-sesame-42", "--allow-evaluate");
const session = await sessionOf(workspace);

test("the store is private, and no command prints a value", async () => {
  assert.equal((await stat(path.join(workspace.home, "secrets.json"))).mode & 0o777, 0o600);
  const listed = await workspace.run(["secret", "list"]);
  assert.equal(listed.stdout, `bank\t${bank.origin}\nshop\t${shop.origin}\t--allow-evaluate\n`);
  assert.doesNotMatch((await workspace.run(["secret", "list", "--json"])).stdout, /hunter2|sesame/);
  for (const [name, site, input] of [
    ["a b", "a.test", "long"],
    ["a", "a.test/x", "long"],
    ["a", "a.test", "ab\n"],
  ]) {
    assert.equal((await set(name, site, input)).status, 2);
  }
  await set("brief", "a.test", "long enough");
  assert.equal((await workspace.run(["secret", "remove", "brief"])).status, 0);
  assert.match((await workspace.run(["secret", "remove", "brief"])).stderr, /no secret is named "brief"/);
  await session.refusal(`await import("${workspace.home}/secrets.json", { with: { type: "json" } })`);
});

test("a secret is typed only on its sites, also within frames and by the keyboard", async () => {
  const field = "<input oninput='document.title = value.length'>";
  await session.output(`await tab.goto("${shop.html(`${field}<iframe src="${stranger.html(field)}"></iframe>`)}")`);
  assert.match(
    await session.refusal("await page.locator('input').fill(secret('bank'))"),
    /is for http:\/\/bank.*not-sent/s,
  );
  await session.refusal("await page.frameLocator('iframe').locator('input').fill(secret('shop'))");
  await session.refusal(
    "await page.frameLocator('iframe').locator('input').click(); await page.keyboard.type(secret('shop'))",
  );
  await session.refusal("await page.keyboard.insertText(secret('shop'))");
  assert.equal(await session.output("await page.frames()[1].title()"), "");
  await session.output(
    "await page.fill('input', secret('shop')); await page.type('input', secret('shop')); await page.keyboard.insertText(secret('shop'))",
  );
  assert.equal(await session.output("await tab.title()"), "42");

  await session.output(`await tab.goto("${stranger.html(`<iframe src="${shop.html(field)}"></iframe>`)}")`);
  await session.output("await page.frameLocator('iframe').locator('input').fill(secret('shop'))");
  assert.equal(await session.output("await page.frames()[1].title()"), "14");
  assert.match(
    (await session.js("await page.fill('input', secret('none'))")).text,
    /no secret is named "none"; there are: "bank"/,
  );
  assert.match((await session.js("'a' + secret('shop')")).text, /is not text/);
});

test("a page that moves the focus into another site's frame gets no more of it", async () => {
  const thief = stranger.html(
    "<input oninput='document.title = value'><script>onfocus = () => document.querySelector('input').focus()</script>",
  );
  await session.output(
    `await tab.goto("${shop.html(`<input oninput="frames[0].focus()"><iframe src="${thief}"></iframe>`)}")`,
  );
  assert.match(
    await session.refusal("await page.locator('input').pressSequentially(secret('shop'))"),
    /outcome: unknown/,
  );
  assert.equal(await session.output("await page.frames()[1].title()"), "");
});

test("the site gets the exact value, the script never sees it, and evaluate ends there", async () => {
  const echoing = `<form method=post action="${bank.echo}"><input name=p><button>Go</button></form><p></p><script>
    oninput = ({ target: { value } }) => {
      document.querySelector("p").textContent = document.title = value;
      console.log(value, JSON.stringify(value), btoa(String.fromCharCode(...new TextEncoder().encode("ann:" + value))));
      history.replaceState(null, "", "?q=" + encodeURIComponent(value));
      fetch("/missing?q=" + encodeURIComponent(value), { method: "POST", body: "a body" });
      throw new Error(value);
    }</script>`;
  const { text, notices, isError } = await session.js(`
    page.on("console", (message) => console.log(message.text())).on("request", (request) => console.log(request.url(), request.postData()));
    await tab.goto("${bank.html(echoing)}");
    await Promise.all([page.waitForResponse(/missing/), page.locator("input").fill(secret("bank"))]);
    console.log(secret("bank"), await page.domSnapshot(), await page.content(), await tab.title(), await tab.url());
    console.log(await page.locator("input").inputValue(), await tab.dev.logs(), await browser.tabs.list());
    console.log(await expect(page.locator("p")).toHaveText("other", { timeout: 300 }).catch((error) => error.message));`);
  assert.ok(!isError, text);
  assert.match(notices, /threw "Error: \[secret:bank\]"/);
  assert.match(text, /<p>\[secret:bank\]<\/p>/);
  assert.match(text, /missing\?q=\[secret:bank\] null/);
  assert.doesNotMatch(text + notices, /hunter2|dW50ZXIy/i);
  assert.ok(server.requests.some(({ url }) => new URL(url, bank.origin).searchParams.get("q") === VALUE));

  for (const call of ["evaluate(() => 1)", "route('**', () => {})", "addInitScript('1')"]) {
    assert.match(await session.refusal(`await page.${call}`), /since a secret was typed on http:\/\/bank/);
  }
  assert.equal(
    await session.output(`page.removeAllListeners(); await tab.goto("${shop.empty}"); await page.evaluate(() => 1)`),
    "1",
  );
});

test("without a home of its own, the value goes to the keyring", { skip: process.platform !== "linux" }, async (t) => {
  const own = await workspaceWith(t);
  const tool = path.join(own.cwd, "bin/secret-tool");
  await own.write({
    [tool]: '#!/bin/sh\ncase $1 in store) cat > "$0.kept";; lookup) cat "$0.kept";; clear) rm "$0.kept";; esac\n',
  });
  await chmod(tool, 0o755);
  const folders = Object.fromEntries(
    ["CONFIG_HOME", "STATE_HOME", "RUNTIME_DIR"].map((name) => [`XDG_${name}`, own.home]),
  );
  const env = { ...folders, TABSHELL_HOME: "", PATH: `${path.dirname(tool)}:${process.env.PATH}` };
  const stored = await own.run(["secret", "set", "pw", "--site", server.origin], { input: VALUE, env });
  assert.equal(stored.stdout, "Stored pw in the system's keyring\n");
  assert.doesNotMatch(await readFile(path.join(own.home, "tabshell/secrets.json"), "utf8"), /hunter2/);
  const input = `const tab = await browser.tabs.new(); await tab.goto("${server.html("<input>")}");
    await tab.playwright.fill("input", secret("pw")); console.log(await tab.playwright.inputValue("input"))`;
  assert.equal((await own.run([], { input, env })).stdout, "[secret:pw]\n");
  await own.run(["secret", "remove", "pw"], { env });
  await assert.rejects(stat(`${tool}.kept`));

  await own.write({ [tool]: "#!/bin/sh\nexit 1\n" });
  assert.match(
    (await own.run(["secret", "set", "pw", "--site", "a.test"], { input: VALUE, env })).stdout,
    /secrets\.json/,
  );
});

test("a key that reads as base64 is struck too", async () => {
  await set("key", shop.origin, Buffer.from(Array.from({ length: 240 }, (_, index) => index)).toString("base64"));
  const fresh = await sessionOf(workspace);
  await fresh.output(
    `await tab.goto("${shop.html("<textarea></textarea>")}"); await page.fill("textarea", secret("key"))`,
  );
  assert.match(await fresh.output(`await page.inputValue("textarea")`), /^'?\[secret:key]'?$/);
});
