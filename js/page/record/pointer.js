// Clicks and drags. A click is reported when the button comes up, since a page may swallow the event that follows.

import { isVisible, tagOf, unclobbered } from "../dom.js";
import { controlAround } from "./controls.js";
import { locate } from "../selectors/generate.js";
import { dropPlaceAt, letGo, placeAt, positionIn, takeHold } from "./places.js";
import { listen, sendOmission, sendStep } from "./report.js";
import { subjectOf } from "./subject.js";
import { editableAround, editorAround, finishTyping } from "./typing.js";

/** @import { Subject } from "./report.js" */
/** @typedef {{ element: Element, subject: Subject, event: PointerEvent, count: number, position?: object, grip: object, box: DOMRect }} Press */

/** In pixels. A hand that clicks moves less than this. */
const SHORTEST_DRAG = 8;
const BUTTONS = ["left", "middle", "right"];
/** What is chosen with these is reported instead. */
const NATIVE_CHOOSERS =
  "select, option, input:is([type=checkbox], [type=radio], [type=file], [type=range], [type=color])";

/** @type {Press | null} */
let press = null;

export function watchPointer() {
  listen("pointerdown", pressPointer);
  listen("mousedown", (event) => press && (press.count = event.detail));
  listen("pointerup", (event, target) => {
    const distance = press ? Math.hypot(event.screenX - press.event.screenX, event.screenY - press.event.screenY) : 0;
    if (!press || distance < SHORTEST_DRAG || isStillOnControl(press, target)) return releasePointer();
    const isSelection = (/** @type {Selection | null} */ it) => it?.type === "Range" && it.containsNode(target, true);
    const hasSelectedText = editableAround(press.element) || isSelection(getSelection());
    if (hasSelectedText) press = null;
    else drop(event);
  });
  listen("drop", (event) => (press ? drop(event) : sendOmission("a drop from outside the frame")));
  listen("dragend", () => (press = null));
  // A finger that scrolls.
  listen("pointercancel", (event) => event.pointerType === "touch" && (press = null));
  // The browser's own menu takes the release.
  listen("contextmenu", releasePointer);
}

export function releasePointer() {
  if (!press) return;
  const { subject, event, count, position } = press;
  press = null;
  letGo();
  sendStep(subject, { click: { button: BUTTONS[event.button], count, modifiers: modifiersOf(event), position } });
}

/** @param {MouseEvent | KeyboardEvent} event */
export function modifiersOf({ ctrlKey, metaKey, altKey, shiftKey }) {
  return [(ctrlKey || metaKey) && "ControlOrMeta", altKey && "Alt", shiftKey && "Shift"].filter(Boolean);
}

/**
 * @param {PointerEvent} event
 * @param {Element} target
 */
function pressPointer(event, target) {
  finishTyping();
  press = null;
  const control = controlAround(target) ?? editableAround(target) ?? editorAround(target);
  const labelled = control ? null : unclobbered(target).closest("label")?.control;
  if ((control ?? labelled)?.matches(NATIVE_CHOOSERS) || event.button >= BUTTONS.length) return;
  const own = control ?? (labelled && isVisible(labelled) ? labelled : undefined);
  const { element, position } = (!own && placeAt(pointOf(event), target)) || { element: own ?? target };
  if (tagOf(element) === "html" || isOnScrollbar(event, target)) return;
  takeHold(element);
  const [grip, box] = [positionIn(element, pointOf(event)), unclobbered(element).getBoundingClientRect()];
  press = { element, subject: subjectOf(element), event, count: 1, position, grip, box };
}

/** A control that has come along, as a slider's thumb does, was dragged. @param {Press} press @param {Element} target */
function isStillOnControl({ element, box }, target) {
  const { x, y } = unclobbered(element).getBoundingClientRect();
  return controlAround(target) === element && Math.hypot(x - box.x, y - box.y) < SHORTEST_DRAG;
}

/** @param {MouseEvent} event */
function drop(event) {
  if (!press) return;
  const { subject, grip: sourcePosition } = press;
  press = null;
  const { element, position } = dropPlaceAt(pointOf(event));
  const to = locate(element, { isRecorded: true });
  sendStep(subject, { drag: { to, sourcePosition, targetPosition: position } });
}

/** @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  return { x: clientX, y: clientY };
}

/**
 * @param {PointerEvent} event
 * @param {Element} target
 */
function isOnScrollbar({ offsetX, offsetY }, target) {
  const { clientWidth, clientHeight, scrollWidth, scrollHeight } = unclobbered(target);
  const isBeside = scrollHeight > clientHeight && offsetX > clientWidth;
  return clientWidth > 0 && (isBeside || (scrollWidth > clientWidth && offsetY > clientHeight));
}
