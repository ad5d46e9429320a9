// What a page shows after a write, from which a recording makes its checks. `Shown` in ops/src/journal/note.rs.

import { ERROR_MESSAGES } from "../shared/checks.js";
import { isVisible, normalizeSpace, unclobbered, withCaches } from "./dom.js";

const SUCCESSES = "[class*=success i], [class*=positive i]";
const MESSAGES = `${SUCCESSES}, [role=status], [role=alert], [aria-live], [class*=toast i], [class*=snackbar i],
  [class*=notification i], [class*=flash i]`;
const SUCCESS_WORDING = /\b(saved|created|added|updated|deleted|removed|sent|published|submitted|success|thank)/i;
const NOT_PROSE = "a, button, [role=button], svg, textarea, select, script, style, [contenteditable]";
const NOT_OUTPUT = "textarea, script, style, [contenteditable], [role=textbox]";
/** A message may hand out a new key. */
const FROM_A_TOKEN_ON = /[\w-]{20,}.*/;
const LONGEST_MESSAGE = 200;
const MOST_ELEMENTS = 200;
const MOST_TEXT_NODES = 20_000;

/** @param {string[]} typed */
export function whatShows(typed) {
  return withCaches(() => {
    const visible = (/** @type {string} */ selector) =>
      [...unclobbered(document).querySelectorAll(selector)].slice(0, MOST_ELEMENTS).filter(isVisible);
    const hasError = visible(ERROR_MESSAGES).some((element) => unclobbered(element).textContent.trim());
    const message = hasError ? undefined : visible(MESSAGES).map(successIn).findLast(Boolean);
    return { message, hasError, typed: shownAmong(typed) };
  });
}

/** @param {Element} box */
function successIn(box) {
  const view = unclobbered(box);
  if (view.closest(NOT_PROSE) || view.textContent.length > 5 * LONGEST_MESSAGE) return undefined;
  const [first] = [...textNodesIn(box)].filter((node) => node.data.trim() && isOutside(NOT_PROSE, node));
  const text = normalizeSpace(first?.data ?? "").replace(FROM_A_TOKEN_ON, "");
  const isSuccess = SUCCESS_WORDING.test(text) || (view.matches(SUCCESSES) && text.includes(" "));
  return isSuccess && text.length <= LONGEST_MESSAGE ? text.toWellFormed() : undefined;
}

/** @param {string[]} texts */
function shownAmong(texts) {
  const nodes = texts.length > 0 ? [...textNodesIn(document)] : [];
  return texts.filter((text) => nodes.some((node) => node.data.includes(text) && isOutside(NOT_OUTPUT, node)));
}

/** Whether it is visible, and in no such element. @param {string} selector @param {Text} node */
function isOutside(selector, { parentElement: parent }) {
  return parent !== null && !unclobbered(parent).closest(selector) && isVisible(parent);
}

/** @param {Node} root */
function* textNodesIn(root) {
  const walker = unclobbered(document).createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let read = 0; read < MOST_TEXT_NODES && walker.nextNode(); read++)
    yield /** @type {Text} */ (walker.currentNode);
}
