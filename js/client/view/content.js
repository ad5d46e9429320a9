// `tab.content`: a page or a part of it, to read.

import { wrongCall } from "../errors.js";
import { Printable } from "../members.js";
import { literal } from "../patterns.js";
import { Locator } from "../playwright/locator.js";
import { checkOptions } from "../options.js";
import { asLook, budgetOf, locateRef } from "./snapshot.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Page } from "../playwright/page.js" */
/** @typedef {Locator | string} Part */
/** @typedef {Timeout & { ref?: string, selector?: string, budget?: number, offset?: number, format?: string }} Options */

const COMMON_OPTIONS = ["ref", "selector", "timeout", "timeoutMs"];
const FORMATS = ["markdown", "text", "html"];

export class Content extends Printable {
  #page;

  /** @param {Page} page */
  constructor(page) {
    super();
    this.#page = page;
  }

  /** @param {Part | Options} [part] @param {Options} [options] */
  markdown(part, options) {
    return this.#read("markdown", ...partAndOptions(part, options));
  }

  /** @param {Part | Options} [part] @param {Options} [options] */
  text(part, options) {
    return this.#read("text", ...partAndOptions(part, options));
  }

  /** @param {Part | Options} [part] @param {Options} [options] */
  html(part, options) {
    return this.#read("html", ...partAndOptions(part, options));
  }

  /** @param {Part | Options} [given] @param {Options} [more] */
  async table(given, more) {
    const [part, options] = partAndOptions(given, more);
    checkOptions("tab.content.table", options, COMMON_OPTIONS);
    const { frame, reading } = this.#readingOf(part, "text");
    /** @type {{ columns: string[], rows: string[][] }} */
    const { columns, rows } = await frame._send(
      "tab.content.table",
      { readTable: { part: reading.part } },
      options,
      undefined,
      "navigation",
    );
    return rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
  }

  /** @param {Part | Options} [given] @param {Options} [more] @returns {Promise<string>} */
  async export(given, more) {
    const [part, options] = partAndOptions(given, more);
    checkOptions("tab.content.export", options, ["format", ...COMMON_OPTIONS]);
    const { format } = options;
    if (format !== undefined && !FORMATS.includes(format))
      throw wrongCall(`format: expected one of ${FORMATS.join(", ")}`);
    const { frame, reading } = this.#readingOf(part, format);
    return frame._send("tab.content.export", { exportContent: reading }, options, undefined, "navigation");
  }

  /** @param {string} format @param {Part | undefined} part @param {Options} options @returns {Promise<string>} */
  async #read(format, part, options) {
    const name = `tab.content.${format}`;
    checkOptions(name, options, ["budget", "offset", ...COMMON_OPTIONS]);
    const { offset = 0, budget } = options;
    if (!Number.isSafeInteger(offset) || offset < 0) throw wrongCall(`offset: expected a whole number, got ${offset}`);
    const call = [`${name}(${part === undefined ? "" : `${codeFor(part)}, `}{ offset: `, " })"];
    const { frame, reading } = this.#readingOf(part, format);
    const excerpt = { offset, budget: budgetOf(budget), call };
    return asLook(await frame._send(name, { readContent: { reading, excerpt } }, options));
  }

  /** @param {Part | undefined} part @param {string | undefined} format */
  #readingOf(part, format) {
    const page = this.#page;
    const locator =
      typeof part !== "string" ? part : /^@?e\d+$/.test(part) ? locateRef(page, part) : page.locator(part);
    if (locator && locator.page() !== page) throw wrongCall(`${locator} belongs to another tab`);
    return { frame: locator?._frame ?? page.mainFrame(), reading: { part: locator?._target, format } };
  }
}

/** @param {Part | Options | undefined} part @param {Options | undefined} options @returns {[Part | undefined, Options]} */
function partAndOptions(part, options) {
  if (typeof part === "string" || part instanceof Locator) return [part, options ?? {}];
  const given = part ?? options ?? {};
  return [given.ref ?? given.selector, given];
}

/** @param {Part} part */
function codeFor(part) {
  if (typeof part === "string") return literal(part);
  return String(part).startsWith("ref(") ? `tab.${part}` : `tab.playwright.${part}`;
}
