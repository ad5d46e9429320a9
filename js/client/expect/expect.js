// The `expect` function: its modifiers, and the chain of properties that ends in a matcher.

import { WAITING, checkOptions } from "../options.js";
import { assertOnce, assertPolled, assertSettled, requireKnownMatcher } from "./assertions.js";
import { asymmetricMatchers } from "./asymmetric.js";
import { demand, misusedExpect, withMatcherResult } from "./errors.js";
import { timeoutIn } from "./polling.js";

/** @import { Expect } from "../../api/expect.js" */
/** @import { Assertion } from "./assertions.js" */
/** @import { PollOptions } from "./polling.js" */

/** @typedef {{ timeout?: number, message?: string }} Settings */
/** @typedef {(assertion: Assertion) => void | Promise<void>} Runner */
/** @typedef {Settings & { subject: unknown, negated: boolean, run: Runner }} Chain */

/** @type {Expect} */
export const expect = makeExpect({});

/**
 * @param {Settings} settings
 * @returns {any}
 */
function makeExpect(settings) {
  /** @type {(options: any) => Settings} */
  const withMessage = (options) => ({
    ...settings,
    message: (typeof options === "string" ? options : options?.message) ?? settings.message,
  });
  /** @type {(subject: unknown, options?: unknown) => unknown} */
  const expectValue = (subject, options) =>
    matchersOf({ ...withMessage(options), subject, negated: false, run: assertOnce });

  return Object.assign(expectValue, asymmetricMatchers(false), {
    not: asymmetricMatchers(true),
    /** @type {(subject: unknown, options?: PollOptions) => unknown} */
    poll(subject, options = {}) {
      demand(typeof subject === "function", "poll() takes a function", subject);
      if (typeof options !== "string") checkOptions("expect.poll", options, ["message", "intervals", ...WAITING]);
      return matchersOf({
        ...withMessage(options),
        subject,
        negated: false,
        run: (each) => assertPolled(each, options),
      });
    },
    configure(/** @type {PollOptions & { soft?: boolean }} */ options) {
      checkOptions("expect.configure", options, ["message", "soft", "timeout", "timeoutMs"]);
      if (options?.soft) refuseSoft();
      return makeExpect({ ...withMessage(options), timeout: timeoutIn(options) ?? settings.timeout });
    },
    soft: refuseSoft,
    extend() {
      throw misusedExpect(
        "expect.extend is not supported",
        "Write a function that calls expect, and retry it with toPass.",
      );
    },
  });
}

function refuseSoft() {
  throw misusedExpect(
    "Soft expectations need a test runner to report them",
    "Use expect, inside try and catch to go on.",
  );
}

/**
 * @param {Chain} chain
 * @returns {unknown}
 */
function matchersOf(chain) {
  /** @type {(target: object, name: string | symbol) => unknown} */
  const get = (target, name) => {
    // `await` and printing probe for these.
    if (typeof name === "symbol" || name in target || name === "then" || name === "toJSON")
      return Reflect.get(target, name);
    if (name === "not") return matchersOf({ ...chain, negated: !chain.negated });
    if (name === "resolves" || name === "rejects") {
      if (chain.run !== assertOnce) throw misusedExpect(`${name} must come straight after expect(promise)`);
      return matchersOf({ ...chain, run: (assertion) => assertSettled(assertion, name) });
    }
    requireKnownMatcher(name);
    return (/** @type {unknown[]} */ ...parameters) => runMatcher(chain, name, parameters);
  };
  return new Proxy({}, { get });
}

/**
 * @param {Chain} chain
 * @param {string} name
 * @param {unknown[]} parameters
 */
function runMatcher({ subject, negated, timeout, message, run }, name, parameters) {
  const rethrow = (/** @type {any} */ error) => {
    if (message && error instanceof Error) error.message = `${message}\n${error.message}`;
    const isUnmet = error?.matcherResult || error?.code === "expectation";
    throw isUnmet ? withMatcherResult(error, { name, pass: negated, message: error.message }) : error;
  };
  try {
    return run({ subject, name, parameters, negated, timeout })?.catch(rethrow);
  } catch (error) {
    return rethrow(error);
  }
}
