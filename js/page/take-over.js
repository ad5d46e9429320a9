// What a person's input in the live view does that no picture shows: copying, and opening the browser's own pickers.

import { focusedElement } from "./aria/secrets.js";

/** @import { Point } from "./protocol.d.ts" */
/** @typedef {HTMLSelectElement | HTMLInputElement} PickerField */

const PICKED_TYPES = ["date", "time", "datetime-local", "month", "week", "color"];
/** The part of a date field, at its end, that opens the calendar. */
const PICKER_ICON_PX = 36;
const MOST_OPTIONS = 5000;

let watching = new AbortController();
/** @type {string | undefined} */
let copiedText;
/** @type {{ field: PickerField, press?: Point, isAsked: boolean } | undefined} */
let opening;
/** @type {PickerField | undefined} */
let pickingField;

/** Call before a press. The browser's own picker is kept shut, since it would take the keys unseen. */
export function watchInput() {
  watching.abort();
  [watching, copiedText, opening] = [new AbortController(), undefined, undefined];
  for (const type of /** @type {const} */ (["copy", "cut"])) {
    afterPage(type, (event) => {
      copiedText = event.defaultPrevented ? event.clipboardData?.getData("text/plain") : selectedText();
    });
  }
  afterPage("mousedown", (event, target) => {
    if (event.button === 0 && hasList(target)) holdBack(event, target, true);
  });
  afterPage("click", (event, target) => {
    if (!hasPicker(target)) return;
    const { left, right } = target.getBoundingClientRect();
    const fromEnd = getComputedStyle(target).direction === "rtl" ? event.clientX - left : right - event.clientX;
    holdBack(event, target, target.type === "color" || fromEnd < PICKER_ICON_PX);
  });
  afterPage("keydown", (event, target) => {
    const opens = [" ", "F4"].includes(event.key) || (event.altKey && event.key.startsWith("Arrow"));
    if (hasList(target) ? opens || event.key === "Enter" : opens && hasPicker(target)) {
      holdBack(event, /** @type {PickerField} */ (target), true);
    }
  });
}

/**
 * Call after the press.
 * @param {Point | null} pointer Where it was in the tab, which tells where this frame is.
 */
export function aftermath(pointer) {
  watching.abort();
  if (copiedText) return { type: "copied", text: copiedText.toWellFormed() };
  opening ??= closeBrowsersPicker();
  if (!opening) return null;
  const { field, press, isAsked } = opening;
  pickingField = field;
  const { left, bottom } = field.getBoundingClientRect();
  const shift =
    pointer && press && window !== top ? { x: pointer.x - press.x, y: pointer.y - press.y } : { x: 0, y: 0 };
  return { type: "picker", at: { x: left + shift.x, y: bottom + shift.y }, field: { ...describe(field), isAsked } };
}

/** @param {number | string} choice The index of an option, or a value. */
export function choose(choice) {
  const field = pickingField;
  if (!field?.isConnected || field.matches(":disabled")) return;
  if (field instanceof HTMLSelectElement) {
    const option = field.options[Number(choice)];
    if (!option || option.selected || option.matches(":disabled")) return;
    option.selected = true;
  } else {
    if (field.value === choice) return;
    field.value = String(choice);
  }
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Offers pasted text to the page, as editors and the boxes of a code expect. Gives nothing unless the page takes it.
 * @param {string} text
 */
export function takesPaste(text) {
  const target = focusedElement() ?? document.body;
  if (!target || !document.hasFocus() || /^i?frame$/.test(target.localName)) return null;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", { bubbles: true, cancelable: true, composed: true, clipboardData });
  return target.dispatchEvent(event) ? null : true;
}

/**
 * Hears an event once the page's own listeners have, wherever they stop it.
 * @template {keyof HTMLElementEventMap} Type
 * @param {Type} type
 * @param {(event: HTMLElementEventMap[Type], target: EventTarget) => void} listener
 */
function afterPage(type, listener) {
  const { signal } = watching;
  const follow = (/** @type {any} */ event) => {
    const path = event.composedPath();
    const ifLast = (/** @type {Event} */ heard) => {
      if (heard === event && (event.cancelBubble || event.currentTarget === window)) listener(event, path[0]);
    };
    for (const node of path) node.addEventListener(type, ifLast, { signal });
  };
  addEventListener(type, follow, { capture: true, signal });
}

/** @param {MouseEvent | KeyboardEvent} event @param {PickerField} field @param {boolean} isAsked */
function holdBack(event, field, isAsked) {
  if (event.defaultPrevented || field.matches(":disabled")) return;
  event.preventDefault();
  field.focus();
  opening = { field, isAsked, press: "clientX" in event ? { x: event.clientX, y: event.clientY } : undefined };
}

/** One that the page has opened with `showPicker()`. It closes when its field loses the focus. */
function closeBrowsersPicker() {
  // `:is` lets a browser that lacks `:open` match nothing.
  const field = document.querySelector(":is(select:open, input:open)");
  if (!field || !(hasList(field) || hasPicker(field))) return undefined;
  field.focus();
  field.blur();
  field.focus();
  return { field, isAsked: true };
}

/** @param {EventTarget} target @returns {target is HTMLSelectElement} */
function hasList(target) {
  if (!(target instanceof HTMLSelectElement) || target.multiple || target.size > 1) return false;
  // That kind is drawn within the page.
  return getComputedStyle(target, "::picker(select)").appearance !== "base-select";
}

/** @param {EventTarget} target @returns {target is HTMLInputElement} */
function hasPicker(target) {
  return target instanceof HTMLInputElement && PICKED_TYPES.includes(target.type) && !target.readOnly;
}

/** @param {PickerField} field */
function describe(field) {
  if (field instanceof HTMLInputElement) {
    const { type, value, min, max, step } = field;
    return { type, value, min, max, step };
  }
  const options = [...field.options].filter((option) => getComputedStyle(option).display !== "none");
  const describeOption = (/** @type {HTMLOptionElement} */ option) => ({
    index: option.index,
    label: option.label.toWellFormed(),
    group: option.closest("optgroup")?.label.toWellFormed() ?? "",
    isDisabled: option.matches(":disabled"),
  });
  return { type: "select", index: field.selectedIndex, options: options.slice(0, MOST_OPTIONS).map(describeOption) };
}

/** The browser copies nothing from a password field. */
function selectedText() {
  const field = focusedElement();
  return field instanceof HTMLInputElement && field.type === "password" ? undefined : getSelection()?.toString();
}
