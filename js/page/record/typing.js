// Gathers all the edits of one field into its final value. Of a secret, only the fact that it was typed is reported.

import { isEditorInput } from "../actions/surface.js";
import { styleOf, withCaches } from "../dom.js";
import { editorFieldsIn, editorOf } from "../view/editors.js";
import { ancestorsOf } from "../selectors/generate.js";
import { holdsSecret, isCodeBox, labelOfSecret, rememberSecret, takesSecret, watchUnmasking } from "../aria/private.js";
import { listen, sendOmission, sendStep } from "./report.js";
import { subjectOf } from "./subject.js";

/** @import { Subject } from "./report.js" */
/** @typedef {{ field: HTMLElement, subject: Subject, value: string, reported?: string, enter?: KeyboardEvent }} Typing */

const UNTYPED_INPUTS = ["button", "checkbox", "file", "image", "radio", "reset", "submit"];
/** After this pause the value is reported, since a tab that closes may get no last word. */
const TYPING_PAUSE = 700;
const MAY_BECOME_CARD_NUMBER = /^[2-6][\d -]{4,}$/;

/** @type {Typing | null} */
let edit = null;
let pauseTimer = 0;
/** @type {Element | null} A script's `execCommand` makes a trusted `input` event too, but no `beforeinput`. */
let announcedEdit = null;

export function watchEdits() {
  watchUnmasking();
  // An editor may make the change itself, so that no `input` follows.
  for (const type of /** @type {const} */ (["beforeinput", "paste", "cut"])) {
    listen(type, (_, target) => {
      announcedEdit = target;
      if (!beginTyping(target)) return type === "beforeinput" && sendOmission("typing in a closed component");
      setTimeout(noteValue);
    });
  }
  listen("input", (event, target) => {
    const isScripted = event instanceof InputEvent && event.inputType !== "" && announcedEdit !== target;
    announcedEdit = null;
    if (!isScripted && beginTyping(target)) noteValue(true);
  });
  listen("focusout", (_, target) => target === edit?.field && finishTyping());
}

/** The field or editor that the element is, or is in. @param {Element} element */
export function editableAround(element) {
  if (element instanceof HTMLInputElement) return UNTYPED_INPUTS.includes(element.type) ? undefined : element;
  if (element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && isEditorInput(element)))
    return element;
  const around = [element, ...ancestorsOf(element)].filter((candidate) => candidate instanceof HTMLElement);
  return around[0]?.isContentEditable ? around.findLast((candidate) => candidate.isContentEditable) : undefined;
}

/** The field of the code editor that draws the element. @param {Element} element */
export function editorAround(element) {
  return withCaches(() => editorFieldsIn(document).find((field) => editorOf(field)?.host.contains(element)));
}

/**
 * Takes a key that may change a field of several lines. What Enter means there shows only once the page has had it.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} field
 */
export function noteEditingKey(event, field) {
  beginTyping(field);
  if (edit && event.key === "Enter") {
    noteValue();
    edit.enter = event;
  }
  setTimeout(() => (settleEnter(), noteValue()));
}

/** Reports the field's value if it has changed. Says whether a field was being typed in. */
export function finishTyping() {
  settleEnter();
  if (!edit) return false;
  noteValue();
  reportValue(edit);
  edit = null;
  return true;
}

/** @param {Element} target */
function beginTyping(target) {
  settleEnter();
  const field = editableAround(target);
  if (!field || field === edit?.field) return Boolean(field);
  finishTyping();
  const value = typedValueOf(field);
  edit = { field, subject: subjectOf(field), value, reported: value };
  return true;
}

/** @param {boolean} [isInput] Between its `input` events, only the page changes a form's field. */
function noteValue(isInput = false) {
  if (!edit || edit.enter || !(isInput || edit.field.isContentEditable || isEditorInput(edit.field))) return;
  const current = edit;
  current.value = typedValueOf(current.field);
  // The browser's autofill gives no warning, so the value that typing began with may be this one already.
  if (isInput) current.reported = undefined;
  if (takesSecret(current.field)) rememberSecret(current.field, current.value, current.subject.label ?? "");
  clearTimeout(pauseTimer);
  if (!MAY_BECOME_CARD_NUMBER.test(current.value)) pauseTimer = setTimeout(() => reportValue(current), TYPING_PAUSE);
}

/** An Enter that the page took, and made no new line of, sent what was typed. */
function settleEnter() {
  if (!edit?.enter) return;
  const { field, subject, value, enter } = edit;
  edit.enter = undefined;
  if (!enter.defaultPrevented || typedValueOf(field).split("\n").length > value.split("\n").length) return;
  reportValue(edit);
  edit = null;
  sendStep(subject, { press: enter.shiftKey ? "Shift+Enter" : "Enter" }, enter.timeStamp);
}

/** @param {Typing} current */
function reportValue(current) {
  const { field, subject, value, reported } = current;
  clearTimeout(pauseTimer);
  if (value === reported) return;
  if (isEditorInput(field) && withCaches(() => editorOf(field)?.partial)) return sendStep(subject, { fill: "unknown" });
  current.reported = value;
  if (value === "" || !(takesSecret(field) || holdsSecret(value))) return sendStep(subject, { fill: { text: value } });
  if (isCodeBox(field) && value.length === 1) return sendStep({ ...subject, label: "code" }, { type: "secret" });
  sendStep({ ...subject, label: labelOfSecret(value) ?? subject.label }, { fill: "secret" });
}

/** @param {HTMLElement} field */
function typedValueOf(field) {
  // A code editor's own field holds only scraps of its text.
  const editor = isEditorInput(field) ? withCaches(() => editorOf(field)) : null;
  if (editor) return editor.value;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
  // `innerText` would put an empty line between paragraphs.
  const blocks = [...field.childNodes].filter((node) => node instanceof HTMLElement);
  const isAllBlocks =
    blocks.length === field.childNodes.length && blocks.every((it) => styleOf(it).display === "block");
  const lines = (isAllBlocks ? blocks : [field]).map((block) => block.innerText.replace(/\n$/, ""));
  return lines.join("\n").replaceAll("\u00a0", " ");
}
