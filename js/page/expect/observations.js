// What each matcher looks at in an element.

import { nameOf, descriptionOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { framePatience, runAfter } from "../actions/clock.js";
import { NODE_READERS, renderedTextOf } from "../actions/read.js";
import { checkStateOf, fieldFor } from "../actions/targets.js";
import { holdsFocus } from "../actions/text-entry.js";
import { attributeOf, isVisible, normalizeSpace, styleOf, unclobbered } from "../dom.js";
import { textOf } from "../selectors/text.js";
import { COMPARISONS } from "./texts.js";

/** @import { Matcher } from "./matcher.d.ts" */
/** @import { Comparison } from "./texts.js" */

/**
 * @typedef {object} StateObservation
 * @property {(element: Element, matcher: Matcher) => unknown} holds
 * @property {[string, string]} words For when it holds, and for when it does not.
 * @property {boolean} [whenMissing] Whether it holds of no element. If unset, there must be one, even under `not`.
 */

/** @type {Record<string, StateObservation>} */
export const STATE_OBSERVATIONS = {
  toBeAttached: {
    holds: (element) => unclobbered(element).isConnected,
    words: ["attached", "detached"],
    whenMissing: false,
  },
  toBeVisible: { holds: isVisible, words: ["visible", "hidden"], whenMissing: false },
  toBeHidden: { holds: (element) => !isVisible(element), words: ["hidden", "visible"], whenMissing: true },
  toBeEnabled: { holds: (element) => NODE_READERS.isEnabled(element, ""), words: ["enabled", "disabled"] },
  toBeDisabled: { holds: (element) => NODE_READERS.isDisabled(element, ""), words: ["disabled", "enabled"] },
  toBeEditable: {
    holds: (element) => NODE_READERS.isEditable(element, ""),
    words: ["editable", "read-only or disabled"],
  },
  toBeChecked: { holds: (element) => checkStateOf(element).checked, words: ["checked", "unchecked"] },
  toBeIndeterminate: { holds: (element) => checkStateOf(element).mixed, words: ["indeterminate", "determinate"] },
  toBeFocused: { holds: holdsFocus, words: ["focused", "not focused"] },
  toBeEmpty: { holds: isEmptyElement, words: ["empty", "not empty"] },
  toBeInViewport: {
    holds: isInViewport,
    words: ["in the viewport", "not far enough in the viewport"],
    whenMissing: false,
  },
};

/**
 * @typedef {object} TextObservation
 * @property {(element: Element, matcher: Matcher) => string | null} read
 * @property {Comparison} compare
 */

/** @type {Record<string, TextObservation>} */
export const TEXT_OBSERVATIONS = {
  toHaveText: { read: expectableTextOf, compare: COMPARISONS.whole },
  toContainText: { read: expectableTextOf, compare: COMPARISONS.part },
  toHaveValue: { read: (element) => fieldFor(element).value, compare: COMPARISONS.verbatim },
  toHaveAttribute: {
    read: (element, { property = "" }) => attributeOf(element, property),
    compare: COMPARISONS.verbatim,
  },
  toHaveId: { read: (element) => attributeOf(element, "id") ?? "", compare: COMPARISONS.verbatim },
  toHaveClass: { read: (element) => attributeOf(element, "class") ?? "", compare: COMPARISONS.verbatim },
  toContainClass: { read: (element) => attributeOf(element, "class") ?? "", compare: COMPARISONS.classes },
  toHaveCSS: {
    read: (element, { property = "", pseudo }) => styleOf(element, pseudo).getPropertyValue(property),
    compare: COMPARISONS.verbatim,
  },
  toHaveRole: { read: (element) => roleOf(element) ?? "", compare: COMPARISONS.verbatim },
  toHaveAccessibleName: { read: (element) => nameOf(element), compare: COMPARISONS.whole },
  toHaveAccessibleDescription: { read: (element) => descriptionOf(element), compare: COMPARISONS.whole },
  toHaveAccessibleErrorMessage: { read: errorMessageOf, compare: COMPARISONS.whole },
  toHaveTitle: { read: () => document.title, compare: COMPARISONS.whole },
  toHaveURL: { read: () => location.href, compare: COMPARISONS.verbatim },
};

/**
 * @param {Element} element
 * @param {Matcher} matcher
 */
function expectableTextOf(element, { useInnerText }) {
  return useInnerText ? renderedTextOf(element) : textOf(element);
}

/** @param {Element} element */
function isEmptyElement(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value === "";
  return !unclobbered(element).textContent?.trim();
}

/** @param {Element} element */
function errorMessageOf(element) {
  const declaredInvalid = !["", "false"].includes(attributeOf(element, "aria-invalid")?.trim().toLowerCase() ?? "");
  const failsValidation = Reflect.get(unclobbered(element), "validity")?.valid === false;
  if (!declaredInvalid && !failsValidation) return "";
  const sources = unclobbered(element).ariaErrorMessageElements ?? [];
  return normalizeSpace(sources.map(renderedTextOf).join(" "));
}

/**
 * @param {Element} element
 * @param {Matcher} matcher
 * @returns {Promise<boolean>}
 */
function isInViewport(element, { ratio = 0 }) {
  return new Promise((resolve) => {
    const answer = (/** @type {number} */ shown) => {
      observer.disconnect();
      resolve(shown > 0 && shown > ratio - 1e-6);
    };
    const observer = new IntersectionObserver(([entry]) => answer(entry?.intersectionRatio ?? 0));
    observer.observe(element);
    // A frame that is not being drawn is off screen.
    runAfter(Math.max(framePatience(), 1000), () => answer(0));
  });
}
