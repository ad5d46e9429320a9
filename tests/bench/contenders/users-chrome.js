// Contenders in a browser that neither of them started.
import { chromium } from "playwright-core";
import { ALLOW_ALL, eventually, socketOf, startWithExtension } from "../../chrome/users-browser.js";
import { runCommand } from "../processes.js";
import { BINARY, tabshellMcp } from "./tabshell.js";

export const OPEN_TABS = 100;

/** Starts a browser with the extension, for sessions at `place`. The caller closes it. */
async function startUsersBrowser(place, flags) {
  const [home, root] = [`${place.cwd}-home`, place.cwd];
  const env = { ...place.env, TABSHELL_HOME: home };
  const run = async (args) => ({ stdout: await runCommand(BINARY, args, { env }) });
  return startWithExtension({ root, home, env, run, defer() {} }, { flags });
}

const startSession = (place) => tabshellMcp.start(place, ["--browser", "chrome", ...ALLOW_ALL]);

const tabshellChrome = {
  name: "tabshell-chrome",
  isSpecial: true,
  start(place) {
    const [users, session] = [startUsersBrowser(place), startSession(place)];
    return {
      ...session,
      open: (url) => users.then(() => session.open(url)),
      close: () => session.close().finally(async () => (await users).close()),
    };
  },
  /** From a session that is running, but has not connected yet. */
  async prepareListing({ place }) {
    const session = startSession(place);
    await session.answerWithoutBrowser();
    const list = async () =>
      Number((await session.call("js", { code: "(await browser.user.openTabs()).length" })).text);
    return { list, close: session.close };
  },
};

const playwrightCdp = {
  name: "playwright-cdp",
  isSpecial: true,
  prepareListing({ origin }) {
    let browser;
    const list = async () =>
      (browser = await chromium.connectOverCDP(origin, { timeout: 0 })).contexts()[0].pages().length;
    return { list, close: () => browser?.close() };
  },
};

export const USERS_CHROME = [tabshellChrome, playwrightCdp];

/** One browser with many tabs, which both contenders list. */
export const crowdedBrowser = {
  start(place) {
    let users, filled;
    async function fill(url) {
      users = await startUsersBrowser(place, ["--remote-debugging-port=0"]);
      const origin = `http://${new URL(await socketOf(users)).host}`;
      for (let count = 1; count < OPEN_TABS; count++) await fetch(`${origin}/json/new?${url}`, { method: "PUT" });
      const hasLoaded = ({ type, title }) => type !== "page" || (title !== "" && !url.includes(title));
      await eventually(async () => (await (await fetch(`${origin}/json/list`)).json()).every(hasLoaded), 120_000);
      return { place, origin };
    }
    return { fill: (url) => (filled ??= fill(url)), close: () => users?.close() };
  },
};
