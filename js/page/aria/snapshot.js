// The tree of `ariaSnapshot()`, with what its options add.

import { attributeOf, isVisible, parentOrHost, styleOf, unclobbered } from "../dom.js";
import { isControl } from "../view/controls.js";
import { idFor } from "../view/refs.js";
import { nameOf } from "./names.js";
import { displayOf } from "./states.js";
import { treeNodeFor, treeOf, treeText } from "./tree.js";

/** @import { TreeNode, TreeOptions } from "../protocol.d.ts" */

/** @param {Element} root @param {TreeOptions} options */
export function snapshotOf(root, { keepsColumns, forAi, boxes }) {
  if (!forAi && !boxes) return treeOf(root, { keepsColumns });
  const nodeFor = (/** @type {Element} */ element) => {
    const node = forAi ? nodeForAi(element) : treeNodeFor(element);
    if (node && boxes) node.extras = { ...node.extras, box: roundedBoxOf(element) };
    return node;
  };
  return treeOf(root, { lens: { nodeFor, standInFor: () => undefined, placeOf: () => ({}) } });
}

/** @param {Element} element @returns {TreeNode | null} */
function nodeForAi(element) {
  if (element === document.documentElement) return null;
  const node = treeNodeFor(element) ?? genericNodeFor(element);
  if (!node) return null;
  if (isVisible(element) && styleOf(element).pointerEvents !== "none") node.id = idFor(element, isControl(element));
  if (node.url && !node.url.startsWith("data:")) node.url = shortAddress(attributeOf(element, "href") ?? "");
  const { activeElement } = /** @type {Document | ShadowRoot} */ (unclobbered(element).getRootNode());
  const isActive = element === activeElement && !unclobbered(element).shadowRoot?.activeElement;
  return { ...node, extras: { active: isActive, pointer: node.id !== undefined && startsPointer(element) } };
}

/** @param {Element} element @returns {TreeNode | null} None for what is only a stretch of its parent's text. */
function genericNodeFor(element) {
  const isStretch = displayOf(element) === "inline" && unclobbered(element).childElementCount === 0;
  if (isStretch && !startsPointer(element)) return null;
  return { role: "generic", name: treeText(nameOf(element)) };
}

/** @param {Element} element */
function startsPointer(element) {
  const parent = parentOrHost(element);
  return styleOf(element).cursor === "pointer" && !(parent && styleOf(parent).cursor === "pointer");
}

/** It leads to the same place, from the document's base. @param {string} href */
function shortAddress(href) {
  const [url, base] = [URL.parse(href, document.baseURI), URL.parse(document.baseURI)];
  if (!url) return href.toWellFormed();
  if (url.href.split("#")[0] === base?.href.split("#")[0]) return url.href.replace(/^[^#]*/, "");
  if (!base || url.origin === "null" || !url.href.startsWith(`${base.origin}/`)) return url.href;
  const path = url.href.slice(url.origin.length);
  return path.startsWith("//") ? url.href : path;
}

/** @param {Element} element */
function roundedBoxOf(element) {
  const { x, y, width, height } = unclobbered(element).getBoundingClientRect();
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}
