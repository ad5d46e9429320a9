// Requests and responses, whose bodies are whole before anyone reads them.

import { FormData, encodeForm } from "./form-data.js";
import { Headers } from "./headers.js";

/** @typedef {ConstructorParameters<typeof Headers>[0]} GivenHeaders */
/**
 * @typedef {object} RequestOptions
 * @property {string} [method]
 * @property {GivenHeaders} [headers]
 * @property {unknown} [body]
 * @property {string} [redirect]
 * @property {AbortSignal} [signal]
 */

const USUAL_METHODS = /^(delete|get|head|options|patch|post|put)$/i;

/** @param {unknown} body @returns {[content: Blob | ReadableStream, type?: string]} */
function contentOf(body) {
  if (body instanceof Blob) return [body, body.type];
  if (body instanceof FormData) return encodeForm(body);
  if (body instanceof ReadableStream) return [body];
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
    return this.#isUsed;
  }

  async blob() {
    this.#checkUnused();
    const content = this.#content;
    this.#isUsed = content !== null;
    const parts = content instanceof ReadableStream ? await Array.fromAsync(content) : [content ?? ""];
    return new Blob(parts, { type: this.headers.get("content-type") ?? "" });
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
    if (this.#isUsed) throw new TypeError("Body is unusable: it has already been read");
  }
}

export class Request extends Message {
  /** @param {string | URL | Request} target @param {RequestOptions} [options] */
  constructor(target, options = {}) {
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
  url = "";
  redirected = false;
  /** @type {string | undefined} */
  #redactedText;

  /** @param {unknown} [body] @param {{ status?: number, statusText?: string, headers?: GivenHeaders }} [options] */
  constructor(body, { status = 200, statusText = "", headers } = {}) {
    super(body, headers);
    this.status = status;
    this.statusText = statusText;
    this.ok = status >= 200 && status < 300;
  }

  /** @param {unknown} value @param {ConstructorParameters<typeof Response>[1]} [options] */
  static json(value, options) {
    return new Response(new Blob([JSON.stringify(value)], { type: "application/json" }), options);
  }

  clone() {
    return new Response(this._shareBody(), this)._from(this.url, this.redirected, this.#redactedText);
  }

  /** @override */
  async text() {
    const text = await super.text();
    return this.#redactedText ?? text;
  }

  /** @param {string} url @param {boolean} redirected @param {string} [redactedText] If the body holds a typed secret. */
  _from(url, redirected, redactedText) {
    this.#redactedText = redactedText;
    return Object.assign(this, { url, redirected });
  }
}
