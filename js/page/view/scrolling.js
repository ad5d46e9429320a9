// Scrolls through content that is drawn only near the view, to read all of it.

import { nextFrameOrGiveUp, pauseFor } from "../actions/clock.js";
import { Failure, unclobbered } from "../dom.js";
import { nodeById } from "../nodes.js";
import { boxOf, nearAncestorsOf, overflowOf } from "./layout.js";

/** @import { NodeId } from "../protocol.d.ts" */

/**
 * @typedef {object} Scrolling How many pixels lie on either side of the view.
 * @property {number} above
 * @property {number} below
 * @property {Element | undefined} scroller None where the page draws a scroll bar of its own and listens for the wheel.
 */

const WIDEST_SCROLL_BAR = 24;
const POLL_MS = 30;

/**
 * The element and those below it, level by level. Scroll boxes and bars lie near the top, so it leaves out long lists.
 * @param {Element} host
 */
export function frameworkOf(host) {
  const found = [host];
  for (const element of found) {
    const { children } = unclobbered(element);
    if (children.length <= 12 && found.length < 150) found.push(...children);
  }
  return found;
}

/**
 * @param {Element} host
 * @returns {Scrolling | undefined}
 */
export function verticalScrollingIn(host) {
  // A scroll bar may lie beside the text, in a box that is no taller.
  const frame = nearAncestorsOf(host, 2).findLast((above) => boxOf(above).height < boxOf(host).height + 4) ?? host;
  const tall = frameworkOf(frame).filter((element) => boxOf(element).height > boxOf(host).height * 0.7);
  const scroller = tall.find((it) => overflowOf(it) === "scrolls" && it.scrollHeight > it.clientHeight + 1);
  if (scroller) {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    return { above: scrollTop, below: scrollHeight - clientHeight - scrollTop, scroller };
  }
  for (const track of tall.filter((element) => boxOf(element).width <= WIDEST_SCROLL_BAR)) {
    const [bar, thumb] = [
      boxOf(track),
      track.childElementCount === 1 ? boxOf(unclobbered(track).children[0]) : undefined,
    ];
    if (!thumb || thumb.height === 0 || thumb.height >= bar.height - 1) continue;
    const scale = bar.height / thumb.height;
    return { above: (thumb.top - bar.top) * scale, below: (bar.bottom - thumb.bottom) * scale, scroller: undefined };
  }
  return undefined;
}

/** @param {Element} scroller */
export function viewOfScroller(scroller) {
  const top = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top + scroller.clientTop;
  return new DOMRect(0, top, 0, scroller.clientHeight);
}

/** One pass over some content, which ends when the driver lets go of the element. */
export class Sweep {
  #held;
  /** @type {Map<Element, [left: number, top: number]>} */
  #starts = new Map();

  /** @param {NodeId} held */
  constructor(held) {
    this.#held = held;
  }

  /**
   * @param {Element} scroller
   * @param {{ left?: number, top?: number }} to
   * @returns {Promise<boolean>} Whether it moved.
   */
  async scroll(scroller, to) {
    const { scrollLeft, scrollTop } = scroller;
    if (!this.#starts.has(scroller)) this.#starts.set(scroller, [scrollLeft, scrollTop]);
    scroller.scrollTo({ ...to, behavior: "instant" });
    if (scroller.scrollLeft === scrollLeft && scroller.scrollTop === scrollTop) return false;
    // A tab that is not shown has no frames, and so no scroll events.
    if (!(await this.frame()))
      (scroller === document.scrollingElement ? document : scroller).dispatchEvent(new Event("scroll"));
    return true;
  }

  frame() {
    if (!nodeById(this.#held)) throw new Failure("detached", "is no longer being read");
    return nextFrameOrGiveUp();
  }

  /**
   * Reads until the reading is ready, or time is up.
   * @template T
   * @param {() => T} read
   * @param {(reading: T) => boolean} isReady
   * @param {number} timeout
   */
  async until(read, isReady, timeout) {
    const start = performance.now();
    for (let reading = read(), tries = 0; ; reading = read()) {
      if (isReady(reading) || (tries > 2 && performance.now() - start > timeout)) return reading;
      if (tries++ > 2) await pauseFor(POLL_MS);
      await this.frame();
    }
  }

  async restore() {
    for (const [scroller, [left, top]] of this.#starts) scroller.scrollTo({ left, top, behavior: "instant" });
    if (this.#starts.size > 0) await nextFrameOrGiveUp().then(nextFrameOrGiveUp);
  }
}
