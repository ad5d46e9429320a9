// The browser answers a run of like questions much faster than a mixture. So while a walk reads one element after
// another, its usual questions are asked of those that follow, a question at a time. The answers wait in the caches.

import { rootOf } from "../dom.js";

const FEWEST_AHEAD = 50;
const MOST_AHEAD = 1000;

export class ReadAhead {
  /** How many were read since one was passed over. Going no further ahead than that bounds the waste. */
  #streak = 0;
  /** @type {Set<Node>} */
  #asked = new Set();
  #ask;

  /** @param {(elements: Element[]) => void} ask */
  constructor(ask) {
    this.#ask = ask;
  }

  /** @param {Element} element */
  noteRead(element) {
    if (++this.#streak >= FEWEST_AHEAD && !this.#asked.has(element)) this.#ask(this.#takeFrom(element));
  }

  notePassed() {
    this.#streak = 0;
  }

  /** @param {Element} first */
  #takeFrom(first) {
    const walker = document.createTreeWalker(rootOf(first), NodeFilter.SHOW_ELEMENT);
    walker.currentNode = first;
    const [taken, most] = [[first], Math.min(this.#streak, MOST_AHEAD)];
    for (let next; taken.length < most && (next = walker.nextNode()) && !this.#asked.has(next);) {
      this.#asked.add(next);
      taken.push(/** @type {Element} */ (next));
    }
    return taken;
  }
}
