// Fields whose values must stay out of trees, names and messages.

import { styleOf, tagOf, unclobbered } from "../dom.js";
import { labelsOf, referencedElements } from "./relations.js";

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc|exp)/i;
const SECRET_WORDING = new RegExp(
  "pass(word|wd|code|phrase)|\\b(pass|pwd?|pin|t?otp|[2m] ?fa|cv[vc] ?2?|csc)\\b|\\b(card|cc) ?(number|num|no)\\b" +
    "|\\b(one ?time|verification|security|authentication|auth|sms|recovery) ?code" +
    "|\\b(api|access|secret|private) ?(key|token)\\b(?! ?(name|label|id)\\b)|\\b(secret|token)\\b(?! ?[a-z])" +
    "|\\b(iban|ssn)\\b|social security n|(pass|kenn)wort|(bestätigungs|sicherheits|einmal) ?code|mot de passe|contraseña",
  "i",
);
const VALUELESS_INPUT_TYPES = ["button", "checkbox", "color", "file", "image", "radio", "range", "reset", "submit"];

/** @type {WeakSet<Element>} "Show password" changes a field's type, and must not change the verdict. */
const knownSecretFields = new WeakSet();

/** @param {Element} element */
export function rememberIfPassword(element) {
  if (element instanceof HTMLInputElement && element.type === "password") markAsSecret(element);
}

/** @param {Element} field */
export function markAsSecret(field) {
  knownSecretFields.add(field);
}

/**
 * Whether the element is a field for a password, a one-time code, a key or token, or a card or account, or holds a card's number.
 * @param {Element} element
 */
export function isSecretField(element) {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  if (VALUELESS_INPUT_TYPES.includes(element.type)) return false;
  rememberIfPassword(element);
  return (
    knownSecretFields.has(element) ||
    SECRET_AUTOCOMPLETE.test(element.getAttribute("autocomplete") ?? "") ||
    SECRET_WORDING.test(wordsAround(element)) ||
    isCardNumber(element.value) ||
    /disc|circle|square/.test(styleOf(element).getPropertyValue("-webkit-text-security"))
  );
}

/** Through open shadow roots. */
export function focusedElement() {
  let element = unclobbered(document).activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** Whether typing would now go into such a field, or into a frame or a closed component, which may hold one. */
export function focusIsSecret() {
  const element = focusedElement();
  return element !== null && (isSecretField(element) || /^(i?frame|object|embed)$|-/.test(tagOf(element)));
}

/** The value of this frame's focused field if it is such a one, and an empty one for a closed component. */
export function secretAtFocus() {
  const element = focusedElement();
  if (element === null) return null;
  if (isSecretField(element)) return /** @type {HTMLInputElement} */ (element).value;
  return tagOf(element).includes("-") ? "" : null;
}

/**
 * What the page calls a field, with `cardNumber` and `card_number` parted into words.
 * @param {Element} field
 */
function wordsAround(field) {
  const attributes = ["name", "id", "placeholder", "aria-label"].map((name) => field.getAttribute(name));
  const labels = [...labelsOf(field), ...referencedElements(field, "aria-labelledby")];
  const words = [...attributes, ...labels.map((label) => label.textContent)].join();
  return words.replace(/(?<=[a-z])(?=[A-Z\d])|[-_]/g, " ");
}

/**
 * Whether the value has the length, first digit and Luhn checksum of a payment card's number.
 * @param {string} value
 */
function isCardNumber(value) {
  const digits = value.replace(/[ -]/g, "");
  if (!/^[2-6]\d{13,18}$/.test(digits)) return false;
  const weighted = [...digits].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return weighted.reduce((sum, term) => sum + (term > 9 ? term - 9 : term), 0) % 10 === 0;
}
