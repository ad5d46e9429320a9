// Checks where a gesture really lands, since the page may have changed after the aim, and swallows one that misses.

import { PRESS_EVENTS, listenToPresses } from "../first-listeners.js";
import { pauseActivityWatch, watchActivity } from "./activity.js";

/** @import { Engine, Gesture, Point, Problem } from "../protocol.d.ts" */

/**
 * @typedef {object} Guard
 * @property {Gesture} gesture
 * @property {(path: Element[], point: Point) => Problem | undefined} judge What is wrong with an event that went there.
 * @property {(path: Element[]) => boolean} [hasSlipped] Whether a release there costs the element its click.
 * @property {boolean} [trial] Even a hit is kept from the page.
 */

/** After this long the guard swallows nothing: the driver may have gone, and a press may be a person's. */
const GUARD_LIFE_MS = 2000;

/** @type {Guard & { lapsesAt: number, verdict: ReturnType<Engine["verdict"]>, swallowing: boolean } | undefined} */
let armedGuard;

export function installGuard() {
  Reflect.set(globalThis, Symbol.for("guard"), guardPress);
  // A document that was there before the tab was attached to has no first listeners.
  listenForGestures();
  navigation.addEventListener("navigate", ({ downloadRequest }) => {
    if (downloadRequest !== null && armedGuard?.verdict === "hit") armedGuard.verdict = "download";
  });
  // `document.open()` removes every listener. A page's call is noticed when the root element is replaced. A call from
  // this world, as in `setContent`, restores the listeners before any written script runs.
  new MutationObserver(listenForGestures).observe(document, { childList: true });
  const { open } = Document.prototype;
  Reflect.set(document, "open", () => {
    const opened = Reflect.apply(open, document, []);
    listenForGestures();
    return opened;
  });
}

/** @param {Guard} guard */
export function armGuard(guard) {
  listenForGestures();
  armedGuard = { ...guard, lapsesAt: performance.now() + GUARD_LIFE_MS, verdict: "unseen", swallowing: false };
  if (guard.gesture === "hover") addEventListener("pointermove", judgeHover, true);
}

/** @type {Engine["verdict"]} */
export function takeVerdict() {
  if (!armedGuard) return "unseen";
  const { verdict } = armedGuard;
  armedGuard = undefined;
  removeEventListener("pointermove", judgeHover, true);
  watchActivity();
  return verdict;
}

function listenForGestures() {
  listenToPresses(guardPress);
}

/**
 * Moves are never swallowed: the pointer may cross other elements on its way. Where it ends is what counts.
 * @param {PointerEvent} event
 */
function judgeHover(event) {
  if (armedGuard?.gesture !== "hover" || !event.isTrusted) return;
  const problem = judgeEvent(armedGuard, event);
  armedGuard.verdict = problem ? { swallowed: problem } : "hit";
}

/** @param {Event} event */
function guardPress(event) {
  const guard = armedGuard;
  if (!guard || guard.gesture === "hover" || !event.isTrusted) return;
  if (event instanceof MouseEvent && PRESS_EVENTS.includes(event.type)) {
    const lapsed = event.timeStamp > guard.lapsesAt;
    if (guard.verdict === "unseen") {
      const problem = judgeEvent(guard, event);
      if (!problem) guard.verdict = "hit";
      else if (!lapsed) guard.verdict = { swallowed: problem };
      guard.swallowing = !lapsed && (problem !== undefined || guard.trial === true);
      pauseActivityWatch();
    } else if (lapsed && guard.swallowing && event.type === "pointerdown") {
      // The page sees this press, so "swallowed" would no longer be true.
      Object.assign(guard, { verdict: "unseen", swallowing: false });
    }
  }
  if (event.type === "pointerup" && guard.verdict === "hit" && guard.hasSlipped?.(pathOf(event)))
    guard.verdict = "slipped";
  // A click that comes from the keyboard has `detail` 0, and is let through.
  if (!guard.swallowing || (event instanceof MouseEvent && event.type === "click" && event.detail === 0)) return;
  event.stopImmediatePropagation();
  // Cancelling `pointerdown` would suppress the `mousedown` whose default, moving the focus, must be cancelled too.
  if (event.type !== "pointerdown" && event.type !== "touchstart") event.preventDefault();
}

/**
 * @param {Guard} guard
 * @param {MouseEvent} event
 */
function judgeEvent(guard, event) {
  return guard.judge(pathOf(event), { x: event.clientX, y: event.clientY });
}

/** @param {Event} event */
function pathOf(event) {
  return event.composedPath().filter((target) => target instanceof Element);
}
