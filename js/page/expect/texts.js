// Compares what a page says with what was expected of it.

import { normalizeSpace, quote } from "../dom.js";

/** @import { ExpectedText } from "./matcher.d.ts" */
/** @typedef {(found: string, wanted: string) => boolean} Comparison */

/** @param {string} text */
const classNamesIn = (text) => text.split(/\s+/).filter(Boolean);

/** @satisfies {Record<string, Comparison>} */
export const COMPARISONS = {
  verbatim: (found, wanted) => found === wanted,
  whole: (found, wanted) => normalizeSpace(found) === normalizeSpace(wanted),
  part: (found, wanted) => normalizeSpace(found).includes(normalizeSpace(wanted)),
  classes: (found, wanted) => classNamesIn(wanted).every((name) => classNamesIn(found).includes(name)),
};

/**
 * @param {string} found
 * @param {ExpectedText} expected
 * @param {Comparison} compare For a string. A regular expression sees the text as it is.
 */
export function meetsText(found, expected, compare) {
  if ("regex" in expected) return found === expected.orText || new RegExp(expected.regex, expected.flags).test(found);
  return expected.ignoreCase
    ? compare(found.toLowerCase(), expected.text.toLowerCase())
    : compare(found, expected.text);
}

/**
 * @template Found, Wanted
 * @param {Found[]} found
 * @param {Wanted[]} wanted
 * @param {(found: Found, wanted: Wanted) => boolean} meets
 * @param {boolean} extrasAllowed Whether other items may stand before, between and after the wanted ones.
 */
export function meetsInOrder(found, wanted, meets, extrasAllowed) {
  if (!extrasAllowed && found.length !== wanted.length) return false;
  let next = 0;
  for (const item of found) {
    if (next < wanted.length && meets(item, /** @type {Wanted} */ (wanted[next]))) next++;
  }
  return next === wanted.length;
}

/** @param {ExpectedText} expected */
export function describeExpected(expected) {
  return "regex" in expected ? `/${expected.regex}/${expected.flags}` : quote(expected.text, 200);
}

/** @param {string[]} descriptions */
export function describeList(descriptions) {
  const more = descriptions.length > 20 ? `, and ${descriptions.length - 20} more` : "";
  return `[${descriptions.slice(0, 20).join(", ")}${more}]`;
}
