// The two ways in which `expect` throws.

import { makeError } from "tabshell:bridge";
import { show } from "./show.js";

/**
 * @param {string} message
 * @param {{ timedOut?: boolean }} [details]
 */
export function unmetExpectation(message, details) {
  const hint = "Check the received value, or what was expected of it.";
  return makeError({ layer: "script", code: "expectation", message, hint, ...details });
}

/**
 * @param {string} message
 * @param {string} hint
 */
export function misusedExpect(message, hint = "`tabshell docs expect` lists the matchers and what they take.") {
  return makeError({ layer: "script", code: "wrong-call", message, hint });
}

/**
 * @param {unknown} condition
 * @param {string} requirement
 * @param {unknown} value
 * @returns {asserts condition}
 */
export function demand(condition, requirement, value) {
  if (!condition) throw misusedExpect(`expect: ${requirement}, but got ${show(value)}`);
}

/**
 * Adds to what a program can read of a failed expectation. It is not printed with the error.
 * @param {Error & { matcherResult?: object }} error
 * @param {object} facts
 */
export function withMatcherResult(error, facts) {
  const value = { ...error.matcherResult, ...facts };
  return Object.defineProperty(error, "matcherResult", { value, configurable: true, writable: true });
}
