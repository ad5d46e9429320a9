import { send } from "./connection.js";
import { wrongCall } from "./errors.js";

/** A screenshot, a PDF or a body. Printed, it shows only its size. @param {string} base64 */
export function fromBase64(base64) {
  const bytes = Buffer.from(Uint8Array.fromBase64(base64).buffer);
  const value = () => `[${bytes.length} bytes]`;
  return Object.defineProperty(bytes, Symbol.for("nodejs.util.inspect.custom"), { value });
}

/**
 * Bytes as they were. If they hold a secret that the session has typed, `redactedText` is their text without it.
 * `text` is what they say, if they are not in UTF-8.
 * @typedef {{ base64: string, redactedText?: string, text?: string }} Bytes
 */

/** @param {Bytes} bytes */
export function textOf({ base64, redactedText, text }) {
  return text ?? redactedText ?? fromBase64(base64).toString();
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
