// The keys that do something other than edit text.

import { wordSet } from "../aria/roles.js";
import { unclobbered } from "../dom.js";
import { modifiersOf } from "./pointer.js";
import { takesSecret } from "../aria/private.js";
import { listen, sendOmission, sendStep } from "./report.js";
import { subjectOf } from "./subject.js";
import { editableAround, finishTyping, noteEditingKey } from "./typing.js";

const NAMED_KEYS = /^(Enter|Escape|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+|F[2489])$/;
/** With Control or Command, these belong to the browser or the clipboard. */
const BROWSER_LETTERS = wordSet("c l n q t v w x");
/** These are the browser's too, unless the page takes them. */
const CONTESTED_LETTERS = wordSet("d e f g h j k m o p r s u 0 1 2 3 4 5 6 7 8 9 + - = , [ ]");
const EDITING_LETTERS = wordSet("a y z");
/** Up and down change their values, where in other fields they go through suggestions. */
const STEPPED_INPUTS = wordSet("date datetime-local month number range time week");

export function watchKeys() {
  listen("keydown", (event, target) => {
    if (event.isComposing) return;
    const field = editableAround(target);
    // Where Tab goes does not matter to the next step, but leaving a field may.
    if (event.key === "Tab") return field && finishTyping() && reportKey(event, field);
    if (field ? isCommandInField(event, field) : isCommand(event, target)) {
      finishTyping();
      reportKey(event, field ?? target);
    } else if (field && !(field instanceof HTMLInputElement)) {
      noteEditingKey(event, field);
    } else if (!field && /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey && !isChooser(target)) {
      // They may be a password that missed its field.
      sendOmission("characters typed outside any field");
    }
  });
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLElement} field
 */
function isCommandInField(event, field) {
  const isLine = field instanceof HTMLInputElement;
  if (event.key === "Escape") return true;
  if (event.key === "Enter") return isLine || event.ctrlKey || event.metaKey;
  if (takesSecret(field)) return false;
  if (event.key === "ArrowDown" || event.key === "ArrowUp") return isLine && !STEPPED_INPUTS.has(field.type);
  return isShortcut(event) && !EDITING_LETTERS.has(event.key.toLowerCase());
}

/**
 * @param {KeyboardEvent} event
 * @param {Element} target
 */
function isCommand(event, target) {
  if (isChooser(target)) return event.key === "Enter" && unclobbered(target).matches("[type=checkbox], [type=radio]");
  if (event.key === " ") return unclobbered(target).matches("button, summary, input, [role], [tabindex]");
  const movesThroughHistory = (event.altKey || event.metaKey) && /^Arrow(Left|Right)$/.test(event.key);
  return (NAMED_KEYS.test(event.key) && !movesThroughHistory) || isShortcut(event);
}

/** With Alt too, it is how some keyboards type a character. @param {KeyboardEvent} event */
function isShortcut({ key, ctrlKey, metaKey, altKey }) {
  return (ctrlKey || metaKey) && !altKey && /^[!-~]$/.test(key) && !BROWSER_LETTERS.has(key.toLowerCase());
}

/** What is chosen there is reported instead of the keys. @param {Element} element */
function isChooser(element) {
  return unclobbered(element).matches("select, option, input:is([type=checkbox], [type=radio], [type=file])");
}

/**
 * @param {KeyboardEvent} event
 * @param {Element} target
 */
function reportKey(event, target) {
  const chord = [...modifiersOf(event), event.key === " " ? "Space" : event.key].join("+");
  const isPage = unclobbered(target).matches(":root, body") && !editableAround(target);
  const [subject, at] = [isPage ? null : subjectOf(target), performance.now()];
  const report = () => sendStep(subject, { press: chord }, at);
  if (!isContested(event, target)) return report();
  setTimeout(() => event.defaultPrevented && report());
}

/**
 * @param {KeyboardEvent} event
 * @param {Element} target
 */
function isContested(event, target) {
  const letter = event.key.toLowerCase();
  const underlines = letter === "u" && target instanceof HTMLElement && target.isContentEditable;
  return isShortcut(event) && !underlines && (event.shiftKey || CONTESTED_LETTERS.has(letter));
}
