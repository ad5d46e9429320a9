// Text that style sheets add through `::before` and `::after`.

import { memoized, styleOf } from "../dom.js";
import { mayHaveContentRule, unescapeCss } from "./style-sheets.js";

/** Asking for a pseudo-element's style is slow. After this many elements, reading the style sheets is cheaper. */
const LOOKUPS_BEFORE_SURVEY = 100;

const CSS_STRING_OR_OTHER = /"((?:[^"\\]|\\[^])*)"|[\w-]+\((?:"(?:[^"\\]|\\[^])*"|[^")])*\)|\S/g;
const NO_GENERATED_TEXT = { before: "", after: "" };

const generatedTextLookups = memoized(() => ({ count: 0 }));

/**
 * @param {Element} element
 * @returns {{ before: string, after: string }}
 */
export function generatedTextOf(element) {
  const surveyed = ++generatedTextLookups(null).count > LOOKUPS_BEFORE_SURVEY;
  return surveyed && !mayHaveContentRule(element) ? NO_GENERATED_TEXT : lookUpGeneratedText(element);
}

const lookUpGeneratedText = memoized((/** @type {Element} */ element) => ({
  before: pseudoElementText(styleOf(element, "::before")),
  after: pseudoElementText(styleOf(element, "::after")),
}));

/** @param {CSSStyleDeclaration} style */
function pseudoElementText(style) {
  const content = style.content;
  if (!content.includes('"') || style.display === "none" || style.visibility === "hidden") return "";
  const tokens = [...content.matchAll(CSS_STRING_OR_OTHER)];
  // What follows a slash is the alternative for those who cannot see the content.
  const spoken = tokens.slice(tokens.findIndex(([token]) => token === "/") + 1);
  if (spoken.some(([, string]) => string === undefined)) return "";
  const text = spoken.map(([, string]) => unescapeCss(string)).join("");
  return style.display === "inline" ? text : ` ${text} `;
}
