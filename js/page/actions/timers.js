// Whether the page has answered our actions by setting a timer. Its length cannot be known from this world.

import { countPageTimers, dueTimersRun, nextFrameOrGiveUp, pageScheduling, pauseFor } from "./clock.js";

/** Actions that come closer than this are one chain. `ops/src/tab/effects.rs` has the same value. */
const DEBOUNCE_MS = 2100;

let lastActionAt = -Infinity;
let timersBeforeChain = 0;

/** Call before the page receives an action. */
export function noteAction() {
  const now = performance.now();
  if (now - lastActionAt > DEBOUNCE_MS) timersBeforeChain = countPageTimers();
  lastActionAt = now;
}

/** What `countPageTimers` gave as the last actions began. */
export function timersBeforeActions() {
  return timersBeforeChain;
}

/** Answers once the page has run the tasks, the frame and the timers that are due. */
export async function hasSetTimers() {
  await pauseFor(0);
  if (pageScheduling().frameAt >= lastActionAt) await nextFrameOrGiveUp();
  if (countPageTimers() === timersBeforeChain) return false;
  await dueTimersRun();
  return true;
}
