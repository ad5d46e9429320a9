// The calls that take a selector where newer ones take a locator. They go by the first match unless `strict` is set.

import { makeError } from "tabshell:bridge";
import { WAITING, checkOptions } from "../options.js";
import { asWritten } from "./only-visible.js";

/** @import { Locator } from "./locator.js" */

/** @param {Locator} scope @param {string} selector @param {{ strict?: boolean }} [options] */
export function select(scope, selector, options) {
  const { _frame: frame, _target: target } = scope.locator(selector);
  return frame._locate(
    {
      ...target,
      steps: asWritten(target.steps),
      strict: Boolean(options?.strict ?? frame._page._context._options.strictSelectors),
    },
    scope._kind,
  );
}

/** @type {Record<string, (scope: Locator, selector: string, ...parameters: any[]) => Promise<unknown>>} */
const METHODS = {
  async $(scope, selector, options) {
    checkOptions("$", options, ["strict"]);
    const matches = select(scope, selector, options);
    if (matches._target.strict && (await matches.count()) > 1) await matches.elementHandle();
    const { _frame: frame, _target: target } = matches;
    const first = frame._locate({ ...target, steps: [...target.steps, { kind: "nth", index: 0 }] });
    return (await first.elementHandles())[0] ?? null;
  },
  $$: (scope, selector) => select(scope, selector).elementHandles(),
  async $eval(scope, selector, code, argument, options) {
    checkOptions("$eval", options, ["strict"]);
    const matches = select(scope, selector, options);
    if ((await matches.count()) > 0) return matches.evaluate(code, argument);
    const message = `Failed to find element matching selector ${JSON.stringify(selector)}`;
    throw makeError({ layer: "page", code: "missing", message, hint: "$eval does not wait; locator.evaluate() does." });
  },
  $$eval: (scope, selector, code, argument, options) => select(scope, selector).evaluateAll(code, argument, options),
  waitForSelector(scope, selector, options) {
    checkOptions("waitForSelector", options, ["state=attached|detached|visible|hidden", "strict", ...WAITING]);
    return select(scope, selector, options)._waitFor("waitForSelector", options?.state ?? "visible", true, options);
  },
};

export const QUERIES = Object.keys(METHODS);

/** @param {Locator} scope @param {string} method @param {any[]} parameters */
export async function query(scope, method, [selector, ...parameters]) {
  return METHODS[method](scope, selector, ...parameters);
}
