import { session } from "tabshell:bridge";
import { browserCapabilities } from "./codex/capabilities.js";
import { Documentation, readManual } from "./codex/manual.js";
import { contextOf, readAddresses } from "./codex/reading.js";
import { ignore, send, senderTo } from "./connection.js";
import { expectString, wrongCall } from "./errors.js";
import { readHistory } from "./history.js";
import { Printable } from "./members.js";
import { requestFor, setUp } from "./playwright/context-options.js";
import { BROWSER_LACKS } from "./playwright/lacking.js";
import { browsers, contextById, contextsIn, pageOf } from "./playwright/registry.js";
import { Tab } from "./tab.js";

/** @import { HistoryOptions } from "../api/tabshell.js" */
/** @import { BrowserInfo } from "../api/codex.js" */
/** @import { Send } from "./connection.js" */
/** @import { Context } from "./playwright/context.js" */
/** @import { Page } from "./playwright/page.js" */
/** @typedef {string | number | { id: string }} TabReference */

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

/** @param {{ id: string, title: string, url: string, lastOpened?: number }[]} listed */
function withDates(listed) {
  return listed.map(({ lastOpened, ...tab }) =>
    lastOpened ? { ...tab, lastOpened: new Date(lastOpened).toISOString() } : tab,
  );
}

class PartOfBrowser extends Printable {
  /** @param {Send} send */
  constructor(send) {
    super();
    this._send = send;
  }
}

class Tabs extends PartOfBrowser {
  async new() {
    if (arguments.length > 0)
      throw wrongCall("tabs.new() takes nothing", "Call tab.goto(url) on the tab that it gives.");
    return tabOf(await this._send("tabs.new", "newTab"));
  }

  async list() {
    return withDates(await this._send("tabs.list", "listTabs"));
  }

  /** @param {TabReference} tab */
  async get(tab) {
    return tabOf(await this._send("tabs.get", { tab: { tab: idOf(tab), request: "describe" } }));
  }

  async selected() {
    const id = await this._send("tabs.selected", "selectedTab");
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
    await this._send("tabs.finalize", { finalize: keep.map(({ tab, status }) => [idOf(tab), status]) });
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    return ["open", "create", "newTab"].includes(member) ? "Use browser.tabs.new(), then tab.goto(url)." : undefined;
  }
}

class User extends PartOfBrowser {
  async openTabs() {
    return withDates(await this._send("user.openTabs", "openTabs"));
  }

  /** @param {HistoryOptions} [options] */
  history(options) {
    return readHistory(this._send, options);
  }

  /** @param {TabReference} tab */
  async claimTab(tab) {
    return tabOf(await this._send("user.claimTab", { claimTab: idOf(tab) }));
  }

  /** @param {TabReference} tab */
  async getTabContext(tab) {
    /** @type {{ id: string }[]} */
    const held = await this._send("user.getTabContext", "listTabs");
    const claimed = await this.claimTab(tab);
    try {
      return await contextOf(claimed);
    } finally {
      if (!held.some(({ id }) => id === claimed.id))
        await claimed.playwright._sendToTab("release", "release").catch(ignore);
    }
  }
}

/** @template T @param {Context} context @param {Promise<T>} work */
function closingOnFailure(context, work) {
  return work.catch((error) =>
    context
      .close()
      .catch(ignore)
      .then(() => Promise.reject(error)),
  );
}

class Browser extends PartOfBrowser {
  tabs = new Tabs(this._send);
  user = new User(this._send);
  capabilities = browserCapabilities(this._send);

  /** @param {number} place Among the session's browsers. @param {string} [id] */
  constructor(place, id) {
    super(senderTo(place));
    this._id = id;
    this._place = place;
  }

  /** The first browser is made before there is a session. */
  get browserId() {
    return this._id ?? session.browserId;
  }

  /** @param {Record<string, any>} [options] */
  async newContext(options) {
    const number = await this._send("browser.newContext", await requestFor("newContext", options ?? {}));
    const context = contextById({ browser: this._place, number });
    await closingOnFailure(context, setUp(context, options ?? {}));
    return context;
  }

  /** @param {Record<string, any>} [options] */
  async newPage(options) {
    const context = await this.newContext(options);
    return Object.assign(await closingOnFailure(context, context.newPage()), { _ownsContext: true });
  }

  contexts() {
    return contextsIn(this._place);
  }

  /** @returns {Promise<string>} */
  async version() {
    return (await this._send("browser.version", "version")).product.split("/").at(-1);
  }

  /** @param {HistoryOptions} [options] */
  history(options) {
    return this.user.history(options);
  }

  /** @param {string} [topic] */
  documentation(topic) {
    return readManual(topic);
  }

  /** @param {string} name */
  async nameSession(name) {
    await this._send("browser.nameSession", { nameSession: expectString("name", name) });
  }

  /** @override */
  toString() {
    return `[Browser ${this.browserId}]`;
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    return BROWSER_LACKS.get(member);
  }
}

export const browser = new Browser(0);
browsers[0] = browser;

class Browsers extends Printable {
  /** @returns {Promise<BrowserInfo[]>} */
  list() {
    return send("browsers.list", "listBrowsers");
  }

  /** @param {string} name */
  async get(name) {
    const [place, id] = await send("browsers.get", { getBrowser: expectString("id", name) });
    return (browsers[place] ??= new Browser(place, id));
  }

  async getDefault() {
    return browser;
  }

  /** @param {string} url */
  async getForUrl(url) {
    const originOf = (/** @type {string} */ address) => (URL.canParse(address) ? new URL(address).origin : "null");
    const origin = originOf(expectString("url", url));
    const showsIt = (/** @type {Page} */ page) => origin !== "null" && originOf(page.mainFrame().url()) === origin;
    return (
      browsers.find((other, place) => other && contextsIn(place).some((it) => it.pages().some(showsIt))) ?? browser
    );
  }
}

class Agent extends Printable {
  browser = browser;
  browsers = new Browsers();
  documentation = new Documentation();
}

export const agent = new Agent();
