// The matchers that judge a plain value, once.

import { differenceOf, equals, isObject } from "./equality.js";
import { demand } from "./errors.js";
import { show } from "./show.js";

/**
 * @typedef {object} Judgement
 * @property {boolean} pass
 * @property {() => string} expected What was expected, to follow "expected" or "expected not".
 * @property {() => string} [received] If the value itself is not the thing to show.
 * @typedef {(received: any, ...expected: any[]) => Judgement} ValueMatcher
 */

/** @type {Record<string, ValueMatcher>} */
export const VALUE_MATCHERS = {
  toBe(received, expected) {
    const pass = Object.is(received, expected);
    const advice = () => (!pass && equals(received, expected) ? " (equal, but another object: use toEqual)" : "");
    return { pass, expected: () => show(expected), received: () => show(received) + advice() };
  },
  toEqual: equality("loose"),
  toStrictEqual: equality("strict"),
  toMatchObject(received, expected) {
    demand(isObject(received), "toMatchObject needs an object", received);
    demand(isObject(expected), "toMatchObject takes an object", expected);
    return equality("subset")(received, expected);
  },
  toBeDefined: quality("a defined value", (value) => value !== undefined),
  toBeUndefined: quality("undefined", (value) => value === undefined),
  toBeNull: quality("null", (value) => value === null),
  toBeNaN: quality("NaN", Number.isNaN),
  toBeTruthy: quality("a truthy value", Boolean),
  toBeFalsy: quality("a falsy value", (value) => !value),
  toBeGreaterThan: order(">", (first, second) => first > second),
  toBeGreaterThanOrEqual: order(">=", (first, second) => first >= second),
  toBeLessThan: order("<", (first, second) => first < second),
  toBeLessThanOrEqual: order("<=", (first, second) => first <= second),
  toBeCloseTo(received, expected, digits = 2) {
    for (const value of [received, expected]) demand(typeof value === "number", "toBeCloseTo compares numbers", value);
    return { pass: isCloseTo(received, expected, digits), expected: () => `${expected} to ${digits} decimal places` };
  },
  toBeInstanceOf(received, kind) {
    demand(typeof kind === "function", "toBeInstanceOf takes a constructor", kind);
    return { pass: received instanceof kind, expected: () => `an instance of ${kind.name}` };
  },
  toContain(received, item) {
    const isText = typeof received === "string";
    demand(!isText || typeof item === "string", "toContain on a string takes a string", item);
    const pass = isText ? received.includes(item) : itemsOf(received, "toContain").indexOf(item) !== -1;
    return { pass, expected: () => `to contain ${show(item)}` };
  },
  toContainEqual: (received, item) => ({
    pass: itemsOf(received, "toContainEqual").some((each) => equals(each, item)),
    expected: () => `to contain ${show(item)}`,
  }),
  toHaveLength(received, length) {
    demand(typeof received?.length === "number", "toHaveLength needs a value with a length", received);
    demand(Number.isInteger(length) && length >= 0, "toHaveLength takes a whole number", length);
    const describe = () => `length ${received.length}: ${show(received)}`;
    return { pass: received.length === length, expected: () => `length ${length}`, received: describe };
  },
  toHaveProperty,
  toMatch(received, pattern) {
    demand(typeof received === "string", "toMatch needs a string", received);
    demand(typeof pattern === "string" || pattern instanceof RegExp, "toMatch takes a string or a RegExp", pattern);
    return { pass: mentions(received, pattern), expected: () => `to match ${show(pattern)}` };
  },
  toThrow,
  toThrowError: toThrow,
  toBeOK(response) {
    demand(response?.ok !== undefined, "toBeOK needs a response", response);
    const status = typeof response.status === "function" ? response.status() : response.status;
    return {
      pass: status >= 200 && status < 300,
      expected: () => "a status from 200 to 299",
      received: () => `${status}`,
    };
  },
};

/**
 * @param {number} received
 * @param {number} expected
 */
export function isCloseTo(received, expected, digits = 2) {
  return received === expected || Math.abs(received - expected) < 10 ** -digits / 2;
}

/**
 * @param {import("./equality.js").Strictness} strictness
 * @returns {ValueMatcher}
 */
function equality(strictness) {
  return (received, expected) => {
    const difference = differenceOf(received, expected, strictness);
    if (!difference?.path.length) return { pass: !difference, expected: () => show(expected) };
    const place = difference.path
      .map((key) => (/^\d+$/.test(String(key)) ? `[${String(key)}]` : `.${String(key)}`))
      .join("");
    return {
      pass: false,
      expected: () => `${show(difference.expected)} at ${place}`,
      received: () => show(difference.received),
    };
  };
}

/**
 * @param {string} description
 * @param {(value: unknown) => boolean} test
 * @returns {ValueMatcher}
 */
function quality(description, test) {
  return (received) => ({ pass: test(received), expected: () => description });
}

/**
 * @param {string} sign
 * @param {(first: number, second: number) => boolean} test
 * @returns {ValueMatcher}
 */
function order(sign, test) {
  return (received, bound) => {
    for (const value of [received, bound]) {
      demand(typeof value === "number" || typeof value === "bigint", `${sign} compares numbers`, value);
    }
    return { pass: test(received, bound), expected: () => `${sign} ${show(bound)}` };
  };
}

/**
 * @param {any} collection
 * @param {string} matcher
 * @returns {unknown[]}
 */
function itemsOf(collection, matcher) {
  demand(
    typeof collection?.[Symbol.iterator] === "function",
    `${matcher} needs a string, array or other collection`,
    collection,
  );
  return [...collection];
}

/**
 * @param {string} text
 * @param {string | RegExp} pattern
 */
function mentions(text, pattern) {
  return typeof pattern === "string" ? text.includes(pattern) : text.search(pattern) !== -1;
}

/** @type {ValueMatcher} */
function toHaveProperty(received, path, ...wanted) {
  demand(received !== null && received !== undefined, "toHaveProperty needs a value", received);
  demand(typeof path === "string" || Array.isArray(path), "toHaveProperty takes a path, as a string or an array", path);
  const keys = Array.isArray(path) ? path : path in Object(received) ? [path] : (path.match(/[^.[\]]+/g) ?? [path]);
  let value = received;
  const found = keys.every((key) => {
    if (value === null || value === undefined || !(key in Object(value))) return false;
    value = value[key];
    return true;
  });
  return {
    pass: found && (wanted.length === 0 || equals(value, wanted[0])),
    expected: () => `the property ${show(path)}${wanted.length > 0 ? ` to be ${show(wanted[0])}` : ""}`,
    received: () => show(found ? value : received),
  };
}

/** @type {ValueMatcher} */
function toThrow(received, wanted) {
  demand(typeof received === "function", "toThrow needs a function, or `.rejects` before it", received);
  const expected = () => (wanted === undefined ? "to throw" : `to throw ${show(wanted)}`);
  try {
    received();
  } catch (error) {
    return { pass: isWantedError(error, wanted), expected, received: () => show(error) };
  }
  return { pass: false, expected, received: () => "a function that did not throw" };
}

/**
 * @param {any} error
 * @param {any} wanted
 */
function isWantedError(error, wanted) {
  const message = String(error?.message ?? error);
  if (wanted === undefined) return true;
  if (typeof wanted === "string" || wanted instanceof RegExp) return mentions(message, wanted);
  if (typeof wanted === "function") return error instanceof wanted;
  return typeof wanted?.asymmetricMatch === "function" ? equals(error, wanted) : message === wanted?.message;
}
