// Timers are kept in Rust, where they carry their cell and survive the termination of a callback.

import { op_kernel_clear_timer, op_kernel_set_timer } from "ext:core/ops";
import { reviveError } from "./errors.js";
import { apply, defineGlobal, TypeError } from "./intrinsics.js";
import "./web.js";

const { AbortController, AbortSignal, DOMException } = globalThis;

/** @typedef {(...values: unknown[]) => void} Callback */

/** @type {typeof op_kernel_set_timer} */
function setTimer(callback, delay, repeats, keepsAlive) {
  try {
    return op_kernel_set_timer(callback, delay, repeats, keepsAlive);
  } catch (fields) {
    throw reviveError(fields);
  }
}

/**
 * @param {Callback} callback
 * @param {unknown} delay
 * @param {unknown[]} values
 * @param {boolean} repeats
 */
function schedule(callback, delay, values, repeats) {
  if (typeof callback !== "function") throw new TypeError("A timer's first argument must be a function");
  const milliseconds = +(/** @type {number} */ (delay));
  return setTimer(() => apply(callback, undefined, values), milliseconds >= 1 ? milliseconds : 1, repeats, true);
}

const timers = {
  /** @type {(callback: Callback, delay?: number, ...values: unknown[]) => number} */
  setTimeout: (callback, delay, ...values) => schedule(callback, delay, values, false),
  /** @type {(callback: Callback, delay?: number, ...values: unknown[]) => number} */
  setInterval: (callback, delay, ...values) => schedule(callback, delay, values, true),
  /** @type {(callback: Callback, ...values: unknown[]) => number} */
  setImmediate: (callback, ...values) => schedule(callback, 0, values, false),
};
for (const [name, set] of Object.entries(timers)) {
  defineGlobal(name, set);
  defineGlobal(name.replace("set", "clear"), (/** @type {number} */ id) => void op_kernel_clear_timer(+id));
}

AbortSignal.timeout = (delay) => {
  const controller = new AbortController();
  setTimer(() => controller.abort(new DOMException("Signal timed out.", "TimeoutError")), +delay, false, false);
  return controller.signal;
};
