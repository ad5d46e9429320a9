// Whether something that is `aria-hidden` and in plain view tells a person nothing more.

import { nameOf } from "../aria/names.js";
import { renderedChildren, shadowRootOf } from "../aria/relations.js";
import { roleOf } from "../aria/roles.js";
import { UNSPOKEN_TAGS, exposureOf } from "../aria/states.js";
import { attributeOf, isPainted, tagOf, textContentOf, unclobbered } from "../dom.js";
import { isControl } from "./controls.js";
import { isSpeck, nearAncestorsOf, overflowOf, textsBelow } from "./layout.js";
import { isLigature, viewText } from "./text.js";

/** Longer text that is hidden from screen readers is content, not a second way to say something. */
const MAX_ECHO_LENGTH = 400;
const MEANINGFUL = /[\p{L}\p{N}\p{So}]/u;
const TEXTS_SAMPLED = 20;

/**
 * An icon, punctuation, line numbers, or something that is also said beside it.
 * @param {Element} element
 */
export function isDecoration(element) {
  const view = unclobbered(element);
  if (isSpeck(element) && overflowOf(element) !== "shows") return true;
  if (view.matches("input, select, textarea, iframe")) return !isPainted(element);
  if (view.querySelector("a[href], button, input, select, textarea, [tabindex], iframe")) return false;
  const text = drawnTextBelow(element);
  if (!MEANINGFUL.test(viewText(text)) || isLigature(text, element) || paintsNoText(element)) return true;
  const next = view.nextElementSibling;
  const isGutter = !/\p{L}/u.test(text) && next !== null && unclobbered(next).matches("pre, code, [role=textbox]");
  return isGutter || isEcho(element, text);
}

/** @param {Element} element */
function paintsNoText(element) {
  const texts = textsBelow(element, TEXTS_SAMPLED);
  return texts.length > 0 && texts.length < TEXTS_SAMPLED && !texts.some(({ holder }) => isPainted(holder));
}

/**
 * @param {Element} element
 * @param {string} text
 */
function isEcho(element, text) {
  const { previousElementSibling, nextElementSibling } = unclobbered(element);
  const siblings = [previousElementSibling, nextElementSibling].filter((sibling) => sibling !== null);
  const field = siblings.find((sibling) => sibling instanceof HTMLTextAreaElement);
  if (field && lettersOf(field.value) === lettersOf(text)) return true;
  if (text.length > MAX_ECHO_LENGTH) return false;
  const named = nearAncestorsOf(element, 6).find((above) => isControl(above) || roleOf(above) === "img");
  const name = named ? lettersOf(nameOf(named)) : "";
  if (name && (name.includes(lettersOf(text)) || lettersOf(text).length < 2)) return true;
  return siblings.some((sibling) => exposureOf(sibling) === "exposed" && saysTheSame(sibling, text));
}

/** Also through shadow roots and slots. @param {Element} element */
export function drawnTextBelow(element) {
  const own = textContentOf(element) ?? "";
  if (own.trim() || !(shadowRootOf(element) || tagOf(element) === "slot" || unclobbered(element).querySelector("slot")))
    return own;
  /** @type {(node: Node) => string} */
  const textOf = (node) => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
    return UNSPOKEN_TAGS.has(tagOf(node)) || tagOf(node) === "svg" ? "" : renderedChildren(node).map(textOf).join("");
  };
  return textOf(element);
}

/**
 * @param {Element} other
 * @param {string} text
 */
function saysTheSame(other, text) {
  if (tagOf(other) === "math" || unclobbered(other).firstElementChild?.localName === "math") return true;
  const said = lettersOf(`${attributeOf(other, "aria-label") ?? ""} ${textContentOf(other)?.slice(0, 2000)}`);
  if (attributeOf(other, "aria-placeholder") === text.trim()) return true;
  if (!isSpeck(other)) return said !== "" && said === lettersOf(text);
  const words = text.match(/[\p{L}\p{N}]+/gu) ?? [];
  return said !== "" && (words.length === 0 || words.some((word) => said.includes(word.toLowerCase())));
}

/** @param {string} text */
function lettersOf(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
