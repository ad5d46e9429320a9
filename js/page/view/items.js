// Lists, and whether one of their elements still stands for the item that it stood for.
//
// Pages reuse a row's element for another row, and they also edit a row in place. The two are told apart by the text
// that set the item apart from its neighbours, and by what has become of those neighbours.

import { renderedChildren } from "../aria/relations.js";
import { roleOf, wordSet } from "../aria/roles.js";
import { isSecretField } from "../aria/secrets.js";
import { UNSPOKEN_TAGS } from "../aria/states.js";
import { attributeOf, memoized, normalizeSpace, tagOf, unclobbered } from "../dom.js";
import { wasUsed } from "./watch.js";

/**
 * @typedef {object} Reading What an item said at one time.
 * @property {string} key The page's own id for it.
 * @property {string[]} texts
 * @property {string[]} captions Its buttons' labels and its fields' values, which change with use.
 *
 * @typedef {Map<Element, Reading>} Neighbourhood Items of one list that lay close together.
 * @typedef {{ element: Element, neighbourhood: Neighbourhood, last: Element }} Item `last` ended its list.
 */

const NEIGHBOURHOOD_SIZE = 32;
const MAX_ITEM_TEXTS = 12;
const MAX_ITEM_NODES = 200;
const ITEM_ROLES = wordSet("article listitem option row treeitem");
const CAPTIONED_ROLES = wordSet("button checkbox menuitem menuitemcheckbox menuitemradio switch tab");
const ITEM_CLASS = /(?:^|[-_ ])(?:item|card|result|entry|row)(?: |$)/i;
const KEY_ATTRIBUTE = /^data-(?:[\w-]+-)?(?:id|key|uuid)$/;
/** As in "Total: 3", "Inbox (3)" and "3 left", and unlike "Order 3". */
const COUNT_WORDING = /: ?\W?\d|\(\d+\)|^\d+ \p{Ll}/u;
const NEWS_ROLES = wordSet("alert status timer");
const HAS_LETTER = /\p{L}/u;

/** @param {Element} element */
export function hasItemRole(element) {
  return ITEM_ROLES.has(roleOf(element) ?? "");
}

/**
 * Whether an element with no such role is a row or a card all the same.
 * @type {(element: Element) => boolean}
 */
export const looksLikeItem = memoized((element) => {
  const view = unclobbered(element);
  if (!view.firstElementChild || view.matches("td, th, body, main")) return false;
  if (ITEM_CLASS.test(attributeOf(element, "class") ?? "") || keyOf(element)) return true;
  const siblings = [view.previousElementSibling, view.nextElementSibling];
  return siblings.some((sibling) => sibling && tagOf(sibling) === view.localName && isBuiltAlike(element, sibling));
});

/**
 * @param {Element} one
 * @param {Element} other
 */
function isBuiltAlike(one, other) {
  const [first, second] = [one, other].map((element) => unclobbered(element).classList[0]);
  if (first && first === second) return true;
  const build = buildOf(one);
  return build === buildOf(other) && (first === second || build.includes(","));
}

const buildOf = memoized((/** @type {Element} */ element) => {
  const { children } = unclobbered(element);
  return Array.from({ length: Math.min(children.length, 6) }, (_, index) => tagOf(children[index])).join();
});

/**
 * @param {Element} element
 * @returns {Item}
 */
export function itemAt(element) {
  const parent = unclobbered(element).parentNode;
  const neighbourhood = neighbourhoodOf((parent && runsIn(parent).get(element)) ?? [element]);
  return { element, neighbourhood, last: (parent && lastByTag(parent).get(tagOf(element))) ?? element };
}

const lastByTag = memoized(
  (/** @type {ParentNode} */ parent) => new Map(Array.from(runsIn(parent).keys(), (child) => [tagOf(child), child])),
);

/** For each child, the run of siblings of its tag that it belongs to. */
const runsIn = memoized((/** @type {ParentNode} */ parent) => {
  /** @type {Map<Element, Element[]>} */
  const runs = new Map();
  /** @type {Map<string, Element[]>} */
  const latest = new Map();
  for (let child = unclobbered(parent).firstElementChild; child; child = unclobbered(child).nextElementSibling) {
    const tag = tagOf(child);
    let run = latest.get(tag);
    if (!run || run.length === NEIGHBOURHOOD_SIZE) latest.set(tag, (run = []));
    run.push(child);
    runs.set(child, run);
  }
  return runs;
});

