// `--browser URL`.

/* global claim, tab */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { reachFor, startListener } from "./reach.js";
import { startSession, targetAt } from "./scene.js";
import { eventually, startWithPort } from "./users-browser.js";

const [workspace, server] = await Promise.all([createWorkspace({ after }), startServer()]);
workspace.defer(() => server.close());
const users = await startWithPort(workspace, { hands: true });
const targets = async () => (await users.send("Target.getTargets")).targetInfos.filter(({ type }) => type === "page");
const outerTargets = async () => (await users.send("Target.getTargets", { filter: [{ type: "tab" }] })).targetInfos;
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

test("a wrong password is named as the cause, and a lasting session keeps it out of its arguments", async (context) => {
  const grid = createServer((_, response) => response.writeHead(401).end());
  await once(grid.listen(0, "127.0.0.1"), "listening");
  context.after(() => (grid.close(), grid.closeAllConnections()));
  const guarded = `http://ann:hidden@127.0.0.1:${grid.address().port}`;
  const { stderr } = await workspace.run(["eval", "--browser", guarded, "await browser.tabs.new()"]);
  assert.match(stderr, /wants the right name and password/);
  const [{ pid }] = JSON.parse((await workspace.run(["sessions", "--json"])).stdout);
  assert.doesNotMatch(stderr + execFileSync("ps", ["-ww", "-p", pid, "-o", "args"]), /hidden/);
});

test("the user's tabs are never attached to or closed, and the session's own close at its end", async () => {
  const [theirs, claimed, own] = [page(), page(), page()];
  await Promise.all([theirs, claimed].map(openTab));
  const [session, other] = await Promise.all([1, 2].map(() => startSession(workspace, users.args)));
  const everAttached = new Set();
  users.events.on("Target.targetInfoChanged", ({ params: { targetInfo } }) => {
    if (targetInfo.attached) everAttached.add(targetInfo.targetId);
  });
  await users.send("Target.setDiscoverTargets", { discover: true, filter: [{ type: "tab" }, { type: "page" }] });
  await session.value(
    async (claimed, own) => {
      await claim(claimed);
      globalThis.tab = await open(own);
      // Pop-ups now wait to be set up, which must not touch the user's.
      await tab.playwright.context().route("**/nothing", (route) => route.abort());
    },
    claimed,
    own,
  );
  const popup = page("<script>fetch('/empty/popup-ran')</script>");
  const opener = await openTab(page());
  const { sessionId } = await users.send("Target.attachToTarget", { ...opener, flatten: true });
  await users.send("Runtime.evaluate", { expression: `void open("${popup}")`, userGesture: true }, sessionId);
  await server.whenRequested("/empty/popup-ran");
  await users.send("Target.detachFromTarget", { sessionId });
  const held = await Promise.all([claimed, own].map((url) => targetAt(users, url)));
  assert.deepEqual(everAttached, new Set([...held, opener].map(({ targetId }) => targetId)));
  assert.deepEqual(
    (await outerTargets()).filter((it) => it.attached),
    [],
  );
  const attached = async () => (await targets()).filter((it) => it.attached).map(({ url }) => url);
  assert.deepEqual((await attached()).sort(), [claimed, own].sort());
  assert.equal((await other.failure((url) => claim(url), claimed)).code, "tab-held");

  await session.close();
  await eventually(async () => (await targets()).every(({ url }) => url !== own));
  assert.deepEqual(await attached(), []);
  assert.equal(await other.value(async (url) => (await claim(url)).url(), claimed), claimed);
  await other.close();
});

