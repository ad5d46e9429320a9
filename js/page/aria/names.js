// Accessible names and descriptions, after https://w3c.github.io/accname/ and https://w3c.github.io/html-aam/.

import { attributeOf, childNodesOf, isElementNode, perElement, tagOf, unclobbered } from "../dom.js";
import { generatedTextOf } from "./generated.js";
import { accessibleChildren, labelsOf, referencedElements } from "./relations.js";
import { isPresentational, roleOf, wordSet } from "./roles.js";
import { isSecretField } from "./secrets.js";
import { UNSPOKEN_TAGS, displayOf, exposureOf, isHiddenFromAria, selectedOf } from "./states.js";

/**
 * @typedef {object} NameWalk
 * @property {Element} target The element being named.
 * @property {Set<Element>} visited
 * @property {{ depth: number }} nesting
 * @property {boolean} includeHidden
 * @property {typeof exposureOf} exposureOf
 * @property {boolean} inLabel Inside any element that serves as a label, all content counts.
 * @property {boolean} inReference Inside `aria-labelledby` or `aria-describedby`, which are not followed twice.
 */

/** Content nested deeper than this adds nothing to a name, so that no page can overflow the stack. */
const MAX_NAME_DEPTH = 600;

const UNNAMEABLE_ROLES = wordSet(`caption code definition deletion emphasis generic insertion mark none paragraph
  presentation strong subscript superscript term time`);
const ROLES_NAMED_BY_CONTENT = wordSet(`button cell checkbox columnheader gridcell heading link menuitem
  menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem`);
/** Containers whose content is left out of an ancestor's name, as a submenu is left out of its menu item's. */
const ROLES_THAT_KEEP_CONTENT = wordSet(`alert alertdialog application article banner blockquote complementary dialog
  document feed figure form grid group img log main marquee math menu menubar navigation note radiogroup search
  separator status tablist tabpanel timer toolbar tree treegrid`);
const RANGE_ROLES = wordSet("meter progressbar scrollbar slider spinbutton");
const INPUT_TYPES_WITH_PLACEHOLDER = wordSet("email number password search tel text url");
const CAPTION_TAGS = new Map([
  ["fieldset", "legend"],
  ["figure", "figcaption"],
  ["table", "caption"],
]);

/** The name is empty for a hidden element. No-break spaces are kept. */
export const nameOf = perElement((element) => computeName(element, false));

/**
 * The name that the element would have if nothing were hidden.
 * @param {Element} element
 */
export function nameIncludingHidden(element) {
  return computeName(element, true);
}

/**
 * The name that the element would have if this were what is exposed.
 * @param {Element} element
 * @param {typeof exposureOf} exposure
 */
export function nameExposing(element, exposure) {
  return flatString(textAlternative(element, { ...startNameWalk(element, false), exposureOf: exposure }));
}

/** @param {Element} element */
export function descriptionOf(element) {
  const referenced = referencedText(element, "aria-describedby", startNameWalk(element, false));
  const description = flatString(referenced) || flatString(attributeOf(element, "aria-description") ?? "");
  if (description) return description;
  const title = flatString(attributeOf(element, "title") ?? "");
  return title === nameOf(element) ? "" : title;
}

/**
 * Whether the element parts the words on either side of it.
 * @param {Element} element
 */
export function breaksText(element) {
  return displayOf(element) !== "inline" || tagOf(element) === "br";
}

/**
 * Whether the text directly inside an exposed element is exposed too.
 * @param {Element} element
 */
export function showsOwnText(element) {
  const tag = tagOf(element);
  return tag !== "textarea" && (tag !== "details" || attributeOf(element, "open") !== null);
}

/**
 * @param {Element} element
 * @param {boolean} includeHidden
 */
function computeName(element, includeHidden) {
  if (UNNAMEABLE_ROLES.has(roleOf(element) ?? "") || (!includeHidden && isHiddenFromAria(element))) return "";
  return flatString(textAlternative(element, startNameWalk(element, includeHidden)));
}

