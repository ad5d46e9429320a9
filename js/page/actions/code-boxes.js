// Fills a code that is split over boxes of one character each.

import { labelsOf } from "../aria/relations.js";
import { markAsSecret } from "../aria/secrets.js";
import { Failure, isVisible, unclobbered } from "../dom.js";
import { borderBoxOf, layoutChainOf } from "./geometry.js";
import { pressing, soon, typing } from "./routine.js";
import { TYPED_INPUT_TYPES, focusForKeys } from "./text-entry.js";

/** @import { Routine } from "./routine.js" */

const FEWEST_BOXES = 3;
const WIDEST_BOX = 100;
const BOX_ROW_DEPTH = 4;
const SEPARATORS = /[\s-]/g;
const MASK_CHARACTER = /^[•●*·]$/;

/**
 * The box and those that follow it, if it is one of a row.
 * @param {HTMLInputElement} first
 */
export function codeBoxesFrom(first) {
  const { width } = borderBoxOf(first);
  const isSized = (/** @type {HTMLInputElement} */ input) =>
    input.maxLength === 1 ||
    (width <= WIDEST_BOX && Math.abs(borderBoxOf(input).width - width) < 2 && input.value.length <= 1);
  const hasOwnLabel = (/** @type {HTMLInputElement} */ input) =>
    labelsOf(input).some((label) => borderBoxOf(label).width > 2 && /\p{L}/u.test(label.textContent));
  const isBox = (/** @type {HTMLInputElement} */ input) =>
    TYPED_INPUT_TYPES.includes(input.type) &&
    isVisible(input) &&
    isSized(input) &&
    (input === first || !hasOwnLabel(input));
  if (!isBox(first)) return undefined;
  const rows = layoutChainOf(first)
    .slice(1, BOX_ROW_DEPTH + 1)
    .map((outer) => [...unclobbered(outer).querySelectorAll("input")].filter(isBox));
  // A row may be parted into groups, so the outermost counts.
  const row = rows.findLast((boxes) => boxes.length >= FEWEST_BOXES && boxes.includes(first));
  return row?.slice(row.indexOf(first));
}

/**
 * Boxes that set no `maxlength` show what they are by keeping one character of a code.
 * @param {HTMLInputElement} field Has just been given the text.
 * @param {string} text
 */
export function codeBoxesThatCut(field, text) {
  const isCode = /^[a-z\d]{4,}$/i.test(text.replace(SEPARATORS, ""));
  return field.value.length === 1 && isCode ? codeBoxesFrom(field) : undefined;
}

/**
 * @param {HTMLInputElement[]} boxes
 * @param {string} code
 * @returns {Routine}
 */
export async function* fillCodeBoxes(boxes, code) {
  const characters = [...code.replace(SEPARATORS, "")];
  // A secret that is spread over them could not be recognised by its text.
  boxes.forEach(markAsSecret);
  if (characters.length > boxes.length) {
    throw new Failure(
      "bad-value",
      `begins a row of ${boxes.length} boxes, too few for ${characters.length} characters`,
    );
  }
  const holds = (/** @type {number} */ index) =>
    boxes[index].value.toLowerCase() === characters[index].toLowerCase() || MASK_CHARACTER.test(boxes[index].value);
  const isComplete = () => characters.every((_, index) => holds(index));
  // Some spread the text by themselves.
  if (boxes[0].value && (await soon(isComplete, 100))) return;
  // A page sends the code once every box is full, which must not happen while old characters remain.
  for (const box of boxes.slice(0, characters.length).reverse()) {
    if (!box.value) continue;
    focusForKeys(box);
    yield pressing("Backspace");
    await soon(() => !box.value, 100);
  }
  for (const [index, character] of characters.entries()) {
    const [box, isLast] = [boxes[index], index === characters.length - 1];
    await soon(() => !box.disabled);
    focusForKeys(box);
    yield typing(character, isLast);
    // The page may take the whole code away at once.
    const isTaken = () => isLast && (!box.isConnected || boxes.every((each) => !each.value));
    if (!(await soon(() => holds(index) || isTaken()))) {
      throw new Failure("wrong-state", `begins a row of boxes, of which number ${index + 1} refused its character`);
    }
  }
}
