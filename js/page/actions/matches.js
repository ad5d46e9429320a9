// From a locator's steps to the nodes that an operation works on.

import { Failure, withCaches } from "../dom.js";
import { nodeById } from "../nodes.js";
import { describeMatches } from "../selectors/explain.js";
import { query } from "../selectors/query.js";
import { DETACHED_PROBLEM, elementFor } from "./targets.js";

/** @import { Problem, Step } from "../protocol.d.ts" */

/** @type {Problem} */
export const MISSING_PROBLEM = { code: "missing", message: "matches no element" };

/** @param {Step[]} steps */
export function stepsBeforeFrame(steps) {
  const boundary = steps.findIndex((step) => step.kind === "frame");
  return boundary === -1 ? steps : steps.slice(0, boundary);
}

/**
 * @param {Step[]} steps None of them enters a frame.
 * @returns {Node[]}
 */
export function matchesOf(steps) {
  const [first] = steps;
  if (!first) return document.documentElement ? [document.documentElement] : [];
  if (first.kind !== "node" || steps.length > 1) return withCaches(() => query(steps));
  const node = nodeById(first.node);
  if (!node) throw new Failure("detached", DETACHED_PROBLEM.message);
  return [node];
}

/**
 * @param {Node[]} matches
 * @param {boolean} strict
 * @returns {Node | undefined}
 */
export function singleMatch(matches, strict) {
  if (!strict || matches.length < 2) return matches[0];
  const listed = withCaches(() => describeMatches(matches.map(elementFor)));
  throw new Failure("ambiguous", `resolved to ${matches.length} elements:\n${listed}`);
}
