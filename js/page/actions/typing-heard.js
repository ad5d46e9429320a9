// What became of the text and keys for a field. The browser drops some without a word, and a page may refuse them.

import { unclobbered } from "../dom.js";
import { pauseFor } from "./clock.js";

/** @import { KeysHeard } from "../protocol.d.ts" */

/** How long a page that cancels an edit gets to make it in its own way. */
const OWN_EDIT_MS = 100;

/** @type {WeakRef<Element> | undefined} */
let field;
/** @type {KeysHeard} */
let keys = { count: 0, astray: 0, isTextField: false };
let awaitsEdit = false;
/** @type {string | undefined} */
let textBefore;

/** @param {Event} event */
function hearKey(event) {
  if (!event.isTrusted) return;
  keys.count++;
  const element = field?.deref();
  const hasLeft = !element || !unclobbered(element).isConnected;
  if (keys.isTextField && hasLeft && event.target === unclobbered(document).body) keys.astray++;
}

function hearEdit() {
  awaitsEdit = false;
}

/** @param {Element} element @param {boolean} isTextField */
export function listenForKeys(element, isTextField) {
  [field, keys] = [new WeakRef(element), { count: 0, astray: 0, isTextField }];
  addEventListener("keydown", hearKey, true);
}

export function keysHeard() {
  return keys;
}

/**
 * Editors cancel edits as a matter of course, so only plain fields are judged.
 * @param {Element} element
 * @param {string} text
 */
export function listenForEdit(element, text) {
  [field, textBefore] = [new WeakRef(element), plainTextOf(element)];
  awaitsEdit = textBefore !== undefined && textBefore !== text;
  addEventListener("input", hearEdit, true);
}

export async function fillWasRefused() {
  if (isUntouched()) await pauseFor(OWN_EDIT_MS);
  return isUntouched();
}

/** A mask that has put the same text back has at least moved the caret. */
function isUntouched() {
  const element = field?.deref();
  if (!awaitsEdit || !element?.isConnected || plainTextOf(element) !== textBefore) return false;
  return textBefore === "" || String(getSelection()) !== "";
}

/** @param {Element} element */
function plainTextOf(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : undefined;
}
