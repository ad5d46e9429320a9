// What a page shows, as a tree of the few tags that carry meaning: shadow trees in place, and no code or hidden parts.

import { keepsColumn } from "../aria/cells.js";
import { renderedChildren, throughClosedRoots } from "../aria/relations.js";
import { roleOf, wordSet } from "../aria/roles.js";
import { UNSPOKEN_TAGS, displayOf, levelOf } from "../aria/states.js";
import { fieldValue, frameNodeFor } from "../aria/tree.js";
import {
  attributeOf,
  firstElementOf,
  holdsFrame,
  isDrawnVisibly,
  styleOf,
  tagOf,
  unclobbered,
  withCaches,
} from "../dom.js";
import { editorOf, isPartOfEditor } from "./editors.js";
import { chosenTextOf } from "./fields.js";
import { isBlock, isWrapper } from "./layout.js";
import { partialOf } from "./lists.js";
import { gapBefore, ownNumberOf } from "./numbering.js";
import { viewText } from "./text.js";
import { hasSuspects, suspectOfClosedRoot } from "./unseen.js";

/** @import { Tree, TreeNode } from "../protocol.d.ts" */
/** @typedef {{ node: Node, parent: Element, into: Tree, depth: number }} Unread */

const KEPT_TAGS = wordSet(`a blockquote br code del em h1 h2 h3 h4 h5 h6 hr img li ol p pre strong sub sup table td th
  tr ul`);
const TAG_SYNONYMS = new Map(
  Object.entries({ b: "strong", i: "em", s: "del", strike: "del", kbd: "code", menu: "ul" }),
);
const TAGS_FOR_ROLES = new Map([
  ...Object.entries({ list: "ul", listitem: "li", table: "table", grid: "table", treegrid: "table", row: "tr" }),
  ...Object.entries({ cell: "td", gridcell: "td", columnheader: "th", rowheader: "th" }),
]);
const TAGS_WITHIN_LINES = wordSet("a code del em img strong");
/** Deeper elements give their text alone. Each level is two of JSON, whose readers commonly stop at 128. */
const MAX_CONTENT_DEPTH = 50;

/** @param {Element} root */
export function contentOf(root) {
  const tree = withCaches(() => throughClosedRoots(() => contentTreeOf(root)));
  return { value: { tree }, hasSuspects: hasSuspects() };
}

/** What an element says, on one line. @param {Element} element */
export function shownTextOf(element) {
  const isPlain = !firstElementOf(element) && !tagOf(element).includes("-") && shownValueOf(element) === undefined;
  if (isPlain && !signOf(element)) return isDrawnVisibly(element) ? viewText(element.textContent) : "";
  /** @type {(item: Tree[number]) => string} */
  const textOf = (item) => {
    if (typeof item === "string") return item;
    const inner = item.name ?? item.children?.map(textOf).join("") ?? "";
    return TAGS_WITHIN_LINES.has(item.role) || item.role === "sub" ? inner : ` ${inner} `;
  };
  return viewText(contentTreeOf(element).map(textOf).join(""));
}

/** @param {Element} root */
function contentTreeOf(root) {
  /** @type {Tree} */
  const tree = [];
  /** @type {Unread[]} */
  const pending = [{ node: root, parent: root, into: tree, depth: 0 }];
  for (let next; (next = pending.pop());) {
    const { node } = next;
    if (node instanceof Text) readText(node.data, next);
    else if (node instanceof Element && isDrawn(node) && (node === root || !isPartOfEditor(node))) {
      readElement(node, next, pending);
    }
  }
  return tree;
}

/**
 * White space is left as the page shows it: collapsed, or with its line breaks.
 * @param {string} text
 * @param {Unread} place
 */
function readText(text, { parent, into }) {
  const { visibility, whiteSpaceCollapse } = styleOf(parent);
  if (visibility === "visible")
    addText(whiteSpaceCollapse === "collapse" ? text.replace(/[ \t\n\f\r]+/g, " ") : text, into);
}

/**
 * @param {string} text
 * @param {Tree} into
 */
function addText(text, into) {
  into.push(text.toWellFormed());
}

/**
 * @param {Element} element
 * @param {Unread} place
 * @param {Unread[]} pending
 */
