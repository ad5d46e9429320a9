// What Codex makes optional, and hands out by name.

import { makeError } from "tabshell:bridge";
import { wrongCall } from "../errors.js";
import { Printable, didYouMean } from "../members.js";
import { readManual } from "./manual.js";

/** @import { Send } from "../connection.js" */
/** @import { Page } from "../playwright/page.js" */

/** @abstract */
export class Capability extends Printable {
  /** @param {string} topic @param {Page} [page] For a capability of a tab. @param {Send} [send] For a browser's. */
  constructor(topic, page, send) {
    super();
    this._send = /** @type {Send} */ (send);
    this._topic = topic;
    this._page = /** @type {Page} */ (page);
  }

  documentation() {
    return readManual(this._topic);
  }
}

export class Capabilities extends Printable {
  #kinds;
  #page;
  #send;
  /** @type {Map<string, Capability>} */
  #made = new Map();

  /**
   * @param {Record<string, [kind: typeof Capability, description: string]>} kinds
   * @param {Page} [page]
   * @param {Send} [send]
   */
  constructor(kinds, page, send) {
    super();
    this.#send = send;
    this.#kinds = kinds;
    this.#page = page;
  }

  async list() {
    return Object.entries(this.#kinds).map(([id, [, description]]) => ({ id, description }));
  }

  /** @param {string} id */
  async get(id) {
    const ids = Object.keys(this.#kinds);
    if (!ids.includes(id)) {
      const hint = didYouMean(String(id), ids) ?? `The capabilities here are ${ids.join(", ")}.`;
      throw makeError({
        layer: "script",
        code: "no-such-capability",
        message: `Capability is not available: ${id}`,
        hint,
      });
    }
    const topic = `capabilities/${this.#page ? "tab" : "browser"}/${id}`;
    const capability = this.#made.get(id) ?? new this.#kinds[id][0](topic, this.#page, this.#send);
    this.#made.set(id, capability);
    return capability;
  }
}

const LARGEST_SIDE = 16_384;

class Viewport extends Capability {
  /** @param {{ width: number, height: number }} size */
  async set(size) {
    const { width, height } = size ?? {};
    if (![width, height].every((side) => Number.isInteger(side) && side > 0 && side <= LARGEST_SIDE)) {
      throw wrongCall(`viewport.set takes { width, height }, each a whole number from 1 to ${LARGEST_SIDE}`);
    }
    await this._send("viewport.set", { resizeTabs: { width, height } });
  }

  async reset() {
    await this._send("viewport.reset", { resizeTabs: null });
  }
}

class Visibility extends Capability {
  /** @param {boolean} visible */
  async set(visible) {
    await this._send("visibility.set", { askForVisibility: visible ?? null });
  }

  /** @returns {Promise<boolean>} */
  get() {
    return this._send("visibility.get", "isVisible");
  }
}

/** @param {Send} send */
export function browserCapabilities(send) {
  /** @type {ConstructorParameters<typeof Capabilities>[0]} */
  const kinds = {
    viewport: [Viewport, "Resizes the viewport of every tab."],
    visibility: [Visibility, "Says whether the user can see the browser."],
  };
  return new Capabilities(kinds, undefined, send);
}
