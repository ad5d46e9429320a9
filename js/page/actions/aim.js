// Finds the point at which a pointer reaches an element, and guards the gesture that follows.

import { focusedElement } from "../aria/secrets.js";
import { isElementNode, styleOf } from "../dom.js";
import { nextFrameOrGiveUp } from "./clock.js";
import {
  borderBoxOf,
  centerOf,
  fragmentsOf,
  holdsPoint,
  isSameRect,
  layoutChainOf,
  overlapOf,
  shadowRootsAround,
  viewportRect,
} from "./geometry.js";
import { armGuard } from "./guard.js";
import { coverInPath, pathAtPoint } from "./hit-test.js";
import { alignInView, placementsFor, revealIfNeeded, revealPoint, scrollRangesAround } from "./scrolling.js";
import { STILL_MOVING, standsStill } from "./stillness.js";
import { isActive } from "./activity.js";
import { HIDDEN_PROBLEM, elementFor, needsOf, obstacleTo, receiverFor } from "./targets.js";

/** @import { LastingProblem, Operation, Point, Problem, Reply } from "../protocol.d.ts" */
/** @typedef {Extract<Operation, { op: "aim" }>} AimOperation */
/** @typedef {{ point: Point } | { problem: Problem }} Sighting */

/** @type {Problem} */
export const OUTSIDE_VIEWPORT = { code: "outside-viewport", message: "is outside of the viewport" };

/** How long a sticky bar gets to hide after a scroll, before the next placement is tried. */
const PLACEMENT_REST_MS = 300;
const COVERED_RETRY_MS = 2000;

/**
 * @param {Node} node
 * @param {AimOperation} operation
 * @returns {Promise<Reply>}
 */
export async function aimAt(node, operation) {
  const { force, gesture, trial } = operation;
  if (force && fragmentsOf(node).length === 0) return { failed: HIDDEN_PROBLEM };
  const obstacle = force ? undefined : await obstacleOnceStill(node, needsOf(operation, node));
  if (obstacle) return { notReady: obstacle };

  const boxBefore = borderBoxOf(node);
  const sighting = scrollUntilSighted(node, operation);
  const box = borderBoxOf(node);
  // The frames around this one scroll along, each in its own process and time.
  if (window !== window.top && !isSameRect(boxBefore, box)) await nextFrameOrGiveUp();
  if ("problem" in sighting) return force ? { failed: sighting.problem } : { notReady: sighting.problem };
  const judge = force ? () => undefined : judgeOfArrival(node, box, operation);
  if (gesture) armGuard({ gesture, trial, judge, hasSlipped: judgeOfRelease(node, sighting.point) });
  return { done: sighting.point };
}

/**
 * A press takes the focus from a field, whose validation message may then push the element away. Other elements that
 * move or are covered on a press, such as menus, have acted on it.
 * @param {Node} node
 * @param {Point} point
 */
function judgeOfRelease(node, point) {
  const field = focusedElement();
  return (/** @type {Element[]} */ path) => {
    const hasLeftField = field instanceof HTMLElement && field.matches(":read-write") && focusedElement() !== field;
    if (!hasLeftField || !coverInPath(receiverFor(node), path)) return false;
    const fragments = fragmentsOf(node).filter(isTargetSized);
    return fragments.length > 0 && !fragments.some((fragment) => holdsPoint(fragment, point));
  };
}

/**
 * @param {Node} node
 * @param {Parameters<typeof obstacleTo>[1]} needs
 * @param {Parameters<typeof standsStill>[1]} [options]
 */
export async function obstacleOnceStill(node, needs, options) {
  const obstacle = obstacleTo(node, needs);
  if (obstacle) return obstacle;
  const still = await standsStill(elementFor(node), options);
  return obstacleTo(node, needs) ?? (still ? undefined : STILL_MOVING);
}

/**
 * What keeps the pointer from a node where it is now. Scrolling may get round that once the layout differs.
 * @param {Node} node
 * @param {AimOperation} operation
 * @returns {LastingProblem | undefined}
 */
