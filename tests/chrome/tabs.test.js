// Whose tab is whose, in the user's own browser.

/* global chrome, claim, tab */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createScene } from "./scene.js";
import { eventually } from "./users-browser.js";

const scene = await createScene({ after });
const { server, asUser, openTab, tabAt } = scene;
const session = await scene.startSession();
const page = (body = "") => server.html(body, { name: server.unique() });
const finalize = () => session.value(() => browser.tabs.finalize({}));
const isGone = (url) => eventually(async () => !(await tabAt(url)));

test("the user's tabs are listed, most recently used first, and none is attached to", async () => {
  const [older, newer] = [page("<title>Older</title>"), page("<title>Newer</title>")];
  const id = await openTab(older, true);
  await openTab(newer, true);
  await asUser(async (tabIds) => chrome.tabGroups.update(await chrome.tabs.group({ tabIds }), { title: "Mine" }), id);
  const { text, notices } = await session.js("JSON.stringify(await browser.user.openTabs())");
  const [first, second] = JSON.parse(text);
  assert.deepEqual([first.title, first.url, second.title, second.tabGroup], ["Newer", newer, "Older", "Mine"]);
  assert.ok(new Date(first.lastOpened) >= new Date(second.lastOpened));
  assert.deepEqual([notices, await scene.attached(), await session.value(() => browser.tabs.list())], ["", [], []]);
  await asUser((id) => chrome.tabs.remove(id), id);
});

test("a claimed tab keeps its login, its state and its size, and is released open", async () => {
  const url = page("<input value=draft><script>document.cookie = 'login=ann; SameSite=Strict; path=/'</script>");
  const id = await openTab(url);
  const seen = await session.value(
    async (url, echo) => {
      const { playwright: page } = await claim(url);
      const fresh = await open(echo);
      const { cookie } = JSON.parse(await fresh.playwright.textContent("body")).headers;
      return [await page.inputValue("input"), page.viewportSize(), (await page.screenshot()).length > 0, cookie];
    },
    url,
    server.echo,
  );
  assert.deepEqual(seen, ["draft", null, true, "login=ann"]);
  await finalize();
  await isGone(server.echo);
  assert.deepEqual([(await tabAt(url)).id, await scene.attached()], [id, []]);
});

test("a session's tabs and pop-ups are in its group, and finalize keeps only what it is told to", async () => {
  const [popup, result, later] = [page(), page(), page()];
  const opener = page(`<a href="${popup}" target=_blank>Open</a>`);
  await session.value(
    async (...urls) => {
      [globalThis.opener, globalThis.result, globalThis.later] = await Promise.all(urls.map(open));
      await browser.nameSession("Refunds <b>");
      await Promise.all([opener.playwright.waitForEvent("popup"), opener.playwright.click("a")]);
      await later.markHandoff();
    },
    opener,
    result,
    later,
  );
  const groups = async () => new Set((await Promise.all([opener, popup, result].map(tabAt))).map((it) => it.groupId));
  await eventually(async () => (await groups()).size === 1 && !(await groups()).has(-1));
  assert.deepEqual(await scene.groups(), ["Refunds <b>"]);

  const { notices } = await session.js(
    `await browser.tabs.finalize({ keep: [{ tab: result, status: "deliverable" }] })`,
  );
  await Promise.all([opener, popup].map(isGone));
  assert.deepEqual([notices, await scene.groups(), await scene.attached()], ["", [], []]);
  assert.ok(await tabAt(result));
  assert.equal(await session.value(async (url) => (await claim(url)).id === later.id, later), true);
  await finalize();
  assert.ok(await tabAt(later));
});

test("a page that asks before it is left is closed without asking the user", async () => {
  const url = page("<button>Edit</button><script>onbeforeunload = (event) => event.preventDefault()</script>");
  await session.value(async (url) => (await open(url)).playwright.click("button"), url);
  await finalize();
  await isGone(url);
});

test("a tab that the user opens beside the session's is not adopted", async () => {
  const [own, users] = [page(), page()];
  await session.value(hold, own);
  const { id: openerTabId, groupId } = await eventually(async () => (await tabAt(own)).groupId !== -1 && tabAt(own));
  const { id } = await asUser((url, openerTabId) => chrome.tabs.create({ url, openerTabId }), users, openerTabId);
  await asUser((tabIds, groupId) => chrome.tabs.group({ tabIds, groupId }), id, groupId);
  await eventually(() => tabAt(users));
  assert.deepEqual(await session.value(async () => (await browser.tabs.list()).map(({ url }) => url)), [own]);
  await finalize();
  await isGone(own);
  assert.deepEqual([(await tabAt(users)).id, await scene.attached()], [id, []]);
  await asUser((id) => chrome.tabs.remove(id), id);
});

