// How elements point at each other: by id, by label, and through shadow roots and slots.

import {
  assignedSlotOf,
  attributeOf,
  childNodesOf,
  firstElementOf,
  memoized,
  nodeTypeOf,
  openRootOf,
  parentElementOf,
  parentOrHost,
  perElement,
  tagOf,
  textContentOf,
  unclobbered,
} from "../dom.js";

/**
 * The elements that an attribute such as `aria-labelledby` lists, each once.
 * @param {Element} element
 * @param {string} attribute
 * @returns {Element[]}
 */
export function referencedElements(element, attribute) {
  const ids = attributeOf(element, attribute);
  if (!ids) return [];
  const root = unclobbered(element).getRootNode();
  if (!(root instanceof Document || root instanceof DocumentFragment)) return [];
  return [...new Set(ids.split(/[ \t\n\f\r]+/))].flatMap((id) => root.getElementById(id) ?? []);
}

// The `labels` property searches the whole document for each control.
const labelsByControl = memoized((/** @type {ParentNode} */ root) => {
  const labels = [...unclobbered(root).querySelectorAll("label")];
  return Map.groupBy(root instanceof HTMLLabelElement ? [root, ...labels] : labels, (label) => label.control);
});

/**
 * @param {Element} control
 * @returns {Element[]}
 */
export function labelsOf(control) {
  const root = /** @type {ParentNode} */ (unclobbered(control).getRootNode());
  return labelsByControl(root).get(/** @type {HTMLElement} */ (control)) ?? [];
}

/** The shadow roots of the descendants of a node, in its own tree. No selector finds them: each element is asked. */
export const shadowRootsBelow = memoized((/** @type {ParentNode} */ parent) => {
  const roots = [];
  const walker = document.createTreeWalker(parent, NodeFilter.SHOW_ELEMENT);
  for (let node; (node = walker.nextNode());) {
    const root = openRootOf(/** @type {Element} */ (node));
    if (root) roots.push(root);
  }
  return roots;
});

/** @type {WeakMap<Element, ShadowRoot>} By host: the closed roots that a snapshot has come upon. */
export const closedRoots = new WeakMap();
let seesClosedRoots = false;

/**
 * Only the agent's view enters closed roots. What a locator finds must not depend on whether a snapshot was taken.
 * @template T
 * @param {() => T} work
 */
export function throughClosedRoots(work) {
  const before = seesClosedRoots;
  seesClosedRoots = true;
  try {
    return work();
  } finally {
    seesClosedRoots = before;
  }
}

/** @param {Element} host */
export function shadowRootOf(host) {
  return openRootOf(host) ?? (seesClosedRoots ? closedRoots.get(host) : undefined);
}

/**
 * The slot that an element is drawn in, even one of a closed root.
 * @param {Element} element
 */
export function slotOf(element) {
  const slot = assignedSlotOf(element);
  const parent = parentElementOf(element);
  const slots = !slot && parent ? closedRoots.get(parent)?.querySelectorAll("slot") : undefined;
  return slots ? [...slots].find((closed) => closed.assignedElements().includes(element)) : slot;
}

/**
 * The children that are drawn in an element: its shadow tree, a slot's assigned nodes, or else its own.
 * @param {Element} element
 * @returns {Node[]}
 */
export function renderedChildren(element) {
  if (tagOf(element) === "slot" && element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  return childNodesOf(shadowRootOf(element) ?? element);
}

/**
 * The rendered elements and texts, then the elements taken in through `aria-owns`.
 * @type {(element: Element) => readonly (Element | string)[]}
 */
export const accessibleChildren = perElement((element) => {
  const owns = attributeOf(element, "aria-owns") !== null;
  // Most elements hold only text, and touching a text node from script costs more than all the rest.
  const isLeaf = !owns && !firstElementOf(element) && !shadowRootOf(element) && tagOf(element) !== "slot";
  if (isLeaf) return [textContentOf(element) ?? ""];
  const children = [];
  for (const node of renderedChildren(element)) {
    const type = nodeTypeOf(node);
    if (type === Node.ELEMENT_NODE) children.push(/** @type {Element} */ (node));
    else if (type === Node.TEXT_NODE || type === Node.CDATA_SECTION_NODE) children.push(textContentOf(node) ?? "");
  }
  return owns ? children.concat(referencedElements(element, "aria-owns")) : children;
});

/**
 * Makes a function that gives the answer of the nearest element, from this one outward as drawn, that has one.
 * @param {(element: Element) => boolean | undefined} ownAnswer
 * @returns {(element: Element) => boolean}
 */
export function inheritedFlag(ownAnswer) {
  const knownAnswers = memoized(() => /** @type {Map<Element, boolean>} */ (new Map()));
  // Only ancestors are remembered: most elements are nobody's.
  return (element) => {
    let answer = ownAnswer(element);
    if (answer !== undefined) return answer;
    const known = knownAnswers(null);
    const passed = [];
    /** @type {Element | null} */
    let current = assignedSlotOf(element) ?? parentOrHost(element);
    while (current && (answer = known.get(current) ?? ownAnswer(current)) === undefined) {
      passed.push(current);
      current = assignedSlotOf(current) ?? parentOrHost(current);
    }
    for (const heir of passed) known.set(heir, answer ?? false);
    return answer ?? false;
  };
}
