// The little that must run among a page's own scripts: a cell's functions, and the functions that it exposes.

import { decodeValue, encodeValue, TooLarge } from "../shared/values.js";
import { addScript, addStyle, fireEvent } from "./built-ins.js";

/** @import { Token } from "../shared/values.js" */

export const builtIns = { addScript, addStyle, fireEvent };

/** @type {Record<string, { elements: unknown[], listener: (event: Event) => void }>} */
const listening = {};

/** @param {object} value */
function describeReference(value) {
  if (typeof Node === "function" && value instanceof Node) {
    return value.nodeType === 9 ? "ref: <Document>" : "ref: <Node>";
  }
  return /** @type {any} */ (value).window === value ? "ref: <Window>" : undefined;
}

/**
 * @param {(...parameters: any[]) => unknown} callback
 * @param {boolean} wantsHandle
 * @param {IArguments} given The encoded arguments, the element or elements to put before them, and then the handles.
 * @returns {Promise<unknown>} The handle's value, the result's tokens, or the words for a limit that it is past.
 */
export async function run(callback, wantsHandle, given) {
  const values = decodeValue(given[0], (index) => given[index + 2]);
  const result = await (given[1] === undefined ? callback(values[0], values[1]) : callback(given[1], values[0]));
  try {
    return wantsHandle ? result : encodeValue(result, describeReference);
  } catch (error) {
    if (error instanceof TooLarge) return error.message;
    throw error;
  }
}

/**
 * Text that is a function is called. Any other is a script, whose last value counts.
 * @param {string} source
 * @returns {(...parameters: unknown[]) => unknown}
 */
export function script(source) {
  return (...parameters) => {
    const text = source.trim();
    const result = (0, eval)(/^(?:async\s+)?function\s*\*?\s*\(/.test(text) ? `(${text}\n)` : source);
    return typeof result === "function" && `${result}` === text ? result(...parameters) : result;
  };
}

/** Starts collecting the elements that the engine fires `type` at. @param {string} type */
export function listen(type) {
  /** @type {unknown[]} */
  const elements = [];
  const listener = (/** @type {Event} */ event) => void (elements[elements.length] = event.composedPath()[0]);
  listening[type] = { elements, listener };
  window.addEventListener(type, listener, true);
}

/** @param {string} type */
export function heard(type) {
  const { elements, listener } = listening[type];
  delete listening[type];
  window.removeEventListener(type, listener, true);
  return elements;
}

/**
 * Gives the page a function whose calls go to the cell. The cell answers through the function's `settle`.
 * @param {string} binding
 * @param {string} name
 */
export function expose(binding, name) {
  const globals = /** @type {any} */ (globalThis);
  const send = globals[binding];
  const { stringify } = JSON;
  /** @type {Record<number, ((value: unknown) => void)[]>} */
  const waiting = {};
  let lastCall = 0;
  /** @param {unknown[]} parameters */
  const exposed = (...parameters) =>
    new Promise((resolve, reject) => {
      waiting[++lastCall] = [resolve, reject];
      /** @type {Token[]} */
      const tokens = encodeValue(parameters, describeReference);
      // An object, since old libraries give arrays a `toJSON` that would change the text.
      send(stringify({ __proto__: null, ...tokens, name, call: lastCall, length: tokens.length }));
    });
  exposed.settle = (/** @type {number} */ call, /** @type {boolean} */ failed, /** @type {unknown} */ value) => {
    waiting[call]?.[failed ? 1 : 0](value);
    delete waiting[call];
  };
  globals[name] = exposed;
}
