// Tries something in the kernel until it stops throwing.

import { onAbort } from "../abort.js";
import { setLimit } from "../clock.js";
import { demand, unmetExpectation } from "./errors.js";

/** @typedef {{ timeout?: number, timeoutMs?: number, intervals?: number[], signal?: AbortSignal }} PollOptions */

export const DEFAULT_TIMEOUT_MS = 5000;
const DEFAULT_INTERVALS_MS = [20, 50, 100, 250, 500];

/** @param {PollOptions | undefined} options */
export function timeoutIn(options) {
  const timeout = options?.timeout ?? options?.timeoutMs;
  demand(
    timeout === undefined || (typeof timeout === "number" && timeout >= 0),
    "a timeout is a number of milliseconds",
    timeout,
  );
  return timeout;
}

/**
 * @param {() => Promise<string | undefined>} attempt Gives what is still wrong, if anything. A throw ends the polling.
 * @param {{ call: string, timeout: number, intervals?: number[], signal?: AbortSignal, looksOnce?: boolean }} options
 *   A `timeout` of 0 is none. With `looksOnce`, it starts when the first attempt has ended.
 */
export async function pollUntilMet(attempt, { call, timeout, intervals = DEFAULT_INTERVALS_MS, signal, looksOnce }) {
  let complaint = looksOnce && !signal?.aborted ? await attempt() : "the function never returned";
  if (complaint === undefined) return;
  let expired = false;
  let lift = () => {};
  let pause;
  const { promise: expiry, reject } = Promise.withResolvers();
  const stopListening = onAbort(call, signal, reject);
  if (timeout !== 0 && timeout !== Infinity) {
    lift = setLimit(timeout, () => {
      reject(unmetExpectation(`${call}: ${complaint} (Timeout ${timeout}ms exceeded)`, { timedOut: true }));
    });
  }
  const keepTrying = async () => {
    for (let round = 0; ; round++) {
      const latest = await attempt();
      if (latest === undefined || expired) return;
      complaint = latest;
      await new Promise((resolve) => (pause = setTimeout(resolve, intervals[round] ?? intervals.at(-1))));
    }
  };
  try {
    await Promise.race([keepTrying(), expiry]);
  } finally {
    expired = true;
    lift();
    stopListening();
    clearTimeout(pause);
  }
}
