// What a step acts on, described before the page has reacted to it.

import { controlAround } from "./controls.js";
import { revealersOf } from "./hover.js";
import { locatedOf } from "./located.js";
import { captionsIn, locate } from "../selectors/generate.js";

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
  const hovers = revealersOf(element).map((hovered) =>
    locate(controlAround(hovered) ?? nameable(hovered), { isRecorded: true }),
  );
  return { ...locatedOf(element, true, hovers.length > 0), element: identity, hovers, at: performance.now() };
}

/** To be over a box's caption is to be over the box. @param {Element} box */
function nameable(box) {
  return captionsIn(box).find((caption) => revealersOf(caption).length === 0) ?? box;
}
