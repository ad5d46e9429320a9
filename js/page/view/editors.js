// Code editors and terminals. They draw the lines in view themselves, and most take keys through a field out of sight.

import { isSecretField } from "../aria/secrets.js";
import { SECRET_MASK } from "../aria/tree.js";
import { attributeOf, isDrawnVisibly, isPainted, memoized, rootOf, styleOf, tagOf, unclobbered } from "../dom.js";
import { boxOf, isBlock, nearAncestorsOf, textsBelow } from "./layout.js";
import { verticalScrollingIn } from "./scrolling.js";

/** @import { Partly } from "../protocol.d.ts" */

/**
 * @typedef {{ text: string, number: number | undefined, top: number, bottom: number }} DrawnLine
 * @typedef {object} Editor
 * @property {Element} host
 * @property {DrawnLine[]} lines
 * @property {Element[]} parts The elements that draw the lines and their numbers.
 * @property {string} value
 * @property {Partly | undefined} partial
 */

const EDITOR_FIELDS = "textarea, [role=textbox]";
const MONOSPACE = /mono|courier|consol|menlo|monaco/i;
/** What an editor shows beside its text, such as a search box or suggestions. */
const WIDGETS = "a[href], button, input, textarea, [role]:not([role=presentation], [role=none], [role=code])";
const MOST_EDITOR_TEXTS = 20_000;
const LEAST_HOST_WIDTH = 60;
const LEAST_GAP_HEIGHT = 10;

/** The editor that takes its keys through this element. @param {Element} field */
export function editorOf(field) {
  if (tagOf(field) !== "textarea" && attributeOf(field, "role") !== "textbox") return null;
  return drawnEditorOf(field);
}

/** Whether the element draws text that an editor's field stands for. @param {Element} element */
export function isPartOfEditor(element) {
  return editorPartsIn(rootOf(element)).has(element);
}

/** @param {ParentNode} parent */
export function editorFieldsIn(parent) {
  return [...unclobbered(parent).querySelectorAll(EDITOR_FIELDS)].filter(editorOf);
}

const editorPartsIn = memoized((/** @type {Node} */ root) => {
  const fields = [.../** @type {ParentNode} */ (root).querySelectorAll(EDITOR_FIELDS)];
  return new Set(fields.flatMap((field) => (isEditedInPlace(field) ? [] : (editorOf(field)?.parts ?? []))));
});

/** @param {Element} field */
export function isEditedInPlace(field) {
  return attributeOf(field, "contenteditable") !== null;
}

/** @type {(field: Element) => Editor | null} */
const drawnEditorOf = memoized((field) => {
  const host = isDrawnVisibly(field) ? hostOf(field) : undefined;
  if (!host) return null;
  const { lines, parts, isCode } = linesIn(host, field);
  if (!isCode) {
    const isOnCanvas =
      lines.length === 0 && [...unclobbered(host).querySelectorAll("canvas")].some((it) => fillsMostOf(it, host));
    return isOnCanvas ? { host, lines, parts, value: "", partial: { amount: "text", reader: "screenshot" } } : null;
  }
  const value = isSecretField(field) ? SECRET_MASK : lines.map(({ text }) => text).join("\n");
  return { host, lines, parts, value: value.trimEnd().toWellFormed(), partial: partialOfEditor(field, host, lines) };
});

/**
 * @param {Element} inner
 * @param {Element} outer
 */
function fillsMostOf(inner, outer) {
  return boxOf(inner).width > boxOf(outer).width / 2 && boxOf(inner).height > boxOf(outer).height / 2;
}

