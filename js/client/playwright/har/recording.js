// Writes down the traffic of a context or a page, and saves it as a HAR.

import { toPath } from "../../bytes.js";
import { ignore, send } from "../../connection.js";
import { expectString, wrongCall } from "../../errors.js";
import { Printable } from "../../members.js";
import { checkOptions } from "../../options.js";
import { urlMatches } from "../../patterns.js";
import { Disposable } from "../disposable.js";
import { requestOf } from "../network.js";
import { embedded, entryOf } from "./entry.js";

/** @import { Bytes } from "../../bytes.js" */
/** @import { Context } from "../context.js" */
/** @import { Request } from "../network.js" */
/** @import { Page } from "../page.js" */
/** @typedef {{ content?: string, mode?: string, urlFilter?: string | RegExp }} HarOptions */

export const HAR_OPTIONS = ["content=omit|embed|attach", "mode=full|minimal", "urlFilter"];
/** Of the bodies in one recording, in base64. */
const CHARACTERS_KEPT = 128 << 20;
/** A stream of events never ends. */
const LAST_BODIES_WAIT = 500;

class Recording {
  /** In the order in which they began. An entry is made as its request ends. @type {Map<Request, Promise<object> | null>} */
  #entries = new Map();
  /** @type {Map<string, Bytes>} */
  #attached = new Map();
  /** @type {Map<Page, { id: string, startedDateTime: string, title: string, pageTimings: object }>} */
  #pages = new Map();
  #characters = 0;
  #path;
  #content;
  #isFull;
  /** @type {(() => void)[]} */
  #subscriptions = [];

  /** @param {string} path @param {HarOptions} options */
  constructor(path, { content, mode }) {
    this.#path = path;
    this.#content = content ?? (path.endsWith(".zip") ? "attach" : "embed");
    this.#isFull = mode !== "minimal";
  }

  /** Writes down the requests from now on. @param {Context | Page} source @param {string | RegExp} [urlFilter] */
  follow(source, urlFilter) {
    const filter = source._own.resolve(urlFilter);
    urlMatches("", filter);
    const begin = (/** @type {Request} */ it) => urlMatches(it.url(), filter) && this.#entries.set(it, null);
    const end = (/** @type {Request} */ it) => this.#entries.has(it) && this.#entries.set(it, this.#describe(it));
    const listeners = { request: begin, response: ignore, requestfinished: end, requestfailed: end };
    this.#subscriptions = Object.entries(listeners).map(([event, listener]) => source._events.add(event, listener));
  }

  /** One that has been made already. @param {Request} request */
  add(request) {
    this.#entries.set(request, null);
  }

