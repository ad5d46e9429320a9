// A Chromium that tabshell did not start, as a person would run it: with its page cache, and throttling hidden tabs.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdir, mkdtemp, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BROWSER_FLAGS, findBrowser } from "../support/browser.js";

/** Lets a session do anything on the test's own servers, since nobody is there to ask. */
export const ALLOW_ALL = ["access", "downloads", "uploads", "cookies", "cdp", "history"].flatMap((permission) => [
  "--allow",
  `${permission}=*`,
]);

const FLAGS = [
  ...BROWSER_FLAGS,
  "--no-default-browser-check",
  "--password-store=basic",
  "--use-mock-keychain",
  "--window-size=1000,700",
  // Pages for the address bar, which cost seconds of processor time.
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
];
// Without a mouse of its own, a headless browser tells pages that nothing can hover.
const HEADLESS = [
  "--headless",
  "--hide-scrollbars",
  "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/** Looks until `look` gives something, for what happens in other processes and sends no event here. */
export async function eventually(look, milliseconds = 30_000) {
  for (const deadline = Date.now() + milliseconds; ; await sleep(50)) {
    try {
      const found = await look();
      if (found) return found;
      throw new Error(`never came true: ${look}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Gives the name of a new X display. `context` is a test's, or `{ after }`. */
export async function startDisplay(context) {
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1280x900x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  context.after(() => server.kill());
  await once(server, "spawn");
  return `:${parseInt(await once(server.stdout, "data"))}`;
}

/** A user data folder in the workspace, whose downloads go to a folder inside it. */
export async function createProfile(workspace) {
  const folder = await mkdtemp(path.join(workspace.root, "profile-"));
  const downloads = path.join(folder, "Downloads");
  await Promise.all([mkdir(downloads), mkdir(path.join(folder, "Default"))]);
  const preferences = {
    download: { default_directory: downloads },
    profile: { default_content_setting_values: { automatic_downloads: 1 } },
  };
  await writeFile(path.join(folder, "Default/Preferences"), JSON.stringify(preferences));
  return { folder, downloads };
}

/**
 * Starts the browser, which ends with the workspace. With `hands`, the test can act in it as its user: `send` takes
 * CDP commands, over a pipe that tabshell knows nothing of. With `display`, it has a window there.
 */
export function startBrowser(workspace, profile, { flags = [], hands = false, display } = {}) {
  const { TABSHELL_HOME: _, ...env } = workspace.env;
  const args = [...FLAGS, ...(display ? ["--ozone-platform=x11"] : HEADLESS), `--user-data-dir=${profile.folder}`];
  const child = spawn(
    findBrowser(),
    [...args, ...flags, ...(hands ? ["--remote-debugging-pipe"] : []), "about:blank"],
    {
      env: { ...env, DISPLAY: display },
      detached: true,
      stdio: ["ignore", "ignore", "ignore", ...(hands ? ["pipe", "pipe"] : [])],
    },
  );
  const exited = once(child, "exit");
  async function close() {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    await exited;
  }
  workspace.defer(close);
  return { ...profile, pid: child.pid, close, ...(hands ? speakCdp(child.stdio[3], child.stdio[4]) : {}) };
}

function speakCdp(input, output) {
  const events = new EventEmitter();
  let [lastId, rest] = [0, ""];
  // Both break when the browser is killed.
  for (const pipe of [input, output]) pipe.on("error", () => {});
  output.setEncoding("utf8").on("data", (chunk) => {
    const texts = (rest + chunk).split("\0");
    rest = texts.pop();
    for (const message of texts.map((text) => JSON.parse(text))) events.emit(message.method ?? message.id, message);
  });
  async function send(method, params = {}, sessionId = undefined) {
    input.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
    const [{ result, error }] = await once(events, lastId);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  return { send, events };
}

/** The WebSocket of a browser that was started with a debugging port. */
export function socketOf({ folder }) {
  return eventually(async () => {
    const [port, rest] = (await readFile(path.join(folder, "DevToolsActivePort"), "utf8")).split("\n");
    return rest && `ws://127.0.0.1:${port}${rest}`;
  });
}

/** A browser with a debugging port: `socket` is its WebSocket's URL, and `origin` its http one. */
export async function startWithPort(workspace, options) {
  const flags = ["--remote-debugging-port=0", ...(options?.flags ?? [])];
  const browser = startBrowser(workspace, await createProfile(workspace), { ...options, flags });
  const socket = await socketOf(browser);
  return { ...browser, socket, origin: `http://${new URL(socket).host}`, args: ["--browser", socket, ...ALLOW_ALL] };
}

/** A browser with the extension, installed as a user would, and with no debugging port. */
export async function startWithExtension(workspace, { command, env, neighbours = [], flags = [], ...options } = {}) {
  const profile = await createProfile(workspace);
  const install = ["extension", "install", "--user-data-dir", profile.folder, "--json"];
  const { extension } = JSON.parse((await workspace.run(install, { command, env })).stdout);
  const hosts = () => readdir(path.join(workspace.home, "sockets/browsers")).catch(() => []);
  const before = await hosts();
  const browser = startBrowser(workspace, profile, {
    ...options,
    flags: [...flags, `--load-extension=${[extension, ...neighbours]}`],
  });
  const socket = await eventually(async () => (await hosts()).find((name) => !before.includes(name)));
  return { ...browser, extension, host: parseInt(socket), args: ["--browser", "chrome", ...ALLOW_ALL] };
}
