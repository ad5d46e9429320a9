// Turns a call of a locator's or page's matcher into the question that the page engine is asked.

import { parseAriaTemplate } from "./aria-template.js";
import { demand } from "./errors.js";

/** @import { ExpectedText, Matcher } from "../../page/expect/matcher.d.ts" */
/** @typedef {(...parameters: any[]) => Omit<Matcher, "name" | "negated"> & { options?: any }} Question */

/** @type {Record<string, Question>} */
export const LOCATOR_QUESTIONS = {
  toBeAttached: state("attached"),
  toBeVisible: state("visible"),
  toBeEnabled: state("enabled"),
  toBeEditable: state("editable"),
  toBeHidden: (options) => ({ options }),
  toBeDisabled: (options) => ({ options }),
  toBeEmpty: (options) => ({ options }),
  toBeFocused: (options) => ({ options }),
  toBeChecked(options) {
    const { checked, indeterminate } = options ?? {};
    demand(
      !indeterminate || checked === undefined,
      "toBeChecked takes `checked` or `indeterminate`, not both",
      options,
    );
    return { options, state: checked, indeterminate };
  },
  toBeInViewport: (options) => ({ options, ratio: options?.ratio }),
  toHaveCount(count, options) {
    demand(Number.isInteger(count) && count >= 0, "toHaveCount takes a whole number", count);
    return { options, count };
  },
  toHaveText: textOrTexts,
  toContainText: textOrTexts,
  toHaveClass: textOrTexts,
  toContainClass(expected, options) {
    demand(
      [expected].flat().every((each) => typeof each === "string"),
      "toContainClass takes class names, not a RegExp",
      expected,
    );
    return textOrTexts(expected, options);
  },
  toHaveValues(expected, options) {
    demand(Array.isArray(expected), "toHaveValues takes an array", expected);
    return textOrTexts(expected, options);
  },
  toHaveValue: oneText,
  toHaveId: oneText,
  toHaveAccessibleName: oneText,
  toHaveAccessibleDescription: oneText,
  toHaveAccessibleErrorMessage: oneText,
  toHaveRole(role, options) {
    demand(typeof role === "string", "toHaveRole takes a role as a string", role);
    return oneText(role, options);
  },
  toHaveAttribute(property, expected, options) {
    demand(typeof property === "string", "toHaveAttribute takes the attribute's name first", property);
    const presenceOnly = expected === undefined || (expected?.constructor === Object && !expected.asymmetricMatch);
    return presenceOnly ? { property, options: expected ?? options } : { property, ...oneText(expected, options) };
  },
  toHaveCSS(property, expected, options) {
    demand(typeof property === "string", "toHaveCSS takes the property's name first", property);
    const pseudo = options?.pseudo?.replace(/^:*/, "::");
    return { property, pseudo, ...oneText(expected, options) };
  },
  toMatchAriaSnapshot,
};

/** @type {Record<string, Question>} */
export const PAGE_QUESTIONS = {
  toHaveTitle: oneText,
  toHaveURL: (expected, options) =>
    oneText(typeof expected === "string" ? (URL.parse(expected)?.href ?? expected) : expected, options),
  toMatchAriaSnapshot,
};

const READING_TEXT = ["ignoreCase", "useInnerText"];

/** What each takes besides a timeout and a signal. @type {Record<string, string[]>} */
export const MATCHER_OPTIONS = {
  ...{ toBeAttached: ["attached"], toBeVisible: ["visible"], toBeEnabled: ["enabled"], toBeEditable: ["editable"] },
  ...{ toBeChecked: ["checked", "indeterminate"], toBeInViewport: ["ratio"], toHaveCSS: ["pseudo", "ignoreCase"] },
  ...{ toHaveText: READING_TEXT, toContainText: READING_TEXT },
  ...Object.fromEntries(
    [
      ...["toHaveAccessibleName", "toHaveAccessibleDescription", "toHaveAccessibleErrorMessage", "toHaveAttribute"],
      ...["toHaveClass", "toContainClass", "toHaveId", "toHaveValue", "toHaveValues", "toHaveTitle", "toHaveURL"],
    ].map((name) => [name, ["ignoreCase"]]),
  ),
};

/**
 * @param {string} option The option that, when false, asks for the opposite.
 * @returns {Question}
 */
function state(option) {
  return (options) => ({ options, state: options?.[option] });
}

/** @type {Question} */
function oneText(expected, options) {
  return { options, text: expectedText(expected, options?.ignoreCase), useInnerText: options?.useInnerText };
}

/** @type {Question} */
function textOrTexts(expected, options) {
  if (!Array.isArray(expected)) return oneText(expected, options);
  return {
    options,
    texts: expected.map((each) => expectedText(each, options?.ignoreCase)),
    useInnerText: options?.useInnerText,
  };
}

/** @type {Question} */
function toMatchAriaSnapshot(template, options) {
  demand(typeof template === "string", "toMatchAriaSnapshot takes the template as a string", template);
  return { options, template: parseAriaTemplate(template) };
}

/**
 * @param {unknown} expected
 * @param {boolean | undefined} ignoreCase When set, it overrides a regular expression's own flag.
 * @returns {ExpectedText}
 */
function expectedText(expected, ignoreCase) {
  if (typeof expected === "string") return { text: expected, ignoreCase };
  demand(expected instanceof RegExp, "the expected value must be a string or regular expression", expected);
  const flags = expected.flags.replace("i", "") + ((ignoreCase ?? expected.ignoreCase) ? "i" : "");
  return { regex: expected.source, flags };
}
