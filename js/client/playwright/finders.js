import { expectString } from "../errors.js";
import { Printable } from "../members.js";
import { checkOptions } from "../options.js";
import { callText, textPattern } from "../patterns.js";
import { refStep } from "../view/snapshot.js";
import { selectorStep, testIdStep } from "./selectors.js";

/** @import { Step } from "../../page/protocol.d.ts" */
/** @import { Locator, Narrowing } from "./locator.js" */
/** @typedef {string | RegExp} Text */
/** @typedef {{ exact?: boolean }} Exact */

const ROLE_OPTIONS = [
  ...["name", "description", "exact", "includeHidden", "level"],
  ...["checked", "disabled", "expanded", "pressed", "selected"],
];

/** The locator builders that pages, frames and locators share. @abstract */
export class Finders extends Printable {
  /** The locator that this one's steps start from. @abstract @returns {Locator} */
  _scope() {
    return /** @type {Locator} */ (/** @type {unknown} */ (this));
  }

  /** @param {string | Locator} selector @param {Narrowing} [narrowing] */
  locator(selector, narrowing) {
    const scope = this._scope();
    /** @type {Step[]} */
    const steps =
      typeof selector === "object" && selector !== null
        ? [{ kind: "within", steps: scope._stepsOf(selector) }]
        : stepsOfSelector(expectString("selector", selector));
    return scope._then(callText("locator", selector), ...steps).filter(narrowing);
  }

  /** @param {string} [selector] @returns {ReturnType<Locator["contentFrame"]>} */
  frameLocator(selector) {
    return selector === undefined ? this._scope()._inAnyFrame() : this.locator(selector).contentFrame();
  }

  /** @param {string} role @param {Exact & { name?: Text, description?: Text }} [options] */
  getByRole(role, options) {
    checkOptions("getByRole", options, ROLE_OPTIONS);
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
    return this.#byText("getByText", text, options, { kind: "text" });
  }

  /** @param {Text} text @param {Exact} [options] */
  getByLabel(text, options) {
    return this.#byText("getByLabel", text, options, { kind: "label" });
  }

  /** @param {Text} text @param {Exact} [options] */
  getByPlaceholder(text, options) {
    return this.#byText("getByPlaceholder", text, options, { kind: "attribute", name: "placeholder" });
  }

  /** @param {Text} text @param {Exact} [options] */
  getByAltText(text, options) {
    return this.#byText("getByAltText", text, options, { kind: "attribute", name: "alt" });
  }

  /** @param {Text} text @param {Exact} [options] */
  getByTitle(text, options) {
    return this.#byText("getByTitle", text, options, { kind: "attribute", name: "title" });
  }

  /** @param {Text} id */
  getByTestId(id) {
    return this._scope()._then(callText("getByTestId", id), testIdStep(textPattern(id, true)));
  }

  /**
   * @param {string} method
   * @param {Text} text
   * @param {Exact | undefined} options
   * @param {{ kind: "text" | "label" } | { kind: "attribute", name: string }} step
   */
  #byText(method, text, options, step) {
    checkOptions(method, options, ["exact"]);
    const pattern = textPattern(text, options?.exact);
    return this._scope()._then(callText(method, text, options), { ...step, pattern });
  }
}

/** The driver must see a ref, to tell which frame it is in. @param {string} selector */
function stepsOfSelector(selector) {
  const [, ref, rest] = /^\s*aria-ref=(\w+)\s*(?:>>(.+))?$/s.exec(selector) ?? [];
  return ref ? [refStep(ref), ...(rest ? [selectorStep(rest)] : [])] : [selectorStep(selector)];
}
