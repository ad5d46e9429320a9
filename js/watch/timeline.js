// The session's cells in order, each with what it did. A journal's lines and a session's events are shown alike.

import { byId, duration, fill, lastPart, make, printable } from "./dom.js";
import { highlighted, problemOf, stepOf } from "./steps.js";

/** @import { CellEnd, CellStart, Entry } from "./protocol.d.ts" */

/** The oldest beyond these go, so that a view can stay open for days. */
const MOST_CELLS = 2000;
const MOST_STEPS = 2000;
const MOST_OUTPUT = 200_000;
/** Longer code starts folded. */
const UNFOLDED_LINES = 12;
const NEAR_THE_END_PX = 60;

const [pane, list] = [byId("timeline"), byId("cells")];

/** @type {Map<number, Card>} */
const cards = new Map();
/** A journal that is read while its session runs has some of the entries that the session also tells. */
const seen = new Set();
let isAtEnd = true;

class Card {
  heading = make("h2", "");
  verdict = make("span", "verdict");
  code = make("div", "code");
  steps = make("ol", "steps");
  element = make("li", "cell", make("header", "", this.heading, this.verdict), this.code, this.steps);
  hasOutput = false;
  hasEnded = false;

  /** @param {number} number */
  constructor(number) {
    this.number = number;
    this.element.dataset.outcome = "unfinished";
    this.describe({ code: "" });
  }

  /** @param {CellStart} cell */
  describe({ title, file, code }) {
    const name = title || (file && lastPart(file));
    fill(this.heading, make("span", "number", `Cell ${this.number}`), name && ` ${name}`);
    const [text, wasUnfolded] = [code.trim(), this.code.querySelector("details")?.open];
    const lines = text.split("\n").length;
    const whole = text && make("pre", "", ...highlighted(text));
    if (lines <= UNFOLDED_LINES) return void fill(this.code, whole);
    const start = make("pre", "start", ...highlighted(text.split("\n", UNFOLDED_LINES / 2).join("\n")));
    const fold = make("details", "", make("summary", "", `All ${lines} lines`), whole);
    fill(this.code, start, Object.assign(fold, { open: wasUnfolded }));
  }

  /** @param {string} stream @param {string} text */
  print(stream, text) {
    this.hasOutput = true;
    const last = this.steps.lastElementChild?.querySelector(`pre.${CSS.escape(stream)}`);
    const block = last ?? Object.assign(make("pre", stream), { tabIndex: 0 });
    const whole = block.textContent + printable(text);
    block.textContent = whole.length > MOST_OUTPUT ? `…${whole.slice(-MOST_OUTPUT)}` : whole;
    if (!last) append(this.steps, make("li", "output", block), MOST_STEPS);
    else block.scrollTop = block.scrollHeight;
  }

  /** @param {CellEnd} cell */
  end(cell) {
    this.describe(cell);
    if (!this.hasOutput && cell.output) this.print("text", cell.output);
    this.hasEnded = true;
    this.element.dataset.outcome = cell.outcome;
    fill(this.verdict, `${cell.outcome === "done" ? "Done in" : "Failed after"} ${duration(cell.ms)}`);
    if (cell.error) this.element.append(problemOf(cell.error));
  }
}

/** Shows these in place of all else. @param {Entry[]} entries */
export function showEntries(entries) {
  const { scrollTop } = pane;
  cards.clear();
  seen.clear();
  list.replaceChildren();
  byId("no-cells").hidden = false;
  entries.forEach(addEntry);
  pane.scrollTop = isAtEnd ? pane.scrollHeight : scrollTop;
}

/** @param {Entry} entry */
export function addEntry(entry) {
  if (entry.type === "session" || !isNew(entry)) return;
  const number = entry.cell ?? 0;
  const isOver = cards.get(number)?.hasEnded ?? number === 0;
  if (entry.type === "cell") return cardOf(number).end(entry);
  if (entry.type === "output") return cardOf(number).print(entry.stream, entry.text);
  if (entry.type === "cell-started") {
    if (isOver) return;
    cardOf(number).describe(entry);
    cardOf(number).element.dataset.outcome = "running";
    return;
  }
  const step = stepOf(entry);
  if (step && isOver) append(list, step, MOST_CELLS);
  else if (step) append(cardOf(number).steps, step, MOST_STEPS);
}

/** @param {Entry} entry */
function isNew(entry) {
  if (!["cell", "action", "decision"].includes(entry.type)) return true;
  const key = [entry.type, entry.time, "ms" in entry ? entry.ms : "reason" in entry && entry.reason].join();
  return !seen.has(key) && Boolean(seen.add(key));
}

/** @param {number} number */
function cardOf(number) {
  const card = cards.get(number) ?? new Card(number);
  if (!cards.has(number)) append(list, card.element, MOST_CELLS);
  cards.set(number, card).delete(number - MOST_CELLS);
  byId("no-cells").hidden = true;
  return card;
}

/** @param {HTMLElement} parent @param {HTMLElement} item @param {number} most */
function append(parent, item, most) {
  parent.append(item);
  if (parent.childElementCount <= most) return;
  parent.firstElementChild?.remove();
  parent.firstElementChild?.replaceWith(make("li", "step note", "Earlier entries are only in the journal's file."));
}

let lastScrollTop = 0;
pane.addEventListener("scroll", () => {
  const isNear = pane.scrollHeight - pane.scrollTop - pane.clientHeight < NEAR_THE_END_PX;
  // The list may have grown since the last scroll to its end, so only a move upwards lets go of it.
  isAtEnd = isNear || (isAtEnd && pane.scrollTop >= lastScrollTop);
  lastScrollTop = pane.scrollTop;
});
const keepAtEnd = new ResizeObserver(() => {
  if (isAtEnd && !byId("stage").hidden) pane.scrollTop = pane.scrollHeight;
});
[list, pane, byId("underway")].forEach((element) => keepAtEnd.observe(element));
