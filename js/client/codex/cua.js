// The `cua` global: Codex's newest way to browsers, over `agent` and `tab.ax`.

import { makeError } from "tabshell:bridge";
import { agent } from "../browser.js";
import { computer, getApp, listApps } from "../desktop/apps.js";
import { wrongCall } from "../errors.js";
import { Printable, defineMethods } from "../members.js";
import { Tab } from "../tab.js";
import { emitted, emittedImage } from "./emit.js";
import { readManual } from "./manual.js";

/** @import { Emit } from "./emit.js" */
/** @typedef {{ id: string, url: string, title: string }} TabInfo */

/** @param {string} [id] */
function browserOf(id) {
  return id === undefined ? agent.browsers.getDefault() : agent.browsers.get(id);
}

/** A tab with the calls of `tab.ax` directly on it. */
class CuaTab extends Tab {
  /** @param {Emit} [options] */
  async getAXState(options) {
    return emitted(await this.ax.get("state"), options);
  }

  /** @param {Emit} [options] */
  async getScreenshot(options) {
    return emittedImage(await this.screenshot(), options);
  }

  /** @param {Emit} [options] */
  async getAXStateAndScreenshot(options) {
    return { state: await this.getAXState(options), screenshot: await this.getScreenshot(options) };
  }
}

const OF_AX = [
  ...["click", "drag", "scroll", "setValue", "selectText", "performSecondaryAction"],
  ...["pressKey", "typeText", "paste"],
];
defineMethods(CuaTab, OF_AX, (tab, method, parameters) => Reflect.get(tab.ax, method).apply(tab.ax, parameters));

/** Prints a tab's state, or what hides it: the script needs the tab to deal with that. @param {CuaTab} tab @param {Emit} [options] */
async function shown(tab, options) {
  if (options?.emit !== false) await tab.getAXState().catch((error) => emitted(`Tab ${tab.id}: ${error.message}`));
  return tab;
}

/** @param {TabInfo[]} tabs @param {{ url?: string, mention?: string }} wanted */
function findTab(tabs, { url, mention }) {
  if ((url ?? mention) === undefined) throw wrongCall("getTab takes a tab's id, { url } or { mention }");
  const address = url && (URL.parse(url)?.href ?? url);
  const found = tabs.filter((tab) =>
    address ? tab.url === address : [tab.id, tab.title, tab.url].includes(`${mention}`),
  );
  if (found.length === 1) return found[0].id;
  const hint = "cua.listTabs() has each tab's id.";
  if (found.length > 1) throw wrongCall(`tabs ${found.map(({ id }) => id).join(", ")} all match`, hint);
  throw makeError({ layer: "tab", code: "tab-not-found", message: `Tab not found: ${url ?? mention}`, hint });
}

class Cua extends Printable {
  /** @param {Emit} [options] */
  async getState(options) {
    const withTabs = async (/** @type {{ id: string, inUse: boolean }} */ info) => ({
      ...info,
      tabs: info.inUse ? await (await browserOf(info.id)).user.openTabs() : [],
    });
    const browsers = await Promise.all((await agent.browsers.list()).map(withTabs));
    /** @type {string[]} */
    const errors = [];
    const apps = await listApps("cua.getState").catch((error) => (errors.push(error.message), []));
    return emitted({ apps, browsers, errors }, options);
  }

  initialize() {
    return this.getState();
  }

  /** @param {Emit} [options] */
  async listBrowsers(options) {
    return emitted(await agent.browsers.list(), options);
  }

  /** @param {Emit & { browser?: string }} [options] */
  async listTabs(options) {
    const { browserId, user } = await browserOf(options?.browser);
    /** @type {TabInfo[]} */
    const tabs = await user.openTabs();
    return emitted(
      tabs.map((tab) => ({ ...tab, browserId })),
      options,
    );
  }

  /** @param {Emit & { id?: string, url?: string, extensionInstanceId?: string }} [options] */
  async getBrowser(options) {
    const id = options?.id ?? options?.extensionInstanceId;
    const browser = await (id === undefined && options?.url ? agent.browsers.getForUrl(options.url) : browserOf(id));
    if (options?.emit !== false) emitted(await readManual("cua"));
    return browser;
  }

  /** @param {string} browserId @param {string} [url] @param {Emit & { visible?: boolean, sessionName?: string }} [options] */
  async createBrowserTab(browserId, url, { visible, sessionName, emit } = {}) {
    const browser = await browserOf(browserId);
    if (sessionName !== undefined) await browser.nameSession(sessionName);
    if (visible !== undefined) await /** @type {any} */ (await browser.capabilities.get("visibility")).set(visible);
    const tab = new CuaTab((await browser.tabs.new()).playwright);
    if (url !== undefined) await tab.goto(url);
    return shown(tab, { emit });
  }

  /** @param {string | { id?: string, url?: string, mention?: string }} reference @param {Emit & { browser?: string }} [options] */
  async getTab(reference, options) {
    const { user } = await browserOf(options?.browser);
    const id =
      typeof reference === "object" ? (reference?.id ?? findTab(await user.openTabs(), reference ?? {})) : reference;
    return shown(new CuaTab((await user.claimTab(id)).playwright), options);
  }

  async rewriteDocumentation() {
    emitted(await readManual("cua"));
  }

  /** @param {Emit} [options] */
  async listApps(options) {
    return emitted(await listApps("cua.listApps"), options);
  }

  /** @param {Emit} [options] */
  async listWindows(options) {
    const windows = (await listApps("cua.listWindows")).flatMap((app) => app.windows);
    return emitted(windows, options);
  }

  getApp = getApp;

  computer = computer;
}

export const cua = new Cua();
