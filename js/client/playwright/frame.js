import { makeError } from "tabshell:bridge";
import { readFile } from "../bytes.js";
import { now } from "../clock.js";
import { timeoutOf } from "../connection.js";
import { expectString, wrongCall } from "../errors.js";
import { defineMethods } from "../members.js";
import { WAITING, checkOptions, declareOptions } from "../options.js";
import { literal } from "../patterns.js";
import { quoted, shortened } from "../printed.js";
import { ACTIONS, act, optionsIn } from "./actions.js";
import { Finders } from "./finders.js";
import { evaluate, makeHandle } from "./handles.js";
import { Locator } from "./locator.js";
import { requestOf } from "./network.js";
import { QUERIES, query, select } from "./queries.js";
import { EVALUATING, builtIn, scriptOf } from "./script.js";
import { giveEngines } from "./selectors.js";
import { WebMCP } from "./web-mcp.js";

/** @import { Timeout } from "../connection.js" */
/** @import { UrlPattern } from "../patterns.js" */
/** @import { Target } from "./locator.js" */
/** @import { Page } from "./page.js" */
/** @typedef {Timeout & { waitUntil?: string, referer?: string }} NavigationOptions */
/** @typedef {{ url?: string, path?: string, content?: string, type?: string }} Tag */

export const NAVIGATING = ["waitUntil=load|domcontentloaded|networkidle|commit", ...WAITING];
export const SHORTHANDS = ACTIONS.filter(
  (name) => !["screenshot", "ariaSnapshot", "ariaSnapshotJSON", "dragTo", "drop"].includes(name),
);

/** A page has these too, and passes them to its main frame. */
export const PAGE_METHODS = [
  ...["url", "title", "content", "setContent", "goto", "evaluate", "evaluateHandle", "addScriptTag", "addStyleTag"],
  ...["waitForLoadState", "waitForURL", "waitForNavigation", "waitForTimeout", "waitForFunction", "dragAndDrop"],
];

export class Frame extends Finders {
  _view = { name: "", url: "about:blank" };
  webmcp = new WebMCP(this);

  /** @param {Page} page @param {string} id @param {Frame | null} parent */
  constructor(page, id, parent) {
    super();
    this._page = page;
    this._id = id;
    this._parent = parent;
  }

  /** @param {Target} target @param {string} [kind] */
  _locate(target, kind) {
    return new Locator(this, target, kind);
  }

  /** @override */
  _scope() {
    return this._locate({ steps: [], text: "", strict: true }, this._parent ? "frame" : "page");
  }

  /** @param {string} method */
  _name(method) {
    return `${this._parent ? "frame" : "page"}.${method}`;
  }

  /**
   * @param {string} name
   * @param {unknown} request
   * @param {Timeout & { noWaitAfter?: boolean }} [options]
   * @param {string} [subject]
   * @param {"action" | "navigation" | "none"} [defaultTimeout]
   */
  _send(name, request, options, subject, defaultTimeout = "action") {
    const timeout = timeoutOf(options) ?? this._page._timeoutFor(defaultTimeout);
    const send = () => this.#sendNow(name, request, { ...options, timeout }, subject);
    return giveEngines(this._page._own, request)?.then(send) ?? send();
  }

