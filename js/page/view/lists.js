// Tables and lists that draw only some of their rows, and boxes that scroll.

import { roleOf, wordSet } from "../aria/roles.js";
import { attributeOf, checkVisibilityOf, firstElementOf, memoized, perElement, tagOf, unclobbered } from "../dom.js";
import { editorFieldsIn } from "./editors.js";
import { boxOf, nearAncestorsOf, overflowOf, screenRect } from "./layout.js";
import { frameworkOf } from "./scrolling.js";

/** @import { Partly } from "../protocol.d.ts" */

export const TABLE_SELECTOR = "table:not([role]), [role=table], [role=grid], [role=treegrid]";
const ROW_SELECTOR = "tr, [role=row]";
const CELL_SELECTOR = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const SET_ROLES = wordSet("feed list listbox tree");
const PICTURE_SELECTOR = "img, svg, canvas, video, iframe, input, textarea, select";
/** The least overflow that is more than rounding and padding. */
const LEAST_OVERFLOW = 24;
/** A page may be tall and empty for many reasons, so its list must plainly be one. */
const FEWEST_ITEMS_IN_PAGE = 5;
const MOST_DRAWN_ITEMS = 300;

/** @param {Element} element */
export function scrolls(element) {
  if (!firstElementOf(element) || overflowOf(element) !== "scrolls" || tagOf(element) === "select") return false;
  const { scrollHeight, clientHeight } = unclobbered(element);
  return clientHeight > 0 && scrollHeight > clientHeight + LEAST_OVERFLOW;
}

/** @param {Element} table */
export function rowsOf(table) {
  return eachRowOf(table).toArray();
}

/** The rows of a table, less those of tables inside it. @param {Element} table */
export function eachRowOf(table) {
  const rows = [...unclobbered(table).querySelectorAll(ROW_SELECTOR)].values();
  const isOwn = (/** @type {Element} */ row) => {
    const cell = row.parentElement?.closest(CELL_SELECTOR);
    return !cell || cell === table || !table.contains(cell);
  };
  return rows.filter(
    (row) => isOwn(row) && checkVisibilityOf(cellsOf(row)[0] ?? row) && boxOf(cellsOf(row)[0] ?? row).height > 0,
  );
}

export const cellsOf = memoized((/** @type {Element} */ row) => {
  const cells = [...row.querySelectorAll(CELL_SELECTOR)];
  return cells.filter(
    (cell) => cell.parentElement?.closest(`${ROW_SELECTOR}, ${CELL_SELECTOR}`) === row && checkVisibilityOf(cell),
  );
});

/** @type {(row: Element) => boolean} */
export const isHeaderRow = memoized((row) => {
  const table = row instanceof HTMLTableRowElement && row.closest("table");
  return table ? headerRowsOf(table).includes(row) : holdsHeaders(row);
});

/** Further down, a row of headers names a group or a total. @type {(table: Element) => Element[]} */
const headerRowsOf = memoized((table) => {
  const { tHead, rows } = /** @type {HTMLTableElement} */ (table);
  if (tHead?.rows.length) return [...tHead.rows];
  const above = [...rows].filter((row) => row.parentElement?.localName !== "tfoot");
  const from = above.slice(Math.max(above.findIndex(holdsHeaders), 0));
  const end = from.findIndex((row) => !holdsHeaders(row));
  return end < 0 ? from : from.slice(0, end);
});

