// Whether an element lies outside a box that cannot be scrolled, or has its back to the viewer.

import { overlapOf } from "../actions/geometry.js";
import { checkVisibilityOf, contentBoxOf, perElement, styleOf, textContentOf, unclobbered } from "../dom.js";
import { boxOf, drawnParentOf, isSpeck, nearAncestorsOf, overflowOf, overlaps, positionOf } from "./layout.js";

const MOST_SEARCHED = 20;
const EVERYWHERE = new DOMRect(-1e9, -1e9, 2e9, 2e9);

/** @param {Element} element */
export function facesAway(element) {
  if (styleOf(element).backfaceVisibility !== "hidden") return false;
  const turnOf = (/** @type {Element} */ link) => new DOMMatrix(styleOf(link).transform);
  const chain = [element];
  for (const above of nearAncestorsOf(element, 6)) {
    if (styleOf(above).transformStyle !== "preserve-3d") break;
    chain.unshift(above);
  }
  return chain.reduce((matrix, link) => matrix.multiply(turnOf(link)), new DOMMatrix()).m33 < 0;
}

/**
 * The part of the page in which an element's children can show, however a person scrolls. `null` is nowhere.
 * @type {(element: Element) => DOMRect | null}
 */
const clipWithin = perElement((element) => {
  const [overflow, around] = [overflowOf(element), clipAround(element)];
  if (overflow === "shows") return around;
  // Text for screen readers is clipped on purpose, and a grid scrolls its parts by script.
  const box = boxOf(element);
  if ((box.width === 1 && box.height === 1) || unclobbered(element).closest("[role=grid], [role=treegrid]"))
    return EVERYWHERE;
  const shown = around && overlapOf(around, box);
  if (!shown || shown.width === 0 || shown.height === 0) return null;
  if (overflow === "scrolls") return EVERYWHERE;
  const scrollsSideways = ["auto", "scroll"].includes(styleOf(element).overflowX);
  return scrollsSideways ? new DOMRect(EVERYWHERE.x, shown.y, EVERYWHERE.width, shown.height) : shown;
});

/** @param {Element} element */
function clipAround(element) {
  const parent = drawnParentOf(element);
  const clip = parent ? clipWithin(parent) : EVERYWHERE;
  if (clip === EVERYWHERE || !["absolute", "fixed"].includes(positionOf(element))) return clip;
  // A positioned element escapes what lies between it and its containing block.
  const block = element instanceof HTMLElement ? unclobbered(element).offsetParent : parent;
  return block ? clipWithin(block) : EVERYWHERE;
}

/** @param {Element} shut */
function holdsEscaped(shut) {
  const below = unclobbered(shut).querySelectorAll("*").values().take(MOST_SEARCHED);
  return below.some((element) => boxOf(element).height > 0 && clipAround(element) !== null);
}

/** Whether it has been folded or shrunk to nothing, unlike a text that is meant for screen readers. @param {Element} element */
function isShut(element) {
  const { width, height } = boxOf(element);
  if (width > 0 && height > 0) return false;
  const isShrunk = width + height === 0 && element instanceof HTMLElement && unclobbered(element).offsetHeight > 1;
  return (
    (isShrunk || (width + height > 1 && overflowOf(element) !== "shows")) && Boolean(textContentOf(element)?.trim())
  );
}

/** @param {Element} element */
export function isClipped(element) {
  if (isShut(element) && !holdsEscaped(element)) return true;
  const clip = clipAround(element);
  if (clip === EVERYWHERE || (clip && overlaps(boxOf(element), clip))) return false;
  if (!checkVisibilityOf(element) || isSpeck(element)) return false;
  if (boxOf(element).height === 0 && !textContentOf(element)?.trim()) return false;
  return clip === null || !overlaps(contentBoxOf(element), clip);
}
