// The secrets that were typed into this document. They are kept only so that nothing which holds one is reported.

import { isSecretField } from "./secrets.js";
import { parentOrHost, unclobbered } from "../dom.js";

/** Shorter ones would be found in any text. */
const SHORTEST_SECRET = 3;
const FEWEST_CODE_BOXES = 4;

/** @type {Map<Element, { value: string, label: string }>} */
const typedSecrets = new Map();

/** @type {WeakSet<Node>} */
const unmaskedFields = new WeakSet();

/** "Show password" may be used before the field itself has been. */
export function watchUnmasking() {
  const observer = new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) if (oldValue?.toLowerCase() === "password") unmaskedFields.add(target);
  });
  observer.observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
}

/**
 * Whether the field is one of a row that takes a code, a character to each.
 * @param {Element} field
 */
export function isCodeBox(field) {
  if (!(field instanceof HTMLInputElement)) return false;
  const boxes = 'input[maxlength="1"], input[autocomplete="one-time-code"]';
  const parent = parentOrHost(field);
  const row = parent && (parentOrHost(parent) ?? parent);
  return field.matches(boxes) && !!row && unclobbered(row).querySelectorAll(boxes).length >= FEWEST_CODE_BOXES;
}

/** @param {Element} field */
export function takesSecret(field) {
  return typedSecrets.has(field) || unmaskedFields.has(field) || isSecretField(field) || isCodeBox(field);
}

/**
 * @param {Element} field
 * @param {string} value
 * @param {string} label
 */
export function rememberSecret(field, value, label) {
  typedSecrets.set(field, { value, label });
}

/** The label of the first field that was given this very secret. @param {string} value */
export function labelOfSecret(value) {
  return [...typedSecrets.values()].find((secret) => secret.value === value)?.label;
}

/** @param {string} text */
export function holdsSecret(text) {
  return [...typedSecrets.values()].some(({ value }) => value.length >= SHORTEST_SECRET && text.includes(value));
}
