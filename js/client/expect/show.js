// Values as they appear in the message of an unmet expectation: on one line, and short.

const MOST_CHARACTERS = 300;
const MOST_ITEMS = 20;
const DEEPEST_LEVEL = 4;

/** @param {unknown} value */
export function show(value) {
  const text = showAtDepth(value, 0);
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS).toWellFormed()}…` : text;
}

/**
 * @param {any} value
 * @param {number} depth
 * @returns {string}
 */
function showAtDepth(value, depth) {
  if (typeof value === "string") return JSON.stringify(value.slice(0, MOST_CHARACTERS + 1));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name || "anonymous"}]`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof Date) return `Date(${value.toJSON()})`;
  if (value instanceof Error) return `${value.name}(${JSON.stringify(value.message)})`;
  if (value instanceof RegExp || value instanceof URL || typeof value.asymmetricMatch === "function")
    return String(value);
  if (depth >= DEEPEST_LEVEL) return "…";

  const inner = (/** @type {unknown} */ item) => showAtDepth(item, depth + 1);
  const kind = value.constructor?.name;
  const prefix = !kind || kind === "Object" || kind === "Array" ? "" : `${kind} `;
  if (Array.isArray(value) || value instanceof Set || value instanceof Map || value instanceof Uint8Array) {
    return `${prefix}[${showItems([...value], inner)}]`;
  }
  return `${prefix}{${showItems(Object.keys(value), (key) => `${JSON.stringify(key)}: ${inner(value[key])}`)}}`;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} showItem
 */
function showItems(items, showItem) {
  const more = items.length > MOST_ITEMS ? `, and ${items.length - MOST_ITEMS} more` : "";
  return items.slice(0, MOST_ITEMS).map(showItem).join(", ") + more;
}
