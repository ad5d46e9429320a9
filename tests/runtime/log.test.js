import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

const LOGIN = `<form><input id="p" name="p" type="password"><button disabled>Go</button></form><h1></h1>
  <script>p.oninput = () => { console.log(p.value); document.querySelector("h1").append(p.value) }</script>`;

test("the log shows requests, retries and CDP traffic, and nothing that was typed, sent or read", async (context) => {
  const [server, workspace] = await Promise.all([startServer(), createWorkspace(context)]);
  context.after(() => server.close());
  const url = server.html(LOGIN);
  const { origin } = new URL(url);
  await workspace.run(["secret", "set", "key", "--site", origin, "--allow-evaluate"], { input: "private-stored" });
  const code = `
    const tab = await browser.tabs.new(), page = tab.playwright;
    await page.context().addCookies([{ name: "id", value: "private-cookie", url: "${url}" }]);
    await page.setExtraHTTPHeaders({ authorization: "Bearer private-header" });
    await tab.goto("${url}?p=private-query");
    await page.locator("#p").fill(secret("key"));
    await page.locator("#p").fill("private-filled");
    await page.locator("#p").pressSequentially("QQ");
    await expect(page.locator("h1")).toHaveText("private-other", { timeout: 300 }).catch(() => {});
    await page.evaluate(() => { throw new Error(document.cookie) }).catch(() => {});
    await page.locator("button").click({ timeout: 500 }).catch(() => {});
    console.log("finished");`;
  const transcript = await workspace.run([], { input: code, env: { TABSHELL_LOG: "trace" } });
  assert.equal(transcript.stdout, "finished\n", transcript.stderr.slice(-500));
  for (const line of [
    /call="locator.click"}: new/,
    /call="locator.click"}: will try again reason=disabled/,
    /call="locator.click"}: failed layer=page code=disabled timed_out=true/,
    /call="locator.click"}: close time/,
    new RegExp(`sent id=\\d+ method="Page.navigate" .* origin=${origin}\n`),
    /received method="Network.responseReceived" .* status=200/,
  ]) {
    assert.match(transcript.stderr, line);
  }
  assert.doesNotMatch(transcript.stderr, /private-|KeyQ|"Q"/);
});

test("a lasting session logs to a file, and a wrong level is refused", async (context) => {
  const workspace = await createWorkspace(context);
  const list = (TABSHELL_LOG) => workspace.run(["eval", "await browser.tabs.list()"], { env: { TABSHELL_LOG } });
  const refused = await list("loud");
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /TABSHELL_LOG is "loud"/);
  assert.deepEqual(await list("info"), { status: 0, stdout: "[]\n", stderr: "" });
  assert.match(await readFile(path.join(workspace.home, "debug.log"), "utf8"), /tabs.list"}: close/);
});
