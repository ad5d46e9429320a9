import { expectString } from "../errors.js";
import { Printable } from "../members.js";
import { declareOptions } from "../options.js";
import { Secret } from "../secret.js";
import { clicks } from "./actions.js";

/** @import { Page } from "./page.js" */
/** @typedef {{ button?: string, clickCount?: number, delay?: number }} ClickOptions */

class Device extends Printable {
  #page;

  /** @param {Page} page */
  constructor(page) {
    super();
    this.#page = page;
  }

  /** @param {string} name @param {unknown} request */
  async _send(name, request) {
    await this.#page.mainFrame()._send(name, request, undefined, undefined, "none");
  }
}

export class Keyboard extends Device {
  /** @param {string} key */
  down(key) {
    return this._send("keyboard.down", { keyboard: { down: key } });
  }

  /** @param {string} key */
  up(key) {
    return this._send("keyboard.up", { keyboard: { up: key } });
  }

  /** @param {string} chord @param {{ delay?: number }} [options] */
  press(chord, options) {
    return this._send("keyboard.press", { keyboard: { press: { chord, delay: options?.delay } } });
  }

  /** @param {string | Secret} text @param {{ delay?: number }} [options] */
  async type(text, options) {
    if (text instanceof Secret) return this._send("keyboard.type", text._request({ type: { delay: options?.delay } }));
    await this._send("keyboard.type", {
      keyboard: { type: { text: expectString("text", text), delay: options?.delay } },
    });
  }

  /** @param {string | Secret} text */
  insertText(text) {
    if (text instanceof Secret) return this._send("keyboard.insertText", text._request("insertText"));
    return this._send("keyboard.insertText", { keyboard: { insertText: text } });
  }
}

export class Mouse extends Device {
  /** @param {number} x @param {number} y @param {{ steps?: number }} [options] */
  move(x, y, options) {
    return this._send("mouse.move", { mouse: { move: { to: { x, y }, steps: options?.steps } } });
  }

  /** @param {ClickOptions} [options] */
  down(options = {}) {
    return this._send("mouse.down", { mouse: { down: clicks(options) } });
  }

  /** @param {ClickOptions} [options] */
  up(options = {}) {
    return this._send("mouse.up", { mouse: { up: clicks(options) } });
  }

  /** @param {number} x @param {number} y @param {ClickOptions} [options] */
  click(x, y, options = {}) {
    return this._send("mouse.click", { mouse: { click: { at: { x, y }, clicks: clicks(options) } } });
  }

  /** @param {number} x @param {number} y @param {ClickOptions} [options] */
  dblclick(x, y, options) {
    return this.click(x, y, { ...options, clickCount: 2 });
  }

  /** @param {number} x @param {number} y */
  wheel(x, y) {
    return this._send("mouse.wheel", { mouse: { wheel: { x, y } } });
  }
}

export class Touchscreen extends Device {
  /** @param {number} x @param {number} y */
  tap(x, y) {
    return this._send("touchscreen.tap", { mouse: { tap: { x, y } } });
  }
}

declareOptions(Keyboard, { press: [1, "delay"], type: [1, "delay"] });
declareOptions(Mouse, {
  move: [2, "steps"],
  down: [0, "button", "clickCount"],
  up: [0, "button", "clickCount"],
  click: [2, "button", "clickCount", "delay"],
  dblclick: [2, "button", "delay"],
});