function readElement(element, { into, depth }, pending) {
  if (holdsFrame(element)) return void into.push(frameNodeFor(element));
  const editor = editorOf(element);
  if (editor) return void into.push({ role: "pre", children: [editor.value], partial: editor.partial });
  const value = shownValueOf(element);
  if (value !== undefined) return addText(` ${value} `, into);
  suspectOfClosedRoot(element);
  let node = depth < MAX_CONTENT_DEPTH ? contentNodeFor(element) : null;
  const partial = depth < MAX_CONTENT_DEPTH && isBlock(element) ? partialOf(element) : undefined;
  if (partial) node = { role: "div", ...node, partial };
  const standsApart = node && TAGS_WITHIN_LINES.has(node.role) && isBlock(element) && !element.closest("pre");
  if (node && standsApart) into.push(" ", node, " ");
  else if (node) into.push(node);
  else if (displayOf(element) !== "inline") addText(" ", into);
  const inner = { parent: element, into: node ? (node.children = []) : into, depth: depth + Number(node !== null) };
  const sign = signOf(element);
  if (sign) addText(` ${sign} `, inner.into);
  const isShut = element instanceof HTMLDetailsElement && !element.open;
  for (const child of renderedChildren(element).reverse()) {
    if (!isShut || child instanceof Element) pending.push({ ...inner, node: child });
  }
}

/** @param {Element} element */
function isDrawn(element) {
  if (UNSPOKEN_TAGS.has(tagOf(element))) return false;
  const view = unclobbered(element);
  const mayShowChildren = view.firstElementChild !== null && !(element instanceof HTMLSelectElement);
  if (view.checkVisibility({ visibilityProperty: !mayShowChildren })) return true;
  return displayOf(element) === "contents" || keepsColumn(element);
}

/** @param {Element} element */
function shownValueOf(element) {
  if (element instanceof HTMLSelectElement) return chosenTextOf(element);
  if (element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type)) {
    return tickFor(element.checked);
  }
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement
    ? fieldValue(element)
    : undefined;
}

/** What a tick or an icon says, which the page draws and does not write. @param {Element} element */
function signOf(element) {
  const role = attributeOf(element, "role");
  if (!role) return undefined;
  const ticked = attributeOf(element, "aria-checked");
  if (ticked === "true" || ticked === "false") {
    const own = unclobbered(element).querySelector("input[type=checkbox], input[type=radio]");
    return own && isDrawn(own) ? undefined : tickFor(ticked === "true");
  }
  const isIcon = role === "img" && tagOf(element) !== "img" && !unclobbered(element).textContent.trim();
  return isIcon ? attributeOf(element, "aria-label") : undefined;
}

/** @param {boolean} isChecked */
function tickFor(isChecked) {
  return isChecked ? "☑" : "☐";
}

/**
 * @param {Element} element
 * @returns {TreeNode | null} Its role is a tag.
 */
function contentNodeFor(element) {
  const tag = meaningOf(element);
  if (!tag) return isBlock(element) && !isWrapper(element) ? { role: "div" } : null;
  if (tag === "a") return { role: tag, url: addressIn(element, "href") };
  if (tag === "img") return { role: tag, url: addressIn(element, "src"), name: attributeOf(element, "alt") ?? "" };
  if (tag === "li") return { role: tag, level: ownNumberOf(element) };
  if (element instanceof HTMLOListElement) return { role: tag, level: Math.max(element.start, 0) };
  if (!(element instanceof HTMLTableCellElement)) return { role: tag };
  return { role: tag, level: element.colSpan, rowSpan: element.rowSpan, gap: gapBefore(element) };
}

/** @param {Element} element */
function meaningOf(element) {
  const tag = TAG_SYNONYMS.get(tagOf(element)) ?? tagOf(element);
  if (KEPT_TAGS.has(tag)) return tag;
  const role = attributeOf(element, "role") && roleOf(element);
  return role === "heading" ? `h${Math.min(levelOf(element) ?? 2, 6)}` : TAGS_FOR_ROLES.get(role ?? "");
}

/**
 * Whole, unless it is code or data.
 * @param {Element} element
 * @param {string} attribute
 */
function addressIn(element, attribute) {
  const given = attributeOf(element, attribute);
  const address = given === null ? null : URL.parse(given, document.baseURI);
  if (!address || ["javascript:", "data:", "blob:"].includes(address.protocol)) return undefined;
  return given?.startsWith("#") ? address.hash : address.href;
}
