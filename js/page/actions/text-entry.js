// Focus, selection and filling.

import { focusIsSecret, focusedElement, isSecretField } from "../aria/secrets.js";
import { Failure, unclobbered } from "../dom.js";
import { afterEffectsOf } from "./clock.js";
import { layoutChainOf } from "./geometry.js";
import { announceNewValue, controlFor, isRichText, wrongElement } from "./targets.js";
import { listenForEdit, listenForKeys } from "./received-keys.js";

/** @import { Reply } from "../protocol.d.ts" */

const DECIMAL = /^([+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?)?$/i;
const TYPED_INPUT_TYPES = ["text", "email", "number", "password", "search", "tel", "url"];
/** A person sets these through a picker, so there is no text to type. */
const PICKED_INPUT_TYPES = ["color", "date", "datetime-local", "month", "range", "time", "week"];

/**
 * @param {Node} node
 * @param {{ value: string, force: boolean }} operation
 * @returns {Reply | Promise<Reply>}
 */
export function prepareFill(node, { value, force }) {
  const control = controlFor(node);
  if (control instanceof HTMLInputElement) {
    if (PICKED_INPUT_TYPES.includes(control.type)) return setPickedValue(control, value.trim());
    if (!TYPED_INPUT_TYPES.includes(control.type)) {
      throw wrongElement(control, `Input of type "${control.type}" cannot be filled`);
    }
    if (control.type === "number" && !DECIMAL.test(value.trim())) {
      throw new Failure("bad-value", "takes a number. Cannot type text into input[type=number]");
    }
  } else if (!(control instanceof HTMLTextAreaElement) && !isRichText(control)) {
    throw wrongElement(control, "Element is not an <input>, <textarea> or [contenteditable] element");
  }
  // A page may answer the focus a moment later, by moving it or the caret, or by replacing the field.
  const effects = afterEffectsOf(() => selectContentsOf(control));
  if (!effects) return readinessOf(control, value, force);
  return effects.then(() => {
    if (receivesTyping(control)) selectContentsOf(control);
    return readinessOf(control, value, force);
  });
}

/**
 * The text goes wherever the focus is, which must never be some other field.
 * @param {Element} control
 * @param {string} text
 * @param {boolean} force
 * @returns {Reply}
 */
function readinessOf(control, text, force) {
  listenForEdit(control, text);
  if (receivesTyping(control) || force) return { done: ["type", focusIsSecret()] };
  const message = "does not keep the focus: it is inert or behind a modal dialog, or the page moves the focus away";
  return { notReady: { code: "wrong-state", message } };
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
  const nearest = layoutChainOf(field)
    .map(unclobbered)
    .find((element) => element.matches("[inert], dialog:modal"));
  const isInert = nearest ? nearest.matches("[inert]") : unclobbered(document).querySelector("dialog:modal") !== null;
  const view = unclobbered(field);
  return isInert || view.matches(":disabled") || !view.checkVisibility({ visibilityProperty: true });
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
function selectContentsOf(element) {
  unclobbered(focusable(focusHostOf(element))).focus();
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
}

/** @param {Element} element */
function receivesTyping(element) {
  return holdsFocus(focusHostOf(element)) || (isRichText(element) && document.designMode === "on");
}

/** Within rich text, the focus belongs to the outermost editable element. @param {Element} element */
function focusHostOf(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element;
  let host = element;
  while (isRichText(host) && host.parentElement && isRichText(host.parentElement)) host = host.parentElement;
  return host;
}

/**
 * @param {HTMLInputElement} input
 * @param {string} value
 * @returns {Reply}
 */
function setPickedValue(input, value) {
  // Tried on a copy, so that a value which the browser refuses does not wipe the old one.
  const copy = /** @type {HTMLInputElement} */ (input.cloneNode());
  copy.value = value;
  if (!holdsValue(copy, value)) {
    throw new Failure(
      "bad-value",
      `is an input[type=${input.type}], which takes ${formatTakenBy(input)}. Malformed value`,
    );
  }
  input.focus();
  input.value = value;
  announceNewValue(input);
  return { done: ["set", isSecretField(input)] };
}

/** The browser may spell the same value otherwise. @param {HTMLInputElement} input @param {string} given */
function holdsValue({ type, value, valueAsNumber }, given) {
  if (type === "range") return given !== "" && Number(given) === valueAsNumber;
  if (type === "datetime-local") return value !== "" || given === "";
  return value === (type === "color" ? given.toLowerCase() : given);
}

/** @param {HTMLInputElement} input */
function formatTakenBy({ type, min, max, step }) {
  /** @type {Record<string, string>} */
  const formats = {
    color: "#rrggbb",
    date: "YYYY-MM-DD",
    "datetime-local": "YYYY-MM-DDThh:mm",
    month: "YYYY-MM",
    time: "hh:mm",
    week: "YYYY-Www",
  };
  return (
    formats[type] ??
    `a number from ${parseFloat(min) || 0} to ${parseFloat(max || "100")} in steps of ${parseFloat(step) || 1}`
  );
}
