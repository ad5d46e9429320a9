import { makeError } from "tabshell:bridge";
import { browserCapabilities } from "./codex/capabilities.js";
import { Documentation, readManual } from "./codex/manual.js";
import { contextOf, readAddresses } from "./codex/reading.js";
import { ignore, send } from "./connection.js";
import { expectString, wrongCall } from "./errors.js";
import { Printable } from "./members.js";
import { pageOf } from "./playwright/registry.js";
import { Tab } from "./tab.js";

/** @import { Page } from "./playwright/page.js" */
/** @typedef {string | number | { id: string }} TabReference */

const ISOLATED = { id: "isolated", name: "Isolated Chromium", type: "iab" };

/** @type {WeakMap<Page, Tab>} */
const tabs = new WeakMap();

/** @param {string} id */
function tabOf(id) {
  const page = pageOf(id);
  const tab = tabs.get(page) ?? new Tab(page);
  tabs.set(page, tab);
  return tab;
}

/** @param {TabReference | Page} tab */
function idOf(tab) {
  const id = typeof tab === "object" && tab !== null ? ("_tab" in tab ? tab._tab : tab.id) : tab;
  if (typeof id === "string" || typeof id === "number") return String(id);
  throw wrongCall("expected a tab, or a tab's id");
}

class Tabs extends Printable {
  async new() {
    if (arguments.length > 0)
      throw wrongCall("tabs.new() takes nothing", "Call tab.goto(url) on the tab that it gives.");
    return tabOf(await send("tabs.new", "newTab"));
  }

  async list() {
    return send("tabs.list", "listTabs");
  }

  /** @param {TabReference} tab */
  async get(tab) {
    return tabOf(await send("tabs.get", { tab: { tab: idOf(tab), request: "describe" } }));
  }

  async selected() {
    const id = await send("tabs.selected", "selectedTab");
    return id === null ? undefined : tabOf(id);
  }

  /** @param {Parameters<typeof readAddresses>[1]} options */
  content(options) {
    return readAddresses(() => this.new(), options);
  }

  /** @param {{ keep?: { tab: TabReference, status: string }[] }} [options] */
  async finalize(options = {}) {
    const { keep = [], ...others } = options;
    // A mistake here would close the very tabs that were meant to stay.
    if (!Array.isArray(keep) || Object.keys(others).length > 0 || keep.some((kept) => !kept?.tab || !kept.status)) {
      throw wrongCall(
        "finalize closed nothing: its argument is malformed",
        'Pass { keep: [{ tab, status: "deliverable" }] }.',
      );
    }
    await send("tabs.finalize", { finalize: keep.map(({ tab, status }) => [idOf(tab), status]) });
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    return ["open", "create", "newTab"].includes(member) ? "Use browser.tabs.new(), then tab.goto(url)." : undefined;
  }
}

class User extends Printable {
  async openTabs() {
    return send("user.openTabs", "openTabs");
  }

  /** @param {TabReference} tab */
  async claimTab(tab) {
    return tabOf(await send("user.claimTab", { claimTab: idOf(tab) }));
  }

  /** @param {TabReference} tab */
  async getTabContext(tab) {
    /** @type {{ id: string }[]} */
    const held = await send("user.getTabContext", "listTabs");
    const claimed = await this.claimTab(tab);
    try {
      return await contextOf(claimed);
    } finally {
      if (!held.some(({ id }) => id === claimed.id))
        await claimed.playwright._sendToTab("release", "release").catch(ignore);
    }
  }
}

class Browser extends Printable {
  browserId = ISOLATED.id;
  tabs = new Tabs();
  user = new User();
  capabilities = browserCapabilities();

  /** @param {string} [topic] */
  documentation(topic) {
    return readManual(topic);
  }

  /** @param {string} name */
  async nameSession(name) {
    await send("browser.nameSession", { nameSession: expectString("name", name) });
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    if (["newPage", "newContext", "newTab", "goto"].includes(member)) {
      return "Use const tab = await browser.tabs.new(); tab.playwright is then the Playwright page.";
    }
    if (["pages", "contexts"].includes(member)) return "Use browser.tabs.list(), and browser.tabs.get(id).";
    return member === "close" ? "Use browser.tabs.finalize({}). The browser ends with the session." : undefined;
  }
}

export const browser = new Browser();

class Browsers extends Printable {
  async list() {
    return [{ ...ISOLATED }];
  }

  /** @param {string} id */
  async get(id) {
    if (id === ISOLATED.id || id === ISOLATED.type) return browser;
    const hint = "agent.browsers.list() has the browsers of this session.";
    throw makeError({ layer: "connection", code: "no-such-browser", message: `Browser is not available: ${id}`, hint });
  }

  async getDefault() {
    return browser;
  }

  async getForUrl() {
    return browser;
  }
}

class Agent extends Printable {
  browser = browser;
  browsers = new Browsers();
  documentation = new Documentation();
}

export const agent = new Agent();
