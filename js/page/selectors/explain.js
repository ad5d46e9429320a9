// What to tell someone whose locator matched too much, or nothing.

import { nameOf } from "../aria/names.js";
import { isKnownRole } from "../aria/roles.js";
import { attributeOf, escapeControls, normalizeSpace, preview, quote, withCaches } from "../dom.js";
import { locate } from "./generate.js";
import { expandSelectors, query } from "./query.js";
import { labelTextsOf, publicTextOf } from "./text.js";

/** @import { Step, TextPattern } from "../protocol.d.ts" */
/** @import { ParsedStep } from "./parser.js" */
/** @import { RoleStep } from "./role.js" */

const MAX_LISTED_MATCHES = 10;
const MAX_LISTED_NAMES = 5;
const MAX_SUGGESTED_TEXT = 60;

/** The roles that are commonly taken for one another. */
export const CONFUSABLE_ROLES = [
  "button",
  "link",
  "tab",
  "menuitem",
  "option",
  "checkbox",
  "radio",
  "switch",
  "textbox",
  "searchbox",
  "combobox",
  "spinbutton",
  "heading",
];

/**
 * One numbered line for each of the first matches, with a locator that finds it alone.
 * @param {Element[]} elements
 */
export function describeMatches(elements) {
  return withCaches(() => {
    const listed = elements.slice(0, MAX_LISTED_MATCHES);
    const lines = listed.map((element, index) => `${index + 1}) ${preview(element)} aka ${suggestLocator(element)}`);
    if (elements.length > listed.length) lines.push(`and ${elements.length - listed.length} more`);
    return lines.join("\n");
  });
}

/** @param {Element} element */
function suggestLocator(element) {
  return escapeControls(locate(element, { isHint: true }));
}

/**
 * One line on why the steps match nothing; or "".
 * @param {Step[]} steps
 */
export function explainMissing(steps) {
  return withCaches(() => {
    const parts = expandSelectors(steps);
    const failing = parts.findIndex((_, index) => query(parts.slice(0, index + 1)).length === 0);
    if (failing === -1) return "";
    const frames = query([{ kind: "selector", selector: "iframe:visible, frame" }]).length;
    const framesHint = frames > 0 && `the page has ${counted(frames, "frame")}, which only frameLocator() searches`;
    return [explainStep(parts.slice(0, failing), parts[failing]), framesHint].filter(Boolean).join("; ");
  });
}

/**
 * @param {ParsedStep[]} before Steps that match something.
 * @param {ParsedStep} step The step that leaves nothing.
 * @returns {string}
 */
function explainStep(before, step) {
  const find = (/** @type {ParsedStep} */ other) => query([...before, other]);
  const anything = { regex: "", flags: "" };
  switch (step.kind) {
    case "role":
      return explainRole(step, find);
    case "label": {
      const [byPlaceholder] = find({ kind: "attribute", name: "placeholder", pattern: step.pattern });
      if (byPlaceholder) return `that is a placeholder: try ${suggestLocator(byPlaceholder)}`;
      return nearestTexts("labels", step.pattern, find({ kind: "label", pattern: anything }).flatMap(labelTextsOf));
    }
    case "attribute": {
      const values = find({ ...step, pattern: anything }).map((element) => attributeOf(element, step.name) ?? "");
      return nearestTexts(`${step.name} values`, step.pattern, values);
    }
    case "text":
    case "ownText": {
      const pattern = "pattern" in step ? step.pattern : { text: step.text, exact: true };
      const texts = find({ kind: "text", pattern: { regex: "\\S", flags: "" } }).map(publicTextOf);
      return nearestTexts("texts", pattern, texts, true);
    }
    case "visible":
      return `${counted(query(before).length, "match", "matches")}, all ${step.visible ? "hidden" : "visible"}`;
    case "hasText":
    case "hasNotText":
    case "has":
    case "hasNot":
    case "and":
    case "nth":
      return `${counted(query(before).length, "match", "matches")} before the ${step.kind} step, none after`;
    default:
      return before.length > 0
        ? `the first part matches ${counted(query(before).length, "element")}, the next none`
        : "";
  }
}

/**
 * @param {RoleStep} step
 * @param {(step: ParsedStep) => Element[]} find
 */
function explainRole(step, find) {
  const { kind, role, name } = step;
  if (!isKnownRole(role.toLowerCase())) return `${quote(role)} is not an ARIA role`;
  const [hidden] = find({ ...step, includeHidden: true });
  if (hidden) return `${preview(hidden)} would match but is hidden`;
  const [inOtherState] = find({ kind, role, name });
  if (inOtherState) return `${preview(inOtherState)} would match but for the other options`;
  for (const other of name ? CONFUSABLE_ROLES : []) {
    const [namesake] = find({ kind, role: other, name });
    if (namesake) return `that name is under another role: try ${suggestLocator(namesake)}`;
  }
  const peers = find({ kind, role });
  if (!name || peers.length === 0) return `no element there has the role ${role}`;
  return nearestTexts(`${role} names`, name, peers.map(nameOf)) || `no ${role} there has a name`;
}

/**
 * @param {string} what
 * @param {TextPattern} pattern
 * @param {string[]} texts
 * @param {boolean} [onlySimilar] Whether to leave out texts that have little in common with the pattern.
 */
function nearestTexts(what, pattern, texts, onlySimilar) {
  const wanted = "text" in pattern ? pattern.text : pattern.regex;
  const distinct = [...new Set(texts.map(normalizeSpace))].filter(Boolean);
  const scored = distinct.map((text) => ({ text, likeness: likenessOf(wanted, text) }));
  const nearest = scored
    .filter(({ likeness }) => !onlySimilar || likeness >= 0.4)
    .sort((a, b) => b.likeness - a.likeness);
  const listed = nearest.slice(0, MAX_LISTED_NAMES).map(({ text }) => quote(text, MAX_SUGGESTED_TEXT));
  return listed.length > 0 ? `nearest ${what}: ${listed.join(", ")}` : "";
}

/** From 0 to 1. @param {string} one @param {string} other */
export function likenessOf(one, other) {
  const [ours, theirs] = [letterPairs(one), letterPairs(other)];
  return (2 * ours.intersection(theirs).size) / (ours.size + theirs.size);
}

/** @param {string} text */
function letterPairs(text) {
  const padded = ` ${text.slice(0, 200).toLowerCase()} `;
  return new Set(Array.from({ length: padded.length - 1 }, (_, index) => padded.slice(index, index + 2)));
}

/**
 * @param {number} count
 * @param {string} singular
 */
function counted(count, singular, plural = `${singular}s`) {
  return `${count} ${count === 1 ? singular : plural}`;
}
