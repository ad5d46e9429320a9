// `locator.highlight()`: boxes that lie over elements and follow them, for a person who is watching.

import { noteChange } from "../actions/drawing.js";
import { unclobbered } from "../dom.js";
import { showLayer, styledBox } from "./labels.js";

const HIGHLIGHT_STYLE = "position: fixed; background: #4285f459; outline: 1px solid #4285f4";
const MOST_HIGHLIGHTED = 1000;

/** By their locators. @type {Map<string, HTMLElement>} */
const highlightLayers = new Map();

/**
 * @param {Element[]} elements
 * @param {{ key: string | null, style: string | null }} highlight Without a style it is hidden; without a key, all are.
 */
export function highlight(elements, { key, style }) {
  noteChange();
  for (const [other, layer] of highlightLayers) {
    if (key !== null && other !== key) continue;
    layer.remove();
    highlightLayers.delete(other);
  }
  if (key === null || style === null) return;
  const layer = styledBox("");
  const shown = elements.slice(0, MOST_HIGHLIGHTED);
  const boxes = shown.map(() => layer.appendChild(styledBox(`${HIGHLIGHT_STYLE}; ${style}`)));
  const follow = () => {
    if (!layer.isConnected) return;
    const places = shown.map((element) => unclobbered(element).getBoundingClientRect());
    for (const [index, { x, y, width, height }] of places.entries()) {
      Object.assign(boxes[index].style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    }
    requestAnimationFrame(follow);
  };
  highlightLayers.set(key, layer);
  showLayer(layer);
  follow();
}
