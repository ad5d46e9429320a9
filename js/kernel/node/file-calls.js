// Sends the calls of `node:fs` to the session, which applies the file rules.

import { op_kernel_file_call } from "ext:core/ops";
import { reviveError } from "../errors.js";
import { Object, parse, String, stringify, Uint8Array } from "../intrinsics.js";
import { wrongType, wrongValue } from "./arguments.js";
import { toBuffer } from "./buffer.js";
import { fileURLToPath, URL } from "./url.js";

/**
 * @typedef {string | URL | Uint8Array} PathLike
 * @typedef {{ call: string, path: PathLike, dest?: PathLike, [option: string]: unknown }} FileCall
 */

/** @param {PathLike} path */
export function pathOf(path) {
  const text = path instanceof URL ? fileURLToPath(path) : path instanceof Uint8Array ? String(toBuffer(path)) : path;
  if (typeof text !== "string") throw wrongType("path", "a string or a file: URL", path);
  if (text.includes("\0")) throw wrongValue("path", "without null bytes", text);
  return text.toWellFormed();
}

/** @param {string} syscall The system call that Node.js names in the error. @param {FileCall} call @param {Uint8Array} [content] */
export function callForBytes(syscall, call, content) {
  const paths = { path: pathOf(call.path), ...(call.dest !== undefined && { dest: pathOf(call.dest) }) };
  try {
    return op_kernel_file_call({ ...call, ...paths }, content);
  } catch (thrown) {
    const fields = typeof thrown === "string" ? parse(thrown) : undefined;
    if (!fields?.code.startsWith("E")) throw reviveError(thrown);
    const message = `${fields.code}: ${fields.message}, ${syscall} '${Object.values(paths).join("' -> '")}'`;
    throw Object.assign(/** @type {Error} */ (reviveError(stringify({ ...fields, message }))), { syscall }, paths);
  }
}

/** @param {string} syscall @param {FileCall} call @param {Uint8Array} [content] @returns {any} */
export function callFile(syscall, call, content) {
  return parse(String(toBuffer(callForBytes(syscall, call, content)))) ?? undefined;
}

/** @param {unknown} error */
export function isMissing(error) {
  return /** @type {{ code?: string }} */ (error)?.code === "ENOENT";
}