const neighbourhoodOf = memoized((/** @type {Element[]} */ run) => new Map(run.map((item) => [item, readingOf(item)])));

/** @param {Element} element */
function keyOf(element) {
  const names = unclobbered(element).getAttributeNames();
  return names.flatMap((name) => (KEY_ATTRIBUTE.test(name) ? attributeOf(element, name) : [])).join();
}

/** @type {(item: Element) => Reading} */
export const readingOf = memoized((item) => {
  /** @type {Reading} */
  const reading = { key: keyOf(item), texts: [], captions: [] };
  let nodesLeft = MAX_ITEM_NODES;
  const add = (/** @type {string | null} */ raw, /** @type {string[]} */ into) => {
    const text = raw && normalizeSpace(raw.slice(0, 400));
    if (text && into.length < MAX_ITEM_TEXTS) into.push(text);
  };
  const read = (/** @type {Node} */ node, /** @type {string[]} */ into) => {
    if (node instanceof Text) return add(node.data, into);
    if (!(node instanceof Element) || nodesLeft-- <= 0 || UNSPOKEN_TAGS.has(tagOf(node))) return;
    if (node !== item && NEWS_ROLES.has(roleOf(node) ?? "")) return;
    const isCaptioned = CAPTIONED_ROLES.has(roleOf(node) ?? "") || (node === item && isWorded(node));
    const own = isCaptioned || attributeOf(node, "contenteditable") !== null ? reading.captions : into;
    add(attributeOf(node, "aria-label") ?? attributeOf(node, "alt"), own);
    if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement || node instanceof HTMLSelectElement) {
      // A field that has a name of its own stays the same field when the page changes its value.
      const isNamed = node === item && (node.id !== "" || Boolean(node.labels?.length));
      return add(isNamed || isSecretField(node) ? "" : node.value, reading.captions);
    }
    for (const child of renderedChildren(node)) {
      if (reading.texts.length === MAX_ITEM_TEXTS || nodesLeft <= 0) break;
      read(child, own);
    }
  };
  read(item, reading.texts);
  if (reading.texts.length === 0) for (const node of leadOf(item)) read(node, reading.texts);
  return reading;
});

/**
 * Whether the element is a control of its own, known by its words alone.
 * @param {Element} element
 */
function isWorded(element) {
  return !hasItemRole(element) && !looksLikeItem(element);
}

/**
 * A list may have no element for a row, only text before each of several equal buttons. This gives that text.
 * @param {Element} control
 */
function leadOf(control) {
  const { parentNode, localName, textContent } = unclobbered(control);
  const run = (parentNode && runsIn(parentNode).get(control)) ?? [];
  if (!textContent || !run.some((other) => other !== control && unclobbered(other).textContent === textContent)) {
    return [];
  }
  const lead = [];
  for (let node = unclobbered(control).previousSibling; node; node = unclobbered(node).previousSibling) {
    if (lead.length === MAX_ITEM_TEXTS) break;
    const isControl = node instanceof Element && tagOf(node) === localName;
    if (isControl && unclobbered(node).textContent === textContent) break;
    if (!isControl) lead.unshift(node);
  }
  return lead;
}

/** @param {Item} item */
export function isSameItem(item) {
  const { element, neighbourhood } = item;
  const [then, now] = [/** @type {Reading} */ (neighbourhood.get(element)), readingOf(element)];
  if (then.key !== now.key) return false;
  if (isKept(then.texts, now.texts) && isKept(then.captions, now.captions)) return !mayHaveShifted(item);
  const fate = fateOf(element, neighbourhood);
  if (fate === "replaced") return false;
  const neighbours = [...neighbourhood.keys()].filter((other) => other !== element);
  const present = neighbours.filter((other) => unclobbered(other).isConnected);
  // One reused element means that the list is being redrawn, and that a namesake may have come to this one.
  if (present.some((other) => fateOf(other, neighbourhood) === "replaced")) return false;
  return fate === "edited" || present.length === neighbours.length;
}

/**
 * An element that is reused for a row which reads exactly alike shows no change. Only the rest of the list can tell
 * that it was redrawn: another element was reused, or the list grew or shrank at its end, as such lists do.
 * @param {Item} item
 */
