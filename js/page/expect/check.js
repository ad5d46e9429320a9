// Tries one of `expect`'s matchers once.

import { MISSING_PROBLEM, singleMatch } from "../actions/matches.js";
import { selectFor } from "../actions/select-option.js";
import { elementFor, wrongElement } from "../actions/targets.js";
import { isSecretField } from "../aria/secrets.js";
import { treeOf } from "../aria/tree.js";
import { Failure, normalizeSpace, quote, withCaches } from "../dom.js";
import { release } from "../nodes.js";
import { describeTreeMismatch, treeHolds } from "./aria-match.js";
import { STATE_OBSERVATIONS, TEXT_OBSERVATIONS } from "./observations.js";
import { COMPARISONS, describeExpected, describeList, meetsInOrder, meetsText } from "./texts.js";

/** @import { Reply } from "../protocol.d.ts" */
/** @import { AriaTemplate, ExpectedText, Matcher } from "./matcher.d.ts" */
/** @import { StateObservation, TextObservation } from "./observations.js" */

/**
 * @typedef {object} Finding
 * @property {boolean | undefined} holds Unset when there is no element to ask, which satisfies neither way round.
 * @property {string} expected
 * @property {string} received
 * @property {{ actual?: unknown, expected?: string }} [report] For programs. It never holds a secret field's value.
 */

/**
 * @param {Matcher} matcher
 * @param {Node[]} matches
 * @param {boolean} strict
 * @returns {Reply | Promise<Reply>}
 */
export function checkExpectation(matcher, matches, strict) {
  /** @type {(finding: Finding) => Reply} */
  const replyTo = ({ holds, expected, received, report }) => {
    if (matcher.onlyReports) return { done: report ?? {} };
    if (holds === !matcher.negated) return { done: null };
    const wish = `expected ${matcher.negated ? "not " : ""}${expected}`;
    if (matches.length > 0 || matcher.count !== undefined) {
      return { notReady: { code: "expectation", message: `${wish}, received ${received}` } };
    }
    return { notReady: { code: "missing", message: `${wish}, but the locator ${MISSING_PROBLEM.message}` } };
  };
  const finding = withCaches(() => findingOf(matcher, matches.map(elementFor), strict));
  return finding instanceof Promise ? finding.then(replyTo) : replyTo(finding);
}

/**
 * @param {Matcher} matcher
 * @param {Element[]} elements
 * @param {boolean} strict
 * @returns {Finding | Promise<Finding>}
 */
function findingOf(matcher, elements, strict) {
  const { name, count, texts, template } = matcher;
  const actual = elements.length;
  if (count !== undefined)
    return { holds: actual === count, expected: `${count}`, received: `${actual}`, report: { actual } };
  const observation = TEXT_OBSERVATIONS[name];
  if (observation && texts) {
    const found = elements.map((element) => observation.read(element, matcher) ?? "");
    const finding = findingOfList(found, texts, observation.compare, name === "toContainText");
    return elements.some(isSecretField)
      ? { ...finding, report: undefined, received: "texts that are kept secret" }
      : finding;
  }

  const element = /** @type {Element | undefined} */ (singleMatch(elements, strict));
  if (observation) return findingOfText(element, observation, matcher);
  if (template) return findingOfTree(element, template);
  if (texts) return findingOfSelection(element, texts);
  const state = STATE_OBSERVATIONS[matcher.indeterminate ? "toBeIndeterminate" : name];
  if (!state) throw new Failure("bad-value", `${quote(name)} is not a matcher`);
  return findingOfState(element, state, matcher);
}

/**
 * @param {Element | undefined} element
 * @param {StateObservation} observation
 * @param {Matcher} matcher
 * @returns {Promise<Finding>}
 */
async function findingOfState(element, { holds, words, whenMissing }, matcher) {
  const found = element ? Boolean(await holds(element, matcher)) : whenMissing;
  const wanted = matcher.state ?? true;
  return {
    holds: found === undefined ? undefined : found === wanted,
    expected: words[wanted ? 0 : 1],
    received: words[found ? 0 : 1],
    report: { expected: words[wanted ? 0 : 1], actual: element && words[found ? 0 : 1] },
  };
}

/**
 * @param {Element | undefined} element
 * @param {TextObservation} observation
 * @param {Matcher} matcher Without a `text`, any value will do.
 * @returns {Finding}
 */
function findingOfText(element, { read, compare }, matcher) {
  const { name, text, property } = matcher;
  const wanted = text ? describeExpected(text) : "to be set";
  const expected = property ? `${property} ${wanted}` : wanted;
  if (!element) return { holds: undefined, expected, received: "" };
  const found = read(element, matcher);
  if (found === null) return { holds: false, expected, received: "no such attribute" };
  const holds = !text || meetsText(found, text, compare);
  const readsValue = /^to(HaveValue|HaveText|ContainText)$/.test(name) || property?.toLowerCase() === "value";
  if (readsValue && isSecretField(element)) {
    return { holds, expected: "the given value", received: found ? "a value that is kept secret" : '""' };
  }
  const asCompared = compare === COMPARISONS.verbatim || (text && "regex" in text) ? found : normalizeSpace(found);
  return { holds, expected, received: quote(asCompared, 200), report: { actual: found } };
}

/**
 * @param {string[]} found
 * @param {ExpectedText[]} texts
 * @param {TextObservation["compare"]} compare
 * @param {boolean} extrasAllowed
 * @returns {Finding}
 */
function findingOfList(found, texts, compare, extrasAllowed) {
  return {
    holds: meetsInOrder(found, texts, (text, expected) => meetsText(text, expected, compare), extrasAllowed),
    expected: describeList(texts.map(describeExpected)),
    received: describeList(found.map((text) => quote(normalizeSpace(text)))),
    report: { actual: found },
  };
}

/**
 * @param {Element | undefined} element
 * @param {ExpectedText[]} texts
 * @returns {Finding}
 */
function findingOfSelection(element, texts) {
  const select = element && selectFor(element);
  if (select && !select.multiple) throw wrongElement(select, "Not a select element with a multiple attribute");
  const values = [...(select?.selectedOptions ?? [])].map((option) => option.value);
  const finding = findingOfList(values, texts, COMPARISONS.verbatim, false);
  return select ? finding : { ...finding, holds: undefined };
}

/**
 * @param {Element | undefined} element
 * @param {AriaTemplate} template
 * @returns {Finding}
 */
function findingOfTree(element, template) {
  const expected = "the template";
  if (!element) return { holds: undefined, expected, received: "" };
  const tree = treeOf(element);
  releaseOwnersIn(tree);
  const holds = treeHolds(tree, template);
  return { holds, expected, received: holds ? "a tree that matches it" : describeTreeMismatch(tree, template) };
}

/** The driver never sees this tree, so it cannot let go of the frames in it. @param {ReturnType<typeof treeOf>} tree */
function releaseOwnersIn(tree) {
  for (const node of tree) {
    if (typeof node === "string") continue;
    if (node.frame !== undefined) release(node.frame);
    releaseOwnersIn(node.children ?? []);
  }
}
