// Runs rewritten cells.

import { core } from "ext:core/mod.js";
import { op_kernel_return_data, op_kernel_write } from "ext:core/ops";
import { bindImport } from "./bindings.js";
import { toData } from "./embedding.js";
import { makeError, reviveError } from "./errors.js";
import { getOwnPropertyDescriptor, global, keys, Promise, WeakSet } from "./intrinsics.js";
import { runInteractively } from "./last.js";
import { discard, takeUnprintedLook } from "./looks.js";
import { format } from "./output.js";

/** The promises that bindings held when a cell began, and which are therefore not that cell's. */
const inherited = new WeakSet();

/**
 * @param {(cell: object, meta: object) => Promise<unknown>} body
 * @param {object} meta The cell's `import.meta`.
 * @param {"Dropped" | "Shown" | "Interactive" | "Data"} wanted What becomes of the last value.
 */
export async function runCell(body, meta, wanted) {
  forEachBoundPromise((promise) => inherited.add(promise));
  /** @type {unknown} */
  let last;
  const keep = (/** @type {unknown} */ value) => void (last = value);
  const running = () => body({ __proto__: null, bindImport, keep, discard }, meta);
  const valueAfter = (/** @type {unknown} */ returned) => (returned === undefined ? last : returned);
  if (wanted === "Interactive") return runInteractively(running, valueAfter);
  if (wanted === "Shown") return runAndShow(running, valueAfter);
  const value = valueAfter(await running());
  if (wanted !== "Data") return;
  try {
    op_kernel_return_data(toData(value, "the cell's last value"));
  } catch (fields) {
    throw reviveError(fields);
  }
}

/**
 * Output takes the place of the last value, but not of a look that it has left out.
 * @param {() => Promise<unknown>} run
 * @param {(returned: unknown) => unknown} valueAfter
 */
async function runAndShow(run, valueAfter) {
  takeUnprintedLook();
  let value;
  try {
    value = valueAfter(await run());
  } finally {
    const look = takeUnprintedLook();
    if (value !== undefined) op_kernel_write(look ? "value" : "valueIfSilent", format(value));
    else if (look?.isDiscarded) op_kernel_write("value", look.text);
  }
}

/**
 * A cancelled cell's promises never settle, since rejecting them would run its `catch` blocks. So each binding that
 * holds one is given a rejected promise instead, and a later cell that awaits it fails at once.
 */
export function abandonPromises() {
  forEachBoundPromise((promise, name) => {
    if (inherited.has(promise) || core.getPromiseDetails(promise)[0] !== 0) return;
    const rejected = Promise.reject(
      makeError({
        layer: "kernel",
        code: "abandoned",
        message: `the promise in "${name}" will never settle: the cell that made it was cancelled or timed out`,
        hint: "Start that work again.",
      }),
    );
    rejected.catch(() => {});
    global[name] = rejected;
  });
}

/** @param {(promise: Promise<unknown>, name: string) => void} visit */
function forEachBoundPromise(visit) {
  const names = keys(global);
  for (let index = 0; index < names.length; index++) {
    const name = /** @type {string} */ (names[index]);
    const value = getOwnPropertyDescriptor(global, name)?.value;
    if (core.isPromise(value)) visit(value, name);
  }
}
