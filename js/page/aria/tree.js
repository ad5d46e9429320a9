// The accessibility tree of an element, as data.

import { attributeOf, memoized, normalizeSpace, tagOf, withCaches } from "../dom.js";
import { adopt } from "../nodes.js";
import { generatedTextOf } from "./generated.js";
import { breaksText, nameOf, showsOwnText } from "./names.js";
import { accessibleChildren } from "./relations.js";
import { isPresentational, roleOf } from "./roles.js";
import { isSecretField } from "./secrets.js";
import {
  ROLES_WITH_STATE,
  checkedOf,
  expandedOf,
  exposureOf,
  invalidOf,
  isDisabled,
  levelOf,
  pressedOf,
  requiredOf,
  selectedOf,
} from "./states.js";

/** @import { Tree, TreeNode } from "../protocol.d.ts" */

/**
 * @typedef {object} Branch A node whose children are being gathered.
 * @property {TreeNode} node
 * @property {Tree} children
 * @property {string} text What has been met since the last child.
 * @property {number} depth
 * @property {Branch} [parent]
 *
 * @typedef {object} Visit An element whose children are being walked.
 * @property {(Element | string)[]} nodes
 * @property {number} next
 * @property {Branch} branch Where its content goes.
 * @property {boolean} ownsBranch
 * @property {boolean} withText
 * @property {string} closingText
 * @property {TreeNode} [standIn] For the elements that have just been passed over, and the text between them.
 *
 * @typedef {object} Lens Another way to see the same elements.
 * @property {(element: Element) => TreeNode | null} nodeFor
 * @property {(element: Element, previous: TreeNode | undefined) => TreeNode | undefined} standInFor
 *   A node to put in place of an element that is not to be walked. It may be the previous one, grown.
 */

/** Deeper nodes become siblings. Each level is two of JSON, whose readers commonly stop at 128. */
const MAX_TREE_DEPTH = 56;

/** Shows that a secret field is filled, and not even the length of its value. */
export const SECRET_MASK = "••••••";

/** @type {[keyof typeof ROLES_WITH_STATE, (element: Element) => unknown][]} */
const TREE_STATES = [
  ["checked", checkedOf],
  ["disabled", isDisabled],
  ["expanded", expandedOf],
  ["invalid", invalidOf],
  ["level", levelOf],
  ["pressed", pressedOf],
  ["required", requiredOf],
  ["selected", selectedOf],
];

const treeStatesOf = memoized((/** @type {string} */ role) => {
  return TREE_STATES.filter(([state]) => ROLES_WITH_STATE[state].has(role));
});

/**
 * @param {Element} element
 * @param {Lens} [lens]
 * @returns {Tree}
 */
export function treeOf(element, lens) {
  return withCaches(() => {
    /** @type {Branch} */
    const top = { node: { role: "" }, children: [], text: "", depth: 0 };
    /** @type {Visit[]} */
    const visits = [{ nodes: [element], next: 0, branch: top, ownsBranch: true, withText: false, closingText: "" }];
    // Only an element with an id can be reached twice, the second time through `aria-owns`.
    const reached = new Set();
    for (let visit; (visit = visits.at(-1));) {
      const node = visit.nodes[visit.next++];
      if (node === undefined) {
        finishVisit(visit);
        visits.pop();
      } else if (typeof node === "string") {
        if (visit.withText && !visit.standIn) visit.branch.text += node;
      } else if (exposureOf(node) !== "absent" && !reached.has(node)) {
        if (attributeOf(node, "id")) reached.add(node);
        const standIn = lens?.standInFor(node, visit.standIn);
        if (!standIn) visits.push(startVisit(node, visit.branch, lens));
        else if (standIn !== visit.standIn) addNode(visit.branch, standIn);
        visit.standIn = standIn;
      }
    }
    return top.children;
  });
}

/**
 * @param {Element} element
 * @param {Branch} parent
 * @param {Lens | undefined} lens
 * @returns {Visit}
 */
function startVisit(element, parent, lens) {
  const nodes = accessibleChildren(element);
  if (exposureOf(element) === "invisible") {
    return { nodes, next: 0, branch: parent, ownsBranch: false, withText: false, closingText: "" };
  }
  const node = lens ? lens.nodeFor(element) : treeNodeFor(element);
  let branch = parent;
  if (node) {
    addNode(parent, node);
    branch = { node, children: [], text: "", depth: parent.depth + 1, parent };
  }
  const { before, after } = generatedTextOf(element);
  const gap = !node && breaksText(element) ? " " : "";
  branch.text += node ? fieldValue(element) + before : gap + before;
  const withText = (lens !== undefined || branch.node.role !== "textbox") && showsOwnText(element);
  return { nodes, next: 0, branch, ownsBranch: branch !== parent, withText, closingText: after + gap };
}

/** @param {Visit} visit */
function finishVisit({ branch, ownsBranch, closingText }) {
  branch.text += closingText;
  if (!ownsBranch) return;
  flushText(branch);
  const { node, children, depth, parent } = branch;
  if (depth >= MAX_TREE_DEPTH && children.some((child) => typeof child !== "string")) {
    for (const child of children) parent?.children.push(child);
  } else if (children.length > 1 || (children.length === 1 && children[0] !== node.name)) {
    node.children = children;
  }
}

/**
 * @param {Branch} branch
 * @param {TreeNode} node
 */
function addNode(branch, node) {
  flushText(branch);
  branch.children.push(node);
}

/** @param {Branch} branch */
function flushText(branch) {
  const text = branch.text && treeText(branch.text);
  if (text) branch.children.push(text);
  branch.text = "";
}

/**
 * Half of a surrogate pair has no place in the UTF-8 that a tree travels in.
 * @param {string} text
 */
export function treeText(text) {
  return normalizeSpace(text).toWellFormed();
}

/**
 * @param {Element} element
 * @returns {TreeNode | null}
 */
export function treeNodeFor(element, isNamed = true) {
  const tag = tagOf(element);
  if (tag === "iframe" || tag === "frame") return { role: "iframe", frame: adopt(element) };
  const role = roleOf(element);
  if (!role || isPresentational(role)) return null;
  /** @type {TreeNode} */
  const node = { role };
  const name = isNamed ? treeText(nameOf(element)) : "";
  if (name) node.name = name;
  for (const [state, read] of treeStatesOf(role)) {
    const value = read(element);
    if (value) Object.assign(node, { [state]: value });
  }
  const url = role === "link" ? attributeOf(element, "href") : null;
  if (url !== null) node.url = url.replace(/^(data:[^,]*,)[^]*/, "$1…").toWellFormed();
  const placeholder = role === "textbox" ? attributeOf(element, "placeholder") : null;
  if (placeholder !== null && placeholder !== name) node.placeholder = placeholder.toWellFormed();
  return node;
}

/** @param {Element} element */
export function fieldValue(element) {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return "";
  if (["checkbox", "file", "radio"].includes(element.type)) return "";
  return isSecretField(element) && element.value ? SECRET_MASK : element.value;
}
