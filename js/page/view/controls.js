// Which elements there is something to do with, whether or not they have a role.

import { isPresentational, roleOf, wordSet } from "../aria/roles.js";
import { drawnExposureOf } from "../aria/states.js";
import {
  attributeOf,
  checkVisibilityOf,
  isPainted,
  kindOfItem,
  memoized,
  parentOrHost,
  perElement,
  styleOf,
  tagOf,
  textContentOf,
  unclobbered,
} from "../dom.js";
import { internalsOf } from "./internals.js";
import { boxOf, fillsScreen, isPageRoot, nearAncestorsOf, positionOf } from "./layout.js";
import { listensForClicks, listensForEverything, listensOnlyForPresses, sortsChildren } from "./unseen.js";

export const CONTROL_ROLES = wordSet(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio
  option radio searchbox slider spinbutton switch tab textbox treeitem`);
export const CONTROL_SELECTOR = "a[href], button, input, select, textarea, summary, [role], [onclick], [tabindex]";
export const SHAPE_SELECTOR = "circle, ellipse, path, polygon, rect";
const SHAPE_TAGS = wordSet("circle ellipse line path polygon polyline rect");
/** Roles that only say how text looks, or that hold what is better said by their content. */
const MUTE_ROLES = wordSet(`blockquote caption code definition document emphasis generic insertion mark
  paragraph rowgroup strong subscript superscript term time`);
const DRAG_CURSORS = wordSet("grab -webkit-grab move");
const MAX_CLICKABLE_TEXT = 200;
/** A smaller drawing is an icon, and one with more shapes is a picture. */
const LEAST_DRAWING_SIZE = 64;
const MOST_SHAPES = 30;
const WIDEST_EDGE = 6;

const cursorOf = perElement((element) => styleOf(element).cursor);

/** @type {(element: Element) => string | null} */
export const viewRoleOf = perElement((element) => {
  const role = roleOf(element) ?? internalsOf(element)?.role;
  if (role && !isPresentational(role) && !MUTE_ROLES.has(role)) return role;
  if (tagOf(element) === "summary") return "button";
  return attributeOf(element, "contenteditable") !== null && unclobbered(element).matches(":read-write")
    ? "textbox"
    : null;
});

/**
 * Whether there is something to do with the element itself.
 * @type {(element: Element) => boolean}
 */
export const isControl = perElement((element) => {
  const role = viewRoleOf(element);
  if (CONTROL_ROLES.has(role ?? "") || (role === "columnheader" && holdsClickableTitle(element))) return true;
  return isClickable(element) && (role !== null || !repeatsControl(element));
});

/** @param {Element} element */
export function isDraggable(element) {
  if (attributeOf(element, "draggable") === "true") return true;
  const description = attributeOf(element, "aria-roledescription");
  if (description && /^(?:sortable|draggable)/i.test(description)) return true;
  const parent = parentOrHost(element);
  if (!parent) return false;
  return (
    (sortsChildren(parent) && boxOf(element).height <= boxOf(parent).height) ||
    (DRAG_CURSORS.has(cursorOf(element)) && cursorOf(parent) !== cursorOf(element))
  );
}

/** @param {Element} element */
function isClickable(element) {
  if (isPageRoot(element)) return false;
  const labelled = tagOf(element) === "label" && /** @type {HTMLLabelElement} */ (element).control;
  if (labelled) return drawnExposureOf(labelled) !== "exposed";
  if (isDraggable(element)) return true;
  const parent = parentOrHost(element);
  const cursor = cursorOf(element);
  if (SHAPE_TAGS.has(tagOf(element)) && element instanceof SVGGeometryElement && isShapeToPick(element)) return true;
  if (cursor === "pointer") return !parent || cursorOf(parent) !== "pointer";
  if (cursor.endsWith("-resize") && !textContentOf(element)?.trim()) return false;
  if (attributeOf(element, "onclick") !== null) return true;
  if (listensOnlyForPresses(element) && takesPressesForItems(element)) return false;
  if (parent && listensOnlyForPresses(parent) && takesPressesForItems(parent))
    return !unclobbered(element).querySelector(CONTROL_SELECTOR);
  const mayAct = listensForClicks(element) || (attributeOf(element, "tabindex") === "0" && !viewRoleOf(element));
  if (!mayAct || isFixture(element)) return false;
  const view = unclobbered(element);
  // Each cell of a data grid listens, if only to take the focus.
  if (roleOf(element) === "gridcell" && view.closest("[aria-rowindex]")) return false;
  // A container listens on behalf of what it holds.
  const held = view.querySelectorAll(`${CONTROL_SELECTOR}, li, tr`);
  if (held.length === 0) return view.textContent.length < MAX_CLICKABLE_TEXT;
  // A custom select holds its options, hidden.
  const text = held.values().some((it) => checkVisibilityOf(it)) ? "" : /** @type {HTMLElement} */ (view).innerText;
  return Boolean(text) && text.length < MAX_CLICKABLE_TEXT;
}

/** A backdrop, the handle of a column's edge, or a framework's root. @param {Element} listener */
function isFixture(listener) {
  if (textContentOf(listener)?.trim()) return listensForEverything(listener);
  const { width, height } = boxOf(listener);
  return (width <= WIDEST_EDGE && height > 2 * width) || (fillsScreen(listener) && positionOf(listener) === "fixed");
}

/** As a sortable list does that makes its own drags. */
const takesPressesForItems = memoized((/** @type {Element} */ list) => {
  if (CONTROL_ROLES.has(viewRoleOf(list) ?? "")) return false;
  const items = [...unclobbered(list).children];
  const isAlike = (/** @type {Element} */ item) => kindOfItem(item) === kindOfItem(items[0]);
  return items.length > 1 && items.every((item) => isAlike(item) && textContentOf(item)?.trim());
});

/** A drawing may listen on behalf of its shapes. @param {SVGGeometryElement} shape */
function isShapeToPick(shape) {
  const drawing = shape.ownerSVGElement;
  if (!drawing || !(listensForClicks(drawing) || drawing.hasAttribute("onclick"))) return false;
  const [{ width }, group] = [boxOf(drawing), shape.parentElement];
  const isLoose = shape.parentNode === drawing || (group !== null && !isControl(group) && !group.textContent.trim());
  const isOneOfFew = width >= LEAST_DRAWING_SIZE && drawing.querySelectorAll(SHAPE_SELECTOR).length <= MOST_SHAPES;
  return (
    isOneOfFew && isLoose && isPainted(shape) && boxOf(shape).width < width * 0.9 && !drawing.querySelector("g text")
  );
}

/** @param {Element} header */
function holdsClickableTitle(header) {
  const title = textContentOf(header)?.trim();
  const isTitle = (/** @type {Element} */ part) => !viewRoleOf(part) && textContentOf(part)?.trim() === title;
  return (
    Boolean(title) &&
    [...unclobbered(header).querySelectorAll("div, span")].some((it) => isTitle(it) && isClickable(it))
  );
}

/** Whether it is all the text, or the icon, of a control around it, which one line serves for. @param {Element} element */
function repeatsControl(element) {
  const text = textContentOf(element)?.trim();
  if (isDraggable(element) || element instanceof HTMLLabelElement) return false;
  if (!text) {
    const parent = parentOrHost(element);
    return (
      parent !== null &&
      unclobbered(parent).childElementCount === 1 &&
      ["button", "link"].includes(roleOf(parent) ?? "")
    );
  }
  for (const above of nearAncestorsOf(element, 5)) {
    if (textContentOf(above)?.trim() !== text) break;
    if (viewRoleOf(above) && isControl(above)) return true;
  }
  return false;
}
