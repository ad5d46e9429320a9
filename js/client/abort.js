// The `signal` option.

import { makeError } from "tabshell:bridge";
import { wrongCall } from "./errors.js";

/** @param {string} name @param {AbortSignal} signal @param {"not-sent" | "unknown"} [outcome] */
export function abortError(name, { reason }, outcome) {
  const message = `${name}: The operation was aborted: ${reason?.message ?? String(reason)}`;
  const hint = outcome === "unknown" ? "Look at the page before you try again." : "The call's { signal } stopped it.";
  const error = makeError({ layer: "script", code: "aborted", message, hint, outcome });
  return Object.assign(error, { name: "AbortError", cause: reason });
}

/**
 * Throws if the signal has been aborted already. Returns a function that stops listening.
 * @param {string} name
 * @param {AbortSignal | undefined} signal
 * @param {(error: Error) => void} listener
 * @returns {() => void}
 */
export function onAbort(name, signal, listener) {
  if (!signal) return () => {};
  if (!(signal instanceof AbortSignal)) throw wrongCall(`${name}: signal: expected an AbortSignal`);
  if (signal.aborted) throw abortError(name, signal);
  const abort = () => listener(abortError(name, signal));
  signal.addEventListener("abort", abort);
  return () => signal.removeEventListener("abort", abort);
}
