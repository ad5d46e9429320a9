// Deep equality by the rules of `node:assert`, which differ from those of `expect`.

import { toBuffer, typeChecks } from "../../kernel/internals.js";

const types = typeChecks();
const isObject = (/** @type {unknown} */ value) => typeof value === "object" && value !== null;
const tagOf = (/** @type {unknown} */ value) => Object.prototype.toString.call(value);

/** @param {unknown} first @param {unknown} second @param {boolean} isStrict */
export function isEqual(first, second, isStrict) {
  /** The pairs that are being compared. One that comes again is taken as equal. @type {[object, object][]} */
  const open = [];

  /** @param {any} a @param {any} b @returns {boolean} */
  function same(a, b) {
    if (Object.is(a, b)) return true;
    // eslint-disable-next-line eqeqeq
    if (!isObject(a) || !isObject(b)) return !isStrict && !isObject(a) && !isObject(b) && a == b;
    if (tagOf(a) !== tagOf(b) || (isStrict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b))) return false;
    if (open.some(([x, y]) => x === a && y === b)) return true;
    open.push([a, b]);
    const isSame = sameContent(a, b) && sameProperties(a, b);
    open.pop();
    return isSame;
  }

  /** What is not in properties. @param {any} a @param {any} b */
  function sameContent(a, b) {
    if (Array.isArray(a)) return a.length === b.length;
    if (types.isDate(a) || types.isBoxedPrimitive(a)) return Object.is(a.valueOf(), b.valueOf());
    if (types.isRegExp(a) || a instanceof URL) return String(a) === String(b) && a.lastIndex === b.lastIndex;
    if (a instanceof Error)
      return ["name", "message", "cause", "errors"].every((key) => same(Reflect.get(a, key), b[key]));
    if (ArrayBuffer.isView(a)) return toBuffer(a).equals(toBuffer(b));
    if (types.isAnyArrayBuffer(a)) return Buffer.from(a).equals(Buffer.from(b));
    if (types.isSet(a) || types.isMap(a)) return a.size === b.size && sameEntries(a, b);
    return !types.isWeakMap(a) && !types.isWeakSet(a);
  }

  /** Entries with the same key are paired at once, and only the rest are searched for. @param {any} a @param {any} b */
  function sameEntries(a, b) {
    /** @param {any} own @param {any} other @returns {unknown[]} */
    const unpaired = (own, other) =>
      [...own.entries()].filter(([key, value]) => !other.has(key) || (own.get && !same(value, other.get(key))));
    const left = unpaired(b, a);
    return unpaired(a, b).every((entry) => {
      const index = left.findIndex((other) => same(entry, other));
      return index >= 0 && left.splice(index, 1);
    });
  }

  /** @param {any} a @param {any} b */
  function sameProperties(a, b) {
    if (ArrayBuffer.isView(a)) return true;
    const isCompared = (/** @type {object} */ owner, /** @type {PropertyKey} */ key) =>
      Object.prototype.propertyIsEnumerable.call(owner, key) && (isStrict || typeof key === "string");
    const [own, others] = [a, b].map((owner) => Reflect.ownKeys(owner).filter((key) => isCompared(owner, key)));
    return own.length === others.length && own.every((key) => isCompared(b, key) && same(a[key], b[key]));
  }

  return same(first, second);
}
