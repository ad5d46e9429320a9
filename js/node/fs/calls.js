// Sends the calls of `node:fs` to the session, which applies the file rules.

import { checkRange, kernel, reviveError, toBuffer, wrongType, wrongValue } from "../../kernel/internals.js";
import { fileURLToPath } from "../file-urls.js";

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
    return kernel.fileCall({ ...call, ...paths }, content);
  } catch (thrown) {
    const fields = typeof thrown === "string" ? JSON.parse(thrown) : undefined;
    if (!fields?.code.startsWith("E")) throw reviveError(thrown);
    const message = `${fields.code}: ${fields.message}, ${syscall} '${Object.values(paths).join("' -> '")}'`;
    throw Object.assign(/** @type {Error} */ (reviveError(JSON.stringify({ ...fields, message }))), { syscall }, paths);
  }
}

/** @param {string} syscall @param {FileCall} call @param {Uint8Array} [content] @returns {any} */
export function callFile(syscall, call, content) {
  return JSON.parse(String(toBuffer(callForBytes(syscall, call, content)))) ?? undefined;
}

/** @param {PathLike} path @param {Uint8Array} bytes @param {string} flag @param {number | string} [mode] */
export function writeFile(path, bytes, flag, mode) {
  if (!/^[wa]x?\+?$/.test(flag)) throw wrongValue("flag", "w, wx, a or ax", flag);
  const how = { appends: flag.startsWith("a"), exclusive: flag.includes("x"), mode: modeOf(mode) };
  callFile("open", { call: "write", path, how }, bytes);
}

/** @param {number | string | undefined} mode */
export function modeOf(mode) {
  if (mode == null) return undefined;
  return checkRange("mode", typeof mode === "string" ? Number.parseInt(mode, 8) : mode, 0, 2 ** 32 - 1);
}

/** @param {unknown} error */
export function isMissing(error) {
  return /** @type {{ code?: string }} */ (error)?.code === "ENOENT";
}
