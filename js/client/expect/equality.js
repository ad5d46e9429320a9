// Recursive equality, which says where two values part.

/**
 * `loose` overlooks `undefined` properties and classes. `subset` lets the received objects have other properties.
 * @typedef {"loose" | "strict" | "subset"} Strictness
 * @typedef {{ path: PropertyKey[], received: unknown, expected: unknown }} Difference
 */

/**
 * @param {unknown} received
 * @param {unknown} expected
 */
export function equals(received, expected) {
  return differenceOf(received, expected, "loose") === undefined;
}

/**
 * @param {any} received
 * @param {any} expected
 * @param {Strictness} strictness
 * @param {[unknown, unknown][]} ancestors The pairs being compared further up, for cycles.
 * @returns {Difference | undefined}
 */
export function differenceOf(received, expected, strictness, ancestors = []) {
  const here = { path: [], received, expected };
  if (typeof expected?.asymmetricMatch === "function") return expected.asymmetricMatch(received) ? undefined : here;
  if (Object.is(received, expected)) return undefined;
  if (!isObject(received) || !isObject(expected)) return here;
  if (ancestors.some(([first, second]) => first === received && second === expected)) return undefined;

  const partial = strictness === "subset" && tagOf(expected) === "[object Object]";
  if (!partial && tagOf(received) !== tagOf(expected)) return here;
  if (strictness === "strict" && classOf(received) !== classOf(expected)) return here;
  /** @type {(first: unknown, second: unknown) => Difference | undefined} */
  const compare = (first, second) => differenceOf(first, second, strictness, [...ancestors, [received, expected]]);

  const essence = essenceOf(expected);
  if (essence) return compare(essenceOf(received), essence) && here;
  if (expected instanceof Set || expected instanceof Map) {
    return pairsOff([...received], [...expected], (first, second) => !compare(first, second)) ? undefined : here;
  }
  if (Array.isArray(expected) && received.length !== expected.length) return here;

  for (const key of new Set([...keysOf(expected), ...(partial ? [] : keysOf(received))])) {
    const unshared = partial ? !(key in received) : strictness === "strict" && key in received !== key in expected;
    const difference = unshared ? here : compare(received[key], expected[key]);
    if (difference) return unshared ? here : { ...difference, path: [key, ...difference.path] };
  }
  return undefined;
}

/**
 * @param {unknown} value
 * @returns {boolean}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null;
}

/** @param {object} value */
function tagOf(value) {
  return Object.prototype.toString.call(value);
}

/** @param {object} value */
function classOf(value) {
  return Object.getPrototypeOf(value) ?? Object.prototype;
}

/** @param {object} value */
function keysOf(value) {
  return Reflect.ownKeys(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
}

/**
 * The contents of an object that does not keep them in enumerable properties.
 * @param {any} value
 * @returns {unknown[] | undefined}
 */
function essenceOf(value) {
  if ([Date, Number, String, Boolean].some((kind) => value instanceof kind)) return [value.valueOf()];
  if (value instanceof RegExp || value instanceof URL) return [String(value)];
  if (value instanceof Error) return [value.name, value.message];
  if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
  if (value instanceof DataView) return [...new Uint8Array(value.buffer, value.byteOffset, value.byteLength)];
  if (Array.isArray(value) || value instanceof Set || value instanceof Map) return undefined;
  return typeof value[Symbol.iterator] === "function" ? [...value] : undefined;
}

/**
 * @param {unknown[]} received
 * @param {unknown[]} expected
 * @param {(received: unknown, expected: unknown) => boolean} same
 */
function pairsOff(received, expected, same) {
  if (received.length !== expected.length) return false;
  return expected.every((wanted) => {
    const index = received.findIndex((item) => same(item, wanted));
    return index !== -1 && received.splice(index, 1);
  });
}
