// Whether a pointer at some point would reach an element.

import { preview, styleOf, unclobbered } from "../dom.js";
import { layoutChainOf, shadowRootsAround } from "./geometry.js";

/** @import { Point, Problem } from "../protocol.d.ts" */

/**
 * The elements that an event at the point would pass through, innermost first.
 * @param {Point} point
 * @param {Element} receiver The shadow roots around it are entered even when closed.
 * @returns {Element[]}
 */
export function pathAtPoint({ x, y }, receiver) {
  const knownRoots = shadowRootsAround(layoutChainOf(receiver));
  let hit = document.elementFromPoint(x, y);
  while (hit) {
    const host = hit;
    const root = unclobbered(host).shadowRoot ?? knownRoots.find((known) => known.host === host);
    let inner = root?.elementFromPoint(x, y);
    // Slotted text is reported as its host, though its events go through the slot.
    if (inner === host) inner = root?.elementsFromPoint(x, y)[0];
    if (!inner || unclobbered(inner).getRootNode() !== root) break;
    hit = inner;
  }
  return hit ? layoutChainOf(hit) : [];
}

/**
 * @param {Element} receiver
 * @param {Element[]} path
 * @returns {Problem | undefined} What takes the pointer instead of the receiver.
 */
export function coverInPath(receiver, path) {
  if (path.includes(receiver) || isThroughOwnLabel(receiver, path)) return undefined;
  const [hit] = path;
  if (!hit) return { code: "outside-viewport", message: "is outside of the viewport" };
  const chain = layoutChainOf(receiver);
  const covered = (/** @type {string} */ reason) => /** @type {Problem} */ ({ code: "covered", message: reason });
  if (styleOf(receiver).pointerEvents === "none") {
    return covered(`has pointer-events: none, so ${preview(hit)} intercepts pointer events`);
  }
  if (chain.includes(hit))
    return covered(`is clipped, inert or under its own ancestor: ${preview(hit)} intercepts pointer events`);
  const outermost = path.findLast((element) => !chain.includes(element)) ?? hit;
  const within = outermost === hit ? "" : ` in ${preview(outermost)}`;
  return covered(`is covered by ${preview(hit)}${within}, which intercepts pointer events`);
}

/**
 * A styled checkbox lies under its label, which passes a click on, unless a link or control in it takes the click.
 * @param {Element} receiver
 * @param {Element[]} path
 */
function isThroughOwnLabel(receiver, path) {
  if (!(receiver instanceof HTMLInputElement) || !["checkbox", "radio"].includes(receiver.type)) return false;
  const taker = path.find((element) => unclobbered(element).matches("label, a[href], button, input, select, textarea"));
  return taker instanceof HTMLLabelElement && taker.control === receiver;
}
