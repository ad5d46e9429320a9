// The roles and states that custom elements set through `ElementInternals`. Only the browser knows them.

import { shadowRootOf } from "../aria/relations.js";
import { canonicalRole, isKnownRole } from "../aria/roles.js";
import { treeText } from "../aria/tree.js";
import { attributeOf, tagOf } from "../dom.js";
import { adopt, nodeById } from "../nodes.js";
import { listensForClicks } from "./unseen.js";

/** @import { BrowserNode, NodeId, TreeNode } from "../protocol.d.ts" */

const MOST_ASKED_ABOUT = 200;
const INTERNAL_STATES = ["checked", "disabled", "expanded", "invalid", "pressed", "required", "selected"];

/** @type {WeakMap<Element, TreeNode>} */
const internalNodes = new WeakMap();
/** @type {Map<string, boolean>} Whether elements of a tag have a role. The question builds the browser's whole tree. */
const tagHasRole = new Map();
/** @type {Set<Element>} */
const customElementsMet = new Set();

/** @param {Element} element */
export function internalsOf(element) {
  return tagHasRole.size > 0 ? internalNodes.get(element) : undefined;
}

/** Notes an element that acts as a control, and that neither has a role nor holds one. @param {Element} element */
export function suspectOfInternals(element) {
  const tag = tagOf(element);
  if (!tag.includes("-") || tagHasRole.get(tag) === false || customElementsMet.size === MOST_ASKED_ABOUT) return;
  if (!element.matches(":defined") || attributeOf(element, "role") !== null) return;
  const mayAct = element.matches("[tabindex], :enabled, :disabled") || listensForClicks(element);
  const holdsOwn = shadowRootOf(element)?.querySelector(
    "a[href], button, input, select, textarea, [role]:not([role=presentation], [role=none])",
  );
  if (tagHasRole.get(tag) || (mayAct && !holdsOwn)) customElementsMet.add(element);
}

export function takeCustomElements() {
  const taken = Array.from(customElementsMet, (element) => adopt(element));
  customElementsMet.clear();
  return taken;
}

/** @param {[NodeId, BrowserNode][]} found */
export function learnInternals(found) {
  let hasNews = false;
  for (const [id, told] of found) {
    const [element, node] = [nodeById(id), nodeFromBrowser(told)];
    if (!(element instanceof Element)) continue;
    // One that is hidden or inert has no role for now, whatever its kind.
    if (node || told.role?.value !== "none")
      tagHasRole.set(tagOf(element), Boolean(node ?? tagHasRole.get(tagOf(element))));
    if (!node) continue;
    hasNews ||= JSON.stringify(node) !== JSON.stringify(internalNodes.get(element));
    internalNodes.set(element, node);
  }
  return hasNews;
}

/**
 * @param {BrowserNode} told
 * @returns {TreeNode | undefined}
 */
function nodeFromBrowser({ role: { value: role = "" } = {}, name, value, properties = [] }) {
  if (!isKnownRole(role) || role === "generic" || role === "none") return undefined;
  const given = new Map(properties.map((property) => [property.name, property.value.value]));
  const states = INTERNAL_STATES.filter((state) => given.get(state) && given.get(state) !== "false");
  const shown = given.get("valuetext") || (role === "textbox" ? undefined : value?.value);
  return {
    role: canonicalRole(role),
    name: treeText(name?.value ?? ""),
    value: shown === undefined ? undefined : treeText(String(shown)),
    ...Object.fromEntries(states.map((state) => [state, given.get(state) === "mixed" ? "mixed" : true])),
  };
}
