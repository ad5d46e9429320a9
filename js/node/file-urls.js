// Paths to `file:` URLs and back.

import { checkString, nodeError, wrongType } from "../kernel/internals.js";
import { resolve } from "./path.js";

/** @param {string | URL} address */
export function fileURLToPath(address) {
  const url = typeof address === "string" ? new URL(address) : address;
  if (!(url instanceof URL)) throw wrongType("url", "a string or a URL", address);
  if (url.protocol !== "file:") throw nodeError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be a file: URL");
  if (url.host) throw nodeError(TypeError, "ERR_INVALID_FILE_URL_HOST", "The URL names a file on another host");
  if (/%2f/i.test(url.pathname)) throw nodeError(TypeError, "ERR_INVALID_FILE_URL_PATH", "The URL has an encoded /");
  return decodeURIComponent(url.pathname);
}

/** @param {string} path */
export function pathToFileURL(path) {
  const whole = resolve(checkString("path", path));
  const encoded = encodeURI(whole.toWellFormed()).replace(/[#?]/g, encodeURIComponent).replaceAll("~", "%7E");
  return new URL(`file://${encoded}${path.endsWith("/") && whole !== "/" ? "/" : ""}`);
}
