// Focus and selection.

import { focusIsSecret, focusedElement } from "../aria/secrets.js";
import { Failure, unclobbered } from "../dom.js";
import { layoutChainOf } from "./geometry.js";
import { isStepped } from "./stepping.js";
import { isEditorInput } from "./surface.js";
import { controlFor, isRichText } from "./targets.js";
import { listenForKeys } from "./received-keys.js";

/** @import { Reply } from "../protocol.d.ts" */

export const TYPED_INPUT_TYPES = ["text", "email", "number", "password", "search", "tel", "url"];

/**
 * Keys go wherever the focus is, which must never be some other control.
 * @param {Element} control
 */
export function requireFocus(control) {
  if (!receivesTyping(control)) throw new Failure("wrong-state", "does not keep the focus, and was left half done");
}

/** Makes a control ready for keys, which replace any text of its own. @param {Element} control */
export function focusForKeys(control) {
  if (control instanceof HTMLInputElement) selectContentsOf(control);
  else unclobbered(focusable(control)).focus();
  requireFocus(control);
}

/**
 * @param {Node} node
 * @returns {Reply}
 */
export function selectTextOf(node) {
  selectContentsOf(controlFor(node));
  return { done: null };
}

/**
 * @param {Node} node
 * @param {{ forTyping: boolean }} operation
 * @returns {Reply}
 */
export function focusNode(node, { forTyping }) {
  const element = focusable(node);
  const [hadFocus, focusedBefore] = [holdsFocus(element), focusedElement()];
  unclobbered(element).focus();
  if (forTyping && isRichText(element) && !receivesTyping(element)) {
    selectContentsOf(element);
    getSelection()?.collapseToStart();
  }
  // Keys for anything else are the page's own, and a control may hand the focus on. But this one has left it elsewhere.
  const isControl = unclobbered(element).matches("input, textarea, select, button");
  if (forTyping && isControl && !holdsFocus(element) && focusedElement() === focusedBefore) {
    const message = "does not take the focus: it is disabled, hidden, inert or behind a modal dialog";
    const mayBeForPage = focusedBefore === unclobbered(document).body && !isTextField(element);
    if (!mayBeForPage) return { notReady: { code: "wrong-state", message } };
  }
  // Only some types of input have a caret that a script can place.
  if (forTyping && !hadFocus && element instanceof HTMLInputElement && element.selectionStart !== null) {
    element.setSelectionRange(0, 0);
  }
  if (forTyping) listenForKeys(element, isTextField(element));
  return { done: forTyping ? focusIsSecret() : null };
}

/**
 * @param {Node} node
 * @returns {Reply}
 */
export function blurNode(node) {
  unclobbered(focusable(node)).blur();
  return { done: null };
}

/**
 * Whether a text field is certain not to take the focus.
 * @param {Node} node
 */
export function refusesFocus(node) {
  const field = focusHostOf(controlFor(node));
  if (!isTextField(field)) return false;
  const view = unclobbered(field);
  return isInert(field) || view.matches(":disabled") || !view.checkVisibility({ visibilityProperty: true });
}

/** @param {Element} element */
export function isInert(element) {
  const nearest = layoutChainOf(element)
    .map(unclobbered)
    .find((outer) => outer.matches("[inert], dialog:modal"));
  return nearest ? nearest.matches("[inert]") : unclobbered(document).querySelector("dialog:modal") !== null;
}

/** @param {Element} element */
export function holdsFocus(element) {
  const root = unclobbered(element).getRootNode();
  return (root instanceof Document || root instanceof ShadowRoot) && root.activeElement === element;
}

/** @param {Element} element */
function isTextField(element) {
  if (element instanceof HTMLInputElement) return TYPED_INPUT_TYPES.includes(element.type);
  return element instanceof HTMLTextAreaElement || isRichText(element);
}

/** @param {Node} node */
function focusable(node) {
  if (node instanceof HTMLElement || node instanceof SVGElement || node instanceof MathMLElement) return node;
  throw new Failure("wrong-element", "is not an element that can have the focus");
}

/** @param {Element} element */
export function selectContentsOf(element) {
  unclobbered(focusable(focusHostOf(element))).focus();
  if (isStepped(element) || isEditorInput(element)) return;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
}

/** @param {Element} element */
export function receivesTyping(element) {
  return holdsFocus(focusHostOf(element)) || (isRichText(element) && document.designMode === "on");
}

/** Within rich text, the focus belongs to the outermost editable element. @param {Element} element */
export function focusHostOf(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element;
  let host = element;
  while (isRichText(host) && host.parentElement && isRichText(host.parentElement)) host = host.parentElement;
  return host;
}
