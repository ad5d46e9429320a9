import { fromBase64, textOf } from "../bytes.js";
import { ignore } from "../connection.js";
import { wrongCall } from "../errors.js";
import { Printable, disposeBy } from "../members.js";

/** @import { Bytes } from "../bytes.js" */
/** @import { Page } from "./page.js" */
/** @typedef {Record<string, string>} Headers */
/** @typedef {{ name: string, value: string }[]} HeaderList */
/** @typedef {{ url?: string, method?: string, headers?: Headers, postData?: string }} Changes */

const REQUESTS_KEPT = 2000;
/** Of their addresses and of what they posted. */
const CHARACTERS_KEPT = 64 << 20;

/** @param {{ url?: string, postData?: Bytes[] }} exchange */
function sizeOf({ url = "", postData = [] }) {
  return postData.reduce((size, piece) => size + piece.base64.length, url.length);
}

/**
 * The one object for a request, brought up to date.
 * @param {Page} page
 * @param {any[]} chain An exchange of ops/src/tab/network.rs, followed by those that redirected to it.
 */
export function requestOf(page, chain) {
  /** @type {Request | undefined} */
  let previous;
  for (const exchange of chain.toReversed()) {
    const request = page._requests.get(exchange.id) ?? new Request(page, previous ?? null);
    page._requests.set(exchange.id, request);
    // A reply can be older than the last event.
    const { response, end } = request._exchange;
    if (exchange.lacksPostData && request._exchange.lacksPostData === false) {
      Object.assign(exchange, { lacksPostData: false, postData: request._exchange.postData });
    }
    page._requestsSize += sizeOf(exchange) - sizeOf(request._exchange);
    request._exchange = { ...exchange, response: exchange.response ?? response, end: exchange.end ?? end };
    if (previous) previous._next = request;
    previous = request;
  }
  for (const [id, oldest] of page._requests) {
    if (oldest === previous || (page._requests.size <= REQUESTS_KEPT && page._requestsSize <= CHARACTERS_KEPT)) break;
    page._requests.delete(id);
    page._requestsSize -= sizeOf(oldest._exchange);
  }
  return previous;
}

/** `fetch`'s `Headers` and a `Map` have no properties to read. @param {any} headers @returns {Headers} */
export function plainHeaders(headers) {
  return headers[Symbol.iterator] ? Object.fromEntries(headers) : headers;
}

/** The browser joins repeated headers with a newline. @param {Headers} headers @returns {HeaderList} */
export function listHeaders(headers) {
  return Object.entries(headers)
    .filter(([, values]) => values !== undefined)
    .flatMap(([name, values]) =>
      String(values)
        .split("\n")
        .map((value) => ({ name, value })),
    );
}

/** @param {HeaderList} list @returns {Headers} */
export function joinHeaders(list) {
  const groups = Map.groupBy(list, ({ name }) => name.toLowerCase());
  const join = (/** @type {string} */ name, /** @type {HeaderList} */ group) =>
    group.map(({ value }) => value).join(name === "set-cookie" ? "\n" : ", ");
  return Object.fromEntries([...groups].map(([name, group]) => [name, join(name, group)]));
}

/** What requests and responses share. @abstract */
class Message extends Printable {
  /** @abstract @returns {HeaderList | Promise<HeaderList>} */
  headersArray() {
    return [];
  }

  async allHeaders() {
    return joinHeaders(await this.headersArray());
  }

  /** @param {string} name */
  async headerValue(name) {
    return new Map(Object.entries(await this.allHeaders())).get(name.toLowerCase()) ?? null;
  }
}

export class Request extends Message {
  /** @type {any} */
  _exchange = {};
  /** What routes have changed. @type {Changes} */
  _changes = {};
  /** With its cookies, as a route saw it about to be sent. @type {Headers | undefined} */
  _heldHeaders;
  /** @type {Request | null} */
  _next = null;
  /** @type {Response | undefined} */
  #response;
  /** @type {Promise<unknown> | undefined} */
  #completing;