function mayHaveShifted({ element, neighbourhood, last }) {
  const own = /** @type {Reading} */ (neighbourhood.get(element));
  const namesakes = [];
  for (const [other, reading] of neighbourhood) if (readsAlike(own, reading)) namesakes.push(other);
  if (namesakes.length < 2) return false;
  const isThere = (/** @type {Element} */ other) => unclobbered(other).isConnected;
  if ([...neighbourhood.keys()].some((other) => isThere(other) && fateOf(other, neighbourhood) === "replaced")) {
    return true;
  }
  // A last row that was clicked away, with none of these touched, has gone by itself.
  if (!isThere(last)) return !wasUsed(last) || namesakes.filter(isThere).some(wasUsed);
  const added = unclobbered(last).nextElementSibling;
  return added !== null && tagOf(added) === tagOf(element) && readsAlike(own, readingOf(added));
}

/**
 * @param {Reading} one
 * @param {Reading} other
 */
function readsAlike(one, other) {
  if (one.texts[0] !== other.texts[0] || one.key !== other.key) return false;
  const words = wordsOf(one).join("\n");
  return words !== "" && words === wordsOf(other).join("\n");
}

/**
 * What the item's own text says has become of it. A `relabelled` one has lost its label, as a counter or toggle does.
 * @param {Element} element
 * @param {Neighbourhood} neighbourhood
 * @returns {"edited" | "relabelled" | "replaced"}
 */
function fateOf(element, neighbourhood) {
  const [then, now] = [/** @type {Reading} */ (neighbourhood.get(element)), readingOf(element)];
  if (then.key !== now.key) return "replaced";
  const others = [...neighbourhood].flatMap(([other, reading]) => (other === element ? [] : [wordsOf(reading)]));
  const [before, after] = [wordsOf(then), wordsOf(now)];
  const isOwn = (/** @type {string} */ text) => !others.some((words) => words.includes(text));
  const isTitle = (/** @type {string} */ text) => HAS_LETTER.test(text) && isOwn(text);

  // With no neighbours, nothing shows that a row's first cell sets it apart.
  const least = others.length === 0 && roleOf(element) === "row" ? Math.min(2, then.texts.length) : 0;
  const label = before.slice(0, Math.max(least, labelLength(then, isOwn, isTitle)));
  if (isKept(label, after)) return "edited";
  const isNeighbour = others.some((words) => words.length === after.length && isKept(words, after));
  const lost = label.filter((text) => !after.includes(text));
  const isUsed = wasUsed(element);
  const isCount = (/** @type {string} */ text) => after.map(withoutNumbers).includes(withoutNumbers(text));
  // "Apples: 1" beside "Pears: 1" is a counter. "Order 1" beside "Order 2" is a name.
  const isNamedCount = (/** @type {string} */ text) =>
    isCount(text) &&
    HAS_LETTER.test(text) &&
    (others.length > 0 || then.captions.includes(text)) &&
    !others.flat().map(withoutNumbers).includes(withoutNumbers(text));
  const keepsTitle = then.texts.some((text) => isTitle(text) && after.includes(text));
  const hasNoWords = !then.texts.some((text) => HAS_LETTER.test(text));
  const isTally = (/** @type {string} */ text) =>
    HAS_LETTER.test(text) ? COUNT_WORDING.test(text) : keepsTitle || hasNoWords;
  const isOrdinary = (/** @type {string} */ text) =>
    isNamedCount(text) || (isUsed && (then.captions.includes(text) || (isCount(text) && isTally(text))));
  return !isNeighbour && lost.every(isOrdinary) ? "relabelled" : "replaced";
}

/**
 * How many of an item's first words it is known by.
 * @param {Reading} reading
 * @param {(text: string) => boolean} isOwn
 * @param {(text: string) => boolean} isTitle
 */
function labelLength({ texts, captions }, isOwn, isTitle) {
  return texts.findIndex(isTitle) + 1 || texts.findIndex(isOwn) + 1 || texts.length + captions.length;
}

/** @param {Reading} reading */
function wordsOf({ texts, captions }) {
  return [...texts, ...captions];
}

/** @param {string} text */
function withoutNumbers(text) {
  return text.replace(/[-−]?\d[\d.,]*/g, "#").replace(/(?<=# \p{L}+)s\b/gu, "");
}

/**
 * Whether all of the texts are still there, in their order.
 * @param {string[]} before
 * @param {string[]} after
 */
function isKept(before, after) {
  let next = 0;
  return before.every((text) => (next = after.indexOf(text, next) + 1) > 0);
}
