// What no script can see, and the driver therefore tells: closed shadow roots, and who listens for what.

import { closedRoots } from "../aria/relations.js";
import { wordSet } from "../aria/roles.js";
import {
  attributeOf,
  checkVisibilityOf,
  childNodesOf,
  firstElementOf,
  isVisibleText,
  nextElementOf,
  openRootOf,
  parentElementOf,
  tagOf,
} from "../dom.js";
import { boxOf } from "./layout.js";
import { watchUse } from "./watch.js";

const BLOCK_HOSTS = wordSet("article aside blockquote body div footer header main nav section");
const CODE_TAGS = wordSet("code pre");
const TEXT_HOSTS = wordSet("h1 h2 h3 h4 h5 h6 p span");

/** @type {Record<"click" | "press" | "drag", WeakSet<Node>>} */
const listeners = { click: new WeakSet(), press: new WeakSet(), drag: new WeakSet() };
/** @type {WeakSet<Element>} */
const askedAbout = new WeakSet();
/** @type {Element[]} */
let suspects = [];

/** @param {Element} element */
export function listensForClicks(element) {
  return listeners.click.has(element) || (listeners.press.has(element) && !listeners.drag.has(element));
}

/** As a framework's root does. @param {Element} element */
export function listensForEverything(element) {
  return Object.values(listeners).every((nodes) => nodes.has(element));
}

/** @param {Element} element */
export function listensOnlyForPresses(element) {
  return listeners.press.has(element) && !listeners.click.has(element);
}

/**
 * Whether it takes a press and then a drag, as a sortable list does.
 * @param {Element} element
 */
export function sortsChildren(element) {
  return listeners.drag.has(element) && listensOnlyForPresses(element);
}

/**
 * Notes an element that may have a closed root. Asking about every one would double the time of a snapshot.
 * @param {Element} element
 */
export function suspectOfClosedRoot(element) {
  const tag = tagOf(element);
  const isCustom = tag.includes("-");
  if (!(isCustom || BLOCK_HOSTS.has(tag) || TEXT_HOSTS.has(tag))) return;
  if (openRootOf(element) || closedRoots.has(element)) return;
  const isNew = !askedAbout.has(element) && (BLOCK_HOSTS.has(tag) || attributeOf(element, "id") !== null);
  if (isCustom || isNew || hidesItsContent(element)) suspects.push(element);
}

/**
 * Whether the element takes up room, though not with what it is seen to hold.
 * @param {Element} element
 */
function hidesItsContent(element) {
  // The words of highlighted code are most of the elements on their pages.
  const parent = parentElementOf(element);
  if (tagOf(element) === "span" && parent && CODE_TAGS.has(tagOf(parent))) return false;
  for (let child = firstElementOf(element); child; child = nextElementOf(child)) {
    if (checkVisibilityOf(child)) return false;
  }
  // Asking for the text that is drawn is much quicker than measuring it.
  if (element instanceof HTMLElement && !firstElementOf(element) && element.innerText) return false;
  return !childNodesOf(element).some(isVisibleText) && boxOf(element).width > 0;
}

export function hasSuspects() {
  return suspects.length > 0;
}

export function takeSuspects() {
  // A walk that failed leaves its own, and the browser describes a repeated node only once.
  const taken = [...new Set(suspects)];
  suspects = [];
  for (const element of taken) askedAbout.add(element);
  return taken;
}

/**
 * @param {Node[]} nodes
 * @param {keyof typeof listeners} kind
 */
export function learnListeners(nodes, kind) {
  for (const node of nodes) listeners[kind].add(node);
}

/**
 * @param {Node[]} nodes
 * @returns {boolean} Whether a root among them is new.
 */
export function learnRoots(nodes) {
  const roots = nodes.filter((node) => node instanceof ShadowRoot).filter((root) => !closedRoots.has(root.host));
  for (const root of roots) {
    closedRoots.set(root.host, root);
    watchUse(root);
  }
  return roots.length > 0;
}
