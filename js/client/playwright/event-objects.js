// The objects that a page's events carry.

import { makeErrorNamed } from "../../shared/values.js";
import { toPath } from "../bytes.js";
import { send, timeoutOf } from "../connection.js";
import { Printable } from "../members.js";
import { WAITING, checkOptions } from "../options.js";
import { quoted, shortened } from "../printed.js";
import { makeHandle } from "./handles.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Page } from "./page.js" */
/** @typedef {{ id: number, type: string, message: string, defaultValue: string }} DialogDetail */
/** @typedef {{ type: string, text: string, location: Record<string, unknown>, timestamp: number, args: any[], worker: string | null }} MessageDetail */
/** @typedef {{ id: string, url: string, suggestedFilename: string }} DownloadDetail */

/** @template Detail */
class EventObject extends Printable {
  /** @param {Page} page @param {Detail} detail */
  constructor(page, detail) {
    super();
    this._page = page;
    this._detail = detail;
  }

  page() {
    return this._page;
  }
}

/** @extends {EventObject<DialogDetail>} */
export class Dialog extends EventObject {
  type() {
    return this._detail.type;
  }

  message() {
    return this._detail.message;
  }

  defaultValue() {
    return this._detail.defaultValue;
  }

  /** @param {string} [text] */
  async accept(text) {
    await this._page._sendToTab("dialog.accept", { answerDialog: { id: this._detail.id, accept: true, text } });
  }

  async dismiss() {
    await this._page._sendToTab("dialog.dismiss", { answerDialog: { id: this._detail.id, accept: false } });
  }

  /** @override */
  toString() {
    return `[Dialog ${this.type()} ${quoted(this.message())}]`;
  }
}

/** @extends {EventObject<MessageDetail>} */
export class ConsoleMessage extends EventObject {
  type() {
    return this._detail.type;
  }

  text() {
    return this._detail.text;
  }

  location() {
    const { location } = this._detail;
    return { ...location, line: location.lineNumber, column: location.columnNumber };
  }

  timestamp() {
    return this._detail.timestamp;
  }

  worker() {
    return this._page._workers.get(this._detail.worker ?? "") ?? null;
  }

  args() {
    return this._detail.args.map((handle) => makeHandle(this._page, handle));
  }

  /** @override */
  toString() {
    return this.text();
  }
}

/** @extends {EventObject<DownloadDetail>} */
export class Download extends EventObject {
  /** @param {string} method @param {unknown} action @param {Timeout} [options] */
  #send(method, action, options) {
    return send(`download.${method}`, { download: { id: this._detail.id, action } }, timeoutOf(options), undefined, {
      signal: options?.signal,
    });
  }

  url() {
    return this._detail.url;
  }

  suggestedFilename() {
    return this._detail.suggestedFilename;
  }

  /** @param {Timeout} [options] @returns {Promise<string>} */
  async path(options) {
    checkOptions("download.path", options, WAITING);
    return this.#send("path", "path", options);
  }

  /** @param {string} path */
  async saveAs(path) {
    await this.#send("saveAs", { saveAs: toPath(path) });
  }

  /** @returns {Promise<AsyncIterable<Uint8Array>>} */
  async createReadStream() {
    // @ts-expect-error Node's modules have no declarations here.
    const fs = await import("node:fs");
    return fs.createReadStream(await this.path());
  }

  /** @returns {Promise<string | null>} */
  failure() {
    return this.path().then(
      () => null,
      (error) => error.message,
    );
  }

  async cancel() {
    await this.#send("cancel", "cancel");
  }

  async delete() {
    await this.#send("delete", "delete");
  }

  /** @override */
  toString() {
    return `[Download ${quoted(this.suggestedFilename())} ${shortened(this.url())}]`;
  }
}

/** @extends {EventObject<import("./handles.js").JSHandle>} */
export class FileChooser extends EventObject {
  #isMultiple;

  /** @param {Page} page @param {import("./handles.js").JSHandle} input @param {boolean} isMultiple */
  constructor(page, input, isMultiple) {
    super(page, input);
    this.#isMultiple = isMultiple;
  }

  element() {
    return this._detail;
  }

  isMultiple() {
    return this.#isMultiple;
  }

  /** @param {unknown} files @param {Timeout} [options] @returns {Promise<void>} */
  setFiles(files, options) {
    return Reflect.get(this._detail, "setInputFiles").call(this._detail, files, options);
  }
}

/** @param {{ name: string, message: string, stack: string }} thrown */
export function pageError({ name, message, stack }) {
  return makeErrorNamed(name, message, stack);
}

/** A page's uncaught error, as its context tells of it. */
export class WebError extends Printable {
  #page;
  #error;

  /** @param {Page} page @param {any} error */
  constructor(page, error) {
    super();
    this.#page = page;
    this.#error = error;
  }

  page() {
    return this.#page;
  }

  error() {
    return this.#error;
  }

  /** Of the stack's first call, counting from 0. */
  location() {
    const [, url = "", line = 1, column = 1] = /^ {4}at (?:.*\()?(\S+):(\d+):(\d+)\)?$/m.exec(this.#error.stack) ?? [];
    return { url, line: Number(line) - 1, column: Number(column) - 1 };
  }
}
