// Turns a function and its argument into a script for a page.

import { encodeValue, TooLarge } from "../../shared/values.js";
import { tooLarge, wrongCall } from "../errors.js";

/** @import { Timeout } from "../connection.js" */
/** @import { HandleData, Place } from "./handles.js" */
/** @import { Target } from "./locator.js" */
/** @typedef {Timeout & { subject?: { one: Target } | { all: Target }, place?: Place, wantsHandle?: boolean }} How */

/** More could never fit in one call to the browser, and would only be copied several times on the way to its refusal. */
const MOST_CHARACTERS = 96 << 20;
const FUNCTION_EXPRESSION = /^(?:async\s*)?(?:function\b|\(|[\p{ID_Continue}$]+\s*=>)/u;

class BuiltIn {
  /** @param {string} name */
  constructor(name) {
    this.source = `this.builtIns.${name}`;
  }
}

/** Stands for a function of js/page/built-ins.js. @param {string} name */
export function builtIn(name) {
  return new BuiltIn(name);
}

/** A function as an expression. A method's text is not one by itself. @param {Function} callback */
export function sourceOf(callback) {
  const source = Function.prototype.toString.call(callback);
  if (source.endsWith("{ [native code] }"))
    throw wrongCall("a bound or built-in function has no text to send to the page");
  return FUNCTION_EXPRESSION.test(source) ? source : source.replace(/^(async\s+)?/, "$1function ");
}

/** @param {unknown} code */
function codeOf(code) {
  if (typeof code === "function") return { function: sourceOf(code) };
  if (code instanceof BuiltIn) return { function: code.source };
  if (typeof code === "string") return { text: code };
  throw wrongCall(`expected a function or a script's text, got ${typeof code}`);
}

/** @param {unknown} code @param {unknown[]} parameters @param {How} how */
export function scriptOf(code, parameters, { subject, place, wantsHandle }) {
  /** @type {HandleData[]} */
  const handles = [];
  const standIn = (/** @type {any} */ value) => {
    // Plain data may have keys that are named like ours.
    if (typeof value !== "function" && typeof value._printed !== "function") return undefined;
    if (value._handle) return handles.push(value._handle) - 1;
    if (typeof value !== "function" && !value._target) return undefined;
    const hint = value._target
      ? "Use locator.evaluate(), or pass await locator.elementHandle()."
      : "Use exposeFunction().";
    throw wrongCall(`Attempting to serialize unexpected value: a ${value._target ? "locator" : "function"}`, hint);
  };
  try {
    const encoded = encodeValue(parameters, standIn, MOST_CHARACTERS);
    return { code: codeOf(code), arguments: encoded, handles, subject, place, wantsHandle };
  } catch (error) {
    throw error instanceof TooLarge ? tooLarge("script", `the argument ${error.message}`) : error;
  }
}