export function obstacleInSight(node, { position, attempt }) {
  const sighting = sight(node, position, false);
  if ("point" in sighting) return undefined;
  const [box, viewport, element] = [borderBoxOf(node), viewportRect(), elementFor(node)];
  const chain = layoutChainOf(element);
  const point = position ? pointAtPosition(node, position) : centerOf(overlapOf(box, viewport));
  const cover = pathAtPoint(point, element).findLast((it) => !chain.includes(it));
  const coverBox = cover && overlapOf(borderBoxOf(cover), viewport);
  const ranges = scrollRangesAround(element);
  const mayBeBar = coverBox && !isSameRect(coverBox, viewport) && ranges.some((range) => range > 0);
  const retryAfter = mayBeBar && attempt < 2 ? PLACEMENT_REST_MS : COVERED_RETRY_MS;
  return { ...sighting.problem, layout: JSON.stringify([box, coverBox, ranges]), retryAfter };
}

/**
 * Scrolls no more than it must.
 * @param {Node} node
 * @param {AimOperation} operation
 * @returns {Sighting}
 */
function scrollUntilSighted(node, { position, force, noScroll, attempt }) {
  if (noScroll) return sight(node, position, force);
  const locate = () =>
    position ? pointAtPosition(node, position) : centerOf(fragmentsOf(node).find(isTargetSized) ?? borderBoxOf(node));
  const showPoint = (/** @type {number | undefined} */ fraction = undefined) =>
    revealPoint(elementFor(node), locate, fraction);
  const dodges = (force ? [] : placementsFor(attempt)).map(({ alignment, fraction }) =>
    position ? () => showPoint(fraction) : () => alignInView(node, alignment),
  );

  const box = borderBoxOf(node);
  let sighting = sight(node, position, false);
  if ("point" in sighting && (position || isSameRect(overlapOf(box, viewportRect()), box))) return sighting;
  for (const scroll of [() => revealIfNeeded(node), showPoint, ...dodges]) {
    scroll();
    sighting = sight(node, position, false);
    if ("point" in sighting) return sighting;
  }
  return force ? sight(node, position, true) : sighting;
}

/**
 * @param {Node} node
 * @param {Point | undefined} position
 * @param {boolean} evenIfCovered
 * @returns {Sighting}
 */
function sight(node, position, evenIfCovered) {
  const viewport = viewportRect();
  const candidates = position
    ? [pointAtPosition(node, position)].filter((point) => holdsPoint(viewport, point))
    : fragmentsOf(node)
        .map((fragment) => overlapOf(fragment, viewport))
        .filter(isTargetSized)
        .map(centerOf);
  const receiver = receiverFor(node);
  let firstCover;
  for (const point of candidates) {
    const cover = evenIfCovered ? undefined : coverInPath(receiver, pathAtPoint(point, receiver));
    if (!cover) return { point };
    firstCover ??= cover;
  }
  return { problem: firstCover ?? OUTSIDE_VIEWPORT };
}

/** @param {DOMRect} rect */
function isTargetSized({ width, height }) {
  return width * height > 0.99;
}

/**
 * @param {Node} node
 * @param {Point} position From the corner of the padding box.
 */
function pointAtPosition(node, position) {
  const box = borderBoxOf(node);
  const style = isElementNode(node) ? styleOf(node) : undefined;
  return {
    x: box.x + parseFloat(style?.borderLeftWidth ?? "0") + position.x,
    y: box.y + parseFloat(style?.borderTopWidth ?? "0") + position.y,
  };
}

/**
 * @param {Node} node
 * @param {DOMRect} aimedBox
 * @param {AimOperation} operation
 * @returns {Parameters<typeof armGuard>[0]["judge"]}
 */
function judgeOfArrival(node, aimedBox, { enabled, gesture }) {
  const receiver = receiverFor(node);
  const hiddenFromEvents = shadowRootsAround(layoutChainOf(receiver)).some((root) => root.mode === "closed");
  return (path, point) => {
    const cover = coverInPath(receiver, hiddenFromEvents ? pathAtPoint(point, receiver) : path);
    // By now the page has answered the pointer's arrival, and a hover is done whatever that answer was.
    if (gesture === "hover") return cover;
    // On a calm page, a box that differs is only the element's hover style.
    const moving = !isSameRect(aimedBox, borderBoxOf(node)) && isActive();
    return obstacleTo(node, { enabled }) ?? cover ?? (moving ? STILL_MOVING : undefined);
  };
}
