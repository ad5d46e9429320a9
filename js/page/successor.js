// Finds the element that a locator most likely meant, before the site renamed it. Nothing acts on the answer.

import { nameOf } from "./aria/names.js";
import { attributeOf, isVisible, normalizeSpace, withCaches } from "./dom.js";
import { CONFUSABLE_ROLES, likenessOf } from "./selectors/explain.js";
import { COUNTER, countedPattern } from "./selectors/generate.js";
import { marksOf } from "./selectors/marks.js";
import { query } from "./selectors/query.js";
import { labelTextsOf, publicTextOf } from "./selectors/text.js";

/** @import { Blocked, TextPattern } from "./protocol.d.ts" */
/** @typedef {{ from: string, to: string, isRegex: boolean }} Renaming */
/** @typedef {{ wording: string, element: Element, renaming: Renaming, steps: any[] }} Candidate */

const MOST_VERIFIED = 40;
const LONGEST_NEW_WORDING = 80;
/** Of marks or of wording, from 0 to 1. With less of both, the element is more likely gone. */
const LEAST_EVIDENCE = 0.4;
/** By how much the best must lead. */
const LEAST_LEAD = 0.05;

/**
 * @param {Blocked} blocked The call that found nothing.
 * @param {string[]} marks Of the recorded element, if they are known.
 * @param {string} script The skill's code. What its other steps name has not been renamed.
 * @returns {Renaming | null}
 */
export function successorOf({ steps: all, operation }, marks, script) {
  const frame = all.findIndex(({ kind }) => kind === "frame");
  const steps = frame === -1 ? all : all.slice(0, frame);
  // A check that fails says that the task was not done, and must not be made to pass.
  if (operation.op === "expect") return null;
  return withCaches(() => {
    const failing = steps.findIndex((_, index) => query(steps.slice(0, index + 1)).length === 0);
    if (failing === -1) return null;
    const candidates = candidatesFor(steps, failing).filter(
      ({ wording, renaming }) => renaming.to !== wording || !script.includes(JSON.stringify(wording)),
    );
    const verified = ranked(candidates, failing === steps.length - 1 ? marks : [], steps[failing])
      .slice(0, MOST_VERIFIED)
      .flatMap((candidate) => {
        const found = query(candidate.steps);
        return found.length === 1 ? [{ ...candidate, element: found[0] }] : [];
      });
    const [best, next] = ranked(verified, marks, steps[failing]);
    const isSole = candidates.length === 1 && marks.length === 0;
    const isClear =
      best && (best.evidence >= LEAST_EVIDENCE || isSole) && best.score - (next?.score ?? -1) >= LEAST_LEAD;
    return isClear ? best.renaming : null;
  });
}

/**
 * The steps with each other wording in that one's place, or with another role.
 * @param {any[]} steps
 * @param {number} index
 * @returns {Candidate[]}
 */
function candidatesFor(steps, index) {
  const [step, before] = [steps[index], steps.slice(0, index)];
  const worded = wordedPartOf(step);
  const pattern = worded.name && worded.kind === "role" ? worded.name : worded.pattern;
  if (!pattern) return [];
  const key = worded.kind === "role" ? "name" : "pattern";
  const withPart = (/** @type {object} */ change) =>
    steps.with(index, worded === step ? { ...step, ...change } : { ...step, steps: [{ ...worded, ...change }] });
  const anyWording = {
    ...worded,
    kind: worded.kind === "hasText" ? "text" : worded.kind,
    [key]: { regex: "\\S", flags: "" },
  };
  const renamed = query([...before, anyWording]).flatMap((element) => {
    const wording = normalizeSpace(wordingBy(worded, element));
    if (!wording || wording.length > LONGEST_NEW_WORDING || !wording.isWellFormed() || !isVisible(element)) return [];
    const { replacement, renaming } = reworded(pattern, wording);
    return [{ wording, element, renaming, steps: withPart({ [key]: replacement }) }];
  });
  const recast = (worded.kind === "role" ? CONFUSABLE_ROLES : []).flatMap((role) =>
    query([...before, { ...worded, role }]).map((element) => ({
      wording: nameOf(element),
      element,
      renaming: { from: worded.role, to: role, isRegex: false },
      steps: withPart({ role }),
    })),
  );
  return [...recast, ...renamed];
}

/** @param {any} step */
function wordedPartOf(step) {
  return step.kind === "has" && step.steps.length === 1 ? step.steps[0] : step;
}

/** @param {any} step @param {Element} element */
function wordingBy({ kind, name }, element) {
  if (kind === "role") return nameOf(element);
  if (kind === "attribute") return attributeOf(element, name) ?? "";
  return kind === "label" ? (labelTextsOf(element)[0] ?? "") : publicTextOf(element);
}

/** @param {TextPattern} pattern @param {string} wording */
function reworded(pattern, wording) {
  if ("text" in pattern)
    return {
      replacement: { ...pattern, text: wording },
      renaming: { from: pattern.text, to: wording, isRegex: false },
    };
  const regex = countedPattern(wording.replace(/[ (\d)]+$/, "") || wording);
  return { replacement: { ...pattern, regex }, renaming: { from: pattern.regex, to: regex, isRegex: true } };
}

/**
 * The best first. A mark counts for less the more candidates have it.
 * @param {Candidate[]} candidates
 * @param {string[]} marks
 * @param {any} step
 */
function ranked(candidates, marks, step) {
  const worded = wordedPartOf(step);
  const pattern = worded.kind === "role" ? worded.name : worded.pattern;
  const old = pattern?.text ?? pattern?.regex.replace(COUNTER, "").replace(/[\\^$]/g, "") ?? "";
  const owned = candidates.map(({ element }) => marksOf(element));
  const weights = marks.map((mark) => 1 / Math.max(1, owned.filter((own) => own.includes(mark)).length));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const scored = candidates.map((candidate, index) => {
    const shared = marks.reduce((sum, mark, at) => sum + (owned[index].includes(mark) ? weights[at] / total : 0), 0);
    // A field's id and name often keep the words that its label has lost.
    const names = owned[index].flatMap((mark) => /^(?:id|name)=(.*)/.exec(mark)?.[1] ?? []);
    const likeness = Math.max(...[candidate.wording, ...names].map((text) => likenessOf(old, text)));
    return { ...candidate, score: 2 * shared + likeness, evidence: Math.max(shared, likeness) };
  });
  return scored.sort((one, other) => other.score - one.score);
}
