// Finds the point at which a pointer reaches an element, and guards the gesture that follows.

import { focusedElement } from "../aria/secrets.js";
import { styleOf, unclobbered } from "../dom.js";
import { nextFrameOrGiveUp } from "./clock.js";
import {
  borderBoxOf,
  centerOf,
  fragmentsOf,
  holdsPoint,
  isSameRect,
  layoutChainOf,
  overlapOf,
  pointAtPosition,
  shadowRootsAround,
  viewportRect,
} from "./geometry.js";
import { isCoveredByDrag, noteDragAim } from "./drag.js";
import { armGuard } from "./guard.js";
import { OUTSIDE_VIEWPORT, coverInPath, pathAtPoint } from "./hit-test.js";
import { routineClickOn } from "./routine.js";
import { alignInView, placementsFor, revealIfNeeded, revealPoint, scrollRangesAround } from "./scrolling.js";
import { STILL_MOVING, standsStill } from "./stillness.js";
import { isActive } from "./activity.js";
import { hasNoSurface, surfacesOf } from "./surface.js";
import { controlFor, elementFor, hiddenProblemOf, needsOf, obstacleTo, receiverFor } from "./targets.js";
import { isInert } from "./text-entry.js";
import { typingSettled } from "./timers.js";

/** @import { LastingProblem, Operation, Point, Problem, Reply } from "../protocol.d.ts" */
/** @typedef {Extract<Operation, { op: "aim" }>} AimOperation */
/** @typedef {{ point: Point } | { problem: Problem }} Sighting */

/** @type {Problem} */
const UNREACHABLE_PROBLEM = {
  code: "unreachable",
  message: "is only for keyboards and screen readers: no pointer can reach it",
};
/** @type {Problem} */
const REUSED_PROBLEM = { code: "detached", message: "now stands for another item" };
/** A click on anything else may send off what was typed. */
const NEVER_SUBMITTING = `select, textarea, input:not([type=submit], [type=button], [type=image]), :read-write,
  [role=checkbox], [role=radio], [role=switch], [role=combobox], [role=option]`;
/** How far in from its ends a label is tried, when a link or a button lies in its middle. */
const EDGE_INSET = 8;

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
  if (force && fragmentsOf(node).length === 0) return { failed: hiddenProblemOf(node) };
  if (gesture && gesture !== "hover" && !trial && maySubmit(node)) await typingSettled();
  const obstacle = force ? undefined : await obstacleOnceStill(node, needsOf(operation, node));
  if (obstacle) return { notReady: obstacle };

  const boxBefore = borderBoxOf(node);
  const sighting = firstSighting(node, operation, (surface) => scrollUntilSighted(node, surface, operation));
  const box = borderBoxOf(node);
  // The frames around this one scroll along, each in its own process and time.
  if (window !== window.top && !isSameRect(boxBefore, box)) await nextFrameOrGiveUp();
  if ("problem" in sighting) {
    if (gesture && isOnlyForKeys(node)) return { failed: UNREACHABLE_PROBLEM };
    return force ? { failed: sighting.problem } : { notReady: sighting.problem };
  }
  const judge = force ? () => undefined : judgeOfArrival(node, box, operation);
  if (gesture) armGuard({ gesture, trial, judge, hasSlipped: judgeOfRelease(node, sighting.point) });
  else noteDragAim(sighting.point);
  return { done: sighting.point };
}

/** @param {Node} node */
function maySubmit(node) {
  return !routineClickOn(node) && !unclobbered(controlFor(node)).matches(NEVER_SUBMITTING);
}

/** A dialog or an overlay stops a keyboard's user too. @param {Node} node */
function isOnlyForKeys(node) {
  if (!hasNoSurface(node)) return false;
  const element = elementFor(node);
  const chain = layoutChainOf(element);
  const others = pathAtPoint(centerOf(borderBoxOf(node)), element).filter((it) => !chain.includes(it));
  const modals = [...unclobbered(document).querySelectorAll("[aria-modal=true]")].filter((it) => it.checkVisibility());
  const isOutsideModal = modals.length > 0 && !modals.some((modal) => chain.includes(modal));
  return !isInert(element) && !isOutsideModal && !others.some((it) => styleOf(it).position === "fixed");
}

