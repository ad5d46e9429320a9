import { WAITING, declareOptions } from "../options.js";
import { evaluate } from "./handles.js";
import { PagePart } from "./page-part.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Place } from "./handles.js" */
/** @import { Page } from "./page.js" */

/** A dedicated worker of a page's. */
export class Worker extends PagePart {
  #place;

  /** @param {Page} page @param {{ url: string, place: Place }} view */
  constructor(page, { url, place }) {
    super(page, url, { console: "console" });
    this.#place = place;
  }

  /** @param {unknown} code @param {unknown} [argument] @param {Timeout} [options] */
  evaluate(code, argument, options) {
    return evaluate("worker.evaluate", this._page.mainFrame(), code, [argument], { ...options, place: this.#place });
  }

  /** @param {unknown} code @param {unknown} [argument] @param {Timeout} [options] */
  evaluateHandle(code, argument, options) {
    const how = { ...options, place: this.#place, wantsHandle: true };
    return evaluate("worker.evaluateHandle", this._page.mainFrame(), code, [argument], how);
  }
}

declareOptions(Worker, { evaluate: [2, ...WAITING], evaluateHandle: [2, ...WAITING] });
