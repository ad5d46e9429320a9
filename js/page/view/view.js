// The agent's view of a document: its accessibility tree, through a lens.

import { throughClosedRoots } from "../aria/relations.js";
import { roleOf } from "../aria/roles.js";
import { treeOf } from "../aria/tree.js";
import { Failure, attributeOf, firstElementOf, parentOrHost, withCaches } from "../dom.js";
import { isControl } from "./controls.js";
import { editorOf, isPartOfEditor } from "./editors.js";
import { isDrawnChoice } from "./fields.js";
import { suspectOfInternals, takeCustomElements } from "./internals.js";
import { isLifted, markLayers } from "./layers.js";
import { drawnParentOf, isBlock, isOnScreen, isPainted } from "./layout.js";
import { signInCell } from "./looks.js";
import { CELL_ROLES, viewNodeFor } from "./nodes.js";
import { gapBefore } from "./numbering.js";
import { markPlaces } from "./places.js";
import { Reach } from "./reach.js";
import { elementWithId, idFor } from "./refs.js";
import { barrierOf, sightOf } from "./sight.js";
import { drawnTextAround, keepingSpace, textIn, textOfRun } from "./text.js";
import { hasSuspects, suspectOfClosedRoot } from "./unseen.js";

/** @import { Lens } from "../aria/tree.js" */
/** @import { TreeNode, Walk } from "../protocol.d.ts" */
/** @import { Shown } from "./layers.js" */

/**
 * @param {Element} root
 * @param {Walk} walk
 */
export function viewOf(root, walk) {
  return withCaches(() =>
    throughClosedRoots(() => {
      const start = walk.from === null ? undefined : elementWithId(walk.from);
      if (walk.from !== null && !start) throw new Failure("stale-ref", "no longer holds the element to go on from");
      const lens = new ViewLens(new Reach(walk, start), [root, start]);
      const tree = treeOf(root, { lens, keepsColumns: true });
      lens.finish();
      const value = { title: document.title.toWellFormed(), tree };
      return { value, hasSuspects: hasSuspects(), customElements: takeCustomElements() };
    }),
  );
}

/** @implements {Lens} */
class ViewLens {
  #reach;
  #named;
  /** @type {Shown[]} */
  #shown = [];
  /** @type {Element[]} */
  #lifted = [];
  /** @type {Set<Element | null>} Those whose line says all that they hold. */
  #valued = new Set();
  textOfRun = textOfRun;

  /**
   * @param {Reach} reach
   * @param {(Element | undefined)[]} named Elements that the caller knows by a ref, and that must have a node.
   */
  constructor(reach, named) {
    this.#reach = reach;
    this.#named = named;
  }

  /** @type {Required<Lens>["exposureOf"]} */
  exposureOf = (element) => {
    const sight = sightOf(element);
    // A backdrop is `aria-hidden` and empty.
    if (sight === "absent" && isPainted(element) && isLifted(element)) this.#lifted.push(element);
    if (sight === "absent" || element === this.#named[0]) return sight;
    const isInValue = this.#valued.size > 0 && this.#valued.has(parentOrHost(element));
    // The button of a customizable select only repeats its value.
    if (element instanceof HTMLButtonElement && element.parentElement instanceof HTMLSelectElement) return "absent";
    return isInValue || isPartOfEditor(element) || isDrawnChoice(element) ? "absent" : sight;
  };

  /** @type {Required<Lens>["textIn"]} */
  textIn(text, holder) {
    return this.#valued.has(holder) ? "" : textIn(text, holder);
  }

  /** @type {Required<Lens>["textAround"]} */
  textAround(element) {
    if (!this.#valued.has(element)) return drawnTextAround(element);
    return { before: keepingSpace(editorOf(element)?.value ?? ""), after: "" };
  }

  /** @type {Lens["standInFor"]} */
  standInFor(element, previous) {
    const isWithinText = !previous?.unread && !isBlock(element) && !isControl(element) && isInShortText(element);
    if (element === this.#named[0] || isWithinText || this.#reach.admits(element)) return undefined;
    if (previous?.unread) return Object.assign(previous, { unread: previous.unread + 1 });
    const node = { role: roleOf(element) ?? "generic", id: idFor(element, isControl(element)), unread: 1 };
    this.#shown.push({ element, node });
    return node;
  }

  /** @type {Lens["placeOf"]} */
  placeOf(cell) {
    return { id: idFor(cell, false), gap: gapBefore(cell), onScreen: isOnScreen(cell) };
  }

  /** @type {Lens["nodeFor"]} */
  nodeFor(element) {
    this.#reach.charge(element);
    suspectOfClosedRoot(element);
    suspectOfInternals(element);
    if (isBlock(element) && isLifted(element)) this.#lifted.push(element);
    const node = viewNodeFor(element) ?? (this.#needsNode(element) ? { role: "generic" } : null);
    if (!node) return null;
    node.id = idFor(element, node.isControl === true);
    const editor = node.isControl && editorOf(element);
    if (isOnScreen(editor ? editor.host : element)) node.onScreen = true;
    const barrier = barrierOf(editor ? editor.host : element);
    if (barrier) node.barrier = barrier;
    if (editor || (node.value && (node.role === "slider" || node.role === "math"))) this.#valued.add(element);
    this.#shown.push({ element: editor ? editor.host : element, node });
    return node;
  }

  finish() {
    this.#reach.finish();
    for (const shown of this.#shown) addSign(shown);
    markPlaces(this.#shown, this.#lifted);
    markLayers(this.#shown, this.#lifted);
  }

  /** Text has the barrier of the node that it is in. @param {Element} element */
  #needsNode(element) {
    if (this.#named.includes(element)) return true;
    if (!isBlock(element) && isPainted(element) && attributeOf(element, "inert") === null) return false;
    const [barrier, parent] = [barrierOf(element), drawnParentOf(element)];
    return barrier !== null && barrier !== "aria-hidden" && parent !== null && barrier !== barrierOf(parent);
  }
}

/** @param {Shown} shown */
function addSign({ element, node }) {
  if (!CELL_ROLES.has(node.role) || node.role === "row" || node.unread || !firstElementOf(element)) return;
  /** @type {(item: TreeNode | string) => boolean} */
  const isBlank = (item) =>
    typeof item !== "string" && !item.isControl && !item.name && (item.children ?? []).every(isBlank);
  const sign = isBlank(node) && signInCell(element);
  if (sign)
    node.children = [
      { ...sign, id: idFor(element.children[0], false), onScreen: node.onScreen, barrier: node.barrier },
    ];
}

/**
 * A sentence is read whole or not at all.
 * @param {Element} element
 */
function isInShortText(element) {
  const parent = parentOrHost(element);
  return parent !== null && Reflect.get(Element.prototype, "childElementCount", parent) < 30;
}
