// A script's videos, by Playwright's names.

import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { after, test } from "node:test";
import { sessionOf } from "../policy/support.js";
import { createWorkspace } from "../support/tabshell.js";
import { launchPersonsBrowser } from "../watch/support.js";
import { changesOf, readVideo, serveOrder } from "./support.js";

const server = await serveOrder({ after });
const reader = await (await launchPersonsBrowser({ after })).newPage();

test("recordVideo films each page of a context, pop-ups too, until it or the session ends", async (t) => {
  const workspace = await createWorkspace(t);
  await workspace.write({
    "film.js": `import { chromium } from "playwright";
      const browser = await chromium.launch();
      const context = await browser.newContext({ recordVideo: { dir: "videos" } });
      const page = await context.newPage();
      await page.goto("${server.origin}/red");
      const [popup] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open("/done"))]);
      await popup.waitForLoadState();
      const saving = page.video().saveAs("first.webm");
      await context.close();
      await Promise.all([saving, popup.video().saveAs("popup.webm"), page.video().delete()]);
      const last = await browser.newPage({ recordVideo: { dir: "left", size: { width: 320, height: 180 } } });
      await last.goto("${server.origin}/pale");
      console.log(await last.video().path(), (await browser.newPage()).video());`,
  });
  const { stdout, stderr } = await workspace.run(["run", "film.js"]);
  assert.match(stdout, /^\/.*\/left\/\w+\.webm null\n$/, stderr);
  assert.equal((await readdir(`${workspace.cwd}/videos`)).length, 1);
  for (const [file, size, ground] of [
    [`${workspace.cwd}/first.webm`, "800x450", "red"],
    [`${workspace.cwd}/popup.webm`, "800x450", "green"],
    [stdout.split(" ")[0], "320x180", "pale"],
  ]) {
    const video = await readVideo(reader, file);
    assert.deepEqual([video.size, video.frames.at(-1).ground], [size, ground]);
  }
});

test("a screencast draws overlays and actions into the video and not into the page, and checks its options", async (t) => {
  const workspace = await createWorkspace(t);
  const session = await sessionOf(workspace);
  const seen = await session.output(
    `await page.goto("${server.origin}/");
    const { screencast } = page, frames = [], before = await page.content();
    await screencast.start({ path: "tab.webm", size: { width: 640, height: 360 }, onFrame: (it) => frames.push(it) });
    await expect.poll(() => frames.length).toBeGreaterThan(0);
    const red = await screencast.showOverlay('<div style="position: absolute; inset: 0; background: red"><br>');
    const during = await page.content();
    await screencast.showOverlay("<p a:b=1>", { duration: 800 });
    await red.dispose();
    await screencast.showActions({ duration: 5200, cursor: "none", style: { highlight: "background: lime" } });
    // It is shown for longer than its time limit.
    await page.getByLabel("User").click();
    await screencast.stop();
    [before === during, frames[0].data.toString("hex", 0, 2), frames[0].viewportWidth].join()`,
    { timeout_ms: 90_000 },
  );
  assert.equal(seen, "true,ffd8,1280");
  const { frames } = await readVideo(reader, `${workspace.cwd}/tab.webm`);
  assert.deepEqual(changesOf(frames, "ground").slice(-2), ["red", "blue"]);
  assert.ok(changesOf(frames, "user").includes("green"));

  for (const [code, error] of [
    ["start({})", /needs a path/],
    ['start({ path: "../outside.webm" })', /outside the granted folders/],
    ['start({ path: "a.webm", fps: 0 })', /fps: expected/],
    ['start({ path: "a.webm", size: { width: 9000, height: 9 } })', /size: expected/],
    ['showActions({ position: "middle" })', /expected one of/],
    ['start({ path: "a.webm" }).then(() => page.screencast.start({ path: "b.webm" }))', /already started/],
  ]) {
    assert.match((await session.js(`await page.screencast.${code}`)).text, error);
  }
});