async function hold(url) {
  globalThis.tab = await open(url);
}

test("a tab that the user closes is reported as closed", async () => {
  const url = page();
  await session.value(hold, url);
  const waiting = session.failure(
    async (url) => tab.playwright.evaluate((url) => fetch(url), url),
    server.reply({ hold: "never", name: "held" }),
  );
  await eventually(() => server.requests.some(({ path }) => path.endsWith("/held")));
  await asUser((id) => chrome.tabs.remove(id), (await tabAt(url)).id);
  assert.equal((await waiting).code, "tab-closed");
});

test("two sessions never share a tab, and a dead one's can be claimed at once, intact", async () => {
  const [shared, own, kept] = [page("<input>"), page(), page()];
  await openTab(shared);
  const doomed = await scene.startSession();
  await doomed.value(
    async (shared, own, kept) => {
      await (await claim(shared)).playwright.fill("input", "half done");
      await open(own);
      await (await open(kept)).markDeliverable();
      await browser.user.openTabs();
    },
    shared,
    own,
    kept,
  );
  for (const url of [shared, own]) {
    const { layer, code } = await session.failure((url) => claim(url), url);
    assert.deepEqual([layer, code], ["tab", "tab-held"]);
  }
  const closed = new Promise((resolve) => (doomed.client.onclose = resolve));
  process.kill(doomed.pid, "SIGKILL");
  await closed;
  assert.equal(
    await session.value(async (url) => (await claim(url)).playwright.inputValue("input"), shared),
    "half done",
  );
  await isGone(own);
  assert.ok(await tabAt(kept));
  await finalize();
});

test("ten sessions, some of them killed, leave no tab, group or debugger behind", async () => {
  const urls = Array.from({ length: 10 }, () => page());
  const sessions = await Promise.all(urls.map(() => scene.startSession()));
  await Promise.all(sessions.map((one, index) => one.value(hold, urls[index])));
  await eventually(async () => (await scene.groups()).length === 10);
  await Promise.all(sessions.map((one, index) => (index % 2 ? one.close() : process.kill(one.pid, "SIGKILL"))));
  await Promise.all(urls.map(isGone));
  assert.deepEqual([await scene.groups(), await scene.attached()], [[], []]);
});

test("twenty calls at once share one attach, and megabytes travel both ways", async () => {
  const url = page();
  await openTab(url);
  const results = await session.value(async (url) => {
    const info = (await browser.user.openTabs()).find((tab) => tab.url === url);
    const claims = Array.from({ length: 20 }, () => browser.user.claimTab(info));
    const numbers = await Promise.all(
      claims.map(async (tab, index) => (await tab).playwright.evaluate((it) => it, index)),
    );
    const large = '"я😀\\'.repeat(600_000);
    const doubled = await (await claims[0]).playwright.evaluate((text) => text + text, large);
    return [numbers, new Set(await Promise.all(claims)).size, doubled === large + large];
  }, url);
  assert.deepEqual(results, [[...Array(20).keys()], 1, true]);
  await finalize();
});

test("history is the browser's own, and is denied unless it is allowed", async () => {
  const url = server.url("/empty/quarterly-report?token=hidden");
  await openTab(url);
  const search = (options) => session.value((options) => browser.history(options), options);
  const visit = await eventually(async () => (await search({ queries: ["nothing", "quarterly"] }))[0]);
  assert.equal(visit.url, url.replace("hidden", "***"));
  assert.ok(Date.now() - new Date(visit.dateVisited) >= 0);
  assert.deepEqual([await search({ to: "2020-01-01" }), (await search({ limit: 2 })).length], [[], 2]);
  assert.equal((await session.failure(() => browser.history({ from: "soon" }))).layer, "script");
  const plain = await scene.startSession(["--browser", "chrome"]);
  assert.equal((await plain.failure(() => browser.history())).layer, "policy");
  assert.equal((await plain.failure((url) => open(url), url)).code, "approval-needed");
  await plain.close();
});
