// Refs drawn on the page for its picture, and what lies under a point.

import { noteChange } from "../actions/drawing.js";
import { matrixOfFrame } from "../actions/frames.js";
import { centerOf, fragmentsOf, layoutChainOf, overlapOf, viewportRect } from "../actions/geometry.js";
import { coverInPath, pathAtPoint } from "../actions/hit-test.js";
import { nameOf } from "../aria/names.js";
import { shadowRootOf, throughClosedRoots } from "../aria/relations.js";
import { roleOf } from "../aria/roles.js";
import { attributeOf, normalizeSpace, parentOrHost, preview, tagOf, unclobbered, withCaches } from "../dom.js";
import { adopt } from "../nodes.js";
import { query } from "../selectors/query.js";
import { publicTextOf } from "../selectors/text.js";
import { isControl } from "./controls.js";
import { elementWithId, idFor } from "./refs.js";

/** @import { Point } from "../protocol.d.ts" */

const LABEL_COLORS = ["#c2185b", "#1565c0", "#2e7d32", "#6a1b9a", "#bf360c"];
const LABEL_HEIGHT = 13;
const MAX_PROBED_ELEMENTS = 5;

/** @type {HTMLElement | undefined} */
let labelLayer;

/** @param {[id: number, text: string][]} labels None takes the last ones away. */
export function drawLabels(labels) {
  noteChange();
  labelLayer?.remove();
  if (labels.length === 0) return;
  const placed = withCaches(() => labels.map(([id, text]) => ({ text, box: uncoveredBoxOf(elementWithId(id)) })));
  labelLayer = styledBox("left: 0; top: 0; pointer-events: none");
  for (const [index, { text, box }] of placed.entries()) {
    if (!box) continue;
    const color = LABEL_COLORS[index % LABEL_COLORS.length];
    const place = `left: ${box.x + scrollX}px; top: ${box.y + scrollY}px; width: ${box.width}px; height: ${box.height}px`;
    const outline = styledBox(`${place}; outline: 1px solid ${color}`);
    const lettering = `font: bold 11px/${LABEL_HEIGHT}px sans-serif; color: white; padding: 0 1px; white-space: pre`;
    const tag = styledBox(
      `top: ${-Math.min(LABEL_HEIGHT - 2, Math.max(box.y, 0))}px; background: ${color}; ${lettering}`,
    );
    tag.textContent = text;
    labelLayer.appendChild(outline).append(tag);
  }
  showLayer(labelLayer);
}

/** As a popover it lies above even a modal dialog. @param {HTMLElement} layer */
export function showLayer(layer) {
  Object.assign(layer, { popover: "manual", ariaHidden: "true" });
  document.documentElement.appendChild(layer).showPopover();
}

/** @param {string} style */
export function styledBox(style) {
  const box = /** @type {HTMLElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "div"));
  box.style.cssText = `all: initial; position: absolute; pointer-events: none; ${style}`;
  return box;
}

/** @param {Element | undefined} element */
function uncoveredBoxOf(element) {
  const box = element && fragmentsOf(element).find(({ width, height }) => width * height > 0);
  if (!element || !box) return undefined;
  const seen = overlapOf(box, viewportRect());
  return seen.width * seen.height > 0 && coverInPath(element, pathAtPoint(centerOf(seen), element)) ? undefined : box;
}

/**
 * The elements under a point, innermost first; or the frame to ask instead, and the point in it.
 * @param {Point & { all: boolean }} probe
 */
export function elementsAt({ x, y, all }) {
  return withCaches(() => {
    const hit = throughClosedRoots(() => innermostAt(x, y));
    if (hit instanceof HTMLIFrameElement) return { frame: { ...wayInto(hit, x, y), selector: selectorsFor(hit)[0] } };
    const chain = hit ? layoutChainOf(hit).filter((element) => all || isControl(element)) : [];
    return { elements: chain.slice(0, MAX_PROBED_ELEMENTS).map(infoOn) };
  });
}

/**
 * What a person means by a point: the control there, or else the innermost element; or the frame to ask instead.
 * @param {Point & { wider: number }} aim
 */
export function pointedAt({ x, y, wider }) {
  return withCaches(() => {
    const hit = throughClosedRoots(() => innermostAt(x, y));
    if (!hit) return null;
    if (hit instanceof HTMLIFrameElement) return { frame: wayInto(hit, x, y) };
    const chain = layoutChainOf(hit);
    const meant = chain.slice(Math.max(0, chain.slice(0, MAX_PROBED_ELEMENTS).findIndex(isControl)));
    // An element that only wraps another would look like no step at all.
    const byBox = new Map(
      meant.toReversed().map((it) => [JSON.stringify(unclobbered(it).getBoundingClientRect()), it]),
    );
    const steps = meant.filter((it) => [...byBox.values()].includes(it) && fragmentsOf(it).length > 0);
    const element = steps[Math.min(wider, steps.length - 1)] ?? hit;
    const role = roleOf(element);
    const kind = role && role !== "generic" ? role : tagOf(element);
    const name = nameOf(element) || normalizeSpace(publicTextOf(element));
    const id = throughClosedRoots(() => idFor(element, isControl(element)));
    return { element: { node: adopt(element), id, kind, name: name.slice(0, 2000).toWellFormed() } };
  });
}

/** @param {HTMLIFrameElement} owner @param {number} x @param {number} y */
function wayInto(owner, x, y) {
  const inner = matrixOfFrame(owner).inverse().transformPoint({ x, y });
  return { owner: adopt(owner), point: { x: inner.x, y: inner.y } };
}

/**
 * @param {number} x
 * @param {number} y
 */
function innermostAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowRootOf(hit)?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

/** @param {Element} element */
function infoOn(element) {
  const selectors = selectorsFor(element);
  const info = {
    tagName: tagOf(element),
    preview: preview(element),
    role: roleOf(element),
    ariaName: nameOf(element) || null,
    visibleText: normalizeSpace(publicTextOf(element)).slice(0, 200) || null,
    testId: attributeOf(element, "data-testid"),
    selector: { primary: selectors[0], candidates: selectors },
  };
  return [throughClosedRoots(() => idFor(element, isControl(element))), info];
}

/** @param {Element} element */
function selectorsFor(element) {
  const [id, testId] = [attributeOf(element, "id"), attributeOf(element, "data-testid")];
  const byAttribute = [testId && `[data-testid="${CSS.escape(testId)}"]`, id && `#${CSS.escape(id)}`];
  return [
    ...byAttribute.filter((selector) => selector && query([{ kind: "selector", selector }]).length === 1),
    pathTo(element),
  ];
}

/** @param {Element} element */
function pathTo(element) {
  const steps = [];
  for (let /** @type {Element | null} */ link = element; link; link = parentOrHost(link)) {
    const siblings = [...(unclobbered(unclobbered(link).parentNode ?? document).children ?? [])];
    steps.unshift(`${CSS.escape(tagOf(link))}:nth-child(${siblings.indexOf(link) + 1})`);
  }
  return steps.join(" > ");
}
