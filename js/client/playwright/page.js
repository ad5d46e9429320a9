import { ignore, send, timeoutOf } from "../connection.js";
import { LISTENING, forwardListening } from "../emitter.js";
import { wrongCall } from "../errors.js";
import { defineMethods, disposeBy } from "../members.js";
import { WAITING, checkOptions, declareOptions } from "../options.js";
import { literal, urlMatches } from "../patterns.js";
import { printedTab } from "../printed.js";
import { elementInfo, elementScreenshot } from "../view/probe.js";
import { locateRef } from "../view/snapshot.js";
import { ariaSnapshot } from "./aria-snapshot.js";
import { pdf, screenshot } from "./capture.js";
import { Finders } from "./finders.js";
import { NAVIGATING, PAGE_METHODS, SHORTHANDS } from "./frame.js";
import { ConsoleMessage, pageError } from "./event-objects.js";
import { routeFromHar } from "./har/replay.js";
import { Keyboard, Mouse, Touchscreen } from "./input.js";
import { PAGE_LACKS } from "./lacking.js";
import { requestOf } from "./network.js";
import { Overlays } from "./overlays.js";
import { pick, pickLocator } from "./pick.js";
import { QUERIES } from "./queries.js";
import { SCOPED, Scope, forwardScoped } from "./scope.js";
import { Screencast, stopVideos } from "./video.js";
import { WebStorage } from "./web-storage.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Listener } from "../emitter.js" */
/** @import { UrlPattern } from "../patterns.js" */
/** @import { Context } from "./context.js" */
/** @import { Frame, NavigationOptions } from "./frame.js" */
/** @import { Locator } from "./locator.js" */
/** @import { Request } from "./network.js" */

const ALWAYS_SENT = ["close", "crash", "popup", "frameattached", "framenavigated", "framedetached", "worker", "_moved"];
const ASKED_FOR = [
  ...["domcontentloaded", "load", "console", "pageerror", "dialog", "dialogclosed", "download", "filechooser"],
  ...["request", "response", "requestfinished", "requestfailed", "websocket"],
];
const TOPICS = Object.fromEntries([
  ...ALWAYS_SENT.map((event) => [event, null]),
  ...ASKED_FOR.map((event) => [event, event]),
]);

/** @type {Record<string, [feature: string, ...values: string[]]>} */
const MEDIA_OPTIONS = {
  media: ["media", "screen", "print"],
  colorScheme: ["prefers-color-scheme", "light", "dark", "no-preference"],
  reducedMotion: ["prefers-reduced-motion", "reduce", "no-preference"],
  forcedColors: ["forced-colors", "active", "none"],
  contrast: ["prefers-contrast", "more", "no-preference"],
};

export class Page extends Finders {
  /** The main frame first. @type {Map<string, Frame>} */
  _frames = new Map();
  /** @type {Map<number, Request>} */
  _requests = new Map();
  _requestsSize = 0;
  /** @type {Map<string, import("./worker.js").Worker>} */
  _workers = new Map();
  /** @type {Map<string, import("./web-socket.js").WebSocket>} */
  _sockets = new Map();
  /** @type {AbortController | undefined} */
  #picking;
  /** @type {{ width: number, height: number } | null} */
  _viewport = null;
  /** Why the tab can no longer be used. @type {{ code: string } | null} */
  _ending = null;
  /** The newest, which its closing is told with. @type {import("./event-objects.js").Dialog | undefined} */
  _dialog;
  /** @type {string | undefined} */
  _closeReason;
  /** @type {Record<string, string>} */
  #media = {};
  /** Whether its context was made for it alone, and closes with it. */
  _ownsContext = false;
  _overlays = new Overlays();
  /** @type {import("./video.js").Video | null} */
  _video = null;
  screencast = new Screencast(this);
  keyboard = new Keyboard(this);
  mouse = new Mouse(this);
  touchscreen = new Touchscreen(this);
  localStorage = new WebStorage(this, "localStorage");
  sessionStorage = new WebStorage(this, "sessionStorage");

