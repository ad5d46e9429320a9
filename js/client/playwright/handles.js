// Runs a function in a page, and brings back its value or a handle to an object or element that stays there.

import { decodeValue } from "../../shared/values.js";
import { ignore } from "../connection.js";
import { tooLarge } from "../errors.js";
import { Printable, defineMethods, disposeBy } from "../members.js";
import { WAITING, declareOptions } from "../options.js";
import { ACTIONS, act } from "./actions.js";
import { QUERIES, query } from "./queries.js";
import { EVALUATING, scriptOf } from "./script.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Page } from "./page.js" */
/** @import { How } from "./script.js" */
/** @typedef {{ frame: string, document: number }} Place */
/** @typedef {{ place: Place, to: { node?: number, object?: number }, preview: string }} HandleData */

/**
 * @param {string} name
 * @param {Frame} frame
 * @param {unknown} code
 * @param {unknown[]} parameters
 * @param {How} [how]
 * @returns {Promise<any>}
 */
export async function evaluate(name, frame, code, parameters, how = {}) {
  const idOf = how.exposeFunctions ? await frame.page()._own.exposeCallbacks() : undefined;
  // A page's default timeout is for finding elements, and does not bind a function that takes its time.
  const result = await frame._send(
    name,
    { evaluate: scriptOf(code, parameters, how, idOf) },
    how,
    undefined,
    how.subject ? "action" : "none",
  );
  if (typeof result === "string") throw tooLarge("page", `${name}: the function ran, but its result ${result}`);
  return how.wantsHandle ? makeHandle(frame.page(), result) : decodeValue(result);
}

/** @param {Page} page @param {HandleData} handle @returns {JSHandle} */
export function makeHandle(page, handle) {
  const frame = page._frames.get(handle.place.frame) ?? page.mainFrame();
  return handle.to.node === undefined ? new JSHandle(frame, handle) : new ElementHandle(frame, handle);
}

export class JSHandle extends Printable {
  /** @param {Frame} frame @param {HandleData} handle */
  constructor(frame, handle) {
    super();
    this._frame = frame;
    this._handle = handle;
  }

  /** @param {unknown} code @param {unknown} [argument] @param {How} [options] */
  evaluate(code, argument, options) {
    return evaluate("handle.evaluate", this._frame, code, [this, argument], { ...options, place: this._handle.place });
  }

  /** @param {unknown} code @param {unknown} [argument] @param {How} [options] @returns {Promise<JSHandle>} */
  evaluateHandle(code, argument, options) {
    const how = { ...options, place: this._handle.place, wantsHandle: true };
    return evaluate("handle.evaluateHandle", this._frame, code, [this, argument], how);
  }

  jsonValue() {
    return this.evaluate((/** @type {unknown} */ value) => value);
  }

  /** @param {string} name */
  getProperty(name) {
    return this.evaluateHandle((/** @type {any} */ object, /** @type {string} */ key) => object[key], name);
  }

  async getProperties() {
    /** @type {string[]} */
    const names = await this.evaluate((/** @type {unknown} */ value) =>
      typeof value === "object" && value ? Object.keys(value) : [],
    );
    return new Map(
      await Promise.all(names.map(async (name) => /** @type {const} */ ([name, await this.getProperty(name)]))),
    );
  }

  /** @returns {ElementHandle | null} */
  asElement() {
    return null;
  }

  async dispose() {
    await this._frame.page()._sendToTab("handle.dispose", { dispose: this._handle }).catch(ignore);
  }

  /** @override */
  toString() {
    return this._handle.preview;
  }
}

disposeBy(JSHandle, "dispose");

export class ElementHandle extends JSHandle {
  _scope() {
    const steps = [/** @type {const} */ ({ kind: "node", node: Number(this._handle.to.node) })];
    return this._frame._locate(
      { steps, text: "the element", strict: true, place: this._handle.place },
      "elementHandle",
    );
  }

  /** @override */
  asElement() {
    return this;
  }

  async ownerFrame() {
    return this._frame;
  }

  async contentFrame() {
    const scope = this._scope();
    return this._frame.page()._frames.get(await scope._send("contentFrame", { contentFrame: scope._target })) ?? null;
  }

  /** @param {string} state @param {Timeout} [options] */
  async waitForElementState(state, options) {
    await this._scope()._waitFor("waitForElementState", state, false, options);
  }
}

declareOptions(JSHandle, { evaluate: [2, ...EVALUATING], evaluateHandle: [2, ...EVALUATING] });
declareOptions(ElementHandle, { waitForElementState: [1, ...WAITING] });
defineMethods(ElementHandle, ACTIONS, (handle, method, parameters) => act(handle._scope(), method, parameters));
defineMethods(ElementHandle, QUERIES, (handle, method, parameters) => query(handle._scope(), method, parameters));
