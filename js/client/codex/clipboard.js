import { send } from "../connection.js";
import { expectString, wrongCall } from "../errors.js";
import { Printable } from "../members.js";

/** @typedef {{ mimeType: string, text?: string, base64?: string }} Entry */

/** The session has one clipboard, so all tabs share this. */
class Clipboard extends Printable {
  async read() {
    /** @type {Entry[]} */
    const entries = await send("clipboard.read", "readClipboard");
    return entries.length === 0 ? [] : [{ entries, presentationStyle: "unspecified" }];
  }

  async readText() {
    const [item] = await this.read();
    return item?.entries.find(({ mimeType }) => mimeType === "text/plain")?.text ?? "";
  }

  /** @param {{ entries: Entry[] }[]} items */
  async write(items) {
    if (!Array.isArray(items) || items.length > 1 || !items.every((item) => Array.isArray(item?.entries))) {
      throw wrongCall("the clipboard holds one item", 'Pass [{ entries: [{ mimeType: "text/plain", text }] }].');
    }
    await send("clipboard.write", { writeClipboard: items[0]?.entries.map(entryOf) ?? [] });
  }

  /** @param {string} text */
  async writeText(text) {
    await this.write([{ entries: [{ mimeType: "text/plain", text: expectString("text", text) }] }]);
  }
}

/** @param {Entry} entry @returns {Entry} */
function entryOf({ mimeType, text, base64 }) {
  expectString("mimeType", mimeType);
  if ((text === undefined) === (base64 === undefined)) throw wrongCall("an entry has either text or base64");
  if (base64 === undefined) return { mimeType, text: expectString("text", text) };
  const bytes = Uint8Array.fromBase64(base64);
  return mimeType.startsWith("text/")
    ? { mimeType, text: new TextDecoder().decode(bytes) }
    : { mimeType, base64: bytes.toBase64() };
}

export const clipboard = new Clipboard();
