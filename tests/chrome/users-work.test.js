// What the user does in a claimed tab stays theirs.

/* global claim, tab */
import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { startSession, targetAt } from "./scene.js";
import { eventually, startWithExtension, startWithPort } from "./users-browser.js";

const NAMES = ["idle", "busy", "awaited", "scripts"];
const ROW_HEIGHT = 40;

for (const [backend, start] of Object.entries({ extension: startWithExtension, url: startWithPort })) {
  test(`${backend}: the user keeps their downloads and their new tabs`, async (t) => {
    const [workspace, server] = await Promise.all([createWorkspace(t), startServer()]);
    workspace.defer(() => server.close());
    const users = await start(workspace, { hands: true });
    const [theirTab, ourTab] = [server.html("theirs"), server.html("ours")];
    const url = server.html(`<style>body { margin: 0 } a { display: block; height: ${ROW_HEIGHT}px }</style>
      <a href="${theirTab}" target=_blank rel=opener>theirs</a>
      ${NAMES.map((name) => `<a id=${name} href="${server.download(`${name}.txt`, name)}">${name}</a>`).join("")}
      <a id=ours href="${ourTab}" target=_blank rel=opener>ours</a><input>`);
    const { targetId } = await users.send("Target.createTarget", { url });
    await server.whenRequested(url);
    await targetAt(users, url);
    const { sessionId } = await users.send("Target.attachToTarget", { targetId, flatten: true });
    async function clickRow(row) {
      const at = { x: 10, y: (row + 0.5) * ROW_HEIGHT, button: "left", clickCount: 1 };
      for (const type of ["mousePressed", "mouseReleased"]) {
        await users.send("Input.dispatchMouseEvent", { type, ...at }, sessionId);
      }
    }
    async function download(name) {
      await clickRow(NAMES.indexOf(name) + 1);
      await eventually(async () => (await readdir(users.downloads)).includes(`${name}.txt`));
    }
    const session = await startSession(workspace, users.args);
    await session.value(async (url) => {
      globalThis.tab = await claim(url);
      await tab.playwright.locator("input").waitFor();
    }, url);

    await download("idle");
    await clickRow(0);
    await targetAt(users, theirTab);
    const { text, notices } = await session.js("(await browser.tabs.list()).length");
    assert.equal(text, "1");
    assert.match(notices, /The user clicked in tab/);
    assert.doesNotMatch(notices, /download/);
    await session.value(() => tab.playwright.fill("input", "at work"));
    await download("busy");
    await session.output(`const awaited = tab.playwright.waitForEvent("download"); await tab.title()`);
    await download("awaited");
    assert.equal(await readFile(await session.output("await (await awaited).path()"), "utf8"), "awaited");
    await session.value(async () => {
      const page = tab.playwright;
      const [download] = await Promise.all([page.waitForEvent("download"), page.click("#scripts")]);
      await download.path();
      await Promise.all([page.waitForEvent("popup"), page.click("#ours")]);
    });
    await session.close();

    assert.deepEqual((await readdir(users.downloads)).sort(), ["awaited.txt", "busy.txt", "idle.txt"]);
    assert.equal(await readFile(path.join(users.downloads, "awaited.txt"), "utf8"), "awaited");
    const addresses = async () => (await users.send("Target.getTargets")).targetInfos.map(({ url }) => url);
    await eventually(async () => !(await addresses()).includes(ourTab));
    assert.ok((await addresses()).includes(theirTab));
  });
}
