// Chooses among the options of a <select>, and hands any other list on to `combobox.js`.

import { isDisabled } from "../aria/states.js";
import { normalizeSpace, quote } from "../dom.js";
import { nodeById } from "../nodes.js";
import { aimAt } from "./aim.js";
import { chooseFromList } from "./combobox.js";
import { OptionList, chooserDrawnFor, chooserFor } from "./option-list.js";
import { finishedRoutine, soon, startRoutine } from "./routine.js";
import { announceNewValue, controlFor, wrongElement } from "./targets.js";

/** @import { OptionChoice, Problem, Reply } from "../protocol.d.ts" */
/** @import { Routine } from "./routine.js" */
/** @import { ListOption } from "./option-list.js" */

const MOST_OPTIONS_LISTED = 12;

/**
 * @param {Node} node
 * @param {{ choices: OptionChoice[], force: boolean }} operation
 * @returns {Promise<Reply>}
 */
export async function selectOptions(node, operation) {
  const control = listControlFor(node);
  if (control instanceof HTMLSelectElement) {
    const [chosen, drawn] = [optionsToSelect(control, operation), chooserDrawnFor(control)];
    if (drawn && !operation.force && (Array.isArray(chosen) || chosen.code === "no-such-option")) {
      return startRoutine(chooseBehind(drawn, control, Array.isArray(chosen) ? chosen : undefined, operation.choices));
    }
    return Array.isArray(chosen) ? finishedRoutine(setOptions(control, chosen)) : { notReady: chosen };
  }
  const aim = await aimAt(control, {
    op: "aim",
    enabled: true,
    force: operation.force,
    trial: true,
    noScroll: false,
    attempt: 0,
  });
  return "done" in aim ? startRoutine(chooseFromList(control, operation.choices)) : aim;
}

/** @param {Node} node */
export function listControlFor(node) {
  const control = controlFor(node);
  const chooser = chooserFor(control);
  if (chooser) return chooser;
  throw wrongElement(control, "Element is not a <select> element, a combobox or a listbox");
}

/**
 * A widget may not follow its `<select>`, and may put only what has been chosen in it.
 * @param {Element} drawn
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[] | undefined} options
 * @param {OptionChoice[]} choices
 * @returns {Routine<string[]>}
 */
async function* chooseBehind(drawn, select, options, choices) {
  const list = new OptionList(drawn);
  const values = options && setOptions(select, options);
  if (values && (await soon(() => options.every(({ label }) => list.shows(normalizeSpace(label))), 250))) return values;
  yield* chooseFromList(drawn, options?.map(({ label }) => ({ label })) ?? choices);
  return [...select.selectedOptions].map((option) => option.value);
}

/**
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} chosen
 */
function setOptions(select, chosen) {
  select.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  const values = chosen.map((option) => option.value);
  announceNewValue(select);
  return values;
}

/**
 * @param {HTMLSelectElement} select
 * @param {{ choices: OptionChoice[], force: boolean }} operation
 * @returns {HTMLOptionElement[] | Problem}
 */
export function optionsToSelect(select, { choices, force }) {
  const options = [...select.options].map((element) => ({ element, label: element.label, value: element.value }));

  // A single-choice <select> takes the first option that matches any choice.
  const wanted = select.multiple || choices.length === 0 ? choices.map((choice) => [choice]) : [choices];
  /** @type {Set<HTMLOptionElement>} */
  const chosen = new Set();
  for (const alternatives of wanted) {
    const option = options.find((each, index) => alternatives.some((choice) => answersTo(each, index, choice)));
    if (!option) return missingOptionProblem(alternatives, options);
    if (!force && isDisabled(option.element)) return disabledOptionProblem(option);
    chosen.add(option.element);
  }
  return [...select.options].filter((option) => chosen.has(option));
}

/** @param {ListOption} option @returns {Problem} */
export function disabledOptionProblem(option) {
  return { code: "disabled", message: `has the option ${describeOption(option)}, but it is not enabled` };
}

/** @param {OptionChoice[]} choices @param {ListOption[]} options @returns {Problem} */
export function missingOptionProblem(choices, options) {
  return { code: "no-such-option", message: describeMissingOption(choices, options) };
}

/** @param {Node} node */
export function selectFor(node) {
  const control = controlFor(node);
  if (control instanceof HTMLSelectElement) return control;
  throw wrongElement(control, "Element is not a <select> element");
}

/**
 * @param {ListOption} option
 * @param {number} position
 * @param {OptionChoice} choice
 */
export function answersTo(option, position, { valueOrLabel, value, label, index, node }) {
  const hasLabel = (/** @type {string} */ text) => normalizeSpace(option.label) === normalizeSpace(text);
  return (
    (node === undefined || nodeById(node) === option.element) &&
    (valueOrLabel === undefined || option.value === valueOrLabel || hasLabel(valueOrLabel)) &&
    (value === undefined || option.value === value) &&
    (label === undefined || hasLabel(label)) &&
    (index === undefined || position === index)
  );
}

/**
 * @param {OptionChoice[]} choices
 * @param {ListOption[]} options
 */
function describeMissingOption(choices, options) {
  const wanted = choices.map(describeChoice).join(" or ");
  if (options.length === 0) return `has no option ${wanted}, nor any other`;
  // In a long list, those that resemble what was asked for come first.
  const stems = choices.map((choice) =>
    (choice.valueOrLabel ?? choice.label ?? choice.value)?.slice(0, 3).toLowerCase(),
  );
  const resembles = (/** @type {ListOption} */ option) =>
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

/** @param {ListOption} option */
function describeOption({ label, value }) {
  return label === value ? quote(label, 40) : `${quote(label, 40)} (value ${quote(value, 40)})`;
}
