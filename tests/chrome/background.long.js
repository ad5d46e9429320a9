// The user goes on working while a session does.

/* global chrome, page */
import assert from "node:assert/strict";
import { test } from "node:test";
import { createScene } from "./scene.js";
import { eventually, startDisplay } from "./users-browser.js";

async function work(url) {
  const tab = await open(url);
  const page = tab.playwright;
  await page.fill("input", "typed");
  await page.click("button");
  await page.evaluate(() =>
    document
      .querySelector("p")
      .animate({ opacity: [0, 1] }, 50)
      .finished.then(() => {}),
  );
  await page.evaluate(async () => {
    for (let frames = 0; frames < 10; frames++) await new Promise(requestAnimationFrame);
  });
  const images = [];
  for (const colour of ["red", "blue", "green", "red"]) {
    await page.evaluate((colour) => void (document.body.style.background = colour), colour);
    images.push((await page.screenshot({ clip: { x: 500, y: 500, width: 8, height: 8 } })).toString("hex"));
  }
  await page.reload();
  return [await page.title(), new Set(images).size, images[0] === images[3]];
}

for (const headed of [false, true]) {
  const skip = headed && process.platform !== "linux" && "Xvfb is for Linux";
  test(
    `no tab or window is activated, and hidden tabs draw (${headed ? "headed" : "headless"})`,
    { skip },
    async (context) => {
      const scene = await createScene(context, { display: headed ? await startDisplay(context) : undefined });
      const { server, asUser } = scene;
      const [users, session] = [await scene.openTab(server.blank("users"), true), await scene.startSession()];
      const url = server.html(
        `<title>Work</title><input><button>Go</button><p>Text<a href=/empty target=_blank>Open</a>`,
      );
      await asUser(() => void (self.activations = []));
      assert.deepEqual(await session.value(work, url), ["Work", 3, true]);
      await session.value(() => browser.tabs.finalize({}));
      assert.deepEqual(await asUser(() => self.activations), []);

      // The browser itself brings a pop-up to the front. The user gets their tab back, and not a newer one.
      await scene.openTab(server.blank("unread"));
      const openPopup = () => Promise.all([page.waitForEvent("popup"), page.click("a")]).then(() => {});
      await session.value(async (url) => void (globalThis.page = (await open(url)).playwright), url);
      await session.value(openPopup);
      await eventually(() => asUser(async (id) => (await chrome.tabs.get(id)).active, users));

      // Whoever is looking at the opener, as to sign in there, gets to see its pop-up.
      await asUser((id) => chrome.tabs.update(id, { active: true }), (await scene.tabAt(url)).id);
      await session.value(openPopup);
      assert.equal((await asUser(() => chrome.tabs.query({ active: true })))[0].url, server.url("/empty"));
    },
  );
}

test("a screencast that a script has started outlasts a wait and a screenshot", async (context) => {
  const scene = await createScene(context);
  const session = await scene.startSession();
  const countFrames = async (url) => {
    const tab = await open(url);
    const [page, cdp] = [tab.playwright, await tab.capabilities.get("cdp")];
    const client = await page.context().newCDPSession(page);
    client.on("Page.screencastFrame", ({ sessionId }) => cdp.send("Page.screencastFrameAck", { sessionId }));
    const start = () => cdp.send("Page.startScreencast", { maxWidth: 50, maxHeight: 50 });
    const late = page.getByText("Late").waitFor({ timeout: 20_000 });
    await page.waitForTimeout(200);
    await start();
    await Promise.all([cdp.send("Page.stopScreencast"), start()]);
    await page.evaluate(() => document.body.append("Late"));
    await late;
    await page.screenshot();
    const { cursor } = await cdp.readEvents();
    await page.evaluate(() => void setInterval(() => document.body.append("More"), 100));
    const query = { afterSequence: cursor, methods: ["Page.screencastFrame"], timeoutMs: 20_000 };
    return (await cdp.readEvents(query)).events.length;
  };
  assert.ok((await session.value(countFrames, scene.server.empty)) > 0);
});
