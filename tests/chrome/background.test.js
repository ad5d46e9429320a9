// The user goes on working while a session does.

/* global chrome */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { createScene } from "./scene.js";
import { eventually } from "./users-browser.js";

async function startDisplay(context) {
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1280x900x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  context.after(() => server.kill());
  await once(server, "spawn");
  return `:${parseInt(await once(server.stdout, "data"))}`;
}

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

      // The browser itself brings a pop-up to the front, and the user gets their tab back.
      await session.value(async (url) => {
        const { playwright: page } = await open(url);
        await Promise.all([page.waitForEvent("popup"), page.click("a")]);
      }, url);
      await eventually(() => asUser(async (id) => (await chrome.tabs.get(id)).active, users));
    },
  );
}
