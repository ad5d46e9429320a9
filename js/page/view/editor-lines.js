// All the lines of an editor or a terminal, by scrolling through it.

import { Failure, withCaches } from "../dom.js";
import { editorOf, isEditedInPlace } from "./editors.js";
import { nearAncestorsOf } from "./layout.js";
import { scrolls } from "./lists.js";
import { verticalScrollingIn, viewOfScroller } from "./scrolling.js";

/** @import { DrawnLine } from "./editors.js" */
/** @import { Sweep } from "./scrolling.js" */

const MOST_EDITOR_LINES = 200_000;
/** After this long with no change, an editor has come to its end. */
const REDRAW_TIMEOUT_MS = 250;
/** What one notch of a wheel reports. Editors differ in how far that takes them. */
const WHEEL_NOTCH = 120;
const PIXELS_PER_NOTCH = 50;

/**
 * @param {Element} field
 * @param {Sweep} sweep
 */
export async function readEditor(field, sweep) {
  const look = () => {
    const editor = withCaches(() => editorOf(field));
    if (!editor) throw new Failure("detached", "was removed while it was being read");
    return editor;
  };
  const { host, partial, value, lines: start } = look();
  if (partial?.reader !== "text") return value.split("\n");
  const scroller = withCaches(() => scrollerOfEditor(field, host));
  const differ = (/** @type {DrawnLine[]} */ one, /** @type {DrawnLine[]} */ other) =>
    JSON.stringify(one) !== JSON.stringify(other);
  const isAround = scroller?.contains(host) === true && host.getBoundingClientRect().height > scroller.clientHeight;
  let lines = start;
  const nudge = (/** @type {Element} */ box) =>
    sweep.scroll(box, { top: box.scrollTop + (box.scrollTop > 0 ? -1 : 1) });
  /** Returns whether the view has changed. @type {(move: () => unknown, isNudge?: boolean) => Promise<boolean>} */
  const after = async (move, isNudge = false) => {
    const before = lines;
    const hasMoved = await move();
    if (hasMoved === false) return false;
    await sweep.frame();
    lines = await sweep.until(
      () => look().lines,
      (now) => differ(now, before),
      REDRAW_TIMEOUT_MS,
    );
    // An editor may take a scroll for the echo of its own, and ignore it.
    if (scroller && !isNudge && !differ(lines, before)) await after(() => nudge(scroller), true);
    return hasMoved === true || differ(lines, before);
  };
  const turn = (/** @type {number} */ notches) => turnWheel(look().parts[0] ?? host, notches);
  const notches = Math.max(1, Math.floor((0.7 * host.clientHeight) / PIXELS_PER_NOTCH));
  const forward = () => {
    if (!scroller) return turn(notches);
    const { bottom } = viewOfScroller(scroller);
    if (isAround && host.getBoundingClientRect().bottom <= bottom) return false;
    const drawnBelow = (lines.at(-1)?.bottom ?? 0) - bottom;
    const step = scroller.clientHeight * 0.7 + Math.min(Math.max(drawnBelow, 0), 3 * scroller.clientHeight);
    return sweep.scroll(scroller, { top: scroller.scrollTop + step });
  };
  const toTop = async () => {
    if (!scroller) while (await after(() => turn(-1000)));
    else if (!isAround) await after(() => sweep.scroll(scroller, { top: 0 }));
    else {
      const top = scroller.scrollTop + host.getBoundingClientRect().top - viewOfScroller(scroller).top;
      await after(() => sweep.scroll(scroller, { top }));
    }
  };

  await toTop();
  const all = [...lines];
  let [steps, stepsToStart] = [0, 0];
  while (all.length < MOST_EDITOR_LINES && (await after(forward))) {
    addLines(all, lines);
    steps++;
    if (lines[0]?.number === undefined ? !differ(lines, start) : lines[0].number <= (start[0].number ?? 0))
      stepsToStart = steps;
  }
  // The wheel has no position to go back to. A terminal that was at its end is there again.
  if (!scroller && stepsToStart < steps && start[0].number !== undefined) {
    await toTop();
    if (stepsToStart > 0) await after(() => turn(notches * stepsToStart));
  }
  return all
    .map(({ text }) => text)
    .join("\n")
    .trimEnd()
    .toWellFormed()
    .split("\n");
}

/**
 * An editor that is as tall as its text scrolls with what is around it.
 * @param {Element} field
 * @param {Element} host
 */
function scrollerOfEditor(field, host) {
  const own = verticalScrollingIn(host)?.scroller;
  if (own || !isEditedInPlace(field)) return own;
  return nearAncestorsOf(host, Infinity).find(scrolls) ?? document.scrollingElement ?? undefined;
}

/**
 * @param {Element} target
 * @param {number} notches
 */
function turnWheel(target, notches) {
  const [deltaY, { x, y }] = [Math.sign(notches) * WHEEL_NOTCH, target.getBoundingClientRect()];
  const init = {
    deltaY: deltaY * Math.abs(notches),
    wheelDeltaY: -deltaY * Math.abs(notches),
    clientX: x + 1,
    clientY: y + 1,
  };
  target.dispatchEvent(new WheelEvent("wheel", { ...init, bubbles: true, cancelable: true, composed: true }));
}

/**
 * Lines with no numbers are matched with those before by their text.
 * @param {DrawnLine[]} all
 * @param {DrawnLine[]} drawn
 */
function addLines(all, drawn) {
  if (drawn.some(({ number }) => number !== undefined)) {
    for (const line of drawn.filter(({ number }) => number !== undefined)) {
      const last = all[all.length - 1];
      const skipped = (line.number ?? 0) - (last.number ?? Infinity) - 1;
      if (skipped > 0) all.push({ ...line, text: `[${skipped} lines are folded, or were not drawn]` });
      // A wrapped line may have been drawn in part.
      if (line.number === last.number && line.text.length > last.text.length) all[all.length - 1] = line;
      else if ((line.number ?? 0) > (last.number ?? 0)) all.push(line);
    }
    return;
  }
  let overlap = Math.min(all.length, drawn.length);
  const fits = () => drawn.slice(0, overlap).every(({ text }, at) => text === all[all.length - overlap + at].text);
  while (overlap > 0 && !fits()) overlap--;
  for (const line of drawn.slice(overlap)) all.push(line);
}
