// Checkboxes, radio buttons, lists and files: what was chosen, whether by pointer or by key.

import { isVisible } from "../dom.js";
import { listen, send, sendStep } from "./report.js";
import { subjectOf } from "./subject.js";
import { finishTyping } from "./typing.js";

/** @type {File[]} */
const chosenFiles = [];
/** @type {Element | null} The file field whose chooser a script opened, in answer to the step before. */
let openedByScript = null;

export function watchChoices() {
  listen("click", noteClick, (target) => isFileField(target) && (openedByScript = target));
  listen("change", noteChoice);
  // Events of a change stay inside a component, but the one before them does not.
  listen("input", (event, target) => target.getRootNode() !== document && noteChoice(event, target));
}

/** Only the browser can tell the driver where it is. @param {number} index */
export function chosenFile(index) {
  return chosenFiles[index];
}

/**
 * @param {Event} _
 * @param {Element} target
 */
function noteClick(_, target) {
  if (isFileField(target)) openedByScript = null;
  if (!(target instanceof HTMLInputElement) || !["checkbox", "radio"].includes(target.type)) return;
  finishTyping();
  // A styled box is often hidden, or shrunk to a dot, behind its label.
  const isInReach = isVisible(target) && target.getBoundingClientRect().width > 2;
  const label = isInReach ? undefined : [...(target.labels ?? [])].find(isVisible);
  sendStep(subjectOf(label ?? target), { check: target.checked });
}

/**
 * @param {Event} _
 * @param {Element} target
 */
function noteChoice(_, target) {
  if (target instanceof HTMLSelectElement) {
    finishTyping();
    const options = [...target.options];
    const choices = [...target.selectedOptions].map(({ label, value }) =>
      options.filter((other) => other.label === label).length === 1 ? { label } : { value },
    );
    sendStep(subjectOf(target), { select: choices });
  } else if (isFileField(target)) {
    finishTyping();
    const indices = [...(target.files ?? [])].map((file) => chosenFiles.push(file) - 1);
    send({ upload: { subject: subjectOf(target), indices, isByChooser: target === openedByScript } });
  }
}

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement & { type: "file" }}
 */
function isFileField(element) {
  return element instanceof HTMLInputElement && element.type === "file";
}
