// The column that a cell stands in and the number of a list's item, where counting would give another.

import { displayOf } from "../aria/states.js";
import { memoized } from "../dom.js";

const MOST_COLUMNS_SPANNED_DOWN = 1000;

/** How many columns just before a cell are taken up by the spans of others. @param {Element} element */
export function gapBefore(element) {
  const section = element instanceof HTMLTableCellElement ? element.parentElement?.parentElement : null;
  return section ? gapsIn(section).get(element) : undefined;
}

/** @param {Element} element */
export function ownNumberOf(element) {
  const list = element.parentElement;
  return list instanceof HTMLOListElement ? numbersIn(list).get(element) : undefined;
}

/** A span ends with its section, and one of 0 runs that far. */
const gapsIn = memoized((/** @type {Element} */ section) => {
  /** @type {Map<Element, number>} */
  const gaps = new Map();
  if (!section.querySelector(":scope > * > :is([rowspan], [colspan])")) return gaps;
  /** The first row in which each column is free again. @type {number[]} */
  const freeFrom = [];
  for (const [index, row] of shownChildren(section, HTMLTableRowElement).entries()) {
    let [column, previous] = [0, -1];
    for (const cell of shownChildren(row, HTMLTableCellElement)) {
      while (freeFrom[column] > index) column++;
      if (column > previous + 1) gaps.set(cell, column - previous - 1);
      [previous, column] = [column, column + cell.colSpan];
      for (let taken = previous; taken < Math.min(column, MOST_COLUMNS_SPANNED_DOWN); taken++) {
        freeFrom[taken] = index + (cell.rowSpan || Infinity);
      }
    }
  }
  return gaps;
});

const numbersIn = memoized((/** @type {HTMLOListElement} */ list) => {
  /** @type {Map<Element, number>} */
  const numbers = new Map();
  if (!list.reversed && !list.querySelector(":scope > [value]")) return numbers;
  const items = shownChildren(list, HTMLLIElement);
  let number = list.reversed && !list.hasAttribute("start") ? items.length : list.start;
  for (const item of items) {
    if (item.hasAttribute("value")) number = item.value;
    numbers.set(item, Math.max(number, 0));
    number += list.reversed ? -1 : 1;
  }
  return numbers;
});

/**
 * @template {Element} T
 * @param {Element} parent
 * @param {new () => T} kind
 */
function shownChildren(parent, kind) {
  return /** @type {T[]} */ (
    [...parent.children].filter((child) => child instanceof kind && displayOf(child) !== "none")
  );
}
