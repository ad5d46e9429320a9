// How the objects that stand for something in the browser are printed.

import { glanceAtTabs } from "tabshell:bridge";

/** @import { Page } from "./playwright/page.js" */

const LONGEST_TEXT = 200;

/** By browser, until the script next yields. @type {Map<number, { id: string, title: string, url: string }[]>} */
const listings = new Map();

/** Text from a page, on one bounded line. @param {string} text */
export function quoted(text) {
  return JSON.stringify(shortened(text));
}

/** @param {string} text */
export function shortened(text) {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).toWellFormed()}…` : text;
}

/** As `browser.tabs.list()` would give it now. @param {string} subject @param {Page} page */
export function printedTab(subject, page) {
  if (page.isClosed()) return `[${subject} (closed)]`;
  const listed = listingOf(page._context._id.browser).find(({ id }) => id === page._tab);
  if (!listed) return `[${subject}]`;
  // The browser gives a page without a title its address as one.
  const hasTitle = listed.title !== "" && ![listed.title, `${listed.title}/`].includes(withoutScheme(listed.url));
  return `[${subject} ${hasTitle && listed.title !== listed.url ? `${quoted(listed.title)} ` : ""}${shortened(listed.url)}]`;
}

/** @param {string} url */
function withoutScheme(url) {
  return url.replace(/^https?:\/\//, "");
}

/** @param {number} browser */
function listingOf(browser) {
  if (!listings.has(browser)) {
    listings.set(browser, JSON.parse(glanceAtTabs(browser) ?? "[]"));
    queueMicrotask(() => listings.clear());
  }
  return listings.get(browser) ?? [];
}
