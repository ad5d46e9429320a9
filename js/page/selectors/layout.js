// The geometry of `:above`, `:below`, `:left-of`, `:right-of` and `:near`.

import { memoized, unclobbered } from "../dom.js";

/** @import { Direction, LayoutPseudo } from "./css-parser.js" */

const DEFAULT_NEAR_PIXELS = 50;

const layoutBoxOf = memoized((/** @type {Element} */ element) => unclobbered(element).getBoundingClientRect());

/**
 * How far the element is from the closest anchor that it stands in this relation to, or `Infinity`.
 * @param {Element} element
 * @param {LayoutPseudo} relation
 * @param {Element[]} anchors
 */
export function layoutDistance(element, { direction, limit }, anchors) {
  const reach = limit ?? (direction === "near" ? DEFAULT_NEAR_PIXELS : Infinity);
  let closest = Infinity;
  for (const anchor of anchors) {
    if (anchor === element) continue;
    const { gap, drift } = separation(layoutBoxOf(element), layoutBoxOf(anchor), direction);
    if (gap >= 0 && gap <= reach) closest = Math.min(closest, gap + drift);
  }
  return closest;
}

/**
 * The gap in the direction asked for, and how far the box fails to span the anchor across it.
 * @param {DOMRect} box
 * @param {DOMRect} anchor
 * @param {Direction} direction
 */
function separation(box, anchor, direction) {
  const gaps = {
    above: anchor.top - box.bottom,
    below: box.top - anchor.bottom,
    "left-of": anchor.left - box.right,
    "right-of": box.left - anchor.right,
  };
  if (direction === "near") return { gap: sumOfPositives(Object.values(gaps)), drift: 0 };
  const vertical = direction === "above" || direction === "below";
  const shortfalls = vertical
    ? [box.left - anchor.left, anchor.right - box.right]
    : [box.top - anchor.top, anchor.bottom - box.bottom];
  return { gap: gaps[direction], drift: sumOfPositives(shortfalls) };
}

/** @param {number[]} lengths */
function sumOfPositives(lengths) {
  return lengths.reduce((sum, length) => sum + Math.max(length, 0), 0);
}
