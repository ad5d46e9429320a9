// A locator is data: a list of steps. Finding, waiting and retrying all happen on the other side.

import { wrongCall } from "../errors.js";
import { defineMethods } from "../members.js";
import { WAITING, checkOptions, declareOptions } from "../options.js";
import { callText, textPattern } from "../patterns.js";
import { ACTIONS, act } from "./actions.js";
import { Disposable } from "./disposable.js";
import { Finders } from "./finders.js";
import { evaluate, makeHandle } from "./handles.js";
import { normalize } from "./pick.js";
import { EVALUATING, scriptOf } from "./script.js";
import { amongVisible, asWritten } from "./only-visible.js";

/** @import { Step } from "../../page/protocol.d.ts" */
/** @import { Timeout } from "../connection.js" */
/** @import { Frame } from "./frame.js" */
/** @import { ElementHandle, Place } from "./handles.js" */
/** @typedef {{ has?: Locator, hasNot?: Locator, hasText?: string | RegExp, hasNotText?: string | RegExp, visible?: boolean }} Narrowing */
/** @typedef {{ steps: Step[], text: string, strict: boolean, place?: Place }} Target */

export class Locator extends Finders {
  /** @type {string | null} */
  #description = null;

  /**
   * @param {Frame} frame
   * @param {Target} target
   * @param {string} [kind] What the script is holding, to name its calls by.
   */
  constructor(frame, target, kind = "locator") {
    super();
    this._frame = frame;
    this._target = target;
    this._kind = kind;
  }

  /** @param {string} call @param {Step[]} steps */
  _then(call, ...steps) {
    const { text, steps: earlier } = this._target;
    const isOnlyVisible = this._frame._page._context._options.locateOnlyVisible;
    return new Locator(this._frame, {
      ...this._target,
      steps: isOnlyVisible ? amongVisible(earlier, steps) : [...earlier, ...steps],
      text: text ? `${text}.${call}` : call,
    });
  }

  /** The steps of a locator that is used inside this one, from the frame that both are in. @param {Locator} inner */
  _stepsOf(inner) {
    if (!Array.isArray(inner?._target?.steps)) throw wrongCall("expected a locator");
    const framePart = (/** @type {Step[]} */ steps) =>
      steps.slice(0, steps.findLastIndex(({ kind }) => kind === "frame" || kind === "anyFrame") + 1);
    const [ours, theirs] = [framePart(this._target.steps), framePart(inner._target.steps)];
    if (inner._frame !== this._frame || (theirs.length > 0 && JSON.stringify(ours) !== JSON.stringify(theirs))) {
      throw wrongCall(`Locators must belong to the same frame: ${inner} is in another`);
    }
    return asWritten(inner._target.steps).slice(theirs.length);
  }

  /** @param {string} method @param {unknown} request @param {Timeout} [options] */
  _send(method, request, options) {
    return this._frame._send(`${this._kind}.${method}`, request, options, this._target.text);
  }

  /** @param {Narrowing} [narrowing] @returns {Locator} */
  filter(narrowing) {
    checkOptions("filter", narrowing, ["hasText", "hasNotText", "has", "hasNot", "visible"]);
    const { hasText, hasNotText, has, hasNot, visible } = narrowing ?? {};
    /** @type {Step[]} */
    const steps = [];
    if (hasText) steps.push({ kind: "hasText", pattern: textPattern(hasText) });
    if (hasNotText) steps.push({ kind: "hasNotText", pattern: textPattern(hasNotText) });
    if (has) steps.push({ kind: "has", steps: this._stepsOf(has) });
    if (hasNot) steps.push({ kind: "hasNot", steps: this._stepsOf(hasNot) });
    if (visible !== undefined) steps.push({ kind: "visible", visible });
    return steps.length === 0 ? this : this._then(callText("filter", narrowing), ...steps);
  }

  /** @param {Locator} other */
  and(other) {
    return this._then(callText("and", other), { kind: "and", steps: this._stepsOf(other) });
  }

  /** @param {Locator} other */
  or(other) {
    return this._then(callText("or", other), { kind: "or", steps: this._stepsOf(other) });
  }

  visible() {
    return this._then("visible()", { kind: "visible", visible: true });
  }

  /** @param {Locator} outer */
  within(outer) {
    if (!(outer instanceof Locator)) throw wrongCall("within: expected a locator");
    return outer.locator(this);
  }

  normalize() {
    return normalize(this);
  }

  first() {
    return this._then("first()", { kind: "nth", index: 0 });
  }

  last() {
    return this._then("last()", { kind: "nth", index: -1 });
  }

  /** @param {number} index */
  nth(index) {
    if (!Number.isInteger(Number(index))) throw wrongCall(`nth: expected a whole number, got ${index}`);
    return this._then(callText("nth", index), { kind: "nth", index: Number(index) });
  }

  /** Gives the locator another name in messages. @param {string} description */
  describe(description) {
    const described = new Locator(this._frame, { ...this._target, text: description });
    described.#description = description;
    return described;
  }

  description() {
    return this.#description;
  }

  contentFrame() {
    return new FrameLocator(this);
  }

  _inAnyFrame() {
    if (this._target.steps.length > 0) throw wrongCall("only a page or a frame has frameLocator() without a selector");
    return new AnyFrameLocator(this);
  }

  page() {
    return this._frame.page();
  }

  /** @returns {Promise<number>} */
  count() {
    return this._send("count", { query: { target: this._target, query: { op: "count" } } });
  }

  async all() {
    return Array.from({ length: await this.count() }, (_, index) => this.nth(index));
  }

  /** @returns {Promise<string[]>} */
  allTextContents() {
    return this._read("allTextContents");
  }