/** @param {Element} row */
function holdsHeaders(row) {
  const roles = cellsOf(row).map((cell) =>
    tagOf(cell) === "th" && cell.textContent.trim() === "" ? "" : roleOf(cell),
  );
  const isData = (/** @type {Element} */ cell, /** @type {number} */ index) =>
    roles[index] !== "columnheader" && cell.textContent.trim() !== "";
  return roles.includes("columnheader") && !cellsOf(row).some(isData);
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
export function countIn(element, attribute) {
  const stated = attributeOf(element, attribute);
  return (stated && Number.parseInt(stated)) || undefined;
}

/** Pinned columns make several elements of one row. @param {Element[]} rows */
function countOfRows(rows) {
  return new Set(rows.map((row) => countIn(row, "aria-rowindex") ?? row)).size;
}

/**
 * How many rows or items the element says that it has, less headers. It is negative if it says that it does not know.
 * @param {Element} element
 */
export function statedCountOf(element) {
  const stated = countIn(element, "aria-rowcount");
  if (stated) return stated < 0 ? stated : stated - countOfRows(rowsOf(element).filter(isHeaderRow));
  const role = roleOf(element);
  const item =
    role !== "tree" && SET_ROLES.has(role ?? "") ? unclobbered(element).querySelector("[aria-setsize]") : null;
  return item &&
    item.parentElement?.closest("ul, ol, [role=list], [role=listbox], [role=feed], [role=group]") === element
    ? countIn(item, "aria-setsize")
    : undefined;
}

/** @type {(element: Element) => Partly | null} */
const statedPartOf = perElement((element) => {
  const [stated, columns] = [statedCountOf(element), countIn(element, "aria-colcount")];
  if (stated === undefined && columns === undefined) return null;
  const isSet = SET_ROLES.has(roleOf(element) ?? "");
  const rows = isSet ? [...unclobbered(element).querySelectorAll("[aria-setsize]")] : rowsOf(element);
  const drawn = countOfRows(rows.filter((row) => !isHeaderRow(row)));
  const amounts = [];
  if (stated !== undefined && (stated < 0 || drawn < stated)) {
    amounts.push(`${drawn} of ${stated < 0 ? "its" : stated} ${isSet ? "items" : "rows"}`);
  }
  const drawnColumns = countOfColumns(rows);
  if (columns && drawnColumns > 0 && drawnColumns < columns) amounts.push(`${drawnColumns} of ${columns} columns`);
  return amounts.length > 0 ? { amount: amounts.join(" and "), reader: "table" } : null;
});

/** @param {Element[]} rows */
function countOfColumns(rows) {
  const spanOf = (/** @type {Element} */ cell) => countIn(cell, "aria-colspan") ?? countIn(cell, "colspan") ?? 1;
  const widths = Map.groupBy(rows, (row) => countIn(row, "aria-rowindex") ?? row).values();
  const sums = widths.map((parts) => parts.flatMap(cellsOf).reduce((sum, cell) => sum + spanOf(cell), 0));
  return sums.reduce((most, sum) => Math.max(most, sum), 0);
}

/**
 * How much of a table or list is drawn, by what it says or else by the empty room that it scrolls through.
 * @param {Element} element
 * @returns {Partly | undefined}
 */
export function partialOf(element) {
  if (!firstElementOf(element)) return undefined;
  const stated = roleOf(element) ? statedPartOf(element) : null;
  if (stated) return stated;
  const list = overflowOf(element) === "shows" ? spacedListIn(element) : virtualListIn(element);
  if (!list) return undefined;
  const stating = "[aria-rowcount], [aria-colcount], [role=listbox], [role=list], [role=feed]";
  const related = [list.items[0].closest(stating), unclobbered(element).querySelector(stating)];
  if (
    related.some((it) => it && statedPartOf(it)) ||
    editorFieldsIn(nearAncestorsOf(element, 1)[0] ?? element).length > 0
  ) {
    return undefined;
  }
  return { amount: `${list.items.length} of about ${list.estimate} items`, reader: "table" };
}

/** @param {Element} element */
function drawsSomething(element) {
  if (!checkVisibilityOf(element) && !firstElementOf(element)) return false;
  const view = unclobbered(element);
  if (view.shadowRoot || view.matches(`${PICTURE_SELECTOR}, slot`)) return true;
  return textsStartIn(element) || view.querySelector(`${PICTURE_SELECTOR}, slot`) !== null;
}

/** @param {Element} element */
function textsStartIn(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) if (walker.currentNode.nodeValue?.trim()) return true;
  return false;
}

/**
 * The box of the first or last thing that is drawn in an element, and that is no taller than the view.
 * @param {Element} element
 * @param {"first" | "last"} end
 * @param {number} height
 * @returns {Element | undefined}
 */
