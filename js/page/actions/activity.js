// Watches for signs that something is driving the page, so that an action on a calm page need not wait for frames.
// It watches only while actions keep coming, and gives up on a page that changes a lot.

import { pageScheduling, runAfter, runInNextFrame } from "./clock.js";

/** A little over one frame, and over the tick of a timer that imitates frames. */
export const ONE_TICK_MS = 21;
/** Changes that come further apart than this are jumps, not movement. */
export const SLOWEST_TICK_MS = 110;
export const EVERY_MUTATION = { subtree: true, childList: true, attributes: true, characterData: true };

const WATCH_IDLE_MS = 2000;
const MOST_RECORDS_PER_ACTION = 500;
const ACTIVITY_EVENTS = ["scroll", "load"];
const INPUT_EVENT_TYPE = /^(pointer|mouse|key|touch|focus|composition)|click$|^(blur|(before)?input|change|submit)$/;

/**
 * @typedef {object} Watch
 * @property {MutationObserver} mutations
 * @property {PerformanceObserver} shifts
 * @property {Set<Node>} roots
 * @property {number} records Since the last action.
 * @property {number} neededAt
 * @property {number} [pausedAt]
 */

/** @type {Watch | undefined} */
let activityWatch;
/** Giving up on a busy page does not reset this: that page is known to tick quickly. */
let watchedSince = Infinity;
let activeUntil = 0;
let awaitsFrame = false;
let ownScrollPending = false;
/** @type {WeakMap<Node, { at: number, previousAt: number }>} */
const restylings = new WeakMap();

/**
 * Starts watching, or goes on with it.
 * @param {Node[]} shadowRoots Trees that the document's observer cannot see into.
 */
export function watchActivity(shadowRoots = []) {
  const watch = (activityWatch ??= startWatch());
  const now = performance.now();
  watchedSince = Math.min(watchedSince, now);
  if (watch.pausedAt !== undefined && now - watch.pausedAt > SLOWEST_TICK_MS) markActiveFor(ONE_TICK_MS);
  for (const root of [document, ...shadowRoots]) {
    if (!watch.roots.has(root)) markActiveFor(ONE_TICK_MS);
    watch.roots.add(root);
  }
  // Every time, since `document.open()` removes listeners.
  for (const root of watch.roots) {
    watch.mutations.observe(root, EVERY_MUTATION);
    for (const type of ACTIVITY_EVENTS) root.addEventListener(type, noteActivityEvent, true);
  }
  addEventListener("resize", noteActivityEvent);
  Object.assign(watch, { records: 0, neededAt: now, pausedAt: undefined });
}

/** Stops observing until the next `watchActivity`, so that the page's response to a click is not slowed. */
export function pauseActivityWatch() {
  if (!activityWatch) return;
  activityWatch.mutations.disconnect();
  activityWatch.pausedAt ??= performance.now();
}

/** Whether anything but our own input has lately changed the page, or has been scheduled by it. */
export function isActive() {
  const { frameAt, timerAt } = pageScheduling();
  const left = Math.max(frameAt, timerAt) + ONE_TICK_MS - performance.now();
  if (left > 0) markActiveFor(left);
  return !activityWatch || awaitsFrame || performance.now() < activeUntil;
}

/** For how many milliseconds the page has been watched. */
export function timeWatched() {
  return performance.now() - watchedSince;
}

/**
 * Whether a script keeps setting the element's inline style.
 * @param {Element} element
 */
export function isBeingRestyled(element) {
  const times = restylings.get(element);
  return times !== undefined && performance.now() - times.previousAt < 2 * SLOWEST_TICK_MS;
}

/** The scroll events of the next frame are our own doing. */
export function excuseOwnScroll() {
  ownScrollPending = true;
  runInNextFrame(() => (ownScrollPending = false));
}

/** @returns {Watch} */
function startWatch() {
  const shifts = new PerformanceObserver((list) => {
    if (list.getEntries().some((shift) => !Reflect.get(shift, "hadRecentInput"))) markActiveFor(SLOWEST_TICK_MS);
  });
  shifts.observe({ type: "layout-shift" });
  const watch = { mutations: new MutationObserver(noteMutations), shifts, roots: new Set(), records: 0, neededAt: 0 };
  const stopIfIdle = () => {
    if (activityWatch !== watch) return;
    const left = watch.neededAt + WATCH_IDLE_MS - performance.now();
    if (left > 0) return runAfter(left, stopIfIdle);
    stopWatch(watch);
    watchedSince = Infinity;
  };
  runAfter(WATCH_IDLE_MS, stopIfIdle);
  return watch;
}

/** @param {Watch} watch */
function stopWatch(watch) {
  watch.mutations.disconnect();
  watch.shifts.disconnect();
  for (const root of watch.roots) {
    for (const type of ACTIVITY_EVENTS) root.removeEventListener(type, noteActivityEvent, true);
  }
  removeEventListener("resize", noteActivityEvent);
  activityWatch = undefined;
}

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  if (!activityWatch) return;
  activityWatch.records += records.length;
  if (activityWatch.records > MOST_RECORDS_PER_ACTION) return stopWatch(activityWatch);
  // A handler's answer to input happens once. Movement needs a timer, a frame or an animation, and those are seen.
  if (INPUT_EVENT_TYPE.test(window.event?.type ?? "")) return;
  markActiveFor(SLOWEST_TICK_MS);
  const at = performance.now();
  const restyled = records.filter((record) => record.attributeName === "style").map((record) => record.target);
  for (const target of new Set(restyled)) {
    restylings.set(target, { at, previousAt: restylings.get(target)?.at ?? -Infinity });
  }
}

/** @param {Event} event */
function noteActivityEvent(event) {
  if (event.type !== "scroll" || !ownScrollPending) markActiveFor(SLOWEST_TICK_MS);
}

/**
 * Time alone does not prove calm, since a stalled page shows no signs: a frame must pass too.
 * @param {number} milliseconds
 */
function markActiveFor(milliseconds) {
  activeUntil = Math.max(activeUntil, performance.now() + milliseconds);
  if (awaitsFrame) return;
  awaitsFrame = true;
  runInNextFrame(() => (awaitsFrame = false));
}
