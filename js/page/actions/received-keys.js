// What became of the text and keys for a field. The browser drops some silently, and a page may refuse them.

import { focusedElement } from "../aria/secrets.js";
import { isDrawnVisibly, unclobbered } from "../dom.js";
import { pauseFor } from "./clock.js";

/** @import { ReceivedKeys } from "../protocol.d.ts" */

/** How long a page that cancels an edit gets to make it in its own way. */
const OWN_EDIT_MS = 100;

/** @type {WeakRef<Element> | undefined} */
let field;
let received = { count: 0, taken: 0, isTextField: false };
let isKeyDown = false;
let awaitsEdit = false;
/** @type {string | undefined} */
let textBefore;

/** A character that has no key fires only `beforeinput`. @param {Event} event */
function watchTyping(event) {
  if (!event.isTrusted) return;
  const { type } = event;
  if (type === "keydown") received.count++;
  const isCharacter = type === "keydown" || (type === "beforeinput" && !isKeyDown);
  if (isCharacter && !isDeadEnd(event.composedPath()[0])) received.taken++;
  if (type !== "beforeinput") isKeyDown = type === "keydown";
}

function noteEdit() {
  awaitsEdit = false;
}

/** @param {Element} element @param {boolean} isTextField */
export function listenForKeys(element, isTextField) {
  [field, received, isKeyDown] = [new WeakRef(element), { count: 0, taken: 0, isTextField }, false];
  for (const type of ["keydown", "beforeinput", "keyup"]) addEventListener(type, watchTyping, true);
}

/** @returns {ReceivedKeys} */
export function receivedKeys() {
  return {
    ...received,
    hasLostField: received.isTextField && !isUsable(field?.deref()) && isDeadEnd(focusedElement()),
  };
}

/** A field that is hidden or disabled keeps the focus until the next frame. @param {EventTarget | null} target */
function isDeadEnd(target) {
  return target === unclobbered(document).body || (target === field?.deref() && !isUsable(field?.deref()));
}

/** @param {Element | undefined} element */
function isUsable(element) {
  return element !== undefined && isDrawnVisibly(element) && !unclobbered(element).matches(":disabled");
}

/**
 * Editors cancel edits as a matter of course, so only plain fields are judged.
 * @param {Element} element
 * @param {string} text
 */
export function listenForEdit(element, text) {
  [field, textBefore] = [new WeakRef(element), plainTextOf(element)];
  // The browser itself drops white space that an empty field cannot hold.
  awaitsEdit = textBefore !== undefined && textBefore !== text && (textBefore !== "" || text.trim() !== "");
  addEventListener("input", noteEdit, true);
}

export async function fillWasRefused() {
  if (isUntouched()) await pauseFor(OWN_EDIT_MS);
  return isUntouched();
}

/** An input mask that restored the same text has at least collapsed the selection. */
function isUntouched() {
  const element = field?.deref();
  if (!awaitsEdit || !element?.isConnected || plainTextOf(element) !== textBefore) return false;
  return textBefore === "" || String(getSelection()) !== "";
}

/** @param {Element} element */
function plainTextOf(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : undefined;
}
