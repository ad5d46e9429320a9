// `node:timers/promises`.

import { timers } from "../kernel/internals.js";
import { onAbort } from "./errors.js";

/** @typedef {{ signal?: AbortSignal, ref?: boolean }} Options */

/** @param {(fire: () => void) => ReturnType<typeof timers.setTimeout>} start @param {unknown} value @param {Options} [options] */
function wait(start, value, { signal, ref = true } = {}) {
  return new Promise((resolve, reject) => {
    const timer = start(() => {
      stopWatching();
      resolve(value);
    });
    if (!ref) timer.unref();
    const stopWatching = onAbort(signal, (error) => {
      timer.close();
      reject(error);
    });
  });
}

const promises = {
  /** @param {number} [delay] @param {unknown} [value] @param {Options} [options] */
  setTimeout: (delay, value, options) => wait((fire) => timers.setTimeout(fire, delay), value, options),
  /** @param {unknown} [value] @param {Options} [options] */
  setImmediate: (value, options) => wait(timers.setImmediate, value, options),
  /** @param {number} [delay] @param {unknown} [value] @param {Options} [options] @returns {AsyncGenerator<unknown>} */
  async *setInterval(delay, value, options) {
    for (;;) yield await promises.setTimeout(delay, value, options);
  },
  scheduler: {
    /** @param {number} delay @param {Options} [options] @returns {Promise<unknown>} */
    wait: (delay, options) => promises.setTimeout(delay, undefined, options),
    /** @returns {Promise<unknown>} */
    yield: () => promises.setImmediate(),
  },
};

export default promises;