/** @param {Element} field */
function hostOf(field) {
  if (isEditedInPlace(field))
    return MONOSPACE.test(styleOf(field).fontFamily) ? nearAncestorsOf(field, 1)[0] : undefined;
  const { width, height } = boxOf(field);
  const isOutOfSight = width <= 2 || height <= 2 || !isPainted(field) || isShutIn(field) || hasEditContext(field);
  const isHost = (/** @type {Element} */ above) =>
    boxOf(above).width >= LEAST_HOST_WIDTH && boxOf(above).height > 10 && above.childElementCount > 1;
  const host = isOutOfSight ? nearAncestorsOf(field, 3).find(isHost) : undefined;
  const others = host ? [...unclobbered(host).querySelectorAll(EDITOR_FIELDS)].filter((other) => other !== field) : [];
  // Beside the field that takes the keys, there may be one that only helps.
  return attributeOf(field, "aria-hidden") === "true" && others.length > 0 ? undefined : host;
}

/** @param {Element} field */
function hasEditContext(field) {
  return Boolean(Reflect.get(field, "editContext"));
}

/** @param {Element} field */
function isShutIn(field) {
  const parent = field.parentElement;
  return parent !== null && boxOf(parent).height === 0 && styleOf(parent).overflowY === "hidden";
}

/**
 * @param {Element} host
 * @param {Element} field
 */
function linesIn(host, field) {
  const inPlace = isEditedInPlace(field);
  /** @type {Set<Element>} */
  const blocks = new Set();
  for (const { holder } of textsBelow(host, MOST_EDITOR_TEXTS)) {
    const block = [holder, ...nearAncestorsOf(holder, 8)].find(isBlock);
    if (block && block !== host && unclobbered(host).contains(block)) blocks.add(block);
  }
  const drawn = [...blocks].filter((block) => {
    const widget = unclobbered(block).closest(WIDGETS);
    const isOwn = !widget || (inPlace && widget === field) || widget.contains(host);
    return isOwn && isPainted(block) && boxOf(block).height > 0 && !isFarBeside(block, host);
  });
  const isNumeral = (/** @type {Element} */ block) => /^\d+$/.test(unclobbered(block).textContent.trim());
  const margin = drawn.reduce(
    (least, block) => (isNumeral(block) ? least : Math.min(least, boxOf(block).left)),
    Infinity,
  );
  const numbers = drawn.filter((block) => isNumeral(block) && ["right", "end"].includes(styleOf(block).textAlign));
  const isInGutter = (/** @type {Element} */ block) =>
    isNumeral(block) && (numbers.includes(block) || (margin < Infinity && boxOf(block).right <= margin));
  const others = drawn.filter((block) => !isInGutter(block));
  const rows = others.filter((block) => (inPlace ? field.contains(block) : MONOSPACE.test(styleOf(block).fontFamily)));
  const isCode = rows.length > 0 ? inPlace || rows.length >= others.length / 2 : inPlace || numbers.length > 0;
  // Its cursor, its scroll bars and the like.
  const trimmings = [...unclobbered(host).children].filter(
    (it) =>
      !unclobbered(it).matches(WIDGETS) &&
      !unclobbered(it).querySelector(WIDGETS) &&
      others.every((row) => rows.includes(row) || !unclobbered(it).contains(row)),
  );
  const lines = linesFrom(inPlace ? longestRunOf(rows, field) : rows, numbers, inPlace);
  return { lines, parts: [...rows, ...drawn.filter(isInGutter), ...trimmings], isCode };
}

/** The empty boxes that stand in for lines which are not drawn. @param {Element} field */
function gapsOfEditor(field) {
  const isGap = (/** @type {Element} */ child) => !child.firstChild && boxOf(child).height > LEAST_GAP_HEIGHT;
  return [...field.children].filter(isGap).map(boxOf);
}

/**
 * The line with the caret stays drawn, however far it is from the view.
 * @param {Element[]} rows
 * @param {Element} field
 */
function longestRunOf(rows, field) {
  const gaps = gapsOfEditor(field);
  const runs = Map.groupBy(rows, (row) => gaps.filter((gap) => gap.top < boxOf(row).top).length);
  return runs.values().reduce((longest, run) => (run.length > longest.length ? run : longest), []);
}

/**
 * Editors measure their font out of sight.
 * @param {Element} block
 * @param {Element} host
 */
