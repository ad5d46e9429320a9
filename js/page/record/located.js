// An element as a recording keeps it. `Located` in ops/src/journal/note.rs reads it.

import { unclobbered } from "../dom.js";
import { isWithinReach, labelOf, locate } from "../selectors/generate.js";
import { marksOf } from "../selectors/marks.js";
import { dropPlaceAt, placeAt, positionIn, takeHold } from "./places.js";

/** @import { Point } from "./places.js" */

const NAMES_AN_INPUT = "input, textarea, [role=textbox]";

/**
 * @param {Element} element
 * @param {boolean} needsLocator Not if the script found it by one that lasts.
 */
export function locatedOf(element, needsLocator, prefersScope = false) {
  const marks = marksOf(element);
  if (!needsLocator || !unclobbered(element).isConnected || !isWithinReach(element))
    return { marks, label: unclobbered(element).matches(NAMES_AN_INPUT) ? labelOf(element).toWellFormed() : undefined };
  return {
    locator: locate(element, { isRecorded: true, prefersScope }),
    label: labelOf(element).toWellFormed(),
    marks,
  };
}

/** For input by coordinates. @param {{ point: Point, button: "click" | "down" | "up" }} input */
export function locatedAt({ point, button }) {
  const place = button === "up" ? dropPlaceAt(point) : placeAt(point);
  if (!place) return undefined;
  if (button === "down") takeHold(place.element);
  // What is dragged lands by where it was gripped.
  const position = button === "down" ? positionIn(place.element, point) : place.position;
  return { ...locatedOf(place.element, true), position };
}
