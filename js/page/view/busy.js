// Whether the page shows that it is not ready: by ARIA, by a word such as "Loading…", or by being blank.

import { isVisible, unclobbered, withCaches } from "../dom.js";

const MARKED = `[aria-busy=true], progress:indeterminate,
  [role=progressbar]:not(progress, [aria-valuenow], [aria-valuetext])`;
const SHORT_TEXTS =
  "descendant::text()[contains(., 'ing') or contains(., 'wait')][string-length(normalize-space()) < 40]";
const UNDER_WAY = /^(\p{L}+ing\b.*(…|\.\.\.)|loading|please wait\W*)$/iu;
/** Here such a word is a name. */
const NAMES = "a, h1, h2, h3, h4, h5, h6, label, option, th, code, pre, textarea, [role^=menuitem], [role=tab]";
const DRAWN = "canvas, embed, iframe, img, input, object, video";
/** A sign that stays for longer with no request open is part of the page. */
const LONGEST_SIGN_MS = 2500;

/** @type {WeakMap<Element, number>} */
const signsSeenAt = new WeakMap();

/** @param {boolean} isFetching */
export function isBusy(isFetching) {
  const now = performance.now();
  const signs = withCaches(busySigns);
  for (const sign of signs) if (isFetching || !signsSeenAt.has(sign)) signsSeenAt.set(sign, now);
  return signs.some((sign) => now - (signsSeenAt.get(sign) ?? now) < LONGEST_SIGN_MS);
}

/** @param {string} text */
export function saysUnderWay(text) {
  return UNDER_WAY.test(text.trim());
}

function busySigns() {
  const body = document.body;
  if (!body) return [];
  const signs = [...document.querySelectorAll(MARKED), ...wordsOfWaiting(body)].filter(isVisible);
  return isBlank(body) ? [...signs, body] : signs;
}

/** @param {HTMLElement} body */
function wordsOfWaiting(body) {
  const texts = document.evaluate(SHORT_TEXTS, body, null, XPathResult.UNORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: texts.snapshotLength }, (_, index) => texts.snapshotItem(index))
    .filter((text) => saysUnderWay(text?.nodeValue ?? ""))
    .flatMap((text) => text?.parentElement ?? [])
    .filter((element) => !unclobbered(element).closest(NAMES));
}

/** @param {HTMLElement} body */
function isBlank(body) {
  const elements = body.getElementsByTagName("*");
  if (elements.length > 100 || body.innerText.trim() !== "" || body.querySelector(DRAWN)) return false;
  return ![...elements].some((element) => unclobbered(element).shadowRoot);
}