function isFarBeside(block, host) {
  return boxOf(block).right < boxOf(host).left - 2000 || boxOf(block).bottom < boxOf(host).top - 20_000;
}

/**
 * The rows may be in any order. An empty line is known by the room that it leaves, and a wrapped one by its one number.
 * @param {Element[]} rows
 * @param {Element[]} numbers
 * @param {boolean} inPlace
 */
function linesFrom(rows, numbers, inPlace) {
  /** @type {DrawnLine[]} */
  const lines = [];
  const byTop = (/** @type {Element} */ one, /** @type {Element} */ other) => boxOf(one).top - boxOf(other).top;
  const heights = [...rows, ...numbers].map((row) => boxOf(row).height);
  const lineHeight = heights.reduce((least, height) => Math.min(least, height), Infinity);
  const waiting = numbers.toSorted(byTop).reverse();
  const takeNumber = () => {
    const label = /** @type {Element} */ (waiting.pop());
    return { text: "", number: Number(label.textContent), top: boxOf(label).top, bottom: boxOf(label).bottom };
  };
  const nextTop = () => (waiting.length > 0 ? boxOf(waiting[waiting.length - 1]).top : Infinity);
  for (const row of rows.toSorted(byTop)) {
    const [{ top, bottom }, text] = [boxOf(row), textOfRow(row, inPlace)];
    while (nextTop() < top - lineHeight / 2) lines.push(takeNumber());
    const last = lines.at(-1);
    if (nextTop() < top + lineHeight / 2) {
      lines.push({ ...takeNumber(), text, bottom });
    } else if (last?.number !== undefined && !inPlace && top - last.bottom < lineHeight / 2) {
      Object.assign(last, { text: last.text + text.trimStart(), bottom });
    } else {
      const blanks = last ? Math.round((top - last.bottom) / lineHeight) : 0;
      for (let blank = 0; blank < Math.min(blanks, 50); blank++)
        lines.push({ text: "", number: undefined, top, bottom });
      lines.push({ text, number: undefined, top, bottom });
    }
  }
  while (waiting.length > 0) lines.push(takeNumber());
  return lines.map((line) => ({ ...line, text: line.text.trimEnd() }));
}

/**
 * @param {Element} row
 * @param {boolean} inPlace Then what is `aria-hidden` is a placeholder or a hint, and no part of the text.
 */
function textOfRow(row, inPlace) {
  /** @type {(node: Node) => string} */
  const textOf = (node) => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
    if (tagOf(node) === "br") return "\n";
    const isApart = node !== row && (isBlock(node) || (inPlace && attributeOf(node, "aria-hidden") === "true"));
    return isApart ? "" : Array.from(node.childNodes, textOf).join("");
  };
  return textOf(row)
    .replace(/\u00b7\u200c|\u00a0/g, " ")
    .replaceAll("\u200b", "");
}

/**
 * @param {Element} field
 * @param {Element} host
 * @param {DrawnLine[]} lines
 * @returns {Partly | undefined}
 */
function partialOfEditor(field, host, lines) {
  const [first, last] = [lines[0], lines.at(-1)];
  if (!last || !(isEditedInPlace(field) ? gapsOfEditor(field).length > 0 : hidesLines(host, lines))) return undefined;
  const amount = first.number && last.number ? `lines ${first.number}-${last.number}` : `${lines.length} lines`;
  return { amount, reader: "text" };
}

/**
 * @param {Element} host
 * @param {DrawnLine[]} lines
 */
function hidesLines(host, lines) {
  const [first, last, scrolling] = [lines[0], lines.at(-1), verticalScrollingIn(host)];
  if (!last || !scrolling) return false;
  const [{ top, bottom }, lineHeight] = [boxOf(host), last.bottom - last.top];
  const hidesAbove = first.number === undefined ? scrolling.above > top - first.top + 2 * lineHeight : first.number > 1;
  const hidesBelow = last.bottom > bottom - 2 * lineHeight && scrolling.below > last.bottom - bottom + 2 * lineHeight;
  return hidesAbove || hidesBelow;
}
