// What lies over what: modals, and other things that cover the page.

import { centerOf, layoutChainOf, overlapOf } from "../actions/geometry.js";
import { pathAtPoint } from "../actions/hit-test.js";
import { wordSet } from "../aria/roles.js";
import { attributeOf, isInDocumentTree, isPainted, memoized, styleOf, tagOf, unclobbered } from "../dom.js";
import { channelsOf } from "./colors.js";
import { boxOf, drawnParentOf, encloses, fillsScreen, isOnScreen, overlaps, positionOf, screenRect } from "./layout.js";

/** @import { TreeNode } from "../protocol.d.ts" */
/** @typedef {{ element: Element, node: TreeNode }} Shown */

const POP_UP_ROLES = wordSet("alertdialog dialog listbox menu");
/** These show above a modal, though the pointer may pass through them. */
const MESSAGE_ROLES = wordSet("alert status tooltip");
const MODAL_SAMPLE_SIZE = 9;
const MOST_MODALS = 4;
const MOST_COVERS = 100;
const MOST_COVER_TESTS = 200;

/** Whether the element is lifted out of the page's flow, and so may lie over something. @param {Element} element */
export function isLifted(element) {
  return isOnScreen(element) && (positionOf(element) === "absolute" || positionOf(element) === "fixed");
}

/**
 * Gives a barrier to each node that is behind a modal or under a cover.
 * @param {Shown[]} shown In document order.
 * @param {Element[]} lifted
 */
export function markLayers(shown, lifted) {
  const covers = lifted.filter(hidesWhatIsBelow).slice(-MOST_COVERS);
  const visible = shown.filter(({ node }) => node.onScreen && (!node.barrier || isShutOut(node)));
  const modal = modalAmong(visible, covers);
  if (modal) markBehind(modal, shown, lifted);
  else if (covers.length > 0) markCovered(visible, covers);
}

/** As a page does to itself while a modal is open. @param {TreeNode} node */
function isShutOut({ barrier }) {
  return barrier === "aria-hidden" || barrier === "inert";
}

/** @param {Element} element */
function hidesWhatIsBelow(element) {
  const { width, height } = boxOf(element);
  if (width < 12 || height < 8 || !isPainted(element)) return false;
  const style = styleOf(element);
  return channelsOf(style.backgroundColor)[3] > 0.2 || tagOf(element) === "img" || style.backdropFilter !== "none";
}

/** The elements that a click on this one would pass through. */
const pathAt = memoized((/** @type {Element} */ element) => {
  const [fragment = boxOf(element)] = unclobbered(element).getClientRects();
  return pathAtPoint(centerOf(overlapOf(fragment, screenRect(null))), element);
});

/** @param {Element} element */
function isReachable(element) {
  return pathAt(element).includes(element);
}

/**
 * @param {Element} outer
 * @param {Element} inner
 */
function drawsWithin(outer, inner) {
  if (unclobbered(outer).contains(inner)) return true;
  return !(isInDocumentTree(inner) && isInDocumentTree(outer)) && layoutChainOf(inner).includes(outer);
}

/** @param {Shown} shown */
function isLeaf({ node }) {
  return node.isControl === true || (node.children?.every((child) => typeof child === "string") ?? Boolean(node.name));
}

/**
 * A pop-up or a backdrop is modal if the rest of the page cannot be reached, whatever it says of itself.
 * @param {Shown[]} visible
 * @param {Element[]} covers
 */
function modalAmong(visible, covers) {
  const isPopUp = (/** @type {Shown} */ { node }) =>
    POP_UP_ROLES.has(node.role) && !node.barrier && node.tag !== "select";
  const popUps = visible.filter(isPopUp).map(({ element }) => element);
  const backdrops = covers.filter((cover) => fillsScreen(cover) && channelsOf(styleOf(cover).backgroundColor)[3] < 1);
  if (popUps.length + backdrops.length === 0) return undefined;
  const leaves = visible.filter(isLeaf).map(({ element }) => element);
  const isOnTop = (/** @type {Element} */ popUp) =>
    sampleOf(leaves.filter((it) => drawsWithin(popUp, it))).some(isReachable);
  const isModal = (/** @type {Element} */ layer) => unclobbered(layer).matches(":modal") || blocksPage(layer, leaves);
  return (
    popUps.slice(-MOST_MODALS).findLast((it) => isOnTop(it) && isModal(it)) ??
    backdrops.slice(-MOST_MODALS).find(isModal)
  );
}

