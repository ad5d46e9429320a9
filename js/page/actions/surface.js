// What a person sees of a control. Libraries hide the real one, and draw a label or a widget in its place.

import { labelsOf, renderedChildren } from "../aria/relations.js";
import { isDrawnVisibly, isElementNode, isVisible, parentOrHost, styleOf, unclobbered } from "../dom.js";
import { borderBoxOf, layoutChainOf } from "./geometry.js";
import { isInert } from "./text-entry.js";

const VALUE_CONTROLS = `input:not([type=hidden]), select, textarea,
  [role=checkbox], [role=radio], [role=switch], [role=combobox], [role=textbox], [role=slider], [role=spinbutton]`;
const ANY_CONTROL = `${VALUE_CONTROLS}, a[href], button, summary, [role=button], [role=link], [role=tab], [role=option]`;
export const LIST_OPENERS = `[role=combobox], [aria-haspopup]:not([aria-haspopup=false]), [aria-autocomplete=list],
  [aria-autocomplete=both]`;
export const CHOOSERS = `select, [role=listbox], ${LIST_OPENERS}`;
const PAGE_PARTS = "html, body, main, form, dialog, [role=dialog], [aria-busy=true]";
/** Pixels. Nobody can aim at less. */
const TINY_SIZE = 4;
/** How much taller than its control a widget may be. */
const WIDGET_MARGIN = 100;
const WIDGET_DEPTH = 6;

/**
 * Where to aim for a node, best first.
 * @param {Node} node
 * @returns {Node[]}
 */
export function surfacesOf(node) {
  const standIns = standInsFor(node);
  return standIns.length > 0 && isTiny(node) ? [...standIns, node] : [node, ...standIns];
}

/**
 * What is drawn in the place of a control that the page offers, but keeps from the eye or the pointer.
 * @param {Node} node
 * @returns {Element[]}
 */
export function standInsFor(node) {
  if (!isElementNode(node) || !isConcealed(node) || !isOffered(node)) return [];
  const isSeen = (/** @type {Element} */ element) => isVisible(element) && !isTiny(element);
  const takesClicks = (/** @type {Element} */ outer) =>
    [outer, ...outer.children].some((part) => passesClicksOn(outer, part, node));
  const widget = widgetsAround(node).find((outer) => isSeen(outer) && takesClicks(outer));
  return [...labelsOf(node).filter(isSeen), ...(widget ? [widget] : [])];
}

/**
 * Whether a click on the first element of a path is, to a person, a click on the control.
 * @param {Element} control
 * @param {Element[]} path
 */
export function isOnSurfaceOf(control, path) {
  if (!isOffered(control)) return false;
  const chain = layoutChainOf(control);
  const taker = path.find((element) => unclobbered(element).matches(`label, ${ANY_CONTROL}`));
  if (taker instanceof HTMLLabelElement && taker.control) return taker.control === control;
  if (taker && !chain.includes(taker))
    return isConcealed(control) && labelsOf(control).some((label) => isFilledBy(label, taker));
  const widget = path.find((element) => chain.includes(element));
  if (!widget || !widgetsAround(control).includes(widget) || !passesClicksOn(widget, path[0], control)) return false;
  const mayBeHidden = isConcealed(control);
  return path.slice(0, path.indexOf(widget)).every((cover) => {
    const { position, backgroundColor } = styleOf(cover);
    const isOverlay = position === "fixed" || unclobbered(cover).matches("[role=progressbar], :modal, :popover-open");
    return !isOverlay && (mayBeHidden || backgroundColor === "rgba(0, 0, 0, 0)");
  });
}

/**
 * The ancestors that belong to this control alone, from the inside out.
 * @param {Element} control
 */
