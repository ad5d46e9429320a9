// Whether a call would meet the same problem again. Nothing here scrolls, focuses or changes the page, since a person
// or another action may be using it.

import { Failure } from "../dom.js";
import { nodeById } from "../nodes.js";
import { staleRefIn } from "../view/refs.js";
import { obstacleInSight } from "./aim.js";
import { MISSING_PROBLEM, matchesOf, singleMatch, stepsBeforeFrame } from "./matches.js";
import { awaitsAbsence, performOperation } from "./operations.js";
import { listControlFor, optionsToSelect } from "./select-option.js";
import { standsStill } from "./stillness.js";
import { elementFor, needsOf, obstacleTo } from "./targets.js";
import { refusesFocus } from "./text-entry.js";

/** @import { Blocked, LastingProblem } from "../protocol.d.ts" */

/**
 * The problem with an up-to-date message, or nothing if it has cleared or become a different one.
 * @param {Blocked} blocked
 */
export async function recheck(blocked) {
  try {
    const found = await problemOf(blocked);
    return found?.code === blocked.problem.code && !staleRefIn(blocked.steps) ? found : undefined;
  } catch (error) {
    // The next attempt reports it.
    if (!(error instanceof Failure)) throw error;
  }
}

/**
 * @param {Blocked} blocked
 * @returns {Promise<LastingProblem | undefined>}
 */
async function problemOf({ steps, strict, operation, problem, owner }) {
  // An element that left during an attempt is looked for again, or is reported, at once.
  if (problem.code === "detached") return undefined;
  const ownSteps = stepsBeforeFrame(steps);
  const matches = matchesOf(ownSteps);
  if (owner) return singleMatch(matches, strict) === nodeById(owner) ? problem : undefined;
  const entersFrame = ownSteps.length < steps.length;
  if (entersFrame && matches.length > 0) return undefined;
  if (operation.op === "expect" || awaitsAbsence(operation)) {
    const reply = await performOperation(operation, matches, strict);
    return "notReady" in reply ? reply.notReady : undefined;
  }

  const node = singleMatch(matches, strict);
  const obstacle = node && obstacleTo(node, needsOf(operation, node));
  if (!node || obstacle) return obstacle ?? MISSING_PROBLEM;
  if (problem.code === "moving") return (await standsStill(elementFor(node))) ? undefined : problem;
  if (problem.code === "missing") return undefined;
  switch (operation.op) {
    case "aim":
      return obstacleInSight(node, operation);
    case "selectOption": {
      const control = listControlFor(node);
      if (!(control instanceof HTMLSelectElement)) return obstacleInSight(control, { attempt: 0 });
      const options = optionsToSelect(control, operation);
      return Array.isArray(options) ? undefined : options;
    }
    case "fill":
    case "focus":
      return problem.code === "wrong-state" && refusesFocus(node) ? problem : undefined;
  }
}
