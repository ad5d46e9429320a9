// Does an operation on whatever a locator matched.

import { snapshotOf } from "../aria/snapshot.js";
import { Failure, unclobbered, withCaches } from "../dom.js";
import { checkExpectation } from "../expect/check.js";
import { adopt } from "../nodes.js";
import { contentOf } from "../view/content.js";
import { highlight } from "../view/highlight.js";
import { selectStretch } from "../view/selection.js";
import { readTable } from "../view/table.js";
import { viewOf } from "../view/view.js";
import { activate } from "./activation.js";
import { aimAt } from "./aim.js";
import { watchDrag } from "./drag.js";
import { dropOn } from "./drop.js";
import { fileInputTaking, giveFiles } from "./file-input.js";
import { startFill } from "./fill.js";
import { MISSING_PROBLEM, singleMatch } from "./matches.js";
import { NODE_READERS, adoptOnceIn, measureBox, readCheckState, renderedTextOf } from "./read.js";
import { startRoutine } from "./routine.js";
import { selectOptions } from "./select-option.js";
import { watchActivity } from "./activity.js";
import { DETACHED_PROBLEM, elementFor, isShown, needsOf, obstacleTo } from "./targets.js";
import { blurNode, focusNode, selectTextOf } from "./text-entry.js";

/** @import { Operation, Reply } from "../protocol.d.ts" */

/** What a handle still tells once its node has left the document. */
const READABLE_WHEN_DETACHED = ["textContent", "innerText", "innerHTML", "inputValue", "attribute"];

/**
 * @param {Operation} operation
 * @param {Node[]} matches
 * @param {boolean} strict
 * @returns {Reply | Promise<Reply>}
 */
export function performOperation(operation, matches, strict) {
  if (operation.op === "count") return { done: matches.length };
  if (operation.op === "nodes") return { done: matches.map((match) => adopt(match)) };
  if (operation.op === "expect") return checkExpectation(operation.matcher, matches, strict);
  if (operation.op === "highlight") return { done: highlight(matches.map(elementFor), operation) ?? null };
  if (operation.op === "read") return readMatches(operation, matches, strict);

  const node = singleMatch(matches, strict);
  const attached = node !== undefined && unclobbered(node).isConnected;
  if (operation.op === "node" && awaitsAbsence(operation)) {
    if (!attached || (operation.state === "hidden" && !isShown(node))) return { done: null };
    return {
      notReady: { code: "wrong-state", message: `is still ${operation.state === "hidden" ? "visible" : "attached"}` },
    };
  }
  if (!node) return { notReady: MISSING_PROBLEM };
  if (attached) return performOnNode(operation, node);
  if (operation.op === "box" && !operation.reveal) return { done: null };
  // A page may open a file chooser from an input that it never attaches.
  if (operation.op === "fileInput" || operation.op === "setFiles") return performOnNode(operation, node);
  return { failed: DETACHED_PROBLEM };
}

/** @param {Operation} operation */
export function awaitsAbsence(operation) {
  return operation.op === "node" && (operation.state === "hidden" || operation.state === "detached");
}

/**
 * @param {Extract<Operation, { op: "read" }>} operation
 * @param {Node[]} matches
 * @param {boolean} strict
 * @returns {Reply}
 */
function readMatches({ what, name = "" }, matches, strict) {
  if (what === "allTextContents") return { done: matches.map((match) => unclobbered(match).textContent ?? "") };
  if (what === "allInnerTexts") return { done: matches.map(renderedTextOf) };
  const node = singleMatch(matches, strict);
  if (what === "isVisible") return { done: node !== undefined && isShown(node) };
  if (!node) return { notReady: MISSING_PROBLEM };
  if (!unclobbered(node).isConnected && !READABLE_WHEN_DETACHED.includes(what)) return { failed: DETACHED_PROBLEM };
  return { done: NODE_READERS[what](node, name) };
}

/**
 * @param {Operation} operation
 * @param {Node} node
 * @returns {Reply | Promise<Reply>}
 */
function performOnNode(operation, node) {
  // A click often follows these, and need not wait if the page has been seen to be calm since.
  if (["fill", "focus", "selectOption"].includes(operation.op)) watchActivity();
  if (["fill", "selectText", "selectOption"].includes(operation.op)) {
    const obstacle = obstacleTo(node, needsOf(operation, node));
    if (obstacle) return { notReady: obstacle };
  }
  switch (operation.op) {
    case "node":
      return adoptOnceIn(node, operation);
    case "box":
      return measureBox(node, operation);
    case "tree":
      return { done: withCaches(() => snapshotOf(elementFor(node), operation)) };
    case "view":
      return { done: viewOf(elementFor(node), operation) };
    case "content":
      return { done: contentOf(elementFor(node)) };
    case "table":
      return readTable(elementFor(node), operation.held).then((done) => ({ done }));
    case "selectStretch":
      return { done: selectStretch(elementFor(node), operation) };
    case "aim":
      return aimAt(node, operation);
    case "fill":
      return startFill(node, operation);
    case "focus":
      return focusNode(node, operation);
    case "blur":
      return blurNode(node);
    case "selectText":
      return selectTextOf(node);
    case "checkState":
      return readCheckState(node, operation);
    case "activate":
      return startRoutine(activate(elementFor(node)));
    case "watchDrag":
      watchDrag(elementFor(node), operation);
      return { done: null };
    case "drop":
      return dropOn(elementFor(node), operation);
    case "selectOption":
      return selectOptions(node, operation);
    case "fileInput":
      return { done: adopt(fileInputTaking(node, operation)) };
    case "setFiles":
      giveFiles(node, operation.files);
      return { done: null };
    default:
      throw new Failure("bad-value", `cannot take the unknown operation ${operation.op}`);
  }
}
