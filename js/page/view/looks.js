// What tells apart things that have no name: an icon's class, a colour, a shape.

import { labelsOf } from "../aria/relations.js";
import { attributeOf, memoized, styleOf, tagOf, textContentOf, unclobbered } from "../dom.js";
import { describeColor } from "./colors.js";
import { SHAPE_SELECTOR } from "./controls.js";
import { boxOf, nearAncestorsOf } from "./layout.js";
import { drawsGlyph, isLigature, viewText } from "./text.js";

/** @import { TreeNode } from "../protocol.d.ts" */

const MAX_HINT_LENGTH = 40;
const LARGEST_SWATCH = 160;
const SHAPES_BY_CORNERS = new Map([
  [3, "triangle"],
  [5, "pentagon"],
  [6, "hexagon"],
  [10, "star"],
]);

const usesOfClass = memoized((/** @type {string} */ name) => document.getElementsByClassName(name).length);

/**
 * What the page's code calls a control that has no name, and its icon.
 * @param {Element} element
 */
export function hintOf(element) {
  const parts = [element, ...unclobbered(element).querySelectorAll("i, span, svg, img")].slice(0, 6);
  const icon =
    attributeOf(element, "role") === "combobox" ? undefined : parts.filter(isIcon).map(iconNameOf).find(Boolean);
  const given = ["data-testid", "name", "id"].map((name) => attributeOf(element, name)).find(Boolean);
  const words = icon ? new Set([given ?? rarestClassOf(element), icon]) : [given ?? attributeOf(element, "class")];
  return viewText([...words].map((word) => word?.slice(0, MAX_HINT_LENGTH) ?? "").join(" ")) || undefined;
}

/** @param {Element} element */
function isIcon(element) {
  const tag = tagOf(element);
  return (
    tag === "svg" ||
    (!element.firstElementChild && (drawsGlyph(element) || (tag === "i" && !unclobbered(element).textContent)))
  );
}

/** @param {Element} icon */
function iconNameOf(icon) {
  if (isLigature(icon.textContent, icon)) return icon.textContent.trim();
  const used = icon.querySelector("use")?.href.baseVal.split("#").at(-1);
  const stated = ["data-icon", "data-testid", "aria-label"].map((name) => attributeOf(icon, name)).find(Boolean);
  return stated ?? used ?? rarestClassOf(icon);
}

/** The rarest says most. One with digits among its letters was made by a build. @param {Element} element */
function rarestClassOf(element) {
  const classes = [...unclobbered(element).classList].filter((name) => /^[a-z]+(?:[-_]+[a-z]{2,})+$/i.test(name));
  return classes.sort((one, other) => usesOfClass(one) - usesOfClass(other) || other.length - one.length).at(0);
}

/**
 * The colour and shape of an element that draws nothing else.
 * @param {Element} element
 * @returns {Record<string, string> | undefined}
 */
export function looksOf(element) {
  if (element instanceof SVGElement) return looksOfShape(element);
  // A radio button out of sight is drawn by its label.
  const [label] =
    element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type) ? labelsOf(element) : [];
  if (label) return looksOf(label);
  const view = unclobbered(element);
  if (view.textContent.trim() || view.matches("input, select, textarea, canvas, video, audio")) return undefined;
  const inner = [...view.querySelectorAll(":not(input)")];
  const { width, height } = boxOf(element);
  if (inner.length > 2 || Math.max(width, height) > LARGEST_SWATCH || [element, ...inner].some(isPicture))
    return undefined;
  const color = [...inner.reverse(), element].map((it) => describeColor(styleOf(it).backgroundColor)).find(Boolean);
  // Any switch or button is white or gray. It takes a palette to make that a choice.
  const isChoice = () => (view.parentElement?.childElementCount ?? 0) > 2 && !color?.endsWith("#efefef");
  return color && (!/^(?:white|gray|black)/.test(color) || isChoice()) ? { color } : undefined;
}

/** @param {Element} element */
function isPicture(element) {
  if (isIcon(element) || ["img", "slot"].includes(tagOf(element)) || element.shadowRoot) return true;
  return styleOf(element).backgroundImage !== "none" || styleOf(element).maskImage !== "none";
}

/** @param {SVGElement} element */
function looksOfShape(element) {
  const shapes = unclobbered(element).matches(SHAPE_SELECTOR)
    ? [element]
    : unclobbered(element).querySelectorAll(SHAPE_SELECTOR);
  if (shapes.length !== 1 || (tagOf(element) === "svg" && tagOf(shapes[0]) === "path")) return undefined;
  const { fill, stroke } = styleOf(shapes[0]);
  const color = describeColor(fill) ?? describeColor(stroke);
  return { ...(color && { color }), shape: shapeOf(shapes[0]) };
}

/** @param {Element} shape */
function shapeOf(shape) {
  if (shape instanceof SVGPolygonElement) return SHAPES_BY_CORNERS.get(shape.points.length) ?? "polygon";
  if (tagOf(shape) !== "rect") return tagOf(shape);
  return Math.abs(boxOf(shape).width - boxOf(shape).height) < 1 ? "square" : "rectangle";
}

/**
 * An icon or a dot that is all of a table's cell is its data. Elsewhere it is decoration.
 * @param {Element} cell
 * @returns {TreeNode | undefined}
 */
export function signInCell(cell) {
  if (viewText(textContentOf(cell) ?? "") && !isLigature(cell.textContent, cell.children[0])) return undefined;
  const parts = [...unclobbered(cell).querySelectorAll("*")].slice(0, 4);
  if (cell.querySelector("a, button, input, select, img[alt]:not([alt='']), title, [aria-label], [title]"))
    return undefined;
  const hint = parts.filter(isIcon).map(iconNameOf).find(Boolean);
  const details = hint ? undefined : looksOf(parts[0]);
  return hint || details ? { role: "img", hint: hint && viewText(hint).slice(0, MAX_HINT_LENGTH), details } : undefined;
}

/** How far along its track a slider's handle is, for one that does not say. @param {Element} handle */
export function placeOnTrack(handle) {
  const [track] = nearAncestorsOf(handle, 1);
  if (!track || styleOf(handle).position !== "absolute") return undefined;
  const [own, { left, width, height }] = [boxOf(handle), boxOf(track)];
  if (height > own.height * 1.5 || width < own.width * 5 || own.width > 40 || unclobbered(track).textContent.trim())
    return undefined;
  const stated =
    handle instanceof HTMLElement && /^[\d.]+%$/.test(handle.style.left) ? parseFloat(handle.style.left) : undefined;
  return `${Math.round(stated ?? ((own.left + own.width / 2 - left) / width) * 100)}%`;
}
