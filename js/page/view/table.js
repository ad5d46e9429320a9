// Every row of a table, a list or an editor, also those that are drawn only when scrolled to.

import { throughClosedRoots } from "../aria/relations.js";
import { attributeOf, isDrawnVisibly, Failure, styleOf, unclobbered, withCaches } from "../dom.js";
import { saysUnderWay } from "./busy.js";
import { shownTextOf } from "./content.js";
import { readEditor } from "./editor-lines.js";
import { editorFieldsIn, editorOf } from "./editors.js";
import { boxOf, isPageRoot, nearAncestorsOf, overflowOf } from "./layout.js";
import {
  TABLE_SELECTOR,
  cellsOf,
  countIn,
  eachRowOf,
  isHeaderRow,
  itemsIn,
  partialOf,
  rowsOf,
  scrolls,
  spacedListIn,
  statedCountOf,
  virtualListIn,
} from "./lists.js";
import { Sweep, frameworkOf, viewOfScroller } from "./scrolling.js";
import { viewText } from "./text.js";

/** @import { NodeId, Table } from "../protocol.d.ts" */

/**
 * @typedef {object} DrawnRow
 * @property {number | undefined} index What the page says it is.
 * @property {number} top In the viewport.
 * @property {number} bottom
 * @property {boolean} isHeader
 * @property {Map<number, string>} cells By column.
 */

/** How long rows may take to come from a server, */
const ROWS_TIMEOUT_MS = 3000;
/** and how long a list that does not say its length has to grow at its end. */
const GROWTH_TIMEOUT_MS = 600;
const MOST_TABLE_ROWS = 200_000;
const WIDEST_SPAN = 1000;

/**
 * @param {Element} target
 * @param {NodeId} held
 * @returns {Promise<Table>}
 */
export async function readTable(target, held) {
  const sweep = new Sweep(held);
  try {
    const subject = withCaches(() => subjectIn(target));
    if (editorOf(subject)) return { columns: ["text"], rows: (await readEditor(subject, sweep)).map((line) => [line]) };
    return await new TableReader(subject, sweep).read();
  } finally {
    await sweep.restore();
  }
}

/** The table, list or editor that the target is or holds. @param {Element} target */
function subjectIn(target) {
  const view = unclobbered(target);
  if (view.matches(TABLE_SELECTOR) || editorOf(target)) return target;
  const around = view.closest(TABLE_SELECTOR);
  if (around && eachRowOf(target).some((row) => row.closest(TABLE_SELECTOR) === around)) return around;
  const inner = [...(view.shadowRoot ?? view).querySelectorAll(TABLE_SELECTOR)].filter(isDrawnVisibly);
  const outermost = inner.filter((table) => !inner.some((other) => other !== table && other.contains(table)));
  const tables = outermost.length > 1 ? outermost.filter((table) => !eachRowOf(table).every(isHeaderRow)) : outermost;
  if (tables.length > 1 && !virtualListIn(target)) {
    throw new Failure("ambiguous", `holds ${tables.length} tables. Pass the ref or a locator of one`);
  }
  const [only] = tables.length === 1 ? tables : editorFieldsIn(target);
  if (only) return only;
  if (!isPageRoot(target) && itemsIn(target).length > 0) return target;
  const [list, other] = isPageRoot(target) ? [...view.querySelectorAll("div, ul, ol")].filter(partialOf) : [];
  if (!list || other)
    throw new Failure("wrong-element", "holds no table or list to read. Pass the ref or a locator of one");
  return list;
}

class TableReader {
  #subject;
  #sweep;
  /** @type {Element | undefined} */
  #down;
  /** @type {Element | undefined} */
  #across;
  /** @type {DrawnRow[]} Those of the last reading, each with its index, and its place in all that scrolls. */
  #last = [];
  /** @type {Map<number, Map<number, string>>} By index. */
  #rows = new Map();
  /** @type {Map<number, Map<number, string>>} */
  #headers = new Map();

