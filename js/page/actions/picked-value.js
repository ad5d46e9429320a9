// Sets the inputs whose value a person gives through a picker, so that there is no text to type.

import { Failure } from "../dom.js";
import { announceNewValue } from "./targets.js";

export const PICKED_INPUT_TYPES = ["color", "date", "datetime-local", "month", "range", "time", "week"];

/**
 * @param {HTMLInputElement} input
 * @param {string} value
 */
export function setPickedValue(input, value) {
  // Tried on a copy, so that a value which the browser refuses does not wipe the old one.
  const copy = /** @type {HTMLInputElement} */ (input.cloneNode());
  copy.value = value;
  if (!holdsValue(copy, value)) {
    throw new Failure(
      "bad-value",
      `is an input[type=${input.type}], which takes ${formatTakenBy(input)}. Malformed value`,
    );
  }
  input.focus();
  input.value = value;
  announceNewValue(input);
}

/** The browser may spell the same value otherwise. @param {HTMLInputElement} input @param {string} given */
function holdsValue({ type, value, valueAsNumber }, given) {
  if (type === "range") return given !== "" && Number(given) === valueAsNumber;
  if (type === "datetime-local") return value !== "" || given === "";
  return value === (type === "color" ? given.toLowerCase() : given);
}

/** @param {HTMLInputElement} input */
function formatTakenBy({ type, min, max, step }) {
  /** @type {Record<string, string>} */
  const formats = {
    color: "#rrggbb",
    date: "YYYY-MM-DD",
    "datetime-local": "YYYY-MM-DDThh:mm",
    month: "YYYY-MM",
    time: "hh:mm",
    week: "YYYY-Www",
  };
  return (
    formats[type] ??
    `a number from ${parseFloat(min) || 0} to ${parseFloat(max || "100")} in steps of ${parseFloat(step) || 1}`
  );
}
