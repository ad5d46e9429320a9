// The accessibility tree of an element, as data.

import { attributeOf, memoized, normalizeSpace, tagOf, withCaches } from "../dom.js";
import { adopt } from "../nodes.js";
import { keepsColumn } from "./cells.js";
import { generatedTextOf } from "./generated.js";
import { nameOf, showsOwnText } from "./names.js";
import { ReadAhead } from "./read-ahead.js";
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
import { TextRun } from "./text-run.js";

/** @import { Tree, TreeNode } from "../protocol.d.ts" */

/**
 * @typedef {object} Branch A node whose children are being gathered.
 * @property {TreeNode} node
 * @property {Tree} children
 * @property {TextRun} text What has been met since the last child.
 * @property {(run: string) => string} textOfRun
 * @property {number} depth
 * @property {Branch | undefined} parent
 *
 * @typedef {object} Visit An element whose children are being walked.
 * @property {readonly (Element | string)[]} nodes
 * @property {number} next
 * @property {Branch} branch Where its content goes.
 * @property {boolean} ownsBranch
 * @property {string} closingText
 * @property {Element | undefined} holder The element, if its own text shows.
 * @property {Element | undefined} edge The element, if it shows and has no node of its own.
 * @property {TreeNode | undefined} standIn For the elements that have just been passed over, and the text between them.
 *
 * @typedef {object} Lens Another way to see the same elements.
 * @property {typeof exposureOf} [exposureOf]
 * @property {(element: Element) => TreeNode | null} nodeFor
 * @property {(element: Element) => { before: string, after: string }} [textAround] What goes around its children.
 * @property {(text: string, holder: Element) => string} [textIn] What a text adds to the run that it is in.
 * @property {(run: string) => string} [textOfRun]
 * @property {(elements: Element[]) => void} [askAhead] Puts its usual questions about elements that are likely to come.
 * @property {(cell: Element) => Partial<TreeNode>} placeOf All that is told of a hidden cell.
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
 * @param {{ lens?: Lens, keepsColumns?: boolean }} [options] With `keepsColumns`, a hidden cell is an empty one.
 * @returns {Tree}
 */
export function treeOf(element, { lens, keepsColumns = false } = {}) {
  return withCaches(() => {
    const [exposureIn, textOfRun] = [lens?.exposureOf ?? exposureOf, lens?.textOfRun ?? treeText];
    /** @type {Branch} */
    const top = { node: { role: "" }, children: [], text: new TextRun(), textOfRun, depth: 0, parent: undefined };
    const visits = [{ ...bareVisit([element], top), ownsBranch: true }];
    // Only an element with an id can be reached twice, the second time through `aria-owns`.
    const reached = new Set();
    const readAhead = new ReadAhead(lens?.askAhead ?? askAhead);
    for (let visit; (visit = visits.at(-1));) {
      const node = visit.nodes[visit.next++];
      if (node === undefined) {
        finishVisit(visit);
        visits.pop();
      } else if (typeof node === "string") {
        if (visit.holder && !visit.standIn) visit.branch.text.add(lens?.textIn?.(node, visit.holder) ?? node);
      } else {
        const exposure = exposureIn(node);
        const hasId = Boolean(attributeOf(node, "id"));
        const isBlank = keepsColumns && exposure !== "exposed" && keepsColumn(node);
        if ((exposure === "absent" && !isBlank) || (hasId && reached.has(node))) continue;
        if (hasId) reached.add(node);
        const standIn = lens?.standInFor(node, visit.standIn);
        if (standIn) {
          readAhead.notePassed();
          if (standIn !== visit.standIn) addNode(visit.branch, standIn);
        } else {
          readAhead.noteRead(node);
          visits.push((isBlank ? startBlankCell : startVisit)(node, exposure, visit.branch, lens));
        }
        visit.standIn = standIn;
      }
    }
    return top.children;
  });
}

/** @param {Element[]} elements */
function askAhead(elements) {
  const exposed = elements.filter((element) => exposureOf(element) === "exposed");
  exposed.filter(roleOf).forEach(nameOf);
}