  /**
   * @param {Element} subject
   * @param {Sweep} sweep
   */
  constructor(subject, sweep) {
    this.#subject = subject;
    this.#sweep = sweep;
    withCaches(() => ([this.#down, this.#across] = scrollersOf(subject)));
  }

  /** @returns {Promise<Table>} */
  async read() {
    const down = this.#down;
    // Each pass goes all the way down. Rows take longer to draw than columns, and most grids need only one.
    if (this.#across) await this.#sweep.scroll(this.#across, { left: 0 });
    do await (down ? this.#readDown(down) : this.#readStill());
    while (await this.#nextColumns());
    const stated = withCaches(() => statedCountOf(this.#subject)) ?? 0;
    const rows = inOrder(this.#rows);
    const arrived = this.#down ? rows.filter((cells) => !isPlaceholder(cells)).length : rows.length;
    const headers = inOrder(this.#headers);
    const places = [...new Set([...headers, ...rows].flatMap((cells) => [...cells.keys()]))].sort((a, b) => a - b);
    return {
      columns: namesOfColumns(places, headers),
      rows: rows.map((cells) => places.map((place) => cells.get(place) ?? "")),
      shortfall:
        arrived < Math.max(stated, rows.length) || rows.length >= MOST_TABLE_ROWS
          ? `${arrived} of ${stated || "the"} rows`
          : undefined,
    };
  }

  async #nextColumns() {
    const across = this.#across;
    if (!across) return false;
    const direction = styleOf(across).direction === "rtl" ? -1 : 1;
    if (!(await this.#sweep.scroll(across, { left: across.scrollLeft + direction * across.clientWidth * 0.8 })))
      return false;
    return true;
  }

  async #readStill() {
    this.#last = [];
    this.#keep(this.#across ? await this.#settledRows(true, false) : this.#drawnRows(), false);
  }

  /** @param {Element} scroller */
  async #readDown(scroller) {
    const isAround = !unclobbered(this.#subject).contains(scroller);
    const box = () => unclobbered(this.#subject).getBoundingClientRect();
    const isTall = isAround && box().height > scroller.clientHeight && spacesItself(this.#subject);
    await this.#sweep.scroll(scroller, {
      top: isTall ? scroller.scrollTop + box().top - viewOfScroller(scroller).bottom + scroller.clientHeight / 2 : 0,
    });
    this.#last = [];
    for (let [step, isFirst] = [0, true]; this.#rows.size < MOST_TABLE_ROWS; isFirst = false) {
      const rows = await this.#settledRows(isFirst, isTall);
      if (!this.#keep(rows, step > scroller.clientHeight / 4)) {
        // A list that guesses the height of its rows has jumped further than it was scrolled.
        await this.#sweep.scroll(scroller, { top: scroller.scrollTop - (step /= 2) });
        continue;
      }
      if (isTall && box().bottom <= viewOfScroller(scroller).bottom && !(await this.#grows(scroller))) return;
      // The last row that is drawn comes near the top, below any header that sticks there.
      const view = viewOfScroller(scroller);
      const reach = endOfRun(rows, view) - view.top - view.height / 3;
      step = Math.max(reach, view.height / 3);
      if (await this.#sweep.scroll(scroller, { top: scroller.scrollTop + step })) continue;
      if (!(await this.#grows(scroller))) return void this.#keep(this.#drawnRows(), false);
    }
  }

  /** Whether a list that has been scrolled to its end loads more. @param {Element} scroller */
  async #grows(scroller) {
    const [stated, height] = [withCaches(() => statedCountOf(this.#subject)) ?? -1, scroller.scrollHeight];
    if (stated >= 0 && this.#rows.size >= stated) return false;
    return this.#sweep.until(() => scroller.scrollHeight > height, Boolean, GROWTH_TIMEOUT_MS);
  }

  /**
   * The rows once they fill the view and have their text. Unless they are plainly whole, two frames must agree.
   * @param {boolean} isFirst
   * @param {boolean} isTall Whether the rows end with the subject, before their scroll box does.
   */
  #settledRows(isFirst, isTall) {
    let before = "";
    const isWhole = (/** @type {DrawnRow} */ row) => row.isHeader || (row.index && row.cells.values().every(Boolean));
    const isSettled = (/** @type {DrawnRow[]} */ rows) => {
      const now = JSON.stringify(rows.map(({ index, top, cells }) => [index, top, ...cells]));
      const isSame = now === before || (!isFirst && rows.every(isWhole));
      before = now;
      const end = isTall ? unclobbered(this.#subject).getBoundingClientRect().bottom : Infinity;
      return (
        isSame && !rows.some(({ cells }) => isPlaceholder(cells)) && (!this.#down || fillsView(rows, this.#down, end))
      );
    };
    return this.#sweep.until(() => this.#drawnRows(), isSettled, ROWS_TIMEOUT_MS);
  }

  #drawnRows() {
    if (!unclobbered(this.#subject).isConnected) throw new Failure("detached", "was removed while it was being read");
    return withCaches(() => throughClosedRoots(() => drawnRowsOf(this.#subject)));
  }

  /**
   * @param {DrawnRow[]} rows
   * @param {boolean} mustFollow Whether to refuse rows that do not follow on from the last.
   */
  #keep(rows, mustFollow) {
    const origin = this.#down ? viewOfScroller(this.#down).top - this.#down.scrollTop : 0;
    const placed = rows.map((row) => ({ ...row, top: row.top - origin, bottom: row.bottom - origin }));
    const body = placed.filter((row) => !row.isHeader);
    if (body.some((row) => row.index === undefined)) {
      if (this.#down) body.sort((one, other) => one.top - other.top);
      const first = firstIndexAfter(this.#last, body);
      if (first === undefined && mustFollow) return false;
      for (const [order, row] of body.entries()) row.index = (first ?? firstIndexByPlace(this.#last, body)) + order;
    }
    if (body.length > 0) this.#last = body;
    for (const [order, { index = order, isHeader, cells }] of placed.entries()) {
      const kept = isHeader ? this.#headers : this.#rows;
      const known = kept.get(index) ?? new Map();
      if (isPlaceholder(known)) known.clear();
      kept.set(index, known);
      for (const [column, text] of cells) if (text || !known.has(column)) known.set(column, text);
    }
    return true;
  }
}

/** Whether the row only says that it is loading. @param {Map<number, string>} cells */
function isPlaceholder(cells) {
  const texts = [...cells.values()].filter((text) => /\p{L}/u.test(text));
  return texts.length > 0 && texts.every(saysUnderWay);
}

/** @param {Element} subject */
function spacesItself(subject) {
  return withCaches(() => frameworkOf(subject).some(spacedListIn) || statedCountOf(subject) !== undefined);
}

/**
 * Rows that have no index are matched with the last ones by their text. Where that repeats, their place decides.
 * @param {DrawnRow[]} last
 * @param {DrawnRow[]} rows
 */
function firstIndexAfter(last, rows) {
  if (last.length === 0) return 0;
  const [before, now] = [last, rows].map((some) => some.map(({ cells }) => [...cells.values()].join("\t").trim()));
  let best;
  for (let shift = 1 - now.length; shift < before.length; shift++) {
    if (!now.every((text, at) => !text || !before[at + shift] || text === before[at + shift])) continue;
    const at = Math.max(-shift, 0);
    const distance = Math.abs(rows[at].top - last[at + shift].top);
    if (!best || distance < best.distance) best = { shift, distance };
  }
  return best && (last[0].index ?? 0) + best.shift;
}

/**
 * For rows whose text keeps changing.
 * @param {DrawnRow[]} last
 * @param {DrawnRow[]} rows
 */
function firstIndexByPlace(last, [{ top, bottom }]) {
  const above = last.filter((row) => row.top < top - (bottom - top) / 2);
  return (last[0].index ?? 0) + above.length;
}

/** @param {Map<number, Map<number, string>>} rows */
function inOrder(rows) {
  return [...rows].sort(([one], [other]) => one - other).map(([, cells]) => cells);
}

/**
 * How far down the rows with text go from the view, before a gap. A focused row may stay drawn far from the rest.
 * @param {DrawnRow[]} rows
 * @param {DOMRect} view
 */
function endOfRun(rows, view) {
  const worded = rows.filter(({ cells }) => cells.values().some(Boolean)).sort((one, other) => one.top - other.top);
  let end = view.top;
  for (const { top, bottom } of worded) {
    const isNext = top - end <= (end === view.top ? view.height / 2 : Math.max(bottom - top, 30));
    if (bottom > end && isNext) end = bottom;
  }
  return end;
}

/**
 * @param {DrawnRow[]} rows
 * @param {Element} scroller
 * @param {number} end Where the rows end, if that is known.
 */
function fillsView(rows, scroller, end) {
  const view = viewOfScroller(scroller);
  const isAtEnd = end < view.bottom || scroller.scrollTop + view.height >= scroller.scrollHeight - 1;
  const body = rows.filter((row) => !row.isHeader);
  const hasNotBegun = scroller.scrollTop === 0 && body.length > 0;
  const height = body.reduce((most, row) => Math.max(most, row.bottom - row.top), 0);
  return (
    hasNotBegun ||
    endOfRun(rows, view) >= Math.min(view.bottom, end) - (isAtEnd ? Math.max(view.height / 4, 2 * height) : height)
  );
}

/**
 * The boxes to scroll for the rows and the columns that are not drawn.
 * @param {Element} subject
 * @returns {[down: Element | undefined, across: Element | undefined]}
 */
function scrollersOf(subject) {
  const row = eachRowOf(subject).find((it) => !isHeaderRow(it));
  const near = new Set([
    ...(row ? nearAncestorsOf(row, Infinity) : []),
    ...frameworkOf(subject),
    ...nearAncestorsOf(subject, Infinity),
  ]);
  const boxes = [...near].filter((box) => overflowOf(box) !== "shows");
  const wide = partialOf(subject)?.amount.includes("columns")
    ? boxes.filter((box) => box.scrollWidth > box.clientWidth + 2)
    : [];
  const across = wide.find((box) => ["auto", "scroll"].includes(styleOf(box).overflowX)) ?? wide[0];
  return [scrollerOfRows(subject, boxes), across];
}

/**
 * @param {Element} subject
 * @param {Element[]} boxes Those in it and around it that hide their overflow.
 */
function scrollerOfRows(subject, boxes) {
  const isInside = (/** @type {Element} */ element) => unclobbered(subject).contains(element);
  const isOwnItem = (/** @type {Element} */ item) => isInside(item) || unclobbered(item).contains(subject);
  const virtual = boxes.find((box) => virtualListIn(box)?.items.some(isOwnItem));
  if (virtual) return virtual;
  if (frameworkOf(subject).some(spacedListIn)) return boxes.find(scrolls) ?? document.scrollingElement ?? undefined;
  // A box that is there for the rows may load more at its end.
  const own = boxes.find((box) => scrolls(box) && (isInside(box) || boxOf(subject).height > 0.8 * box.scrollHeight));
  if (own || !/rows|items/.test(partialOf(subject)?.amount ?? "")) return own;
  return boxes.find((box) => (isInside(box) ? box.scrollHeight > box.clientHeight + 2 : scrolls(box)));
}

/**
 * @param {Element} subject
 * @returns {DrawnRow[]}
 */
function drawnRowsOf(subject) {
  const rows = rowsOf(subject);
  if (rows.length > 0) return spanning([...(rows.some(isHeaderRow) ? [] : headerRowsBeside(subject)), ...rows]);
  if (unclobbered(subject).matches(TABLE_SELECTOR)) return [];
  return [...spanning(partialOf(subject) ? headerRowsBeside(subject) : []), ...drawnItemsOf(subject)];
}

/**
 * Each cell is put in all the columns and rows that it spans.
 * @param {Element[]} rows
 * @returns {DrawnRow[]}
 */
function spanning(rows) {
  /** The cells that span down from rows above. @type {Map<number, { text: string, rows: number }>} */
  const spans = new Map();
  return rows
    .map((row, order, all) => {
      if (row.parentElement !== all[order - 1]?.parentElement) spans.clear();
      /** @type {Map<number, string>} */
      const cells = new Map();
      for (const [column, span] of spans) if (span.rows-- > 0) cells.set(column, span.text);
      let column = 1;
      for (const cell of cellsOf(row)) {
        while (cells.has(column)) column++;
        column = countIn(cell, "aria-colindex") ?? column;
        // The icons in a header only say how to sort.
        const title = isHeaderRow(row) && cell instanceof HTMLElement && viewText(cell.innerText);
        const text = title || shownTextOf(cell) || (attributeOf(cell, "aria-label") ?? "");
        const [width, height] = ["col", "row"].map(
          (way) => countIn(cell, `aria-${way}span`) ?? countIn(cell, `${way}span`) ?? 1,
        );
        for (const end = column + Math.min(width, WIDEST_SPAN); column < end; column++) {
          cells.set(column, text);
          spans.set(column, { text, rows: attributeOf(cell, "rowspan") === "0" ? Infinity : height - 1 });
        }
      }
      const { top, bottom } = boxOf(boxOf(row).height > 0 ? row : cellsOf(row)[0]);
      return { index: countIn(row, "aria-rowindex"), top, bottom, isHeader: isHeaderRow(row), cells };
    })
    .filter(({ cells, top, bottom }) => cells.size > 0 && (cells.values().some(Boolean) || bottom - top < 200));
}

/** A header that stays in view is often a table of its own. @param {Element} table */
function headerRowsBeside(table) {
  for (const above of nearAncestorsOf(table, 6)) {
    const others = [...unclobbered(above).querySelectorAll(TABLE_SELECTOR)].filter((other) => other !== table);
    if (others.length > 0) return others.length === 1 && rowsOf(others[0]).every(isHeaderRow) ? rowsOf(others[0]) : [];
  }
  return [];
}

/**
 * The parts of an item that lie side by side are its columns.
 * @param {Element} list
 * @returns {DrawnRow[]}
 */
function drawnItemsOf(list) {
  const stating = [...unclobbered(list).querySelectorAll("[aria-posinset]")];
  const isSet = stating.length > 0 && unclobbered(list).querySelector("[aria-level]") === null;
  return (isSet ? stating : itemsIn(list)).map((item) => {
    let row = item;
    while (row.childNodes.length === 1 && row.firstElementChild) row = row.firstElementChild;
    const hasOwnText = [...row.childNodes].some((node) => node instanceof Text && node.data.trim());
    const parts = hasOwnText || row.childElementCount < 2 ? [item] : [...row.children];
    const { top, bottom } = boxOf(item);
    const cells = new Map(parts.map((part, place) => [place + 1, shownTextOf(part)]));
    return { index: isSet ? countIn(item, "aria-posinset") : undefined, top, bottom, isHeader: false, cells };
  });
}

/**
 * Headers above one another are joined, and each name is made to differ from the others.
 * @param {number[]} places
 * @param {Map<number, string>[]} headers
 */
function namesOfColumns(places, headers) {
  const taken = new Set();
  return places.map((place, index) => {
    const given = [...new Set(headers.map((cells) => cells.get(place)).filter(Boolean))].join(" / ");
    const name = given || (places.length === 1 ? "text" : `column ${index + 1}`);
    let unique = name;
    for (let count = 2; taken.has(unique); count++) unique = `${name} ${count}`;
    taken.add(unique);
    return unique;
  });
}