/**
 * @param {Element} target
 * @param {boolean} includeHidden
 * @returns {NameWalk}
 */
function startNameWalk(target, includeHidden) {
  const nesting = { depth: 0 };
  return { target, visited: new Set(), nesting, includeHidden, exposureOf, inLabel: false, inReference: false };
}

/** @param {string} text */
function flatString(text) {
  return /[\t\n\f\r]|^ | $| {2}/.test(text) ? text.replace(/[ \t\n\f\r]+/g, " ").replace(/^ | $/g, "") : text;
}

/** @param {string | null | undefined} text */
function unlessBlank(text) {
  return text?.trim() ? text : undefined;
}

/**
 * @param {Element} element
 * @param {NameWalk} walk
 * @returns {string}
 */
function textAlternative(element, walk) {
  if (walk.visited.has(element) || walk.nesting.depth > MAX_NAME_DEPTH) return "";
  const exposure = walk.includeHidden && !UNSPOKEN_TAGS.has(tagOf(element)) ? "exposed" : walk.exposureOf(element);
  if (exposure === "absent") return "";
  walk.nesting.depth++;
  const text = exposure === "exposed" ? exposedText(element, walk) : childrenText(element, walk, false);
  walk.nesting.depth--;
  return text;
}

/**
 * @param {Element} element
 * @param {NameWalk} walk
 */
function exposedText(element, walk) {
  const referenced = walk.inReference ? undefined : unlessBlank(referencedText(element, "aria-labelledby", walk));
  if (referenced) return referenced;
  walk.visited.add(element);
  if (tagOf(element) === "slot") return childrenText(element, walk, true);
  const role = roleOf(element);
  const isTarget = element === walk.target;
  const given =
    (role && !isTarget ? embeddedValue(element, role, walk) : undefined) ??
    unlessBlank(attributeOf(element, "aria-label")) ??
    (isPresentational(role) ? undefined : hostLanguageLabel(element, walk));
  if (given !== undefined) return given;
  const content = isNamedByContent(element, role, walk) ? contentText(element, walk) : "";
  if (isTarget ? content.trim() : content) return content;
  return isPresentational(role) ? "" : (unlessBlank(attributeOf(element, "title")) ?? placeholderName(element));
}

/**
 * @param {Element} element
 * @param {string | null} role
 * @param {NameWalk} walk
 */
function isNamedByContent(element, role, walk) {
  if (walk.inLabel) return true;
  if (element === walk.target) return ROLES_NAMED_BY_CONTENT.has(role ?? "") || tagOf(element) === "summary";
  // These two are groups in name only: a link around one is known by its text.
  return !role || !ROLES_THAT_KEEP_CONTENT.has(role) || ["address", "hgroup"].includes(tagOf(element));
}

/**
 * @param {Element} element
 * @param {string} attribute
 * @param {NameWalk} walk
 */
function referencedText(element, attribute, walk) {
  const labels = referencedElements(element, attribute);
  return labels.length > 0 ? labelText(labels, { ...walk, inReference: true }) : "";
}

/**
 * A label counts even when it is hidden, and then so does all that it holds.
 * @param {Element[]} labels
 * @param {NameWalk} walk
 */
function labelText(labels, walk) {
  const walkFor = (/** @type {Element} */ label) => {
    return { ...walk, inLabel: true, includeHidden: walk.includeHidden || isHiddenFromAria(label) };
  };
  return labels
    .map((label) => textAlternative(label, walkFor(label)))
    .filter(Boolean)
    .join(" ");
}

/**
 * What a control adds to the name of something else: its value.
 * @param {Element} element
 * @param {string} role
 * @param {NameWalk} walk
 */
function embeddedValue(element, role, walk) {
  const isRange = RANGE_ROLES.has(role);
  const isChoice = role === "combobox" || role === "listbox";
  if (!isRange && !isChoice && role !== "textbox" && role !== "searchbox") return role === "menu" ? "" : undefined;
  if (isSecretField(element)) return "";
  const stated = isRange ? (attributeOf(element, "aria-valuetext") ?? attributeOf(element, "aria-valuenow")) : null;
  if (stated !== null) return stated;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  if (isRange) return attributeOf(element, "value") ?? "";
  const chosen = isChoice ? chosenOptions(element) : [];
  if (chosen.length > 0) return chosen.map((option) => textAlternative(option, walk)).join(" ");
  return role === "listbox" || element instanceof HTMLSelectElement ? "" : contentText(element, walk);
}

