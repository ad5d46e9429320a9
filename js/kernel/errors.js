// Errors with a layer, stacks that show only their author's code, and the report of whatever a cell throws.

import { core } from "ext:core/mod.js";
import { op_kernel_locate } from "ext:core/ops";
import { assign, defineProperty, Error, parse, String, stringify, SyntaxError } from "./intrinsics.js";
import { inspect } from "./web.js";

/**
 * @typedef {Parameters<typeof import("tabshell:bridge").makeError>[0]} ErrorFields
 * @typedef {object} CallSite
 * @property {() => string | undefined} getFileName
 * @property {() => string | null} getFunctionName
 * @property {() => number | null} getLineNumber
 * @property {() => number | null} getColumnNumber
 */

const FRAME = "\n    at ";
/** How much is kept of each end of a long message. The session shows less. */
const END_LENGTH = 50_000;
const MAX_CAUSES = 5;

class TimeoutError extends Error {}
defineProperty(TimeoutError.prototype, "name", { value: "TimeoutError", writable: true, configurable: true });

/** @param {ErrorFields} fields */
export function makeError({ layer, code, message, hint, outcome, timedOut }) {
  const Kind = timedOut ? TimeoutError : code === "syntax" ? SyntaxError : Error;
  return assign(new Kind(message), { layer, code, hint }, outcome && { outcome });
}

/**
 * Makes an exception of an error from Rust, with the stack of the code that asked.
 * @param {unknown} fields The error's JSON text. Anything else, such as a stack overflow, passes through.
 * @param {Error} [caller]
 * @param {string} [location] A frame to put above the caller's frames.
 */
export function reviveError(fields, caller = new Error(), location) {
  if (typeof fields !== "string") return fields;
  const error = makeError(parse(fields));
  const stack = caller.stack ?? "";
  const frames = stack.includes(FRAME) ? stack.slice(stack.indexOf(FRAME)) : "";
  error.stack = `${headline(error)}${location ? FRAME + location : ""}${frames}`;
  return error;
}

/**
 * Replaces `Error.prepareStackTrace`, so that no cell ever holds a call site.
 * @param {Error} error
 * @param {CallSite[]} sites
 */
export function formatStack(error, sites) {
  let stack = headline(error);
  for (let index = 0; index < sites.length; index++) {
    const site = /** @type {CallSite} */ (sites[index]);
    const location = op_kernel_locate(site.getFileName() ?? "", site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0);
    const name = site.getFunctionName();
    if (location) stack += FRAME + (name ? `${name} (${location})` : location);
  }
  return stack;
}

/**
 * What the session needs to know of a thrown value, as JSON text.
 * @param {unknown} thrown
 */
export function describe(thrown) {
  if (!isError(thrown)) return stringify({ __proto__: null, message: truncateMiddle(`Uncaught ${inspect(thrown)}`) });
  const { layer, code, hint, outcome, name, stack, cause } = /** @type {Error & Partial<ErrorFields>} */ (thrown);
  const isOurs = typeof layer === "string" && typeof code === "string" && typeof hint === "string";
  let message = isOurs && (name === "Error" || name === "TimeoutError") ? String(thrown.message) : headline(thrown);
  const gathered = name === "AggregateError" ? /** @type {AggregateError} */ (thrown).errors : undefined;
  const causes = cause === undefined ? (gathered ?? []) : [cause];
  for (let index = 0; index < causes.length && index < MAX_CAUSES; index++) {
    message += `\ncaused by ${isError(causes[index]) ? headline(causes[index]) : inspect(causes[index])}`;
  }
  message = truncateMiddle(message);
  const timedOut = name === "TimeoutError";
  const ours = isOurs ? { __proto__: null, layer, code, message, hint, outcome, timedOut } : undefined;
  return stringify({ __proto__: null, message, ours, stack: truncateMiddle(String(stack)) });
}

/** @param {string} text */
function truncateMiddle(text) {
  return (text.length > 2 * END_LENGTH ? text.slice(0, END_LENGTH) + text.slice(-END_LENGTH) : text).toWellFormed();
}

/**
 * @param {unknown} value
 * @returns {value is Error}
 */
function isError(value) {
  return core.isNativeError(value) || value instanceof Error;
}

/** @param {Error} error */
function headline({ name = "Error", message }) {
  return message ? `${String(name)}: ${String(message)}` : String(name);
}
