// `tab.dev` and `tab.emulate`.

import { toPath } from "./bytes.js";
import { ignore } from "./connection.js";
import { expectString, wrongCall } from "./errors.js";
import { Printable } from "./members.js";
import { checkOptions } from "./options.js";
import { saveHarOfPage } from "./playwright/har/recording.js";

/** @import { Page } from "./playwright/page.js" */

export class DevTools extends Printable {
  #page;

  /** @param {Page} page */
  constructor(page) {
    super();
    this.#page = page;
  }

  /** @param {object} [options] */
  async report(options) {
    checkOptions("dev.report", options, []);
    return this.#page.mainFrame()._send("dev.report", "report");
  }

  /** @param {{ levels?: string[], filter?: string, limit?: number, sinceNavigation?: boolean }} [query] */
  async logs(query = {}) {
    checkOptions("dev.logs", query, ["levels", "filter", "limit", "sinceNavigation"]);
    /** @type {{ timestamp: number }[]} */
    const entries = await this.#page._sendToTab("dev.logs", { logs: query });
    return entries.map((entry) => ({ ...entry, timestamp: new Date(entry.timestamp).toISOString() }));
  }

  /** @param {{ filter?: string, types?: string[], failed?: boolean, limit?: number, sinceNavigation?: boolean }} [query] */
  network(query = {}) {
    return this.#page._sendToTab("dev.network", { networkLog: query });
  }

  /** @param {number} id @param {{ maxLength?: number }} [options] */
  async request(id, options) {
    checkOptions("dev.request", options, ["maxLength"]);
    if (!/^\d+$/.test(String(id)))
      throw wrongCall("dev.request: expected a request's id", "tab.dev.network() gives each one's.");
    return this.#page._sendToTab("dev.request", { openRequest: { id: Number(id), maxLength: options?.maxLength } });
  }

  /** @param {string | URL} path @param {{ urlFilter?: string | RegExp, credentials?: boolean }} [options] */
  async har(path, options = {}) {
    checkOptions("dev.har", options, ["urlFilter", "credentials"]);
    return saveHarOfPage(this.#page, expectString("path", toPath(path)), options);
  }

  /** @param {string} [query] @param {number} [line] */
  async source(query, line) {
    if (query !== undefined) expectString("fileOrText", query);
    return this.#page.mainFrame()._send("dev.source", { source: { query, line } });
  }

  /** @param {object} [options] */
  async vitals(options) {
    checkOptions("dev.vitals", options, []);
    return this.#page.mainFrame()._send("dev.vitals", "vitals");
  }

  /** @param {() => unknown} step @param {{ path?: string | URL }} [options] */
  async profile(step, options) {
    checkOptions("dev.profile", options, ["path"]);
    if (typeof step !== "function")
      throw wrongCall("dev.profile takes a function", "Try tab.dev.profile(() => tab.reload()).");
    const path = options?.path === undefined ? undefined : expectString("path", toPath(options.path));
    const end = (/** @type {boolean} */ summarizes) =>
      this.#page._sendToTab("dev.profile", { endProfile: { path, summarizes } });
    await this.#page.mainFrame()._send("dev.profile", "startProfile");
    try {
      await step();
    } catch (error) {
      await end(false).catch(ignore);
      throw error;
    }
    return end(true);
  }
}

const CONDITIONS = ["device", "network", "cpu", "locale", "timezone"];

/** @param {Page} page @param {Record<string, unknown> | null} [changes] */
export async function emulate(page, changes = {}) {
  checkOptions("tab.emulate", changes, CONDITIONS);
  // As JSON it would be null, which ends a condition.
  if (typeof changes?.cpu === "number" && !Number.isFinite(changes.cpu))
    throw wrongCall("cpu: expected a finite number");
  const request = { emulate: changes ?? Object.fromEntries(CONDITIONS.map((name) => [name, null])) };
  const { conditions, viewport } = await page.mainFrame()._send("tab.emulate", request);
  page._viewport = viewport;
  return conditions;
}
