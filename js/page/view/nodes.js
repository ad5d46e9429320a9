// An element as a node of the agent's view: less than assistive technology meets, and also more.

import { roleOf, wordSet } from "../aria/roles.js";
import { displayOf, expandedOf } from "../aria/states.js";
import { frameNodeFor, treeNodeFor } from "../aria/tree.js";
import { attributeOf, firstElementOf, holdsFrame, tagOf, textContentOf, unclobbered } from "../dom.js";
import { CONTROL_ROLES, isControl, isDraggable, viewRoleOf } from "./controls.js";
import { editorOf } from "./editors.js";
import { drawnChoiceOf, errorOf, isCardChoice, isRefused, placeholderOfEditable, valueOf } from "./fields.js";
import { internalsOf } from "./internals.js";
import { looksLikeItem } from "./items.js";
import { isBlock, isWrapper } from "./layout.js";
import { partialOf, scrolls } from "./lists.js";
import { hintOf, looksOf, placeOnTrack } from "./looks.js";
import { gapBefore } from "./numbering.js";
import { seenNameOf } from "./sight.js";
import { isLigature, viewText } from "./text.js";

/** @import { TreeNode } from "../protocol.d.ts" */

/** Their names would only repeat their content, at a price. */
export const CELL_ROLES = wordSet("cell columnheader gridcell row rowheader");
const NOTABLE_INPUT_TYPES = wordSet("color date datetime-local file month password time week");
const MODAL = ":modal, [aria-modal=true]";
const MAX_CARD_TEXT = 1000;

/**
 * @param {Element} element
 * @returns {TreeNode | null} None for an element that is only a stretch of its parent's text.
 */
