// Patterns for text and for addresses, and how a script would have written them.

import { wrongCall } from "./errors.js";
import { globMatches, parseGlob } from "./glob.js";

/** @import { TextPattern } from "../page/protocol.d.ts" */
/** @typedef {string | RegExp | { test(url: string): boolean } | ((url: URL) => boolean)} UrlPattern */

/** @param {string | RegExp} text @param {boolean} [exact] @returns {TextPattern} */
export function textPattern(text, exact = false) {
  if (text instanceof RegExp) return { regex: text.source, flags: text.flags };
  if (typeof text === "string" || typeof text === "number") return { text: String(text), exact: Boolean(exact) };
  throw wrongCall(`expected a string or a RegExp, got ${text === null ? "null" : typeof text}`);
}

/** @param {string} url @param {UrlPattern | undefined} pattern */
export function urlMatches(url, pattern) {
  if (pattern === undefined || pattern === "") return true;
  if (pattern instanceof RegExp) return url.search(pattern) >= 0;
  if (typeof pattern === "function") return URL.canParse(url) && Boolean(pattern(new URL(url)));
  if (typeof pattern === "object" && typeof pattern?.test === "function") return pattern.test(url);
  if (typeof pattern !== "string") throw wrongCall("a URL pattern is a glob, a RegExp, a URLPattern or a function");
  return url === pattern || globMatches(parsedGlob(pattern), url);
}

/**
 * Completes a relative address or glob. Anything else is given back.
 * @template Url @param {Url} url @param {string} [base] @returns {Url}
 */
export function withBase(url, base) {
  if (base === undefined || typeof url !== "string" || /^(\*|[^/?#]+:)/.test(url)) return url;
  const [, plain = "", rest] = /^([^*{\\]*)(.*)$/s.exec(url) ?? [];
  return /** @type {Url} */ ((URL.parse(plain, base)?.href ?? plain) + rest);
}

/** @param {string} glob */
function parsedGlob(glob) {
  const parsed = parseGlob(normalizeGlob(glob));
  if (typeof parsed === "string") throw wrongCall(`the URL pattern ${literal(glob)} ${parsed}`);
  return parsed;
}

/** `HTTP://Example.com:80` must match the `http://example.com/` that the browser reports. @param {string} glob */
function normalizeGlob(glob) {
  const [, origin, rest] = /^((?:http|ws)s?:\/\/[^/?#]*)(.*)$/is.exec(glob) ?? [];
  if (origin === undefined) return glob;
  if (/[*{]/.test(origin)) return origin.toLowerCase() + rest;
  const path = rest.startsWith("/") ? rest : `/${rest}`;
  return (URL.parse(origin)?.origin ?? origin) + path.replace(/[^!-~]+/g, (text) => encodeURI(text.toWellFormed()));
}

/** @param {unknown} value @returns {string} */
export function literal(value) {
  if (typeof value === "string")
    return `'${JSON.stringify(value).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype)
    return String(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return entries.length === 0 ? "" : `{ ${entries.map(([key, item]) => `${key}: ${literal(item)}`).join(", ")} }`;
}

/** @param {string} name @param {unknown[]} parameters */
export function callText(name, ...parameters) {
  return `${name}(${parameters
    .filter((value) => value !== undefined)
    .map(literal)
    .filter(Boolean)
    .join(", ")})`;
}
