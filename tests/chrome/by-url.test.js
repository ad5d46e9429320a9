// `--browser URL`.

/* global claim, tab */
import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { startSession, targetAt } from "./scene.js";
import { eventually, startWithPort } from "./users-browser.js";

const [workspace, server] = await Promise.all([createWorkspace({ after }), startServer()]);
workspace.defer(() => server.close());
const users = await startWithPort(workspace, { hands: true });
const targets = async () => (await users.send("Target.getTargets")).targetInfos.filter(({ type }) => type === "page");
const page = (body = "") => server.on(`${server.unique()}.localhost`).html(body, { name: server.unique() });
const list = (browser) =>
  workspace.run(["--browser", browser], { input: "console.log((await browser.user.openTabs()).length)" });

async function openTab(url) {
  await users.send("Target.createTarget", { url });
  await server.whenRequested(url);
  return targetAt(users, url);
}

test("a WebSocket, an http origin and DevToolsActivePort each lead to the browser", async () => {
  for (const address of [users.socket, users.origin, users.folder, path.join(users.folder, "DevToolsActivePort")]) {
    assert.deepEqual(await list(address), { status: 0, stdout: "1\n", stderr: "" }, address);
  }
});

test("what is no endpoint is reported, without the key in its address", async () => {
  for (const address of [server.url("/empty?key=hidden"), `ws://127.0.0.1:${server.port}/hidden`, workspace.cwd]) {
    const { status, stderr } = await list(address);
    assert.equal(status, 1);
    assert.match(stderr, /^\[connection\] cannot attach to/);
    assert.doesNotMatch(stderr, /hidden/);
  }
});

test("the user's tabs are never attached to or closed, and the session's own close at its end", async () => {
  const [theirs, claimed, own] = [page(), page(), page()];
  await Promise.all([theirs, claimed].map(openTab));
  const [session, other] = await Promise.all([1, 2].map(() => startSession(workspace, users.args)));
  await session.value(
    async (claimed, own) => {
      await claim(claimed);
      globalThis.tab = await open(own);
      // New tabs now wait to be set up, which must not hold up the user's.
      await tab.playwright.context().route("**/nothing", (route) => route.abort());
    },
    claimed,
    own,
  );
  const popup = page("<script>fetch('/empty/popup-ran')</script>");
  const { sessionId } = await users.send("Target.attachToTarget", { ...(await openTab(page())), flatten: true });
  await users.send("Runtime.evaluate", { expression: `void open("${popup}")`, userGesture: true }, sessionId);
  await server.whenRequested("/empty/popup-ran");
  await users.send("Target.detachFromTarget", { sessionId });
  const attached = async () => (await targets()).filter((it) => it.attached).map(({ url }) => url);
  assert.deepEqual((await attached()).sort(), [claimed, own].sort());
  assert.equal((await other.failure((url) => claim(url), claimed)).code, "tab-held");

  await session.close();
  await eventually(async () => (await targets()).every(({ url }) => url !== own));
  assert.deepEqual(await attached(), []);
  assert.equal(await other.value(async (url) => (await claim(url)).url(), claimed), claimed);
  await other.close();
});

test("a download of the user's is left alone, and the session's is taken out of their folder", async () => {
  const session = await startSession(workspace, users.args);
  await session.value(
    async (url) => void (globalThis.tab = await open(url)),
    page(`<a href="${server.download("ours.txt", "a")}">Get</a>`),
  );
  await users.send("Target.createTarget", { url: server.download("theirs.txt", "b") });
  await eventually(async () => (await readdir(users.downloads)).includes("theirs.txt"));
  const { notices } = await session.run(async () => {
    const [download] = await Promise.all([tab.playwright.waitForEvent("download"), tab.playwright.click("a")]);
    await download.path();
  });
  assert.deepEqual([await readdir(users.downloads), notices.match(/\w+\.txt/g)], [["theirs.txt"], ["ours.txt"]]);
  await session.close();
});

test("a denied site is closed to the session's tabs, and the limits of that are told", async (context) => {
  const denied = await startServer();
  context.after(() => denied.close());
  const session = await startSession(workspace, [...users.args, "--deny-site", denied.origin]);
  const { text, notices } = await session.run(
    async (url, other) => (await open(url)).playwright.evaluate((other) => fetch(other).catch(() => "blocked"), other),
    page(),
    denied.echo,
  );
  assert.deepEqual([text, denied.requests], ["blocked", []]);
  assert.match(notices, /sockets and prefetches may reach denied sites/);
});

test("the DevTools port is closed to tabs, whatever is allowed", async () => {
  const session = await startSession(workspace, users.args);
  for (const origin of [users.origin, users.origin.replace("127.0.0.1", "localhost")]) {
    assert.match((await session.failure((url) => open(url), `${origin}/json/list`)).message, /DevTools port/);
  }
});
