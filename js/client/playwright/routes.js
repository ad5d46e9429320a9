// Puts each held request to the script's route handlers: the page's before the context's, the newest first.

import { readFile, toBase64 } from "../bytes.js";
import { ignore } from "../connection.js";
import { wrongCall } from "../errors.js";
import { Printable } from "../members.js";
import { WAITING, declareOptions } from "../options.js";
import { urlMatches } from "../patterns.js";
import { FetchedResponse, joinHeaders, listHeaders, plainHeaders, requestOf } from "./network.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Changes, Headers, Request } from "./network.js" */
/** @import { Page } from "./page.js" */
/** @typedef {Omit<Changes, "postData"> & { postData?: unknown }} Overrides */
/** @typedef {{ status?: number, headers?: Headers, contentType?: string, body?: unknown, json?: unknown, path?: string, response?: any }} Fulfilment */

const ABORT_REASONS = [
  ...["Failed", "Aborted", "TimedOut", "AccessDenied", "NameNotResolved", "InternetDisconnected", "AddressUnreachable"],
  ...["ConnectionClosed", "ConnectionReset", "ConnectionRefused", "ConnectionAborted", "ConnectionFailed"],
  ...["BlockedByClient", "BlockedByResponse"],
];

/** @param {Page} page @param {any[]} chain @param {Headers} headers As they are about to be sent. */
export async function routeRequest(page, chain, headers) {
  const rules = [...page._own.routes, ...page._context._own.routes];
  // Another copy of the client may be the one that routes.
  if (rules.length === 0 && !page._context._options.certified) return;
  const request = /** @type {Request} */ (requestOf(page, chain));
  request._heldHeaders = headers;
  /** @type {(typeof rules)[number] | undefined} */
  let rule;
  try {
    for (rule of rules) {
      if (rule.times <= 0 || !urlMatches(request.url(), page._own.resolve(rule.url))) continue;
      const route = new Route(request);
      if (request.method() === "OPTIONS" && request.headers()["access-control-request-method"])
        return await route._allowPreflight();
      rule.times--;
      const { handler, running } = rule;
      const call = Promise.resolve().then(() => handler(route, request));
      const handling = Promise.all([route._decision.promise, call]);
      running.set(handling, call);
      const [wasAnswered] = await handling.finally(() => running.delete(handling));
      if (wasAnswered) return;
    }
    await new Route(request).continue();
  } catch (error) {
    // The handler may have meant to stop the request, so a handler that fails does not let it through.
    await new Route(request).abort().catch(() => {});
    if (!page.isClosed() && !rule?.ignoresErrors) throw error;
  } finally {
    for (const rule of rules) if (rule.times === 0 && rule.running.size === 0) rule.remove();
  }
}

class Route extends Printable {
  /** Whether the request was answered here, or left to the next handler. @type {PromiseWithResolvers<boolean>} */
  _decision = Promise.withResolvers();
  #request;
  #isDecided = false;

  /** @param {Request} request */
  constructor(request) {
    super();
    this.#request = request;
  }

  request() {
    return this.#request;
  }

  /** @override */
  toString() {
    return `[Route of ${this.#request}]`;
  }

