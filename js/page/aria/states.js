// ARIA states. Each `...Of` gives `undefined` for an element whose role has no such state.

import {
  attributeOf,
  checkVisibilityOf,
  isDrawnVisibly,
  isElementNode,
  isPainted,
  isVisibleText,
  parentOrHost,
  perElement,
  styleOf,
  tagOf,
  unclobbered,
} from "../dom.js";
import { inheritedFlag, renderedChildren } from "./relations.js";
import { roleOf, wordSet } from "./roles.js";

/** @typedef {"exposed" | "invisible" | "absent"} Exposure */

/** The roles that support each state. */
export const ROLES_WITH_STATE = {
  checked: wordSet("checkbox menuitemcheckbox menuitemradio option radio switch treeitem"),
  disabled: wordSet(`application button checkbox columnheader combobox grid gridcell group link listbox menu menubar
    menuitem menuitemcheckbox menuitemradio option radio radiogroup row rowheader scrollbar searchbox separator slider
    spinbutton switch tab tablist textbox toolbar tree treegrid treeitem`),
  expanded: wordSet(`application button checkbox columnheader combobox gridcell link listbox menuitem menuitemcheckbox
    menuitemradio row rowheader switch tab treeitem`),
  invalid: wordSet(`application checkbox columnheader combobox gridcell listbox radiogroup rowheader searchbox slider
    spinbutton switch textbox tree`),
  level: wordSet("heading listitem row treeitem"),
  pressed: wordSet("button"),
  readonly: wordSet(`checkbox columnheader combobox grid gridcell listbox radiogroup rowheader searchbox slider
    spinbutton switch textbox treegrid`),
  required: wordSet(`checkbox columnheader combobox gridcell listbox radiogroup rowheader searchbox spinbutton switch
    textbox tree treegrid`),
  selected: wordSet("columnheader gridcell option row rowheader tab treeitem"),
};

const FORM_FIELD_TAGS = wordSet("input select textarea");
export const UNSPOKEN_TAGS = wordSet("noscript script style template");

/**
 * @param {Element} element
 * @returns {boolean | "mixed" | undefined}
 */
export function checkedOf(element) {
  if (element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio")) {
    return element.indeterminate ? "mixed" : element.checked;
  }
  return supportsState(element, "checked") ? tristateOf(element, "aria-checked") : undefined;
}

/** @param {Element} element */
export function pressedOf(element) {
  return supportsState(element, "pressed") ? tristateOf(element, "aria-pressed") : undefined;
}

/**
 * Also `undefined` for an element that does not say, since it then cannot be expanded.
 * @param {Element} element
 */
export function expandedOf(element) {
  if (element instanceof HTMLDetailsElement) return element.open;
  const value = supportsState(element, "expanded") ? ariaTokenOf(element, "aria-expanded") : undefined;
  return value === undefined ? undefined : value === "true";
}

/** @param {Element} element */
export function selectedOf(element) {
  if (element instanceof HTMLOptionElement) return element.selected;
  return supportsState(element, "selected") ? ariaTokenOf(element, "aria-selected") === "true" : undefined;
}

/** @param {Element} element */
export function levelOf(element) {
  const tag = tagOf(element);
  if (/^h[1-6]$/.test(tag)) return Number(tag[1]);
  const level = supportsState(element, "level") ? Number(attributeOf(element, "aria-level")) : 0;
  return Number.isSafeInteger(level) && level >= 1 ? level : undefined;
}

/**
 * @param {Element} element
 * @returns {boolean | "grammar" | "spelling" | undefined}
 */
export function invalidOf(element) {
  if (!supportsState(element, "invalid")) return undefined;
  const value = ariaTokenOf(element, "aria-invalid")?.trim();
  return value === "grammar" || value === "spelling" ? value : Boolean(value) && value !== "false";
}

