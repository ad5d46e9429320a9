// Runs the steps of a locator.

import { rememberIfPassword } from "../aria/secrets.js";
import {
  Failure,
  attributeOf,
  isElementNode,
  isVisible,
  memoized,
  patternTest,
  quote,
  unclobbered,
  withCaches,
} from "../dom.js";
import { nodeById } from "../nodes.js";
import { elementWithId } from "../view/refs.js";
import { selectByCss } from "./css.js";
import { parseSelector } from "./parser.js";
import { selectByEngine } from "./registered.js";
import { roleSearch } from "./role.js";
import { inDocumentOrder, selectDeep, withAncestors } from "./shadow.js";
import { bearsText, hasOwnText, selectByLabel, selectByText, textCandidates, textOf } from "./text.js";

/** @import { Step, TextPattern } from "../protocol.d.ts" */
/** @import { ParsedStep } from "./parser.js" */
/** @import { Scope } from "./shadow.js" */

/** @typedef {(found: Scope[], root: Scope) => Scope[]} Stage From what was found so far to what is found next. */

/**
 * What the steps match in this document. None of them may be a `frame` step.
 * @param {ParsedStep[]} steps
 * @returns {Element[]}
 */
export function query(steps) {
  const elements = withCaches(() => compileSteps(steps)(document));
  if (elements.length > 0) rememberIfPassword(elements[0]);
  return elements;
}

/**
 * All steps are checked before any runs, so that a bad selector is an error even where nothing reaches it.
 * @param {ParsedStep[]} steps
 * @returns {(root: Scope) => Element[]}
 */
function compileSteps(steps) {
  const stages = expandSelectors(steps).map(compileStep);
  return (root) => {
    let found = [root];
    for (const stage of stages) found = stage(found, root);
    return found.filter(isElementNode);
  };
}

/**
 * A shadow root is searched as a document is.
 * @param {Node | undefined} node
 * @returns {node is Scope}
 */
function canHoldElements(node) {
  return node instanceof Element || node instanceof Document || node instanceof ShadowRoot;
}

/**
 * Puts the steps that each selector string spells in its place.
 * @param {ParsedStep[]} steps
 */
export function expandSelectors(steps) {
  return steps.flatMap((step) => (step.kind === "selector" ? parseSelector(step.selector, step.engines) : [step]));
}

/**
 * @param {ParsedStep} step
 * @returns {Stage}
 */
function compileStep(step) {
  switch (step.kind) {
    case "css":
      return searchStage((scope) => selectByCss(scope, step.list, step.pierce));
    case "xpath":
      return searchStage((scope) => selectByXPath(scope, step.path));
    case "registered":
      return searchStage((scope) => selectByEngine(scope, step.name, step.text));
    case "role":
      return searchStage(roleSearch(step));
    case "text":
      return searchStage((scope) => selectByText(scope, step.pattern));
    case "ownText":
      return searchStage((scope) =>
        textCandidates(scope, step.text).filter((element) => hasOwnText(element, step.text)),
      );
    case "label":
      return searchStage((scope) => selectByLabel(scope, step.pattern));
    case "attribute":
      return searchStage(attributeSearch(step.name, step.pattern));
    case "within":
      return searchStage(compileSteps(step.steps));
    case "light": {
      const search = compileSteps(step.steps);
      return searchStage((scope) => search(scope).filter((element) => unclobbered(scope).contains(element)));
    }
    case "hasText":
    case "hasNotText": {
      const test = patternTest(step.pattern);
      return filterStage((element) => test(bearsText(element) ? textOf(element) : "") === (step.kind === "hasText"));
    }
    case "has":
    case "capture":
    case "hasNot": {
      const search = compileSteps(step.steps);
      // Each level of a nested filter would otherwise multiply the work.
      const isEmpty = memoized((/** @type {Element} */ element) => search(element).length === 0);
      return filterStage((element) => isEmpty(element) === (step.kind === "hasNot"));
    }
    case "visible":
      return filterStage((element) => isVisible(element) === step.visible);
    case "and": {
      const search = compileSteps(step.steps);
      return (found, root) => {
        const own = new Set(found);
        return search(root).filter((element) => own.has(element));
      };
    }
    case "or": {
      const search = compileSteps(step.steps);
      return (found, root) => inDocumentOrder([...found.filter(isElementNode), ...search(root)]);
    }
    case "nth":
      return (found) => [found.at(step.index) ?? document].filter(isElementNode);
    case "node":
      return () => [nodeById(step.node)].filter(canHoldElements);
    case "ref":
      return searchStage((scope) => {
        const element = elementWithId(step.id);
        if (!element || element === scope) return [];
        return !isElementNode(scope) || withAncestors([element]).has(scope) ? [element] : [];
      });
    case "selector":
    case "frame":
    case "anyFrame":
      throw new Failure("bad-selector", "enters a frame inside has, hasNot, and, or or locator(), where it cannot");
  }
}

/**
 * @param {(scope: Scope) => Element[]} search
 * @returns {Stage}
 */
function searchStage(search) {
  return (found) => (found.length === 1 ? search(found[0]) : [...new Set(found.flatMap((scope) => search(scope)))]);
}

/**
 * @param {(element: Element) => boolean} test
 * @returns {Stage}
 */
function filterStage(test) {
  return (found) => found.filter(isElementNode).filter(test);
}

/**
 * Unlike text, an attribute's value is compared with its white space as it is.
 * @param {string} name
 * @param {TextPattern} pattern
 * @returns {(scope: Scope) => Element[]}
 */
function attributeSearch(name, pattern) {
  if (!name) throw new Failure("bad-selector", "names no attribute");
  /** @type {(value: string) => boolean} */
  let test;
  if ("regex" in pattern) test = patternTest(pattern);
  else if (pattern.exact) test = (value) => value === pattern.text;
  else test = (value) => value.toLowerCase().includes(pattern.text.toLowerCase());
  return (scope) =>
    selectDeep(scope, `[${CSS.escape(name)}]`).filter((element) => test(attributeOf(element, name) ?? ""));
}

/**
 * @param {Scope} scope
 * @param {string} path
 */
function selectByXPath(scope, path) {
  const relative = path.startsWith("/") && isElementNode(scope) ? `.${path}` : path;
  let result;
  try {
    result = document.evaluate(relative, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  } catch {
    throw new Failure("bad-selector", `is not a valid selector: the XPath ${quote(path)} gives a value, not elements`);
  }
  return Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index) ?? document).filter(
    isElementNode,
  );
}