  /** @param {string} tab @param {Context} context @param {Page} [opener] */
  constructor(tab, context, opener) {
    super();
    this._tab = tab;
    this._context = context;
    /** @type {Page | null} */
    this._opener = opener ?? null;
    /** @type {Scope} */
    this._own = new Scope(
      TOPICS,
      (name, request) => ("listen" in request ? this._sendToTab(name, request) : this.mainFrame()._send(name, request)),
      context._own,
    );
    this._events = this._own.events;
  }

  /** @override */
  _scope() {
    return this.mainFrame()._scope();
  }

  /** @param {string} name @param {unknown} request @param {Timeout} [options] */
  _sendToTab(name, request, options) {
    const manner = { signal: options?.signal };
    return this._send(name, { tab: { tab: this._tab, request } }, timeoutOf(options), undefined, manner);
  }

  /** @param {Parameters<typeof send>} parameters */
  _send(...parameters) {
    return send(...parameters).catch((error) => Promise.reject(this._withCloseReason(error)));
  }

  /** @param {Error & { code?: string }} error */
  _withCloseReason(error) {
    if (this._closeReason && error.code === "tab-closed") error.message += `: ${this._closeReason}`;
    return error;
  }

  /** @param {"action" | "navigation" | "none"} kind */
  _timeoutFor(kind) {
    return this._own.timeoutFor(kind);
  }

  /** @param {string} name @param {string} event @param {Timeout & { predicate?: Listener, awaited?: string }} options */
  _nextEvent(name, event, options) {
    return this._events.next(name, event, { ...options, timeout: timeoutOf(options) ?? this._timeoutFor("action") });
  }

  /** @param {string} url @param {UrlPattern | undefined} pattern */
  _matches(url, pattern) {
    return urlMatches(url, this._own.resolve(pattern));
  }

  mainFrame() {
    return /** @type {Frame} */ (this._frames.values().next().value);
  }

  frames() {
    return [...this._frames.values()];
  }

  /** @param {string | { name?: string, url?: UrlPattern }} selector */
  frame(selector) {
    const { name, url } = typeof selector === "string" ? { name: selector, url: undefined } : selector;
    if (name === undefined && url === undefined) throw wrongCall("Either name or url matcher should be specified");
    return (
      this.frames().find((frame) => (name === undefined ? this._matches(frame.url(), url) : frame.name() === name)) ??
      null
    );
  }

  context() {
    return this._context;
  }

  get request() {
    return this._context.request;
  }

  /** @param {string | URL} path @param {Parameters<typeof routeFromHar>[3]} [options] */
  routeFromHAR(path, options) {
    return routeFromHar(this._context, this, path, options);
  }

  get clock() {
    return this._context.clock;
  }

  get webmcp() {
    return this.mainFrame().webmcp;
  }

  video() {
    return this._video;
  }

  workers() {
    return [...this._workers.values()];
  }

  /** @param {string} ref */
  getByRef(ref) {
    return locateRef(this, ref);
  }

  async opener() {
    return this._opener?._ending ? null : this._opener;
  }

  isClosed() {
    return this._ending !== null;
  }

  /** @param {{ runBeforeUnload?: boolean, reason?: string }} [options] */
  async close(options) {
    if (this._ownsContext && !options?.runBeforeUnload) return this._context.close();
    if (this._ending?.code === "tab-closed") return;
    this._closeReason = options?.reason;
    // A video that is lost has been told of in a notice, and must not keep its page open.
    if (!options?.runBeforeUnload && this._context._filmed.has(this)) await stopVideos(this).catch(ignore);
    await this._sendToTab("page.close", { close: { runBeforeUnload: Boolean(options?.runBeforeUnload) } });
  }

