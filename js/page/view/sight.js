// What a person can see of an element, where that differs from what assistive technology meets.

import { overlapOf } from "../actions/geometry.js";
import { nameExposing, nameOf } from "../aria/names.js";
import { renderedChildren, shadowRootOf } from "../aria/relations.js";
import { roleOf } from "../aria/roles.js";
import { UNSPOKEN_TAGS, displayOf, drawnExposureOf, exposureOf, isAriaHidden } from "../aria/states.js";
import {
  attributeOf,
  checkVisibilityOf,
  contentBoxOf,
  memoized,
  styleOf,
  tagOf,
  textContentOf,
  unclobbered,
} from "../dom.js";
import { CONTROL_SELECTOR, isControl } from "./controls.js";
import { showsOnHover } from "./hover.js";
import {
  boxOf,
  drawnParentOf,
  isBlock,
  isOnScreen,
  isPainted,
  isSpeck,
  nearAncestorsOf,
  overflowOf,
  overlaps,
  positionOf,
  screenRect,
  textsBelow,
} from "./layout.js";
import { isLigature, viewText } from "./text.js";

/** @import { Exposure } from "../aria/states.js" */
/** @import { Barrier } from "../protocol.d.ts" */

/** Longer text that is hidden from screen readers is content, not a second way to say something. */
const MAX_ECHO_LENGTH = 400;
const MEANINGFUL = /[\p{L}\p{N}\p{So}]/u;
const EVERYWHERE = new DOMRect(-1e9, -1e9, 2e9, 2e9);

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
  return isSeen ? drawn : "invisible";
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
  return nearAncestorsOf(element, Infinity).some((above) => above.scrollTop > 0 || above.scrollLeft !== 0);
}

/**
 * Whether what is `aria-hidden` is an icon, punctuation, or something that is also said beside it.
 * @param {Element} element
 */
function isDecoration(element) {
  const view = unclobbered(element);
  if (isSpeck(element) && overflowOf(element) !== "shows") return true;
  if (view.querySelector("a[href], button, input, select, textarea, [tabindex], iframe")) return false;
  const text = drawnTextBelow(element);
  if (!MEANINGFUL.test(viewText(text)) || isLigature(text, element) || view.matches("select, input")) return true;
  const texts = textsBelow(element, 20);
  if (texts.length > 0 && texts.length < 20 && !texts.some(({ holder }) => isPainted(holder))) return true;
  const siblings = [view.previousElementSibling, view.nextElementSibling].filter((sibling) => sibling !== null);
  if (
    siblings.some((sibling) => sibling instanceof HTMLTextAreaElement && lettersOf(sibling.value) === lettersOf(text))
  )
    return true;
  // The numbers of an editor's lines.
  if (!/\p{L}/u.test(text) && view.nextElementSibling?.matches("pre, code, [role=textbox]")) return true;
  if (text.length > MAX_ECHO_LENGTH) return false;
  const named = nearAncestorsOf(element, 6).find((above) => isControl(above) || roleOf(above) === "img");
  const name = named ? lettersOf(nameOf(named)) : "";
  if (name && (name.includes(lettersOf(text)) || lettersOf(text).length < 2)) return true;
  return siblings.some((sibling) => exposureOf(sibling) === "exposed" && saysTheSame(sibling, text));
}

/** @param {Element} element */
function drawnTextBelow(element) {
  const own = textContentOf(element) ?? "";
  if (own.trim() || !(shadowRootOf(element) || tagOf(element) === "slot" || element.querySelector("slot"))) return own;
  /** @type {(node: Node) => string} */
  const textOf = (node) => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
    return UNSPOKEN_TAGS.has(tagOf(node)) || tagOf(node) === "svg" ? "" : renderedChildren(node).map(textOf).join("");
  };
  return textOf(element);
}

/**
 * @param {Element} other
 * @param {string} text
 */
function saysTheSame(other, text) {
  if (tagOf(other) === "math" || unclobbered(other).firstElementChild?.localName === "math") return true;
  const said = lettersOf(`${attributeOf(other, "aria-label") ?? ""} ${textContentOf(other)?.slice(0, 2000)}`);
  if (!isSpeck(other)) return said !== "" && said === lettersOf(text);
  const words = text.match(/[\p{L}\p{N}]+/gu) ?? [];
  return said !== "" && (words.length === 0 || words.some((word) => said.includes(word.toLowerCase())));
}

/** @param {string} text */
function lettersOf(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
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
 * What is in the way of an element that is in sight. Covers and modals are found later, by `Layers`.
 * @type {(element: Element) => Barrier | null}
 */
export const barrierOf = memoized((element) => {
  if (exposureOf(element) !== "exposed" && !isAriaHidden(element) && awaitsHover(element)) return "on-hover";
  const inherited = inheritedBarrierOf(element);
  if (inherited && inherited !== "aria-hidden") return inherited;
  return isClipped(element) ? "clipped" : inherited;
});

/** @type {(element: Element) => Barrier | null} */
const inheritedBarrierOf = memoized((element) => {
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
  return element instanceof HTMLDialogElement && element.matches(":modal");
}

/** A field that is transparent lies over a drawing of itself. @param {Element} element */
function isTransparent(element) {
  if (isPainted(element) || styleOf(element).opacity !== "0") return false;
  const view = unclobbered(element);
  return !view.matches("input, select, textarea") && (view.textContent.trim() !== "" || !view.querySelector("input"));
}

/** @param {Element} element */
function facesAway(element) {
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
const clipWithin = memoized((element) => {
  const [overflow, around] = [overflowOf(element), clipAround(element)];
  if (overflow === "shows") return around;
  // Text for screen readers is clipped on purpose, and a grid scrolls its parts by script.
  const box = boxOf(element);
  if ((box.width === 1 && box.height === 1) || element.closest("[role=grid], [role=treegrid]")) return EVERYWHERE;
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

/** @param {Element} element */
function isClipped(element) {
  const clip = clipAround(element);
  if (clip === EVERYWHERE || (clip && overlaps(boxOf(element), clip))) return false;
  if (!checkVisibilityOf(element) || isSpeck(element)) return false;
  if (boxOf(element).height === 0 && !textContentOf(element)?.trim()) return false;
  return clip === null || !overlaps(contentBoxOf(element), clip);
}
