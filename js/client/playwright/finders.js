import { expectString } from "../errors.js";
import { Printable } from "../members.js";
import { callText, textPattern } from "../patterns.js";

/** @import { Step } from "../../page/protocol.d.ts" */
/** @import { Locator, Narrowing } from "./locator.js" */
/** @typedef {string | RegExp} Text */
/** @typedef {{ exact?: boolean }} Exact */

/** The locator builders that pages, frames and locators share. @abstract */
export class Finders extends Printable {
  /** The locator that this one's steps start from. @abstract @returns {Locator} */
  _scope() {
    return /** @type {Locator} */ (/** @type {unknown} */ (this));
  }

  /** @param {string | Locator} selector @param {Narrowing} [narrowing] */
  locator(selector, narrowing) {
    const scope = this._scope();
    /** @type {Step} */
    const step =
      typeof selector === "object" && selector !== null
        ? { kind: "within", steps: scope._stepsOf(selector) }
        : { kind: "selector", selector: expectString("selector", selector) };
    return scope._then(callText("locator", selector), step).filter(narrowing);
  }

  /** @param {string} selector */
  frameLocator(selector) {
    return this.locator(selector).contentFrame();
  }

  /** @param {string} role @param {Exact & { name?: Text, description?: Text }} [options] */
  getByRole(role, options) {
    const { name, description, exact, ...states } = options ?? {};
    return this._scope()._then(callText("getByRole", role, options), {
      ...states,
      kind: "role",
      role: expectString("role", role),
      name: name === undefined ? undefined : textPattern(name, exact),
      description: description === undefined ? undefined : textPattern(description, exact),
    });
  }

  /** @param {Text} text @param {Exact} [options] */
  getByText(text, options) {
    const pattern = textPattern(text, options?.exact);
    return this._scope()._then(callText("getByText", text, options), { kind: "text", pattern });
  }

  /** @param {Text} text @param {Exact} [options] */
  getByLabel(text, options) {
    const pattern = textPattern(text, options?.exact);
    return this._scope()._then(callText("getByLabel", text, options), { kind: "label", pattern });
  }

  /** @param {Text} text @param {Exact} [options] */
  getByPlaceholder(text, options) {
    return this.#byAttribute(callText("getByPlaceholder", text, options), "placeholder", text, options?.exact);
  }

  /** @param {Text} text @param {Exact} [options] */
  getByAltText(text, options) {
    return this.#byAttribute(callText("getByAltText", text, options), "alt", text, options?.exact);
  }

  /** @param {Text} text @param {Exact} [options] */
  getByTitle(text, options) {
    return this.#byAttribute(callText("getByTitle", text, options), "title", text, options?.exact);
  }

  /** @param {Text} id */
  getByTestId(id) {
    return this.#byAttribute(callText("getByTestId", id), "data-testid", id, true);
  }

  /** @param {string} call @param {string} name @param {Text} text @param {boolean} [exact] */
  #byAttribute(call, name, text, exact) {
    return this._scope()._then(call, { kind: "attribute", name, pattern: textPattern(text, exact) });
  }
}
