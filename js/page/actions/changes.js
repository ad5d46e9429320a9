// When a call that was not ready is worth making again.

import { pauseFor, runAfter } from "./clock.js";
import { EVERY_MUTATION } from "./stirs.js";

/** Covers what no observer reports: properties, style sheets, shadow trees, layout. */
const UNSEEN_CHANGE_MS = 16;
/** Recording mutations slows a page that makes this many at a time, so it is left unobserved for a while. */
const BUSY_BATCH_SIZE = 100;
const BUSY_PAGE_REST_MS = 2000;

let unobservedUntil = 0;

/**
 * @param {number} lastRunCost Retries rest for twice this long, to leave a busy page most of its own time.
 * @returns {Promise<void>}
 */
export async function nextChange(lastRunCost) {
  const rested = pauseFor(Math.min(2 * lastRunCost, 200));
  await new Promise((resolve) => {
    const wake = () => resolve(observer.disconnect());
    const observer = new MutationObserver((records) => {
      if (records.length > BUSY_BATCH_SIZE) unobservedUntil = performance.now() + BUSY_PAGE_REST_MS;
      wake();
    });
    if (performance.now() >= unobservedUntil) observer.observe(document, EVERY_MUTATION);
    runAfter(UNSEEN_CHANGE_MS, wake);
  });
  await rested;
}