  /** @param {string} method @param {unknown} action @param {Timeout} [options] */
  #send(method, action, options) {
    const { _page: page, _exchange: exchange } = this.#request;
    return page._sendToTab(`route.${method}`, { route: { id: exchange.id, action } }, options);
  }

  /** @param {string} [method] @param {unknown} [action] */
  async #decide(method, action) {
    if (this.#isDecided)
      throw wrongCall("Route is already handled!", "Call one of fulfill, continue, abort and fallback, once.");
    this.#isDecided = true;
    try {
      if (method) await this.#send(method, action);
    } catch (error) {
      this.#isDecided = false;
      if (!this.#request._page.isClosed()) throw error;
    }
    this._decision.resolve(method !== undefined);
  }

  /** @param {Overrides} overrides @returns {Changes} */
  #changed({ url, method, headers, postData: given }) {
    const postData = given instanceof URLSearchParams ? String(given) : given;
    const isData = typeof postData === "string" || ArrayBuffer.isView(postData) || postData instanceof ArrayBuffer;
    const earlier = this.#request._changes;
    return {
      url: url ?? earlier.url,
      method: method ?? earlier.method,
      headers: headers ? plainHeaders(headers) : earlier.headers,
      postData: postData === undefined ? earlier.postData : toBase64(isData ? postData : JSON.stringify(postData)),
    };
  }

  /** @param {Changes} changes */
  #forTheWire(changes) {
    return { ...changes, headers: changes.headers && listHeaders(changes.headers) };
  }

  /** @param {string} [reason] */
  async abort(reason = "failed") {
    const abort = ABORT_REASONS.find((known) => known.toLowerCase() === reason);
    if (!abort)
      throw wrongCall(`Unknown error code: ${reason}`, `Use one of ${ABORT_REASONS.join(", ").toLowerCase()}.`);
    await this.#decide("abort", { abort });
  }

  /** @param {Overrides} [overrides] */
  async continue(overrides = {}) {
    const earlier = this.#request._changes;
    this.#request._changes = this.#changed(overrides);
    if (this.#needsCertificate()) return this.#continueWithCertificate();
    await this.#decide("continue", { continue: this.#forTheWire(this.#request._changes) }).catch((error) => {
      this.#request._changes = earlier;
      throw error;
    });
  }

  #needsCertificate() {
    return this.#request._page._context._options.certified?.includes(new URL(this.#request.url()).origin);
  }

  /**
   * The browser cannot be handed a client certificate, so the context's `request` goes in its place.
   * @param {Changes} changes
   */
  #fetchWithCertificate({ url, method, headers, postData }) {
    const request = this.#request;
    return request._page.request.fetch(url ?? request.url(), {
      method: method ?? request.method(),
      // Without this header, it would add the cookies that the browser has withheld.
      headers: { cookie: "", ...(headers ?? request.headers()) },
      data: postData === undefined ? (request.postDataBuffer() ?? undefined) : Uint8Array.fromBase64(postData),
      ...{ maxRedirects: 0, timeout: 0 },
    });
  }

  async #continueWithCertificate() {
    const response = await this.#fetchWithCertificate(this.#request._changes).catch(ignore);
    await (response ? this.#fulfill({ response }, {}) : this.abort("connectionfailed"));
  }

  /** @param {Overrides} [overrides] */
  async fallback(overrides = {}) {
    this.#request._changes = this.#changed(overrides);
    await this.#decide();
  }

  /** @param {Overrides & Timeout & { maxRedirects?: number, maxRetries?: number }} [overrides] */
  async fetch(overrides = {}) {
    if (overrides.maxRedirects || overrides.maxRetries) {
      const message = "route.fetch sends the page's own request once, so maxRedirects and maxRetries can only be 0";
      throw wrongCall(message, "Use page.request.fetch(route.request(), options).");
    }
    const changes = this.#changed(overrides);
    if (this.#needsCertificate()) return this.#fetchWithCertificate(changes);
    return new FetchedResponse(
      await this.#send("fetch", { fetch: this.#forTheWire(changes) }, overrides),
      changes.url ?? this.#request.url(),
    );
  }

  /** @param {Fulfilment} [options] */
  async fulfill(options = {}) {
    await this.#fulfill(options, this.#crossOrigin());
  }

  /** @param {Fulfilment} options @param {Headers} added */
  async #fulfill({ status, headers, contentType, body, json, path, response }, added) {
    if (json !== undefined && body !== undefined) throw wrongCall("Can specify either body or json parameters");
    const file = path === undefined ? undefined : await readFile("route.fulfill", path);
    const own = json === undefined ? body : JSON.stringify(json);
    const base64 = file?.base64 ?? (own === undefined ? ((await response?._bytes())?.base64 ?? "") : toBase64(own));
    const all = joinHeaders(listHeaders(plainHeaders(headers ?? response?.headers() ?? {})));
    const type = contentType ?? (json === undefined ? file?.mimeType : "application/json");
    if (type) all["content-type"] = type;
    // The body is whole and plain by now, whatever it was on the wire.
    if (response) for (const name of ["content-encoding", "transfer-encoding", "content-length"]) delete all[name];
    all["content-length"] ??= String((base64.replace(/=+$/, "").length * 3) >> 2);
    await this.#decide("fulfill", {
      fulfill: {
        status: status ?? response?.status() ?? 200,
        headers: listHeaders({ ...added, ...all }),
        body: { base64 },
      },
    });
  }

  /** A made-up response is meant to be read by the page that asked. @returns {Headers} */
  #crossOrigin() {
    const { origin } = this.#request.headers();
    if (!origin || origin === URL.parse(this.#request.url())?.origin) return {};
    return { "access-control-allow-origin": origin, "access-control-allow-credentials": "true", vary: "Origin" };
  }

  /** The request that follows is the one that handlers are written for. */
  _allowPreflight() {
    const asked = this.#request.headers();
    const methods = asked["access-control-request-method"];
    const headers = asked["access-control-request-headers"];
    return this.fulfill({
      status: 204,
      headers: { "access-control-allow-methods": methods, "access-control-allow-headers": headers },
    });
  }
}

const OVERRIDES = ["url", "method", "headers", "postData"];

declareOptions(Route, {
  continue: [0, ...OVERRIDES],
  fallback: [0, ...OVERRIDES],
  fetch: [0, ...OVERRIDES, "maxRedirects", "maxRetries", ...WAITING],
  fulfill: [0, "status", "headers", "contentType", "body", "json", "path", "response"],
});
