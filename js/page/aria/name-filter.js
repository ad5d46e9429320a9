// Spares the name computation for elements that cannot have the name sought.

import {
  attributeOf,
  firstElementOf,
  matchesCss,
  nextElementOf,
  normalizeSpace,
  openRootOf,
  tagOf,
  textContentOf,
} from "../dom.js";
import { generatedTextOf } from "./generated.js";
import { labelsOf } from "./relations.js";

const PLAINLY_NAMED_TAGS = `a, b, br, button, cite, code, div, em, h1, h2, h3, h4, h5, h6, i, kbd, li, p, small, span,
  strong, sub, sup, td, th, time, tr, u, ul`;
const NAMED_OTHERWISE = `[aria-label], [aria-labelledby], [aria-owns], :not(${PLAINLY_NAMED_TAGS})`;
const NAMING_PART = `${NAMED_OTHERWISE}, [*|title], [role]`;

/**
 * A quick test, with no look at style, that rules out most elements whose name cannot contain the text in any case.
 * @param {string} text
 * @returns {(element: Element) => boolean}
 */
export function mayBeNamed(text) {
  const letters = foldCase(normalizeSpace(text).replaceAll(" ", ""));
  return (element) => {
    if (!hasPlainName(element)) return true;
    const sources = (textContentOf(element) ?? "") + (attributeOf(element, "title") ?? "");
    return isSubsequence(letters, foldCase(sources));
  };
}

/**
 * Whether the name can only be the element's title, or its text with parts left out and spaces put in.
 * @param {Element} element
 */
function hasPlainName(element) {
  if (element instanceof SVGElement || matchesCss(element, NAMED_OTHERWISE)) return false;
  if (firstElementOf(element) && element.querySelector(NAMING_PART)) return false;
  const parts = [element];
  for (const part of parts) {
    const { before, after } = generatedTextOf(part);
    if (before || after || openRootOf(part)) return false;
    if (tagOf(part) === "button" && labelsOf(part).length > 0) return false;
    for (let child = firstElementOf(part); child; child = nextElementOf(child)) parts.push(child);
  }
  return true;
}

/**
 * Lower case alone depends on a letter's neighbours, in Greek.
 * @param {string} text
 */
function foldCase(text) {
  return text.toLowerCase().toUpperCase();
}

/**
 * @param {string} letters
 * @param {string} text
 */
function isSubsequence(letters, text) {
  let position = 0;
  for (const letter of letters) {
    position = text.indexOf(letter, position) + 1;
    if (position === 0) return false;
  }
  return true;
}
