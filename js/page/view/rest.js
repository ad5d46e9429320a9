// Waits until the page has drawn what the last action or load has led to. The driver waits for the requests.

import { countPageTimers, dueTimersRun, nextFrameOrGiveUp, pageScheduling, pauseFor } from "../actions/clock.js";
import { EVERY_MUTATION } from "../actions/activity.js";
import { timersBeforeActions } from "../actions/timers.js";
import { isBusy } from "./busy.js";

/** @import { Rest } from "../protocol.d.ts" */

/** The lengths of timers cannot be seen, so those that input has set get the usual ones: a debounce, or a fade. */
const AFTER_TYPING_MS = 550;
const AFTER_CLICK_MS = 350;
/** A page that has set timers is at rest once it has not changed for this long. */
const QUIET_MS = 100;
/** Changes that come later than this after the last step are the page's own business. */
const LONGEST_UNREST_MS = 1100;
/** A node that changes more often is a clock, a log or an animation. */
const CHANGES_OF_A_NODE = 2;
const LONGEST_TRANSITION_MS = 400;
const ONLY_FOR_SHOW = /color|shadow|background|border|outline|fill|stroke|filter/;

let timersAtRest = 0;
let restedAt = 0;
/** The driver asks again whenever a request comes or goes, and then no longer waits for the earlier answer. */
let lastCall = 0;

/**
 * @param {Rest} rest
 * @returns {Promise<boolean>} Whether the page has set timers, which may still lead to more.
 */
export async function comeToRest({ sinceInput, sinceStep, isFetching, limit }) {
  const [start, call] = [performance.now(), ++lastCall];
  const isRecent = sinceStep < LONGEST_UNREST_MS;
  await queuedTasksRun();
  const wantsFrames = isRecent && pageScheduling().frameAt > restedAt;
  const isDrawing = wantsFrames && (await isAtWorkInNextFrame());
  const transitionTime = isRecent ? transitionsLeft() : 0;
  await pauseUntil(performance.now() + transitionTime);
  const hasTimers = countPageTimers() > Math.max(timersAtRest, timersBeforeActions());
  if (hasTimers || wantsFrames || isFetching) {
    const debounce = document.activeElement?.matches(":read-write") ? AFTER_TYPING_MS : AFTER_CLICK_MS;
    const earliest = hasTimers && sinceInput !== null ? start - sinceInput + debounce : start;
    // Frames that have run out lead to nothing more. Input may also have set off work that leaves no sign.
    const followsInput = (sinceInput ?? Infinity) < LONGEST_UNREST_MS;
    const mayGoOn = hasTimers || isFetching || isDrawing || transitionTime > 0 || followsInput;
    if (mayGoOn) await quietBetween(earliest, start - sinceStep + LONGEST_UNREST_MS);
    while (call === lastCall && performance.now() < start + limit && isBusy(isFetching)) {
      await pauseFor(QUIET_MS);
      if (!isBusy(isFetching)) await quietBetween(start, performance.now() + LONGEST_UNREST_MS);
    }
  }
  return hasTimers;
}

/** Call as the page is read: what it has scheduled so far is no effect of a later action. */
export function noteLook() {
  pageScheduling();
  [timersAtRest, restedAt] = [countPageTimers(), performance.now()];
}

/** Frameworks draw in tasks of their own, which are no timers. A page may never run out of them. */
function queuedTasksRun() {
  return Promise.race([scheduler.postTask(() => {}, { priority: "background" }), pauseFor(QUIET_MS)]);
}

/** Lets a frame pass, and says whether the page has changed meanwhile or has asked for another. */
async function isAtWorkInNextFrame() {
  const lastAskedAt = pageScheduling().frameAt;
  let hasChanged = false;
  const observer = new MutationObserver(() => (hasChanged = true));
  observer.observe(document, EVERY_MUTATION);
  const hasCome = await nextFrameOrGiveUp();
  await queuedTasksRun();
  observer.disconnect();
  return hasChanged || !hasCome || pageScheduling().frameAt > lastAskedAt;
}

/** Until the short transitions have ended that may show or hide something. */
function transitionsLeft() {
  const timesLeft = document.getAnimations().map((animation) => {
    const isForShow = animation instanceof CSSTransition && ONLY_FOR_SHOW.test(animation.transitionProperty);
    if (isForShow || animation.playState !== "running") return 0;
    const left = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
    // Its end is announced in the next frame.
    return left <= LONGEST_TRANSITION_MS ? left + 20 : 0;
  });
  return timesLeft.reduce((longest, left) => Math.max(longest, left), 0);
}

/** @param {number} time */
async function pauseUntil(time) {
  if (time > performance.now()) await pauseFor(time - performance.now());
}

/** @param {number} earliest @param {number} latest */
async function quietBetween(earliest, latest) {
  let changedAt = performance.now();
  /** @type {Map<Node, number>} */
  const changes = new Map();
  const observer = new MutationObserver((records) => {
    for (const target of new Set(records.map((record) => record.target))) {
      const count = (changes.get(target) ?? 0) + 1;
      changes.set(target, count);
      if (count <= CHANGES_OF_A_NODE) changedAt = performance.now();
    }
  });
  observer.observe(document, EVERY_MUTATION);
  const end = () => Math.max(earliest, Math.min(changedAt + QUIET_MS, latest));
  while (end() > performance.now()) {
    await pauseUntil(end());
    await dueTimersRun();
  }
  observer.disconnect();
}
