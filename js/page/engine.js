// The page engine's face to the driver. It lives in an isolated world of each frame.

import { endDrag, hasDestinationLeft, holdPress, restDrag } from "./actions/drag.js";
import { changesDrawn, noteChange } from "./actions/drawing.js";
import { expectFiles, stopExpectingFiles } from "./actions/file-input.js";
import { aimThroughFrame, frameOwnerById, matrixOfFrame, wakeLazyFrame } from "./actions/frames.js";
import { installGuard, takeVerdict } from "./actions/guard.js";
import { MISSING_PROBLEM, matchesOf, singleMatch, stepsBeforeFrame } from "./actions/matches.js";
import { performOperation } from "./actions/operations.js";
import { recheck } from "./actions/recheck.js";
import { elementFor, wrongElement } from "./actions/targets.js";
import {
  hasSetTimers,
  noteAction,
  typingSettled,
  typingSettledForSpace,
  listenForTyping,
  waitOutTimers,
} from "./actions/timers.js";
import { receivedKeys } from "./actions/received-keys.js";
import { nextStep } from "./actions/routine.js";
import { activeWaits, nextChange, waitWhileBlocked } from "./actions/waiting.js";
import { focusIsSecret, isSecretField, secretAtFocus } from "./aria/secrets.js";
import { Failure, tagOf, withCaches } from "./dom.js";
import { adopt, announce, nodeById, release } from "./nodes.js";
import { watchPermissions } from "./permissions.js";
import { inPieces } from "./pieces.js";
import { watchPrinting } from "./printing.js";
import { locatedAt, locatedOf } from "./record/located.js";
import { watchForms } from "./refused-forms.js";
import { explainMissing } from "./selectors/explain.js";
import { drawLabels, elementsAt, pointedAt } from "./view/labels.js";
import { noteFoundBy, staleRefIn } from "./view/refs.js";
import { learnInternals } from "./view/internals.js";
import { comeToRest, noteLook } from "./view/rest.js";
import { learnListeners, learnRoots, takeSuspects } from "./view/unseen.js";
import { watchUse } from "./view/watch.js";

/** @import { Call, Engine, Operation, Reply } from "./protocol.d.ts" */

/** @type {Operation["op"][]} */
const ACTING_OPERATIONS = [
  "aim",
  "fill",
  "focus",
  "blur",
  "selectText",
  "selectStretch",
  "selectOption",
  "setFiles",
  "activate",
  "drop",
];

/** Call before each action, since `document.open()` takes the window's listeners away. */
function watchBrowser() {
  watchForms();
  watchPrinting();
  watchPermissions();
}

/**
 * A stale ref matches nothing, and waiting would not fix that.
 * @param {Call} call
 * @returns {Reply | Promise<Reply>}
 */
function runUnlessStale(call) {
  const reply = runCall(call);
  const stale = "notReady" in reply && staleRefIn(call.steps);
  return stale ? { failed: stale } : reply;
}

/**
 * @param {Call} call
 * @returns {Reply | Promise<Reply>}
 */
function runCall({ steps, strict, operation, describes }) {
  const ownSteps = stepsBeforeFrame(steps);
  const matches = matchesOf(ownSteps);
  if (ownSteps.length === steps.length) {
    if (ACTING_OPERATIONS.includes(operation.op)) {
      noteChange();
      noteAction();
      watchBrowser();
    }
    if (operation.op === "view" || operation.op === "content") noteLook();
    if (operation.op === "aim") noteFoundBy(matches[0], steps);
    if (describes && matches.length > 0)
      return withLocated(matches[0], steps, () => performOperation(operation, matches, strict));
    return performOperation(operation, matches, strict);
  }

  const match = singleMatch(matches, strict);
  if (!match)
    return operation.op === "expect" ? performOperation(operation, [], strict) : { notReady: MISSING_PROBLEM };
  const owner = elementFor(match);
  if (!["iframe", "frame", "object", "embed"].includes(tagOf(owner)))
    throw wrongElement(owner, "An <iframe> was expected");
  wakeLazyFrame(owner);
  return { enterFrame: { node: adopt(owner), consumed: ownSteps.length + 1 } };
}

/**
 * The element is described first, since the operation may change or remove it.
 * @param {Node} node
 * @param {Call["steps"]} steps
 * @param {() => Reply | Promise<Reply>} perform
 */
function withLocated(node, steps, perform) {
  const located = withCaches(() => locatedOf(elementFor(node), /"kind":"(ref|node)"/.test(JSON.stringify(steps))));
  /** @type {(reply: Reply) => Reply} */
  const add = (reply) => ("done" in reply ? { located: [located, reply.done ?? null] } : reply);
  const reply = perform();
  return reply instanceof Promise ? reply.then(add) : add(reply);
}

/**
 * @template T
 * @param {() => Reply<T> | Promise<Reply<T>>} work
 * @returns {Reply<T> | Promise<Reply<T>>}
 */
function replyOf(work) {
  try {
    const reply = work();
    return reply instanceof Promise ? reply.catch(failedReply) : reply;
  } catch (error) {
    return failedReply(error);
  }
}

/** @param {unknown} error */
function failedReply(error) {
  if (error instanceof Failure) return { failed: error.toProblem() };
  throw error;
}

/** @type {Engine<Node>} */
const pageEngine = {
  answer(method, argument, key) {
    const reply = Reflect.get(pageEngine, method)(argument);
    const text = (/** @type {unknown} */ value) => inPieces(JSON.stringify(value ?? null), key);
    return reply instanceof Promise ? reply.then(text) : text(reply);
  },
  run: (call) => replyOf(() => runUnlessStale(call)),
  changed: () => nextChange(),
  wait: waitWhileBlocked,
  stopWaiting: (id) => activeWaits.delete(id),
  async explain(blocked) {
    const { code, message, hint } = (blocked.problem.code !== "moving" && (await recheck(blocked))) || blocked.problem;
    const more = code === "missing" && withCaches(() => explainMissing(stepsBeforeFrame(blocked.steps)));
    return { code, message: more ? `${message}. ${more}` : message, hint };
  },
  frameMatrix(owner) {
    const { a, b, c, d, e, f } = matrixOfFrame(frameOwnerById(owner));
    return [a, b, c, d, e, f];
  },
  aimThrough: (call) => replyOf(() => aimThroughFrame(call)),
  verdict: takeVerdict,
  expectFiles,
  stopExpectingFiles,
  receivedKeys,
  nextStep,
  holdPress,
  restDrag,
  hasDestinationLeft,
  endDrag,
  typingSettled,
  typingSettledForSpace,
  focusIsSecret,
  isSecretField,
  secretAtFocus,
  element: nodeById,
  adopt,
  release,
  releaseAll: (nodes) => nodes.forEach(release),
  announce,
  takeSuspects,
  learnRoots,
  learnClickListeners: (nodes) => learnListeners(nodes, "click"),
  learnPressListeners: (nodes) => learnListeners(nodes, "press"),
  learnDragListeners: (nodes) => learnListeners(nodes, "drag"),
  learnInternals,
  drawLabels,
  changesDrawn,
  hasSetTimers,
  waitOutTimers,
  comeToRest,
  elementsAt,
  pointedAt,
  locatedAt,
  locatedNode: (node) => locatedOf(elementFor(nodeById(node) ?? document), true),
};

installGuard();
listenForTyping();
watchUse(window);
watchBrowser();
Object.assign(globalThis, { engine: pageEngine });
