// A routine works a control as a person would: it looks, asks the driver for one real input, and looks again.
// It is a generator of steps, which `ops/src/page/routine.rs` carries out.

import { Failure, unclobbered } from "../dom.js";
import { adopt, nodeById } from "../nodes.js";
import { obstacleInSight } from "./aim.js";
import { nextChange, pollUntil } from "./waiting.js";

/** @import { Engine, NodeId, Problem, Reply, RoutineStep } from "../protocol.d.ts" */
/**
 * Each `yield` gives whether the input was sent.
 * @template [Result=void]
 * @typedef {AsyncGenerator<RoutineStep, Result, boolean>} Routine
 */

/** How long a page gets to show the effect of one input. */
export const RESPONSE_MS = 1000;

/** @type {Routine<unknown> | undefined} The driver runs one at a time, and may drop it at any step. */
let runningRoutine;
let routineDeadline = Infinity;
/** @type {{ id: NodeId, isRight: () => boolean } | undefined} The driver releases the id once it has clicked, or given up. */
let partToClick;

/**
 * @param {Routine<unknown>} routine
 * @param {() => boolean} [isSecret]
 * @returns {Promise<Reply>}
 */
export async function startRoutine(routine, isSecret) {
  runningRoutine = routine;
  const step = await nextStep({ wasSent: true, timeLeft: Infinity });
  return "failed" in step ? step : { done: { step, isSecret: isSecret?.() } };
}

/**
 * For an operation that needed no input.
 * @param {unknown} result
 * @param {boolean} [isSecret]
 * @returns {Reply}
 */
export function finishedRoutine(result, isSecret) {
  return { done: { step: { done: result }, isSecret } };
}

/** @type {Engine["nextStep"]} */
export async function nextStep({ wasSent, timeLeft }) {
  routineDeadline = performance.now() + timeLeft;
  try {
    const step = await /** @type {Routine<unknown>} */ (runningRoutine).next(wasSent);
    return step.done ? { done: step.value ?? null } : step.value;
  } catch (error) {
    if (error instanceof Failure) return { failed: error.toProblem() };
    throw error;
  }
}

/** Until the call times out, in milliseconds. */
export function routineTimeLeft() {
  return routineDeadline - performance.now();
}

/**
 * @param {string} chord
 * @param {boolean} [mayBeLast] Whether the work is done if the page answers by leaving, or with a dialog.
 * @returns {RoutineStep}
 */
export function pressing(chord, mayBeLast = false) {
  return { send: { input: { keys: { press: { chord } } }, mayBeLast } };
}

/** Key by key. @param {string} text @returns {RoutineStep} */
export function typing(text, mayBeLast = false) {
  return { send: { input: { keys: { type: { text } } }, mayBeLast } };
}

/** All at once. @param {string} text @returns {RoutineStep} */
export function inserting(text) {
  return { send: { input: { keys: { insertText: text } }, mayBeLast: false } };
}

/** The value of a fill, which the driver has already. @returns {RoutineStep} */
export function insertingValue() {
  return { send: { input: "insertValue", mayBeLast: true } };
}

/**
 * Says whether the element was clicked. A list may meanwhile remove it, or reuse it for another item.
 * @param {Element} element
 * @param {{ mayBeLast?: boolean, isRight?: () => boolean }} options
 * @returns {Routine<boolean>}
 */
export async function* clickPart(element, { mayBeLast = false, isRight = () => true } = {}) {
  partToClick = { id: adopt(element), isRight };
  const wasSent = yield { send: { input: { click: partToClick.id }, mayBeLast } };
  if (wasSent) return true;
  // Each attempt scrolls, and a virtual list ignores the pointer until its scrolling has ended.
  await nextChange();
  await soon(() => !unclobbered(element).isConnected || !obstacleInSight(element, { attempt: 0 }));
  return false;
}

/** @param {Node} node */
export function routineClickOn(node) {
  return partToClick && nodeById(partToClick.id) === node ? partToClick : undefined;
}

/**
 * Lets the driver know what is being waited for, in case time runs out.
 * @param {Problem} problem
 * @returns {Routine}
 */
export async function* waitingFor(problem) {
  await nextChange();
  yield { waiting: problem };
}

/**
 * Gives the first truthy answer, or the last one.
 * @template T
 * @param {() => T} look
 */
export async function soon(look, milliseconds = RESPONSE_MS) {
  const routine = runningRoutine;
  const found = await pollUntil(look, milliseconds);
  // A routine that was dropped must not take the focus from the next.
  if (routine !== runningRoutine) throw new Failure("wrong-state", "was left for another action");
  return found;
}
