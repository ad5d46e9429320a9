// What can be read from one node, and the states that can be waited for.

import { isDisabled } from "../aria/states.js";
import { attributeOf, unclobbered } from "../dom.js";
import { adopt } from "../nodes.js";
import { internalsOf } from "../view/internals.js";
import { obstacleOnceStill } from "./aim.js";
import { borderBoxOf, fragmentsOf } from "./geometry.js";
import { revealIfNeeded } from "./scrolling.js";
import {
  DETACHED_PROBLEM,
  checkStateOf,
  controlFor,
  elementFor,
  fieldFor,
  isShown,
  needsOf,
  obstacleTo,
  wrongElement,
} from "./targets.js";
import { pollUntil } from "./waiting.js";

/** @import { Operation, Readable, Reply } from "../protocol.d.ts" */

/** @type {Record<Exclude<Readable, `all${string}`>, (node: Node, name: string) => unknown>} */
export const NODE_READERS = {
  textContent: (node) => unclobbered(node).textContent,
  innerText: (node) => {
    if (node instanceof HTMLElement) return unclobbered(node).innerText;
    throw wrongElement(elementFor(node), "Node is not an HTMLElement");
  },
  innerHTML: (node) => unclobbered(elementFor(node)).innerHTML,
  inputValue: (node) => fieldFor(node).value,
  attribute: (node, name) => attributeOf(elementFor(node), name),
  isChecked: (node) => checkStateOf(node).checked,
  isDisabled: (node) => isDisabled(controlFor(node)),
  isEnabled: (node) => !isDisabled(controlFor(node)),
  isEditable: (node) => !obstacleTo(node, { editable: true }),
  isVisible: isShown,
};

/**
 * Only HTML elements have `innerText`. Any other node gives its `textContent`.
 * @param {Node} node
 */
export function renderedTextOf(node) {
  return node instanceof HTMLElement ? unclobbered(node).innerText : (node.textContent ?? "");
}

/**
 * @param {Node} node
 * @param {Extract<Operation, { op: "node" }>} operation
 * @returns {Promise<Reply>}
 */
export async function adoptOnceIn(node, operation) {
  const needs = needsOf(operation, node);
  const obstacle =
    operation.state === "stable" ? await obstacleOnceStill(node, needs, { thorough: true }) : obstacleTo(node, needs);
  return obstacle ? { notReady: obstacle } : { done: adopt(node) };
}

/**
 * @param {Node} node
 * @param {Extract<Operation, { op: "box" }>} operation
 * @returns {Promise<Reply>}
 */
export async function measureBox(node, operation) {
  if (operation.reveal) {
    const obstacle = await obstacleOnceStill(node, needsOf(operation, node));
    if (obstacle) return { notReady: obstacle };
    revealIfNeeded(node);
  }
  if (fragmentsOf(node).length === 0) return { done: null };
  const { x, y, width, height } = borderBoxOf(node);
  return { done: { x, y, width, height } };
}

/**
 * @param {Node} node
 * @param {Extract<Operation, { op: "checkState" }>} operation
 * @returns {Promise<Reply>}
 */
export async function readCheckState(node, { awaited }) {
  const element = elementFor(node);
  const { role = "", checked: isOn } = internalsOf(element) ?? {};
  if (["checkbox", "radio", "switch"].includes(role)) {
    return { done: { node: adopt(element), checked: isOn === true, radio: role === "radio", isInternal: true } };
  }
  const isAttached = () => unclobbered(node).isConnected;
  if (awaited)
    await pollUntil(() => !isAttached() || checkStateOf(node).checked === awaited.checked, awaited.milliseconds);
  if (!isAttached()) return { failed: DETACHED_PROBLEM };
  const { control, checked, radio } = checkStateOf(node);
  return { done: { node: adopt(control), checked, radio, isInternal: false } };
}
