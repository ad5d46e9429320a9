// Selects a stretch of an element's text.

import { Failure, quote } from "../dom.js";

/** @import { Stretch } from "../protocol.d.ts" */

/**
 * @param {Element} element
 * @param {Stretch} stretch
 */
export function selectStretch(element, { text, prefix, suffix, caret }) {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const found = (isField ? element.value : element.textContent).indexOf(prefix + text + suffix);
  if (found === -1) throw new Failure("bad-value", `does not hold the text ${quote(prefix + text + suffix)}`);
  const start = found + prefix.length + (caret === "after" ? text.length : 0);
  const end = caret ? start : start + text.length;
  if (element instanceof HTMLElement) element.focus();
  if (!isField) getSelection()?.setBaseAndExtent(...placeIn(element, start), ...placeIn(element, end));
  else if (element.selectionStart !== null) element.setSelectionRange(start, end);
  else throw new Failure("wrong-element", `is an input of type ${quote(element.type)}, which has no selection`);
  return null;
}

/**
 * @param {Element} element
 * @param {number} offset
 * @returns {[Node, number]}
 */
function placeIn(element, offset) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let left = offset;
  for (let node; (node = /** @type {Text | null} */ (walker.nextNode())); left -= node.length) {
    if (left <= node.length) return [node, left];
  }
  return [element, 0];
}
