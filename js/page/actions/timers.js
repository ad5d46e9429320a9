// Whether the page has answered our actions by setting a timer, and whether that may still lead to anything.

import { focusedElement } from "../aria/secrets.js";
import { unclobbered } from "../dom.js";
import { TIMERS_QUESTION } from "../timer-lengths.js";
import {
  countPageTimers,
  dueTimersRun,
  isAnimating,
  nextFrameOrGiveUp,
  othersTimers,
  pageScheduling,
  pauseFor,
  tasksRun,
} from "./clock.js";
import { isEditorInput } from "./surface.js";

/** @import { Engine } from "../protocol.d.ts" */

/** Actions that come closer than this are one chain. `ops/src/tab/effects.rs` has the same value. */
const DEBOUNCE_MS = 2100;

/** How long a timer is given that may hold back what was typed. It is `TIMER_BEFORE_LEAVING` in that file. */
export const SHORT_TIMER_MS = 550;
/** The page must be idle at this many looks in a row, since a timer may have begun work on storage or a key. */
const IDLE_LOOKS = 5;
const LOOK_INTERVAL_MS = 20;
const KEYS_THAT_END_TYPING = ["Enter", "Escape", "Tab"];

/** @type {{ at: number, timersBefore: number } | undefined} */
let lastTyping;
let lastActionAt = -Infinity;
let timersBeforeChain = 0;

/** Call before the page receives an action. */
export function noteAction() {
  const now = performance.now();
  if (now - lastActionAt > DEBOUNCE_MS) timersBeforeChain = countPageTimers();
  lastActionAt = now;
  // `document.open()` removes listeners.
  listenForTyping();
}

export function listenForTyping() {
  for (const type of ["keydown", "beforeinput"]) addEventListener(type, noteEditingEvent, true);
}

/** @param {EventTarget | null} target */
function takesText(target) {
  return target instanceof Element && (unclobbered(target).matches(":read-write") || isEditorInput(target));
}

/** @param {Event} event */
function noteEditingEvent(event) {
  const [target] = event.composedPath();
  if (event.isTrusted && takesText(target) && !KEYS_THAT_END_TYPING.includes(Reflect.get(event, "key"))) noteTyping();
}

/** Call before the page's handlers run. */
export function noteTyping() {
  const at = performance.now();
  const goesOn = lastTyping && at - lastTyping.at < SHORT_TIMER_MS;
  lastTyping = { at, timersBefore: goesOn && lastTyping ? lastTyping.timersBefore : countPageTimers() };
}

/**
 * Editors and forms often copy what was typed only after a pause, and no person submits sooner than that.
 * @type {Engine["typingSettled"]}
 */
export async function typingSettled() {
  const typed = lastTyping;
  if (!typed) return;
  const left = () => typed.at + SHORT_TIMER_MS - performance.now();
  // An editor may set its timer only once it has drawn the text.
  if (left() > 0 && !(focusedElement() instanceof HTMLInputElement)) await tasksRun();
  if (countPageTimers() !== typed.timersBefore && left() > -SHORT_TIMER_MS) {
    await waitOutTimers(left());
    await tasksRun();
  }
  if (lastTyping === typed) lastTyping = undefined;
}

/** Space presses a button, and in a field is only more typing. @type {Engine["typingSettledForSpace"]} */
export async function typingSettledForSpace() {
  if (!(unclobbered(document).hasFocus() && takesText(focusedElement()))) await typingSettled();
}

/** What `countPageTimers` gave as the last actions began. */
export function timersBeforeActions() {
  return timersBeforeChain;
}

/** Answers once the page has run the tasks, the frame and the timers that are due. */
export async function hasSetTimers() {
  await pauseFor(0);
  if (pageScheduling().frameAt >= lastActionAt) await nextFrameOrGiveUp();
  if (countPageTimers() === timersBeforeChain) return false;
  await dueTimersRun();
  return true;
}

/**
 * Ends early only if the page is known to be idle: no timer of any age is due in time, and nothing moves.
 * @type {Engine["waitOutTimers"]}
 */
export async function waitOutTimers(milliseconds) {
  const end = performance.now() + milliseconds;
  for (let idleLooks = 0; idleLooks < IDLE_LOOKS && performance.now() < end;) {
    const [start, timersBefore] = [performance.now(), othersTimers()];
    await pauseFor(Math.min(LOOK_INTERVAL_MS, end - start));
    await dueTimersRun();
    const detail = `${timersBefore} ${end - performance.now()}`;
    const hasNoneDue = !dispatchEvent(new CustomEvent(TIMERS_QUESTION, { detail, cancelable: true }));
    const isIdle = hasNoneDue && othersTimers() === timersBefore && pageScheduling().frameAt < start && !isAnimating();
    idleLooks = isIdle ? idleLooks + 1 : 0;
  }
}