export function viewNodeFor(element) {
  if (holdsFrame(element)) {
    const name = viewText(attributeOf(element, "title") ?? attributeOf(element, "aria-label") ?? "");
    return { ...frameNodeFor(element), name };
  }
  const role = viewRoleOf(element);
  const node = role ? nodeWithRole(element, role) : rolelessNodeFor(element);
  if (node?.isControl) describeControl(element, node);
  if (node?.partial || displayOf(element) === "inline" || !firstElementOf(element)) return node;
  const partial = partialOf(element);
  if (partial) return { role: "generic", ...node, partial };
  return scrolls(element) ? { role: "generic", ...node, traits: [...(node?.traits ?? []), "scrolls"] } : node;
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {TreeNode}
 */
function nodeWithRole(element, role) {
  const tag = tagOf(element);
  if (role === "group" && tag === "details") return { role: "generic" };
  const isOwnRole = role === roleOf(element);
  const node = (isOwnRole && treeNodeFor(element, false)) || { ...nodeByName(element, role), ...internalsOf(element) };
  if (isOwnRole && (!CELL_ROLES.has(role) || attributeOf(element, "aria-label") !== null))
    node.name = shownNameOf(element);
  if (node.placeholder === node.name) node.placeholder = undefined;
  if (element instanceof HTMLAnchorElement && node.url && !node.url.startsWith("data:")) node.url = element.href;
  const select = tag === "option" ? element.closest("select") : null;
  if (select && isCardChoice(select)) node.selected = false;
  if (role === "math")
    node.value = viewText(attributeOf(element, "alttext") ?? element.querySelector("annotation")?.textContent ?? "");
  if (role === "progressbar" || role === "meter") node.value ??= valueOf(element);
  if (CELL_ROLES.has(role)) node.gap = gapBefore(element);
  if (isControl(element)) node.isControl = true;
  else if (role === "columnheader") node.traits = sortingOf(element);
  else if (role.endsWith("dialog") && unclobbered(element).matches(MODAL)) node.traits = ["modal"];
  return node;
}

/** @param {Element} element */
function shownNameOf(element) {
  // The elements in an option of a closed select have no boxes.
  if (element instanceof HTMLOptionElement) return viewText(seenNameOf(element) || element.label);
  const name = viewText(seenNameOf(element));
  const icon = name && firstElementOf(element) && unclobbered(element).querySelector("i, span");
  if (!icon || attributeOf(element, "aria-label") !== null || !isLigature(icon.textContent, icon)) return name;
  const word = icon.textContent.trim();
  return name.startsWith(word) || name.endsWith(word) ? viewText(name.replace(word, "")) : name;
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {TreeNode}
 */
function nodeByName(element, role) {
  const label = attributeOf(element, "aria-label") ?? attributeOf(element, "title") ?? attributeOf(element, "alt");
  return { role, name: shownNameOf(element) || viewText(label ?? "") };
}

/**
 * @param {Element} element
 * @returns {TreeNode | null}
 */
function rolelessNodeFor(element) {
  const tag = tagOf(element);
  if (isControl(element)) {
    const control = element instanceof HTMLLabelElement ? element.control : null;
    const checked = control instanceof HTMLInputElement && control.checked;
    return { ...nodeByName(element, "clickable"), isControl: true, checked };
  }
  if (tag === "canvas" || tag === "video" || tag === "audio") return { ...nodeByName(element, tag), isControl: true };
  if (!isBlock(element)) return null;
  const isCard = looksLikeItem(element) && !roleOf(element) && tag !== "section" && tag !== "dl";
  if (isCard && (textContentOf(element) ?? "").length < MAX_CARD_TEXT) return { role: "item" };
  return isWrapper(element) ? null : { role: "generic" };
}

/**
 * @param {Element} element
 * @param {TreeNode} node
 */
function describeControl(element, node) {
  node.tag = tagOf(element);
  const traits = traitsOf(element, node.role);
  if (traits.length > 0) node.traits = traits;
  if (node.role !== "link") describeField(element, node);
  if (node.name) return;
  // Such a link is a button, and its address tells nothing.
  if (/^(?:#$|javascript:)/.test(attributeOf(element, "href") ?? "") && !textContentOf(element)?.trim())
    node.url = undefined;
  const at = node.value === undefined && node.role !== "link" ? placeOnTrack(element) : undefined;
  const looks = at ? { at } : node.role === "slider" ? undefined : looksOf(element);
  if (looks) node.details = { ...node.details, ...looks };
  else node.hint = hintOf(element);
}

/**
 * @param {Element} element
 * @param {TreeNode} node
 */
function describeField(element, node) {
  const editor = editorOf(element);
  node.value ??= valueOf(element);
  if (editor) node.partial = editor.partial;
  if (node.role === "combobox") Object.assign(node, drawnChoiceOf(element)?.shown);
  if (node.role === "textbox" && attributeOf(element, "contenteditable") !== null) {
    node.placeholder ??= placeholderOfEditable(element);
  }
  if (isRefused(element)) node.invalid = true;
  const error = node.invalid && errorOf(element);
  if (error) node.details = { error };
}

/** @param {Element} header */
function sortingOf(header) {
  const order = attributeOf(header, "aria-sort");
  return order === "ascending" || order === "descending" ? [`sorted-${order}`] : [];
}

/**
 * @param {Element} element
 * @param {string} role
 */
function traitsOf(element, role) {
  const tag = tagOf(element);
  const details = tag === "summary" ? element.parentElement : null;
  const isOpen = expandedOf(details ?? element);
  const isMedium = role === tag && ["canvas", "video", "audio"].includes(role);
  const isPlain = !CONTROL_ROLES.has(role) && role !== "clickable" && !isMedium;
  return [
    element instanceof HTMLInputElement && NOTABLE_INPUT_TYPES.has(element.type) && element.type,
    isDraggable(element) ? "draggable" : isPlain && "clickable",
    isOpen === false && "collapsed",
    details && isOpen && "expanded",
    attributeOf(element, "readonly") !== null && "readonly",
    (attributeOf(element, "aria-current") ?? "false") !== "false" && "current",
    element === document.activeElement && "focused",
    role === "columnheader" && sortingOf(element)[0],
  ].filter((trait) => typeof trait === "string");
}
