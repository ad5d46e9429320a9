// `readUInt32BE`, `writeDoubleLE` and the like.

import { ArrayBuffer, BigInt, DataView, Number, Object, RangeError, Uint8Array } from "../intrinsics.js";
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

/** A number's bytes pass through here, since making a view for each would take most of the time. */
const scratch = new Uint8Array(new ArrayBuffer(8));
const view = new DataView(scratch.buffer);

/** @param {object} prototype */
export function defineNumberMethods(prototype) {
  /** @param {string} name @param {Function} value */
  const define = (name, value) => {
    for (const spelling of [name, name.replace("UInt", "Uint")]) {
      Object.defineProperty(prototype, spelling, { value, writable: true, configurable: true });
    }
  };
  for (const [name, viewName, size] of KINDS) {
    const [get, set] = [view[`get${viewName}`].bind(view), view[`set${viewName}`].bind(view)];
    const check = name.includes("Int") ? integerCheck(!name.includes("UInt"), size) : undefined;
    for (const order of size === 1 ? [""] : ["BE", "LE"]) {
      /** @this {Uint8Array} */
      const read = function (offset = 0) {
        checkOffset(this, offset, size);
        for (let index = 0; index < size; index++) scratch[index] = this[offset + index];
        return get(0, order === "LE");
      };
      /** @this {Uint8Array} @param {number | bigint} value */
      const write = function (value, offset = 0) {
        check?.(value);
        checkOffset(this, offset, size);
        set(0, /** @type {never} */ (value), order === "LE");
        for (let index = 0; index < size; index++) this[offset + index] = scratch[index];
        return offset + size;
      };
      define(`read${name}${order}`, read);
      define(`write${name}${order}`, write);
    }
  }
  for (const name of ["IntBE", "IntLE", "UIntBE", "UIntLE"]) {
    const isSigned = name.startsWith("Int");
    /** Where the byte of a given weight is. @param {number} weight @param {number} size */
    const place = (weight, size) => (name.endsWith("LE") ? weight : size - 1 - weight);
    /** @this {Uint8Array} @param {number} offset @param {number} size */
    const read = function (offset, size) {
      checkOffset(this, offset, checkRange("byteLength", size, 1, 6));
      let value = 0;
      for (let weight = 0; weight < size; weight++) value += this[offset + place(weight, size)] * 256 ** weight;
      return isSigned && value >= 256 ** size / 2 ? value - 256 ** size : value;
    };
    /** @this {Uint8Array} @param {number} value @param {number} offset @param {number} size */
    const write = function (value, offset, size) {
      checkOffset(this, offset, checkRange("byteLength", size, 1, 6));
      integerCheck(isSigned, size)(value);
      const unsigned = value < 0 ? value + 256 ** size : value;
      for (let weight = 0; weight < size; weight++) this[offset + place(weight, size)] = unsigned / 256 ** weight;
      return offset + size;
    };
    define(`read${name}`, read);
    define(`write${name}`, write);
  }
}

/** @param {boolean} isSigned @param {number} size @returns {(value: number | bigint) => unknown} */
function integerCheck(isSigned, size) {
  const count = 1n << BigInt(size * 8);
  const [lowest, highest] = isSigned ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
  if (size === 8) return (value) => checkRange("value", /** @type {bigint} */ (value), lowest, highest);
  const [low, high] = [Number(lowest), Number(highest)];
  // As in Node.js, what is no number is written as 0.
  return (value) => checkRange("value", Number(value) || 0, low, high);
}

/** @param {Uint8Array} bytes @param {number} offset @param {number} size */
function checkOffset(bytes, offset, size) {
  if (bytes.length < size) throw nodeError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `${size} bytes are needed`);
  checkRange("offset", offset, 0, bytes.length - size);
}
