// When a call that was not ready is worth making again.

import { pauseFor, runAfter } from "./clock.js";
import { EVERY_MUTATION } from "./stirs.js";

/** Covers what no observer reports: properties, style sheets, shadow trees, layout. */
const UNSEEN_CHANGE_MS = 16;

/**
 * @param {number} lastRunCost Retries rest for twice this long, to leave a busy page most of its own time.
 * @returns {Promise<void>}
 */
export async function nextChange(lastRunCost) {
  const rested = pauseFor(Math.min(2 * lastRunCost, 200));
  await new Promise((resolve) => {
    const wake = () => resolve(observer.disconnect());
    const observer = new MutationObserver(wake);
    observer.observe(document, EVERY_MUTATION);
    runAfter(UNSEEN_CHANGE_MS, wake);
  });
  await rested;
}
