// A request and its response as an entry of a HAR, version 1.2.

import { fromBase64, toBase64 } from "../../bytes.js";
import { listHeaders } from "../network.js";

/** @import { Bytes } from "../../bytes.js" */
/** @import { HeaderList, Request } from "../network.js" */
/** @typedef {(body: Bytes, type: string) => Promise<object>} Keep Gives the fields that hold a body, or that name it. */

/** @param {Request} request @param {Keep | undefined} keep @param {boolean} isFull */
export async function entryOf(request, keep, isFull) {
  const response = request._response();
  const { end } = request._exchange;
  /** Why a part is missing, as when the policy withholds it. @type {string | undefined} */
  let comment;
  const lacking = (/** @type {Error} */ error) => void (comment = error.message);
  // The rest of a request that is still under way may never come.
  const asking = end ? request._reach("headers").catch(lacking) : undefined;
  // Whoever replays it has no cache, so an answer from ours is written as the whole answer that it stands for.
  const isRevalidated = response?.status() === 304;
  const status = isRevalidated ? 200 : (response?.status() ?? -1);
  const isRedirect = status >= 300 && status < 400;
  // At once, since the browser forgets a body as its page is left.
  const hasBody = keep && end && !request.failure() && !isRedirect;
  const [wholeHeaders, body] = await Promise.all([
    asking,
    hasBody ? response?._bytes().then(masked, lacking) : undefined,
  ]);
  const sent = listHeaders(wholeHeaders?.[0] ?? request.headers());
  const received = listHeaders((isRevalidated ? undefined : wholeHeaders?.[1]) ?? response?.headers() ?? {});
  if (isRevalidated && valueIn(received, "content-type") === undefined) {
    const { mimeType: type, charset } = request._exchange.response;
    received.push({ name: "content-type", value: charset ? `${type}; charset=${charset}` : type });
  }
  const location = isRedirect ? valueIn(received, "location") : undefined;
  const mimeType = valueIn(received, "content-type") ?? "x-unknown";
  const unmeasured = { httpVersion: (await response?.httpVersion()) ?? "HTTP/1.1", headersSize: -1, bodySize: -1 };
  const timing = request.timing();
  return {
    startedDateTime: new Date(timing.startTime).toISOString(),
    time: timing.responseEnd,
    request: {
      method: request.method(),
      url: request.url(),
      ...unmeasured,
      cookies: isFull ? (valueIn(sent, "cookie")?.split(";").map(cookieOf) ?? []) : [],
      headers: sent,
      queryString: pairsOf(new URL(request.url()).search),
      postData: keep && postDataOf(request, valueIn(sent, "content-type") ?? "application/octet-stream"),
    },
    response: {
      status,
      statusText: isRevalidated ? "OK" : (response?.statusText() ?? ""),
      ...unmeasured,
      cookies: received.filter(({ name }) => isFull && /^set-cookie$/i.test(name)).map(({ value }) => cookieOf(value)),
      headers: received,
      content: { size: body ? sizeOf(body) : -1, mimeType, ...(body && (await keep?.(body, mimeType))) },
      redirectURL: location === undefined ? "" : (URL.parse(location, request.url())?.href ?? location),
      _transferSize: isFull ? end?.bytes : undefined,
      _failureText: request.failure()?.errorText,
    },
    cache: {},
    timings: isFull ? timingsOf(timing) : { send: -1, wait: -1, receive: -1 },
    serverIPAddress: isFull ? (await response?.serverAddr())?.ipAddress : undefined,
    _resourceType: request.resourceType(),
    comment,
  };
}

/** A HAR is passed around, so unlike other files it never holds a typed secret. @param {Bytes} bytes @returns {Bytes} */
function masked({ base64, redactedText }) {
  return { base64: redactedText === undefined ? base64 : toBase64(redactedText) };
}

/** @param {Bytes} bytes */
export function sizeOf({ base64 }) {
  return (base64.replace(/=+$/, "").length * 3) >> 2;
}

/** As text where that loses nothing. @param {Bytes} bytes */
export function embedded({ base64 }) {
  const text = fromBase64(base64).toString();
  return /[\0\ufffd]/.test(text) || toBase64(text) !== base64 ? { text: base64, encoding: "base64" } : { text };
}

/** @param {Request} request @param {string} mimeType */
function postDataOf(request, mimeType) {
  const text = request.postData();
  if (text === null) return undefined;
  return { mimeType, text, params: mimeType.startsWith("application/x-www-form-urlencoded") ? pairsOf(text) : [] };
}

/** @param {HeaderList} headers @param {string} wanted */
export function valueIn(headers, wanted) {
  return headers.find(({ name }) => name.toLowerCase() === wanted)?.value;
}

/** @param {string} query */
function pairsOf(query) {
  return [...new URLSearchParams(query)].map(([name, value]) => ({ name, value }));
}

/** @param {string} text */
function cookieOf(text) {
  const [, name = "", value = ""] = /^([^=;]*)=?([^;]*)/.exec(text) ?? [];
  const attribute = (/** @type {string} */ key) => new RegExp(`;\\s*${key}\\s*(?:=([^;]*)|;|$)`, "i").exec(text);
  const [path, domain, sameSite, expires] = ["path", "domain", "samesite", "expires"].map((key) =>
    attribute(key)?.[1]?.trim(),
  );
  const [httpOnly, secure] = ["httponly", "secure"].map((key) => (attribute(key) ? true : undefined));
  const end = expires && new Date(expires).toJSON();
  return { name: name.trim(), value: value.trim(), path, domain, sameSite, expires: end, httpOnly, secure };
}

/** @param {ReturnType<Request["timing"]>} at */
function timingsOf(at) {
  const span = (/** @type {number} */ from, /** @type {number} */ to) => (from < 0 || to < from ? -1 : to - from);
  return {
    dns: span(at.domainLookupStart, at.domainLookupEnd),
    connect: span(at.connectStart, at.connectEnd),
    ssl: span(at.secureConnectionStart, at.connectEnd),
    send: 0,
    wait: span(at.requestStart, at.responseStart),
    receive: span(at.responseStart, at.responseEnd),
  };
}
