// What a past run is called, in the list and above its replay.

import { lastPart, moment } from "../dom.js";

/** @import { Run } from "./protocol.d.ts" */

export const OUTCOME_WORDS = { done: "Done", failed: "Failed", unfinished: "Unfinished", running: "Running" };

/** @param {Run} run */
export function detailsOf({ host, folder, started }) {
  return [moment(started), host, folder && lastPart(folder)].filter(Boolean);
}

/** @param {Run} run */
export function countOf({ cells, failures }) {
  if (cells < 2) return "";
  return failures > 0 ? `${failures} of ${cells} cells failed` : `${cells} cells`;
}
