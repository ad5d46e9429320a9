// Why a page scrolls sideways: the element that sticks out, and the style that makes it.

import { preview } from "../dom.js";
import { mentionsOf } from "./mentions.js";

const LONGEST_SHEET = 2_000_000;
/** The declarations that can make a box too wide, likeliest first, each with the values that do. */
const WIDENING = Object.entries({
  "min-width": /\d(px|r?em|vw|ch)/,
  width: /\d(px|r?em|vw|ch)|max-content|\d{3}%/,
  "grid-template-columns": /\d(px|r?em)/,
  "white-space": /^(nowrap|pre)$/,
  "flex-basis": /\d(px|r?em)/,
  left: /[1-9]/,
  right: /^-/,
  "margin-left": /[1-9]\d/,
  "margin-right": /^-/,
  transform: /translate/,
});

export function findOverflow() {
  const { documentElement: root, scrollingElement: scroller, body } = document;
  if (!scroller || !body || scroller.scrollWidth <= scroller.clientWidth + 1) return [];
  if ([root, body].some((element) => ["hidden", "clip"].includes(getComputedStyle(element).overflowX))) return [];
  const path = pathOut(body, scroller.clientWidth);
  const sticksOut = (/** @type {Element} */ element) => reachOf(element, false) > scroller.clientWidth + 1;
  const culprit = path.find(sticksOut) ?? path.at(-1) ?? body;
  // The style may be its own, that of what it holds, or that of the grid that it is in.
  const suspects = [...path.slice(path.indexOf(culprit)), ...path.slice(0, path.indexOf(culprit)).reverse()];
  const blamed = suspects.values().map(wideningStyle).find(Boolean);
  const sizes = `the page is ${scroller.scrollWidth} px wide in a window of ${scroller.clientWidth}`;
  const text = `Sideways overflow: ${sizes}, because of ${preview(culprit)}${blamed ? ` with ${blamed.text}` : ""}`;
  return [{ text, sheet: blamed?.sheet, mentions: [...(blamed?.mentions ?? []), ...mentionsOf(culprit)] }];
}

/** How far from the page's starting edge an element reaches. @param {Element} element @param {boolean} withContent @returns {number} */
function reachOf(element, withContent) {
  const [box, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
  if (style.position === "fixed") return 0;
  if (style.display === "contents")
    return withContent ? Math.max(0, ...[...element.children].map((it) => reachOf(it, true))) : 0;
  const width = withContent && style.overflowX === "visible" ? Math.max(box.width, element.scrollWidth) : box.width;
  const isFromRight = getComputedStyle(document.documentElement).direction === "rtl";
  return width + (isFromRight ? document.documentElement.clientWidth - box.right - scrollX : box.left + scrollX);
}

/** From the body down, each time the child that reaches furthest past `limit`. @param {Element} body @param {number} limit */
function pathOut(body, limit) {
  const path = [];
  for (let /** @type {Element | undefined} */ next = body; next;) {
    path.push(next);
    /** @type {Element[]} */
    const children =
      next !== body && getComputedStyle(next).overflowX !== "visible" ? [] : [...(next.shadowRoot ?? next).children];
    let furthest = limit + 1;
    next = undefined;
    for (const child of children) {
      const reach = reachOf(child, true);
      if (reach > furthest) [next, furthest] = [child, reach];
    }
  }
  return path;
}

/** @param {CSSStyleSheet | CSSRule} parent @returns {CSSStyleRule[]} */
function rulesInForce(parent) {
  if (parent instanceof CSSMediaRule && !matchMedia(parent.conditionText).matches) return [];
  try {
    const holder = parent instanceof CSSImportRule ? parent.styleSheet : parent;
    const inner = [...(Reflect.get(holder ?? {}, "cssRules") ?? [])].flatMap(rulesInForce);
    return parent instanceof CSSStyleRule ? [parent, ...inner] : inner;
  } catch {
    // A sheet of another origin cannot be read.
    return [];
  }
}

/** @param {Element} element */
function wideningStyle(element) {
  const matches = (/** @type {CSSStyleRule} */ rule) =>
    !rule.selectorText.includes("&") && element.matches(rule.selectorText);
  const rules = [...document.styleSheets].flatMap(rulesInForce).filter(matches).reverse();
  const own = /** @type {HTMLElement} */ (element).style;
  for (const [property, widens] of WIDENING) {
    const rule = own?.getPropertyValue(property) ? undefined : rules.find((it) => it.style.getPropertyValue(property));
    const value = (rule?.style ?? own)?.getPropertyValue(property) ?? "";
    if (!widens.test(value)) continue;
    if (!rule) return { text: `style="${property}: ${value}" on ${preview(element)}`, mentions: mentionsOf(element) };
    const selector =
      rule.selectorText.split(", ").find((it) => !it.includes("(") && !it.includes(")") && element.matches(it)) ??
      rule.selectorText;
    const mentions = [{ declaration: { selector, property } }];
    return { text: `${selector} { ${property}: ${value} }`, mentions, sheet: describeSheet(rule.parentStyleSheet) };
  }
  return undefined;
}

/** A `<style>` that names no source is found by searching the page's files. @param {CSSStyleSheet | null} sheet */
function describeSheet(sheet) {
  if (sheet?.href) return { name: sheet.href };
  const owner = sheet?.ownerNode;
  const text = owner?.textContent ?? "";
  const file = owner instanceof Element ? owner.getAttribute("data-vite-dev-id") : null;
  // The styles of a component file are only a part of it, so their lines are not the file's.
  const name = text.includes("sourceMappingURL=") ? location.href : file?.includes("?") ? null : file;
  return name && text.length < LONGEST_SHEET ? { name, text: text.toWellFormed() } : undefined;
}
