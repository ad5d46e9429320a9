// A context's `locateOnlyVisible`: a filter at the end of each locator, and before each choice by index.

/** @import { Step } from "../../page/protocol.d.ts" */

/** It is told from a script's own filter by its identity. @type {Step} */
const IMPLIED = { kind: "visible", visible: true };

/** Without the filter at their end. @param {Step[]} steps */
export function asWritten(steps) {
  return steps.at(-1) === IMPLIED ? steps.slice(0, -1) : steps;
}

/** @param {Step[]} earlier @param {Step[]} added */
export function amongVisible(earlier, added) {
  const steps = [...(added[0]?.kind === "nth" ? earlier : asWritten(earlier)), ...added];
  const last = steps.findLast(({ kind }) => !/^(has|nth)/.test(kind));
  return ["visible", "frame", "anyFrame"].includes(last?.kind ?? "") ? steps : [...steps, IMPLIED];
}
