// Text that style sheets add through `::before` and `::after`.

import { memoized, parentOrHost, styleOf, tagOf, unclobbered } from "../dom.js";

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
  return surveyed && !mayGenerateText(element) ? NO_GENERATED_TEXT : lookUpGeneratedText(element);
}

/**
 * Undoes the backslash escapes of a CSS string.
 * @param {string} text
 */
export function unescapeCss(text) {
  return text.replace(/\\(?:([\da-f]{1,6})[ \t\n]?|\n|([^]))/gi, (_, hex, character = "") => {
    if (!hex) return character;
    const code = parseInt(hex, 16);
    return code === 0 || code > 0x10ffff ? "\ufffd" : String.fromCodePoint(code);
  });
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

/** @param {Element} element */
function mayGenerateText(element) {
  const candidates = elementsWithContentRules(document);
  if (!candidates || candidates.has(element)) return true;
  // The survey does not read the style sheets of shadow trees, which also reach their hosts and slotted children.
  const parent = parentOrHost(element);
  return unclobbered(element).getRootNode() !== document || mayHostStyles(element) || (!!parent && mayHostStyles(parent));
}

/** @param {Element} element */
function mayHostStyles(element) {
  return unclobbered(element).shadowRoot !== null || tagOf(element).includes("-");
}

/** Every element that a rule may give content to, or `null` if the style sheets cannot tell. */
const elementsWithContentRules = memoized((/** @type {Document} */ root) => {
  try {
    const selectors = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((sheet) => contentSelectors(sheet, false));
    return new Set(selectors.length > 0 ? root.querySelectorAll(selectors.join()) : []);
  } catch {
    // Another origin's sheet is closed to scripts, and not every selector is valid without its pseudo-element.
    return null;
  }
});

/**
 * Selectors for the elements whose `::before` or `::after` is given content in a sheet or a group of rules.
 * @param {CSSStyleSheet | CSSGroupingRule} group
 * @param {boolean} relative Whether selectors here depend on an outer rule. They are then taken to match anything.
 * @returns {string[]}
 */
function contentSelectors(group, relative) {
  const selectors = [];
  for (const rule of group.cssRules) {
    if (rule instanceof CSSStyleRule) {
      const selector = rule.selectorText;
      const nests = rule.cssRules.length > 0;
      if (/::(before|after)/.test(selector) && (nests || rule.style.content)) {
        selectors.push(relative || selector.includes("&") ? "*" : withoutPseudoElements(selector));
      }
      if (nests) selectors.push(...contentSelectors(rule, true));
    } else if (rule instanceof CSSImportRule) {
      if (rule.styleSheet) selectors.push(...contentSelectors(rule.styleSheet, relative || /scope/.test(rule.cssText)));
    } else if (rule instanceof CSSGroupingRule) {
      selectors.push(...contentSelectors(rule, relative || rule instanceof CSSScopeRule));
    }
  }
  return selectors;
}

/** @param {string} selector */
function withoutPseudoElements(selector) {
  return selector.replace(/"(?:[^"\\]|\\.)*"|\\.|(::(?:before|after))/g, (token, pseudo) => (pseudo ? ":is(*)" : token));
}