/** @param {Element[]} elements */
function sampleOf(elements) {
  const step = Math.ceil(elements.length / MODAL_SAMPLE_SIZE);
  return elements.filter((_, index) => index % step === 0);
}

/**
 * @param {Element} layer
 * @param {Element[]} leaves
 */
function blocksPage(layer, leaves) {
  const isClear = (/** @type {Element} */ leaf) => fillsScreen(layer) || !overlaps(boxOf(leaf), boxOf(layer));
  const sample = sampleOf(leaves.filter((leaf) => !drawsWithin(layer, leaf) && isClear(leaf)));
  const unreachable = sample.filter((leaf) => !isReachable(leaf));
  return unreachable.length >= sample.length * 0.6 && unreachable.some(isShutOff);
}

/**
 * Text that is scrolled out of its box is out of reach too, but nothing has been put in front of it.
 * @param {Element} unreachable
 */
function isShutOff(unreachable) {
  const [hit] = pathAt(unreachable);
  if (hit === document.documentElement || (hit && fillsScreen(hit) && !drawsWithin(hit, unreachable))) return true;
  return layoutChainOf(unreachable).some((link) => attributeOf(link, "inert") !== null);
}

/**
 * @param {Element} modal
 * @param {Shown[]} shown
 * @param {Element[]} lifted
 */
function markBehind(modal, shown, lifted) {
  const messages = shown.filter(
    ({ node }) => MESSAGE_ROLES.has(node.role) && node.onScreen && !node.barrier && node.children,
  );
  const lifting = lifted.filter((it) => !fillsScreen(it) && !drawsWithin(modal, it));
  // A dialog with no role may lie in the flow of a layer that fills the screen.
  const leaves = fillsScreen(modal) ? shown.filter((it) => it.node.onScreen && isLeaf(it)) : [];
  const others = [...lifting.slice(-MOST_COVERS), ...leaves.slice(-MOST_COVER_TESTS).map(({ element }) => element)];
  const front = new Set([modal, ...others.filter(isReachable), ...messages.map(({ element }) => element)]);
  const aroundFront = new Set([...front].flatMap(layoutChainOf));
  /** @type {(element: Element) => boolean} */
  const isInFront = memoized((element) => {
    const parent = drawnParentOf(element);
    return front.has(element) || (parent !== null && isInFront(parent));
  });
  for (const { element, node } of shown) {
    if (element === modal && node.role.endsWith("dialog") && !node.traits?.includes("modal")) node.traits = ["modal"];
    const keepsOwn = node.barrier && node.barrier !== "on-hover" && !isShutOut(node);
    if (!keepsOwn && !aroundFront.has(element) && !isInFront(element)) node.barrier = "behind-modal";
  }
}

/**
 * @param {Shown[]} visible
 * @param {Element[]} covers
 */
function markCovered(visible, covers) {
  const lasting = covers.filter((cover) => !isBar(cover));
  let testsLeft = MOST_COVER_TESTS;
  for (const { element, node } of visible) {
    const box = boxOf(element);
    if (box.width < 2 || box.height < 2 || node.barrier === "inert") continue;
    const over = lasting.filter(
      (it) => encloses(boxOf(it), box) && !drawsWithin(it, element) && !drawsWithin(element, it),
    );
    if (over.length === 0 || isDrawnByCover(element) || testsLeft-- <= 0) continue;
    if (!isReachable(element) && over.some((cover) => pathAt(element).includes(cover))) node.barrier = "covered";
  }
}

/** A styled checkbox lies under its own drawing. @param {Element} element */
function isDrawnByCover(element) {
  return (
    element instanceof HTMLInputElement &&
    (["checkbox", "radio", "range", "file"].includes(element.type) || !isPainted(element))
  );
}

/** The page scrolls out from under a bar along the top or bottom of the screen. @param {Element} cover */
function isBar(cover) {
  const [{ top, bottom, height }, screen] = [boxOf(cover), screenRect(null)];
  const canScroll = (document.scrollingElement?.scrollHeight ?? 0) > screen.height;
  return (
    canScroll && positionOf(cover) === "fixed" && height < screen.height / 3 && (top <= 0 || bottom >= screen.height)
  );
}
