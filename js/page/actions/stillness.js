// Whether an element is standing still. On a calm page that is known at once; otherwise its box is watched.

import { dueTimersRun, framePatience, nextFrameOrGiveUp, pageScheduling, pauseFor } from "./clock.js";
import { borderBoxOf, isSameRect, layoutChainOf, shadowRootsAround } from "./geometry.js";
import { ONE_TICK_MS, SLOWEST_TICK_MS, isBeingRestyled, isActive, timeWatched, watchActivity } from "./activity.js";

/** @import { Problem } from "../protocol.d.ts" */

/** @type {Problem} */
export const STILL_MOVING = { code: "moving", message: "is not stable: it keeps moving" };

/** After a wait this long the call may have timed out, so the element does not count as still. */
const STALE_WAIT_MS = 1500;
/** A page that has not been watched yet may have a timer that moves things thirty times a second. */
const FIRST_LOOK_MS = 35;
const SEEN_MOVING_MEMORY_MS = 1000;
const FRAMES_AWAITED_IN_STALL = 4;
const KEYFRAME_FIELD = /^(offset|computedOffset|easing|composite)$/;
const PAINT_PROPERTY = /color|opacity|shadow|background|filter|outline|radius|fill|stroke|visibility|clip|mask|zIndex/i;
const TRANSFORM_PROPERTY = /^(transform|translate|rotate|scale|perspective)/;

/** @type {WeakMap<Node, number>} */
const seenMovingAt = new WeakMap();
/** @type {WeakMap<Animation, number>} */
const stalledSince = new WeakMap();

/**
 * @param {Element} element
 * @param {{ thorough?: boolean }} options With `thorough`, watches for two frames even on a calm page.
 * @returns {Promise<boolean>}
 */
export async function standsStill(element, { thorough = false } = {}) {
  const chain = layoutChainOf(element);
  const shadowRoots = shadowRootsAround(chain);
  watchActivity(shadowRoots);
  const firstLook = FIRST_LOOK_MS - timeWatched();
  const animations = [document, ...shadowRoots]
    .flatMap((root) => root.getAnimations())
    .filter((animation) => mayMove(animation, chain));
  const movedLately = performance.now() - (seenMovingAt.get(element) ?? -Infinity) < SEEN_MOVING_MEMORY_MS;
  if (!isActive() && !thorough && !movedLately && animations.length === 0) return true;

  const still = await keepsItsBox(element, animations, () => {
    const { frameAt, timerAt } = pageScheduling();
    // A script's first frame often only notes the time, and an animation's only starts it.
    const frames = thorough || animations.length > 0 || performance.now() - frameAt < SLOWEST_TICK_MS ? 2 : 1;
    if (timerAt === -Infinity) return { frames, milliseconds: ONE_TICK_MS };
    const mayTickSlowly = movedLately || chain.some(isBeingRestyled);
    return { frames, milliseconds: mayTickSlowly ? SLOWEST_TICK_MS : Math.max(ONE_TICK_MS, firstLook) };
  });
  if (still) seenMovingAt.delete(element);
  else seenMovingAt.set(element, performance.now());
  return still;
}

/**
 * @param {Element} element
 * @param {Animation[]} animations
 * @param {() => { frames: number, milliseconds: number }} proofNeeded Asked again as more is learnt of the page.
 */
async function keepsItsBox(element, animations, proofNeeded) {
  const start = performance.now();
  const box = borderBoxOf(element);
  const times = animations.map((animation) => Number(animation.currentTime));
  let frames = 0;
  for (;;) {
    const needed = proofNeeded();
    const elapsed = performance.now() - start;
    if (elapsed > STALE_WAIT_MS) return false;
    if (frames < needed.frames) {
      if (!(await nextFrameOrGiveUp())) frames = Infinity;
      else if (elapsed > framePatience() || !animations.some((animation) => animation.pending)) frames++;
    } else if (elapsed < needed.milliseconds) await pauseFor(Math.min(needed.milliseconds - elapsed, ONE_TICK_MS));
    else break;
    if (!isSameRect(box, borderBoxOf(element))) return false;
  }
  await dueTimersRun();
  const stalled = animations.filter((animation, index) => hasStalled(animation, times[index]));
  return stalled.length === 0 && isSameRect(box, borderBoxOf(element));
}

/**
 * On a busy machine an animation's clock can stand still for several frames, at its start or after running ahead of
 * them. An unchanged box then proves nothing.
 * @param {Animation} animation
 * @param {number} timeBefore
 */
function hasStalled(animation, timeBefore) {
  const { playState, currentTime, playbackRate } = animation;
  const hasAdvanced = Math.abs(Number(currentTime) - timeBefore) >= (Math.abs(playbackRate) * ONE_TICK_MS) / 2;
  if (playState !== "running" || hasAdvanced) {
    stalledSince.delete(animation);
    return false;
  }
  const since = stalledSince.get(animation) ?? performance.now();
  stalledSince.set(animation, since);
  return performance.now() - since < FRAMES_AWAITED_IN_STALL * framePatience();
}

/**
 * @param {Animation} animation
 * @param {Element[]} chain An element and its ancestors.
 */
function mayMove({ playState, timeline, effect }, chain) {
  if (playState !== "running" || !(timeline instanceof DocumentTimeline)) return false;
  if (!(effect instanceof KeyframeEffect) || !effect.target) return false;
  const carriesElement = !effect.pseudoElement && chain.includes(effect.target);
  return effect
    .getKeyframes()
    .flatMap((keyframe) => Object.keys(keyframe))
    .filter((property) => !KEYFRAME_FIELD.test(property) && !PAINT_PROPERTY.test(property))
    .some((property) => carriesElement || !TRANSFORM_PROPERTY.test(property));
}
