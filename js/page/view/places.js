// Where an item stands on the axes that are drawn beside it, as an event does in a calendar.

import { wordSet } from "../aria/roles.js";
import { unclobbered } from "../dom.js";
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
  const placed = lifted.filter(isPlacedByScript);
  if (placed.length === 0) return;
  const labels = shown.flatMap(({ element, node }) => {
    const [text = node.name, ...more] = node.children ?? [];
    const isLabel = typeof text === "string" && text.length <= LONGEST_AXIS_LABEL && more.length === 0;
    return isLabel && text ? [{ text, box: boxOf(element), element }] : [];
  });
  const times = axesAmong(
    labels.filter(({ text }) => TIME_OF_DAY.test(text)),
    "top",
  );
  const columns = axesAmong(
    labels.filter(({ element }) => !placed.some((it) => unclobbered(it).contains(element))),
    "left",
  );
  const timesAcross = columns.filter((axis) => axis.every(({ text }) => TIME_OF_DAY.test(text)));
  for (const item of placed) {
    const box = boxOf(item);
    const scope = nearAncestorsOf(item, 24).at(-1)?.parentElement;
    const isNear = (/** @type {AxisLabel[]} */ axis) =>
      scope?.contains(axis[0].element) && !axis.some(({ element }) => unclobbered(item).contains(element));
    const down = times.find(
      (axis) =>
        isNear(axis) &&
        scrollBoxOf(axis[0].element) === scrollBoxOf(item) &&
        axis[0].box.left < box.left &&
        box.top > axis[0].box.top - stepOf(axis, "top"),
    );
    const isHeader = (/** @type {AxisLabel[]} */ axis) =>
      down || timesAcross.includes(axis) || axis[0].element.closest("th, [role=columnheader]");
    const across = columns
      .filter(
        (axis) =>
          isNear(axis) && axis[0].box.bottom <= Math.max(box.top, 0) + 1 && isHeader(axis) && labelAbove(axis, box),
      )
      .sort((one, other) => other.length - one.length || other[0].box.top - one[0].box.top)[0];
    const place = [across && labelAbove(across, box), down && timeBeside(down, box)].filter(Boolean).join(", ");
    const first =
      place &&
      shown.find(({ element, node }) => unclobbered(item).contains(element) && (node.isControl || node.children));
    if (first && !UNPLACED_ROLES.has(first.node.role)) first.node.details = { ...first.node.details, at: place };
  }
}

/** @param {Element} element */
function scrollBoxOf(element) {
  return nearAncestorsOf(element, Infinity).find(scrolls);
}

/** @param {Element} element */
function isPlacedByScript(element) {
  if (
    !(element instanceof HTMLElement) ||
    positionOf(element) !== "absolute" ||
    !unclobbered(element).textContent.trim()
  )
    return false;
  const isData = unclobbered(element).closest("[aria-rowindex], [aria-posinset]") !== null;
  return (
    Boolean(unclobbered(element).style.top || unclobbered(element).style.left) &&
    !isData &&
    !TIME_OF_DAY.test(unclobbered(element).textContent.trim())
  );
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
