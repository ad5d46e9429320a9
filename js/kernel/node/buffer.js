// The global `Buffer`.

import { core } from "ext:core/mod.js";
import {
  Array,
  ArrayBuffer,
  defineGlobal,
  Math,
  Number,
  Object,
  RangeError,
  Reflect,
  String,
  Symbol,
  Uint8Array,
} from "../intrinsics.js";
import { checkRange, checkString, nodeError, wrongType, wrongValue } from "./arguments.js";
import { defineNumberMethods } from "./buffer-numbers.js";
import { encodingNamed, isEncoding } from "./encodings.js";

const BYTES_PRINTED = 50;

/** @typedef {string | number | Uint8Array} Pattern */

// @ts-expect-error Node's `from` and `toString` take other arguments than a Uint8Array's.
export class Buffer extends Uint8Array {
  static isEncoding = isEncoding;
  static poolSize = 8192;

  /** @param {any} value @param {string | number} [encodingOrOffset] @param {number} [length] @returns {Buffer} */
  static from(value, encodingOrOffset, length) {
    if (typeof value === "string" || value instanceof String) {
      return toBuffer(encodingNamed(typeof encodingOrOffset === "string" && encodingOrOffset).encode(String(value)));
    }
    if (core.isAnyArrayBuffer(value)) return new Buffer(value, Number(encodingOrOffset ?? 0), length);
    if (value?.type === "Buffer" && Array.isArray(value.data)) return new Buffer(value.data);
    if (typeof value === "object" && value?.length !== undefined) return new Buffer(value);
    throw wrongType("value", "a string, an array or bytes", value);
  }

  /** @param {number} size @param {Pattern} [fill] @param {string} [encoding] */
  static alloc(size, fill, encoding) {
    const buffer = new Buffer(checkRange("size", size, 0, Number.MAX_SAFE_INTEGER));
    return fill ? buffer.fill(fill, 0, size, encoding) : buffer;
  }

  /** @param {number} size */
  static allocUnsafe(size) {
    return Buffer.alloc(size);
  }

  static allocUnsafeSlow = Buffer.allocUnsafe;

  /** @param {unknown} value */
  static isBuffer(value) {
    return value instanceof Buffer;
  }

  /** @param {unknown} value @param {string} [encoding] */
  static byteLength(value, encoding) {
    return core.isAnyArrayBuffer(value) ? value.byteLength : bytesOf("value", value, encoding).length;
  }

  /** @param {Uint8Array[]} list @param {number} [length] */
  static concat(list, length) {
    if (!Array.isArray(list)) throw wrongType("list", "an array", list);
    const total = list.reduce((sum, part) => sum + checkBytes(part).length, 0);
    const whole = Buffer.alloc(length ?? total);
    list.reduce((offset, part) => offset + Buffer.prototype.copy.call(part, whole, offset), 0);
    return whole;
  }

  /** @param {Uint8Array} first @param {Uint8Array} second */
  static compare(first, second) {
    const shared = Math.min(checkBytes(first).length, checkBytes(second).length);
    let index = 0;
    while (index < shared && first[index] === second[index]) index++;
    return Math.sign(index < shared ? first[index] - second[index] : first.length - second.length);
  }

  /** @param {string} [encoding] */
  toString(encoding, start = 0, end = this.length) {
    return encodingNamed(encoding).decode(this.subarray(Math.max(start, 0), Math.max(end, 0)));
  }

  swap16() {
    return swap(this, 2);
  }

  swap32() {
    return swap(this, 4);
  }

  swap64() {
    return swap(this, 8);
  }

  toJSON() {
    return { type: "Buffer", data: [...this] };
  }

  /** @param {Uint8Array} other */
  equals(other) {
    return Buffer.compare(this, other) === 0;
  }

  /** @param {Uint8Array} other @param {number[]} ranges The other's start and end, then this one's. */
  compare(other, ...ranges) {
    return Buffer.compare(this.subarray(ranges[2], ranges[3]), checkBytes(other).subarray(ranges[0], ranges[1]));
  }

  /** Unlike a Uint8Array's, it shares the memory. @param {number} [start] @param {number} [end] */
  slice(start, end) {
    return this.subarray(start, end);
  }

  /** @param {Uint8Array} target */
  copy(target, offset = 0, start = 0, end = this.length) {
    const count = Math.min(Math.min(end, this.length) - start, checkBytes(target).length - offset);
    if (!(count > 0)) return 0;
    target.set(count === this.length ? this : new Uint8Array(this.buffer, this.byteOffset + start, count), offset);
    return count;
  }

  /** @param {string} text @param {(number | string | undefined)[]} rest An offset, a length and an encoding. */
  write(text, ...rest) {
    const [[offset = 0, length = this.length], name] = splitEncoding(rest);
    const encoding = encodingNamed(name);
    const bytes = encoding.encode(checkString("text", text));
    let end = Math.min(length, this.length - checkRange("offset", offset, 0, this.length));
    // No character is written in part.
    while (encoding === encodingNamed("utf8") && (bytes[end] & 0xc0) === 0x80) end--;
    if (encoding === encodingNamed("utf16le")) end &= ~1;
    return toBuffer(bytes).copy(this, offset, 0, end);
  }

  /** @param {Pattern} value @param {(number | string | undefined)[]} rest A start, an end and an encoding. */
  fill(value, ...rest) {
    const [[start = 0, end = this.length], encoding] = splitEncoding(rest);
    if (typeof value === "number" || value === "") return super.fill(Number(value), start, end);
    const pattern = bytesOf("value", value, encoding);
    if (pattern.length === 0) throw wrongValue("value", "at least one byte", value);
    const part = this.subarray(start, end);
    for (let filled = pattern.copy(part); filled < part.length; filled *= 2) part.copyWithin(filled, 0, filled);
    return this;
  }

