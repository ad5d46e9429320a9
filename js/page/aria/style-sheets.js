// Reads the document's style sheets to learn which elements may have a `::before` or `::after` with content.

import { attributeOf, isInDocumentTree, matchesCss, memoized, openRootOf, parentElementOf, tagOf } from "../dom.js";

/** A pseudo-element, with the class, id or tag that stands right before it if one does. */
const PSEUDO_ELEMENT_AND_KEY =
  /(?:((?:[.#]|(?<=^|[ ,]))(?:[\w\u0080-\uffff-]|\\[\da-f]+ |\\[^\da-f])+)(?::[\w-]+)*)?::(?:before|after)/g;

/**
 * False only if no style sheet gives the element's pseudo-elements any content.
 * @param {Element} element
 */
export function mayHaveContentRule(element) {
  const rulesFor = contentRules(null);
  const tag = tagOf(element);
  if (!rulesFor || mayHaveShadowStyles(element, tag)) return true;
  try {
    const byTag = rulesFor.tag(tag);
    const byClass = rulesFor.classes(attributeOf(element, "class") ?? "");
    return (byTag !== "" && matchesCss(element, byTag)) || (byClass !== "" && matchesCss(element, byClass));
  } catch {
    // A selector may need its sheet, as one with a namespace does.
    return true;
  }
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

/**
 * The sheets of shadow trees are not read, and they also reach hosts and slotted children.
 * @param {Element} element
 * @param {string} tag
 */
function mayHaveShadowStyles(element, tag) {
  if (tag.includes("-") || openRootOf(element)) return true;
  const parent = parentElementOf(element);
  return parent ? isHostOrInShadow(parent) : !isInDocumentTree(element);
}

const isHostOrInShadow = memoized(
  (/** @type {Element} */ element) => openRootOf(element) !== null || !isInDocumentTree(element),
);

/** The selectors worth trying for a tag and for a `class` attribute; or `null` if a sheet is closed to scripts. */
const contentRules = memoized(() => {
  /** @type {Map<string, string[]>[]} */
  let indexes;
  try {
    indexes = [...document.styleSheets, ...document.adoptedStyleSheets].map(contentIndexOf);
  } catch {
    return null;
  }
  const under = (/** @type {string[]} */ keys) =>
    keys.flatMap((key) => indexes.flatMap((index) => index.get(key.toLowerCase()) ?? [])).join();
  return {
    tag: memoized((/** @type {string} */ tag) => under([tag, "*"])),
    classes: memoized((/** @type {string} */ names) => under(names.split(/[ \t\n\f\r]+/).map((name) => `.${name}`))),
  };
});

/** @type {WeakMap<CSSStyleSheet, { ends: CSSRule[], length: number, index: Map<string, string[]> }>} */
const linkedIndexes = new WeakMap();

/**
 * A linked sheet is the large one, and scripts leave it alone. It is read again only if it has gained or lost a rule.
 * @param {CSSStyleSheet} sheet
 */
function contentIndexOf(sheet) {
  const [rules, known] = [sheet.cssRules, linkedIndexes.get(sheet)];
  const ends = [rules[0], rules[rules.length - 1]];
  if (known?.length === rules.length && known.ends.every((rule, end) => rule === ends[end])) return known.index;
  /** @type {Map<string, string[]>} */
  const index = new Map();
  indexContentRules(sheet, false, index);
  if (sheet.href && document.readyState === "complete") linkedIndexes.set(sheet, { ends, length: rules.length, index });
  return index;
}

/**
 * Files each rule that gives content under the tag or `.class` that its element must have, or else under `*`.
 * @param {CSSStyleSheet | CSSGroupingRule} group
 * @param {boolean} relative Whether selectors here depend on an outer rule. Only their keys are then of use.
 * @param {Map<string, string[]>} index
 */
function indexContentRules(group, relative, index) {
  const rules = group.cssRules;
  for (let position = 0, count = rules.length; position < count; position++) {
    const rule = rules[position];
    if (rule instanceof CSSStyleRule) {
      const selector = rule.selectorText;
      const nests = rule.cssRules.length > 0;
      if (/::(before|after)/.test(selector) && (nests || rule.style.content)) {
        indexSelector(selector, relative || /&|:scope/.test(selector) ? "*" : withoutPseudoElements(selector), index);
      }
      if (nests) indexContentRules(rule, true, index);
    } else if (rule instanceof CSSImportRule) {
      if (rule.styleSheet) indexContentRules(rule.styleSheet, relative || rule.cssText.includes(" scope"), index);
    } else if (rule instanceof CSSGroupingRule) {
      indexContentRules(rule, relative || rule instanceof CSSScopeRule, index);
    }
  }
}

/**
 * @param {string} selector
 * @param {string} test What an element must match for the rule to reach it.
 * @param {Map<string, string[]>} index
 */
function indexSelector(selector, test, index) {
  for (const [, written] of selector.matchAll(PSEUDO_ELEMENT_AND_KEY)) {
    const key = !written || written.startsWith("#") ? "*" : unescapeCss(written).toLowerCase();
    const tests = index.get(key) ?? [];
    index.set(key, tests);
    if (tests.at(-1) !== test) tests.push(test);
  }
}

/** @param {string} selector */
function withoutPseudoElements(selector) {
  return selector.replace(/"(?:[^"\\]|\\.)*"|\\.|(::(?:before|after))/g, (text, pseudo) => (pseudo ? ":is(*)" : text));
}
