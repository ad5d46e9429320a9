// Carries points from a child frame's viewport into this one.

import { Failure, styleOf, unclobbered } from "../dom.js";
import { nodeById } from "../nodes.js";
import { obstacleOnceStill } from "./aim.js";
import { nextFrameOrGiveUp } from "./clock.js";
import { borderBoxOf, centerOf, holdsPoint, isSameRect, layoutChainOf, viewportRect } from "./geometry.js";
import { armGuard } from "./guard.js";
import { OUTSIDE_VIEWPORT, coverInPath, pathAtPoint } from "./hit-test.js";
import { placementsFor, revealPoint } from "./scrolling.js";
import { STILL_MOVING } from "./stillness.js";

/** @import { Engine, NodeId, Point, Problem, Reply } from "../protocol.d.ts" */

/** @type {WeakMap<Element, DOMRect>} Where each owner was when it was last seen to be drawn. */
const drawnOwnerBoxes = new WeakMap();
/** @type {WeakSet<Element>} Owners that got a press which was meant for their frame. */
const bypassedOwners = new WeakSet();

/** @param {NodeId} id */
export function frameOwnerById(id) {
  const owner = nodeById(id);
  if (!(owner instanceof Element) || !owner.isConnected)
    throw new Failure("detached", "is in a frame that was detached");
  return owner;
}

/**
 * No API gives an element's transform to the viewport. Its linear part is the product of its ancestors', and its
 * offset follows from the middle of the border box, which any such transform takes to the middle of the bounding box.
 * @param {Element} owner
 */
export function matrixOfFrame(owner) {
  const style = styleOf(owner);
  const inset = (/** @type {string} */ side) =>
    parseFloat(style.getPropertyValue(`border-${side}-width`)) + parseFloat(style.getPropertyValue(`padding-${side}`));
  const outerSize = (/** @type {string} */ size, /** @type {number} */ insets) =>
    (parseFloat(size) || 0) + (style.boxSizing === "border-box" ? 0 : insets);
  const width = outerSize(style.width, inset("left") + inset("right"));
  const height = outerSize(style.height, inset("top") + inset("bottom"));
  const middle = centerOf(borderBoxOf(owner));
  return new DOMMatrix()
    .translate(middle.x, middle.y)
    .multiply(linearTransformOf(owner))
    .scale(owner.currentCSSZoom)
    .translate(inset("left") - width / 2 || 0, inset("top") - height / 2 || 0);
}

/**
 * @param {Parameters<Engine["aimThrough"]>[0]} call
 * @returns {Promise<Reply<Point>>}
 */
export async function aimThroughFrame({ owner: id, point, gesture, force, noScroll, attempt }) {
  const owner = frameOwnerById(id);
  const locate = () => {
    const { x, y } = matrixOfFrame(owner).transformPoint(point);
    return { x, y };
  };
  const cover = () =>
    holdsPoint(viewportRect(), locate()) ? coverInPath(owner, pathAtPoint(locate(), owner)) : OUTSIDE_VIEWPORT;
  if (!noScroll && cover()) revealPoint(owner, locate);
  for (const { fraction } of force || noScroll ? [] : placementsFor(attempt)) {
    if (cover()) revealPoint(owner, locate, fraction);
  }

  // The browser routes input to a frame by where it was last drawn, so one that has moved must be drawn first.
  if (bypassedOwners.delete(owner)) await redraw(owner);
  const drawnBox = drawnOwnerBoxes.get(owner);
  const thorough = !drawnBox || !isSameRect(drawnBox, borderBoxOf(owner));
  const obstacle = await obstacleOnceStill(owner, { visible: true }, { thorough });
  if (obstacle && !force) return { notReady: inFrameThat(obstacle) };
  drawnOwnerBoxes.set(owner, borderBoxOf(owner));

  const problem = cover();
  if (force && problem === OUTSIDE_VIEWPORT) return { failed: inFrameThat(problem) };
  if (!force && problem) return { notReady: inFrameThat(problem) };
  if (gesture && !force) {
    // On its way in, the pointer is reported over the owner. A press on the owner has missed the frame.
    const onOwner = gesture === "hover" ? undefined : STILL_MOVING;
    const judge = (/** @type {Element[]} */ path) => {
      const miss = coverInPath(owner, path) ?? onOwner;
      if (miss === STILL_MOVING) bypassedOwners.add(owner);
      return miss && inFrameThat(miss);
    };
    armGuard({ gesture, judge });
  }
  return { done: locate() };
}

/**
 * After nested frames scroll together, the browser may route input by stale hit-test data until the owner moves.
 * @param {Element} owner
 */
async function redraw(owner) {
  const nudge = unclobbered(owner).animate({ translate: ["0 .01px", "0 .01px"] }, { composite: "add", fill: "both" });
  await nextFrameOrGiveUp();
  await nextFrameOrGiveUp();
  nudge.cancel();
  drawnOwnerBoxes.delete(owner);
}

/**
 * @param {Problem} problem
 * @returns {Problem}
 */
function inFrameThat({ code, message }) {
  return { code, message: `is in a frame that ${message}` };
}

/** @param {Element} element */
function linearTransformOf(element) {
  let total = new DOMMatrix();
  for (const link of layoutChainOf(element)) {
    const toScreen = link instanceof SVGGraphicsElement ? link.getScreenCTM() : null;
    if (toScreen) return linearPartOf(toScreen).multiply(total);
    const style = styleOf(link);
    const transformable = link === element || !["inline", "contents"].includes(style.display);
    if (transformable) total = linearPartOf(ownTransformOf(style)).multiply(total);
    // The top layer escapes its ancestors' transforms.
    if (unclobbered(link).matches(":modal, :popover-open")) break;
  }
  return total;
}

/** @param {CSSStyleDeclaration} style */
function ownTransformOf({ rotate, scale, transform }) {
  const functions = [];
  if (rotate !== "none") {
    const parts = rotate.split(" ");
    const angle = parts.pop();
    functions.push(parts.length === 3 ? `rotate3d(${parts.join()},${angle})` : `rotate${parts.join("")}(${angle})`);
  }
  if (scale !== "none") functions.push(`scale(${scale.split(" ").slice(0, 2).join()})`);
  if (transform !== "none") functions.push(transform);
  return new DOMMatrix(functions.join(" "));
}

/** @param {DOMMatrix} matrix */
function linearPartOf({ a, b, c, d }) {
  return new DOMMatrix([a, b, c, d, 0, 0]);
}

/** A lazy frame loads only once it is near the screen. @param {Element} owner */
export function wakeLazyFrame(owner) {
  if (!(owner instanceof HTMLIFrameElement) || owner.loading !== "lazy" || !owner.src.startsWith("http")) return;
  if (owner.contentDocument?.URL === "about:blank") owner.scrollIntoView({ block: "nearest", behavior: "instant" });
}
