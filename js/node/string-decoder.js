// `node:string_decoder`: bytes to text, where a character may be split between two parts.

import { bytesOf, encodingNamed } from "../kernel/internals.js";
import { callable, SET_UP } from "./callable.js";

/** How many bytes at the end belong to a character that is not whole yet. @type {Record<string, (bytes: Uint8Array) => number>} */
const UNFINISHED = {
  utf8(bytes) {
    for (let count = 1; count <= Math.min(3, bytes.length); count++) {
      const byte = bytes[bytes.length - count];
      if ((byte & 0xc0) !== 0x80) return count < Math.clz32(~byte << 24) && byte < 0xf8 ? count : 0;
    }
    return 0;
  },
  utf16le(bytes) {
    const odd = bytes.length % 2;
    return odd + ((bytes[bytes.length - odd - 1] & 0xfc) === 0xd8 ? 2 : 0);
  },
  base64: (bytes) => bytes.length % 3,
  base64url: (bytes) => bytes.length % 3,
};
const NAMES = ["utf8", "utf16le", "latin1", "ascii", "hex", "base64", "base64url"];

export class StringDecoder {
  /** @param {string} [encoding] */
  constructor(encoding) {
    this[SET_UP](encoding);
  }

  /** @param {string} [encoding] */
  [SET_UP](encoding) {
    /** @type {string} */
    this.encoding = NAMES.find((name) => encodingNamed(name) === encodingNamed(encoding)) ?? "utf8";
    /** @type {Uint8Array} */
    this._held = new Uint8Array();
  }

  /** @param {ArrayBufferView | string} part */
  write(part) {
    if (typeof part === "string") return part;
    const given = bytesOf("buf", part);
    const bytes = this._held.length > 0 ? Buffer.concat([this._held, given]) : given;
    const end = bytes.length - (UNFINISHED[this.encoding]?.(bytes) ?? 0);
    this._held = new Uint8Array(bytes.subarray(end));
    return bytes.toString(this.encoding, 0, end);
  }

  /** @param {ArrayBufferView | string} [part] */
  end(part) {
    const text = (part === undefined ? "" : this.write(part)) + encodingNamed(this.encoding).decode(this._held);
    this._held = new Uint8Array();
    return text;
  }
}

export default { StringDecoder: callable(StringDecoder) };
