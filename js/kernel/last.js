// A cell at the REPL: how its value is shown, and `_` and `_error`.

import { op_kernel_write } from "ext:core/ops";
import { defineGlobal, getOwnPropertyDescriptor, global, is } from "./intrinsics.js";
import { inspect } from "./web.js";

/** The last value that this module put in each name. @type {Record<string, unknown>} */
const given = Object.create(null);

/**
 * The value is read in a step of its own, so that one which is a promise is not awaited.
 * @param {() => Promise<unknown>} run
 * @param {(returned: unknown) => unknown} valueAfter
 */
export async function runInteractively(run, valueAfter) {
  // So that the names can be read before anything has been remembered.
  rememberAs("_", given._);
  rememberAs("_error", given._error);
  try {
    const value = valueAfter(await run());
    if (value === undefined) return;
    rememberAs("_", value);
    op_kernel_write("value", shown(value));
  } catch (error) {
    rememberAs("_error", error);
    throw error;
  }
}

/** A string is quoted, so that a page's text cannot pass for a number, an error or a prompt. @param {unknown} value */
function shown(value) {
  return typeof value === "string" && value.includes("\n") ? `\`${value.replace(/[`\\]/g, "\\$&")}\`` : inspect(value);
}

/**
 * Leaves the name alone once a cell has put something of its own there.
 * @param {"_" | "_error"} name
 * @param {unknown} value
 */
function rememberAs(name, value) {
  const held = getOwnPropertyDescriptor(global, name);
  if (held && (held.enumerable || !is(held.value, given[name]))) return;
  defineGlobal(name, (given[name] = value));
}
