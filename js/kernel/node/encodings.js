// Text to bytes and back, as leniently as Node.js does it.

import { Reflect, String, TypeError, Uint16Array, Uint8Array } from "../intrinsics.js";
import "../web.js";
import { nodeError } from "./arguments.js";

const { TextDecoder, TextEncoder } = globalThis;
/** More arguments than this may overflow the stack. */
const CODES_PER_CALL = 8192;

/** @typedef {{ encode(text: string): Uint8Array<ArrayBuffer>, decode(bytes: Uint8Array): string }} Encoding */

const encoder = new TextEncoder();
/** It cannot be made for the snapshot. @type {InstanceType<typeof TextDecoder> | undefined} */
let decoder;

/** @type {Encoding} */
const utf8 = {
  encode: (text) => encoder.encode(text),
  decode: (bytes) => (decoder ??= new TextDecoder("utf-8", { ignoreBOM: true })).decode(bytes),
};
/** @type {Encoding} */
const latin1 = { encode: (text) => toCodes(text, new Uint8Array(text.length)), decode: fromCodes };
/** @type {Encoding} */
const utf16 = {
  encode: (text) => new Uint8Array(toCodes(text, new Uint16Array(text.length)).buffer),
  decode: (bytes) => fromCodes(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
};

/** @type {Record<string, Encoding | undefined>} */
const ENCODINGS = Object.assign(
  Object.create(null),
  /** @type {Record<string, Encoding>} */ ({
    utf8,
    "utf-8": utf8,
    latin1,
    binary: latin1,
    utf16le: utf16,
    "utf-16le": utf16,
    ucs2: utf16,
    "ucs-2": utf16,
    ascii: { encode: latin1.encode, decode: (bytes) => fromCodes(bytes.map((byte) => byte & 0x7f)) },
    hex: { encode: parseHex, decode: (bytes) => bytes.toHex() },
    base64: { encode: parseBase64, decode: (bytes) => bytes.toBase64() },
    base64url: { encode: parseBase64, decode: (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true }) },
  }),
);

/** @param {unknown} name */
export function isEncoding(name) {
  return typeof name === "string" && name.toLowerCase() in ENCODINGS;
}

/** @param {unknown} name UTF-8 when absent. */
export function encodingNamed(name) {
  const encoding = ENCODINGS[String(name || "utf8").toLowerCase()];
  if (!encoding) throw nodeError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`);
  return encoding;
}

/** Stops at the first pair that is not hexadecimal. @param {string} text */
function parseHex(text) {
  const fault = text.search(/[^\da-f]/i);
  return Uint8Array.fromHex(text.slice(0, (fault < 0 ? text.length : fault) & ~1));
}

/** @param {string} text */
function parseBase64(text) {
  try {
    return Uint8Array.fromBase64(text);
  } catch {
    return parseLooseBase64(text);
  }
}

/** Takes both alphabets, skips what is in neither, and stops at the padding. @param {string} text */
function parseLooseBase64(text) {
  const [unpadded] = text.split("=", 1);
  const digits = unpadded
    .replaceAll("-", "+")
    .replaceAll("_", "/")
    .replace(/[^A-Za-z\d+/]/g, "");
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

/** @template {Uint8Array | Uint16Array} T @param {string} text @param {T} codes */
function toCodes(text, codes) {
  for (let index = 0; index < text.length; index++) codes[index] = text.charCodeAt(index);
  return codes;
}

/** @param {Uint8Array | Uint16Array} codes */
function fromCodes(codes) {
  let text = "";
  for (let start = 0; start < codes.length; start += CODES_PER_CALL) {
    text += Reflect.apply(String.fromCharCode, undefined, codes.subarray(start, start + CODES_PER_CALL));
  }
  return text;
}
