// Placeholders such as `expect.any(Number)`, which stand for many values inside an expected one.

import { equals, isObject } from "./equality.js";
import { demand } from "./errors.js";
import { show } from "./show.js";
import { isCloseTo } from "./value-matchers.js";

/** @type {Record<string, (...sample: any[]) => (value: any) => boolean>} */
const TESTS = {
  anything: () => (value) => value !== null && value !== undefined,
  any(kind) {
    demand(typeof kind === "function", "any() takes a constructor", kind);
    if (kind === Object) return (value) => typeof value === "object";
    return (value) => value !== null && value !== undefined && Object(value) instanceof kind;
  },
  arrayContaining(items) {
    demand(Array.isArray(items), "arrayContaining() takes an array", items);
    return (value) => items.every((item) => Array.isArray(value) && value.some((each) => equals(each, item)));
  },
  arrayOf: (item) => (value) => Array.isArray(value) && value.every((each) => equals(each, item)),
  objectContaining(fields) {
    demand(isObject(fields), "objectContaining() takes an object", fields);
    return (value) =>
      isObject(value) && Reflect.ownKeys(fields).every((key) => key in value && equals(value[key], fields[key]));
  },
  closeTo: (number, digits) => (value) => typeof value === "number" && isCloseTo(value, number, digits),
  stringContaining: (part) => (value) => typeof value === "string" && value.includes(part),
  stringMatching: (pattern) => (value) => typeof value === "string" && value.search(pattern) !== -1,
};

/** @param {boolean} negated */
export function asymmetricMatchers(negated) {
  const entries = Object.entries(TESTS).map(([name, makeTest]) => {
    const makeMatcher = (/** @type {unknown[]} */ ...sample) => {
      const test = makeTest(...sample);
      return {
        asymmetricMatch: (/** @type {unknown} */ value) => test(value) !== negated,
        toString: () => `expect.${negated ? "not." : ""}${name}(${sample.map(show).join(", ")})`,
      };
    };
    return [name, makeMatcher];
  });
  return Object.fromEntries(entries);
}
