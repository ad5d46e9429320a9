// The agent's view of a document: its accessibility tree, through a lens.

import { throughClosedRoots } from "../aria/relations.js";
import { roleOf } from "../aria/roles.js";
import { treeOf } from "../aria/tree.js";
import { Failure, parentOrHost, withCaches } from "../dom.js";
import { hintOf, isBlock, isControl, viewNodeFor } from "./nodes.js";
import { gapBefore } from "./numbering.js";
import { Reach, isOnScreen } from "./reach.js";
import { elementWithId, idFor } from "./refs.js";
import { hasSuspects, suspectOfClosedRoot } from "./unseen.js";

/** @import { Lens } from "../aria/tree.js" */
/** @import { Walk } from "../protocol.d.ts" */

/**
 * @param {Element} root
 * @param {Walk} walk
 */
export function viewOf(root, walk) {
  return withCaches(() =>
    throughClosedRoots(() => {
      const start = walk.from === null ? undefined : elementWithId(walk.from);
      if (walk.from !== null && !start) throw new Failure("stale-ref", "no longer holds the element to go on from");
      const reach = new Reach(walk, start);
      const tree = treeOf(root, { lens: lensFor(reach, [root, start]), keepsColumns: true });
      reach.finish();
      return { value: { title: document.title.toWellFormed(), tree }, hasSuspects: hasSuspects() };
    }),
  );
}

/**
 * @param {Reach} reach
 * @param {(Element | undefined)[]} named Elements that the caller knows by a ref, and that must have a node.
 * @returns {Lens}
 */
function lensFor(reach, named) {
  return {
    standInFor(element, previous) {
      const isWithinText = !previous?.unread && !isBlock(element) && !isControl(element) && isInShortText(element);
      if (element === named[0] || isWithinText || reach.admits(element)) return undefined;
      if (previous?.unread) return Object.assign(previous, { unread: previous.unread + 1 });
      return { role: roleOf(element) ?? "generic", id: idFor(element, isControl(element)), unread: 1 };
    },
    placeOf: (cell) => ({ id: idFor(cell, false), gap: gapBefore(cell), onScreen: isOnScreen(cell) }),
    nodeFor(element) {
      reach.charge(element);
      suspectOfClosedRoot(element);
      const node = viewNodeFor(element) ?? (named.includes(element) ? { role: "generic" } : null);
      if (!node) return null;
      node.id = idFor(element, node.isControl === true);
      if (node.isControl && !node.name) node.hint = hintOf(element);
      if (isOnScreen(element)) node.onScreen = true;
      return node;
    },
  };
}

/**
 * A sentence is read whole or not at all.
 * @param {Element} element
 */
function isInShortText(element) {
  const parent = parentOrHost(element);
  return parent !== null && Reflect.get(Element.prototype, "childElementCount", parent) < 30;
}
