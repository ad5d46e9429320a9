// Errors that several of Node's modules give.

import { wrongType } from "../kernel/internals.js";

/** @param {AbortSignal} [signal] */
export function abortError(signal) {
  const error = new Error("The operation was aborted", signal && { cause: signal.reason });
  return Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}

/** Calls `fail` if the signal aborts, or at once if it has. Returns what stops that. @param {AbortSignal | undefined} signal @param {(error: Error) => void} fail */
export function onAbort(signal, fail) {
  const abort = () => fail(abortError(signal));
  if (signal?.aborted) abort();
  else signal?.addEventListener("abort", abort, { once: true });
  return () => signal?.removeEventListener("abort", abort);
}

/** @template T @param {string} name @param {T} value */
export function checkFunction(name, value) {
  if (typeof value !== "function") throw wrongType(name, "a function", value);
  return /** @type {T & Function} */ (value);
}