  /** @param {Request} request */
  async #describe(request) {
    const { _page: page } = request;
    const startedDateTime = new Date(request.timing().startTime).toISOString();
    const id = `page@${page._tab}`;
    if (!this.#pages.has(page)) this.#pages.set(page, { id, startedDateTime, title: request.url(), pageTimings: {} });
    const keep = this.#content === "omit" ? undefined : this.#keep.bind(this);
    return { pageref: this.#isFull ? id : undefined, ...(await entryOf(request, keep, this.#isFull)) };
  }

  /** @type {import("./entry.js").Keep} */
  async #keep(body, type) {
    if ((this.#characters += body.base64.length) > CHARACTERS_KEPT) return { comment: "Left out: the HAR is full." };
    if (this.#content === "embed") return embedded(body);
    const hash = new Uint8Array(await crypto.subtle.digest("SHA-1", Uint8Array.fromBase64(body.base64))).toHex();
    const extension = /html|css|json|javascript|svg|xml|png|jpeg|gif|webp/.exec(type)?.[0].replace("javascript", "js");
    const name = `${hash}.${extension ?? "dat"}`;
    this.#attached.set(name, body);
    return { _file: name };
  }

  /** A page can have read a body before the browser tells us that it has ended. */
  async #awaitBodies() {
    const arriving = [...this.#entries].filter(([request, entry]) => entry === null && request._response());
    const { promise: tooLate, resolve } = Promise.withResolvers();
    const timer = setTimeout(resolve, LAST_BODIES_WAIT);
    await Promise.race([tooLate, Promise.allSettled(arriving.map(([request]) => request._reach("end")))]);
    clearTimeout(timer);
  }

  /** @param {Context} context @param {boolean} [keepsCredentials] */
  async save(context, keepsCredentials) {
    const browser = await context._send("recordHar", "version").catch(ignore);
    await this.#awaitBodies();
    for (const remove of this.#subscriptions) remove();
    const entries = await Promise.all([...this.#entries].map(([request, entry]) => entry ?? this.#describe(request)));
    const [name = "", version = ""] = browser?.product.split("/") ?? [];
    const pages = this.#isFull ? [...this.#pages.values()] : undefined;
    const log = {
      version: "1.2",
      creator: { name: "tabshell", version: "" },
      browser: { name, version },
      pages,
      entries,
    };
    const writeHar = {
      path: this.#path,
      text: JSON.stringify({ log }, null, 2),
      bodies: [...this.#attached],
      keepsCredentials,
    };
    return keepsCredentials === undefined ? send("recordHar", { writeHar }) : context._send("dev.har", { writeHar });
  }
}

/**
 * Saves what the present page has requested so far. The browser has no bodies of earlier pages.
 * @param {Page} page
 * @param {string} path
 * @param {{ urlFilter?: string | RegExp, credentials?: boolean }} options
 */
export async function saveHarOfPage(page, path, { urlFilter, credentials }) {
  const [recording, filter] = [new Recording(path, {}), page._own.resolve(urlFilter)];
  for (const chain of await page._sendToTab("dev.har", "requestsOfPage")) {
    const request = /** @type {Request} */ (requestOf(page, chain));
    if (!urlMatches(request.url(), filter)) continue;
    await new Promise((resolve) => request._whenWhole(() => resolve(null)));
    recording.add(request);
  }
  return recording.save(page.context(), credentials === true);
}

/** Of Playwright's `tracing`, only its HARs. */
export class Tracing extends Printable {
  #context;
  /** @type {Set<Recording>} */
  #recordings = new Set();
  /** @type {Recording | undefined} */
  #started;

  /** @param {Context} context */
  constructor(context) {
    super();
    this.#context = context;
  }

  /** It is saved when the context closes. @param {Context | Page} source @param {string | URL} path @param {HarOptions} options */
  _record(source, path, options) {
    const recording = new Recording(expectString("path", toPath(path)), options);
    recording.follow(source, options.urlFilter);
    this.#recordings.add(recording);
    return recording;
  }

  async _saveAll() {
    await Promise.all([...this.#recordings].map((recording) => this.#save(recording)));
  }

  /** @param {Recording} recording */
  async #save(recording) {
    if (recording === this.#started) this.#started = undefined;
    if (this.#recordings.delete(recording)) await recording.save(this.#context);
  }

  /** @param {string | URL} path @param {HarOptions} [options] */
  async startHar(path, options = {}) {
    checkOptions("startHar", options, HAR_OPTIONS);
    if (this.#started) throw wrongCall("HAR recording has already been started", "Call stopHar() first.");
    const recording = (this.#started = this._record(this.#context, path, options));
    return new Disposable(() => this.#save(recording));
  }

  async stopHar() {
    if (!this.#started) throw wrongCall("HAR recording has not been started", "Call startHar(path) first.");
    await this.#save(this.#started);
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    const isOfTraces = ["start", "stop", "startChunk", "stopChunk", "group", "groupEnd"].includes(member);
    return isOfTraces
      ? "Use startHar() for the traffic. `tabshell log` and `tabshell watch` show the steps."
      : undefined;
  }
}
