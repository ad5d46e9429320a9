// Boxes and their style, each asked of the browser once in a walk.

import { overlapOf, viewportRect } from "../actions/geometry.js";
import { slotOf } from "../aria/relations.js";
import { displayOf } from "../aria/states.js";
import {
  boundingBoxOf,
  firstChildOf,
  firstElementOf,
  lastChildOf,
  memoized,
  nextElementOf,
  parentOrHost,
  perElement,
  styleOf,
  tagOf,
} from "../dom.js";

export const screenRect = memoized(viewportRect);
export const boxOf = perElement((element) => boundingBoxOf(element));
export const positionOf = perElement((element) => styleOf(element).position);

export const drawnParentOf = perElement((element) => slotOf(element) ?? parentOrHost(element));

/**
 * The nearest ancestors, as drawn, short of the body.
 * @param {Element} element
 * @param {number} most
 */
export function nearAncestorsOf(element, most) {
  const ancestors = [];
  for (let above = drawnParentOf(element); above && !isPageRoot(above); above = drawnParentOf(above)) {
    if (ancestors.push(above) === most) break;
  }
  return ancestors;
}

/** @param {Element} element */
export function isPageRoot(element) {
  const tag = tagOf(element);
  return tag === "body" || tag === "html";
}

export const isBlock = perElement((element) => {
  const display = displayOf(element);
  return display !== "contents" && !display.startsWith("inline");
});

/**
 * Whether the element holds one block and nothing else.
 * @param {Element} element
 */
export function isWrapper(element) {
  const block = firstElementOf(element);
  if (!block || nextElementOf(block) || !isBlock(block)) return false;
  return !wordsIn(firstChildOf(element)) && !wordsIn(lastChildOf(element));
}

/** A text node's text, trimmed. Any other node has none. @param {Node | null} node */
export function wordsIn(node) {
  return node instanceof Text ? node.data.trim() : "";
}

export const isOnScreen = perElement((element) => {
  const box = boxOf(element);
  return overlaps(box, screenRect(null)) && box.width + box.height > 0;
});

/** @param {Element} element */
export function fillsScreen(element) {
  const { width, height } = overlapOf(boxOf(element), screenRect(null));
  return width * height > 0.9 * screenRect(null).width * screenRect(null).height;
}

/** Of no size, or the one pixel in which text for screen readers is kept. @param {Element} element */
export function isSpeck(element) {
  const { width, height } = boxOf(element);
  return width <= 1 && height <= 1;
}

/**
 * @param {DOMRect} one
 * @param {DOMRect} other
 */
export function overlaps(one, other) {
  return one.top < other.bottom && one.bottom > other.top && one.right > other.left && one.left < other.right;
}

/**
 * @param {DOMRect} outer
 * @param {DOMRect} inner
 */
export function encloses(outer, inner) {
  const isWithinSides = inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
  return isWithinSides && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
}

/**
 * What becomes of content that is taller than the element. The page's own overflow is the viewport's.
 * @type {(element: Element) => "shows" | "scrolls" | "clips"}
 */
export const overflowOf = perElement((element) => {
  const { overflowY } = styleOf(element);
  if (overflowY === "visible" || isPageRoot(element) || ["inline", "contents"].includes(displayOf(element))) {
    return "shows";
  }
  return overflowY === "hidden" || overflowY === "clip" ? "clips" : "scrolls";
});

/**
 * The texts below an element, in its own tree, less those that are only white space.
 * @param {Element} element
 * @param {number} most
 */
export function textsBelow(element, most) {
  /** @type {{ text: Text, holder: Element }[]} */
  const texts = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let text; texts.length < most && (text = walker.nextNode());) {
    if (text instanceof Text && text.parentElement && text.data.trim())
      texts.push({ text, holder: text.parentElement });
  }
  return texts;
}
