// Requests and responses, and the ways to read their bodies.

import { FormData, decodeForm, encodeForm } from "./form-data.js";
import { Headers } from "./headers.js";

/** @import { Fetched, IncomingBody } from "./fetch.js" */
/** @typedef {ConstructorParameters<typeof Headers>[0]} GivenHeaders */
/**
 * @typedef {object} RequestOptions
 * @property {string} [method]
 * @property {GivenHeaders} [headers]
 * @property {unknown} [body]
 * @property {string} [redirect]
 * @property {AbortSignal} [signal]
 * @property {string} [referrer]
 * @property {string} [integrity]
 * @property {unknown} [dispatcher]
 */

const USUAL_METHODS = /^(delete|get|head|options|patch|post|put)$/i;
const WITHOUT_BODY = [101, 103, 204, 205, 304];
/** What a request keeps and, as in Node, does not act on: there is neither a cache nor a jar of cookies. */
const OF_BROWSERS = { cache: "default", credentials: "same-origin", mode: "cors", keepalive: false, duplex: "half" };

/** @param {any} body @returns {[content: Blob | ReadableStream, type?: string]} */
function contentOf(body) {
  if (body instanceof Blob) return [body, body.type];
  if (body instanceof FormData) return encodeForm(body);
  if (body instanceof ReadableStream) return [body];
  if (body[Symbol.asyncIterator]) return [/** @type {any} */ (ReadableStream).from(body)];
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) return [new Blob([/** @type {BufferSource} */ (body)])];
  const type = body instanceof URLSearchParams ? "application/x-www-form-urlencoded" : "text/plain";
  return [new Blob([String(body)]), `${type};charset=UTF-8`];
}

class Message {
  /** @type {Blob | ReadableStream | null} */
  #content;
  #isUsed = false;

  /** @param {unknown} body @param {GivenHeaders} headers */
  constructor(body, headers) {
    const [content, type] = body === null || body === undefined ? [null] : contentOf(body);
    this.#content = content;
    this.headers = new Headers(headers);
    if (type && !this.headers.has("content-type")) this.headers.set("content-type", type);
  }

  get body() {
    if (this.#content instanceof Blob) this.#content = this.#content.stream();
    return this.#content;
  }

  get bodyUsed() {
    return this.#isUsed || (this.#content instanceof ReadableStream && this.#content.locked);
  }

  /** @returns {Promise<any[]>} */
  async _readParts() {
    this.#checkUnused();
    const content = this.#content;
    this.#isUsed = content !== null;
    return content instanceof ReadableStream ? Array.fromAsync(content) : [content ?? ""];
  }

  async blob() {
    return new Blob(await this._readParts(), { type: this.headers.get("content-type") ?? "" });
  }

  async formData() {
    return decodeForm(await this.bytes(), this.headers.get("content-type") ?? "");
  }

  async arrayBuffer() {
    return (await this.blob()).arrayBuffer();
  }

  async bytes() {
    return new Uint8Array(await this.arrayBuffer());
  }

  async text() {
    return (await this.blob()).text();
  }

  async json() {
    return JSON.parse(await this.text());
  }

  /** The body, for another message to read as well. */
  _shareBody() {
    this.#checkUnused();
    if (!(this.#content instanceof ReadableStream)) return this.#content;
    const [kept, given] = this.#content.tee();
    this.#content = kept;
    return given;
  }

  #checkUnused() {
    if (this.bodyUsed) throw new TypeError("Body is unusable: it has already been read");
  }
}

export class Request extends Message {
  /** @param {string | URL | Request} target @param {RequestOptions | null} [options] */
  constructor(target, options) {
    options ??= {};
    /** @type {Request | undefined} */
    const base = target instanceof Request ? target : undefined;
    const body = options.body ?? base?._shareBody() ?? null;
    super(body, options.headers ?? base?.headers);
    const method = String(options.method ?? base?.method ?? "GET");
    /** @type {string} */
    this.url = base?.url ?? new URL(String(target)).href;
    /** @type {string} */
    this.method = USUAL_METHODS.test(method) ? method.toUpperCase() : method;
    /** @type {string} */
    this.redirect = options.redirect ?? base?.redirect ?? "follow";
    /** @type {AbortSignal} */
    this.signal = options.signal ?? base?.signal ?? new AbortController().signal;
    /** @type {string} */
    this.referrer = options.referrer ?? base?.referrer ?? "about:client";
    /** @type {string} */
    this.integrity = options.integrity ?? base?.integrity ?? "";
    for (const [name, usual] of Object.entries(OF_BROWSERS)) {
      Reflect.set(this, name, Reflect.get(options, name) ?? Reflect.get(base ?? {}, name) ?? usual);
    }
    if (options.dispatcher) throw new TypeError("fetch takes no dispatcher. Start tabshell with --proxy");
    /** @type {boolean} */
    this._hasBody = body !== null;
    if (this._hasBody && ["GET", "HEAD"].includes(this.method)) {
      throw new TypeError(`a ${this.method} request cannot have a body`);
    }
  }

  clone() {
    return new Request(this);
  }
}

export class Response extends Message {
  type = "default";
  url = "";
  redirected = false;
  /** @type {IncomingBody | undefined} */
  #incoming;

  /** @param {unknown} [body] @param {{ status?: number, statusText?: string, headers?: GivenHeaders }} [options] */
  constructor(body, { status = 200, statusText = "", headers } = {}) {
    super(body, headers);
    if (!(status >= 200 && status <= 599)) throw new RangeError("a response's status is from 200 to 599");
    if (WITHOUT_BODY.includes(status) && (body ?? null) !== null) throw new TypeError(`a ${status} has no body`);
    this.status = status;
    this.statusText = statusText;
  }

  get ok() {
    return this.status >= 200 && this.status < 300;
  }

  /** @param {unknown} value @param {ConstructorParameters<typeof Response>[1]} [options] */
  static json(value, options) {
    return new Response(new Blob([JSON.stringify(value)], { type: "application/json" }), options);
  }

  /** @param {string | URL} url */
  static redirect(url, status = 302) {
    if (![301, 302, 303, 307, 308].includes(status)) throw new RangeError(`${status} is not a redirect's status`);
    return new Response(null, { status, headers: { location: new URL(url).href } });
  }

  static error() {
    return Object.assign(new Response(), { type: "error", status: 0 });
  }

  /**
   * @param {Pick<Fetched, "url" | "redirected" | "status" | "statusText"> & { headers: GivenHeaders, type?: string }} head
   * @param {unknown} body
   * @param {IncomingBody} [incoming]
   */
  static _fetched({ url, redirected, status, statusText, headers, type = "basic" }, body, incoming) {
    const response = new Response(WITHOUT_BODY.includes(status) ? null : body, { statusText, headers });
    response.#incoming = incoming;
    return Object.assign(response, { type, url, redirected, status });
  }

  clone() {
    return Response._fetched(this, this._shareBody(), this.#incoming);
  }

  /** @override */
  _readParts() {
    if (this.#incoming) this.#incoming.isWantedWhole = true;
    return super._readParts();
  }

  /** @override */
  async text() {
    return new Blob((await this._readParts()).map((part) => this.#incoming?.redactedTexts.get(part) ?? part)).text();
  }
}
