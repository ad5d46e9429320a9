// Brings elements and points into view, at once, whatever `scroll-behavior` says.

import { isElementNode, styleOf, unclobbered } from "../dom.js";
import { borderBoxOf, centerOf, holdsPoint, isSameRect, layoutChainOf, viewportRect } from "./geometry.js";
import { excuseOwnScroll } from "./activity.js";
import { elementFor } from "./targets.js";

/** @import { Point } from "../protocol.d.ts" */

/** Where in its scrollers a covered target is put, to get it out from under sticky bars. */
const PLACEMENTS = /** @type {const} */ ([
  { alignment: "center", fraction: 0.5 },
  { alignment: "end", fraction: 0.95 },
  { alignment: "start", fraction: 0.05 },
]);

/**
 * Each placement in turn, and then the one to rest at. That varies by attempt, for bars that hide on scrolling.
 * @param {number} attempt
 */
export function placementsFor(attempt) {
  return [...PLACEMENTS, PLACEMENTS[attempt % PLACEMENTS.length]];
}

/**
 * Scrolls as little as shows the node whole; but a node that was wholly out of view goes to the middle.
 * @param {Node} node
 */
export function revealIfNeeded(node) {
  const before = borderBoxOf(node);
  alignInView(node, "nearest");
  const after = borderBoxOf(node);
  if (isSameRect(before, after)) return;
  const block = Math.abs(after.y - before.y) >= before.height ? "center" : "nearest";
  alignInView(node, block, Math.abs(after.x - before.x) >= before.width ? "center" : "nearest");
}

/**
 * @param {Node} node
 * @param {ScrollLogicalPosition} block
 * @param {ScrollLogicalPosition} inline
 */
export function alignInView(node, block, inline = block) {
  if (isElementNode(node) && styleOf(node).display !== "contents") {
    excuseOwnScroll();
    unclobbered(node).scrollIntoView({ block, inline, behavior: "instant" });
  } else revealPoint(elementFor(node), () => centerOf(borderBoxOf(node)));
}

/**
 * Scrolls each scroller around the element that hides the point. With a `fraction`, scrolls them all, to put the
 * point that far across each.
 * @param {Element} element
 * @param {() => Point} locate Where the point is now.
 * @param {number} [fraction]
 */
export function revealPoint(element, locate, fraction) {
  excuseOwnScroll();
  for (const scroller of [...layoutChainOf(element).slice(1).filter(isScroller).map(unclobbered), window]) {
    const { port, scale } = scrollPortOf(scroller);
    const point = locate();
    if (fraction === undefined && holdsPoint(port, point)) continue;
    const distance = (/** @type {number} */ at, /** @type {number} */ start, /** @type {number} */ size) =>
      fraction === undefined && at >= start && at < start + size ? 0 : (at - start - size * (fraction ?? 0.5)) / scale;
    const origin = scrollPositionOf(scroller);
    const [left, top] = [distance(point.x, port.x, port.width), distance(point.y, port.y, port.height)];
    scroller.scrollBy({ left, top, behavior: "instant" });
    const moved = locate();
    // A fixed element does not follow, and the page should not be left scrolled for nothing.
    if (moved.x === point.x && moved.y === point.y) scroller.scrollTo({ ...origin, behavior: "instant" });
  }
}

/** How far each scroller around an element can go, the page's included. @param {Element} element */
export function scrollRangesAround(element) {
  return [...layoutChainOf(element).slice(1).filter(isScroller), document.scrollingElement ?? element]
    .map(unclobbered)
    .flatMap((it) => [it.scrollWidth - it.clientWidth, it.scrollHeight - it.clientHeight]);
}

/** @param {Element} element */
function isScroller(element) {
  if (element === document.scrollingElement || element === document.documentElement) return false;
  const { scrollHeight, clientHeight, scrollWidth, clientWidth } = unclobbered(element);
  return (scrollHeight > clientHeight || scrollWidth > clientWidth) && styleOf(element).overflow !== "visible";
}

/** @param {Element | Window} scroller */
function scrollPortOf(scroller) {
  if (scroller instanceof Window) return { port: viewportRect(), scale: 1 };
  const box = scroller.getBoundingClientRect();
  const scale = (scroller instanceof HTMLElement && box.width / scroller.offsetWidth) || 1;
  const [x, y] = [box.x + scroller.clientLeft * scale, box.y + scroller.clientTop * scale];
  return { port: new DOMRect(x, y, scroller.clientWidth * scale, scroller.clientHeight * scale), scale };
}

/** @param {Element | Window} scroller */
function scrollPositionOf(scroller) {
  if (scroller instanceof Window) return { left: scrollX, top: scrollY };
  return { left: scroller.scrollLeft, top: scroller.scrollTop };
}