/**
 * @param {Element} element
 * @param {ReturnType<typeof exposureOf>} exposure
 * @param {Branch} parent
 * @param {Lens | undefined} lens
 * @returns {Visit}
 */
function startVisit(element, exposure, parent, lens) {
  const visit = bareVisit(accessibleChildren(element), parent);
  if (exposure === "invisible") return visit;
  const node = lens ? lens.nodeFor(element) : treeNodeFor(element);
  if (node) {
    branchOff(visit, node);
  } else {
    visit.edge = element;
    parent.text.addEdge(element);
  }
  const { before, after } = lens?.textAround?.(element) ?? textAround(element, node);
  parent.text.add(before);
  visit.closingText = after;
  if ((lens?.textIn || visit.branch.node.role !== "textbox") && showsOwnText(element)) visit.holder = element;
  return visit;
}

/**
 * A field draws no pseudo-elements, and their text would pass for part of its value.
 * @param {Element} element
 * @param {TreeNode | null} node
 */
function textAround(element, node) {
  const value = node ? fieldValue(element) : "";
  return value ? { before: value, after: "" } : generatedTextOf(element);
}

/** What is visible again inside it stays in its column. @type {typeof startVisit} */
function startBlankCell(element, exposure, parent, lens) {
  const visit = bareVisit(exposure === "absent" ? [] : accessibleChildren(element), parent);
  branchOff(visit, { role: roleOf(element) ?? "cell", ...lens?.placeOf(element) });
  return visit;
}

/**
 * @param {Visit} visit
 * @param {TreeNode} node
 */
function branchOff(visit, node) {
  const parent = visit.branch;
  addNode(parent, node);
  // The parent's text has just been taken, so one run serves the whole walk.
  const { text, textOfRun, depth } = parent;
  visit.branch = { node, children: [], text, textOfRun, depth: depth + 1, parent };
  visit.ownsBranch = true;
}

/**
 * @param {Visit["nodes"]} nodes
 * @param {Branch} branch
 * @returns {Visit}
 */
function bareVisit(nodes, branch) {
  return {
    nodes,
    next: 0,
    branch,
    ownsBranch: false,
    holder: undefined,
    closingText: "",
    edge: undefined,
    standIn: undefined,
  };
}

/** @param {Visit} visit */
function finishVisit({ branch, ownsBranch, closingText, edge }) {
  branch.text.add(closingText);
  if (edge) branch.text.addEdge(edge);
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
  const run = branch.text.take();
  const text = run && branch.textOfRun(run);
  if (text) branch.children.push(text);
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
  if (tag === "iframe" || tag === "frame") return frameNodeFor(element);
  const role = roleOf(element);
  if (!role || isPresentational(role)) return null;
  /** @type {TreeNode} */
  const node = { role };
  const spoken = isNamed ? nameOf(element) : "";
  const name = spoken && treeText(spoken);
  if (name) node.name = name;
  for (const [state, read] of treeStatesOf(role)) {
    const value = read(element);
    if (value) Object.assign(node, { [state]: value });
  }
  const url = role === "link" ? attributeOf(element, "href") : null;
  if (url !== null) node.url = (url.startsWith("data:") ? url.replace(/,[^]*/, ",…") : url).toWellFormed();
  const placeholder = role === "textbox" ? attributeOf(element, "placeholder") : null;
  if (placeholder !== null && placeholder !== name) node.placeholder = placeholder.toWellFormed();
  return node;
}

/**
 * @param {Element} owner
 * @returns {TreeNode}
 */
export function frameNodeFor(owner) {
  const node = { role: "iframe", frame: adopt(owner) };
  if (!(owner instanceof HTMLIFrameElement) || !owner.src.startsWith("http") || owner.hasAttribute("srcdoc"))
    return node;
  return { ...node, loading: owner.loading === "lazy" ? "lazy" : "eager" };
}

/** @param {Element} element */
export function fieldValue(element) {
  const tag = tagOf(element);
  if (tag !== "input" && tag !== "textarea") return "";
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return "";
  if (["checkbox", "file", "radio"].includes(element.type)) return "";
  return isSecretField(element) && element.value ? SECRET_MASK : element.value;
}
