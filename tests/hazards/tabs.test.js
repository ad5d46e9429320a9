// The life of a session's tabs, and the built-in rules for schemes and files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { usePageSession } from "../support/page-session.js";
import { createWorkspace } from "../support/tabshell.js";

const it = usePageSession();
const REFUSAL = /^Browser Use rejected this action due to browser security policy\. Reason: /;

test("four faults give four errors, each with its layer and next step", async (t) => {
  await it.open("");
  assert.match((await it.js("await tab.evaluate(() => 1)")).text, /^\[script\] [^]*tab\.playwright\.evaluate/);
  await it.output("await browser.tabs.finalize({})");
  assert.match((await it.js("await tab.title()")).text, /^\[tab\] Tab not found: \d+ .*finalized[^]*tabs\.new\(\)/);
  await it.workspace.run(["plugin", "export", "plugin"]);
  assert.match((await it.js(`await import("./plugin/scripts/browser-client.mjs")`)).text, /^\[trust\] [^]*trust add/);
  const workspace = await createWorkspace(t);
  const missing = await workspace.run([], {
    input: "await browser.tabs.new()",
    env: { TABSHELL_CHROME: "/no/such/chrome" },
  });
  assert.match(missing.stderr, /^\[connection\] [^]*TABSHELL_CHROME/);
});

test("finalize closes what is not kept, and a kept tab can be claimed again", async () => {
  await it.open("<title>Kept</title>");
  const { notices } = await it.js(`
    const [spare, marked] = [await browser.tabs.new(), await browser.tabs.new()];
    await marked.markHandoff();
    await browser.tabs.finalize({ keep: [{ tab, status: "deliverable" }] })`);
  assert.match(notices, /is kept, but the isolated browser ends with this session: "http/);
  assert.deepEqual(await it.value("browser.tabs.list()"), []);
  assert.deepEqual(
    await it.value("(await browser.user.openTabs()).map(({ id }) => id).sort()"),
    await it.value("[tab.id, marked.id].sort()"),
  );
  assert.equal((await it.failure("browser.tabs.get(tab.id)")).code, "tab-finalized");

  await it.output("const claimed = await browser.user.claimTab(tab.id)");
  assert.equal(await it.value("claimed.playwright.locator('title').textContent()"), "Kept");
  await it.output("await browser.tabs.finalize({})");
  assert.equal(await it.value("(await browser.user.openTabs()).length"), 2, "a claimed tab is only released");
  await it.output(
    "for (const open of await browser.user.openTabs()) await (await browser.user.claimTab(open)).close()",
  );
});

for (const argument of [
  `[tab]`,
  `{ keep: [tab] }`,
  `{ keep: [{ tab, status: "keep" }] }`,
  `{ keep: [{ tab: "99", status: "handoff" }] }`,
]) {
  test(`finalize(${argument}) is refused and closes nothing`, async () => {
    await it.open("");
    await it.failure(`browser.tabs.finalize(${argument})`);
    assert.equal(await it.value("(await browser.tabs.list()).length"), 1);
  });
}

test("the session's name is its tabs' group, and may not be blank", async () => {
  await it.open("");
  assert.equal((await it.failure(`browser.nameSession(" ")`)).layer, "script");
  await it.output(`await browser.nameSession("Tea")`);
  assert.equal(await it.value("(await browser.user.openTabs())[0].tabGroup"), "Tea");
});

for (const url of [
  "chrome://version",
  "javascript:alert(1)",
  " VIEW-SOURCE:http://127.0.0.1/",
  "about:version",
  "file:///etc/passwd",
]) {
  test(`goto refuses ${url}`, async () => {
    await it.open("");
    const { layer, message } = await it.failure(`tab.goto(${JSON.stringify(url)})`);
    assert.equal(layer, "policy");
    assert.match(message, REFUSAL);
  });
}

test("a file: page loads files of the granted folders, and no others", async () => {
  const { workspace } = it;
  await workspace.write({
    "../outside.js": "loaded.push('outside')",
    "../outside.txt": "private words",
    "inside.js": "loaded.push('inside')",
    "page.html": `<script>loaded = []</script><script src="inside.js"></script><script src="../outside.js"></script>
      <iframe src="../outside.txt"></iframe><a href="../outside.txt">Out</a>`,
  });
  await it.open("");
  await it.output(`await tab.goto("${pathToFileURL(`${workspace.cwd}/page.html`)}")`);
  assert.deepEqual(await it.value("page.evaluate(() => loaded)"), ["inside"]);
  assert.doesNotMatch(await it.value("page.domSnapshot()"), /private words/);
  await it.output(`await page.getByRole("link").click()`);
  assert.doesNotMatch((await it.js("await page.content()")).text, /private words/);
});