/** @param {Element} control */
function chosenOptions(control) {
  if (control instanceof HTMLSelectElement) return [...control.selectedOptions];
  const lists = [control, ...referencedElements(control, "aria-owns")];
  const marked = lists.flatMap((list) => [...unclobbered(list).querySelectorAll("[aria-selected]")]);
  return marked.filter((option) => roleOf(option) === "option" && selectedOf(option));
}

/**
 * @param {Element} element
 * @param {NameWalk} walk
 * @returns {string | undefined}
 */
function hostLanguageLabel(element, walk) {
  const tag = tagOf(element);
  switch (tag) {
    case "input":
      return inputLabel(/** @type {HTMLInputElement} */ (element), walk);
    case "button":
    case "meter":
    case "output":
    case "progress":
    case "select":
    case "textarea":
      return labelElementsText(element, walk);
    case "area":
    case "img":
      return unlessBlank(element.getAttribute("alt"));
    case "optgroup":
    case "option":
      return unlessBlank(element.getAttribute("label"));
    case "fieldset":
    case "figure":
    case "table":
      return captionText(element, CAPTION_TAGS.get(tag), walk) ?? unlessBlank(element.getAttribute("summary"));
    default:
      if (tag.includes("-")) return labelElementsText(element, walk);
      if (!(element instanceof SVGElement)) return undefined;
      return captionText(element, "title", walk) ?? unlessBlank(element.getAttribute("xlink:title"));
  }
}

/**
 * @param {HTMLInputElement} input
 * @param {NameWalk} walk
 */
function inputLabel(input, walk) {
  switch (input.type) {
    case "submit":
      return unlessBlank(input.value) ?? "Submit";
    case "reset":
      return unlessBlank(input.value) ?? "Reset";
    case "button":
      return unlessBlank(input.value) ?? labelElementsText(input, walk);
    case "image":
      return labelElementsText(input, walk) ?? unlessBlank(input.alt) ?? unlessBlank(input.title) ?? "Submit";
    case "file":
      return labelElementsText(input, walk) ?? "Choose File";
    default:
      return labelElementsText(input, walk);
  }
}

/**
 * @param {Element} control
 * @param {NameWalk} walk
 */
function labelElementsText(control, walk) {
  return unlessBlank(labelText(labelsOf(control), walk));
}

/**
 * @param {Element} element
 * @param {string | undefined} tag
 * @param {NameWalk} walk
 */
function captionText(element, tag, walk) {
  const caption = childNodesOf(element)
    .filter(isElementNode)
    .find((child) => tagOf(child) === tag);
  return caption && unlessBlank(labelText([caption], walk));
}

/** @param {Element} element */
function placeholderName(element) {
  const takesText = element instanceof HTMLInputElement && INPUT_TYPES_WITH_PLACEHOLDER.has(element.type);
  return takesText || element instanceof HTMLTextAreaElement ? element.placeholder : "";
}

/**
 * @param {Element} element
 * @param {NameWalk} walk
 */
function contentText(element, walk) {
  const { before, after } = generatedTextOf(element);
  const withText = showsOwnText(element) || (walk.includeHidden && tagOf(element) === "details");
  return before + childrenText(element, walk, withText) + after;
}

/**
 * @param {Element} element
 * @param {NameWalk} walk
 * @param {boolean} withText Whether text nodes count, or only elements.
 */
function childrenText(element, walk, withText) {
  let text = "";
  for (const child of accessibleChildren(element)) {
    if (typeof child === "string") {
      if (withText) text += child;
    } else {
      const part = textAlternative(child, walk);
      text += breaksText(child) ? ` ${part} ` : part;
    }
  }
  return text;
}
