// Members of Playwright and Puppeteer that are not here, each with what to use.

/** @param {[members: string, instead: string][]} rows */
function byMember(rows) {
  return new Map(rows.flatMap(([members, instead]) => members.split(" ").map((member) => [member, instead])));
}

/** @type {[string, string][]} */
const ANYWHERE = [
  ["clock", "Replace Date or the timers with addInitScript()."],
  ["routeWebSocket", "Wrap WebSocket with addInitScript()."],
];

export const PAGE_LACKS = byMember([
  ...ANYWHERE,
  ["accessibility", "Use domSnapshot(), or locator.ariaSnapshot()."],

  ["clearConsoleMessages clearPageErrors", 'Use tab.dev.logs(), or on("console").'],
  ["requests", 'Use tab.dev.network(), or on("request").'],
  ["workers", "A worker's logs and requests are reported as its page's. It cannot be scripted."],
  ["video screencast", "Use screenshot()."],
  ["pause pickLocator", "End the cell: the tab and the bindings stay for the next one."],
  ["coverage requestGC", "There is no counterpart."],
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

export const CONTEXT_LACKS = byMember([
  ...ANYWHERE,
  ["serviceWorkers", "There is no counterpart."],
  ["credentials", "Send the WebAuthn commands through newCDPSession()."],
  ["debugger", "Pause the script in `tabshell watch`."],
]);
