// What a field holds, what it shows in place of a value, and what is wrong with it.

import { generatedTextOf } from "../aria/generated.js";
import { labelsOf, referencedElements } from "../aria/relations.js";
import { isSecretField } from "../aria/secrets.js";
import { SECRET_MASK } from "../aria/tree.js";
import { attributeOf, isDrawnVisibly, isPainted, memoized, rootOf, styleOf, tagOf, unclobbered } from "../dom.js";
import { channelsOf, colorWordFor, isFaint } from "./colors.js";
import { boxOf, isSpeck, nearAncestorsOf, textsBelow } from "./layout.js";
import { viewText } from "./text.js";

/** @import { TreeNode } from "../protocol.d.ts" */

const VALUE_FIELDS = "input:not([type=hidden], [aria-hidden=true]), select, textarea";
const MOST_CHOSEN_TEXTS = 40;

/**
 * The value of a control that does not hold it as text.
 * @param {Element} element
 */
export function valueOf(element) {
  if (element instanceof HTMLSelectElement) return chosenTextOf(element);
  if (element instanceof HTMLInputElement) {
    const spoken = element.type === "range" ? attributeOf(element, "aria-valuetext") : null;
    if (spoken && !spoken.includes(element.value)) return viewText(`${spoken} (${element.value})`);
    return element.files ? viewText(Array.from(element.files, (file) => file.name).join(", ")) : undefined;
  }
  const stated = attributeOf(element, "aria-valuetext") ?? attributeOf(element, "aria-valuenow");
  if (stated !== null) return viewText(stated);
  const isGauge = element instanceof HTMLProgressElement || element instanceof HTMLMeterElement;
  return isGauge && element.hasAttribute("value") ? `${element.value} of ${element.max}` : undefined;
}

/** @param {HTMLSelectElement} select */
export function chosenTextOf(select) {
  if (isCardChoice(select)) return SECRET_MASK;
  return viewText(Array.from(select.selectedOptions, (option) => option.label).join(", "));
}

export const isCardChoice = memoized((/** @type {HTMLSelectElement} */ select) => {
  const words = [select.autocomplete, select.name, ...labelsOf(select).map((label) => label.textContent)].join();
  return /cc-exp|card.?exp/i.test(words);
});

/**
 * A custom select keeps its input empty, and draws the choice or a placeholder on the same line.
 * @type {(field: Element) => { holders: Element[], shown: Partial<TreeNode> } | null}
 */
export const drawnChoiceOf = memoized((field) => {
  if (!(field instanceof HTMLInputElement) || field.value || attributeOf(field, "role") !== "combobox") return null;
  const [own, labels] = [boxOf(field), [...labelsOf(field), ...referencedElements(field, "aria-labelledby")]];
  for (const above of nearAncestorsOf(field, 3)) {
    const isAlone = [...unclobbered(above).querySelectorAll(VALUE_FIELDS)].every((other) => other === field);
    if (!isAlone || boxOf(above).height > 4 * Math.max(own.height, 24)) break;
    const holders = [...new Set(textsBelow(above, MOST_CHOSEN_TEXTS).map(({ holder }) => holder))].filter((holder) => {
      const isApart =
        unclobbered(holder).contains(field) ||
        unclobbered(holder).closest("label, legend, a[href], [role=listbox], [role=option]")?.contains(field) === false;
      return !isApart && !labels.some((label) => label.contains(holder)) && isPainted(holder) && !isSpeck(holder);
    });
    const isBeside = (/** @type {Element} */ holder) =>
      boxOf(holder).top < own.bottom && boxOf(holder).bottom > own.top;
    // Words before an input of ordinary looks are its label.
    const isWithin = (/** @type {Element} */ holder) =>
      boxOf(holder).right > own.left || styleOf(field).borderTopWidth === "0px";
    if (!holders.some((holder) => isBeside(holder) && isWithin(holder))) continue;
    const worded = holders.filter(
      (holder) => /[\p{L}\p{N}]/u.test(unclobbered(holder).textContent) && !unclobbered(holder).closest("button"),
    );
    const text = viewText(worded.map((holder) => unclobbered(holder).textContent).join(", "));
    const hints = referencedElements(field, "aria-describedby");
    const isHint = (/** @type {Element} */ holder) =>
      hints.includes(holder) || (!field.disabled && isFaint(styleOf(holder).color) && !isInChip(holder, field));
    if (!text) return null;
    const leaves = worded.filter(
      (holder) => holder.childElementCount === 0 && !unclobbered(holder).matches("[role], [tabindex]"),
    );
    return { holders: leaves, shown: worded.every(isHint) ? { placeholder: text } : { value: text } };
  }
  return null;
});

