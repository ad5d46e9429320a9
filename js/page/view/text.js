// Text as it is drawn: with the white space that the page keeps, and without the characters of icon fonts.

import { generatedTextOf } from "../aria/generated.js";
import { fieldValue, treeText } from "../aria/tree.js";
import { attributeOf, parentOrHost, perElement, styleOf, tagOf, textContentOf } from "../dom.js";

const ICON_CHARACTERS = /\p{Co}/gu;
const ICON_FONT = /^[^,]*(?:icon|material symbols)/i;
const LIGATURE = /^\s*[a-z][a-z\d_]+\s*$/;
const NOTHING_AROUND = { before: "", after: "" };

/** While a run is gathered, noncharacters stand in for the white space that must not be collapsed. */
const KEPT_SPACES = "\n \t";
const STAND_INS = "\ufdd0\ufdd1\ufdd2";
/** A `<br>` also parts words with a space on either side. */
const BREAK_STAND_IN = "\ufdd3";
const LINE_BREAK = / ?\ufdd3 ?/g;

const collapsingOf = perElement((element) => styleOf(element).whiteSpaceCollapse);

/** @param {string} text */
export function keepingSpace(text) {
  return text.replace(/[\n\t]| {2,}/g, (space) => STAND_INS[KEPT_SPACES.indexOf(space[0])].repeat(space.length));
}

/** A name or a text on one line. @param {string} text */
export function viewText(text) {
  return treeText(hasIconCharacter(text) ? text.replace(ICON_CHARACTERS, "") : text);
}

/** @param {string} text */
function hasIconCharacter(text) {
  return /[\ue000-\uf8ff\udb80-\udbff]/.test(text);
}

/** @param {string} run */
export function textOfRun(run) {
  const text = viewText(run);
  if (!/[\ufdd0-\ufdd3]/.test(text)) return text;
  const restored = text
    .replace(LINE_BREAK, "\n")
    .replace(/[\ufdd0-\ufdd2]/g, (standIn) => KEPT_SPACES[STAND_INS.indexOf(standIn)]);
  return restored.trimEnd().replace(/^\s*\n/, "");
}

/**
 * @param {string} text
 * @param {Element} holder
 */
export function textIn(text, holder) {
  if (!/[\n\t]| {2}/.test(text)) return isLigature(text, holder) ? "" : text;
  const collapsing = collapsingOf(holder);
  if (collapsing === "collapse") return isLigature(text, holder) ? "" : text;
  return keepingSpace(collapsing === "preserve-breaks" ? text.replace(/[ \t]+/g, " ") : text);
}

/**
 * Whether a font draws the word as an icon.
 * @param {string} text
 * @param {Element} holder
 */
export function isLigature(text, holder) {
  return LIGATURE.test(text) && mayBeIcon(holder) && ICON_FONT.test(styleOf(holder).fontFamily);
}

/** @param {Element} element */
function mayBeIcon(element) {
  const tag = tagOf(element);
  return (
    tag === "i" ||
    tag === "slot" ||
    tag.includes("-") ||
    (tag === "span" && /icon|symbol/i.test(attributeOf(element, "class") ?? ""))
  );
}

/** Whether all that the element draws is a character of an icon font. @param {Element} element */
export function drawsGlyph(element) {
  const { before, after } = generatedTextOf(element);
  const own = textContentOf(element) ?? "";
  return isLigature(own, element) || (hasIconCharacter(before + own + after) && viewText(before + own + after) === "");
}

/**
 * What an element draws before and after its children.
 * @param {Element} element
 */
export function drawnTextAround(element) {
  const tag = tagOf(element);
  if (tag === "input" || tag === "textarea") return { before: keepingSpace(fieldValue(element)), after: "" };
  if (tag === "br") return keepsLineBreak(element) ? { before: BREAK_STAND_IN, after: "" } : NOTHING_AROUND;
  const around = generatedTextOf(element);
  if (tag === "sup" && wouldJoinNumber(element)) return { ...around, before: `^${around.before}` };
  // In an editor, this is its placeholder.
  return (around.before || around.after) && isEmptyEditable(element) ? NOTHING_AROUND : around;
}

/** @param {Element} element */
function isEmptyEditable(element) {
  return element instanceof HTMLElement && element.isContentEditable === true && !textContentOf(element)?.trim();
}

/** @param {Element} lineBreak */
function keepsLineBreak(lineBreak) {
  const parent = parentOrHost(lineBreak);
  return parent instanceof HTMLElement && (parent.isContentEditable === true || collapsingOf(parent) !== "collapse");
}

/** As the cents of a price would, or an exponent. @param {Element} raised */
function wouldJoinNumber(raised) {
  return /^\d/.test(raised.textContent) && /\d/.test(raised.previousSibling?.textContent?.at(-1) ?? "");
}
