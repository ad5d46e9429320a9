// Which element an action on a node is really about, and whether that element is ready for it.

import { labelsOf } from "../aria/relations.js";
import { checkedOf, isDisabled, isReadonly } from "../aria/states.js";
import {
  Failure,
  checkVisibilityOf,
  isDrawnVisibly,
  isElementNode,
  isVisible,
  isVisibleText,
  parentOrHost,
  preview,
  unclobbered,
} from "../dom.js";
import { staleRefTo } from "../view/refs.js";
import { CHOOSERS, LIST_OPENERS, isEditorInput, standInsFor } from "./surface.js";

/** @import { Operation, Problem } from "../protocol.d.ts" */

/** @type {Problem} */
export const DETACHED_PROBLEM = { code: "detached", message: "is not attached to the DOM" };

const FIELD_SELECTOR = "input, textarea, select";
const PRESSABLE_SELECTOR = "button, [role=button], [role=checkbox], [role=radio]";
const LINK_SELECTOR = "a, [role=link]";

/**
 * A handle may hold text, whose element is the one around it.
 * @param {Node} node
 */
export function elementFor(node) {
  const element = isElementNode(node) ? node : parentOrHost(node);
  if (!element) throw new Failure("wrong-element", "is not an element");
  return element;
}

/** @param {Element} element */
export function isRichText(element) {
  return element instanceof HTMLElement && unclobbered(element).isContentEditable;
}

/**
 * The control that a node stands for: itself, the button around it, or the field that its label names.
 * @param {Node} node
 * @returns {Element}
 */
export function controlFor(node) {
  const element = elementFor(node);
  const view = unclobbered(element);
  if (view.matches(FIELD_SELECTOR) || isRichText(element)) return element;
  return (
    view.closest(PRESSABLE_SELECTOR) ?? (view.matches(LINK_SELECTOR) ? null : view.closest("label")?.control) ?? element
  );
}

/**
 * What must receive a click that is meant for the node: any part of the button or link around it will do.
 * @param {Node} node
 */
export function receiverFor(node) {
  const element = elementFor(node);
  const view = unclobbered(element);
  if (view.matches(FIELD_SELECTOR) || isRichText(element)) return element;
  return view.closest(`button, [role=button], ${LINK_SELECTOR}`) ?? element;
}

/** @param {Node} node */
export function isShown(node) {
  return isElementNode(node) ? isVisible(node) : isVisibleText(node);
}

/** @param {Node} node @returns {Problem} */
export function hiddenProblemOf(node) {
  const element = elementFor(node);
  const problem = (/** @type {string} */ hint) =>
    /** @type {Problem} */ ({ code: "hidden", message: "is not visible", hint });
  if (labelsOf(element).some(isVisible))
    return problem("Only its label is drawn. Click that, or the widget beside it.");
  if (isDrawnVisibly(element))
    return problem("It has no size. Act on what is drawn in its place, or use dispatchEvent().");
  if (checkVisibilityOf(element))
    return problem("It has its place, but is not shown. Hover over what holds it, or open that.");
  const isReplaced = unclobbered(element).matches(FIELD_SELECTOR) && isVisible(parentOrHost(element) ?? element);
  if (isReplaced) return problem("If a widget is drawn in its place, act on that. Otherwise do what reveals it first.");
  return { code: "hidden", message: "is not visible" };
}

/**
 * `seen` is met by a control that is visible, and by one that a label or a widget stands for.
 * @typedef {{ seen?: boolean, visible?: boolean, enabled?: boolean, disabled?: boolean, editable?: boolean }} Needs
 */

/**
 * The states that an operation waits for.
 * @param {Operation} operation
 * @param {Node} node
 * @returns {Needs}
 */
export function needsOf(operation, node) {
  if ("force" in operation && operation.force) return {};
  switch (operation.op) {
    case "node":
      return { [operation.state === "stable" ? "visible" : operation.state]: true };
    case "box":
      // An element of no size can still be scrolled to.
      return { visible: operation.reveal && !(isElementNode(node) && unclobbered(node).checkVisibility()) };
    case "aim":
      return { seen: true, enabled: operation.enabled };
    case "fill":
      return { seen: true, editable: true };
    case "selectOption":
      return { seen: true, enabled: true };
    default:
      return { visible: operation.op === "selectText" };
  }
}

/**
 * @param {Node} node
 * @param {Needs} needs
 * @returns {Problem | undefined}
 */
export function obstacleTo(node, { seen, visible, enabled, disabled, editable }) {
  if (!unclobbered(node).isConnected) return DETACHED_PROBLEM;
  const stale = staleRefTo(node);
  if (stale) return stale;
  if ((visible || seen) && !isShown(node) && (visible || standInsFor(node).length === 0)) return hiddenProblemOf(node);
  if (disabled && !isDisabled(controlFor(node)))
    return { code: "wrong-state", message: "is not disabled: it is enabled" };
  if (editable) requireEditableKind(controlFor(node));
  if ((enabled || editable) && isDisabled(controlFor(node))) {
    return { code: "disabled", message: "is not enabled: it is disabled" };
  }
  if (editable && isReadonly(controlFor(node))) {
    const hint = unclobbered(controlFor(node)).matches(LIST_OPENERS) ? "Use selectOption(), or click it." : undefined;
    return { code: "readonly", message: "is not editable: it is read-only", hint };
  }
  return undefined;
}

/** @param {Element} control */
function requireEditableKind(control) {
  if (isReadonly(control) !== undefined || isEditorInput(control)) return;
  throw wrongElement(
    control,
    "Element is not an <input>, <textarea>, <select> or [contenteditable] " +
      "and does not have a role allowing [aria-readonly]",
  );
}

/** @param {Node} node */
export function checkStateOf(node) {
  const control = controlFor(node);
  if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
    return { control, checked: control.checked, mixed: control.indeterminate, radio: control.type === "radio" };
  }
  const state = checkedOf(control);
  if (state === undefined) throw wrongElement(control, "Not a checkbox or radio button");
  return { control, checked: state === true, mixed: state === "mixed", radio: false };
}

/** @param {Node} node */
export function fieldFor(node) {
  const control = controlFor(node);
  if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement) return control;
  if (control instanceof HTMLSelectElement) return control;
  throw wrongElement(control, "Node is not an <input>, <textarea> or <select> element");
}

/**
 * @param {Element} element
 * @param {string} reason
 */
export function wrongElement(element, reason) {
  return new Failure("wrong-element", `is ${preview(element)}. ${reason}`, hintForKindOf(element));
}

/** @param {Element} element */
function hintForKindOf(element) {
  const view = unclobbered(element);
  if (view.matches(CHOOSERS)) return "Use selectOption(), or click it.";
  if (view.matches("[aria-pressed], [aria-selected], button, [role=button]")) return "Use click().";
  const holdsEditor = [...view.querySelectorAll("textarea, [role=textbox]")].some(isEditorInput);
  return holdsEditor ? 'This is the frame of an editor. Use getByRole("textbox") within it.' : undefined;
}

/**
 * Fires the events that a user's edit would, after we have set a value directly.
 * @param {Element} field
 */
export function announceNewValue(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}
