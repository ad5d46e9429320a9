// Plays the person who is being recorded: a second client of the browser, which sends nothing but real input.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import { chromium } from "playwright-core";
import { socketOf, startWithExtension, startWithPort } from "../chrome/users-browser.js";

const NO_STEP = /watchWrite\(|\.confirm\(\)|^await expect|setDefaultTimeout|^(const|await) asked/;

/** Gives the browser's WebSocket, which the person uses, and what tabshell is to call the browser. */
async function startBrowser(workspace) {
  if (!process.env.RECORD_BY_EXTENSION) {
    const { socket } = await startWithPort(workspace);
    return { socket, name: socket };
  }
  const browser = await startWithExtension(workspace, { flags: ["--remote-debugging-port=0"] });
  return { socket: await socketOf(browser), name: "chrome" };
}

export async function startStudio(workspace) {
  const browser = await startBrowser(workspace);
  const hands = await chromium.connectOverCDP(browser.socket, { isLocal: true });
  workspace.defer(() => hands.close());
  const [context] = hands.contexts();
  // Without a listener, this client would dismiss each dialog itself.
  context.on("dialog", () => {});

  /** Records what `perform` does with the page, and gives the skill. It ends with Ctrl-C, unless the tab is closed. */
  async function record(name, address, perform, flags = []) {
    const opened = context.waitForEvent("page");
    const child = workspace.spawn(["record", name, address, "--browser", browser.name, ...flags]);
    const [stdout, exited] = [text(child.stdout), once(child, "close")];
    let terminal = "";
    child.stderr.setEncoding("utf8").on("data", (chunk) => (terminal += chunk));
    async function untilShown(words) {
      const signal = AbortSignal.timeout(20_000);
      while (!terminal.includes(words)) {
        await once(child.stderr, "data", { signal }).catch(() => assert.fail(`${words} is not in ${terminal}`));
      }
    }
    await untilShown(".goto(");
    const page = await opened;
    await page.waitForURL(address);
    await perform(page, untilShown);
    if (!page.isClosed()) child.kill("SIGINT");
    assert.deepEqual(await exited, [0, null], terminal);
    return { ...(await readSkill(workspace, name)), terminal, stdout: await stdout };
  }

  /** Replays in the same browser, which is quicker than a new one. The inputs that are not given get their examples. */
  async function replay(name, given = {}) {
    const { examples } = await readSkill(workspace, name);
    const inputs = Object.entries({ ...examples, ...given }).map(([key, value]) => `--${key}=${value}`);
    await workspace.run(["skills", "approve", `./${name}`]);
    return workspace.run(["run", `./${name}`, "--browser", browser.name, "--allow", "uploads=*", "--", ...inputs]);
  }

  return { record, replay };
}

export async function readSkill(workspace, name) {
  const read = (file) => readFile(path.join(workspace.cwd, name, file), "utf8");
  const [manifest, script] = await Promise.all([read("SKILL.md"), read("scripts/main.js")]);
  const lines = script.slice(script.indexOf("export default")).split("\n\n")[0].split("\n").slice(2);
  const steps = lines.map((line) => line.trim()).filter((line) => !NO_STEP.test(line));
  const examples = [...manifest.matchAll(/^ {4}(\w+):\n.*\n.*\n {6}example: (.*)/gm)];
  return {
    manifest,
    script,
    steps,
    examples: Object.fromEntries(examples.map(([, name, it]) => [name, JSON.parse(it)])),
  };
}

export async function type(locator, keys) {
  await locator.click();
  await locator.page().keyboard.type(keys);
}
