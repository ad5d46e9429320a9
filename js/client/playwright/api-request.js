// `page.request`: HTTP requests that go as a context's pages would, with its cookies and logins.

import { makeError } from "tabshell:bridge";
import { abortError } from "../abort.js";
import { readFile } from "../bytes.js";
import { now } from "../clock.js";
import { timeoutOf } from "../connection.js";
import { expectString, wrongCall } from "../errors.js";
import { sendFetch } from "../fetch/fetch.js";
import { FormData } from "../fetch/form-data.js";
import { Response } from "../fetch/messages.js";
import { Printable, defineMethods, disposeBy } from "../members.js";
import { WAITING, checkOptions } from "../options.js";
import { shortened } from "../printed.js";
import { FetchedResponse, Request, plainHeaders } from "./network.js";

/** @import { Context } from "./context.js" */

const OPTIONS = [
  ...["method", "headers", "params", "data", "form", "multipart", "failOnStatusCode", "ignoreHTTPSErrors"],
  ...["maxRedirects", "maxRetries", ...WAITING],
];

export class APIRequestContext extends Printable {
  #context;
  /** Ends the requests that are under way, and refuses more. */
  #disposal = new AbortController();
  /** Options for each call. @type {Record<string, any>} */
  _defaults = {};

  /** @param {Context} context */
  constructor(context) {
    super();
    this.#context = context;
  }

  get tracing() {
    return this.#context.tracing;
  }