  /** @param {string} name @param {unknown} request @param {Timeout & { noWaitAfter?: boolean }} options @param {string} [subject] */
  #sendNow(name, request, { timeout, signal, noWaitAfter }, subject) {
    const addressed = { page: { tab: this._page._tab, frame: this._id, request } };
    const { _overlays: overlays } = this._page;
    const manner = { signal, noWaitAfter };
    if (!overlays.concerns(request)) return this._page._send(name, addressed, timeout, subject, manner);
    return overlays.around(name, request, { timeout, signal }, (whole, attempt) =>
      this._page._send(name, addressed, whole, subject, { ...manner, ...attempt }),
    );
  }

  page() {
    return this._page;
  }

  name() {
    return this._view.name;
  }

  url() {
    return this._view.url;
  }

  parentFrame() {
    return this.isDetached() ? null : this._parent;
  }

  childFrames() {
    return this._page.frames().filter((frame) => frame._parent === this);
  }

  isDetached() {
    return !this._page._frames.has(this._id);
  }

  async frameElement() {
    return makeHandle(this._page, await this._send("frame.frameElement", "frameElement"));
  }

  /** @returns {Promise<string>} */
  title() {
    return this._send(this._name("title"), "title");
  }

  /** @param {{ includeShadow?: boolean }} [options] @returns {Promise<string>} */
  content(options) {
    return this._send(this._name("content"), { content: { includeShadow: Boolean(options?.includeShadow) } });
  }

  /** @param {string} html @param {NavigationOptions} [options] */
  async setContent(html, options) {
    const setContent = { html: expectString("html", html), until: options?.waitUntil ?? "load" };
    await this._send(this._name("setContent"), { setContent }, options, undefined, "navigation");
  }

  /** @param {string | URL} url @param {NavigationOptions} [options] */
  async goto(url, options) {
    const address = url instanceof URL ? url.href : this._page._own.resolve(expectString("url", url));
    return this._navigate("goto", { url: { url: address, referer: options?.referer } }, options);
  }

  /** @param {string} method @param {unknown} to @param {NavigationOptions} [options] */
  async _navigate(method, to, options) {
    const request = { navigate: { to, until: options?.waitUntil ?? "load" } };
    const timeout = timeoutOf(options) ?? this._page._timeoutFor("navigation");
    const addressed = { tab: { tab: this._page._tab, frame: this._id, request } };
    const manner = { signal: options?.signal };
    const exchanges = await this._page._send(this._name(method), addressed, timeout, undefined, manner);
    return requestOf(this._page, exchanges)?._response() ?? null;
  }

  /** @param {string | (Timeout & { state?: string })} [state] @param {Timeout} [options] */
  async waitForLoadState(state, options) {
    const given = typeof state === "object" && state !== null ? state : { ...options, state };
    checkOptions("waitForLoadState", given, ["state", ...WAITING]);
    await this.#waitForLoad("waitForLoadState", given.state, given);
  }

  /** @param {string} method @param {string | undefined} state @param {Timeout} [options] */
  #waitForLoad(method, state, options) {
    return this._send(this._name(method), { waitForLoad: state ?? "load" }, options, undefined, "navigation");
  }

  /** @param {UrlPattern} url @param {NavigationOptions} [options] */
  async waitForURL(url, options) {
    if (this._page._matches(this.url(), url)) await this.#waitForLoad("waitForURL", options?.waitUntil, options);
    else await this.#nextNavigation("waitForURL", { ...options, url });
  }

  /** @param {NavigationOptions & { url?: UrlPattern }} [options] */
  waitForNavigation(options = {}) {
    return this.#nextNavigation("waitForNavigation", options);
  }

  /** @param {string} method @param {NavigationOptions & { url?: UrlPattern }} options */
  async #nextNavigation(method, { url, waitUntil, ...options }) {
    const timeout = timeoutOf(options) ?? this._page._timeoutFor("navigation");
    const started = now();
    const awaited = `a navigation${url === undefined ? "" : ` to ${literal(url)}`}`;
    const predicate = (/** @type {any} */ move) =>
      move.frame === this && (this.isDetached() || this._page._matches(move.failedUrl ?? move.url, url));
    const move = await this._page._nextEvent(this._name(method), "_moved", { ...options, predicate, timeout, awaited });
    if (move.failedUrl) {
      const message = `the navigation to ${JSON.stringify(move.failedUrl)} failed: ${move.failure}`;
      throw makeError({
        layer: "page",
        code: "navigation",
        message,
        hint: "Check that the address's server is running.",
      });
    }
    const left = timeout && Math.max(1, Math.round(timeout - (now() - started)));
    const exchanges = await this.#waitForLoad(method, waitUntil, { timeout: left, signal: options.signal });
    return (move.isNewDocument && requestOf(this._page, exchanges)?._response()) || null;
  }

  /** @param {number} milliseconds @returns {Promise<void>} */
  async waitForTimeout(milliseconds) {
    if (typeof milliseconds !== "number")
      throw wrongCall(`waitForTimeout: expected a number, got ${literal(milliseconds)}`);
    return new Promise((resolve) => void setTimeout(resolve, milliseconds));
  }

  /** @param {unknown} code @param {unknown} [argument] @param {Timeout & { polling?: number | "raf" }} [options] */
  async waitForFunction(code, argument, options) {
    const polling = options?.polling ?? "raf";
    if (polling !== "raf" && !(typeof polling === "number" && polling > 0)) {
      throw wrongCall(`polling is "raf" or a positive number of milliseconds, not ${literal(polling)}`);
    }
    const script = scriptOf(code, [argument], { wantsHandle: true });
    const waitForFunction = { script, interval: polling === "raf" ? undefined : Math.ceil(polling) };
    return makeHandle(this._page, await this._send(this._name("waitForFunction"), { waitForFunction }, options));
  }

  /** @param {unknown[]} parameters */
  evaluate(...parameters) {
    return this.#evaluate("evaluate", parameters);
  }

  /** @param {unknown[]} parameters */
  evaluateHandle(...parameters) {
    return this.#evaluate("evaluateHandle", parameters);
  }

  /** @param {string} method @param {any[]} parameters */
  async #evaluate(method, [code, argument, options, ...rest]) {
    if (rest.length > 0 || (options !== undefined && typeof options !== "object")) {
      throw wrongCall("Too many arguments: the function takes one", "Put them in an array or an object.");
    }
    checkOptions(method, options, EVALUATING);
    const how = { ...options, wantsHandle: method === "evaluateHandle" };
    return evaluate(this._name(method), this, code, [argument], how);
  }

  /** @param {Tag} tag */
  addScriptTag(tag) {
    return this.#addTag("addScript", tag);
  }

  /** @param {Tag} tag */
  addStyleTag(tag) {
    return this.#addTag("addStyle", tag);
  }

  /** @param {string} kind @param {Tag} tag */
  async #addTag(kind, tag) {
    const name = this._name(`${kind}Tag`);
    if (!tag?.url && !tag?.path && !tag?.content)
      throw wrongCall("Provide an object with a `url`, `path` or `content` property");
    const content = tag.path
      ? `${(await readFile(name, tag.path)).text()}\n/*# sourceURL=${String(tag.path).replaceAll("*/", "")}*/`
      : tag.content;
    return evaluate(name, this, builtIn(kind), [{ url: tag.url, content, type: tag.type }], { wantsHandle: true });
  }

  /** @param {string} source @param {string} destination @param {{ strict?: boolean }} [options] */
  async dragAndDrop(source, destination, options) {
    const scope = this._scope();
    await act(select(scope, source, options), "dragTo", [select(scope, destination, options), options]);
  }

  /** @override */
  toString() {
    return `[Frame ${this.name() && `${quoted(this.name())} `}${shortened(this.url())}]`;
  }
}

declareOptions(Frame, {
  content: [0, "includeShadow"],
  goto: [1, "referer", ...NAVIGATING],
  setContent: [1, ...NAVIGATING],
  waitForURL: [1, ...NAVIGATING],
  waitForNavigation: [0, "url", ...NAVIGATING],
  waitForFunction: [2, "polling", ...WAITING],
  addScriptTag: [0, "url", "path", "content", "type"],
  addStyleTag: [0, "url", "path", "content"],
});
defineMethods(Frame, QUERIES, (frame, method, parameters) => query(frame._scope(), method, parameters));
defineMethods(Frame, SHORTHANDS, async (frame, method, [selector, ...parameters]) =>
  act(select(frame._scope(), selector, optionsIn(method, parameters)), method, parameters),
);
