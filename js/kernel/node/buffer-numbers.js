// `readUInt32BE`, `writeDoubleLE` and the like.

import { BigInt, DataView, Number, Object, RangeError } from "../intrinsics.js";
import { checkRange, nodeError } from "./arguments.js";

/** Node's name, the name that `DataView` has for it, and its size in bytes. */
const KINDS = /** @type {const} */ ([
  ["Int8", "Int8", 1],
  ["UInt8", "Uint8", 1],
  ["Int16", "Int16", 2],
  ["UInt16", "Uint16", 2],
  ["Int32", "Int32", 4],
  ["UInt32", "Uint32", 4],
  ["BigInt64", "BigInt64", 8],
  ["BigUInt64", "BigUint64", 8],
  ["Float", "Float32", 4],
  ["Double", "Float64", 8],
]);

/** @param {object} prototype */
export function defineNumberMethods(prototype) {
  /** @param {string} name @param {Function} value */
  const define = (name, value) => {
    for (const spelling of [name, name.replace("UInt", "Uint")]) {
      Object.defineProperty(prototype, spelling, { value, writable: true, configurable: true });
    }
  };
  for (const [name, viewName, size] of KINDS) {
    for (const order of size === 1 ? [""] : ["BE", "LE"]) {
      /** @this {Uint8Array} */
      const read = function (offset = 0) {
        return viewAt(this, offset, size)[`get${viewName}`](0, order === "LE");
      };
      /** @this {Uint8Array} @param {number | bigint} value */
      const write = function (value, offset = 0) {
        if (name.includes("Int")) checkInteger(name, size, value);
        viewAt(this, offset, size)[`set${viewName}`](0, /** @type {never} */ (value), order === "LE");
        return offset + size;
      };
      define(`read${name}${order}`, read);
      define(`write${name}${order}`, write);
    }
  }
}

/** @param {string} name @param {number} size @param {number | bigint} value */
function checkInteger(name, size, value) {
  const count = 1n << BigInt(size * 8);
  const lowest = name.includes("UInt") ? 0n : -count / 2n;
  if (size === 8) checkRange("value", /** @type {bigint} */ (value), lowest, lowest + count - 1n);
  else checkRange("value", Number(value), Number(lowest), Number(lowest + count - 1n));
}

/** @param {Uint8Array} bytes @param {number} offset @param {number} size */
function viewAt(bytes, offset, size) {
  if (bytes.length < size) throw nodeError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `${size} bytes are needed`);
  return new DataView(bytes.buffer, bytes.byteOffset + checkRange("offset", offset, 0, bytes.length - size), size);
}
