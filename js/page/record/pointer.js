// Clicks and drags. A click is reported when the button comes up, since a page may swallow the event that follows.

import { isVisible, tagOf, unclobbered } from "../dom.js";
import { controlAround } from "./controls.js";
import { ancestorsOf, locate } from "../selectors/generate.js";
import { listen, sendOmission, sendStep } from "./report.js";
import { subjectOf } from "./subject.js";
import { editableAround, finishTyping } from "./typing.js";

/** @import { Subject } from "./report.js" */
/** @typedef {{ element: Element, subject: Subject, event: PointerEvent, count: number, position?: object }} Press */

/** In pixels. A hand that clicks moves less than this. */
const SHORTEST_DRAG = 8;
const BUTTONS = ["left", "middle", "right"];
/** What is chosen with these is reported instead. */
const CHOOSERS = "select, option, input:is([type=checkbox], [type=radio], [type=file], [type=range], [type=color])";

/** @type {Press | null} */
let press = null;

export function watchPointer() {
  listen("pointerdown", pressPointer);
  listen("mousedown", (event) => press && (press.count = event.detail));
  listen("pointerup", (event, target) => {
    const distance = press ? Math.hypot(event.screenX - press.event.screenX, event.screenY - press.event.screenY) : 0;
    if (!press || distance < SHORTEST_DRAG || controlAround(target) === press.element) return releasePointer();
    const hasSelectedText = editableAround(press.element) || getSelection()?.type === "Range";
    if (hasSelectedText) press = null;
    else dropOn(target);
  });
  listen("drop", (_, target) => (press ? dropOn(target) : sendOmission("a drop from outside the frame")));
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
  const control = controlAround(target) ?? editableAround(target);
  const labelled = control ? null : unclobbered(target).closest("label")?.control;
  if ((control ?? labelled)?.matches(CHOOSERS) || event.button >= BUTTONS.length) return;
  const element = control ?? (labelled && isVisible(labelled) ? labelled : (outermostDrawing(target) ?? target));
  if (tagOf(element) === "html" || isOnScrollbar(event, target)) return;
  const position = control || labelled ? undefined : positionIfNeeded(event, element);
  press = { element, subject: subjectOf(element), event, count: 1, position };
}

/** @param {Element} target */
function dropOn(target) {
  if (!press) return;
  const { element, subject } = press;
  press = null;
  if (unclobbered(element).contains(target)) sendOmission("a drag within one element");
  else sendStep(subject, { drag: locate(controlAround(target) ?? target) });
}

/** @param {Element} element */
function outermostDrawing(element) {
  return [element, ...ancestorsOf(element)].findLast((candidate) => candidate instanceof SVGSVGElement);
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

/**
 * A replay clicks in the middle, which on a canvas or a backdrop is something else.
 * @param {PointerEvent} event
 * @param {Element} element
 */
function positionIfNeeded(event, element) {
  const view = unclobbered(element);
  const { x, y, width, height } = view.getBoundingClientRect();
  const root = /** @type {Document | ShadowRoot} */ (view.getRootNode());
  const middle = root.elementFromPoint(x + width / 2, y + height / 2);
  if (tagOf(element) !== "canvas" && middle && view.contains(middle) && !controlAround(middle)) return undefined;
  return { x: Math.round(event.clientX - x - view.clientLeft), y: Math.round(event.clientY - y - view.clientTop) };
}
