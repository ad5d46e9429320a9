// Where things are, in this frame's viewport.

import { slotOf } from "../aria/relations.js";
import { isElementNode, parentOrHost, styleOf, unclobbered } from "../dom.js";

/** @import { Point, Rect } from "../protocol.d.ts" */

/**
 * The element and the ancestors that lay it out, through slots and shadow hosts.
 * @param {Element} element
 */
export function layoutChainOf(element) {
  const chain = [];
  for (let /** @type {Element | null} */ link = element; link; link = slotOf(link) ?? parentOrHost(link)) {
    chain.push(link);
  }
  return chain;
}

/** @param {Element[]} chain */
export function shadowRootsAround(chain) {
  return chain.map((element) => unclobbered(element).parentNode).filter((parent) => parent instanceof ShadowRoot);
}

/**
 * Text and `display: contents` have no box of their own, and are measured by what they hold.
 * @param {Node} node
 * @returns {Element | Range}
 */
function measurable(node) {
  if (isElementNode(node) && styleOf(node).display !== "contents") return unclobbered(node);
  const range = new Range();
  range.selectNodeContents(node);
  return range;
}

/** @param {Node} node */
export function borderBoxOf(node) {
  return measurable(node).getBoundingClientRect();
}

/**
 * One rectangle for each line or column that the node is broken over.
 * @param {Node} node
 */
export function fragmentsOf(node) {
  return [...measurable(node).getClientRects()];
}

/**
 * @param {Rect} first
 * @param {Rect} second
 */
export function isSameRect(first, second) {
  return first.x === second.x && first.y === second.y && first.width === second.width && first.height === second.height;
}

/** The viewport less its scroll bars. */
export function viewportRect() {
  const root = document.scrollingElement;
  return new DOMRect(0, 0, root?.clientWidth ?? innerWidth, root?.clientHeight ?? innerHeight);
}

/**
 * @param {DOMRect} first
 * @param {DOMRect} second
 */
export function overlapOf(first, second) {
  const left = Math.max(first.left, second.left);
  const top = Math.max(first.top, second.top);
  const width = Math.min(first.right, second.right) - left;
  const height = Math.min(first.bottom, second.bottom) - top;
  return new DOMRect(left, top, Math.max(0, width), Math.max(0, height));
}

/**
 * @param {Rect} rect
 * @returns {Point}
 */
export function centerOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * @param {DOMRect} rect
 * @param {Point} point
 */
export function holdsPoint(rect, { x, y }) {
  return x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
}

/**
 * @param {Node} node
 * @param {Point} position From the corner of the padding box.
 */
export function pointAtPosition(node, position) {
  const box = borderBoxOf(node);
  const style = isElementNode(node) ? styleOf(node) : undefined;
  return {
    x: box.x + parseFloat(style?.borderLeftWidth ?? "0") + position.x,
    y: box.y + parseFloat(style?.borderTopWidth ?? "0") + position.y,
  };
}
