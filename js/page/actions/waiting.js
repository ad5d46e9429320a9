// Waits in the page until a call that was not ready is worth making again.

import { pauseFor, runAfter } from "./clock.js";
import { recheck } from "./recheck.js";
import { EVERY_MUTATION } from "./activity.js";

/** @import { Blocked } from "../protocol.d.ts" */

/** Covers what no observer reports: properties, style sheets, shadow trees, layout. */
const UNSEEN_CHANGE_MS = 16;
/** Recording mutations slows a page that makes this many at a time, so it is left unobserved for a while. */
const BUSY_BATCH_SIZE = 100;
const BUSY_PAGE_REST_MS = 2000;
/** A wait ends by itself, since its driver may have died. */
const LONGEST_WAIT_MS = 5000;
/** How stale the driver's description of a problem may get. A cell that is stopped reports that description. */
const OLDEST_WORDING_MS = 2000;

let unobservedUntil = 0;
/** @type {Set<number>} */
export const activeWaits = new Set();

/**
 * Says whether it has ended by itself, with the call still blocked.
 * @param {[number, Blocked]} wait
 */
export async function waitWhileBlocked([id, blocked]) {
  const start = performance.now();
  let [pollRest, mutationRest] = [0, 0];
  let layout;
  let isCleared;
  activeWaits.add(id);
  for (;;) {
    const hasMutated = await nextChange(pollRest, mutationRest);
    if (!activeWaits.has(id)) return false;
    const checkedAt = performance.now();
    const checking = recheck(blocked);
    // Resting for twice as long as a check takes leaves a large page most of its own time.
    pollRest = Math.min(2 * (performance.now() - checkedAt), 200);
    mutationRest = hasMutated ? pollRest : 0;
    const found = await checking;
    layout ??= found?.layout;
    const limit = found?.message === blocked.problem.message ? LONGEST_WAIT_MS : OLDEST_WORDING_MS;
    isCleared = !found || found.layout !== layout;
    if (isCleared || checkedAt - start > (found?.retryAfter ?? limit)) break;
  }
  activeWaits.delete(id);
  return !isCleared;
}

/**
 * Gives the first truthy answer, or the last one when the time is up.
 * @template T
 * @param {() => T} look
 * @param {number} milliseconds
 */
export async function pollUntil(look, milliseconds) {
  const end = performance.now() + milliseconds;
  let found;
  while (!(found = look()) && performance.now() < end) await nextChange();
  return found;
}

/**
 * Resolves when the page may have changed, and says whether it was seen to.
 * @param {number} pollRest The least time to wait if nothing is seen.
 * @param {number} mutationRest The least time to wait if something is.
 * @returns {Promise<boolean>}
 */
export async function nextChange(pollRest = 0, mutationRest = 0) {
  const rested = pauseFor(mutationRest);
  const hasMutated = await new Promise((resolve) => {
    const wake = (/** @type {boolean} */ isSeen) => (observer.disconnect(), resolve(isSeen));
    const observer = new MutationObserver((records) => {
      if (records.length > BUSY_BATCH_SIZE) unobservedUntil = performance.now() + BUSY_PAGE_REST_MS;
      wake(true);
    });
    if (performance.now() >= unobservedUntil) observer.observe(document, EVERY_MUTATION);
    runAfter(Math.max(UNSEEN_CHANGE_MS, pollRest), () => wake(false));
  });
  await rested;
  return hasMutated;
}
