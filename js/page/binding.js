// How the page's own world sends values to the cell.

import { encodeValue } from "../shared/values.js";

/** @param {object} value */
export function describeReference(value) {
  if (typeof Node === "function" && value instanceof Node) {
    return value.nodeType === 9 ? "ref: <Document>" : "ref: <Node>";
  }
  return /** @type {any} */ (value).window === value ? "ref: <Window>" : undefined;
}

/**
 * @param {string} binding The browser's function that takes a text to us.
 * @param {string} name Tells the cell what the values are for.
 * @returns {(parameters: unknown[], call?: number) => void}
 */
export function senderThrough(binding, name) {
  const send = /** @type {any} */ (globalThis)[binding];
  const { stringify } = JSON;
  return (parameters, call) => {
    const tokens = encodeValue(parameters, describeReference);
    // An object, since old libraries give arrays a `toJSON` that would change the text.
    send(stringify({ __proto__: null, ...tokens, name, call, length: tokens.length }));
  };
}
