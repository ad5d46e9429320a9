// What goes wrong in a browser that is somebody else's.

/* global chrome, claim, tab */
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { exitOf } from "../runtime/support.js";
import { createScene, targetAt } from "./scene.js";
import { IS_LONG_RUN } from "../support/long-run.js";
import { eventually } from "./users-browser.js";

const scene = await createScene({ after });
const { server, asUser, openTab, tabAt, browser: users, workspace } = scene;
const session = await scene.startSession();
/** On a site of its own, and so in a process of its own. */
const page = (body = "") => server.on(`${server.unique()}.localhost`).html(body, { name: server.unique() });
const finalize = () => session.value(() => browser.tabs.finalize({}));
const hosts = async () => (await readdir(path.join(workspace.home, "sockets/browsers"))).map((name) => parseInt(name));

/** Sends one command to a tab, as DevTools would. */
async function devtools(url, method, params) {
  const { targetId } = await targetAt(users, url);
  const { sessionId } = await users.send("Target.attachToTarget", { targetId, flatten: true });
  // A page that crashes never answers.
  await Promise.race([users.send(method, params, sessionId), once(users.events, "Inspector.targetCrashed")]);
  await users.send("Target.detachFromTarget", { sessionId });
}

test("discarded, frozen, looping, blocked and crashed tabs are listed untouched, and reported when claimed", async () => {
  const begun = server.blank(server.unique());
  const [discarded, frozen, crashed] = [1, 2, 3].map(() => page("<title>Inbox</title><p>Mail"));
  const looping = page(
    `<script>onload = () => setTimeout(() => { navigator.sendBeacon("${begun}"); for (;;); }, 200)</script>`,
  );
  const blocked = page("<script>onmessage = () => alert('Sure?')</script>");
  const ids = [];
  for (const url of [discarded, frozen, crashed, looping]) ids.push(await openTab(url));
  ids.push(await openTab(blocked, true));
  for (let count = IS_LONG_RUN ? 95 : 3; count > 0; count--) ids.push(await openTab(server.blank(`tab-${count}`)));
  await devtools(frozen, "Page.setWebLifecycleState", { state: "frozen" });
  await devtools(blocked, "Runtime.evaluate", { expression: "setTimeout(onmessage, 100)" });
  await devtools(crashed, "Page.crash");
  await server.whenRequested(begun);

  const listed = await session.value(async () => (globalThis.listed = await browser.user.openTabs()));
  assert.equal(listed.length, ids.length + 1);
  assert.deepEqual(await scene.attached(), []);
  ids[0] = (await asUser((id) => chrome.tabs.discard(id), ids[0])).id;

  const read = async (url) => {
    const tab = await browser.user.claimTab(globalThis.listed.find((info) => info.url === url));
    return tab.playwright.textContent("p");
  };
  for (const url of [discarded, crashed]) {
    const { text, notices } = await session.run(read, url);
    assert.equal(text, "Mail");
    assert.match(notices, /discarded or had crashed, so it was loaded again/);
  }
  assert.equal(await session.value(read, frozen), "Mail");
  for (const url of [looping, blocked]) {
    const { code, message } = await session.failure(read, url);
    assert.equal(code, "tab-hung");
    assert.match(message, /not claimed/);
  }
  await finalize();
  assert.deepEqual(await scene.attached(), []);
  for (const url of [looping, blocked]) await users.send("Target.closeTarget", await targetAt(users, url));
  await asUser((ids) => Promise.allSettled(ids.map((id) => chrome.tabs.remove(id))), ids);
});

test("a page of the browser's own cannot be claimed, and the error says so", async () => {
  const id = await openTab("chrome://version/");
  assert.equal((await session.failure(() => claim("chrome://version/"))).code, "tab-off-limits");
  await asUser((id) => chrome.tabs.remove(id), id);
});

test("another extension's frame is a named error, and the tab works again when it has gone", async () => {
  const url = page("<input name=managed><input name=plain>");
  await session.value(async (url) => void (globalThis.tab = await open(url)), url);
  const { layer, code } = await session.failure(async () => {
    await tab.playwright.focus("[name=managed]");
    await tab.playwright.waitForSelector("#never");
  });
  assert.deepEqual([layer, code], ["tab", "tab-off-limits"]);
  assert.equal((await session.failure(() => tab.title())).code, "tab-off-limits");
  await asUser((id) => chrome.tabs.sendMessage(id, "dismiss"), (await tabAt(url)).id);
  await session.value(() => tab.playwright.fill("[name=plain]", "typed"));
  await finalize();
  await eventually(async () => !(await tabAt(url)));
});

