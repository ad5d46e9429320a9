// A past run's cells, in which each step can be chosen.

import { Card } from "../card.js";
import { make } from "../dom.js";
import { stepOf } from "../steps.js";

/** @import { Replay } from "./protocol.d.ts" */

export class Cells {
  element = make("ol", "");
  /** By step. @type {HTMLElement[]} */
  rows = [];
  /** @type {HTMLElement | undefined} */
  marked;

  /** @param {Replay} replay @param {(place: number) => void} choose */
  constructor({ entries, steps, shots }, choose) {
    const places = new Map(steps.map((step, place) => [step.entry, place]));
    /** @type {Map<number, Card>} */
    const cards = new Map();
    const cardOf = (/** @type {number} */ number) => {
      const card = cards.get(number) ?? new Card(number);
      if (!cards.has(number)) this.element.append(card.element);
      return cards.set(number, card) && card;
    };
    entries.forEach((entry, index) => {
      const number = entry.cell ?? 0;
      if (entry.type === "cell-started") return cardOf(number).describe(entry);
      if (entry.type === "cell") cardOf(number).end(entry);
      /** @type {HTMLElement | null | undefined} */
      const row = entry.type === "cell" ? cardOf(number).element.querySelector(".problem") : stepOf(entry);
      if (!row) return;
      const isBetweenCells = cards.get(number)?.hasEnded ?? number === 0;
      if (entry.type !== "cell") (isBetweenCells ? this.element : cardOf(number).steps).append(row);
      const place = places.get(index);
      if (place === undefined) return;
      this.rows[place] = row;
      if (shots.length === 0) return;
      row.classList.add("choosable");
      row.tabIndex = 0;
      row.addEventListener("click", () => choose(place));
      row.onkeydown = ({ key }) => void (key === "Enter" && choose(place));
    });
    if (cards.size === 0) this.element.append(make("li", "empty", "No cell ran."));
  }

  /** @param {number} place */
  mark(place) {
    if (this.marked) this.marked.ariaCurrent = null;
    this.marked = this.rows[place];
    if (!this.marked) return;
    this.marked.ariaCurrent = "step";
    this.marked.scrollIntoView({ block: "nearest" });
  }
}
