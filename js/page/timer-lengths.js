// Only the page's own world can see how long a timer is. This runs there first, and answers one question of the engine's.

import { observeCalls } from "./observe.js";

/** Its `detail` is "COUNT SPAN". It is cancelled if the page has set COUNT timers, and none is due within SPAN ms. */
export const TIMERS_QUESTION = "tabshell-timers";
const FEWEST_TO_SWEEP = 1000;

export function watchTimerLengths() {
  const now = performance.now.bind(performance);
  /** @type {Map<unknown, { setAt: number, length: number, repeats: boolean }>} */
  const pending = new Map();
  let [count, sweepAt] = [0, FEWEST_TO_SWEEP];

  function sweep() {
    const time = now();
    for (const [id, { setAt, length, repeats }] of pending) if (!repeats && setAt + length < time) pending.delete(id);
    sweepAt = FEWEST_TO_SWEEP + 2 * pending.size;
  }

  for (const repeats of [false, true]) {
    observeCalls(globalThis, repeats ? "clearInterval" : "clearTimeout", (given) => pending.delete(given[0]));
    observeCalls(globalThis, repeats ? "setInterval" : "setTimeout", (given, id) => {
      const length = given[1];
      // Reading an object's value again could run the page's code. A timer that is not counted makes the count wrong.
      if (typeof length === "function" || (typeof length === "object" && length !== null)) return;
      count++;
      pending.set(id, { setAt: now(), length: Math.max(/** @type {number} */ (length) | 0, 1), repeats });
      if (pending.size > sweepAt) sweep();
    });
  }

  // A timer may hand its work to these, which can take long and show nothing meanwhile.
  const giveUp = () => (count = NaN);
  observeCalls(IDBFactory.prototype, "open", giveUp);
  for (const name of ["deriveBits", "deriveKey", "generateKey"]) {
    if (isSecureContext) observeCalls(SubtleCrypto.prototype, name, giveUp);
  }

  addEventListener(TIMERS_QUESTION, (event) => {
    const [expected, span = 0] = `${/** @type {CustomEvent} */ (event).detail}`.split(" ").map(Number);
    sweep();
    const time = now();
    for (const { setAt, length } of pending.values()) if (length - ((time - setAt) % length) <= span) return;
    if (count === expected) event.preventDefault();
  });
}
