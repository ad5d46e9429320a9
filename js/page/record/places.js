// The element and the position that stand for a point, so that a replay needs no coordinates of the window's.

import { parentOrHost, tagOf, unclobbered } from "../dom.js";
import { ancestorsOf } from "../selectors/generate.js";
import { controlAround } from "./controls.js";

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ element: Element, position?: Point }} Place */

/** In pixels. A larger drawing is no icon. */
const LARGEST_ICON = 64;

/** @type {{ element: Element, added: WeakSet<Node>, observer: MutationObserver } | undefined} */
let grip;

/** @param {Point} point @param {Element} [target] What is there. @returns {Place | undefined} */
export function placeAt(point, target = elementsUnder(point)[0]) {
  if (!target) return undefined;
  const control = controlAround(target);
  if (control) return { element: control };
  const element = outermostDrawing(target) ?? target;
  return { element, position: isMiddleAsGood(element) ? undefined : positionIn(element, point) };
}

/** Begins to note what the page adds while the button is down, such as a copy that follows the pointer. @param {Element} element */
export function takeHold(element) {
  letGo();
  const added = new WeakSet();
  const observer = new MutationObserver((records) =>
    records.forEach((record) => record.addedNodes.forEach((node) => added.add(node))),
  );
  observer.observe(document, { childList: true, subtree: true });
  grip = { element, added, observer };
}

export function letGo() {
  grip?.observer.disconnect();
  grip = undefined;
}

/** Where a drag ends: not on what is being dragged, nor on what the page has drawn for it. @param {Point} point */
export function dropPlaceAt(point) {
  const isSurface = grip && isDrawingSurface(grip.element);
  const movesAlong = (/** @type {Element} */ element) =>
    [element, ...ancestorsOf(element)].some((it) => grip?.added.has(it) || (it === grip?.element && !isSurface));
  const under = elementsUnder(point).map((element) => outermostDrawing(element) ?? element);
  const element = under.find((it) => !movesAlong(it)) ?? document.documentElement;
  letGo();
  return { element, position: positionIn(element, point) };
}

/** @param {Element} element @param {Point} point */
export function positionIn(element, point) {
  const view = unclobbered(element);
  const { x, y } = view.getBoundingClientRect();
  return { x: Math.round(point.x - x - view.clientLeft), y: Math.round(point.y - y - view.clientTop) };
}

/** The topmost first. @param {Point} point */
function elementsUnder({ x, y }) {
  let found = unclobbered(document).elementsFromPoint(x, y);
  for (let root; (root = found[0] && unclobbered(found[0]).shadowRoot);) {
    const inner = root.elementsFromPoint(x, y);
    if (!inner[0] || inner[0] === found[0] || !parentOrHost(inner[0])) break;
    found = inner;
  }
  return found;
}

/** @param {Element} element */
function outermostDrawing(element) {
  return [element, ...ancestorsOf(element)].findLast((candidate) => candidate instanceof SVGSVGElement);
}

/** @param {Element} element */
function isDrawingSurface(element) {
  const { width, height } = unclobbered(element).getBoundingClientRect();
  return tagOf(element) === "canvas" || (element instanceof SVGSVGElement && Math.max(width, height) > LARGEST_ICON);
}

/** A replay aims at the middle, which on a canvas or a backdrop is something else. @param {Element} element */
function isMiddleAsGood(element) {
  const view = unclobbered(element);
  const { x, y, width, height } = view.getBoundingClientRect();
  const root = /** @type {Document | ShadowRoot} */ (view.getRootNode());
  const middle = root.elementFromPoint(x + width / 2, y + height / 2);
  const isOpaque = isDrawingSurface(element) || ["iframe", "html", "body"].includes(tagOf(element));
  return !isOpaque && middle !== null && view.contains(middle) && !controlAround(middle);
}
