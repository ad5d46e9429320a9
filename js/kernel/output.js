// A cell's output: `console` and `nodeRepl`.

import { core } from "ext:core/mod.js";
import { op_kernel_emit_image, op_kernel_read_url, op_kernel_set_response_meta, op_kernel_write } from "ext:core/ops";
import { makeError, reviveError } from "./errors.js";
import { defineGlobal, freeze, isView, Map, parse, Set, stringify, TypeError, Uint8Array } from "./intrinsics.js";
import { notePrinted } from "./looks.js";
import { Console, inspect } from "./web.js";

const { from } = Array;
const { fromEntries } = Object;

const WARNING_LEVEL = 2;
/** What looks like an escape in an address, such as `%c3%a9`, is left as it is. */
const PLACEHOLDER = /%(?![cdf][\da-fA-F]%[89abAB])[sdifjoOc%]/;

let requestMeta = "{}";

const console = new Console((/** @type {string} */ text, /** @type {number} */ level) =>
  emitText(level >= WARNING_LEVEL ? "diagnostic" : "text", text),
);
// A logged object looks as it does when it is a cell's last value.
for (const method of ["log", "info", "debug", "warn", "error"]) {
  const print = console[method];
  console[method] = (/** @type {unknown[]} */ ...values) => {
    const hasFormat = typeof values[0] === "string" && PLACEHOLDER.test(values[0]);
    return hasFormat ? print(...values) : print("%s", values.map(format).join(" "));
  };
}
defineGlobal("console", console);

/** @param {unknown} value */
export function format(value) {
  return typeof value === "string" ? value : inspect(value);
}

/** `JSON.stringify` would turn a Map or a Set into `{}`. @param {unknown} item */
export function collectionAsData(item) {
  if (item instanceof Map) return fromEntries(item);
  return item instanceof Set ? from(item) : item;
}

/** @param {unknown} value */
export function write(value) {
  emitText("text", format(value));
}

/** @param {"text" | "diagnostic"} kind @param {string} text */
function emitText(kind, text) {
  notePrinted(text);
  op_kernel_write(kind, text);
}

/** @param {unknown} image */
export async function emitImage(image) {
  try {
    op_kernel_emit_image(bytesOf(await image));
  } catch (fields) {
    throw reviveError(fields);
  }
}

/** @param {string} meta The JSON text of the `_meta` that came with the cell. */
export function setRequestMeta(meta) {
  requestMeta = meta;
}

/** @param {import("./node/system.js").Surroundings} surroundings */
export function createNodeRepl({ cwd, homeDir, tmpDir, env }) {
  return freeze({
    cwd,
    homeDir,
    tmpDir,
    env: freeze({ ...env }),
    get requestMeta() {
      return parse(requestMeta);
    },
    write,
    emitImage,
    /** @param {Record<string, unknown>} meta */
    setResponseMeta(meta) {
      if (typeof meta !== "object") throw new TypeError("nodeRepl.setResponseMeta takes an object");
      const text = stringify({ ...meta }, (_, item) => collectionAsData(item));
      try {
        op_kernel_set_response_meta(text);
      } catch (fields) {
        throw reviveError(fields);
      }
    },
  });
}

/**
 * @param {unknown} image
 * @returns {Uint8Array}
 */
function bytesOf(image) {
  if (typeof image === "string") return op_kernel_read_url(image);
  if (isView(image)) return new Uint8Array(image.buffer, image.byteOffset, image.byteLength);
  if (core.isAnyArrayBuffer(image)) return new Uint8Array(image);
  if (typeof image === "object" && image !== null && "bytes" in image) return bytesOf(image.bytes);
  throw makeError({
    layer: "script",
    code: "bad-image",
    message: `nodeRepl.emitImage got ${image === null ? "null" : `a value of type ${typeof image}`}`,
    hint: "Pass PNG, JPEG, WebP or GIF bytes, { bytes }, or a data: or file: URL.",
  });
}
