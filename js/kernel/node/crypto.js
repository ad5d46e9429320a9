// `node:crypto` and the global `crypto`: hashes and random values.

import { core } from "ext:core/mod.js";
import {
  op_kernel_copy_hash,
  op_kernel_digest,
  op_kernel_open_hash,
  op_kernel_update_hash,
  op_kernel_random_bytes,
} from "ext:core/ops";
import { ArrayBuffer, defineGlobal, Error, Number, parseInt, Promise, RangeError } from "../intrinsics.js";
import { library } from "../library.js";
import { checkRange, checkString, nodeError, wrongType } from "./arguments.js";
import { Buffer, bytesOf, encodeAs, toBuffer } from "./buffer.js";

const ALGORITHMS = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"];
const RANDOM_INTEGERS = 2 ** 48;

class Hash {
  /** @type {object | undefined} */
  #hasher;

  /** @param {object} hasher */
  constructor(hasher) {
    this.#hasher = hasher;
  }

  /** @param {unknown} data @param {string} [encoding] */
  update(data, encoding) {
    op_kernel_update_hash(this.#unfinished(), bytesOf("data", data, encoding));
    return this;
  }

  copy() {
    return new Hash(op_kernel_copy_hash(this.#unfinished()));
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    const bytes = op_kernel_digest(this.#unfinished());
    this.#hasher = undefined;
    return encodeAs(bytes, encoding);
  }

  #unfinished() {
    if (!this.#hasher) throw nodeError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
    return this.#hasher;
  }
}

/** @param {string} algorithm @param {Uint8Array} [key] */
function openHash(algorithm, key) {
  const name = checkString("algorithm", algorithm).toLowerCase();
  const hasher = op_kernel_open_hash(name.replace(/^rsa-|-/g, ""), key);
  if (!hasher) throw new Error(`Digest method not supported: ${algorithm}. Use one of ${ALGORITHMS.join(", ")}`);
  return new Hash(hasher);
}

const subtle = {
  /** @param {string | { name: string }} algorithm @param {BufferSource} data */
  async digest(algorithm, data) {
    const hash = openHash(typeof algorithm === "string" ? algorithm : algorithm.name).update(viewOf("data", data));
    return /** @type {Buffer} */ (hash.digest()).buffer;
  },
};

for (const name of "encrypt decrypt sign verify generateKey importKey exportKey deriveKey deriveBits wrapKey unwrapKey".split(
  " ",
)) {
  const hint = "There is crypto.subtle.digest, and createHmac in node:crypto.";
  Reflect.set(subtle, name, () => library("lacking").lacking(`${name} of crypto.subtle`, hint)());
}

export const webcrypto = { getRandomValues: randomFillSync, randomUUID, subtle };
defineGlobal("crypto", webcrypto);

export const crypto = {
  ...webcrypto,
  /** @param {string} algorithm */
  createHash: (algorithm) => openHash(algorithm),
  /** @param {string} algorithm @param {unknown} key @param {{ encoding?: string }} [options] */
  createHmac: (algorithm, key, options) =>
    openHash(algorithm, typeof key === "string" ? Buffer.from(key, options?.encoding) : viewOf("key", key)),
  getHashes: () => [...ALGORITHMS],
  /** @param {string} algorithm @param {unknown} data */
  hash: (algorithm, data, encoding = "hex") => openHash(algorithm).update(data).digest(encoding),
  randomBytes,
  randomFillSync,
  randomInt,
  timingSafeEqual,
  webcrypto,
};

/** @param {string} name @param {unknown} value */
function viewOf(name, value) {
  if (core.isAnyArrayBuffer(value)) return new Buffer(value);
  if (ArrayBuffer.isView(value)) return toBuffer(value);
  throw wrongType(name, "a Buffer, a typed array or an ArrayBuffer", value);
}

/** @param {number} size @param {(error: null, bytes: Buffer) => void} [callback] */
function randomBytes(size, callback) {
  const bytes = toBuffer(op_kernel_random_bytes(checkRange("size", size, 0, 2 ** 28)));
  if (callback) void Promise.resolve().then(() => callback(null, bytes));
  return bytes;
}

/** @template T @param {T} target @param {number} [size] */
function randomFillSync(target, offset = 0, size) {
  const bytes = viewOf("buffer", target);
  bytes.set(randomBytes(size ?? bytes.length - offset), offset);
  return target;
}

function randomUUID() {
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** @param {number[]} bounds The lowest, which is optional, and the first that is too high. */
function randomInt(...bounds) {
  const [lowest, limit] = bounds.length > 1 ? bounds : [0, bounds[0]];
  if (!Number.isSafeInteger(lowest) || !Number.isSafeInteger(limit)) throw wrongType("range", "of integers", bounds);
  const count = checkRange("max", limit, lowest + 1, lowest + RANDOM_INTEGERS - 1) - lowest;
  for (;;) {
    const drawn = parseInt(randomBytes(6).toHex(), 16);
    // The last, partial run of `count` values would favour the low ones.
    if (drawn < RANDOM_INTEGERS - (RANDOM_INTEGERS % count)) return lowest + (drawn % count);
  }
}

/** @param {unknown} first @param {unknown} second */
function timingSafeEqual(first, second) {
  const [one, other] = [viewOf("first", first), viewOf("second", second)];
  if (one.length !== other.length) {
    throw nodeError(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Both must have the same number of bytes");
  }
  return one.reduce((difference, byte, index) => difference | (byte ^ other[index]), 0) === 0;
}
