// The nodes that have been handed out of this document, by id.

/** @import { NodeId } from "./protocol.d.ts" */

/** @type {Map<NodeId, Node>} */
const adoptedNodes = new Map();
let lastNodeId = 0;

/**
 * Keeps the node until its id is released. Each call gives a new id, so that one holder cannot release another's.
 * @param {Node} node
 * @returns {NodeId}
 */
export function adopt(node) {
  adoptedNodes.set(++lastNodeId, node);
  return lastNodeId;
}

/** @param {NodeId} id */
export function nodeById(id) {
  return adoptedNodes.get(id);
}

/** @param {NodeId} id */
export function release(id) {
  adoptedNodes.delete(id);
}

/**
 * Shows each node to a listener in the page's world, which is far cheaper than three commands for each. Returns false
 * if one is detached or in a closed shadow root, since its event would not get there.
 * @param {NodeId[]} ids
 * @param {string} type
 */
export function announce(ids, type) {
  const nodes = ids.map(nodeById);
  /** @type {(node: Node | undefined) => boolean} */
  const isInOpenTree = (node) => {
    const root = Node.prototype.getRootNode.call(node);
    return root === document || (root instanceof ShadowRoot && root.mode === "open" && isInOpenTree(root.host));
  };
  if (!nodes.every(isInOpenTree)) return false;
  for (const node of nodes) EventTarget.prototype.dispatchEvent.call(node, new Event(type, { composed: true }));
  return true;
}
