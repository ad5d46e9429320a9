// Lists, and whether one of their elements still stands for the item that it stood for.
//
// Pages reuse a row's element for another row, and they also edit a row in place. The two are told apart by the text
// that set the item apart from its neighbours, and by what has become of those neighbours.

import { renderedChildren } from "../aria/relations.js";
import { roleOf, wordSet } from "../aria/roles.js";
import { isSecretField } from "../aria/secrets.js";
import { UNSPOKEN_TAGS } from "../aria/states.js";
import {
  attributeNamesOf,
  attributeOf,
  firstElementOf,
  isElementNode,
  memoized,
  nextElementOf,
  normalizeSpace,
  perElement,
  previousElementOf,
  tagOf,
  textContentOf,
  unclobbered,
} from "../dom.js";
import { wasUsed } from "./watch.js";

/**
 * @typedef {object} Reading What an item said at one time.
 * @property {string} key The page's own id for it.
 * @property {string[]} texts
 * @property {string[]} captions Its buttons' labels and its fields' values, which change with use.
 *
 * @typedef {Map<Element, Reading>} Neighbourhood Items of one list that lay close together.
 * @typedef {{ items: Element[], end: { last: Element } }} Run All the runs of one list share its `end`.
 * @typedef {{ element: Element, neighbourhood: Neighbourhood, last: Element }} Item `last` ended its list.
 */

const NEIGHBOURHOOD_SIZE = 32;
const MAX_ITEM_TEXTS = 12;
const MAX_ITEM_NODES = 200;
const ITEM_ROLES = wordSet("article listitem option row treeitem");
const CAPTIONED_ROLES = wordSet("button checkbox menuitem menuitemcheckbox menuitemradio switch tab");
const NEVER_ITEMS = wordSet("body main td th");
const FIELD_TAGS = wordSet("input select textarea");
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
export const looksLikeItem = perElement((element) => {
  if (!firstElementOf(element) || NEVER_ITEMS.has(tagOf(element))) return false;
  if (ITEM_CLASS.test(attributeOf(element, "class") ?? "") || keyOf(element)) return true;
  return isBuiltAlike(element, previousElementOf(element)) || isBuiltAlike(element, nextElementOf(element));
});

/**
 * @param {Element} one
 * @param {Element | null} other
 */
function isBuiltAlike(one, other) {
  if (!other || tagOf(other) !== tagOf(one)) return false;
  const sharesClass = firstClassOf(one) === firstClassOf(other);
  if (sharesClass && firstClassOf(one)) return true;
  return buildOf(one) === buildOf(other) && (sharesClass || buildOf(one).includes(","));
}

const firstClassOf = perElement((element) => /[^ \t\n\f\r]+/.exec(attributeOf(element, "class") ?? "")?.[0] ?? "");

/** The tags of its first children. */
const buildOf = perElement((element) => {
  const tags = [];
  for (let child = firstElementOf(element); child && tags.length < 6; child = nextElementOf(child)) {
    tags.push(tagOf(child));
  }
  return tags.join();
});

/**
 * @param {Element} element
 * @returns {Item}
 */
export function itemAt(element) {
  const parent = unclobbered(element).parentNode;
  const run = parent ? runsIn(parent).get(element) : undefined;
  const neighbourhood = neighbourhoodOf(run?.items ?? [element]);
  return { element, neighbourhood, last: run?.end.last ?? element };
}

/** For each child, the run of siblings of its tag that it belongs to, and the last sibling of that tag. */
const runsIn = memoized((/** @type {ParentNode} */ parent) => {
  /** @type {Map<Element, Run>} */
  const runs = new Map();
  /** @type {Map<string, Run>} */
  const latest = new Map();
  for (let child = unclobbered(parent).firstElementChild; child; child = nextElementOf(child)) {
    const tag = tagOf(child);
    let run = latest.get(tag);
    if (!run || run.items.length === NEIGHBOURHOOD_SIZE) {
      latest.set(tag, (run = { items: [], end: run?.end ?? { last: child } }));
    }
    run.items.push(child);
    run.end.last = child;
    runs.set(child, run);
  }
  return runs;
});

const neighbourhoodOf = memoized((/** @type {Element[]} */ run) => {
  /** @type {Neighbourhood} */
  const neighbourhood = new Map();
  for (const item of run) neighbourhood.set(item, readingOf(item));
  return neighbourhood;
});

const keyOf = perElement((element) => {
  const names = attributeNamesOf(element).filter((name) => KEY_ATTRIBUTE.test(name));
  return names.length > 0 ? names.map((name) => attributeOf(element, name)).join() : "";
});

/** @type {(item: Element) => Reading} */
export const readingOf = perElement((item) => {
  /** @type {Reading} */
  const reading = { key: keyOf(item), texts: [], captions: [] };
  const reader = { item, reading, elementsLeft: MAX_ITEM_NODES };
  readInto(reading.texts, item, reader);
  if (reading.texts.length === 0) for (const node of leadOf(item)) readInto(reading.texts, node, reader);
  return reading;
});

/**
 * @param {string[]} words
 * @param {Node} node
 * @param {{ item: Element, reading: Reading, elementsLeft: number }} reader
 */
function readInto(words, node, reader) {
  if (!isElementNode(node)) return addWords(words, node instanceof Text ? textContentOf(node) : null);
  const { item, reading } = reader;
  const tag = tagOf(node);
  if (reader.elementsLeft-- <= 0 || UNSPOKEN_TAGS.has(tag)) return;
  const role = roleOf(node);
  if (role && node !== item && NEWS_ROLES.has(role)) return;
  const isCaptioned = (role && CAPTIONED_ROLES.has(role)) || (node === item && isWorded(node));
  const own = isCaptioned || attributeOf(node, "contenteditable") !== null ? reading.captions : words;
  addWords(own, attributeOf(node, "aria-label") ?? attributeOf(node, "alt"));
  if (FIELD_TAGS.has(tag) && node instanceof HTMLElement) {
    const field = /** @type {HTMLInputElement} */ (node);
    // A field that has a name of its own stays the same field when the page changes its value.
    const isNamed = field === item && (field.id !== "" || Boolean(field.labels?.length));
    return addWords(reading.captions, isNamed || isSecretField(field) ? "" : field.value);
  }
  for (const child of renderedChildren(node)) {
    if (reading.texts.length === MAX_ITEM_TEXTS || reader.elementsLeft <= 0) break;
    readInto(own, child, reader);
  }
}

/**
 * @param {string[]} words
 * @param {string | null} raw
 */
function addWords(words, raw) {
  const text = raw && words.length < MAX_ITEM_TEXTS && normalizeSpace(raw.slice(0, 400));
  if (text) words.push(text);
}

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
  const run = (parentNode && runsIn(parentNode).get(control)?.items) ?? [];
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
  const then = /** @type {Reading} */ (neighbourhood.get(element));
  const now = readingOf(element);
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
  /** @type {Element[]} */
  const namesakes = [];
  neighbourhood.forEach((reading, other) => (reading === own || readsAlike(own, reading)) && namesakes.push(other));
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
