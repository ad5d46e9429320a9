// Writes the locator of an element that a person has picked, or that a script has found some other way.

import { unclobbered } from "./dom.js";
import { controlAround } from "./record/controls.js";
import { ancestorsOf, isWithinReach, locate, testIds } from "./selectors/generate.js";

/**
 * `null` for a node of another document.
 * @param {Element | { element: Element }} picked The browser may name a `::before` or an `::after`.
 * @param {string} testId The attribute that `getByTestId` reads.
 */
export function locatePicked(picked, testId) {
  testIds.attribute = testId;
  const node = picked instanceof Node ? picked : picked.element;
  if (unclobbered(node).ownerDocument !== document) return null;
  const element = [node, ...ancestorsOf(node)].find(isWithinReach) ?? node;
  return locate(controlAround(element) ?? element);
}

/** @param {Element} element @param {string} testId */
export function locateExactly(element, testId) {
  testIds.attribute = testId;
  return isWithinReach(element) ? locate(element, { prefersTestId: true }) : null;
}
