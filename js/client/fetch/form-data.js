// The fields and files of a form, and their encoding as multipart/form-data.

import { Entries } from "./entries.js";

/** @typedef {[name: string, value: string | File]} Entry */

/** @param {unknown} name @param {unknown} value @param {string} [filename] @returns {Entry} */
function entryOf(name, value, filename) {
  if (!(value instanceof Blob)) return [String(name), String(value)];
  if (value instanceof File && filename === undefined) return [String(name), value];
  return [String(name), new File([value], filename ?? "blob", { type: value.type })];
}

/** @extends {Entries<string | File>} */
export class FormData extends Entries {
  /** @type {Entry[]} */
  #entries = [];

  /** @param {Parameters<typeof entryOf>} given */
  append(...given) {
    this.#entries.push(entryOf(...given));
  }

  /** @param {Parameters<typeof entryOf>} given */
  set(...given) {
    const entry = entryOf(...given);
    const place = this.#entries.findIndex(([name]) => name === entry[0]);
    this.delete(entry[0]);
    this.#entries.splice(place < 0 ? Infinity : place, 0, entry);
  }

  /** @param {string} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @param {string} name */
  getAll(name) {
    return this.#entries.filter(([other]) => other === String(name)).map(([, value]) => value);
  }

  /** @param {string} name */
  has(name) {
    return this.get(name) !== null;
  }

  /** @param {string} name */
  delete(name) {
    this.#entries = this.#entries.filter(([other]) => other !== String(name));
  }

  /** @override @returns {IteratorObject<Entry>} */
  entries() {
    return this.#entries.values().map((entry) => [...entry]);
  }
}

/** @param {FormData} form @returns {[content: Blob, type: string]} */
export function encodeForm(form) {
  const boundary = `tabshell-${crypto.randomUUID()}`;
  const withCrlf = (/** @type {string} */ text) => text.replace(/\r\n?|\n/g, "\r\n");
  const quoted = (/** @type {string} */ text) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = [...form].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrlf(name))}`;
    if (typeof value === "string") return [`${head}\r\n\r\n${withCrlf(value)}\r\n`];
    const type = value.type || "application/octet-stream";
    return [`${head}; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, value, "\r\n"];
  });
  return [new Blob([...parts, `--${boundary}--\r\n`]), `multipart/form-data; boundary=${boundary}`];
}

/** @param {Uint8Array} bytes @param {string} type */
export function decodeForm(bytes, type) {
  const form = new FormData();
  const [, boundary] = /^multipart\/form-data\s*;.*\bboundary="?([^";]+)/is.exec(type) ?? [];
  if (boundary) {
    // Each character is one byte, so a file's content is unchanged.
    const [, ...parts] = `\r\n${Buffer.from(bytes).toString("latin1")}`.split(`\r\n--${boundary}`);
    if (!parts.pop()?.startsWith("--")) throw new TypeError("the form's body lacks its last boundary");
    for (const part of parts) form.append(...decodePart(part));
  } else if (/^application\/x-www-form-urlencoded/i.test(type)) {
    for (const [name, value] of new URLSearchParams(new TextDecoder().decode(bytes))) form.append(name, value);
  } else {
    throw new TypeError("the Content-Type is neither multipart/form-data nor application/x-www-form-urlencoded");
  }
  return form;
}

/** @param {string} part @returns {Entry} */
function decodePart(part) {
  const headEnd = part.indexOf("\r\n\r\n");
  const head = Buffer.from(part.slice(0, headEnd), "latin1").toString();
  const content = Buffer.from(part.slice(headEnd + 4), "latin1");
  const [disposition = ""] = /^content-disposition:.*/im.exec(head) ?? [];
  const parameters = [...disposition.matchAll(/;\s*([\w*]+)=(?:"([^"]*)"|([^;\s]*))/g)];
  const { name, filename } = Object.fromEntries(
    parameters.map(([, key, quoted, bare]) => [key, (quoted ?? bare)?.replace(/%(22|0D|0A)/gi, decodeURIComponent)]),
  );
  if (headEnd < 0 || name === undefined) throw new TypeError("a part of the form has no name");
  const [, type = "text/plain"] = /^content-type:\s*(.*)/im.exec(head) ?? [];
  return [name, filename === undefined ? content.toString() : new File([content], filename, { type })];
}
