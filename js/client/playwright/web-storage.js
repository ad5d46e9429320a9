import { expectString } from "../errors.js";
import { Printable } from "../members.js";
import { evaluate } from "./handles.js";
import { builtIn } from "./script.js";

/** @import { Page } from "./page.js" */

/** `page.localStorage` and `page.sessionStorage`. */
export class WebStorage extends Printable {
  #page;
  #area;

  /** @param {Page} page @param {"localStorage" | "sessionStorage"} area */
  constructor(page, area) {
    super();
    this.#page = page;
    this.#area = area;
  }

  /** @param {string} method @param {string[]} given */
  #call(method, ...given) {
    const call = { area: this.#area, method, given };
    return evaluate(`${this.#area}.${method}`, this.#page.mainFrame(), builtIn("useStorage"), [call]);
  }

  items() {
    return this.#call("items");
  }

  /** @param {string} name */
  async getItem(name) {
    return this.#call("getItem", expectString("name", name));
  }

  /** @param {string} name @param {string} value */
  async setItem(name, value) {
    await this.#call("setItem", expectString("name", name), expectString("value", value));
  }

  /** @param {string} name */
  async removeItem(name) {
    await this.#call("removeItem", expectString("name", name));
  }

  async clear() {
    await this.#call("clear");
  }
}
