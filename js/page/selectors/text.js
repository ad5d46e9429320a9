// Finding elements by their text or their label.

import { labelsOf, referencedElements, shadowRootsBelow } from "../aria/relations.js";
import { isSecretField } from "../aria/secrets.js";
import {
  attributeOf,
  childNodesOf,
  isElementNode,
  memoized,
  normalizeSpace,
  openRootOf,
  parentOrHost,
  patternTest,
  rootOf,
  tagOf,
  textContentOf,
  unclobbered,
} from "../dom.js";
import { childElementsDeep, selectDeep, selectLight, treesWithin, withAncestors } from "./shadow.js";

/** @import { TextPattern } from "../protocol.d.ts" */
/** @import { Scope } from "./shadow.js" */

const TEXTLESS_TAGS = ["head", "noscript", "script", "style"];
const LABELLED_SELECTOR = "[aria-label], [aria-labelledby], button, input, meter, output, progress, select, textarea";

/** The elements of a tree whose text is not simply their `textContent`. */
const elementsWithIrregularText = memoized((/** @type {ParentNode} */ root) => {
  const hosts = shadowRootsBelow(root).map((shadowRoot) => shadowRoot.host);
  const irregular = withAncestors([
    ...selectLight(root, `${TEXTLESS_TAGS},input:is([type=button], [type=reset], [type=submit])`),
    ...hosts,
  ]);
  return isElementNode(root) ? irregular.add(root) : irregular;
});

const knownTexts = memoized(() => /** @type {Map<Element, string>} */ (new Map()));

/**
 * The text that locators match: `textContent` less scripts and styles, plus shadow trees and the faces of buttons.
 * @param {Element} element
 */
export function textOf(element) {
  const known = knownTexts(null);
  // Children go first, so that each text is put together once. A stack of our own has no limit on depth.
  const pending = [element];
  for (let current; (current = pending.at(-1));) {
    const text = known.get(current) ?? undividedTextOf(current) ?? joinedTextOf(current, known, pending);
    if (text === undefined) continue;
    known.set(current, text);
    pending.pop();
  }
  return known.get(element) ?? "";
}

/** @param {Element} element */
function undividedTextOf(element) {
  if (!elementsWithIrregularText(/** @type {ParentNode} */ (rootOf(element))).has(element)) {
    return textContentOf(element) ?? "";
  }
  if (isInputButton(element)) return element.value;
  return TEXTLESS_TAGS.includes(tagOf(element)) ? "" : undefined;
}

/**
 * @param {Element} element
 * @param {Map<Element, string>} known
 * @param {Element[]} pending Gets the children whose text must be joined first. There is no answer if there are any.
 */
function joinedTextOf(element, known, pending) {
  const [root, waiting] = [openRootOf(element), pending.length];
  let text = "";
  for (const child of root ? [...childNodesOf(element), ...childNodesOf(root)] : childNodesOf(element)) {
    if (isElementNode(child)) {
      const part = known.get(child) ?? undividedTextOf(child);
      if (part === undefined) pending.push(child);
      else text += part;
    } else if (child instanceof Text) text += child.data;
  }
  return pending.length === waiting ? text : undefined;
}

/**
 * Whether text can find this element: it is no script or style, and is not in the head.
 * @param {Element} element
 */
export function bearsText(element) {
  return !TEXTLESS_TAGS.includes(tagOf(element)) && !document.head?.contains(element);
}

/**
 * Whether the element's text passes and that of no child does.
 * @param {Element} element
 * @param {(text: string) => boolean} test
 */
export function isSmallestWithText(element, test) {
  const passes = (/** @type {Element} */ candidate) => bearsText(candidate) && test(textOf(candidate));
  return passes(element) && !childElementsDeep(element).some(passes);
}

/**
 * Whether one of the runs of text directly inside the element is exactly this.
 * @param {Element} element
 * @param {string} text
 */
export function hasOwnText(element, text) {
  if (!bearsText(element)) return false;
  const runs = [isInputButton(element) ? element.value : ""];
  for (const child of childNodesOf(element)) {
    if (child instanceof Text) runs[runs.length - 1] += child.data;
    else if (isElementNode(child)) runs.push("");
  }
  const wanted = normalizeSpace(text);
  return runs.some((run) => run && normalizeSpace(run) === wanted) || (!wanted && !runs.some(Boolean));
}

/**
 * The smallest elements with this text, the scope among them.
 * @param {Scope} scope
 * @param {TextPattern} pattern
 */
export function selectByText(scope, pattern) {
  const test = patternTest(pattern);
  const isString = "text" in pattern;
  const parentsOfMatches = new Set();
  const smallest = [];
  // Children go first. A string found in one is then not sought again in the long texts of its ancestors.
  for (const element of textCandidates(scope, isString ? pattern.text : "").reverse()) {
    const hasMatchingChild = parentsOfMatches.has(element);
    if (!(hasMatchingChild && isString) && !(bearsText(element) && test(textOf(element)))) continue;
    parentsOfMatches.add(parentOrHost(element));
    if (!hasMatchingChild) smallest.push(element);
  }
  return smallest.reverse();
}

/**
 * The scope and its descendants, less the branches that cannot hold `text`.
 * @param {Scope} scope
 * @param {string} text
 */
export function textCandidates(scope, text) {
  const word = normalizeSpace(text)
    .toLowerCase()
    .split(" ")
    .reduce((a, b) => (b.length > a.length ? b : a));
  const mayHold = (/** @type {Element} */ element) => {
    return (
      !word ||
      textOf(element)
        .replace(/[\u200b\u00ad]/g, "")
        .toLowerCase()
        .includes(word)
    );
  };
  const candidates = [];
  for (const tree of treesWithin(scope)) {
    const pending = isElementNode(tree) ? [tree] : [...tree.children].reverse();
    for (let element; (element = pending.pop());) {
      if (!mayHold(element)) continue;
      candidates.push(element);
      let child = unclobbered(element).lastElementChild;
      for (; child; child = unclobbered(child).previousElementSibling) pending.push(child);
    }
  }
  return candidates;
}

/**
 * @param {Scope} scope
 * @param {TextPattern} pattern
 */
export function selectByLabel(scope, pattern) {
  const test = patternTest(pattern);
  return labelledElements(scope).filter((element) => labelTextsOf(element).some(test));
}

/**
 * The descendants that can have a label.
 * @param {Scope} scope
 */
function labelledElements(scope) {
  return selectDeep(scope, LABELLED_SELECTOR);
}

/** @param {Element} element */
export function labelTextsOf(element) {
  const referenced = referencedElements(element, "aria-labelledby");
  if (referenced.length > 0) return referenced.map(textOf);
  const label = attributeOf(element, "aria-label");
  return label?.trim() ? [label] : labelsOf(element).map(textOf);
}

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement & { type: "button" | "reset" | "submit" }}
 */
function isInputButton(element) {
  return (
    tagOf(element) === "input" &&
    element instanceof HTMLInputElement &&
    ["button", "reset", "submit"].includes(element.type)
  );
}

/**
 * The element's text, unless a secret field's content is part of it.
 * @param {Element} element
 */
export function publicTextOf(element) {
  return [element, ...unclobbered(element).querySelectorAll("textarea")].some(isSecretField) ? "" : textOf(element);
}
