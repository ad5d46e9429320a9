// What can be read from one node, and the states that can be waited for.

import { isDisabled } from "../aria/states.js";
import { attributeOf, isElementNode, unclobbered } from "../dom.js";
import { adopt } from "../nodes.js";
import { obstacleOnceStill } from "./aim.js";
import { borderBoxOf, fragmentsOf } from "./geometry.js";
import { revealIfNeeded } from "./scrolling.js";
import { checkStateOf, controlFor, elementFor, fieldFor, isShown, obstacleTo, wrongElement } from "./targets.js";

/** @import { Readable, Reply } from "../protocol.d.ts" */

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
 * Only HTML is rendered as text; of anything else, all the text serves.
 * @param {Node} node
 */
export function renderedTextOf(node) {
  return node instanceof HTMLElement ? unclobbered(node).innerText : (node.textContent ?? "");
}

/**
 * @param {Node} node
 * @param {"attached" | "visible" | "enabled" | "disabled" | "editable" | "stable"} state
 * @returns {Promise<Reply>}
 */
export async function adoptOnceIn(node, state) {
  if (state === "disabled" && !isDisabled(controlFor(node))) {
    return { notReady: { code: "wrong-state", message: "is not disabled: it is enabled" } };
  }
  const obstacle =
    state === "stable"
      ? await obstacleOnceStill(node, { visible: true }, { thorough: true })
      : obstacleTo(node, {
          visible: state === "visible",
          enabled: state === "enabled",
          editable: state === "editable",
        });
  return obstacle ? { notReady: obstacle } : { done: adopt(node) };
}

/**
 * @param {Node} node
 * @param {boolean} reveal
 * @returns {Promise<Reply>}
 */
export async function measureBox(node, reveal) {
  if (reveal) {
    // An element of no size can still be scrolled to.
    const rendered = isElementNode(node) && unclobbered(node).checkVisibility();
    const obstacle = await obstacleOnceStill(node, { visible: !rendered });
    if (obstacle) return { notReady: obstacle };
    revealIfNeeded(node);
  }
  if (fragmentsOf(node).length === 0) return { done: null };
  const { x, y, width, height } = borderBoxOf(node);
  return { done: { x, y, width, height } };
}
