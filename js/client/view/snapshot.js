// `tab.snapshot()` and `tab.ref()`.

import { output } from "tabshell:bridge";
import { wrongCall } from "../errors.js";
import { WAITING, checkOptions } from "../options.js";
import { callText, textPattern } from "../patterns.js";

/** @import { SnapshotOptions } from "../../api/view.js" */
/** @import { Page } from "../playwright/page.js" */

const SNAPSHOT_OPTIONS = ["find", "ref", "from", "interactive", "diff", "urls", "budget", ...WAITING];
/** What stands for `Infinity`, which JSON lacks. */
const NO_BUDGET = 2 ** 32 - 1;

/** @typedef {SnapshotOptions & { style?: "ax" | "app" | "dom" }} ViewOptions */

/** @param {string} call @param {Page} page @param {ViewOptions} options @returns {Promise<string>} */
export function viewOf(call, page, options) {
  return page.mainFrame()._send(call, { snapshot: viewRequest(options) }, options);
}

/** `Options` in ops/src/view/mod.rs. @param {ViewOptions} options */
export function viewRequest(options) {
  const { find, ref, from, budget, interactive, diff, urls, style } = options;
  if (find !== undefined && !(find instanceof RegExp) && String(find).trim() === "") throw wrongCall("find is blank");
  return {
    find: find === undefined ? undefined : textPattern(find instanceof RegExp ? find : String(find)),
    ref: ref === undefined ? undefined : refName(ref),
    budget: budgetOf(budget),
    ...{ from, style, interactive: Boolean(interactive), diff: Boolean(diff), urls: Boolean(urls) },
  };
}

/** @param {Page} page @param {SnapshotOptions} [options] */
export async function snapshot(page, options = {}) {
  checkOptions("tab.snapshot", options, SNAPSHOT_OPTIONS);
  return asLook(await viewOf("tab.snapshot", page, options));
}

/** @param {string} text */
export function asLook(text) {
  output.noteLook(text);
  return text;
}

/** @param {number | undefined} budget */
export function budgetOf(budget) {
  if (budget === undefined) return undefined;
  if (typeof budget === "number" && budget >= 1) return Math.floor(Math.min(budget, NO_BUDGET));
  throw wrongCall(`budget: expected a number of characters or Infinity, got ${String(budget)}`);
}

/** Takes the spellings that other tools have taught: `@e12`, `ref=e12`, `[ref=e12]` and 12. @param {unknown} id */
function refName(id) {
  const [, digits] = /^\[?(?:@|ref=)?e?(\d{1,9})\]?$/.exec(String(id).trim()) ?? [];
  if (digits) return `e${Number(digits)}`;
  throw wrongCall(`${JSON.stringify(String(id))} is not a ref`, 'Pass one from tab.snapshot(), such as "e12".');
}

/** @param {unknown} id */
export function refStep(id) {
  return /** @type {const} */ ({ kind: "ref", ref: refName(id), id: 0 });
}

/** @param {Page} page @param {unknown} id */
export function locateRef(page, id) {
  const step = refStep(id);
  return page.mainFrame()._locate({ steps: [step], text: callText("ref", step.ref), strict: true });
}
