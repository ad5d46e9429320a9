// The browser ends before its sessions do, and restores its tabs.

/* global chrome */
import assert from "node:assert/strict";
import { test } from "node:test";
import { exitOf } from "../runtime/support.js";
import { createScene, NEIGHBOUR, runnerIn } from "./scene.js";
import { eventually, startBrowser, startDisplay } from "./users-browser.js";

const skip = process.platform !== "linux" && "Xvfb is for Linux";

test(
  "a session's group is dissolved when the browser restores it, and the user's is kept",
  { skip },
  async (context) => {
    const display = await startDisplay(context);
    const scene = await createScene(context, { display });
    const { server, workspace, browser: first } = scene;
    const [mine, ours] = [await scene.openTab(server.blank("mine")), server.blank("ours")];
    await scene.asUser(
      async (tabIds) => chrome.tabGroups.update(await chrome.tabs.group({ tabIds }), { title: "Mine" }),
      mine,
    );
    const session = await scene.startSession();
    await session.value(async (url) => void (await open(url), await browser.nameSession("Audit")), ours);
    await eventually(async () => (await scene.groups()).includes("Audit"));
    void first.send("Browser.close").catch(() => {});
    await exitOf(first.pid);
    await session.close();

    const flags = ["--restore-last-session", `--load-extension=${first.extension},${NEIGHBOUR}`];
    const asUser = await runnerIn(startBrowser(workspace, first, { display, flags, hands: true }), "/neighbour.js");
    const restored = async () => (await asUser(() => chrome.tabs.query({}))).find(({ url }) => url === ours);
    await eventually(async () => (await restored()).groupId === -1);
    assert.deepEqual(await asUser(async () => (await chrome.tabGroups.query({})).map(({ title }) => title)), ["Mine"]);
  },
);
