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
