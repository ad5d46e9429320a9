// Cells that are hidden and yet take up their column. Left out, they would put later cells under other headers.

import { checkVisibilityOf, memoized, parentOrHost, unclobbered } from "../dom.js";
import { roleOf, wordSet } from "./roles.js";
import { exposureOf } from "./states.js";

const COLUMN_ROLES = wordSet("cell columnheader gridcell rowheader");

/** @param {Element} hidden */
export function keepsColumn(hidden) {
  if (!checkVisibilityOf(hidden) || !COLUMN_ROLES.has(roleOf(hidden) ?? "")) return false;
  const row = parentOrHost(hidden);
  return row !== null && showsAnyCell(row);
}

const showsAnyCell = memoized((/** @type {Element} */ row) => {
  return [row, ...unclobbered(row).children].some((element) => exposureOf(element) === "exposed");
});
