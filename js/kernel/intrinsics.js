// Taken before any cell runs: a cell may assign to any global.

export const global = /** @type {Record<string, unknown>} */ (/** @type {unknown} */ (globalThis));
export const { Array, ArrayBuffer, BigInt, DataView, Date, Error, JSON, Map, Math, Number, Object } = globalThis;
export const { Promise, RangeError, Reflect, Set, String, Symbol, SyntaxError, TypeError } = globalThis;
export const { Uint16Array, Uint8Array, WeakSet } = globalThis;
export const { decodeURIComponent, encodeURI, encodeURIComponent, parseInt } = globalThis;
export const { assign, defineProperty, freeze, getOwnPropertyDescriptor, hasOwn, is, keys } = Object;
export const { parse, stringify } = JSON;
export const { apply } = Reflect;
export const { isView } = ArrayBuffer;

/**
 * Makes a global that any cell may assign or declare again.
 * @param {string} name
 * @param {unknown} value
 * @param {boolean} [enumerable] True for a cell's own bindings.
 */
export function defineGlobal(name, value, enumerable = false) {
  const descriptor = { __proto__: null, value, enumerable, writable: true, configurable: true };
  defineProperty(global, name, descriptor);
}
