// Where an item stands on the axes that are drawn beside it, as an event does in a calendar.

import { wordSet } from "../aria/roles.js";
import { attributeOf, styleOf, unclobbered } from "../dom.js";
import { boxOf, nearAncestorsOf, positionOf } from "./layout.js";
import { scrolls } from "./lists.js";

/** @import { Shown } from "./layers.js" */
/** @typedef {{ text: string, box: DOMRect, element: Element }} AxisLabel */

const UNPLACED_ROLES = wordSet("cell columnheader dialog gridcell listbox menu option row tooltip treeitem");
const TIME_OF_DAY = /^\d{1,2}(?:[:.h]\d\d)?\s*[ap]\.?m\.?$|^\d{1,2}[:.h]\d\d$/i;
const LONGEST_AXIS_LABEL = 24;
const FEWEST_AXIS_LABELS = 3;

/**
 * @param {Shown[]} shown
 * @param {Element[]} lifted
 */
export function markPlaces(shown, lifted) {
  const labels = shown.flatMap(axisLabelOf);
  const times = axesAmong(labels.filter(isTime), "top");
  const axisBeside = (/** @type {Element} */ item) => times.find((axis) => liesBeside(item, axis));
  const inGrid = times.length > 0 ? shown.filter(isPlacedInGrid).map(({ element }) => element) : [];
  const candidates = [...lifted, ...inGrid].filter((it) => mayBeEvent(it) && (isPlacedByScript(it) || axisBeside(it)));
  // A layer that holds the events is no event.
  const placed = candidates.filter(
    (it) => !candidates.some((other) => other !== it && unclobbered(it).contains(other)),
  );
  if (placed.length === 0) return;
  const isOutside = (/** @type {AxisLabel} */ { element }) => !placed.some((it) => unclobbered(it).contains(element));
  const columns = axesAmong(labels.filter(isOutside), "left");
  for (const item of placed) {
    const down = axisBeside(item);
    const across = axisAbove(item, down ? columns : columns.filter(isHeaderAxis));
    const place = [across && labelAbove(across, boxOf(item)), down && timeBeside(down, boxOf(item))].filter(Boolean);
    const isOfItem = (/** @type {Shown} */ { element, node }) =>
      (node.isControl || node.children) && unclobbered(item).contains(element);
    const node = place.length > 0 ? shown.find(isOfItem)?.node : undefined;
    if (node && !UNPLACED_ROLES.has(node.role)) node.details = { ...node.details, at: place.join(", ") };
  }
}

/**
 * @param {Shown} shown
 * @returns {AxisLabel | []}
 */
function axisLabelOf({ element, node }) {
  const text = node.children ? node.children.length === 1 && node.children[0] : node.name;
  if (typeof text !== "string" || text === "" || text.length > LONGEST_AXIS_LABEL) return [];
  return { text, box: boxOf(element), element };
}

/** @param {{ text: string }} label */
function isTime({ text }) {
  return TIME_OF_DAY.test(text);
}

/** @param {AxisLabel[]} axis */
function isHeaderAxis(axis) {
  return axis.every(isTime) || unclobbered(axis[0].element).closest("th, [role=columnheader]") !== null;
}

/**
 * @param {Element} item
 * @param {AxisLabel[]} axis
 */
function liesBeside(item, axis) {
  const [{ left, top }, first, step] = [boxOf(item), axis[0], stepOf(axis, "top")];
  const isLevel = top > first.box.top - step / 2 && top < axis[axis.length - 1].box.top + step;
  return isLevel && middleOf(first.box, "left") < left && scrollBoxOf(first.element) === scrollBoxOf(item);
}

/**
 * Of those over the item, the longest in the nearest ancestor that has any.
 * @param {Element} item
 * @param {AxisLabel[][]} axes
 */
function axisAbove(item, axes) {
  const box = boxOf(item);
  const over = axes.filter((axis) => axis[0].box.bottom <= Math.max(box.top, 0) + 1 && labelAbove(axis, box));
  const isIn = (/** @type {Element} */ above) => (/** @type {AxisLabel[]} */ axis) =>
    unclobbered(above).contains(axis[0].element);
  const scope = nearAncestorsOf(item, Infinity).find((above) => over.some(isIn(above))) ?? document.body;
  return over
    .filter(isIn(scope))
    .sort((one, other) => other.length - one.length)
    .at(0);
}

/** @param {Element} element */
function scrollBoxOf(element) {
  return nearAncestorsOf(element, Infinity).find(scrolls);
}

/** @param {Element} element */
function mayBeEvent(element) {
  const view = unclobbered(element);
  const text = view.textContent.trim();
  return (
    text !== "" &&
    !isTime({ text }) &&
    positionOf(element) !== "fixed" &&
    !view.closest("[aria-rowindex], [aria-posinset]")
  );
}

/** @param {Element} element */
function isPlacedByScript(element) {
  return /(?:^|[; ])(?:top|left|inset):/.test(attributeOf(element, "style") ?? "");
}

/** @param {Shown} shown */
function isPlacedInGrid({ element, node }) {
  return node.onScreen === true && styleOf(element).gridRowStart !== "auto";
}

/**
 * The runs of labels that are lined up and evenly spaced.
 * @param {AxisLabel[]} labels
 * @param {"top" | "left"} along
 */
function axesAmong(labels, along) {
  const lines = Map.groupBy(labels, ({ box }) =>
    Math.round((along === "top" ? box.left + box.width / 2 : box.top) / (along === "top" ? 40 : 2)),
  );
  return [...lines.values()].filter((axis) => {
    axis.sort((one, other) => one.box[along] - other.box[along]);
    const gaps = axis.slice(1).map(({ box }, index) => middleOf(box, along) - middleOf(axis[index].box, along));
    return axis.length >= FEWEST_AXIS_LABELS && gaps.every((gap) => gap > 8 && Math.abs(gap - gaps[0]) < gaps[0] / 4);
  });
}

/**
 * @param {DOMRect} box
 * @param {"top" | "left"} along
 */
function middleOf(box, along) {
  return box[along] + (along === "top" ? box.height : box.width) / 2;
}

/**
 * @param {AxisLabel[]} axis
 * @param {"top" | "left"} along
 */
function stepOf(axis, along) {
  return (middleOf(axis[axis.length - 1].box, along) - middleOf(axis[0].box, along)) / (axis.length - 1);
}

/**
 * The label over the item, or those over both its ends.
 * @param {AxisLabel[]} axis
 * @param {DOMRect} box
 */
function labelAbove(axis, box) {
  const step = stepOf(axis, "left");
  const inset = Math.min(box.width / 2, step / 4);
  const at = (/** @type {number} */ x) =>
    axis.find((label) => Math.abs(middleOf(label.box, "left") - x) <= step / 2)?.text;
  const [start, end] = [at(box.left + inset), at(box.right - inset)];
  return start && end && start !== end ? `${start} to ${end}` : start;
}

/**
 * @param {AxisLabel[]} axis
 * @param {DOMRect} box
 */
function timeBeside(axis, box) {
  const slack = stepOf(axis, "top") / 4;
  const label = axis.findLast((it) => it.box.top <= box.top + slack);
  return label && (box.top - label.box.top > slack * 1.5 ? `after ${label.text}` : label.text);
}