export function widgetsAround(control) {
  const widgets = [];
  const isEditor = isEditorInput(control);
  const tallest = borderBoxOf(control).height + WIDGET_MARGIN;
  const isRival = (/** @type {Element} */ other) =>
    other !== control && !other.contains(control) && !control.contains(other) && isExposedField(other);
  for (const outer of layoutChainOf(control).slice(1, WIDGET_DEPTH + 1)) {
    const view = unclobbered(outer);
    if (view.matches(PAGE_PARTS)) break;
    if (isEditor && !isTiny(outer)) return [outer];
    if (borderBoxOf(outer).height > tallest || [...view.querySelectorAll(VALUE_CONTROLS)].some(isRival)) break;
    widgets.push(outer);
  }
  return widgets;
}

/**
 * Whether the element only takes the keys for an editor, which keeps its text elsewhere and draws it itself.
 * @param {Element} element
 */
export function isEditorInput(element) {
  if (element instanceof HTMLTextAreaElement) return isDrawnVisibly(element) && isConcealed(element);
  return (
    element instanceof HTMLElement &&
    !(element instanceof HTMLFormElement) &&
    Boolean(Reflect.get(element, "editContext"))
  );
}

/**
 * Whether the control is there only for the keyboard and for screen readers.
 * @param {Node} node
 */
export function hasNoSurface(node) {
  if (!isElementNode(node) || !isOffered(node)) return false;
  const { width, height } = borderBoxOf(node);
  return Math.max(width, height) <= TINY_SIZE && standInsFor(node).length === 0;
}

/**
 * The elements that are drawn inside one, through shadow roots and slots.
 * @param {Element} root
 * @returns {Element[]}
 */
export function drawnDescendantsOf(root, found = /** @type {Element[]} */ ([])) {
  for (const child of renderedChildren(root)) {
    if (!isElementNode(child) || styleOf(child).display === "none") continue;
    found.push(child);
    drawnDescendantsOf(child, found);
  }
  return found;
}

/** @param {Element} element */
function isOffered(element) {
  return unclobbered(element).matches(ANY_CONTROL) && isDrawnVisibly(element) && !isInert(element);
}

/** A button that is all there is to a label is the label. @param {Element} label @param {Element} part */
function isFilledBy(label, part) {
  return (
    label.contains(part) && part.matches("button") && borderBoxOf(label).width - borderBoxOf(part).width <= TINY_SIZE
  );
}

/** @param {Element} field */
function isExposedField(field) {
  return isDrawnVisibly(field) && !field.matches("[aria-hidden=true], [tabindex='-1']:not([role])");
}

/** @param {Node} node */
function isTiny(node) {
  const { width, height } = borderBoxOf(node);
  return Math.min(width, height) <= TINY_SIZE;
}

/** @param {Element} control */
export function isConcealed(control) {
  const { opacity, pointerEvents, clip, clipPath, zIndex } = styleOf(control);
  if (opacity === "0" || pointerEvents === "none" || Number(zIndex) < 0 || isTiny(control)) return true;
  if (clip !== "auto" || clipPath.startsWith("inset(50%")) return true;
  const [{ right, bottom }, parent] = [borderBoxOf(control), parentOrHost(control)];
  const isOffPage = styleOf(control).position === "absolute" && (right + scrollX <= 0 || bottom + scrollY <= -1000);
  return isOffPage || (parent !== null && styleOf(parent).overflow !== "visible" && isTiny(parent));
}

/**
 * No listener can be seen from here, so this goes by what tells a person that the widget takes clicks.
 * @param {Element} widget
 * @param {Element} hit
 * @param {Element} control
 */
function passesClicksOn(widget, hit, control) {
  if (unclobbered(control).matches(LIST_OPENERS) && styleOf(control).pointerEvents !== "none") return true;
  if (isEditorInput(control)) return true;
  const root = unclobbered(control).getRootNode();
  const isComponent = root instanceof ShadowRoot && (root.host === widget || root.contains(widget));
  if (isComponent && isConcealed(control)) return true;
  return unclobbered(control).matches(VALUE_CONTROLS) && ["pointer", "text"].includes(styleOf(hit).cursor);
}
