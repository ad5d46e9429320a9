// Searching and ordering through open shadow roots.

import { shadowRootsBelow } from "../aria/relations.js";
import { childNodesOf, isElementNode, memoized, parentOrHost, unclobbered } from "../dom.js";

/** @typedef {Document | Element} Scope Where a search starts. */

/**
 * The scope, then every shadow root within it, outer before inner.
 * @type {(scope: Scope) => ParentNode[]}
 */
export const treesWithin = memoized((scope) => {
  const trees = [];
  /** @type {ParentNode[]} */
  const pending = [scope];
  for (let tree; (tree = pending.pop());) {
    trees.push(tree);
    for (const root of shadowRootsBelow(tree).toReversed()) pending.push(root);
    const own = isElementNode(tree) && unclobbered(tree).shadowRoot;
    if (own) pending.push(own);
  }
  return trees;
});

/**
 * The descendants that match plain CSS, each in its own tree. Those of the scope's tree come first.
 * @param {Scope} scope
 * @param {string} css
 */
export function selectDeep(scope, css) {
  return treesWithin(scope).flatMap((tree) => selectLight(tree, css));
}

/**
 * @param {ParentNode} parent
 * @param {string} css
 */
export function selectLight(parent, css) {
  const list = unclobbered(parent).querySelectorAll(css);
  /** @type {Element[]} */
  const elements = [];
  // A NodeList's iterator is several times slower.
  for (let index = 0, count = list.length; index < count; index++) elements.push(list[index]);
  return elements;
}

/**
 * An element's children, then those of its shadow root.
 * @param {Element} element
 */
export function childElementsDeep(element) {
  const root = unclobbered(element).shadowRoot;
  return [...childNodesOf(element), ...(root ? childNodesOf(root) : [])].filter(isElementNode);
}

/**
 * The elements and all their ancestors.
 * @param {Iterable<Element>} elements
 */
export function withAncestors(elements) {
  /** @type {Set<Element>} */
  const marked = new Set();
  for (const element of elements) {
    /** @type {Element | null} */
    let current = element;
    for (; current && !marked.has(current); current = parentOrHost(current)) marked.add(current);
  }
  return marked;
}

/**
 * Sorts and removes duplicates. A shadow tree comes after its host's children.
 * @param {Element[]} elements
 */
export function inDocumentOrder(elements) {
  const wanted = new Set(elements);
  if (wanted.size < 2) return [...wanted];
  const onTheWay = withAncestors(wanted);
  const pending = [...onTheWay].filter((element) => !parentOrHost(element)).reverse();
  const sorted = [];
  for (let element; (element = pending.pop());) {
    if (wanted.has(element)) sorted.push(element);
    for (const child of childElementsDeep(element).reverse()) if (onTheWay.has(child)) pending.push(child);
  }
  return sorted;
}
