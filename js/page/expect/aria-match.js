// Matches an ARIA snapshot template against a tree.

import { quote } from "../dom.js";
import { COMPARISONS, describeExpected, meetsInOrder, meetsText } from "./texts.js";

/** @import { Tree } from "../protocol.d.ts" */
/** @import { AriaTemplate, ExpectedText } from "./matcher.d.ts" */

const MOST_OUTLINE_LINES = 20;

/**
 * The template's entries may be the children of any node in the tree.
 * @param {Tree} tree
 * @param {AriaTemplate} fragment
 * @returns {boolean}
 */
export function treeHolds(tree, fragment) {
  if (childrenFit(tree, fragment, false)) return true;
  return tree.some((node) => typeof node !== "string" && node.children && treeHolds(node.children, fragment));
}

/**
 * @param {Tree} tree
 * @param {AriaTemplate} fragment
 */
export function describeTreeMismatch(tree, fragment) {
  const absent = firstAbsentEntry(tree, fragment);
  const wanted = absent
    ? `${absent.role}${absent.name ? ` ${describeExpected(absent.name)}` : ""}${describeStates(absent.states)}`
    : "";
  const lines = outlineOf(tree, "  ");
  const more = lines.length > MOST_OUTLINE_LINES ? [`  and ${lines.length - MOST_OUTLINE_LINES} more lines`] : [];
  const summary = absent ? `nothing that matches ${wanted}` : "its entries, but in another order, nesting or number";
  return [`${summary}, in:`, ...lines.slice(0, MOST_OUTLINE_LINES), ...more].join("\n");
}

/**
 * @param {Tree} children
 * @param {AriaTemplate} template
 * @param {boolean} deeplyEqual Whether an ancestor asked for `deep-equal`.
 * @returns {boolean}
 */
function childrenFit(children, template, deeplyEqual) {
  const matching = template.childMatching ?? (deeplyEqual ? "deep-equal" : "contain");
  /** @type {(child: Tree[number], entry: AriaTemplate) => boolean} */
  const fits = (child, entry) =>
    nodeFits(child, entry) &&
    (typeof child === "string" || childrenFit(child.children ?? [], entry, matching === "deep-equal"));
  return meetsInOrder(children, template.children, fits, matching === "contain");
}

/**
 * @param {Tree[number]} node
 * @param {AriaTemplate} template Its children are not looked at.
 */
function nodeFits(node, { role, name, states, url, placeholder }) {
  /** @type {(found: string | undefined, expected: ExpectedText | undefined) => boolean} */
  const says = (found, expected) => !expected || meetsText(found ?? "", expected, COMPARISONS.whole);
  if (typeof node === "string") return role === "text" && says(node, name);
  return (
    node.role === role &&
    says(node.name, name) &&
    says(node.url, url) &&
    says(node.placeholder, placeholder) &&
    Object.entries(states).every(([state, value]) => (Reflect.get(node, state) ?? false) === value)
  );
}

/**
 * @param {Tree} tree
 * @param {AriaTemplate} template
 * @returns {AriaTemplate | undefined}
 */
function firstAbsentEntry(tree, template) {
  for (const entry of template.children) {
    const alone = { role: "fragment", states: {}, children: [{ ...entry, children: [], childMatching: undefined }] };
    const absent = treeHolds(tree, alone) ? firstAbsentEntry(tree, entry) : entry;
    if (absent) return absent;
  }
  return undefined;
}

/**
 * @param {Tree} tree
 * @param {string} indent
 * @returns {string[]}
 */
function outlineOf(tree, indent) {
  return tree.flatMap((node) => {
    if (typeof node === "string") return `${indent}- text: ${quote(node)}`;
    const {
      role,
      name,
      children = [],
      checked,
      disabled,
      expanded,
      invalid,
      level,
      pressed,
      required,
      selected,
    } = node;
    const states = describeStates({ checked, disabled, expanded, invalid, level, pressed, required, selected });
    return [`${indent}- ${role}${name ? ` ${quote(name)}` : ""}${states}`, ...outlineOf(children, `${indent}  `)];
  });
}

/** @param {AriaTemplate["states"]} states */
function describeStates(states) {
  const present = Object.entries(states).filter(([, value]) => value !== undefined);
  return present.map(([state, value]) => (value === true ? ` [${state}]` : ` [${state}=${value}]`)).join("");
}
