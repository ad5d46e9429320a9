// `node:util`.

import { kernel, library, stripVTControlCharacters, timers, typeChecks } from "../kernel/internals.js";
import { checkFunction } from "./errors.js";
import { format, inspect } from "./util/format.js";
import { parseArgs } from "./util/parse-args.js";

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");
const TYPED_ARRAYS = "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float32 Float64 BigInt64 BigUint64".split(" ");

const types = typeChecks();
for (const kind of TYPED_ARRAYS) {
  types[`is${kind}Array`] = (value) =>
    types.isTypedArray(value) && Object(value)[Symbol.toStringTag] === `${kind}Array`;
}
for (const kind of ["CryptoKey", "External", "KeyObject"]) types[`is${kind}`] = () => false;

/** @param {Function} original */
function promisify(original) {
  checkFunction("original", original);
  if (original === timers.setTimeout || original === timers.setImmediate)
    return library("timers").default[original.name];
  /** @this {unknown} @param {unknown[]} values */
  const promising = function (...values) {
    return new Promise((resolve, reject) => {
      /** @param {unknown} error @param {unknown} value */
      const callback = (error, value) => (error ? reject(error) : resolve(value));
      original.call(this, ...values, callback);
    });
  };
  return Reflect.get(original, PROMISIFIED) ?? promising;
}

/** @param {(...values: unknown[]) => Promise<unknown>} original */
function callbackify(original) {
  checkFunction("original", original);
  /** @this {unknown} @param {any[]} values */
  return function (...values) {
    const callback = checkFunction("last argument", values.pop());
    original.apply(this, values).then(
      (value) => kernel.nextTick(() => callback.call(this, null, value)),
      (error) =>
        kernel.nextTick(() => callback.call(this, error || new Error("Promise was rejected with falsy value"))),
    );
  };
}

/** @param {Function} child @param {Function} parent */
function inherits(child, parent) {
  checkFunction("superCtor", parent);
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

export default {
  _extend: Object.assign,
  callbackify,
  /** No section is ever on. */
  debuglog: () => Object.assign(() => {}, { enabled: false }),
  /** @template T @param {T} original */
  deprecate: (original) => original,
  format,
  /** @param {object} _options @param {unknown[]} values */
  formatWithOptions: (_options, ...values) => format(...values),
  inherits,
  inspect: Object.assign(inspect, { custom: Symbol.for("nodejs.util.inspect.custom"), defaultOptions: {} }),
  isArray: Array.isArray,
  /** @param {unknown} first @param {unknown} second */
  isDeepStrictEqual: (first, second) => library("util/equality").isEqual(first, second, true),
  parseArgs,
  promisify: Object.assign(promisify, { custom: PROMISIFIED }),
  stripVTControlCharacters,
  /** Output has no colour. @param {unknown} _style @param {string} text */
  styleText: (_style, text) => text,
  TextDecoder,
  TextEncoder,
  toUSVString: (/** @type {unknown} */ text) => String(text).toWellFormed(),
  types,
};