  /** @param {string | URL | Request} target @param {Record<string, any>} [given] */
  async fetch(target, given) {
    const call = `request.${given?.method?.toLowerCase() ?? "fetch"}`;
    checkOptions(call, given, OPTIONS);
    const named = Object.entries(given ?? {}).filter(([, value]) => value !== undefined);
    /** @type {Record<string, any>} */
    const options = { ...this._defaults, ...Object.fromEntries(named) };
    const { _own: scope, _options: defaults, _send: sender } = this.#context;
    const model = target instanceof Request ? target : undefined;
    const url = urlOf(model?.url() ?? target, defaults.baseURL, options.params);
    const method = String(options.method ?? model?.method() ?? "GET").toUpperCase();
    const headers = { ...scope.headers, ...lowered(options.headers ?? model?.headers() ?? {}) };
    const [content, type] = (await contentOf(options, headers["content-type"])) ?? [model?.postDataBuffer()];
    const encoded = new Response(content);
    const usualType = type ?? encoded.headers.get("content-type");
    if (usualType) headers["content-type"] ??= usualType;
    const body = content === undefined || content === null ? null : (await encoded.bytes()).toBase64();

    const { maxRedirects, maxRetries, ignoreHTTPSErrors } = options;
    const signal = AbortSignal.any([this.#disposal.signal, options.signal ?? []].flat());
    const redirect = maxRedirects === 0 ? "manual" : "follow";
    const inContext = { maxRedirects, maxRetries, ignoreHTTPSErrors };
    const timeout = timeoutOf(options) ?? scope.timeoutFor("action");
    const [startTime, started] = [Date.now(), now()];
    const request = { url, method, headers: Object.entries(headers), body, redirect, inContext };
    const fetched = await sendFetch(request, signal, (request) => sender(call, request, timeout)).catch((error) => {
      throw options.signal?.aborted ? abortError(call, options.signal) : error;
    });
    const response = new APIResponse(fetched, { startTime, responseEnd: now() - started });
    if (options.failOnStatusCode && !(fetched.status >= 200 && fetched.status < 400)) {
      const message = `${call}: ${fetched.status} ${fetched.statusText}\nResponse text:\n${shortened(await response.text())}`;
      throw makeError({
        layer: "connection",
        code: "fetch-failed",
        message,
        hint: "Leave out failOnStatusCode to read it all.",
      });
    }
    return response;
  }

  /** @param {{ reason?: string }} [options] */
  async dispose(options) {
    checkOptions("request.dispose", options, ["reason"]);
    const message = options?.reason ?? "the request context has been disposed";
    this._end(makeError({ layer: "tab", code: "context-closed", message, hint: "Make another context." }));
  }

  /** @param {Error} reason */
  _end(reason) {
    this.#disposal.abort(reason);
  }

  /** @param {string} method @param {unknown[]} parameters */
  _askContext(method, parameters) {
    return Reflect.get(this.#context, method).apply(this.#context, parameters);
  }
}

disposeBy(APIRequestContext, "dispose");

defineMethods(APIRequestContext, ["get", "head", "post", "put", "patch", "delete"], async (self, method, given) => {
  checkOptions(`request.${method}`, given[1], OPTIONS);
  return self.fetch(given[0], { ...given[1], method });
});
defineMethods(APIRequestContext, ["cookies", "addCookies", "clearCookies", "storageState"], (self, method, given) =>
  self._askContext(method, given),
);

class APIResponse extends FetchedResponse {
  #server;
  #timing;

  /** @param {import("../fetch/fetch.js").Fetched} fetched @param {{ startTime: number, responseEnd: number }} timing */
  constructor({ url, headers, body, server, ...head }, timing) {
    const list = headers.map(([name, value]) => ({ name, value }));
    super({ ...head, headers: list, body: body ?? { base64: "" } }, url);
    this.#server = server;
    this.#timing = timing;
  }

  /** @override */
  timing() {
    return { ...super.timing(), ...this.#timing };
  }

  /** @override */
  async serverAddr() {
    return this.#server && { ipAddress: this.#server[0], port: this.#server[1] };
  }
}

/** @param {unknown} target @param {string | undefined} base @param {any} [params] */
function urlOf(target, base, params) {
  const url = URL.parse(target instanceof URL ? target.href : expectString("url", target), base);
  if (!url) throw wrongCall(`Invalid URL ${JSON.stringify(target)}`, "Give a whole URL, or a baseURL to newContext().");
  const added =
    typeof params === "string" ? params.replace(/^\?/, "") : String(new URLSearchParams(fieldsOf(params ?? {})));
  if (added) url.search += (url.search && "&") + added;
  return url.href;
}

/** @param {any} headers @returns {Record<string, string>} */
function lowered(headers) {
  const entries = Object.entries(plainHeaders(headers));
  return Object.fromEntries(
    entries.map(([name, text]) => [name.toLowerCase(), expectString(`header "${name}"`, text)]),
  );
}

/** @param {any} fields @returns {[string, any][]} */
function fieldsOf(fields) {
  return fields[Symbol.iterator] ? [...fields] : Object.entries(fields).filter(([, value]) => value !== undefined);
}

/**
 * @param {{ data?: any, form?: unknown, multipart?: unknown }} options
 * @param {string} [declaredType]
 * @returns {Promise<[content: unknown, type?: string] | undefined>}
 */
async function contentOf({ data, form, multipart }, declaredType) {
  if ([data, form, multipart].filter((given) => given !== undefined).length > 1) {
    throw wrongCall("Only one of 'data', 'form' or 'multipart' can be specified");
  }
  if (form) return [new URLSearchParams(fieldsOf(form)), "application/x-www-form-urlencoded"];
  if (multipart) return [await formOf(multipart)];
  if (data === undefined) return undefined;
  if (typeof data === "string" && declaredType === "application/json")
    return [isJson(data) ? data : JSON.stringify(data)];
  const isRaw = typeof data === "string" || ArrayBuffer.isView(data) || data instanceof ArrayBuffer;
  return isRaw ? [data, "application/octet-stream"] : [JSON.stringify(data), "application/json"];
}

/** @param {string} text */
function isJson(text) {
  try {
    return (JSON.parse(text), true);
  } catch {
    return false;
  }
}

/** @param {unknown} fields */
async function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of fieldsOf(fields)) {
    form.append(name, typeof value !== "object" || value instanceof Blob ? value : await fileOf(name, value));
  }
  return form;
}

/** @param {string} field @param {any} given A file in memory, or a stream from `node:fs`. */
async function fileOf(field, given) {
  if (given?.buffer && given.name) return new File([given.buffer], given.name, { type: given.mimeType });
  if (!given?.path || !given[Symbol.asyncIterator]) {
    throw wrongCall(`multipart: ${field} is neither text nor a file`, "Give a file as { name, mimeType, buffer }.");
  }
  const path = String(given.path);
  const { mimeType } = await readFile("multipart", path);
  return new File(await Array.fromAsync(given), path.slice(path.lastIndexOf("/") + 1), { type: mimeType });
}