function pieceAt(element, end, height) {
  const step = end === "first" ? "nextElementSibling" : "previousElementSibling";
  for (let child = unclobbered(element)[`${end}ElementChild`]; child; child = unclobbered(child)[step]) {
    if (!drawsSomething(child)) continue;
    const size = boxOf(child).height;
    const inner = (size === 0 || size > height) && tagOf(child) !== "svg" ? pieceAt(child, end, height) : undefined;
    if (inner || size > 0) return inner ?? child;
  }
  return undefined;
}

/**
 * The items that a scroll box draws, if most of what it scrolls through is empty.
 * @type {(scroller: Element) => { items: Element[], estimate: number } | null}
 */
export const virtualListIn = memoized((scroller) => {
  const { scrollHeight, clientHeight } = unclobbered(scroller);
  if (clientHeight < LEAST_OVERFLOW || scrollHeight < 2.5 * clientHeight) return null;
  const [first, last] = [pieceAt(scroller, "first", clientHeight), pieceAt(scroller, "last", clientHeight)];
  if (!first || !last) return null;
  const hasRoom = (/** @type {number} */ extent) =>
    scrollHeight - extent > Math.max(1.5 * clientHeight, scrollHeight / 3);
  // A sticky header or a footer may be at either end of a table, whose rows tell more.
  const table = unclobbered(scroller).querySelector(`:is(${ROW_SELECTOR}):nth-child(5)`)?.parentElement;
  const isSpaced = table && [table.firstElementChild, table.lastElementChild].some((it) => it && !drawsSomething(it));
  if (!isSpaced && !hasRoom(extentOf([first, last]))) return null;
  const items = itemsIn(scroller);
  if (items.length === 0 || !hasRoom(extentOf(items))) return null;
  if (!isSpaced && !hasRoom(extentOf([first, last, ...items]))) return null;
  return { items, estimate: estimateOf(items, scrollHeight) };
});

/**
 * The items of a list that a script has made as tall as all of them, and that scrolls with the page.
 * @param {Element} list
 */
export function spacedListIn(list) {
  if (!/height|padding/.test(attributeOf(list, "style") ?? "")) return null;
  const { height } = boxOf(list);
  if (
    height < 3 * screenRect(null).height ||
    nearAncestorsOf(list, 4).some((above) => overflowOf(above) !== "shows" && virtualListIn(above))
  )
    return null;
  const items = unclobbered(list).childElementCount < MOST_DRAWN_ITEMS ? itemsIn(list) : [];
  const isSparse = items.length >= FEWEST_ITEMS_IN_PAGE && extentOf(items) < height / 3;
  const ends = isSparse
    ? [pieceAt(list, "first", extentOf(items)), pieceAt(list, "last", extentOf(items))].filter((it) => it !== undefined)
    : [];
  return isSparse && extentOf([...items, ...ends]) < height / 2 ? { items, estimate: estimateOf(items, height) } : null;
}

/**
 * @param {Element[]} items
 * @param {number} height
 */
function estimateOf(items, height) {
  return Number(((items.length * height) / extentOf(items)).toPrecision(2));
}

/** @param {Element[]} elements */
function extentOf(elements) {
  const boxes = elements.map(boxOf);
  const top = boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  return boxes.reduce((most, box) => Math.max(most, box.bottom), -Infinity) - top;
}

/**
 * The longest run of siblings that lie one below another.
 * @param {Element} list
 */
export function itemsIn(list) {
  const runs = frameworkOf(list).map((parent) => {
    const children = [...unclobbered(parent).children].filter((it) => boxOf(it).height > 0 && drawsSomething(it));
    return { children, lines: new Set(children.map((child) => boxOf(child).top)).size };
  });
  const isLonger = (/** @type {(typeof runs)[0]} */ run, /** @type {(typeof runs)[0]} */ best) =>
    run.lines > best.lines ||
    (run.lines === 1 && best.lines === 1 && boxOf(best.children[0]).height > list.clientHeight);
  return runs.reduce((best, run) => (isLonger(run, best) ? run : best)).children;
}
