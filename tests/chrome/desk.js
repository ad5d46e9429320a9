// A person's desk: a window manager, their browser, a terminal, and their hands, which xdotool plays.

import { readFile } from "node:fs/promises";
import { startDesktop } from "../support/desktop.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { NEIGHBOUR, runnerIn, startSession } from "./scene.js";
import { eventually, startWithExtension, startWithPort } from "./users-browser.js";

export const BACKENDS = { "through the extension": startWithExtension, "by URL": startWithPort };
export const skip = process.platform !== "linux" && "Xvfb is for Linux";

export async function createDesk(context, start, manager) {
  const [workspace, server] = await Promise.all([createWorkspace(context), startServer()]);
  workspace.defer(() => server.close());
  const desktop = await startDesktop(workspace, manager);
  const { DISPLAY } = desktop.env;
  const flags = ["--test-type", `--load-extension=${NEIGHBOUR}`];
  const browser = await start(workspace, { hands: true, display: DISPLAY, flags, neighbours: [NEIGHBOUR] });
  const xdotool = (...args) => desktop.run("xdotool", ...args);
  const window = Number(
    await xdotool("search", "--sync", "--onlyvisible", "--limit", "1", "--class", "chromium|chrome"),
  );
  const tabs = async () => (await browser.send("Target.getTargets", { filter: [{ type: "tab" }] })).targetInfos;
  const activeWindow = async () => Number(await xdotool("getactivewindow"));
  const turnTo = (id) => xdotool("windowactivate", "--sync", id);

  /** Reads a page as its user would see it. It sends no input. */
  async function read(url, expression) {
    const find = async () => (await browser.send("Target.getTargets")).targetInfos.find((it) => it.url === url);
    const { targetId } = await eventually(find);
    const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
    const { result } = await browser.send("Runtime.evaluate", { expression, returnByValue: true }, sessionId);
    await browser.send("Target.detachFromTarget", { sessionId });
    return result.value;
  }

  async function select(url) {
    const { targetId } = await eventually(async () => (await tabs()).find((tab) => tab.url === url));
    await turnTo(window);
    await browser.send("Target.activateTarget", { targetId });
    await eventually(() => read(url, "document.hasFocus()"));
  }

  return {
    ...{ workspace, server, browser, window, xdotool, activeWindow, turnTo, read, select },
    /** Runs a function with the browser's extension API. */
    asUser: await runnerIn(browser, "/neighbour.js"),
    addresses: async () => (await tabs()).map(({ url }) => url),
    selected: async () => (await tabs()).filter((tab) => tab.embedderData?.tabActive).map(({ url }) => url),
    type: (text, delay = 40) => xdotool("type", "--delay", delay, text),
    /** The native host has the browser's display. By URL, the session needs it. */
    startSession: (...args) =>
      startSession(workspace, [...browser.args, ...args], { env: { DISPLAY: browser.socket && DISPLAY } }),

    async openTab(url) {
      await browser.send("Target.createTarget", { url });
      await eventually(() => read(url, "document.readyState === 'complete'"));
      await select(url);
    },

    /** Clicks with the real pointer in the selected tab. */
    async click(url, selector, button = 1) {
      // Only the page knows where its top is, and it learns that from the pointer.
      await read(url, "onmousemove = (event) => (self.corner = [event.screenX - event.x, event.screenY - event.y])");
      let step = 0;
      const [left, top] = await eventually(async () => {
        await xdotool("mousemove", "--window", await activeWindow(), 400 + (step++ % 9), 400);
        return read(url, "self.corner");
      });
      const { x, y } = await read(url, `document.querySelector("${selector}").getBoundingClientRect().toJSON()`);
      await xdotool("mousemove", Math.round(left + x + 5), Math.round(top + y + 5), "click", button);
    },

    /** A terminal with the focus. `heard()` gives the keys that it has got. */
    async openTerminal() {
      const listen = String.raw`stty raw -echo; : > heard; printf '\033]2;listening\007'; exec cat >> heard`;
      desktop.open("xterm", "-geometry", "40x8-0-0", "-e", "sh", "-c", listen);
      const id = Number(await xdotool("search", "--sync", "--onlyvisible", "--name", "^listening$"));
      await turnTo(id);
      return { window: id, heard: () => readFile(`${desktop.folder}/heard`, "utf8") };
    },
  };
}
