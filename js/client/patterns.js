// Patterns for text and for addresses, and how a script would have written them.

import { wrongCall } from "./errors.js";

/** @import { TextPattern } from "../page/protocol.d.ts" */
/** @typedef {string | RegExp | ((url: URL) => boolean)} UrlPattern */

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
  if (typeof pattern !== "string") throw wrongCall("a URL pattern is a glob, a RegExp or a function");
  return url === pattern || globToRegExp(normalizeGlob(pattern)).test(url);
}

/** `HTTP://Example.com:80` must match the `http://example.com/` that the browser reports. @param {string} glob */
function normalizeGlob(glob) {
  const [, origin, rest] = /^(https?:\/\/[^/?#]*)(.*)$/is.exec(glob) ?? [];
  if (origin === undefined) return glob;
  if (/[*{]/.test(origin)) return origin.toLowerCase() + rest;
  const path = rest.startsWith("/") ? rest : `/${rest}`;
  return (URL.parse(origin)?.origin ?? origin) + path.replace(/[^!-~]+/g, (text) => encodeURI(text.toWellFormed()));
}

/** `*` stays within a path segment, `**` crosses them, and `{a,b}` is either. @param {string} glob */
function globToRegExp(glob) {
  let depth = 0;
  const source = glob.replace(/\\.|(?<=\/)\*{2,}\/|\*+|[^\w]/gs, (token) => {
    if (token.startsWith("**")) return token.endsWith("/") ? "(?:.*/)?" : ".*";
    if (token === "*") return "[^/]*";
    if (token === "{") return (depth++, "(?:");
    if (token === "," && depth > 0) return "|";
    if (token === "}" && depth > 0) return (depth--, ")");
    return token.slice(-1).replace(/\W/, "\\$&");
  });
  if (depth > 0) throw wrongCall(`the URL pattern ${literal(glob)} has an unmatched "{"`);
  return new RegExp(`^${source}$`, "s");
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
