// An element as a node of the agent's view: less than assistive technology meets, and also more.

import { nameOf } from "../aria/names.js";
import { labelsOf } from "../aria/relations.js";
import { isPresentational, roleOf, wordSet } from "../aria/roles.js";
import { displayOf, expandedOf, exposureOf } from "../aria/states.js";
import { SECRET_MASK, frameNodeFor, treeNodeFor, treeText } from "../aria/tree.js";
import { attributeOf, holdsFrame, memoized, parentOrHost, styleOf, tagOf, unclobbered } from "../dom.js";
import { looksLikeItem } from "./items.js";
import { gapBefore } from "./numbering.js";
import { listensForClicks } from "./unseen.js";

/** @import { TreeNode } from "../protocol.d.ts" */

const CONTROL_ROLES = wordSet(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option
  radio searchbox slider spinbutton switch tab textbox treeitem`);
/** Roles that only say how text looks, or that hold what is better said by their content. */
const MUTE_ROLES = wordSet(`blockquote caption code definition document emphasis generic insertion mark
  paragraph rowgroup strong subscript superscript term time`);
/** Their names would only repeat their content, at a price. */
const CELL_ROLES = wordSet("cell columnheader gridcell row rowheader");
const NOTABLE_INPUT_TYPES = wordSet("color date datetime-local file month password time week");
const CONTROL_SELECTOR = "a[href], button, input, select, textarea, summary, [role], [onclick], [tabindex]";
const MODAL = ":modal, [aria-modal=true]";
const MAX_CLICKABLE_TEXT = 200;
const MAX_CARD_TEXT = 1000;

/** @param {Element} element */
function viewRoleOf(element) {
  const role = roleOf(element);
  if (role && !isPresentational(role) && !MUTE_ROLES.has(role)) return role;
  if (tagOf(element) === "summary") return "button";
  return attributeOf(element, "contenteditable") !== null && unclobbered(element).matches(":read-write")
    ? "textbox"
    : null;
}

/**
 * Whether there is something to do with the element itself.
 * @type {(element: Element) => boolean}
 */
export const isControl = memoized((element) => CONTROL_ROLES.has(viewRoleOf(element) ?? "") || isClickable(element));

const hasPointerCursor = memoized((/** @type {Element} */ element) => styleOf(element).cursor === "pointer");

/** @param {Element} element */
function isClickable(element) {
  const view = unclobbered(element);
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return exposureOf(element.control) !== "exposed";
  if (attributeOf(element, "draggable") === "true") return true;
  const parent = parentOrHost(element);
  if (hasPointerCursor(element)) return !parent || !hasPointerCursor(parent);
  if (view.hasAttribute("onclick")) return true;
  const mayAct = listensForClicks(element) || (attributeOf(element, "tabindex") === "0" && !viewRoleOf(element));
  // A container listens on behalf of what it holds.
  return mayAct && !view.querySelector(`${CONTROL_SELECTOR}, li, tr`) && view.textContent.length < MAX_CLICKABLE_TEXT;
}

/** @param {Element} element */
export function isBlock(element) {
  const display = displayOf(element);
  return display !== "contents" && !display.startsWith("inline");
}

/**
 * @param {Element} element
 * @returns {TreeNode | null} None for an element that is only a stretch of its parent's text.
 */
export function viewNodeFor(element) {
  if (holdsFrame(element)) {
    const name = treeText(attributeOf(element, "title") ?? attributeOf(element, "aria-label") ?? "");
    return { ...frameNodeFor(element), name };
  }
  const [role, tag] = [viewRoleOf(element), tagOf(element)];
  if (!role) return rolelessNodeFor(element);
  const isNamed = !CELL_ROLES.has(role) || attributeOf(element, "aria-label") !== null;
  const node = { ...(role === roleOf(element) ? treeNodeFor(element, isNamed) : nodeByName(element, role)), role };
  if (element instanceof HTMLAnchorElement && node.url && !node.url.startsWith("data:")) node.url = element.href;
  const select = tag === "option" ? element.closest("select") : null;
  if (select && isCardChoice(select)) node.selected = false;
  if (role === "progressbar" || role === "meter") node.value = valueOf(element);
  if (CELL_ROLES.has(role)) node.gap = gapBefore(element);
  if (role === "group" && tag === "details") return { role: "generic" };
  if (!isControl(element)) return unclobbered(element).matches(MODAL) ? { ...node, traits: ["modal"] } : node;
  const traits = traitsOf(element, role);
  return { ...node, tag, isControl: true, traits: traits.length > 0 ? traits : undefined, value: valueOf(element) };
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {TreeNode}
 */
function nodeByName(element, role) {
  const label = attributeOf(element, "aria-label") ?? attributeOf(element, "title") ?? attributeOf(element, "alt");
  return { role, name: treeText(nameOf(element) || (label ?? "")) };
}

/**
 * @param {Element} element
 * @returns {TreeNode | null}
 */
function rolelessNodeFor(element) {
  const tag = tagOf(element);
  if (isControl(element)) {
    const node = { ...nodeByName(element, "clickable"), tag, isControl: true };
    const traits = traitsOf(element, "clickable");
    const control = element instanceof HTMLLabelElement ? element.control : null;
    const checked = control instanceof HTMLInputElement && control.checked;
    return { ...node, checked, traits };
  }
  if (tag === "canvas" || tag === "video" || tag === "audio")
    return { ...nodeByName(element, tag), isControl: true, tag };
  if (!isBlock(element)) return null;
  const isCard = looksLikeItem(element) && !roleOf(element) && !["section", "dl"].includes(tag);
  if (isCard && unclobbered(element).textContent.length < MAX_CARD_TEXT) return { role: "item" };
  return isWrapper(element) ? null : { role: "generic" };
}

/**
 * Whether the element holds one block and nothing else.
 * @param {Element} element
 */
export function isWrapper(element) {
  const { firstElementChild: block, childElementCount, firstChild, lastChild } = unclobbered(element);
  const isText = (/** @type {Node | null} */ edge) => edge instanceof Text && edge.data.trim() !== "";
  return childElementCount === 1 && block !== null && isBlock(block) && !isText(firstChild) && !isText(lastChild);
}

/**
 * What the page's code calls a control, for one that has no name.
 * @param {Element} element
 */
export function hintOf(element) {
  const given = ["data-testid", "name", "id", "class"].map((name) => attributeOf(element, name)).find(Boolean);
  return treeText((given ?? "").slice(0, 40)) || undefined;
}

/**
 * @param {Element} element
 * @param {string} role
 */
function traitsOf(element, role) {
  const view = unclobbered(element);
  const details = view.localName === "summary" ? view.parentElement : null;
  const isOpen = expandedOf(details ?? element);
  return [
    element instanceof HTMLInputElement && NOTABLE_INPUT_TYPES.has(element.type) && element.type,
    attributeOf(element, "draggable") === "true" && "draggable",
    !CONTROL_ROLES.has(role) && role !== "clickable" && "clickable",
    isOpen === false && "collapsed",
    details && isOpen && "expanded",
    view.hasAttribute("readonly") && "readonly",
    (attributeOf(element, "aria-current") ?? "false") !== "false" && "current",
    element === document.activeElement && "focused",
  ].filter((trait) => typeof trait === "string");
}

/**
 * The value of a control that does not hold it as text.
 * @param {Element} element
 */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) return chosenTextOf(element);
  if (element instanceof HTMLInputElement) {
    return element.files ? treeText(Array.from(element.files, (file) => file.name).join(", ")) : undefined;
  }
  const stated = attributeOf(element, "aria-valuetext") ?? attributeOf(element, "aria-valuenow");
  if (stated !== null) return treeText(stated);
  const isGauge = element instanceof HTMLProgressElement || element instanceof HTMLMeterElement;
  return isGauge && element.hasAttribute("value") ? `${element.value} of ${element.max}` : undefined;
}

/** @param {HTMLSelectElement} select */
export function chosenTextOf(select) {
  if (isCardChoice(select)) return SECRET_MASK;
  return treeText(Array.from(select.selectedOptions, (option) => option.label).join(", "));
}

const isCardChoice = memoized((/** @type {HTMLSelectElement} */ select) => {
  const words = [select.autocomplete, select.name, ...labelsOf(select).map((label) => label.textContent)].join();
  return /cc-exp|card.?exp/i.test(words);
});
