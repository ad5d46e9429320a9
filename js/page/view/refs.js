// Ids for the elements in snapshots. An id stands for one element for as long as that stands for one item.

import { throughClosedRoots } from "../aria/relations.js";
import { memoized, parentOrHost, quote, unclobbered, withCaches } from "../dom.js";
import { hasItemRole, isSameItem, itemAt, looksLikeItem, readingOf } from "./items.js";

/** @import { Problem, Step } from "../protocol.d.ts" */
/** @import { Item } from "./items.js" */

/**
 * @typedef {{ item: Item, outer: Setting | null, guesses: number }} Setting The items around an element, inside out.
 * @typedef {{ id: number, element: Element, setting: Setting | null }} Sighted
 */

/** Further out, what looks like an item is more likely the page's layout. */
const MAX_GUESSED_ITEMS = 2;

/** @type {WeakMap<Element, Sighted>} It alone keeps a sighting, which therefore goes with its element. */
const sightings = new WeakMap();
/** @type {Map<number, WeakRef<Sighted>>} */
const sightingsById = new Map();
/** @type {WeakMap<Node, Step[]>} */
const stepsThatFound = new WeakMap();
let lastSightingId = 0;
let sweepAtSize = 50_000;

/**
 * @param {Element} element
 * @param {boolean} isControl
 */
export function idFor(element, isControl) {
  const setting = settingOf(element, isControl);
  const known = sightings.get(element);
  if (known && !replacedItem(known.setting)) return Object.assign(known, { setting }).id;
  const sighted = { id: ++lastSightingId, element, setting };
  sightings.set(element, sighted);
  sightingsById.set(sighted.id, new WeakRef(sighted));
  if (sightingsById.size > sweepAtSize) {
    for (const [id, weak] of sightingsById) if (!weak.deref()) sightingsById.delete(id);
    sweepAtSize = Math.max(sweepAtSize, 2 * sightingsById.size);
  }
  return sighted.id;
}

/**
 * @param {Element} element
 * @param {boolean} isControl
 * @returns {Setting | null}
 */
function settingOf(element, isControl) {
  const setting = settingAround(element);
  if (!isControl || setting?.item.element === element) return setting;
  // An item's text vouches for the controls in it. One that stands alone has only its own words to go by.
  const isVouchedFor = setting && readingOf(setting.item.element).texts.length > 0 && hasItemRole(setting.item.element);
  return isVouchedFor ? setting : { item: itemAt(element), outer: setting, guesses: 0 };
}

/** @param {Element} start */
function settingAround(start) {
  const known = knownSettings(null);
  const unknown = [];
  /** @type {Element | null} */
  let element = start;
  for (; element && !known.has(element); element = parentOrHost(element)) unknown.push(element);
  let setting = (element && known.get(element)) ?? null;
  for (const inner of unknown.reverse()) {
    const isGuess = !hasItemRole(inner);
    if (!isGuess || looksLikeItem(inner)) {
      const outer = isGuess ? withFewerGuesses(setting) : setting;
      setting = { item: itemAt(inner), outer, guesses: (outer?.guesses ?? 0) + Number(isGuess) };
    }
    known.set(inner, setting);
  }
  return setting;
}

const knownSettings = memoized(() => /** @type {Map<Element, Setting | null>} */ (new Map()));

/**
 * Leaves room for one more guess, by leaving out the outermost.
 * @param {Setting | null} setting
 * @returns {Setting | null}
 */
function withFewerGuesses(setting) {
  if (!setting || setting.guesses < MAX_GUESSED_ITEMS) return setting;
  /** @type {(inner: Setting) => Setting | null} */
  const without = ({ item, outer, guesses }) =>
    outer?.guesses ? { item, outer: without(outer), guesses: guesses - 1 } : outer;
  return without(setting);
}

const isIntact = memoized(isSameItem);

/** @param {Setting | null} setting */
function replacedItem(setting) {
  for (let around = setting; around; around = around.outer) if (!isIntact(around.item)) return around.item;
  return undefined;
}

/**
 * @param {number} id Zero for a ref of a document that has gone.
 * @returns {Element | string} The element, or why the id no longer leads to it.
 */
function followId(id) {
  if (id === 0) return "it is from a page that has been navigated away from";
  const sighted = sightingsById.get(id)?.deref();
  if (!sighted || !unclobbered(sighted.element).isConnected) return "its element has been removed from the page";
  const replaced = withCaches(() => throughClosedRoots(() => replacedItem(sighted.setting)));
  if (!replaced && sightings.get(sighted.element) === sighted) return sighted.element;
  const [label] = replaced?.neighbourhood.get(replaced.element)?.texts ?? [];
  return `its element now stands for another item${label ? `, not for ${quote(label)}` : ""}`;
}

/** @param {number} id */
export function elementWithId(id) {
  const found = followId(id);
  return typeof found === "string" ? undefined : found;
}

/**
 * What is wrong with the ref that the steps start from, if they do.
 * @param {Step[]} steps
 * @returns {Problem | undefined}
 */
export function staleRefIn([first]) {
  const found = first?.kind === "ref" ? followId(first.id) : undefined;
  return typeof found === "string" ? { code: "stale-ref", message: `is stale: ${found}` } : undefined;
}

/**
 * A row may be reused between the aim and the press, so the press asks again.
 * @param {Node | undefined} node
 * @param {Step[]} steps
 */
export function noteFoundBy(node, steps) {
  if (node) stepsThatFound.set(node, steps);
}

/** @param {Node} node */
export function staleRefTo(node) {
  return staleRefIn(stepsThatFound.get(node) ?? []);
}
