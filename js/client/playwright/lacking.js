// Members of Playwright and Puppeteer that are not here, each with what to use.

/** @param {[members: string, instead: string][]} rows */
function byMember(rows) {
  return new Map(rows.flatMap(([members, instead]) => members.split(" ").map((member) => [member, instead])));
}

export const PAGE_LACKS = byMember([
  ["accessibility", "Use domSnapshot(), or locator.ariaSnapshot()."],
  ["pause", "There is no inspector. End the cell, which keeps the tab, or use tab.requestManualHandoff()."],
  ["coverage", 'It belongs to a test runner. Use the Profiler and CSS domains of await tab.capabilities.get("cdp").'],
  ["$x", 'Use locator("xpath=…").'],
  ["setViewport", "Use setViewportSize()."],
  ["select", "Use selectOption()."],
  ["cookies setCookie deleteCookie", "Use context().cookies(), addCookies() and clearCookies()."],
  ["waitForNetworkIdle", 'Use waitForLoadState("networkidle").'],
  ["waitFor", "Use locator.waitFor(), or waitForTimeout()."],
  ["evaluateOnNewDocument", "Use addInitScript()."],
  ["setRequestInterception", "Use route()."],
  ["setUserAgent", "Use browser.newContext({ userAgent })."],
]);

const NO_SERVICE_WORKERS =
  "Code in a service worker would outlive the session's tabs. Use route(), which sees its requests.";

export const BROWSER_LACKS = byMember([
  ["newTab goto", "Use const tab = await browser.tabs.new(); tab.playwright is then the Playwright page."],
  ["pages", "Use browser.tabs.list(), and browser.tabs.get(id)."],
  ["close", "Use browser.tabs.finalize({}). The browser ends with the session."],
  ["isConnected browserType", "The session starts and reconnects its browser as needed. Use browser.browserId."],
  ["on once off addListener removeListener prependListener removeAllListeners", "Use the events of a context."],
  ["bind unbind", "A session lends its browser to nobody. Use `tabshell eval --session NAME` to share the session."],
  [
    "newBrowserCDPSession startTracing stopTracing",
    "The policy judges raw CDP by a tab's sites. Use context.newCDPSession(page).",
  ],
]);

export const EVENT_LACKS = byMember([["serviceworker", NO_SERVICE_WORKERS]]);

export const CONTEXT_LACKS = byMember([
  ["serviceWorkers", NO_SERVICE_WORKERS],
  ["credentials", "There is no virtual authenticator. Use the WebAuthn commands of newCDPSession()."],
  ["debugger", "There is no inspector. Use `tabshell watch`, which can pause the script."],
]);
