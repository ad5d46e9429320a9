import { send } from "./connection.js";
import { wrongCall } from "./errors.js";

/** Bytes that also answer the calls most often made on a Node `Buffer`. */
export class Bytes extends Uint8Array {
  /** @param {string} base64 */
  static decode(base64) {
    return new Bytes(Uint8Array.fromBase64(base64).buffer);
  }

  /** @override @param {string} [encoding] */
  toString(encoding = "utf-8") {
    if (encoding === "base64") return this.toBase64();
    if (encoding === "hex") return this.toHex();
    if (encoding === "binary" || encoding === "latin1") return atob(this.toBase64());
    return new TextDecoder(encoding, { ignoreBOM: true }).decode(this);
  }

  /** @param {Uint8Array} other */
  equals(other) {
    return this.length === other.length && this.every((byte, index) => byte === other[index]);
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    return `[${this.length} bytes]`;
  }
}

/** @param {unknown} data Text, or bytes in any of their forms. */
export function toBase64(data) {
  if (typeof data === "string") return new TextEncoder().encode(data).toBase64();
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).toBase64();
  if (data instanceof ArrayBuffer) return new Uint8Array(data).toBase64();
  throw wrongCall(`expected text or bytes, got ${typeof data}`);
}

/** @param {string | URL | undefined} path */
export function toPath(path) {
  return path instanceof URL && path.protocol === "file:" ? decodeURIComponent(path.pathname) : path;
}

/** @param {string} name @param {string | URL} path */
export async function readFile(name, path) {
  /** @type {[string, string]} */
  const [base64, mimeType] = await send(name, { readFile: toPath(path) });
  return { base64, mimeType, text: () => new TextDecoder().decode(Uint8Array.fromBase64(base64)) };
}
