// Fills code editors and rich text editors. They keep a model of their own, indent and complete what is typed, and may
// draw only part of it. But all of them take a paste as it is, and give their model to a copy.
// Both events are made here with data of their own, so no clipboard is touched.

import { renderedChildren } from "../aria/relations.js";
import { Failure, attributeOf, isElementNode, parentOrHost, styleOf, tagOf, unclobbered } from "../dom.js";
import { dueTimersRun, nextFrameOrGiveUp, pauseFor, tasksRun } from "./clock.js";
import { insertingValue, pressing, soon } from "./routine.js";
import { focusHostOf, requireFocus } from "./text-entry.js";
import { noteTyping } from "./timers.js";

/** @import { Routine } from "./routine.js" */

const SELECT_ALL = "ControlOrMeta+a";
const EDITOR_RESPONSE_MS = 300;

/**
 * @param {Element} input The editor's hidden field.
 * @param {string} text
 * @param {boolean} force
 * @returns {Routine}
 */
export async function* fillEditor(input, text, force) {
  yield* selectAllIn(input);
  yield* replaceSelection(input, text, true);
  if (!force && !(yield* holdsInModel(input, text))) throw otherTextFailure();
}

/**
 * @param {Element} element Its contents are selected.
 * @param {string} text
 * @returns {Routine}
 */
export async function* fillRichText(element, text) {
  const host = focusHostOf(element);
  const before = host === element ? "" : drawnTextOf(host);
  // An editor may replace a part of itself, or split it into lines.
  const isDrawnInPart = (/** @type {string} */ drawn) => drawn !== before && drawn.includes(text);
  const isDrawn = () =>
    isSameText(drawnTextOf(element), text) || (host !== element && isDrawnInPart(drawnTextOf(host)));
  const wasBare = !unclobbered(host).hasChildNodes();
  // An editor hears of the selection only in a later task.
  await nextFrameOrGiveUp();
  await dueTimersRun();
  // Line breaks that are inserted as text corrupt some editors. A single line is typed, as pastes are often reformatted.
  const hasLines = text.includes("\n");
  for (const prefersPaste of [hasLines, !hasLines]) {
    yield* replaceSelection(host, text, prefersPaste);
    await tasksRun();
    // An element that only passes input on, as to a canvas, has no text to compare.
    if (wasBare && !unclobbered(host).hasChildNodes()) return;
    // A page may send the text off as it arrives, and remove the editor.
    if (!unclobbered(host).isConnected || (await soon(isDrawn, EDITOR_RESPONSE_MS))) return;
    if (host !== element) break;
    if (yield* holdsInModel(host, text)) return;
  }
  throw otherTextFailure();
}

function otherTextFailure() {
  const message = "is an editor that did not end up with exactly this text";
  const hint =
    "Read what it holds now, before anything is saved. It may be read-only, or may reformat what it is given.";
  return new Failure("wrong-state", message, hint);
}

/** @param {Element} input @returns {Routine} */
async function* selectAllIn(input) {
  requireFocus(input);
  yield pressing(SELECT_ALL);
  await nextFrameOrGiveUp();
  await dueTimersRun();
}

/**
 * @param {Element} input
 * @param {string} text
 * @param {boolean} prefersPaste
 * @returns {Routine}
 */
async function* replaceSelection(input, text, prefersPaste) {
  requireFocus(input);
  if (!text) return void (yield pressing(prefersPaste ? "Backspace" : "Delete", true));
  const transfer = new DataTransfer();
  transfer.setData("text/plain", text);
  noteTyping();
  if (prefersPaste && fireClipboardEvent(input, "paste", transfer)) await pauseFor(0);
  else yield insertingValue();
}

/**
 * Leaves the caret at the end if it does, and otherwise everything selected.
 * @param {Element} input
 * @param {string} text
 * @returns {Routine<boolean>}
 */
async function* holdsInModel(input, text) {
  // A paste may be applied late, so the selection is made again.
  for (const pause of [0, EDITOR_RESPONSE_MS]) {
    await pauseFor(pause);
    yield* selectAllIn(input);
    const copied = copyFrom(input);
    // With nothing to select, an editor copies the empty line.
    const isRight = copied ? isSameText(copied, text) || (!text && !copied.trim()) : isDrawnBeside(input, text);
    if (!isRight) continue;
    requireFocus(input);
    yield pressing("ArrowRight", true);
    return true;
  }
  return false;
}

/** @param {Element} input */
function copyFrom(input) {
  const transfer = new DataTransfer();
  fireClipboardEvent(input, "copy", transfer);
  // Older editors put the text in their field, for the browser to copy.
  return transfer.getData("text/plain") || (input instanceof HTMLTextAreaElement ? input.value : "");
}

/** For an editor that gives nothing to a copy. @param {Element} input @param {string} text */
function isDrawnBeside(input, text) {
  const parent = parentOrHost(input);
  if (!(input instanceof HTMLTextAreaElement) && focusHostOf(input).matches(":read-write"))
    return isSameText(drawnTextOf(input), text);
  const siblings = parent ? renderedChildren(parent).filter(isElementNode) : [];
  return !text || siblings.some((sibling) => sibling !== input && isSameText(drawnTextOf(sibling), text));
}

/**
 * Says whether the editor has handled it.
 * @param {Element} input
 * @param {"copy" | "paste"} type
 * @param {DataTransfer} clipboardData
 */
function fireClipboardEvent(input, type, clipboardData) {
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !unclobbered(input).dispatchEvent(event);
}

/** Editors choose their own line ends, and keep spaces from collapsing. @param {string} found @param {string} wanted */
function isSameText(found, wanted) {
  const plain = (/** @type {string} */ text) =>
    text
      .replace(/\r\n?/g, "\n")
      .replace(/\u00a0/g, " ")
      .replace(/[\u200b\ufeff]/g, "");
  return plain(found) === plain(wanted);
}

/**
 * One line for each block or `<br>`. `innerText` would part paragraphs by two, and include placeholders.
 * @param {Element} root
 */
function drawnTextOf(root) {
  /** @type {string[]} */
  const lines = [];
  let line = "";
  const endLine = () => void (lines.push(line), (line = ""));
  /** @param {Node} node */
  const visit = (node) => {
    if (node instanceof Text) {
      const [first, ...rest] = node.data.split("\n");
      line += first;
      for (const next of rest) (endLine(), (line = next));
    }
    if (!isElementNode(node)) return;
    const { display, pointerEvents } = styleOf(node);
    if (display === "none" || (pointerEvents === "none" && attributeOf(node, "contenteditable") === "false")) return;
    if (tagOf(node) === "br") return endLine();
    if (tagOf(node) === "img") line += attributeOf(node, "alt") ?? "";
    const isBlock = !display.startsWith("inline") && display !== "contents";
    if (isBlock && line) endLine();
    renderedChildren(node).forEach(visit);
    if (isBlock && line) endLine();
  };
  visit(root);
  if (line) endLine();
  return lines.join("\n");
}
