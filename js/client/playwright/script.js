// Turns a function and its argument into a script for a page.

import { CALLBACKS, encodeValue, TooLarge } from "../../shared/values.js";
import { readFile } from "../bytes.js";
import { tooLarge, wrongCall } from "../errors.js";
import { WAITING } from "../options.js";

/** @import { Timeout } from "../connection.js" */
/** @import { HandleData, Place } from "./handles.js" */
/** @import { Target } from "./locator.js" */
/** @typedef {Timeout & { subject?: { one: Target } | { all: Target }, place?: Place, wantsHandle?: boolean, exposeFunctions?: boolean }} How */
/** @typedef {Function | string | { path?: string, content?: string }} ScriptSource */

/** More could never fit in one call to the browser, and would only be copied several times on the way to its refusal. */
const MOST_CHARACTERS = 96 << 20;
const FUNCTION_EXPRESSION = /^(?:async\s*)?(?:function\b|\(|[\p{ID_Continue}$]+\s*=>)/u;
/** It is no valid script by itself. */
const NAMELESS_FUNCTION = /^\s*(?:async\s+)?function\s*\*?\s*\(/;

export const EVALUATING = ["exposeFunctions", ...WAITING];

class BuiltIn {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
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

/**
 * The text of a script that runs by itself. A function is called with `argument`.
 * @param {string} name
 * @param {ScriptSource} script
 * @param {unknown} [argument]
 * @param {(callback: Function) => string} [idOf] For the functions in the argument, if there may be any.
 */
export async function textOfScript(name, script, argument, idOf) {
  if (typeof script === "function") return `(${sourceOf(script)})(${expressionOf(argument, idOf)})`;
  if (typeof script === "string") return script;
  if (script?.path) return (await readFile(name, script.path)).text();
  if (script?.content === undefined) throw wrongCall("Either path or content property must be present");
  return script.content;
}

/** @param {unknown} value @param {(callback: Function) => string} [idOf] */
function expressionOf(value, idOf) {
  /** @type {string[]} */
  const ids = [];
  const json = JSON.stringify(value, (_, part) =>
    idOf && typeof part === "function" ? ids[ids.push(idOf(part)) - 1] : part,
  );
  const caller = (/** @type {string} */ id) => `((...given) => globalThis.${CALLBACKS}("${id}", ...given))`;
  return ids.reduce((text, id) => text.replace(`"${id}"`, caller(id)), json ?? "");
}

/** @param {unknown} code */
function codeOf(code) {
  if (typeof code === "function") return { function: sourceOf(code) };
  if (code instanceof BuiltIn) return { builtIn: code.name };
  if (typeof code === "string") return NAMELESS_FUNCTION.test(code) ? { function: code } : { text: code };
  throw wrongCall(`expected a function or a script's text, got ${typeof code}`);
}

/**
 * @param {unknown} code
 * @param {unknown[]} parameters
 * @param {How} how
 * @param {(callback: Function) => string} [idOf] For the functions among the parameters, if there may be any.
 */
export function scriptOf(code, parameters, { subject, place, wantsHandle }, idOf) {
  /** @type {HandleData[]} */
  const handles = [];
  const standIn = (/** @type {any} */ value) => {
    // Plain data may have keys that are named like ours.
    if (typeof value !== "function" && typeof value._printed !== "function") return undefined;
    if (idOf && typeof value === "function") return { callback: idOf(value) };
    if (value._handle) return handles.push(value._handle) - 1;
    if (typeof value !== "function" && !value._target) return undefined;
    const hint = value._target
      ? "Use locator.evaluate(), or pass await locator.elementHandle()."
      : "Pass { exposeFunctions: true }, or use exposeFunction().";
    throw wrongCall(`Attempting to serialize unexpected value: a ${value._target ? "locator" : "function"}`, hint);
  };
  try {
    const encoded = encodeValue(parameters, standIn, MOST_CHARACTERS);
    return { code: codeOf(code), arguments: encoded, handles, subject, place, wantsHandle };
  } catch (error) {
    throw error instanceof TooLarge ? tooLarge("script", `the argument ${error.message}`) : error;
  }
}