/**
 * The point on the first surface that has one, or else the first surface's problem.
 * @param {Node} node
 * @param {{ position?: Point }} operation A position counts from the node itself.
 * @param {(surface: Node) => Sighting} look
 */
function firstSighting(node, { position }, look) {
  /** @type {Sighting | undefined} */
  let first;
  for (const surface of position ? [node] : surfacesOf(node)) {
    const sighting = look(surface);
    if ("point" in sighting) return sighting;
    first ??= sighting;
  }
  return /** @type {Sighting} */ (first);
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
 * @param {{ position?: Point, attempt: number }} operation
 * @returns {LastingProblem | undefined}
 */
export function obstacleInSight(node, { position, attempt }) {
  const sighting = firstSighting(node, { position }, (surface) => sight(node, surface, position, false));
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
 * @param {Node} surface
 * @param {AimOperation} operation
 * @returns {Sighting}
 */
function scrollUntilSighted(node, surface, { position, force, noScroll, attempt }) {
  if (noScroll) return sight(node, surface, position, force);
  const locate = () =>
    position
      ? pointAtPosition(surface, position)
      : centerOf(fragmentsOf(surface).find(isTargetSized) ?? borderBoxOf(surface));
  const showPoint = (/** @type {number | undefined} */ fraction = undefined) =>
    revealPoint(elementFor(surface), locate, fraction);
  const dodges = (force ? [] : placementsFor(attempt)).map(({ alignment, fraction }) =>
    position ? () => showPoint(fraction) : () => alignInView(surface, alignment),
  );

  const box = borderBoxOf(surface);
  let sighting = sight(node, surface, position, false);
  if ("point" in sighting && (position || isSameRect(overlapOf(box, viewportRect()), box))) return sighting;
  for (const scroll of [() => revealIfNeeded(surface), showPoint, ...dodges]) {
    scroll();
    sighting = sight(node, surface, position, false);
    if ("point" in sighting) return sighting;
  }
  return force ? sight(node, surface, position, true) : sighting;
}

/**
 * @param {Node} node
 * @param {Node} surface
 * @param {Point | undefined} position
 * @param {boolean} evenIfCovered
 * @returns {Sighting}
 */
function sight(node, surface, position, evenIfCovered) {
  const viewport = viewportRect();
  const candidates = position
    ? [pointAtPosition(surface, position)].filter((point) => holdsPoint(viewport, point))
    : fragmentsOf(surface)
        .map((fragment) => overlapOf(fragment, viewport))
        .filter(isTargetSized)
        .flatMap((rect) => (surface === node ? centerOf(rect) : pointsAlong(rect)));
  const receiver = receiverFor(node);
  let firstCover;
  for (const point of candidates) {
    const path = pathAtPoint(point, receiver);
    const cover = evenIfCovered ? undefined : coverInPath(receiver, path);
    if (!cover || isCoveredByDrag(receiver, path)) return { point };
    firstCover ??= cover;
  }
  return { problem: firstCover ?? OUTSIDE_VIEWPORT };
}

/** @param {DOMRect} rect */
function pointsAlong(rect) {
  const [{ x, y }, inset] = [centerOf(rect), Math.min(EDGE_INSET, rect.width / 2)];
  return [x, rect.left + inset, rect.right - inset].map((x) => ({ x, y }));
}

/** @param {DOMRect} rect */
function isTargetSized({ width, height }) {
  return width * height > 0.99;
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
    if (routineClickOn(node)?.isRight() === false) return REUSED_PROBLEM;
    return obstacleTo(node, { enabled }) ?? cover ?? (moving ? STILL_MOVING : undefined);
  };
}