  /** @param {Page} page @param {Request | null} previous */
  constructor(page, previous) {
    super();
    this._page = page;
    this._previous = previous;
  }

  _response() {
    return this._exchange.response ? (this.#response ??= new Response(this)) : null;
  }

  /**
   * Calls back, in order, once `postData()` has the whole body, which is at once unless it holds a blob.
   * @param {() => void} callback
   */
  _whenWhole(callback) {
    if (this._exchange.lacksPostData) this.#completing ??= this._reach("postData").catch(ignore);
    if (this.#completing) this.#completing = this.#completing.then(callback);
    else callback();
  }

  /** @param {"postData" | "response" | "headers" | "end"} stage @returns {Promise<[sent: Headers, received: Headers] | null>} */
  async _reach(stage) {
    const { chain, headers } = await this._page._sendToTab(`request.${stage}`, {
      exchange: { id: this._exchange.id, stage },
    });
    requestOf(this._page, chain);
    return headers;
  }

  /** @returns {string} */
  url() {
    return this._changes.url ?? this._exchange.url;
  }

  /** @returns {string} */
  method() {
    return this._changes.method ?? this._exchange.method;
  }

  resourceType() {
    const type = this._exchange.resourceType;
    return type === "preflight" || type === "" ? "other" : type;
  }

  headers() {
    return joinHeaders(listHeaders(this._changes.headers ?? this._heldHeaders ?? this._exchange.headers));
  }

  /** @override */
  async headersArray() {
    return listHeaders((await this._reach("headers"))?.[0] ?? this.headers());
  }

  /** @returns {Bytes[]} */
  #posted() {
    return this._changes.postData === undefined ? this._exchange.postData : [{ base64: this._changes.postData }];
  }

  postDataBuffer() {
    const pieces = this.#posted().map(({ base64 }) => base64);
    return pieces.length === 0 ? null : fromBase64(pieces.length === 1 ? pieces[0] : btoa(pieces.map(atob).join("")));
  }

  postData() {
    return this.#posted().map(textOf).join("") || null;
  }

  postDataJSON() {
    const text = this.postData();
    if (text === null) return null;
    if (this.headers()["content-type"]?.includes("x-www-form-urlencoded"))
      return Object.fromEntries(new URLSearchParams(text));
    try {
      return JSON.parse(text);
    } catch {
      throw wrongCall("POST data is not a valid JSON object", "Use postData().");
    }
  }

  frame() {
    return this._page._frames.get(this._exchange.frame) ?? this._page.mainFrame();
  }

  serviceWorker() {
    return null;
  }

  isNavigationRequest() {
    return this._exchange.isNavigation;
  }

  redirectedFrom() {
    return this._previous;
  }

  redirectedTo() {
    return this._next;
  }

  failure() {
    const errorText = this._exchange.end?.failure;
    return typeof errorText === "string" ? { errorText } : null;
  }

  existingResponse() {
    return this._response();
  }

  async response() {
    if (!this._response()) await this._reach("response");
    return this._response();
  }

  timing() {
    const { startTime, response, end } = this._exchange;
    const stage = (/** @type {string} */ name) => response?.timing?.[name] ?? -1;
    return {
      startTime,
      domainLookupStart: stage("dnsStart"),
      domainLookupEnd: stage("dnsEnd"),
      connectStart: stage("connectStart"),
      secureConnectionStart: stage("sslStart"),
      connectEnd: stage("connectEnd"),
      requestStart: stage("sendStart"),
      responseStart: stage("receiveHeadersEnd"),
      responseEnd: end?.milliseconds ?? -1,
    };
  }

  async sizes() {
    await this._reach("end");
    const responseHeadersSize = this._exchange.response?.encodedDataLength ?? 0;
    const lines = (await this.headersArray()).map(({ name, value }) => `${name}: ${value}\r\n`);
    return {
      requestBodySize: this.postDataBuffer()?.length ?? 0,
      requestHeadersSize: `${this.method()} ${new URL(this.url()).pathname} HTTP/1.1\r\n${lines.join("")}`.length,
      responseBodySize: Math.max(0, this._exchange.end.bytes - responseHeadersSize),
      responseHeadersSize,
    };
  }

  /** @override */
  toString() {
    return `[Request ${this.method()} ${this.url()}]`;
  }
}

/** What the browser's responses and fetched ones share. @abstract */
class Answer extends Message {
  /** @param {{ status: number, statusText: string }} head @param {() => string} url @param {() => Promise<Bytes>} bytes */
  constructor(head, url, bytes) {
    super();
    this._head = head;
    this._url = url;
    this._bytes = bytes;
  }