/** @param {Element} element */
export function requiredOf(element) {
  if (!supportsState(element, "required")) return undefined;
  const native = FORM_FIELD_TAGS.has(tagOf(element)) && element.hasAttribute("required");
  return native || ariaTokenOf(element, "aria-required") === "true";
}

const isAriaDisabled = inheritedFlag((element) => {
  const value = ariaTokenOf(element, "aria-disabled");
  return value === "true" || value === "false" ? value === "true" : undefined;
});

/** @param {Element} element */
export function isDisabled(element) {
  return isNativelyDisabled(element) || (supportsState(element, "disabled") && isAriaDisabled(element));
}

/** @param {Element} element */
function isNativelyDisabled(element) {
  const tag = tagOf(element);
  if (tag === "option" || tag === "optgroup") {
    return element.matches("[disabled], optgroup[disabled] *, fieldset[disabled] select:disabled *");
  }
  return (tag === "button" || FORM_FIELD_TAGS.has(tag) || tag.includes("-")) && element.matches(":disabled");
}

/**
 * `undefined` for an element that is neither editable nor read-only, such as a paragraph.
 * @param {Element} element
 */
export function isReadonly(element) {
  if (FORM_FIELD_TAGS.has(tagOf(element))) return element.hasAttribute("readonly");
  if (supportsState(element, "readonly")) return ariaTokenOf(element, "aria-readonly") === "true";
  return element instanceof HTMLElement && unclobbered(element).isContentEditable ? false : undefined;
}

/** @param {Element} element */
export function isHiddenFromAria(element) {
  return exposureOf(element) !== "exposed";
}

export const isAriaHidden = inheritedFlag((element) => ariaTokenOf(element, "aria-hidden") === "true" || undefined);

/**
 * What assistive technology meets of an element. An `invisible` one may have descendants that are visible again.
 * @type {(element: Element) => Exposure}
 */
export const exposureOf = perElement((element) => (isAriaHidden(element) ? "absent" : drawnExposureOf(element)));

/**
 * The same, by style alone.
 * @param {Element} element
 * @returns {Exposure}
 */
export function drawnExposureOf(element) {
  if (UNSPOKEN_TAGS.has(tagOf(element))) return "absent";
  if (isPainted(element) || isDrawnVisibly(element)) return "exposed";
  if (checkVisibilityOf(element)) return "invisible";
  if (displayOf(element) !== "contents") return isInListOfChoices(element) ? "exposed" : "absent";
  if (!hasDrawnContent(element)) return "absent";
  return styleOf(element).visibility === "visible" ? "exposed" : "invisible";
}

export const displayOf = perElement((element) => styleOf(element).display);

/**
 * The options of a closed `<select>` have no boxes, yet they are on offer.
 * @param {Element} element
 * @returns {boolean}
 */
function isInListOfChoices(element) {
  if (!unclobbered(element).matches("select option, select optgroup") || displayOf(element) === "none") return false;
  const list = parentOrHost(element)?.closest("optgroup, select");
  return Boolean(list && drawnExposureOf(list) === "exposed");
}

/** @param {Element} boxless */
function hasDrawnContent(boxless) {
  const pending = renderedChildren(boxless);
  for (const node of pending) {
    if (isElementNode(node) ? unclobbered(node).checkVisibility() : isVisibleText(node)) return true;
    if (!isElementNode(node) || displayOf(node) !== "contents") continue;
    for (const child of renderedChildren(node)) pending.push(child);
  }
  return false;
}

/**
 * @param {Element} element
 * @param {keyof typeof ROLES_WITH_STATE} state
 */
function supportsState(element, state) {
  return ROLES_WITH_STATE[state].has(roleOf(element) ?? "");
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
function ariaTokenOf(element, attribute) {
  return attributeOf(element, attribute)?.toLowerCase();
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
function tristateOf(element, attribute) {
  const value = ariaTokenOf(element, attribute);
  return value === "mixed" ? value : value === "true";
}
