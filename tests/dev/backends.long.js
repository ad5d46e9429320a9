// `tab.dev` and `tab.emulate` in the user's own browser.

/* global claim */
import assert from "node:assert/strict";
import { test } from "node:test";
import { createScene, startSession } from "../chrome/scene.js";
import { eventually, startWithPort } from "../chrome/users-browser.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { buildShop, serveShop } from "./shop.js";

const shop = await buildShop({ sourcemap: "linked", minify: true });

for (const [name, start] of Object.entries({
  async "the extension"(context) {
    const scene = await createScene(context);
    return { server: scene.server, session: await scene.startSession(), openTab: (url) => scene.openTab(url, true) };
  },
  async "a URL"(context) {
    const [workspace, server] = await Promise.all([createWorkspace(context), startServer()]);
    workspace.defer(() => server.close());
    const users = await startWithPort(workspace, { hands: true });
    const openTab = (url) => users.send("Target.createTarget", { url });
    return { server, session: await startSession(workspace, users.args), openTab };
  },
})) {
  test(`through ${name}, a fault is traced, and conditions end when the tab is released`, async (context) => {
    const { server, session, openTab } = await start(context);
    const url = serveShop(server, shop);
    await openTab(url);
    await eventually(() =>
      session.value(async (url) => (await browser.user.openTabs()).some((it) => it.url === url), url),
    );
    const { report, hottest, seen } = await session.value(async (url) => {
      let tab = await claim(url);
      await tab.playwright.getByText("total").click();
      const report = await tab.dev.report();
      const { hottestFunctions } = await tab.dev.profile(() => tab.playwright.getByText("sum").click());
      const look = () =>
        tab.playwright.evaluate(() => [
          screen.width,
          devicePixelRatio,
          navigator.maxTouchPoints,
          navigator.language,
          new Date(0).getHours(),
          navigator.onLine,
        ]);
      const seen = [await look()];
      await tab.emulate({ device: "Pixel 7", network: "offline", cpu: 2, locale: "de-DE", timezone: "Asia/Tokyo" });
      seen.push(await look());
      await browser.tabs.finalize({});
      tab = await claim(url);
      return { report, hottest: hottestFunctions[0], seen: [...seen, await look()] };
    }, url);
    assert.match(report, /at total \(src\/pricing\.ts:5:21\)/);
    assert.match(hottest.source, /^src\/pricing\.ts:7:/);
    assert.deepEqual(seen.slice(1), [[412, 2.625, 1, "de-DE", 9, false], seen[0]]);
  });
}
