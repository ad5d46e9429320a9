// A browser context: tabs that share cookies, storage and settings.

import { makeError } from "tabshell:bridge";
import { readFile, textOf, toPath } from "../bytes.js";
import { senderTo } from "../connection.js";
import { LISTENING, forwardListening } from "../emitter.js";
import { wrongCall } from "../errors.js";
import { Printable, defineMethods, disposeBy } from "../members.js";
import { declareOptions } from "../options.js";
import { withBase } from "../patterns.js";
import { APIRequestContext } from "./api-request.js";
import { CDPSession } from "./cdp-session.js";
import { credentialsOf } from "./context-options.js";
import { Tracing } from "./har/recording.js";
import { stopVideos } from "./video.js";
import { routeFromHar } from "./har/replay.js";
import { Clock } from "./clock.js";
import { CONTEXT_LACKS } from "./lacking.js";
import { SCOPED, Scope, forwardScoped } from "./scope.js";

/** @import { Page } from "./page.js" */
/** @typedef {{ browser: number, number: number }} ContextId The session starts in number 0 of each browser. */

const ALWAYS_SENT = [
  "page",
  "close",
  "pageclose",
  "frameattached",
  "framenavigated",
  "framedetached",
  "backgroundpage",
];
const ASKED_FOR = [
  "console",
  "dialog",
  "dialogclosed",
  "download",
  "request",
  "response",
  "requestfinished",
  "requestfailed",
];
const TOPICS = {
  ...Object.fromEntries([...ALWAYS_SENT.map((event) => [event, null]), ...ASKED_FOR.map((event) => [event, event])]),
  ...{ pageload: "load", weberror: "pageerror" },
};

export class Context extends Printable {
  clock = new Clock(this);
  #pages;
  #browser;
  /** @type {Promise<void> | undefined} */
  #closing;
  /** @type {string | undefined} */
  #closeReason;
  #isClosed = false;
  /** The options that only the client acts on. @type {{ baseURL?: string, strictSelectors?: boolean, locateOnlyVisible?: boolean, certified?: string[], recordVideo?: import("./video.js").VideoOptions }} */
  _options = {};
  /** The pages that have had a video, which may be unsaved though they have closed. @type {Set<Page>} */
  _filmed = new Set();

  /**
   * @param {ContextId} id
   * @param {Map<string, Page>} pages Of all the session's browsers.
   * @param {() => unknown} browser
   */
  constructor(id, pages, browser) {
    super();
    this._id = id;
    this._send = senderTo(id.browser, id.number);
    this._own = new Scope(TOPICS, this._send);
    this._own.resolve = (url) => withBase(url, this._options.baseURL);
    this._events = this._own.events;
    this.#pages = pages;
    this.#browser = browser;
    /** @readonly */
    this.request = new APIRequestContext(this);
    /** @readonly */
    this.tracing = new Tracing(this);
  }

  /** @param {string} tab */
  _pageOf(tab) {
    const page = this.#pages.get(tab);
    if (page) return page;
    const hint = "Open another with browser.tabs.new().";
    throw makeError({ layer: "tab", code: "tab-closed", message: `Tab not found: ${tab} has been closed`, hint });
  }

