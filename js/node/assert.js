// `node:assert`.

import { wrongType } from "../kernel/internals.js";
import { checkFunction } from "./errors.js";
import { isEqual } from "./util/equality.js";
import { inspect } from "./util/format.js";

/** @typedef {string | Error | undefined} Message */

const show = (/** @type {unknown} */ value) => inspect(value, { depth: 20 });

class AssertionError extends Error {
  /** @param {{ message?: string, actual?: unknown, expected?: unknown, operator?: string }} fields */
  constructor({ message, actual, expected, operator }) {
    super(message ?? describe(actual, expected, operator));
    Object.assign(this, { generatedMessage: message === undefined, code: "ERR_ASSERTION", actual, expected, operator });
  }
}
Object.defineProperty(AssertionError.prototype, "name", {
  value: "AssertionError",
  writable: true,
  configurable: true,
});

/** @param {unknown} actual @param {unknown} expected @param {string} [operator] */
function describe(actual, expected, operator) {
  if (operator === "strictEqual")
    return `Expected values to be strictly equal:\n\n${show(actual)} !== ${show(expected)}\n`;
  if (operator === "==" || operator === "!=") return `${show(actual)} ${operator} ${show(expected)}`;
  return `${operator} failed.\nactual: ${show(actual)}\nexpected: ${show(expected)}`;
}

/** @param {Message} message @param {string} operator @param {unknown} [actual] @param {unknown} [expected] @returns {never} */
function raise(message, operator, actual, expected) {
  throw message instanceof Error ? message : new AssertionError({ message, actual, expected, operator });
}

/** @param {string} operator @param {(actual: any, expected: any) => boolean} holds */
function comparison(operator, holds) {
  /** @param {unknown} actual @param {unknown} expected @param {Message} [message] */
  return (actual, expected, message) => void (holds(actual, expected) || raise(message, operator, actual, expected));
}

/** @param {unknown} a @param {unknown} b */
// eslint-disable-next-line eqeqeq
const isLooselyEqual = (a, b) => a == b || Object.is(a, b);

/** @param {unknown} text @param {RegExp} pattern @param {boolean} isWanted */
function matches(text, pattern, isWanted) {
  if (!(pattern instanceof RegExp)) throw wrongType("regexp", "a RegExp", pattern);
  return typeof text === "string" && pattern.test(text) === isWanted;
}

/** @param {any} error @param {any} expected A class, a pattern, a check, or an object of properties. */
function isExpected(error, expected) {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === "function") {
    if (expected.prototype && error instanceof expected) return true;
    return expected !== Error && !(expected.prototype instanceof Error) && expected(error) === true;
  }
  return [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])].every((key) => {
    const [found, wanted] = [error?.[key], expected[key]];
    return typeof found === "string" && wanted instanceof RegExp ? wanted.test(found) : isEqual(found, wanted, true);
  });
}

/** @typedef {{ error: unknown } | undefined} Thrown */

/** @param {() => unknown} work @returns {Thrown} */
function thrownBy(work) {
  checkFunction("fn", work);
  try {
    return void work();
  } catch (error) {
    return { error };
  }
}

/** @param {Promise<unknown> | (() => Promise<unknown>)} work @returns {Promise<Thrown>} */
async function rejectedBy(work) {
  const promise = typeof work === "function" ? work() : work;
  if (typeof promise?.then !== "function") throw wrongType("promiseFn", "a promise or an async function", promise);
  return promise.then(
    () => undefined,
    (error) => ({ error }),
  );
}

/** @param {"throws" | "rejects"} operator @param {Thrown} thrown @param {any[]} rest What is expected, and a message. */
function checkThrown(operator, thrown, rest) {
  const [expected, message] = typeof rest[0] === "string" ? [undefined, rest[0]] : rest;
  const missing = `Missing expected ${operator === "throws" ? "exception" : "rejection"}`;
  if (!thrown)
    raise(
      `${missing}${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`,
      operator,
      undefined,
      expected,
    );
  if (expected && !isExpected(thrown.error, expected)) raise(message, operator, thrown.error, expected);
}

/** @param {"doesNotThrow" | "doesNotReject"} operator @param {Thrown} thrown @param {any} unwanted */
function checkNotThrown(operator, thrown, unwanted) {
  if (!thrown) return;
  if (unwanted && typeof unwanted !== "string" && !isExpected(thrown.error, unwanted)) throw thrown.error;
  raise(
    `Got unwanted ${operator === "doesNotThrow" ? "exception" : "rejection"}: ${thrown.error}`,
    operator,
    thrown.error,
  );
}

/** Each call gives a new function, since `assert` and `assert.strict` have different members. */
function create() {
  /** @param {unknown} value @param {Message} [message] */
  const ok = (value, message) => void (value || raise(message, "==", value, true));
  return Object.assign(ok, {
    AssertionError,
    deepEqual: comparison("deepEqual", (a, b) => isEqual(a, b, false)),
    deepStrictEqual: comparison("deepStrictEqual", (a, b) => isEqual(a, b, true)),
    doesNotMatch: comparison("doesNotMatch", (text, pattern) => matches(text, pattern, false)),
    /** @param {any} work @param {unknown} [unwanted] */
    doesNotReject: async (work, unwanted) => checkNotThrown("doesNotReject", await rejectedBy(work), unwanted),
    /** @param {any} work @param {unknown} [unwanted] */
    doesNotThrow: (work, unwanted) => checkNotThrown("doesNotThrow", thrownBy(work), unwanted),
    equal: comparison("==", isLooselyEqual),
    /** @param {Message} [message] */
    fail: (message = "Failed") => raise(message, "fail"),
    /** @param {any} value */
    ifError: (value) =>
      void (
        value == null ||
        raise(`ifError got unwanted exception: ${value.message ?? show(value)}`, "ifError", value, null)
      ),
    match: comparison("match", (text, pattern) => matches(text, pattern, true)),
    notDeepEqual: comparison("notDeepEqual", (a, b) => !isEqual(a, b, false)),
    notDeepStrictEqual: comparison("notDeepStrictEqual", (a, b) => !isEqual(a, b, true)),
    notEqual: comparison("!=", (a, b) => !isLooselyEqual(a, b)),
    notStrictEqual: comparison("notStrictEqual", (a, b) => !Object.is(a, b)),
    ok,
    /** @param {any} work @param {unknown[]} rest */
    rejects: async (work, ...rest) => checkThrown("rejects", await rejectedBy(work), rest),
    strictEqual: comparison("strictEqual", Object.is),
    /** @param {any} work @param {unknown[]} rest */
    throws: (work, ...rest) => checkThrown("throws", thrownBy(work), rest),
  });
}

const strict = create();
Object.assign(strict, {
  deepEqual: strict.deepStrictEqual,
  equal: strict.strictEqual,
  notDeepEqual: strict.notDeepStrictEqual,
  notEqual: strict.notStrictEqual,
  strict,
});

export default Object.assign(create(), { strict });
