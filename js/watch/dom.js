// Every text reaches the page through here, as a text node. Nothing is ever parsed as HTML.

/** What would turn text around, or hide from a person. */
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [_kind]
 */
export function byId(id, _kind) {
  return /** @type {Kind} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  return fill(element, ...children);
}

/**
 * @template {HTMLElement} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(typeof child === "string" ? printable(child) : child);
  return parent;
}

/**
 * Leaves an equal text alone, so that a selection lasts and a screen reader says nothing twice.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== printable(text)) fill(element, text);
}

/**
 * Replaces a list's items, and keeps the focus on the one with the same `data-key`.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} items
 */
export function refill(list, items) {
  // An item that is replaced between a press and its release gets no click.
  const isSame = (/** @type {HTMLElement} */ item, /** @type {number} */ place) =>
    item.isEqualNode(list.children[place]);
  if (items.length === list.childElementCount && items.every(isSame)) return;
  const focused = list.querySelector(":focus")?.getAttribute("data-key");
  list.replaceChildren(...items);
  if (focused) /** @type {HTMLElement | null} */ (list.querySelector(`[data-key="${CSS.escape(focused)}"]`))?.focus();
}

/** @param {string} text */
export function printable(text) {
  const escape = (/** @type {string} */ found) => `\\u{${found.codePointAt(0)?.toString(16)}}`;
  return text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, escape);
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (milliseconds < 999.5) return `${Math.max(1, Math.round(milliseconds))} ms`;
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** @param {string} time */
export function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string} path */
export function lastPart(path) {
  return path.split("/").findLast(Boolean) ?? path;
}
