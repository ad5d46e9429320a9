// Stands in for the list of a `<select>`, a calendar or a palette, which the browser draws outside the page's picture.

import { byId, fill, make, printable } from "./dom.js";
import { viewport } from "./stage.js";

/** @import { Option, Picker, Point } from "./protocol.d.ts" */

const SHOWN_OPTIONS = 12;
const EDGE_PX = 4;

const form = byId("picker");

/** @param {Picker} picker @param {(choice: number | string) => void} choose */
export function showPicker({ at, field }, choose) {
  const control = field.type === "select" ? listOf(field.options, field.index) : inputOf(field);
  const finish = () => {
    if (field.type !== "select") choose(control.value);
    else if (control.value) choose(Number(control.value));
    closePicker();
    return false;
  };
  fill(form, control, field.type !== "select" && make("button", "primary", "Set")).hidden = false;
  form.onsubmit = finish;
  form.onkeydown = (event) => {
    if (event.key === "Escape") closePicker();
    if (field.type === "select" && ["Enter", "Tab"].includes(event.key)) return finish();
  };
  if (field.type === "select")
    control.onclick = ({ target }) => target instanceof HTMLOptionElement && !target.disabled && finish();
  else control.onchange = () => choose(control.value);
  place(at);
  if (field.isAsked) control.focus({ preventScroll: true });
  if (field.isAsked && control instanceof HTMLInputElement) openCalendar(control);
}

export function closePicker() {
  if (form.contains(document.activeElement)) byId("keys").focus({ preventScroll: true });
  fill(form).hidden = true;
}

/** @param {Option[]} options @param {number} selected */
function listOf(options, selected) {
  const list = Object.assign(make("select", ""), { ariaLabel: "Options" });
  /** @type {HTMLSelectElement | HTMLOptGroupElement} */
  let parent = list;
  for (const [place, { index, label, group, isDisabled }] of options.entries()) {
    if (group !== (options[place - 1]?.group ?? "")) {
      parent = group ? list.appendChild(Object.assign(make("optgroup", ""), { label: printable(group) })) : list;
    }
    parent.append(Object.assign(make("option", "", label || " "), { value: String(index), disabled: isDisabled }));
  }
  const size = Math.max(2, Math.min(list.querySelectorAll("*").length, SHOWN_OPTIONS));
  return Object.assign(list, { size, value: String(selected) });
}

/** @param {Exclude<Picker["field"], { type: "select" }>} field */
function inputOf({ type, min, max, step, value }) {
  return Object.assign(make("input", ""), {
    type,
    min,
    max,
    step,
    value,
    ariaLabel: `The ${type.replace("-local", "")}`,
  });
}

/** @param {HTMLInputElement} input */
function openCalendar(input) {
  try {
    input.showPicker();
  } catch {
    // The person's press was too long ago for their browser. The field has a button of its own.
  }
}

/** @param {Point} at In the tab. */
function place(at) {
  const [picture, screen] = [byId("picture").getBoundingClientRect(), byId("screen").getBoundingClientRect()];
  const scale = picture.width / viewport.width;
  const within = (/** @type {number} */ wanted, /** @type {number} */ room) =>
    `${Math.max(EDGE_PX, Math.min(wanted, room - EDGE_PX))}px`;
  form.style.left = form.style.top = "0";
  form.style.top = within(picture.top - screen.top + at.y * scale + EDGE_PX, screen.height - form.offsetHeight);
  form.style.left = within(picture.left - screen.left + at.x * scale, screen.width - form.offsetWidth);
}
