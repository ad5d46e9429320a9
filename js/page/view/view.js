// The agent's view of a document: its accessibility tree, through a lens.

import { nameOf } from "../aria/names.js";
import { throughClosedRoots } from "../aria/relations.js";
import { roleOf } from "../aria/roles.js";
import { exposureOf } from "../aria/states.js";
import { treeOf } from "../aria/tree.js";
import {
  Failure,
  attributeOf,
  elementCountOf,
  firstElementOf,
  isPainted,
  memoized,
  parentOrHost,
  tagOf,
  withCaches,
} from "../dom.js";
import { isControl } from "./controls.js";
import { editorOf, isPartOfEditor } from "./editors.js";
import { isDrawnChoice } from "./fields.js";
import { suspectOfInternals, takeCustomElements } from "./internals.js";
import { looksLikeItem } from "./items.js";
import { isLifted, markLayers } from "./layers.js";
import { drawnParentOf, isBlock, isOnScreen } from "./layout.js";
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

/**
 * The walk only builds the tree. All else is added afterwards, one question at a time for all the nodes, since the
 * browser answers a run of like questions much faster than a mixture.
 * @implements {Lens}
 */
class ViewLens {
  #reach;
  #named;
  /** @type {Element[]} Those that were walked, with a node or without. */
  #visited = [];
  /** @type {Element[]} The blocks and backdrops, which may cover others. */
  #mayLieOver = [];
  /** @type {Shown[]} Each node, with the element that its ref leads to. */
  #referenced = [];
  /** @type {Shown[]} The nodes that say what is drawn, with the element that draws it. */
  #shown = [];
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
    if (sight === "absent" && isPainted(element)) this.#mayLieOver.push(element);
    if (sight === "absent" || element === this.#named[0]) return sight;
    const isInValue = this.#isValued(parentOrHost(element));
    // The button of a customizable select only repeats its value.
    if (tagOf(element) === "button" && element.parentElement instanceof HTMLSelectElement) return "absent";
    return isInValue || isPartOfEditor(element) || isDrawnChoice(element) ? "absent" : sight;
  };

  /** The answers are only for the caches. @type {Required<Lens>["askAhead"]} */
  askAhead(elements) {
    const drawn = elements.filter(isPainted);
    const blocks = drawn.filter(isBlock);
    const controls = drawn.filter(isControl);
    drawn.forEach(exposureOf);
    controls.forEach(nameOf);
    blocks.forEach(looksLikeItem);
  }

  /** @type {Required<Lens>["textIn"]} */
  textIn(text, holder) {
    return this.#isValued(holder) ? "" : textIn(text, holder);
  }

  /** @type {Required<Lens>["textAround"]} */
  textAround(element) {
    if (!this.#isValued(element)) return drawnTextAround(element);
    return { before: keepingSpace(editorOf(element)?.value ?? ""), after: "" };
  }

  /** @type {Lens["standInFor"]} */
  standInFor(element, previous) {
    const isWithinText = !previous?.unread && !isBlock(element) && !isControl(element) && isInShortText(element);
    if (element === this.#named[0] || isWithinText || this.#reach.admits(element)) return undefined;
    if (previous?.unread) return Object.assign(previous, { unread: previous.unread + 1 });
    const node = { role: roleOf(element) ?? "generic", unread: 1 };
    this.#referenced.push({ element, node });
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
    this.#visited.push(element);
    if (isBlock(element)) this.#mayLieOver.push(element);
    const node = viewNodeFor(element) ?? (this.#needsNode(element) ? { role: "generic" } : null);
    if (!node) return null;
    const editor = node.isControl && editorOf(element);
    if (editor || (node.value && (node.role === "slider" || node.role === "math"))) this.#valued.add(element);
    this.#referenced.push({ element, node });
    this.#shown.push({ element: editor ? editor.host : element, node });
    return node;
  }

  finish() {
    this.#reach.finish();
    this.#visited.forEach(suspectOfClosedRoot);
    this.#visited.forEach(suspectOfInternals);
    this.#referenced.forEach(addId);
    const read = this.#shown.filter(({ node }) => !node.unread);
    read.forEach(markOnScreen);
    read.forEach(addBarrier);
    read.forEach(addSign);
    const lifted = this.#mayLieOver.filter(isLifted);
    markPlaces(this.#shown, lifted);
    markLayers(this.#shown, lifted);
  }

  /** @param {Element | null} element */
  #isValued(element) {
    return this.#valued.size > 0 && this.#valued.has(element);
  }

  /** Text has the barrier of the node that it is in. @param {Element} element */
  #needsNode(element) {
    if (this.#named.includes(element)) return true;
    if (!isBlock(element) && isPainted(element) && attributeOf(element, "inert") === null) return false;
    const barrier = barrierOf(element);
    const parent = drawnParentOf(element);
    return barrier !== null && barrier !== "aria-hidden" && parent !== null && barrier !== barrierOf(parent);
  }
}

/** @param {Shown} shown */
function addId({ element, node }) {
  node.id = idFor(element, node.unread ? isControl(element) : node.isControl === true);
}

/** @param {Shown} shown */
function markOnScreen({ element, node }) {
  if (isOnScreen(element)) node.onScreen = true;
}

/** @param {Shown} shown */
function addBarrier({ element, node }) {
  const barrier = barrierOf(element);
  if (barrier) node.barrier = barrier;
}

/** @param {Shown} shown */
function addSign({ element, node }) {
  if (!CELL_ROLES.has(node.role) || node.role === "row" || !firstElementOf(element)) return;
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
  return parent !== null && holdsFew(parent);
}

const holdsFew = memoized((/** @type {Element} */ element) => elementCountOf(element) < 30);