test("a page that calls another application goes on working, however it does so", async () => {
  const routes = [
    "<script>location = 'nothing-opens:a'</script>",
    "<iframe src='nothing-opens:a'></iframe>",
    `<button onclick="setTimeout(() => location = 'nothing-opens:a', 100)">Go</button>`,
    `<a href="${server.redirect("nothing-opens:a")}"><button>Go</button></a>`,
  ];
  for (const route of routes) {
    let { notices } = await session.run(
      async (url) => {
        const { playwright: page } = (globalThis.tab = await open(url));
        globalThis.reading = page.textContent("p", { timeout: 0 });
        if (await page.locator("button").count()) await page.click("button");
      },
      page(`<body>${route}`),
    );
    await eventually(async () => /for another application/.test((notices += (await session.js("")).notices)));
    const text = await session.value(async () => {
      await tab.playwright.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<p>Still here"));
      return globalThis.reading;
    });
    assert.equal(text, "Still here", route);
  }
  await finalize();
});

async function stopWorker() {
  const { targetId } = await targetAt(users, "/worker.js");
  await users.send("Target.closeTarget", { targetId });
}

const BREAKS = {
  "the host is killed": async () => process.kill((await hosts())[0], "SIGKILL"),
  "the extension's worker is stopped": stopWorker,
  ...(IS_LONG_RUN && { "minutes have passed": () => sleep(150_000) }),
};
for (const [name, interrupt] of Object.entries(BREAKS)) {
  test(`after ${name}, the next call works, with the session's tabs`, async () => {
    const [claimed, own] = [page("<input>"), page()];
    await openTab(claimed);
    await session.value(
      async (claimed, own) => {
        globalThis.tab = await claim(claimed);
        await tab.playwright.fill("input", "before");
        await tab.playwright.exposeFunction("double", (number) => number * 2);
        await open(own);
      },
      claimed,
      own,
    );
    const [host] = await hosts();
    await interrupt();
    if (!name.startsWith("minutes")) await exitOf(host);
    const seen = await session.value(async () => [
      await tab.playwright.inputValue("input"),
      await tab.playwright.evaluate("double(21)"),
      (await browser.tabs.list()).length,
    ]);
    assert.deepEqual(seen, ["before", 42, 2]);
    // One for the tab that it opened, and one around the claimed tab.
    await eventually(async () => (await scene.groups()).length === 2);
    await finalize();
    await eventually(async () => !(await tabAt(own)));
    assert.deepEqual([Boolean(await tabAt(claimed)), await scene.groups(), await scene.attached()], [true, [], []]);
  });
}

test("a step is handed to the user through the popup", async () => {
  await session.value(async (url) => void (globalThis.tab = await open(url)), page());
  const waiting = session.value(() => tab.requestManualHandoff("Sign in").then(() => "went on"));
  const popup = await scene.openPopup();
  assert.match(await eventually(() => popup(() => document.querySelector(".step")?.textContent)), /Sign in/);
  await popup(() => document.querySelector(".step button").click());
  assert.equal(await waiting, "went on");
  await eventually(() => popup(() => !document.querySelector(".step")));
  await Promise.all([finalize(), popup.close()]);
});

test("a large upload arrives whole, and a download of the user's is left alone", async () => {
  const bytes = randomBytes(5 << 20);
  await workspace.write({ "large.bin": bytes });
  const theirs = server.download("report.txt", "the user's", { holdEnd: "both" });
  const url = page(`<input type=file><a href="${server.download("report.txt", "the script's")}">Get</a>`);
  const id = await asUser((url) => chrome.downloads.download({ url }), theirs);
  const [digest, downloaded] = await session.value(async (url) => {
    const { playwright: page } = await open(url);
    await page.setInputFiles("input", "large.bin");
    const digest = await page.$eval("input", async ({ files }) =>
      new Uint8Array(await crypto.subtle.digest("SHA-256", await files[0].arrayBuffer())).toHex(),
    );
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
    return [digest, await (await import("node:fs/promises")).readFile(await download.path(), "utf8")];
  }, url);
  server.releaseNow("both");
  assert.deepEqual([digest, downloaded], [createHash("sha256").update(bytes).digest("hex"), "the script's"]);
  const isWhole = async (id) => (await chrome.downloads.search({ id, state: "complete" }))[0];
  const { filename } = await eventually(() => asUser(isWhole, id));
  assert.deepEqual([await readFile(filename, "utf8"), (await readdir(users.downloads)).length], ["the user's", 1]);
  assert.doesNotMatch((await session.run(() => browser.tabs.finalize({}))).notices, /download/);
});

test("when the browser exits, calls say so", async () => {
  await session.value(async (url) => void (globalThis.tab = await open(url)), page());
  await users.close();
  assert.equal((await session.failure(() => tab.title())).layer, "connection");
  assert.equal((await session.failure(() => browser.tabs.new())).code, "not-running");
});
