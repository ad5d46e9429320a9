// What a person can see of an element, where that differs from what assistive technology meets.

import { nameExposing, nameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { UNSPOKEN_TAGS, displayOf, drawnExposureOf, exposureOf, isAriaHidden } from "../aria/states.js";
import {
  attributeOf,
  checkVisibilityOf,
  isPainted,
  memoized,
  perElement,
  styleOf,
  tagOf,
  textContentOf,
  unclobbered,
} from "../dom.js";
import { facesAway, isClipped } from "./clipping.js";
import { CONTROL_SELECTOR, isControl } from "./controls.js";
import { drawnTextBelow, isDecoration } from "./decoration.js";
import { showsOnHover } from "./hover.js";
import {
  boxOf,
  drawnParentOf,
  isBlock,
  isOnScreen,
  isSpeck,
  nearAncestorsOf,
  positionOf,
  screenRect,
} from "./layout.js";

/** @import { Exposure } from "../aria/states.js" */
/** @import { Barrier } from "../protocol.d.ts" */

/**
 * Like `exposureOf`, with what is plainly drawn in spite of `aria-hidden`, and controls that show on hover.
 * @param {Element} element
 * @returns {Exposure}
 */
export function sightOf(element) {
  const exposure = exposureOf(element);
  if (exposure === "exposed" || UNSPOKEN_TAGS.has(tagOf(element))) return exposure;
  if (!isAriaHidden(element)) return awaitsHover(element) ? "exposed" : exposure;
  const drawn = drawnExposureOf(element);
  if (drawn === "absent" || (saysAriaHidden(element) && isDecoration(element))) return "absent";
  const isSeen = displayOf(element) === "contents" || !checkVisibilityOf(element) || isPlainlyDrawn(element);
  return isSeen ? drawn : tagOf(element) === "select" ? "absent" : "invisible";
}

/** @param {Element} element */
function saysAriaHidden(element) {
  return attributeOf(element, "aria-hidden") === "true";
}

/** @param {Element} element */
function isPlainlyDrawn(element) {
  if (!isPainted(element) || isSpeck(element) || isClipped(element) || facesAway(element)) return false;
  // A closed drawer waits beside the screen, where no scrolling leads.
  const { left, right, bottom } = boxOf(element);
  const isFixed = [element, ...nearAncestorsOf(element, 8)].some((link) => positionOf(link) === "fixed");
  if (isFixed && (right <= 0 || left >= screenRect(null).width)) return false;
  return (right + scrollX > 0 && bottom + scrollY > 0) || isScrolledAway(element);
}

/** @param {Element} element */
function isScrolledAway(element) {
  return nearAncestorsOf(element, Infinity).some(
    (above) => unclobbered(above).scrollTop > 0 || unclobbered(above).scrollLeft !== 0,
  );
}

/** @type {(hidden: Element) => boolean} */
const awaitsHover = memoized((hidden) => {
  const parent = drawnParentOf(hidden);
  if (!parent) return false;
  if (exposureOf(parent) !== "exposed" && displayOf(hidden) !== "none" && awaitsHover(parent)) return true;
  const mayShow = exposureOf(parent) === "exposed" || awaitsHover(parent);
  return mayShow && offersAction(hidden) && showsOnHover(hidden);
});

/** A heading's link to itself offers nothing. @param {Element} element */
function offersAction(element) {
  const view = unclobbered(element);
  if (isPermalink(element)) return false;
  if (view.matches(CONTROL_SELECTOR)) return roleOf(element) !== "tooltip";
  return view.querySelector(CONTROL_SELECTOR) !== null || isControl(element);
}

/** @param {Element} element */
function isPermalink(element) {
  return /^#./.test(attributeOf(element, "href") ?? "") && !/\p{L}/u.test(textContentOf(element) ?? "");
}

/** The accessible name, or the one that it would have if it were exposed. @param {Element} element */
export function seenNameOf(element) {
  if (exposureOf(element) === "exposed") return nameOf(element);
  const exposure = (/** @type {Element} */ part) =>
    part !== element && saysAriaHidden(part) ? "absent" : sightOf(part);
  return nameExposing(element, exposure);
}

/**
 * What is in the way of an element that is in sight. Covers and modals are found later, by `markLayers`.
 * @type {(element: Element) => Barrier | null}
 */
export const barrierOf = perElement((element) => {
  const isHidden = !isPainted(element) && exposureOf(element) !== "exposed";
  if (isHidden && !isAriaHidden(element) && awaitsHover(element)) return "on-hover";
  const inherited = inheritedBarrierOf(element);
  if (inherited && inherited !== "aria-hidden") return inherited;
  return isClipped(element) ? "clipped" : inherited;
});

/** @type {(element: Element) => Barrier | null} */
const inheritedBarrierOf = perElement((element) => {
  const parent = drawnParentOf(element);
  const outer = parent && !isModalDialog(element) ? inheritedBarrierOf(parent) : null;
  if (outer && outer !== "aria-hidden") return outer;
  if (attributeOf(element, "inert") !== null) return "inert";
  if (isTransparent(element)) {
    if (showsOnHover(element)) return isPermalink(element) ? null : "on-hover";
    // A control with no text lies over a drawing of itself, and what is fading in will soon be seen.
    const hidesText = isOnScreen(element) && !isSpeck(element) && drawnTextBelow(element).trim() !== "";
    if (hidesText && unclobbered(element).getAnimations().length === 0) return "transparent";
  }
  if (isBlock(element) && isOnScreen(element) && facesAway(element)) return "facing-away";
  return outer ?? (saysAriaHidden(element) ? "aria-hidden" : null);
});

/** @param {Element} element */
function isModalDialog(element) {
  return tagOf(element) === "dialog" && element.matches(":modal");
}

/** A field that is transparent lies over a drawing of itself. @param {Element} element */
function isTransparent(element) {
  if (isPainted(element) || styleOf(element).opacity !== "0") return false;
  const view = unclobbered(element);
  return !view.matches("input, select, textarea") && (view.textContent.trim() !== "" || !view.querySelector("input"));
}
