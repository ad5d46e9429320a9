// What a trace and a video show and keep blank, on each kind of browser.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startWithExtension, startWithPort } from "../chrome/users-browser.js";
import { origin, sessionOf, workspaceWith } from "../policy/support.js";
import { createWorkspace } from "../support/tabshell.js";
import { launchPersonsBrowser, openView, startWatch } from "../watch/support.js";
import { changesOf, linesOf, readPicture, readVideo, serveOrder } from "./support.js";

const server = await serveOrder({ after });
const browser = await launchPersonsBrowser({ after });
const reader = await browser.newPage();

const START = `await page.setViewportSize({ width: 1280, height: 720 });
  let frames = 0;
  await page.screencast.start({ path: "tab.webm", size: { width: 1280, height: 720 }, onFrame: () => frames++ });
  const filmed = async (change) => { const before = frames; await change(); await expect.poll(() => frames, { timeout: 20_000 }).toBeGreaterThan(before); await page.screencast.showOverlay("", { duration: 600 }) }`;

async function picturesOf(workspace) {
  const pictures = (await linesOf(workspace)).filter(({ jpeg }) => jpeg);
  return Promise.all(pictures.map(({ jpeg }) => readPicture(reader, jpeg)));
}

const BACKENDS = { isolated: async () => ({ args: [] }), extension: startWithExtension, URL: startWithPort };
for (const [backend, start] of Object.entries(BACKENDS)) {
  test(`${backend}: secret fields are blank in the trace, its video and the script's`, async (t) => {
    const workspace = await createWorkspace(t);
    await workspace.run(["secret", "set", "note", "--site", server.origin], { input: "MWMWMW\n" });
    const session = await sessionOf(workspace, ["--trace", ...(await start(workspace)).args]);
    await session.output(START, { timeout_ms: 90_000 });
    await session.output(
      `await filmed(() => page.goto("${server.origin}/"));
      await page.getByLabel("Security code").fill("WWWW");
      await fetch("${server.origin}/answer");
      await page.getByLabel("Note").fill(secret("note"));
      await filmed(() => page.getByLabel("User").fill("MMMM"));
      await filmed(() => page.getByRole("button").click());
      await page.screencast.stop()`,
      { timeout_ms: 90_000 },
    );
    await session.close();
    assert.equal((await workspace.run(["watch", "--export", "run.webm"])).stderr, "");

    const [own, exported] = await Promise.all(
      ["tab", "run"].map((it) => readVideo(reader, `${workspace.cwd}/${it}.webm`)),
    );
    assert.deepEqual([own.size, exported.size], ["1280x720", "1280x720"]);
    for (const frames of [await picturesOf(workspace), own.frames, exported.frames]) {
      const ofForm = frames.filter(({ ground }) => ground === "blue");
      const { user, secret, framed, stored } = ofForm.at(-1);
      assert.deepEqual([user, secret, framed, stored], ["text", "grey", "grey", "grey"]);
      assert.deepEqual(
        ofForm.filter((it) => [it.secret, it.framed, it.stored].includes("text")),
        [],
      );
      assert.equal(frames.at(-1).ground, "green");
    }
  });
}

test("a refused site is in no picture, request or log", async (t) => {
  const workspace = await workspaceWith(t, { config: origin(server.cross.origin, { access: "ask" }) });
  const session = await sessionOf(workspace, ["--trace"]);
  await session.output(`${START};
    await filmed(() => page.goto("${server.origin}/"));
    await page.getByLabel("User").fill("MMMM");
    await page.evaluate((url) => void (document.querySelector("iframe").src = url), "${server.cross.origin}/red");
    await filmed(() => page.getByLabel("User").fill("WWWW"));
    await filmed(() => page.evaluate((url) => void (location.href = url), "${server.cross.origin}/red"));
    await page.screencast.stop()`);
  await session.refusal(`await page.locator("body").click()`);
  await session.close();

  const { frames } = await readVideo(reader, `${workspace.cwd}/tab.webm`);
  for (const seen of [frames, await picturesOf(workspace)]) {
    assert.deepEqual(
      changesOf(
        seen.filter(({ ground }) => ground === "blue"),
        "framed",
      ),
      ["blue"],
    );
    assert.ok(!changesOf(seen, "ground").includes("red"));
  }
  assert.equal(frames.at(-1).ground, "dark");
  const ofPages = (await linesOf(workspace)).filter(({ type }) => ["picture", "request", "log"].includes(type));
  assert.match(ofPages.at(-1).blank, /may not see/);
  assert.deepEqual(
    ofPages.filter(
      ({ url, message }) => `${url} ${message}`.includes(server.cross.origin) || message === "in the frame",
    ),
    [],
  );
});

test("a take-over is blank in the video, and the person sees the fields", async (t) => {
  const workspace = await createWorkspace(t);
  const session = await sessionOf(workspace, ["--trace"]);
  await session.output(`${START}; await filmed(() => page.goto("${server.origin}/"))`);
  const view = await openView(browser, (await startWatch(workspace)).url);
  await view.takeOver();
  await view.clickInTab(700, 230);
  await view.keyboard.type("WWWW");
  const live = () => view.getByRole("img", { name: "The tab, live" }).getAttribute("src");
  while ((await readPicture(reader, (await live()).split(",")[1])).secret !== "text");
  await view.press("Hand back");
  await view.status("Idle");
  await fetch(`${server.origin}/answer`);
  await session.output(`await filmed(() => page.getByLabel("User").fill("MMMM")); await page.screencast.stop()`);
  await session.close();

  const { frames } = await readVideo(reader, `${workspace.cwd}/tab.webm`);
  assert.deepEqual(changesOf(frames, "ground").slice(-3), ["blue", "dark", "blue"]);
  assert.deepEqual(
    frames.filter(({ ground, secret }) => ground === "blue" && secret === "text"),
    [],
  );
  assert.doesNotMatch(JSON.stringify(await linesOf(workspace)), /typed.W/);
});

test("each row of a traced batch has its own pictures and requests", async (t) => {
  const workspace = await createWorkspace(t);
  await workspace.write({
    "rows.csv": "path\n/red\n/done\n/pale\n",
    "job.js": `export default async ({ path }) => {
      await (await browser.tabs.new()).goto("${server.origin}" + path);
      if (path === "/done") throw new Error("no receipt");
    }`,
  });
  await workspace.run(["run", "--trace", "job.js", "--each", "rows.csv", "--jobs", "1"]);
  const grounds = (await picturesOf(workspace)).map(({ ground }) => ground);
  assert.deepEqual([...new Set(grounds)], ["red", "green", "pale"]);
  const requests = (await linesOf(workspace)).filter(({ type }) => type === "request");
  assert.deepEqual(
    requests.map(({ cell, url }) => cell + new URL(url).pathname),
    ["1/red", "2/done", "3/pale"],
  );
  const [{ name, outcome, failures, cells }] = JSON.parse((await workspace.run(["watch", "--list", "--json"])).stdout);
  assert.deepEqual([name, outcome, failures, cells], ["job.js", "failed", 1, 3]);
});
