// Whether a pointer at some point would reach an element.

import { preview, styleOf, unclobbered } from "../dom.js";
import { layoutChainOf, shadowRootsAround } from "./geometry.js";
import { isOnSurfaceOf } from "./surface.js";

/** @import { Point, Problem } from "../protocol.d.ts" */

/** @type {Problem} */
export const OUTSIDE_VIEWPORT = {
  code: "outside-viewport",
  message: "is outside of the viewport",
  hint: "No scrolling reaches it. Open the drawer or slide that holds it, or use press() or dispatchEvent().",
};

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
  if (path.includes(receiver) || isOnSurfaceOf(receiver, path)) return undefined;
  const [hit] = path;
  if (!hit) return OUTSIDE_VIEWPORT;
  const chain = layoutChainOf(receiver);
  /** @type {(message: string, hint?: string) => Problem} */
  const covered = (message, hint) => ({ code: "covered", message, hint });
  if (styleOf(receiver).pointerEvents === "none") {
    const hint = "The page has turned the pointer off for it. Close any open list or dialog, or do what enables it.";
    return covered(`has pointer-events: none, so ${preview(hit)} intercepts pointer events`, hint);
  }
  if (chain.includes(hit)) {
    const hint = "Nothing lies over it. Expand what holds it, close any dialog, or act on what is drawn in its place.";
    return covered(`is clipped, inert or under its own ancestor: ${preview(hit)} intercepts pointer events`, hint);
  }
  const outermost = path.findLast((element) => !chain.includes(element)) ?? hit;
  const within = outermost === hit ? "" : ` in ${preview(outermost)}`;
  return covered(`is covered by ${preview(hit)}${within}, which intercepts pointer events`);
}
