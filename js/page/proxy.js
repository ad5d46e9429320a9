// The browser's proxy script, while sites are denied on a machine that has a proxy. It runs in no page.

import { blockedBy } from "./fence.js";

/**
 * @typedef {object} Routes
 * @property {import("./fence.js").Fence} fence
 * @property {string} nowhere The way to a proxy that does not exist.
 * @property {[plain: string, secure: string]} proxies
 * @property {string[]} exceptions The entries of `no_proxy`.
 */

/** @param {string} url @param {string} host @param {Routes} routes */
export function wayTo(url, host, { fence, nowhere, proxies, exceptions }) {
  if (blockedBy(fence)(url)) return nowhere;
  const isSecure = /^(https|wss):/.test(url);
  const port = /^\w+:\/\/[^/]*:(\d+)\//.exec(url)?.[1] ?? (isSecure ? "443" : "80");
  return exceptions.some((entry) => isExcepted(host, port, entry)) ? "DIRECT" : proxies[Number(isSecure)];
}

/** @param {string} host @param {string} port @param {string} entry */
function isExcepted(host, port, entry) {
  if (entry.includes("/")) return Reflect.get(globalThis, "isInNetEx")(host, entry);
  const ending = `.${entry.replace(/^\*?\./, "")}`;
  return entry === "*" || [`.${host}`, `.${host}:${port}`].some((name) => name.endsWith(ending));
}
