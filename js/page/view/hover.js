// Which hidden elements a style sheet shows while the pointer is over another.

import { memoized, rootOf, unclobbered } from "../dom.js";

const HOVER = /(?<!\\):hover\b/g;
const NOT_HOVER = /:not\([^()]*:hover\b/;

/** @type {WeakMap<CSSStyleSheet, { length: number, selectors: string[] }>} A sheet is read again once it has grown. */
const hoverRulesBySheet = new WeakMap();

/** @param {Element} hidden */
export function showsOnHover(hidden) {
  const selector = hoverSelectorIn(rootOf(hidden));
  return selector !== "" && unclobbered(hidden).matches(selector);
}

const hoverSelectorIn = memoized((/** @type {Node} */ root) => {
  if (!(root instanceof Document || root instanceof ShadowRoot)) return "";
  const selectors = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(hoverSelectorsOf);
  // `:is` forgives a selector that needs its sheet.
  return selectors.length > 0 ? `:is(${selectors.join()})` : "";
});

/** @param {CSSStyleSheet} sheet */
function hoverSelectorsOf(sheet) {
  try {
    let known = hoverRulesBySheet.get(sheet);
    if (known?.length !== sheet.cssRules.length) {
      hoverRulesBySheet.set(sheet, (known = { length: sheet.cssRules.length, selectors: [] }));
      collectHoverSelectors(sheet.cssRules, "", known.selectors);
    }
    return sheet.disabled ? [] : known.selectors;
  } catch {
    // Another origin's sheet is closed to scripts.
    return [];
  }
}

/**
 * @param {CSSRuleList} rules
 * @param {string} outer The selector of the rule that they are nested in.
 * @param {string[]} found
 */
function collectHoverSelectors(rules, outer, found) {
  for (let index = 0, count = rules.length; index < count; index++) {
    const rule = rules[index];
    if (rule instanceof CSSImportRule && rule.styleSheet) found.push(...hoverSelectorsOf(rule.styleSheet));
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) continue;
    const own = rule instanceof CSSStyleRule ? rule.selectorText : "&";
    const selector = outer ? own.replaceAll("&", `:is(${outer})`) : own;
    if (selector.includes(":hover") && "style" in rule && rule.style instanceof CSSStyleDeclaration) {
      found.push(...revealedBy(selector, rule.style));
    }
    if ("cssRules" in rule && rule.cssRules instanceof CSSRuleList && rule.cssRules.length > 0) {
      collectHoverSelectors(rule.cssRules, selector === "&" ? "" : selector, found);
    }
  }
}

/**
 * @param {string} selector
 * @param {CSSStyleDeclaration} style
 */
function revealedBy(selector, { display, visibility, opacity }) {
  const hides = display === "none" || visibility === "hidden" || opacity === "0";
  if (NOT_HOVER.test(selector)) return hides ? [selector] : [];
  if (hides || !(display || visibility || opacity)) return [];
  // A rule for the element's own `:hover` reveals nothing that has no box to hover over.
  const parts = selector.split(/,(?![^()]*\))/).filter((part) => opacity || /(?<!\\):hover\b.*[ >+~]/.test(part));
  return parts.filter((part) => part.includes(":hover")).map((part) => part.replace(HOVER, ":is(*)"));
}
