// What a step acts on, described before the page has reacted to it.

import { controlAround } from "./controls.js";
import { revealersOf } from "./hover.js";
import { captionsIn, labelOf, locate } from "../selectors/generate.js";

/** @import { Subject } from "./report.js" */

/** @type {WeakMap<Element, string>} */
const identities = new WeakMap();

/**
 * @param {Element} element
 * @returns {Subject}
 */
export function subjectOf(element) {
  const identity = identities.get(element) ?? String(Math.random());
  identities.set(element, identity);
  const hovers = revealersOf(element).map((hovered) => locate(controlAround(hovered) ?? nameable(hovered)));
  const locator = locate(element, { prefersScope: hovers.length > 0 });
  return { locator, element: identity, label: labelOf(element), hovers };
}

/** To be over a box's caption is to be over the box. @param {Element} box */
function nameable(box) {
  return captionsIn(box).find((caption) => revealersOf(caption).length === 0) ?? box;
}
