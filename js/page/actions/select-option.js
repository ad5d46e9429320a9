// Chooses among the options of a <select>.

import { isDisabled } from "../aria/states.js";
import { normalizeSpace, quote } from "../dom.js";
import { nodeById } from "../nodes.js";
import { announceNewValue, controlFor, wrongElement } from "./targets.js";

/** @import { OptionChoice, Problem, Reply } from "../protocol.d.ts" */

const MOST_OPTIONS_LISTED = 12;

/**
 * @param {Node} node
 * @param {{ choices: OptionChoice[], force: boolean }} operation
 * @returns {Reply}
 */
export function selectOptions(node, operation) {
  const chosen = optionsToSelect(node, operation);
  if (!Array.isArray(chosen)) return { notReady: chosen };
  const select = selectFor(node);
  select.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  const values = chosen.map((option) => option.value);
  announceNewValue(select);
  return { done: values };
}

/**
 * @param {Node} node
 * @param {{ choices: OptionChoice[], force: boolean }} operation
 * @returns {HTMLOptionElement[] | Problem}
 */
export function optionsToSelect(node, { choices, force }) {
  const select = selectFor(node);
  const options = [...select.options];

  // A single-choice <select> takes the first option that matches any choice.
  const wanted = select.multiple || choices.length === 0 ? choices.map((choice) => [choice]) : [choices];
  /** @type {Set<HTMLOptionElement>} */
  const chosen = new Set();
  for (const alternatives of wanted) {
    const option = options.find((each, index) => alternatives.some((choice) => answersTo(each, index, choice)));
    if (!option) return { code: "no-such-option", message: describeMissingOption(alternatives, options) };
    if (!force && isDisabled(option)) {
      return { code: "disabled", message: `has the option ${describeOption(option)}, but it is not enabled` };
    }
    chosen.add(option);
  }
  return options.filter((option) => chosen.has(option));
}

/** @param {Node} node */
export function selectFor(node) {
  const control = controlFor(node);
  if (control instanceof HTMLSelectElement) return control;
  throw wrongElement(control, "Element is not a <select> element");
}

/**
 * @param {HTMLOptionElement} option
 * @param {number} position
 * @param {OptionChoice} choice
 */
function answersTo(option, position, { valueOrLabel, value, label, index, node }) {
  const hasLabel = (/** @type {string} */ text) => normalizeSpace(option.label) === normalizeSpace(text);
  return (
    (node === undefined || nodeById(node) === option) &&
    (valueOrLabel === undefined || option.value === valueOrLabel || hasLabel(valueOrLabel)) &&
    (value === undefined || option.value === value) &&
    (label === undefined || hasLabel(label)) &&
    (index === undefined || position === index)
  );
}

/**
 * @param {OptionChoice[]} choices
 * @param {HTMLOptionElement[]} options
 */
function describeMissingOption(choices, options) {
  const wanted = choices.map(describeChoice).join(" or ");
  if (options.length === 0) return `has no option ${wanted}, nor any other`;
  // In a long list, those that resemble what was asked for come first.
  const stems = choices.map((choice) =>
    (choice.valueOrLabel ?? choice.label ?? choice.value)?.slice(0, 3).toLowerCase(),
  );
  const resembles = (/** @type {HTMLOptionElement} */ option) =>
    Number(stems.some((stem) => stem && `${option.label} ${option.value}`.toLowerCase().includes(stem)));
  const unlisted = options.length - MOST_OPTIONS_LISTED;
  const ranked = unlisted > 0 ? options.toSorted((first, second) => resembles(second) - resembles(first)) : options;
  const listed = ranked.slice(0, MOST_OPTIONS_LISTED).map(describeOption).join(", ");
  return `has no option ${wanted}. Its options are ${listed}${unlisted > 0 ? ` and ${unlisted} more` : ""}`;
}

/** @param {OptionChoice} choice */
function describeChoice({ valueOrLabel, node, ...fields }) {
  if (node !== undefined) return "that is the given element";
  if (valueOrLabel !== undefined) return quote(valueOrLabel);
  const parts = Object.entries(fields).map(
    ([field, text]) => `${field} ${typeof text === "string" ? quote(text) : text}`,
  );
  return `with ${parts.join(" and ")}`;
}

/** @param {HTMLOptionElement} option */
function describeOption({ label, value }) {
  return label === value ? quote(label, 40) : `${quote(label, 40)} (value ${quote(value, 40)})`;
}