  url() {
    return this._url();
  }

  status() {
    return this._head.status;
  }

  statusText() {
    return this._head.statusText;
  }

  ok() {
    return this.status() === 0 || (this.status() >= 200 && this.status() < 300);
  }

  async body() {
    return fromBase64((await this._bytes()).base64);
  }

  async text() {
    return textOf(await this._bytes());
  }

  async json() {
    return JSON.parse((await this.text()).replace(/^\ufeff/, ""));
  }

  /** @override */
  toString() {
    return `[Response ${this.status()} ${this.url()}]`;
  }
}

/** A response whose body is at hand, from `route.fetch()` or `page.request`. */
export class FetchedResponse extends Answer {
  #headers;

  /** @param {{ status: number, statusText: string, headers: HeaderList, body: Bytes }} response @param {string} url */
  constructor({ headers, body, ...head }, url) {
    super(
      head,
      () => url,
      async () => body,
    );
    this.#headers = headers;
  }

  headers() {
    return joinHeaders(this.#headers);
  }

  /** @override */
  headersArray() {
    return this.#headers;
  }

  /** @returns {Record<string, number>} */
  timing() {
    const stages = ["domainLookupStart", "domainLookupEnd", "connectStart", "secureConnectionStart", "connectEnd"];
    const all = ["startTime", ...stages, "requestStart", "responseStart", "responseEnd"];
    return Object.fromEntries(all.map((stage) => [stage, -1]));
  }

  /** @returns {Promise<{ ipAddress: string, port: number } | null>} */
  async serverAddr() {
    return null;
  }

  async dispose() {
    this._bytes = async () => Promise.reject(wrongCall("Response has been disposed", "Read it before dispose()."));
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    return member === "securityDetails" ? "Ask the response of page.goto()." : undefined;
  }
}

disposeBy(FetchedResponse, "dispose");

class Response extends Answer {
  #request;

  /** @param {Request} request */
  constructor(request) {
    const { id, response } = request._exchange;
    super(
      response,
      () => request.url(),
      () => request._page._sendToTab("response.body", { responseBody: id }),
    );
    this.#request = request;
  }

  request() {
    return this.#request;
  }

  frame() {
    return this.#request.frame();
  }

  headers() {
    return joinHeaders(listHeaders(this.#request._exchange.response.headers));
  }

  /** @override */
  async headersArray() {
    return listHeaders((await this.#request._reach("headers"))?.[1] ?? this.headers());
  }

  /** @param {string} name */
  async headerValues(name) {
    return (await this.headersArray())
      .filter((header) => header.name.toLowerCase() === name.toLowerCase())
      .map(({ value }) => value);
  }

  async finished() {
    await this.#request._reach("end");
    const failure = this.#request.failure();
    return failure && new Error(failure.errorText);
  }

  fromServiceWorker() {
    return this.#request._exchange.response.fromServiceWorker;
  }

  async securityDetails() {
    return this.#request._exchange.response.securityDetails;
  }

  async serverAddr() {
    const { remoteAddress: ipAddress, remotePort: port } = this.#request._exchange.response;
    return ipAddress ? { ipAddress, port } : null;
  }

  async httpVersion() {
    return this.#request._exchange.response.protocol.replace(/^h(\d)$/, "http/$1.0").toUpperCase();
  }
}
