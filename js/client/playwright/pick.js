// Locators that are written for an element: `pickLocator()`, `normalize()` and the REPL's `.pick`.

import { testIdAttribute } from "./selectors.js";

/** @import { Locator } from "./locator.js" */
/** @import { Page } from "./page.js" */

/** The code of a locator for the element that is clicked next. @param {Page} page @returns {Promise<string>} */
export function pick(page) {
  return askForClick("a click", page, codeFor(page));
}

/** @param {Page} page @param {AbortSignal} signal */
export async function pickLocator(page, signal) {
  return locatorOf(page, await askForClick("page.pickLocator", page, "page", signal));
}

/** @param {Locator} locator @returns {Promise<Locator>} */
export async function normalize(locator) {
  const request = { normalize: { target: locator._target, testId: testIdAttribute() } };
  return locatorOf(locator.page(), await locator._send("normalize", request));
}

/** @param {string} name @param {Page} page @param {string} root @param {AbortSignal} [signal] */
function askForClick(name, page, root, signal) {
  return page.mainFrame()._send(name, { pick: { page: root, testId: testIdAttribute() } }, { timeout: 0, signal });
}

/** ops/src/locator.rs has written the code afresh, so it can be nothing but a locator.
 * @param {Page} page @param {string} code @returns {Locator} */
function locatorOf(page, code) {
  return new Function("page", `return ${code}`)(page);
}

/** By a binding that holds the page or its tab, if there is one. @param {Page} page */
function codeFor(page) {
  const valueOf = (/** @type {unknown} */ holder, /** @type {string} */ name) =>
    Object.getOwnPropertyDescriptor(Object(holder), name)?.value;
  const names = Object.keys(globalThis).filter((name) => /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name));
  const ofTab = names.find((name) => valueOf(valueOf(globalThis, name), "playwright") === page);
  const ofPage = names.find((name) => valueOf(globalThis, name) === page);
  return ofPage ?? `${ofTab ?? `(await browser.tabs.get("${page._tab}"))`}.playwright`;
}
