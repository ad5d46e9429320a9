// The three forms of each file operation: synchronous, with a promise, and with a callback.

import { op_kernel_set_timer } from "ext:core/ops";
import { Object, Promise } from "../intrinsics.js";
import { wrongType } from "./arguments.js";
import { Dirent, Stats } from "./file-entries.js";
import { constants, operations } from "./file-operations.js";

/** @typedef {(...values: any[]) => unknown} Operation */

export function createPromises() {
  return {
    ...eachOperation(
      "",
      (operation) =>
        async (...values) =>
          settleLater(operation, values),
    ),
    constants,
  };
}

export function createFs() {
  return {
    ...eachOperation("Sync", (operation) => operation),
    ...eachOperation(
      "",
      (operation) =>
        (...values) =>
          callBack(operation, values),
    ),
    constants,
    Dirent,
    existsSync,
    Stats,
  };
}

/** @param {string} suffix @param {(operation: Operation) => Operation} adapt */
function eachOperation(suffix, adapt) {
  return Object.fromEntries(Object.entries(operations).map(([name, operation]) => [name + suffix, adapt(operation)]));
}

/**
 * The work is done at once. Its result waits a turn, so that a loop of file calls does not starve timers and events.
 * @param {Operation} operation
 * @param {unknown[]} values
 */
async function settleLater(operation, values) {
  try {
    return operation(...values);
  } finally {
    await new Promise((resume) => op_kernel_set_timer(() => resume(undefined), 0, false, true));
  }
}

/** @param {Operation} operation @param {unknown[]} values */
function callBack(operation, values) {
  const callback = values.pop();
  if (typeof callback !== "function") throw wrongType("callback", "a function (or use node:fs/promises)", callback);
  settleLater(operation, values).then((result) => callback(null, result), /** @type {Operation} */ (callback));
}

/** As in Node.js, a path that may not be read does not exist. @param {import("./file-calls.js").PathLike} path */
function existsSync(path) {
  try {
    operations.access(path);
    return true;
  } catch {
    return false;
  }
}
