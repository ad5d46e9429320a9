// What happens to a page between two snapshots: which elements are used, and which change.

import { EVERY_MUTATION } from "../actions/activity.js";
import { rememberIfPassword } from "../aria/secrets.js";
import { parentOrHost, unclobbered } from "../dom.js";

const MAX_NOTED_CHANGES = 2000;

/** @type {WeakSet<EventTarget>} */
const usedElements = new WeakSet();
/** @type {Set<Element>} */
const changedElements = new Set();
const changeObserver = new MutationObserver(noteChanges);

/** @param {Window | ShadowRoot} root */
export function watchUse(root) {
  for (const type of ["click", "keydown", "input"]) root.addEventListener(type, noteUse, true);
}

/** @param {Event} event */
function noteUse(event) {
  const path = event.composedPath();
  for (const target of path) usedElements.add(target);
  if (!(path[0] instanceof Element)) return;
  rememberIfPassword(path[0]);
  if (event.type === "input") noteChanged(path[0]);
}

/**
 * Whether the element or something in it has been clicked or typed in.
 * @param {Element} element
 */
export function wasUsed(element) {
  return usedElements.has(element);
}

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  for (const { type, target, addedNodes } of records) {
    for (const node of type === "childList" ? addedNodes : [target]) noteChanged(node);
  }
  if (changedElements.size >= MAX_NOTED_CHANGES) changeObserver.disconnect();
}

/** @param {Node} node */
function noteChanged(node) {
  const element = node instanceof Element ? node : parentOrHost(node);
  if (!element || changedElements.size >= MAX_NOTED_CHANGES || unclobbered(element).matches(":root, body")) return;
  changedElements.add(unclobbered(element).closest("tr, li, p") ?? element);
}

/** The elements that have been added or edited since `watchChanges`, which this ends. */
export function takeChanges() {
  noteChanges(changeObserver.takeRecords());
  changeObserver.disconnect();
  const taken = new Set(changedElements);
  changedElements.clear();
  return taken;
}

export function watchChanges() {
  changeObserver.observe(document, EVERY_MUTATION);
}
