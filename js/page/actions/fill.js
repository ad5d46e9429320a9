// Gives a control a value, in the way that its kind takes one.

import { focusIsSecret, isSecretField } from "../aria/secrets.js";
import { Failure } from "../dom.js";
import { afterEffectsOf } from "./clock.js";
import { codeBoxesFrom, codeBoxesThatCut, fillCodeBoxes } from "./code-boxes.js";
import { fillEditor, fillRichText } from "./editors.js";
import { PICKED_INPUT_TYPES, setPickedValue } from "./picked-value.js";
import { fillWasRefused, listenForEdit } from "./received-keys.js";
import { finishedRoutine, insertingValue, pressing, startRoutine } from "./routine.js";
import { commitNumber, isSpinField, isStepped, numberFor, stepTo } from "./stepping.js";
import { isEditorInput } from "./surface.js";
import { controlFor, isRichText, wrongElement } from "./targets.js";
import { TYPED_INPUT_TYPES, receivesTyping, selectContentsOf } from "./text-entry.js";

/** @import { Reply } from "../protocol.d.ts" */
/** @import { Routine } from "./routine.js" */

const DECIMAL = /^([+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?)?$/i;

/**
 * @param {Node} node
 * @param {{ value: string, force: boolean }} operation
 * @returns {Promise<Reply>}
 */
export async function startFill(node, { value, force }) {
  const control = controlFor(node);
  if (control instanceof HTMLInputElement && PICKED_INPUT_TYPES.includes(control.type)) {
    setPickedValue(control, value.trim());
    return finishedRoutine(null, isSecretField(control));
  }
  const routine = fillingOf(control, value, force);
  // A page may answer the focus a moment later, by moving it or the caret, or by replacing the field.
  const effects = afterEffectsOf(() => selectContentsOf(control));
  if (effects) {
    await effects;
    if (receivesTyping(control)) selectContentsOf(control);
  }
  // The text goes wherever the focus is, which must never be some other field.
  if (receivesTyping(control) || force) return startRoutine(routine, focusIsSecret);
  const message = "does not keep the focus: it is inert or behind a modal dialog, or the page moves the focus away";
  return { notReady: { code: "wrong-state", message } };
}

/**
 * @param {Element} control
 * @param {string} value
 * @param {boolean} force
 * @returns {Routine}
 */
function fillingOf(control, value, force) {
  if (isStepped(control)) return stepTo(control, numberFor(control, value));
  if (isEditorInput(control)) return fillEditor(control, value, force);
  if (control instanceof HTMLInputElement) {
    if (!TYPED_INPUT_TYPES.includes(control.type)) {
      throw wrongElement(control, `Input of type "${control.type}" cannot be filled`);
    }
    if (control.type === "number" && !DECIMAL.test(value.trim())) {
      throw new Failure("bad-value", "takes a number. Cannot type text into input[type=number]");
    }
    const boxes = control.maxLength === 1 && value.length > 1 ? codeBoxesFrom(control) : undefined;
    if (boxes) return fillCodeBoxes(boxes, value);
  } else if (!(control instanceof HTMLTextAreaElement) && !isRichText(control)) {
    throw wrongElement(control, "Element is not an <input>, <textarea> or [contenteditable] element");
  }
  if (force) return replaceUnchecked(value);
  return isRichText(control) ? fillRichText(control, value) : fillField(control, value);
}

/** @param {string} value @returns {Routine} */
async function* replaceUnchecked(value) {
  yield value ? insertingValue() : pressing("Delete", true);
}

/**
 * @param {Element} field
 * @param {string} value
 * @returns {Routine}
 */
async function* fillField(field, value) {
  listenForEdit(field, value);
  yield* replaceUnchecked(value);
  // A field that filters keys may accept only one of Delete and Backspace.
  if (!value && (await fillWasRefused())) yield pressing("Backspace", true);
  if (field instanceof HTMLInputElement && value) {
    if (isSpinField(field)) return yield* commitNumber(field, value);
    const boxes = codeBoxesThatCut(field, value);
    if (boxes) return yield* fillCodeBoxes(boxes, value);
  }
  if (!(await fillWasRefused())) return;
  const hint = "Check that the field takes such text, or type it key by key with pressSequentially().";
  throw new Failure("wrong-state", "kept its text: the page refused the change", hint);
}
