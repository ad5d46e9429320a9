// A form that fails the browser's validation is not sent, and the bubble that says why is in no document.

import { nameOf } from "./aria/names.js";
import { isVisible, unclobbered, withCaches } from "./dom.js";
import { tellDriver } from "./tell.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** A script's `checkValidity()` fires the same event, so it takes a submission or a move of the focus to tell. */
const REFUSAL_SPAN_MS = 200;

/** @type {{ form: HTMLFormElement | null, at: number } | undefined} */
let submission;
/** @type {Field[]} */
let invalidFields = [];

let tellOfRefusal = tellDriver;

export function watchForms(tell = tellDriver) {
  tellOfRefusal = tell;
  addEventListener("click", noteSubmission, true);
  addEventListener("keydown", noteSubmission, true);
  addEventListener("invalid", noteInvalid, true);
  addEventListener("focusin", noteFocus, true);
}

/** @param {Event} event */
function noteSubmission(event) {
  const isEnter = event instanceof KeyboardEvent && event.key === "Enter";
  const submits = (/** @type {EventTarget} */ target) =>
    (target instanceof HTMLInputElement || target instanceof HTMLButtonElement) &&
    (isEnter || (event.type === "click" && ["submit", "image"].includes(target.type)));
  const control = /** @type {HTMLButtonElement | undefined} */ (event.composedPath().find(submits));
  const isValidated = control?.form && !control.formNoValidate && !unclobbered(control.form).hasAttribute("novalidate");
  submission = isValidated ? { form: control.form, at: performance.now() } : undefined;
  invalidFields = [];
  // The event does not leave a shadow root.
  const root = control?.getRootNode();
  if (root instanceof ShadowRoot) root.addEventListener("invalid", noteInvalid, true);
}

/** @param {Event} event */
function noteInvalid(event) {
  if (!event.isTrusted) return;
  const field = /** @type {Field} */ (event.target);
  if (!invalidFields.includes(field)) invalidFields.push(field);
  if (invalidFields.length === 1) void scheduler.postTask(() => (invalidFields = []), { priority: "user-blocking" });
  if (submission?.form === field.form && performance.now() - submission.at < REFUSAL_SPAN_MS) reportRefusal();
}

/** `reportValidity()` focuses the first field. @param {Event} event */
function noteFocus(event) {
  if (event.target === invalidFields[0]) reportRefusal();
}

function reportRefusal() {
  const describe = (/** @type {Field} */ field) => ({
    name: (nameOf(field) || field.name || field.id || field.localName).toWellFormed(),
    message: (field.validationMessage ?? "").toWellFormed(),
    isHidden: !isVisible(field),
  });
  const named = withCaches(() => invalidFields.slice(0, 5).map(describe));
  tellOfRefusal({ refusedForm: { named, count: invalidFields.length } });
}