/**
 * @param {Element} holder
 * @param {Element} field
 */
function isInChip(holder, field) {
  const around = [holder, ...nearAncestorsOf(holder, 3)].filter((it) => !unclobbered(it).contains(field));
  return around.some((it) => channelsOf(styleOf(it).backgroundColor)[3] > 0);
}

/** Whether the element draws what a custom select's line says. @param {Element} element */
export function isDrawnChoice(element) {
  const tag = tagOf(element);
  return (tag === "div" || tag === "span") && drawnChoicesIn(rootOf(element)).has(element);
}

const drawnChoicesIn = memoized((/** @type {Node} */ root) => {
  const fields = [.../** @type {ParentNode} */ (root).querySelectorAll("input[role=combobox]")].filter(isDrawnVisibly);
  return new Set(fields.flatMap((field) => drawnChoiceOf(field)?.holders ?? []));
});

/** What an empty rich text editor shows. @param {Element} editor */
export function placeholderOfEditable(editor) {
  const view = unclobbered(editor);
  const hidden = view.querySelector("[aria-hidden=true][contenteditable=false]")?.textContent ?? "";
  if (view.textContent.trim() !== hidden.trim()) return undefined;
  const generated = [editor, ...view.querySelectorAll("p, div")].slice(0, 3).map(generatedTextOf);
  const drawn = generated.map(({ before, after }) => before + after).join("") || hidden;
  return viewText(drawn || (attributeOf(editor, "aria-placeholder") ?? "")) || undefined;
}

/** Whether the browser has refused the field, or would since it was edited. @param {Element} element */
export function isRefused(element) {
  return ["input", "select", "textarea"].includes(tagOf(element)) && unclobbered(element).matches(":user-invalid");
}

/** The message of an invalid field. @param {Element} field */
export function errorOf(field) {
  const textOf = (/** @type {Element[]} */ elements) =>
    viewText(
      elements
        .filter(isDrawnVisibly)
        .map((it) => (it instanceof HTMLElement ? it.innerText : ""))
        .join(" "),
    );
  const described = referencedElements(field, "aria-describedby");
  const red = described.filter((it) => textsBelow(it, 5).some(({ holder }) => isRed(holder)));
  const stated = textOf(referencedElements(field, "aria-errormessage")) || textOf(red) || textOf(redTextsBy(field));
  // The browser's message may quote the value.
  const own =
    isRefused(field) && !isSecretField(field) ? /** @type {HTMLInputElement} */ (field).validationMessage : "";
  return stated || viewText(own) || textOf(described);
}

/** @param {Element} element */
function isRed(element) {
  return colorWordFor(styleOf(element).color) === "red";
}

/** A message that the field does not point to. @param {Element} field */
function redTextsBy(field) {
  for (const above of nearAncestorsOf(field, 5)) {
    if ([...unclobbered(above).querySelectorAll(VALUE_FIELDS)].some((other) => other !== field)) break;
    const holders = textsBelow(above, 20).map(({ holder }) => holder);
    const red = holders.filter(
      (it) =>
        isRed(it) && /\p{L}/u.test(unclobbered(it).textContent) && !unclobbered(it).closest("label, legend, button, a"),
    );
    if (red.length > 0) return [...new Set(red)].filter((it) => !unclobbered(it).contains(field));
  }
  return [];
}