  /** The browser has let go of it. */
  _closed() {
    this.#isClosed = true;
    this._events.emit("close", this);
    const message = `the context has been closed${this.#closeReason ? `: ${this.#closeReason}` : ""}`;
    const hint = "Make another with browser.newContext().";
    const ending = makeError({ layer: "tab", code: "context-closed", message, hint });
    this._events.end(ending);
    this.request._end(ending);
  }

  browser() {
    return this.#browser();
  }

  pages() {
    return [...this.#pages.values()].filter((page) => page.context() === this);
  }

  /** Chrome no longer has any. @returns {Page[]} */
  backgroundPages() {
    return [];
  }

  /** Every tab opens without taking the focus, so `background` is always met. */
  async newPage() {
    const page = this._pageOf(await this._send("context.newPage", "newTab"));
    await page._video?._started.catch((error) => page.close().finally(() => Promise.reject(error)));
    return page;
  }

  isClosed() {
    return this.#isClosed;
  }

  /** @param {{ reason?: string }} [options] */
  async close(options) {
    if (this.#isClosed) return;
    this.#closeReason = options?.reason;
    for (const page of this.pages()) page._closeReason ??= options?.reason;
    await (this.#closing ??= this.#close().finally(() => (this.#closing = undefined)));
  }

  async #close() {
    try {
      await this.tracing._saveAll();
      await Promise.all([...this._filmed].map(stopVideos));
    } finally {
      await this._send("context.close", "closeContext");
    }
  }

  /** @param {string | string[]} [urls] @returns {Promise<Record<string, any>[]>} */
  async cookies(urls = []) {
    return JSON.parse(textOf(await this._send("context.cookies", { cookies: [urls].flat() })));
  }

  /** @param {object[]} cookies */
  async addCookies(cookies) {
    await this._send("context.addCookies", { addCookies: cookies });
  }

  /** @param {Record<string, string | RegExp | undefined>} [filter] By name, domain and path. */
  async clearCookies(filter = {}) {
    const tests = Object.entries(filter).filter(([, wanted]) => wanted !== undefined);
    if (tests.length === 0) return void (await this._send("context.clearCookies", "clearCookies"));
    const matches = (/** @type {Record<string, any>} */ cookie) =>
      tests.every(([key, wanted]) =>
        wanted instanceof RegExp ? cookie[key].search(wanted) >= 0 : cookie[key] === wanted,
      );
    await this.addCookies((await this.cookies()).filter(matches).map((cookie) => ({ ...cookie, expires: 1 })));
  }

  /** @param {{ path?: string, indexedDB?: boolean, opfs?: boolean, credentials?: boolean }} [options] */
  async storageState({ path, indexedDB = false, opfs, credentials } = {}) {
    if (opfs || credentials) {
      const unsaved = opfs ? "the private file system" : "passkeys";
      throw wrongCall(`storageState cannot save ${unsaved}`, "Start tabshell with --profile, which keeps everything.");
    }
    // The file gets the state as it is. The script gets it with typed secrets masked.
    const storageState = { withDatabases: Boolean(indexedDB), path: toPath(path) };
    return JSON.parse(textOf(await this._send("context.storageState", { storageState })));
  }

  /** @param {string | URL | object} state */
  async setStorageState(state) {
    const isFile = typeof state === "string" || state instanceof URL;
    const given = isFile ? JSON.parse((await readFile("context.setStorageState", state)).text()) : state;
    if (!given?.cookies && !given?.origins && Object.keys(given ?? [0]).length > 0) {
      throw wrongCall("setStorageState: it has neither cookies nor origins", "Pass what storageState() gave or wrote.");
    }
    await this._send("context.setStorageState", { setStorageState: given });
  }

  /** @param {string[]} names @param {{ origin?: string }} [options] */
  async grantPermissions(names, { origin } = {}) {
    await this._send("context.grantPermissions", { grantPermissions: { names, origin } });
  }

  async clearPermissions() {
    await this._send("context.clearPermissions", "clearPermissions");
  }

  /** @param {{ latitude: number, longitude: number, accuracy?: number } | null} geolocation */
  setGeolocation(geolocation) {
    return this._own.configure("context.setGeolocation", { geolocation });
  }

  /** @param {Parameters<typeof credentialsOf>[0]} credentials */
  async setHTTPCredentials(credentials) {
    await this._send("context.setHTTPCredentials", { setCredentials: credentialsOf(credentials) });
  }

  /**
   * These replace every tab's, so a page that has its own sends them again.
   * @param {Record<string, string>} headers
   */
  async setExtraHTTPHeaders(headers) {
    await this._own.setExtraHTTPHeaders(headers);
    const scopes = this.pages().map((page) => page._own);
    await Promise.all(scopes.filter((own) => Object.keys(own.headers).length > 0).map((own) => own.sendHeaders()));
  }

  /** @param {boolean} offline */
  setOffline(offline) {
    return this._own.configure("context.setOffline", { offline });
  }

  /** @param {string | URL} path @param {Parameters<typeof routeFromHar>[3]} [options] */
  routeFromHAR(path, options) {
    return routeFromHar(this, this, path, options);
  }

  /** @param {Page | import("./frame.js").Frame} target */
  async newCDPSession(target) {
    const frame = "mainFrame" in Object(target) ? /** @type {Page} */ (target).mainFrame() : target;
    if (!frame || !("_id" in frame)) throw wrongCall("newCDPSession: expected a page or a frame");
    return CDPSession.open(frame);
  }

  /** @override */
  toString() {
    const count = this.pages().length;
    const state = this.#isClosed ? "(closed)" : `with ${count} ${count === 1 ? "tab" : "tabs"}`;
    return `[Context ${this._id.number} ${state}]`;
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    return CONTEXT_LACKS.get(member);
  }
}

disposeBy(Context, "close");

declareOptions(Context, {
  newPage: [0, "background"],
  close: [0, "reason"],
  clearCookies: [0, "name", "domain", "path"],
  storageState: [0, "path", "indexedDB", "opfs", "credentials"],
  grantPermissions: [1, "origin"],
  setGeolocation: [0, "latitude", "longitude", "accuracy"],
});
defineMethods(Context, LISTENING, forwardListening);
defineMethods(Context, SCOPED, forwardScoped);
