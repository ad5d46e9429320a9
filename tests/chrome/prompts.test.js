// A prompt of the browser's own, which is the user's to answer, makes a tab drop input.

/* global tab */
import assert from "node:assert/strict";
import { test } from "node:test";
import { findBrowser } from "../support/browser.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { startSession } from "./scene.js";
import { startWithExtension, startWithPort } from "./users-browser.js";

async function clickUntilRefused(url) {
  const { playwright: page } = (globalThis.tab = await open(url));
  await page.click("a");
  for (let successes = 0; ; successes++) {
    const error = await page.click("button").catch((error) => error);
    if (error) return { ...error, unheard: successes - (await page.getAttribute("button", "value")) };
  }
}

for (const [backend, start] of Object.entries({ "by extension": startWithExtension, "by URL": startWithPort })) {
  test(`no input is reported as done while the browser offers another application, ${backend}`, async (context) => {
    const [workspace, server] = await Promise.all([createWorkspace(context), startServer()]);
    workspace.defer(() => server.close());
    const session = await startSession(workspace, (await start(workspace)).args);
    const url = server.html(`<a href="tel:1">Call</a><button onclick="value++" value=0>Count</button><input>`);
    const { code, outcome, unheard } = await session.value(clickUntilRefused, url);
    assert.deepEqual([code, outcome, unheard], ["browser-prompt", "not-sent", 0]);
    for (const input of [() => tab.playwright.press("input", "k"), () => tab.playwright.mouse.click(5, 5)]) {
      assert.equal((await session.failure(input)).code, "browser-prompt");
    }
  });
}

const ASK_FOR_PASSKEY = "navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })";

async function typeAfter(url, script, most) {
  const { playwright: page } = await open(url);
  await page.evaluate(`void ${script}`);
  let [typed, error] = [0, undefined];
  while (typed < most && !(error = await page.press("input", "k", { delay: 10 }).catch((error) => error))) typed++;
  return [error?.code, error?.outcome, typed - (await page.inputValue("input")).length];
}

test("no key is lost to a prompt for a password or a passkey", async (context) => {
  const [workspace, server] = await Promise.all([createWorkspace(context), startServer()]);
  workspace.defer(() => server.close());
  const site = server.on("localhost");
  const guarded = site.reply({ status: 401, headers: { "www-authenticate": "Basic" } });
  const [isolated, attached] = [
    // The headless shell shows no prompts.
    await startSession(workspace, [], { env: { TABSHELL_CHROME: findBrowser() } }),
    await startSession(workspace, (await startWithPort(workspace)).args),
  ];
  const type = (session, script, most = 1000) => session.value(typeAfter, site.html("<input>"), script, most);
  assert.deepEqual(await type(attached, ASK_FOR_PASSKEY), ["browser-prompt", "not-sent", 0]);
  assert.deepEqual(await type(isolated, `fetch("${guarded}")`), ["browser-prompt", "not-sent", 0]);
  assert.deepEqual(await type(isolated, ASK_FOR_PASSKEY, 50), [null, null, 0]);
});
