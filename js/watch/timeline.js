// The session's cells in order, each with what it did.

import { Card, MOST_STEPS, append } from "./card.js";
import { byId } from "./dom.js";
import { stepOf } from "./steps.js";

/** @import { Entry } from "./protocol.d.ts" */

/** The oldest beyond these go, so that a view can stay open for days. */
const MOST_CELLS = 2000;
const NEAR_THE_END_PX = 60;

const [pane, list] = [byId("timeline"), byId("cells")];

/** @type {Map<number, Card>} */
const cards = new Map();
/** A journal that is read while its session runs has some of the entries that the session also tells. */
const seen = new Set();
let isAtEnd = true;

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
