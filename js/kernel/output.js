// What a cell can say: `console` and `nodeRepl`.

import { core } from "ext:core/mod.js";
import { makeError, refusal } from "./errors.js";
import { host } from "./host.js";
import { defineGlobal, freeze, isView, Map, parse, Set, stringify, TypeError, Uint8Array } from "./intrinsics.js";
import { Console, inspect } from "./web.js";

const { from } = Array;
const { fromEntries } = Object;

const WARNING_LEVEL = 2;
/** What looks like an escape in an address, such as `%c3%a9`, is left as it is. */
const PLACEHOLDER = /%(?![cdf][\da-fA-F]%[89abAB])[sdifjoOc%]/;

let requestMeta = "{}";

const console = new Console((/** @type {string} */ text, /** @type {number} */ level) =>
  host.write(level >= WARNING_LEVEL ? "diagnostic" : "text", text),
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

/** JSON would leave both empty. @param {unknown} item */
export function collectionAsData(item) {
  if (item instanceof Map) return fromEntries(item);
  return item instanceof Set ? from(item) : item;
}

/** @param {unknown} value */
export function write(value) {
  host.write("text", format(value));
}

/** @param {unknown} image */
export async function emitImage(image) {
  try {
    host.emitImage(bytesOf(await image));
  } catch (fields) {
    throw refusal(fields);
  }
}

/** @param {string} meta The JSON text of the `_meta` that came with the cell. */
export function setRequestMeta(meta) {
  requestMeta = meta;
}

/** @param {{ cwd: string, homeDir: string | null, tmpDir: string }} folders */
export function createNodeRepl({ cwd, homeDir, tmpDir }) {
  return freeze({
    cwd,
    homeDir,
    tmpDir,
    env: freeze({}),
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
        host.setResponseMeta(text);
      } catch (fields) {
        throw refusal(fields);
      }
    },
  });
}

/**
 * @param {unknown} image
 * @returns {Uint8Array}
 */
function bytesOf(image) {
  if (typeof image === "string") return host.readUrl(image);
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