  /** @returns {Promise<string[]>} */
  allInnerTexts() {
    return this._read("allInnerTexts");
  }

  /** @param {string} what @param {Timeout} [options] @param {string} [name] */
  _read(what, options, name) {
    return this._send(what, { query: { target: this._target, query: { op: "read", what, name } } }, options);
  }

  /** @param {string | (Timeout & { state?: string })} [options] */
  async waitFor(options) {
    const { state = "visible", ...limit } = typeof options === "string" ? { state: options } : (options ?? {});
    checkOptions("waitFor", limit, ["state", ...WAITING]);
    await this._waitFor("waitFor", state, false, limit);
  }

  /** @param {unknown} code @param {unknown} [argument] @param {Timeout} [options] */
  async waitForFunction(code, argument, options) {
    const script = scriptOf(code, [argument], { subject: { one: this._target }, wantsHandle: true });
    await makeHandle(
      this.page(),
      await this._send("waitForFunction", { waitForFunction: { script } }, options),
    ).dispose();
  }

  /** @param {{ style?: string | Record<string, string | number> }} [options] */
  async highlight(options) {
    const { style = "" } = options ?? {};
    const declare = (/** @type {[string, unknown]} */ [name, value]) =>
      `${name.startsWith("--") ? name : name.replace(/[A-Z]/g, "-$&").toLowerCase()}: ${value}`;
    await this._highlight(typeof style === "string" ? style : Object.entries(style).map(declare).join("; "));
    return new Disposable(() => this.hideHighlight());
  }

  async hideHighlight() {
    await this._highlight(null);
  }

  /** @param {string | null} style @param {string | null} [key] See js/page/view/highlight.js. */
  _highlight(style, key = JSON.stringify(this._target.steps)) {
    return this._send("highlight", { query: { target: this._target, query: { op: "highlight", key, style } } });
  }

  /** @param {string} method @param {string} state @param {boolean} wantsHandle @param {Timeout} [options] */
  async _waitFor(method, state, wantsHandle, options) {
    const found = await this._send(method, { waitForElement: { target: this._target, state, wantsHandle } }, options);
    return found && /** @type {ElementHandle} */ (makeHandle(this.page(), found));
  }

  /** @param {Timeout} [options] @returns {Promise<string>} */
  downloadMedia(options) {
    return this._send("downloadMedia", { downloadMedia: this._target }, options);
  }

  /** @param {Timeout} [options] */
  elementHandle(options) {
    return this._waitFor("elementHandle", "attached", true, options);
  }

  /** @returns {Promise<ElementHandle[]>} */
  async elementHandles() {
    const found = await this._send("elementHandles", { elements: this._target });
    return found.map((/** @type {any} */ handle) => makeHandle(this.page(), handle));
  }

  /** @param {unknown} code @param {unknown} [argument] @param {Timeout} [options] */
  evaluate(code, argument, options) {
    return evaluate(`${this._kind}.evaluate`, this._frame, code, [argument], {
      ...options,
      subject: { one: this._target },
    });
  }

  /** @param {unknown} code @param {unknown} [argument] @param {Timeout} [options] */
  evaluateHandle(code, argument, options) {
    const how = { ...options, subject: { one: this._target }, wantsHandle: true };
    return evaluate(`${this._kind}.evaluateHandle`, this._frame, code, [argument], how);
  }

  /** @param {unknown} code @param {unknown} [argument] @param {Timeout} [options] */
  evaluateAll(code, argument, options) {
    return evaluate(`${this._kind}.evaluateAll`, this._frame, code, [argument], {
      ...options,
      subject: { all: this._target },
    });
  }

  /** @param {{ name: string, negated: boolean }} matcher @param {Timeout} [options] */
  [Symbol.for("tabshell.expect")](matcher, options) {
    const text = `expect(${this._target.text || "page"}).${matcher.negated ? "not." : ""}${matcher.name}`;
    const query = { target: { ...this._target, text }, query: { op: "expect", matcher } };
    return this._frame._send("expect", { query }, options, text);
  }

  get [Symbol.toStringTag]() {
    return "Locator";
  }

  /** @override */
  toString() {
    return this._target.text;
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    return member === "$" || member === "$$" ? "Use locator.locator(selector)." : undefined;
  }
}

defineMethods(Locator, ACTIONS, act);
declareOptions(Locator, {
  evaluate: [2, ...EVALUATING],
  evaluateHandle: [2, ...EVALUATING],
  evaluateAll: [2, ...EVALUATING],
  waitForFunction: [2, ...WAITING],
  highlight: [0, "style"],
  elementHandle: [0, ...WAITING],
  downloadMedia: [0, ...WAITING],
});

class FrameLocator extends Finders {
  #owner;

  /** @param {Locator} owner */
  constructor(owner) {
    super();
    this.#owner = owner;
  }

  /** @override */
  _scope() {
    return this.#owner._then("contentFrame()", { kind: "frame" });
  }

  owner() {
    return this.#owner;
  }

  first() {
    return this.owner().first().contentFrame();
  }

  last() {
    return this.owner().last().contentFrame();
  }

  /** @param {number} index */
  nth(index) {
    return this.owner().nth(index).contentFrame();
  }

  /** @override */
  toString() {
    return this._scope().toString();
  }
}

/** `frameLocator()` without a selector. It stands for no one frame, and so has no owner. */
class AnyFrameLocator extends FrameLocator {
  /** @override */
  _scope() {
    return super.owner()._then("frameLocator()", { kind: "anyFrame" });
  }

  /** @override @returns {Locator} */
  owner() {
    throw wrongCall("frameLocator() without a selector stands for no one frame", "Pass the iframe's selector.");
  }
}