test("a killed session's tabs close, but for those that it claimed or marked", async () => {
  const [claimed, marked, popup] = [page(), page(), page()];
  const own = page(`<a href="${popup}" target=_blank>Open</a>`);
  await openTab(claimed);
  const session = await startSession(workspace, users.args);
  await session.value(
    async (claimed, marked, own) => {
      await claim(claimed);
      await (await open(marked)).markDeliverable();
      const { playwright: page } = await open(own);
      await Promise.all([page.waitForEvent("popup"), page.click("a")]);
    },
    claimed,
    marked,
    own,
  );
  await targetAt(users, popup);
  process.kill(session.pid, "SIGKILL");
  const left = async () =>
    (await targets()).map(({ url }) => url).filter((it) => [claimed, marked, own, popup].includes(it));
  await eventually(async () => (await left()).length === 2);
  assert.deepEqual((await left()).sort(), [claimed, marked].sort());
});

test("a killed session's tab sends no beacon to a denied site as it closes", async (context) => {
  const denied = await startListener(context);
  const session = await startSession(workspace, [...users.args, "--deny-site", denied.origin]);
  const witness = server.blank(server.unique());
  const url = page(
    `<script>onpagehide = () => navigator.sendBeacon("${denied.origin}"); fetchLater("${witness}")</script>`,
  );
  await session.output(`await open("${url}")`);
  process.kill(session.pid, "SIGKILL");
  await server.whenRequested(witness);
  await openTab(page());
  assert.deepEqual(denied.reached, []);
});

test("the user gets their tab back from a pop-up, unless they were looking at its opener", async () => {
  const [looked, popup] = [page(), page()];
  const { targetId } = await openTab(looked);
  await openTab(page());
  await users.send("Target.activateTarget", { targetId });
  const session = await startSession(workspace, users.args);
  const opener = page(`<a href="${popup}" target=_blank>Open</a>`);
  const openPopup = async () => {
    const { playwright: page } = globalThis.tab;
    await (await Promise.all([page.waitForEvent("popup"), page.click("a")]))[0].waitForLoadState();
  };
  const inFront = async () => (await outerTargets()).find((tab) => tab.embedderData.tabActive).url;
  await session.value(async (url) => void (globalThis.tab = await open(url)), opener);
  await session.value(openPopup);
  await eventually(async () => (await inFront()) === looked);
  await users.send("Target.activateTarget", { targetId: (await targetAt(users, opener)).targetId });
  await session.value(openPopup);
  assert.equal(await inFront(), popup);
  await session.close();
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

test("a denied site is closed to the session's tabs alone, and the limits of that are told", async (context) => {
  const denied = await startServer();
  context.after(() => denied.close());
  const session = await startSession(workspace, [...users.args, "--deny-site", denied.origin]);
  context.after(() => session.close());
  const { isError, text } = await session.run(
    async (url, reach, origin) => {
      const { playwright: page } = await open(url);
      await page.evaluate(reach);
      await Promise.all([page.waitForEvent("popup"), page.click("a")]);
      await page.evaluate(async (origin) => {
        const { document } = window.open("");
        const frame = document.body.appendChild(document.createElement("iframe"));
        await frame.contentWindow.fetch(`${origin}/within-popup`).catch(() => {});
      }, origin);
    },
    page(`<a href="${denied.empty}" target=_blank>Open</a>`),
    `(${reachFor})("${denied.origin}")`,
    denied.origin,
  );
  assert.deepEqual([isError, denied.requests], [false, []], text);

  const fetching = denied.html("<script>fetch('/empty/theirs')</script>");
  await users.send("Target.createTarget", { url: page(`<iframe src="${fetching}"></iframe>`) });
  await users.send("Target.createTarget", { url: denied.blank("their-tab") });
  await Promise.all(["/empty/theirs", "/empty/their-tab"].map((url) => denied.whenRequested(url)));
});

test("the DevTools port is closed to tabs, whatever is allowed", async () => {
  const session = await startSession(workspace, users.args);
  for (const origin of [users.origin, users.origin.replace("127.0.0.1", "localhost")]) {
    assert.match((await session.failure((url) => open(url), `${origin}/json/list`)).message, /DevTools port/);
  }
});
