// Between scripts and a program that embeds tabshell: its functions, and values as data.

import { core } from "ext:core/mod.js";
import { noteBuiltIn } from "./bindings.js";
import { makeError } from "./errors.js";
import { defineGlobal, defineProperty, global, parse, String, stringify, Uint8Array } from "./intrinsics.js";
import { NODE_GLOBALS } from "./library.js";
import { collectionAsData } from "./output.js";
import * as bridge from "./privileged.js";

const { JSON, Map, TypeError } = globalThis;
const { from } = Array;
const { isFinite } = Number;

/**
 * A value's JSON text. What plain JSON would quietly empty or turn into `null` is converted, or else refused.
 * @param {unknown} value
 * @param {string} subject What to call it in an error.
 */
export function toData(value, subject) {
  /** @param {string} problem */
  const refuse = (problem) =>
    makeError({
      layer: "script",
      code: "not-data",
      message: `${subject} cannot be given to the host: ${problem}`,
      hint: "Give plain data: objects, arrays, strings, finite numbers, booleans and null.",
    });
  /** @type {(this: Record<string, unknown>, key: string, item: unknown) => unknown} */
  const convert = function (key, item) {
    // `item` is what `toJSON` returned, which for a Buffer or a Date hides the type.
    const original = this[key];
    if (core.isTypedArray(original)) return from(original);
    const where = key ? `"${key}"` : "it";
    if (typeof item === "function" || typeof item === "symbol") throw refuse(`${where} is a ${typeof item}`);
    if (typeof item === "number" && !isFinite(item)) throw refuse(`${where} is ${item}`);
    if (core.isPromise(item)) throw refuse(`${where} is a promise that was not awaited`);
    if (item === null && core.isDate(original)) throw refuse(`${where} is an invalid date`);
    if (core.isNativeError(item) || core.isRegExp(item)) throw refuse(`${where} is ${String(item)}`);
    if (item instanceof Map && from(item.keys()).some((name) => typeof name === "object")) {
      throw refuse(`${where} is a Map whose keys are objects`);
    }
    if (typeof item === "string") return item.toWellFormed();
    if (typeof item === "bigint")
      return /** @type {JSON & { rawJSON(text: string): object }} */ (JSON).rawJSON(String(item));
    if (core.isAnyArrayBuffer(item)) return from(new Uint8Array(item));
    return collectionAsData(item);
  };
  try {
    return stringify(value ?? null, convert);
  } catch (error) {
    throw error instanceof TypeError ? refuse(error.message) : error;
  }
}

/**
 * @param {string[]} names The names of the host's functions.
 * @returns {string | undefined} A name that is taken already.
 */
export function installFunctions(names) {
  for (const name of names) {
    if (name in global && !NODE_GLOBALS.includes(name)) return name;
    /** @param {unknown[]} inputs */
    const call = async (...inputs) => {
      const input = toData(inputs.length > 1 ? inputs : inputs[0], `the argument of ${name}`);
      const call = `{"name":${stringify(name)},"input":${input}}`;
      return parse(await bridge.call(name, `{"request":{"host":{"callFunction":${call}}}}`));
    };
    defineGlobal(name, defineProperty(call, "name", { value: name }));
    noteBuiltIn(name);
  }
  return undefined;
}
