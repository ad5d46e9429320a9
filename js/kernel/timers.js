// Timers are kept in Rust, where they carry their cell and survive the termination of a callback.

import { op_kernel_clear_timer, op_kernel_keep_timer, op_kernel_set_timer } from "ext:core/ops";
import { reviveError } from "./errors.js";
import { apply, defineGlobal, Symbol, TypeError } from "./intrinsics.js";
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

/** What setting a timer returns, as in Node.js. It converts to the timer's number. */
class Timeout {
  #id = 0;
  #keepsAlive = true;
  /** @type {(() => number) | undefined} */
  #start;

  /** @param {Callback} callback @param {number} delay @param {unknown[]} values @param {boolean} repeats */
  constructor(callback, delay, values, repeats) {
    if (typeof callback !== "function") throw new TypeError("A timer's first argument must be a function");
    this.#start = () => setTimer(() => apply(callback, this, values), delay, repeats, this.#keepsAlive);
    this.#id = this.#start();
  }

  /** @param {unknown} timer */
  static clear(timer) {
    if (typeof timer === "object" && timer !== null && #id in timer) timer.close();
    else op_kernel_clear_timer(+(/** @type {number} */ (timer)));
  }

  close() {
    this.#start = undefined;
    op_kernel_clear_timer(this.#id);
    return this;
  }

  refresh() {
    op_kernel_clear_timer(this.#id);
    this.#id = this.#start?.() ?? this.#id;
    return this;
  }

  hasRef() {
    return this.#keepsAlive;
  }

  ref() {
    op_kernel_keep_timer(this.#id, (this.#keepsAlive = true));
    return this;
  }

  unref() {
    op_kernel_keep_timer(this.#id, (this.#keepsAlive = false));
    return this;
  }

  [Symbol.toPrimitive]() {
    return this.#id;
  }
}

const milliseconds = (delay = 1) => (+delay >= 1 ? +delay : 1);

export const timers = {
  /** @type {(callback: Callback, delay?: number, ...values: unknown[]) => Timeout} */
  setTimeout: (callback, delay, ...values) => new Timeout(callback, milliseconds(delay), values, false),
  /** @type {(callback: Callback, delay?: number, ...values: unknown[]) => Timeout} */
  setInterval: (callback, delay, ...values) => new Timeout(callback, milliseconds(delay), values, true),
  /** @type {(callback: Callback, ...values: unknown[]) => Timeout} */
  setImmediate: (callback, ...values) => new Timeout(callback, 0, values, false),
  clearTimeout: Timeout.clear,
  clearInterval: Timeout.clear,
  clearImmediate: Timeout.clear,
};
for (const [name, call] of Object.entries(timers)) defineGlobal(name, call);

AbortSignal.timeout = (delay) => {
  const controller = new AbortController();
  setTimer(() => controller.abort(new DOMException("Signal timed out.", "TimeoutError")), +delay, false, false);
  return controller.signal;
};