  /** @param {Pattern} value @param {(number | string | undefined)[]} rest An offset and an encoding. */
  indexOf(value, ...rest) {
    const [[offset = 0], encoding] = splitEncoding(rest);
    return search(this, value, encoding, Math.max(offset < 0 ? this.length + offset : offset, 0), 1);
  }

  /** @param {Pattern} value @param {(number | string | undefined)[]} rest An offset and an encoding. */
  lastIndexOf(value, ...rest) {
    const [[offset = this.length], encoding] = splitEncoding(rest);
    return search(this, value, encoding, offset < 0 ? this.length + offset : offset, -1);
  }

  /** @param {Pattern} value @param {(number | string | undefined)[]} rest An offset and an encoding. */
  includes(value, ...rest) {
    return this.indexOf(value, ...rest) >= 0;
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    const more = this.length - BYTES_PRINTED;
    const shown = this.toString("hex", 0, BYTES_PRINTED).replace(/..(?!$)/g, "$& ");
    return `<Buffer ${shown}${more > 0 ? ` ... ${more} more byte${more > 1 ? "s" : ""}` : ""}>`;
  }
}

defineNumberMethods(Buffer.prototype);
// These are not in Node's manual, but packages call them for speed.
for (const name of ["ascii", "base64", "hex", "latin1", "ucs2", "utf8"]) {
  Object.assign(Buffer.prototype, {
    /** @this {Buffer} @param {number} [start] @param {number} [end] */
    [`${name}Slice`](start, end) {
      return Buffer.prototype.toString.call(this, name, start, end);
    },
    /** @this {Buffer} @param {string} text @param {number} [offset] @param {number} [length] */
    [`${name}Write`](text, offset, length) {
      return Buffer.prototype.write.call(this, text, offset, length, name);
    },
  });
}
defineGlobal("Buffer", asOldPackagesKnowIt());

/** They call it without `new`, give it text, and copy its members with `for ... in`. */
function asOldPackagesKnowIt() {
  const Class = Buffer;
  /** @param {any[]} values */
  const Callable = function Buffer(...values) {
    if (typeof values[0] === "string") return Class.from(values[0], values[1]);
    return Reflect.construct(Class, values, new.target ?? Class);
  };
  for (const name of Object.getOwnPropertyNames(Class)) {
    if (name !== "name" && name !== "length") Reflect.set(Callable, name, Reflect.get(Class, name));
  }
  Object.defineProperty(Class.prototype, "constructor", { value: Callable });
  /** @this {Function} */
  const get = function () {
    return this === Callable ? Class : this;
  };
  return Object.defineProperty(Object.setPrototypeOf(Callable, Uint8Array), Symbol.species, { get });
}

/** @param {Buffer} bytes @param {number} size */
function swap(bytes, size) {
  if (bytes.length % size) throw nodeError(RangeError, "ERR_INVALID_BUFFER_SIZE", `Its size is no multiple of ${size}`);
  for (let start = 0; start < bytes.length; start += size) bytes.subarray(start, start + size).reverse();
  return bytes;
}

/** A Buffer on the same memory. @param {ArrayBufferView} view */
export function toBuffer(view) {
  return new Buffer(/** @type {ArrayBuffer} */ (view.buffer), view.byteOffset, view.byteLength);
}

/** @param {string} name @param {unknown} data Text or a view of bytes. @param {unknown} [encoding] */
export function bytesOf(name, data, encoding) {
  if (typeof data === "string") return toBuffer(encodingNamed(encoding).encode(data));
  if (ArrayBuffer.isView(data)) return toBuffer(data);
  throw wrongType(name, "a string, a Buffer or a typed array", data);
}

/** A Buffer, or its text if an encoding is named. @param {Uint8Array} bytes @param {string | null} [encoding] */
export function encodeAs(bytes, encoding) {
  return encoding && encoding !== "buffer" ? encodingNamed(encoding).decode(bytes) : toBuffer(bytes);
}

/** @param {Uint8Array} value */
function checkBytes(value) {
  if (value instanceof Uint8Array) return value;
  throw wrongType("buffer", "a Buffer or a Uint8Array", value);
}

/**
 * An encoding may follow any number of a call's optional numbers.
 * @param {(number | string | undefined)[]} values
 * @returns {[(number | undefined)[], string | undefined]}
 */
function splitEncoding(values) {
  return [values.filter((value) => typeof value !== "string"), values.find((value) => typeof value === "string")];
}

/** @param {Buffer} bytes @param {Pattern} value @param {unknown} encoding @param {number} from @param {1 | -1} step */
function search(bytes, value, encoding, from, step) {
  const pattern = typeof value === "number" ? [value & 0xff] : bytesOf("value", value, encoding);
  const last = bytes.length - pattern.length;
  if (pattern.length === 0) return Math.min(Math.max(from, 0), last);
  if (pattern.length === 1 && step > 0) return Uint8Array.prototype.indexOf.call(bytes, pattern[0], from);
  for (let start = Math.trunc(step < 0 ? Math.min(from, last) : from); start >= 0 && start <= last; start += step) {
    let matched = 0;
    while (matched < pattern.length && bytes[start + matched] === pattern[matched]) matched++;
    if (matched === pattern.length) return start;
  }
  return -1;
}
