// Errors with a layer, stacks that show only their author's code, and the report of whatever a cell throws.

import { core } from "ext:core/mod.js";
import { host } from "./host.js";
import { assign, defineProperty, Error, parse, String, stringify, SyntaxError } from "./intrinsics.js";
import { inspect } from "./web.js";

/**
 * @typedef {Parameters<typeof import("tabshell:bridge").makeError>[0]} ErrorFields
 * @typedef {object} CallSite
 * @property {() => string | undefined} getFileName
 * @property {() => string | null} getFunctionName
 * @property {() => number} getLineNumber
 * @property {() => number} getColumnNumber
 */

const FRAME = "\n    at ";
/** More than is ever shown of each end of a message. */
const END_LENGTH = 50_000;
const MOST_CAUSES = 5;

class TimeoutError extends Error {}
defineProperty(TimeoutError.prototype, "name", { value: "TimeoutError", writable: true, configurable: true });

/** @param {ErrorFields} fields */
export function makeError({ layer, code, message, hint, outcome, timedOut }) {
  const Kind = timedOut ? TimeoutError : code === "syntax" ? SyntaxError : Error;
  return assign(new Kind(message), { layer, code, hint }, outcome && { outcome });
}

/**
 * The error for a refusal from Rust, with the stack of the code that asked.
 * @param {unknown} fields The error's JSON text. Anything else, such as a stack overflow, passes through.
 * @param {Error} [caller]
 * @param {string} [place] A place to put above the caller's frames.
 */
export function refusal(fields, caller = new Error(), place) {
  if (typeof fields !== "string") return fields;
  const error = makeError(parse(fields));
  const stack = caller.stack ?? "";
  const frames = stack.includes(FRAME) ? stack.slice(stack.indexOf(FRAME)) : "";
  error.stack = `${headline(error)}${place ? FRAME + place : ""}${frames}`;
  return error;
}

/**
 * Takes the place of `Error.prepareStackTrace`, so that no cell ever holds a call site.
 * @param {Error} error
 * @param {CallSite[]} sites
 */
export function formatStack(error, sites) {
  let stack = headline(error);
  for (let index = 0; index < sites.length; index++) {
    const site = /** @type {CallSite} */ (sites[index]);
    const place = host.locate(site.getFileName() ?? "", site.getLineNumber(), site.getColumnNumber());
    const name = site.getFunctionName();
    if (place) stack += FRAME + (name ? `${name} (${place})` : place);
  }
  return stack;
}

/**
 * What the session needs to know of a thrown value, as JSON text.
 * @param {unknown} thrown
 */
export function describe(thrown) {
  if (!isError(thrown)) return stringify({ __proto__: null, message: endsOf(`Uncaught ${inspect(thrown)}`) });
  const { layer, code, hint, outcome, name, stack, cause } = /** @type {Error & Partial<ErrorFields>} */ (thrown);
  const isOurs = typeof layer === "string" && typeof code === "string" && typeof hint === "string";
  let message = isOurs && (name === "Error" || name === "TimeoutError") ? String(thrown.message) : headline(thrown);
  const gathered = name === "AggregateError" ? /** @type {AggregateError} */ (thrown).errors : undefined;
  const causes = cause === undefined ? (gathered ?? []) : [cause];
  for (let index = 0; index < causes.length && index < MOST_CAUSES; index++) {
    message += `\ncaused by ${isError(causes[index]) ? headline(causes[index]) : inspect(causes[index])}`;
  }
  message = endsOf(message);
  const timedOut = name === "TimeoutError";
  const ours = isOurs ? { __proto__: null, layer, code, message, hint, outcome, timedOut } : undefined;
  return stringify({ __proto__: null, message, ours, stack: endsOf(String(stack)) });
}

/** @param {string} text */
function endsOf(text) {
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
