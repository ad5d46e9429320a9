// One cell with its code, steps and outcome, in a running session or a past one.

import { duration, fill, lastPart, make, printable } from "./dom.js";
import { highlighted, problemOf } from "./steps.js";

/** @import { CellEnd, CellStart } from "./protocol.d.ts" */

export const MOST_STEPS = 2000;
const MOST_OUTPUT = 200_000;
/** Longer code starts folded. */
const UNFOLDED_LINES = 12;

export class Card {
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

/** @param {HTMLElement} parent @param {HTMLElement} item @param {number} most */
export function append(parent, item, most) {
  parent.append(item);
  if (parent.childElementCount <= most) return;
  parent.firstElementChild?.remove();
  parent.firstElementChild?.replaceWith(make("li", "step note", "Earlier entries are only in the journal's file."));
}
