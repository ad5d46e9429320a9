// One desktop application, as `cua.getApp` gives it. Its requests are those of ops/src/desktop/request.rs.

import { fromBase64, toPath } from "../bytes.js";
import { emitted, emittedImage } from "../codex/emit.js";
import { send, timeoutOf } from "../connection.js";
import { expectString, wrongCall } from "../errors.js";
import { Printable } from "../members.js";
import { Secret } from "../secret.js";
import { AX_BUTTONS, actionName, choose, chordNamed, plainText } from "../view/ax.js";
import { WAITING, checkOptions } from "../options.js";
import { viewRequest } from "../view/snapshot.js";

/** @import { AppScreenshotOptions, AppStateOptions, AppTarget } from "../../api/desktop.js" */
/** @import { Timeout } from "../connection.js" */

const DIRECTIONS = { up: "up", u: "up", down: "down", d: "down", left: "left", l: "left", right: "right", r: "right" };
const STATE_OPTIONS = ["emit", "disableDiffing", "find", "from", "interactive", "budget", "timeout", "timeoutMs"];
/** @type {Record<string, string[]>} */
const ACTION_OPTIONS = {
  click: ["mouseButton", "clickCount", "key", "durationMs"],
  selectText: ["prefix", "suffix", "selectionType"],
  pressKey: ["durationMs"],
  paste: ["format"],
};

/** @param {any} target */
function checked(target) {
  if (Number.isInteger(target) && target >= 0) return target;
  if (Array.isArray(target) && target.length === 2 && target.every(Number.isFinite)) return target;
  if (typeof target?.role === "string" || typeof target?.name === "string") {
    checkOptions("a target", target, ["role", "name", "nth"]);
    return target;
  }
  throw wrongCall("expected an index, a point [x, y] or { role, name }", "getAXState() shows the elements.");
}

/** @param {unknown} text */
function textOf(text) {
  return text instanceof Secret ? { secret: text.name } : expectString("text", text);
}

export class CuaApp extends Printable {
  #app;

  /** @param {{ id: string }} app */
  constructor(app) {
    super();
    this.#app = app;
  }

  get id() {
    return this.#app.id;
  }

  /** @override */
  toString() {
    return `[App ${JSON.stringify(this.id)}]`;
  }

  /** @param {string} method @param {string} kind @param {object} details @param {Timeout} [options] */
  #send(method, kind, details, options) {
    return send(`app.${method}`, { desktop: { [kind]: { app: this.#app, ...details } } }, timeoutOf(options));
  }

  /** @param {string} method @param {unknown} target @param {unknown} how @param {Timeout} [options] */
  async #act(method, target, how, options) {
    checkOptions(`app.${method}`, options, [...WAITING, ...(ACTION_OPTIONS[method] ?? [])]);
    return this.#send(method, "act", { target, action: { [method]: how } }, options);
  }

  /** @param {AppStateOptions} [options] @returns {Promise<string>} */
  async getAXState(options = {}) {
    checkOptions("app.getAXState", options, STATE_OPTIONS);
    const view = viewRequest({ ...options, style: "app", diff: !options.disableDiffing });
    return emitted(await this.#send("getAXState", "state", { options: view }, options), options);
  }

  /** @param {AppTarget} target @param {Timeout & { range?: string, emit?: boolean }} [options] */
  async getTable(target, options) {
    checkOptions("app.getTable", options, [...WAITING, "range", "emit"]);
    const range = options?.range === undefined ? undefined : expectString("range", options.range);
    const rows = await this.#send("getTable", "table", { target: checked(target), range }, options);
    if (options?.emit) emitted(JSON.stringify(rows), options);
    return rows;
  }

  /** @param {AppScreenshotOptions} [options] */
  async getScreenshot(options) {
    const image = await this.#send("getScreenshot", "screenshot", { path: toPath(options?.path) }, options);
    return emittedImage(fromBase64(image.base64), options);
  }

  /** @param {AppStateOptions & AppScreenshotOptions} [options] */
  async getAXStateAndScreenshot({ path, ...options } = {}) {
    const state = await this.getAXState(options).catch((error) => {
      if (error.code !== "no-tree") throw error;
      return emitted(`App: ${JSON.stringify(this.id)} offers no accessibility tree.`, options);
    });
    return { state, screenshot: await this.getScreenshot({ ...options, path }) };
  }

  /**
   * @param {AppTarget} target
   * @param {Timeout & { mouseButton?: string, clickCount?: number, key?: string, durationMs?: number }} [options]
   */
  async click(target, options = {}) {
    const { mouseButton, clickCount, key, durationMs } = options;
    const button = mouseButton === undefined ? undefined : choose("mouseButton", mouseButton, AX_BUTTONS);
    await this.#act("click", checked(target), { mouseButton: button, clickCount, key, durationMs }, options);
  }

  /** @param {AppTarget} from @param {AppTarget} to @param {Timeout} [options] */
  async drag(from, to, options) {
    await this.#act("drag", checked(from), checked(to), options);
  }

  /** @param {AppTarget} target @param {string} direction @param {any} [distance] @param {Timeout} [options] */
  async scroll(target, direction, distance = 1, options = undefined) {
    if (!Number.isFinite(distance?.pixels ?? distance)) throw wrongCall("distance: expected pages, or { pixels }");
    const how = { direction: choose("direction", direction, DIRECTIONS), distance };
    await this.#act("scroll", checked(target), how, options);
  }

  /** @param {AppTarget} target @param {unknown} value @param {Timeout} [options] */
  async setValue(target, value, options) {
    const text = ["number", "boolean"].includes(typeof value) ? String(value) : value;
    await this.#act("setValue", checked(target), textOf(text), options);
  }

  /**
   * @param {AppTarget} target
   * @param {string} text
   * @param {Timeout & { prefix?: string, suffix?: string, selectionType?: string }} [options]
   */
  async selectText(target, text, options = {}) {
    const { prefix, suffix, selectionType } = options;
    const stretch = { text: expectString("text", text), prefix, suffix, selectionType };
    await this.#act("selectText", checked(target), stretch, options);
  }

  /** @param {AppTarget} target @param {string} action @param {Timeout} [options] */
  async performSecondaryAction(target, action, options) {
    await this.#act("performSecondaryAction", checked(target), actionName(action), options);
  }

  /** @param {string} key @param {Timeout & { durationMs?: number }} [options] */
  async pressKey(key, options) {
    const how = { key: chordNamed(expectString("key", key)), durationMs: options?.durationMs };
    await this.#act("pressKey", undefined, how, options);
  }

  /** @param {string | Secret} text @param {Timeout} [options] */
  async typeText(text, options) {
    return this.#act("typeText", undefined, textOf(text), options);
  }

  /** @param {string} text @param {Timeout & { format?: string }} [options] */
  async paste(text, options) {
    return this.#act("paste", undefined, plainText(expectString("text", text), options?.format ?? "text"), options);
  }
}