  /** Every tab already behaves as if it were in front, and the user's own view is never changed. */
  async bringToFront() {
    await this._sendToTab("page.bringToFront", "describe");
  }

  /** @param {NavigationOptions} [options] */
  reload(options) {
    return this.mainFrame()._navigate("reload", "reload", options);
  }

  /** @param {NavigationOptions} [options] */
  goBack(options) {
    return this.mainFrame()._navigate("goBack", "back", options);
  }

  /** @param {NavigationOptions} [options] */
  goForward(options) {
    return this.mainFrame()._navigate("goForward", "forward", options);
  }

  /** @template T @param {() => Promise<T>} action @param {NavigationOptions & { url?: UrlPattern }} [options] */
  async expectNavigation(action, options) {
    const [, result] = await Promise.all([this.mainFrame().waitForNavigation(options), action()]);
    return result;
  }

  /** @param {string | RegExp | Listener} match @param {Timeout} [options] */
  waitForRequest(match, options) {
    return this.#waitForTraffic("page.waitForRequest", "request", match, options);
  }

  /** @param {string | RegExp | Listener} match @param {Timeout} [options] */
  waitForResponse(match, options) {
    return this.#waitForTraffic("page.waitForResponse", "response", match, options);
  }

  /** @param {string} name @param {string} event @param {string | RegExp | Listener} match @param {Timeout} [options] */
  #waitForTraffic(name, event, match, options) {
    const predicate =
      typeof match === "function" ? match : (/** @type {Request} */ it) => this._matches(it.url(), match);
    const awaited = `a ${event} ${typeof match === "function" ? "that passes the test" : `for ${literal(match)}`}`;
    return this._nextEvent(name, event, { ...options, predicate, awaited });
  }

  /** @param {Locator} locator @param {Function} handler @param {{ times?: number, noWaitAfter?: boolean }} [options] */
  async addLocatorHandler(locator, handler, options) {
    this._overlays.add(locator, handler, options);
  }

  /** @param {Locator} locator */
  async removeLocatorHandler(locator) {
    this._overlays.remove(locator);
  }

  /** @param {{ filter?: string }} [options] */
  async consoleMessages(options) {
    return (await this.#recall("consoleMessages", false, options)).map((message) => new ConsoleMessage(this, message));
  }

  /** @param {{ filter?: string }} [options] */
  async pageErrors(options) {
    return (await this.#recall("pageErrors", true, options)).map(pageError);
  }

  /** @param {string} method @param {boolean} errors @param {{ filter?: string }} [options] @returns {Promise<any[]>} */
  #recall(method, errors, options) {
    checkOptions(method, options, ["filter=all|since-navigation"]);
    return this._sendToTab(`page.${method}`, {
      recall: { errors, sinceNavigation: options?.filter !== "all" },
    });
  }

  async clearConsoleMessages() {
    await this._sendToTab("page.clearConsoleMessages", { recall: { clear: true } });
  }

  async clearPageErrors() {
    await this._sendToTab("page.clearPageErrors", { recall: { clear: true, errors: true } });
  }

  async requests() {
    /** @type {any[][]} */
    const chains = await this._sendToTab("page.requests", "requests");
    const requests = chains.map((chain) => /** @type {Request} */ (requestOf(this, chain)));
    await Promise.all(requests.map((request) => new Promise((resolve) => request._whenWhole(() => resolve(null)))));
    return requests;
  }

  viewportSize() {
    return this._viewport && { ...this._viewport };
  }

  /** @param {{ width: number, height: number, deviceScaleFactor?: number }} size */
  async setViewportSize(size) {
    await this._own.configure("page.setViewportSize", { viewport: size });
    this._viewport = { width: size.width, height: size.height };
  }

  /** @param {Record<string, string | null | undefined>} [options] */
  async emulateMedia(options = {}) {
    const changed = { ...this.#media };
    for (const [option, [feature, ...values]] of Object.entries(MEDIA_OPTIONS)) {
      const value = options[option];
      if (value && !values.includes(value)) throw wrongCall(`${option}: expected one of (${values.join("|")})`);
      if (value !== undefined) changed[feature] = value ?? "";
    }
    const { media = "", ...features } = (this.#media = changed);
    await this._own.configure("page.emulateMedia", { media: { media, features } });
  }

  /** @param {import("./capture.js").ScreenshotOptions} [options] */
  screenshot(options) {
    return screenshot("page.screenshot", this.mainFrame(), options ?? {}, "png");
  }

  /** @param {Record<string, any>} [options] */
  pdf(options) {
    return pdf(this.mainFrame(), options ?? {});
  }

  /** @param {import("../../api/view.js").Probe} probe */
  elementInfo(probe) {
    return elementInfo(this, probe);
  }

  /** @param {import("../../api/view.js").Probe} probe */
  elementScreenshot(probe) {
    return elementScreenshot(this, probe);
  }

  pickLocator() {
    this.#picking?.abort(new Error("another pick began"));
    this.#picking = new AbortController();
    return pickLocator(this, this.#picking.signal);
  }

  async cancelPickLocator() {
    this.#picking?.abort(new Error("Locator picking was cancelled"));
  }

  async hideHighlight() {
    // A frame that is refused or has gone shows none.
    const [main] = await Promise.allSettled(this.frames().map((frame) => frame._scope()._highlight(null, null)));
    if (main.status === "rejected") throw main.reason;
  }

  async requestGC() {
    await this.mainFrame()._send("page.requestGC", "collectGarbage");
  }

  _pick() {
    return pick(this);
  }

  /** @param {Timeout} [options] @returns {Promise<string>} */
  domSnapshot(options) {
    return this.mainFrame()._send("page.domSnapshot", { ariaSnapshot: { withFrames: true } }, options);
  }

  /** @param {import("./aria-snapshot.js").AriaOptions} [options] */
  ariaSnapshot(options) {
    return ariaSnapshot("ariaSnapshot", this._scope(), options);
  }

  /** @param {import("./aria-snapshot.js").AriaOptions} [options] */
  ariaSnapshotJSON(options) {
    return ariaSnapshot("ariaSnapshotJSON", this._scope(), options);
  }

  /** @param {unknown} matcher @param {Timeout} [options] */
  [Symbol.for("tabshell.expect")](matcher, options) {
    return /** @type {any} */ (this._scope())[Symbol.for("tabshell.expect")](matcher, options);
  }

  get [Symbol.toStringTag]() {
    return "Page";
  }

  /** @override */
  toString() {
    return `[Page of tab ${this._tab}]`;
  }

  /** @override */
  _printed() {
    return printedTab(`Page of tab ${this._tab}`, this);
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    return PAGE_LACKS.get(member);
  }
}

disposeBy(Page, "close");

declareOptions(Page, {
  reload: [0, ...NAVIGATING],
  goBack: [0, ...NAVIGATING],
  goForward: [0, ...NAVIGATING],
  expectNavigation: [1, "url", ...NAVIGATING],
  waitForRequest: [1, ...WAITING],
  waitForResponse: [1, ...WAITING],
  close: [0, "runBeforeUnload", "reason"],
  addLocatorHandler: [2, "times", "noWaitAfter"],
  emulateMedia: [0, ...Object.keys(MEDIA_OPTIONS)],
  setViewportSize: [0, "width", "height", "deviceScaleFactor"],
  domSnapshot: [0, ...WAITING],
});
defineMethods(Page, [...PAGE_METHODS, ...SHORTHANDS, ...QUERIES], (page, method, parameters) =>
  Reflect.get(page.mainFrame(), method).apply(page.mainFrame(), parameters),
);
defineMethods(Page, LISTENING, forwardListening);
defineMethods(Page, [...SCOPED, "setExtraHTTPHeaders"], forwardScoped);
