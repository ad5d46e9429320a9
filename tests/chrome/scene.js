// A user's browser with tabshell's extension, the user's own hands in it, and sessions.

/* global chrome */
import assert from "node:assert/strict";
import path from "node:path";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { eventually, startWithExtension } from "./users-browser.js";

export const NEIGHBOUR = path.join(import.meta.dirname, "neighbour");

/** `context` is a test's, or `{ after }`. */
export async function createScene(context, options) {
  const [workspace, server] = await Promise.all([createWorkspace(context), startServer()]);
  workspace.defer(() => server.close());
  const browser = await startWithExtension(workspace, { hands: true, neighbours: [NEIGHBOUR], ...options });
  const asUser = await runnerIn(browser, "/neighbour.js");
  return {
    workspace,
    server,
    browser,
    /** Runs a function with the browser's extension API. */
    asUser,
    startSession: (args = browser.args, more = {}) => startSession(workspace, args, more),
    /** Opens a tab of the user's, and gives the browser's own number for it once it has loaded. */
    async openTab(url, active = false) {
      const { id } = await asUser((url, active) => chrome.tabs.create({ url, active }), url, active);
      await eventually(() => asUser(async (id) => (await chrome.tabs.get(id)).status === "complete", id));
      return id;
    },
    tabAt: async (url) => (await asUser(() => chrome.tabs.query({}))).find((tab) => tab.url === url),
    groups: () => asUser(async () => (await chrome.tabGroups.query({})).map(({ title }) => title)),
    /** The addresses of the tabs that have a debugger attached. */
    attached: () =>
      asUser(async () =>
        (await chrome.debugger.getTargets()).filter((it) => it.attached && it.tabId).map((it) => it.url),
      ),
    /** Opens the extension's popup, as a page, and gives a way to run functions there. */
    async openPopup() {
      const { targetId } = await browser.send("Target.createTarget", {
        url: new URL("popup.html", (await targetAt(browser, "/worker.js")).url).href,
        background: true,
      });
      const run = await runnerIn(browser, "/popup.html");
      await eventually(() => run(() => document.querySelector("#summary").textContent));
      return Object.assign(run, { close: () => browser.send("Target.closeTarget", { targetId }) });
    },
  };
}

/** An MCP session that also has `value`, `failure` and `claim`. */
export async function startSession(workspace, args, options) {
  const session = await workspace.mcp(args, options);
  await session.output(`
    globalThis.claim = async (url) =>
      browser.user.claimTab((await browser.user.openTabs()).find((tab) => tab.url === url));
    globalThis.open = async (url) => { const tab = await browser.tabs.new(); await tab.goto(url); return tab; };`);
  const fill = (body, values) => `await (${body})(...${JSON.stringify(values)})`;
  return Object.assign(session, {
    /** Runs a function in a cell, with `claim(url)` and `open(url)` at hand: the whole result. */
    run: (body, ...values) => session.js(fill(body, values)),
    /** What it returns. */
    value: async (body, ...values) => JSON.parse(await session.output(`JSON.stringify([${fill(body, values)}])`))[0],
    /** What it throws. */
    async failure(body, ...values) {
      const caught = `(${body})(...${JSON.stringify(values)}).then(() => null, (it) => ({ ...it, message: it.message }))`;
      const error = JSON.parse(await session.output(`JSON.stringify(await ${caught})`));
      assert.ok(error, `it did not fail: ${body}`);
      return error;
    },
  });
}

export function targetAt(browser, ending) {
  return eventually(async () =>
    (await browser.send("Target.getTargets")).targetInfos.find(({ url }) => url.endsWith(ending)),
  );
}

/** Gives a way to run functions in the page or worker whose address has this ending. */
export async function runnerIn(browser, ending) {
  const { targetId } = await targetAt(browser, ending);
  const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
  async function run(body, ...values) {
    const call = { expression: `(${body})(...${JSON.stringify(values)})`, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await browser.send("Runtime.evaluate", call, sessionId);
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }
  await eventually(() => run(() => typeof chrome === "object"));
  return Object.assign(run, { sessionId });
}
