// Readies a page for its picture, in the isolated world. `globalThis.undress` puts it back.

import { drawnOrGiveUp, pauseFor } from "./actions/clock.js";
import { shadowRootsIn } from "./shadow-roots.js";

/** @import { Rect } from "./protocol.d.ts" */
/** @typedef {Document | ShadowRoot} Root */

/** The ids, which nothing has, outrank the page's own important rules. */
const NO_CARET = ":focus:not(#\\0#\\0#\\0), :focus :not(#\\0#\\0#\\0) { caret-color: transparent !important }";
const NO_SCROLLBARS = ":not(#\\0#\\0#\\0) { scrollbar-width: none !important }";
/** Text is invisible while its font loads, but after this long the browser shows it in another. */
const FONT_TIMEOUT_MS = 3000;

/**
 * @param {{ style: string, maskColor: string, stopAnimations: boolean, hideCaret: boolean }} dressing
 * @param {Rect[]} masks In the viewport.
 */
export async function dress({ style, maskColor, stopAnimations, hideCaret }, masks) {
  Reflect.get(globalThis, "undress")?.();
  /** @type {(() => void)[]} */
  const undo = [];
  Object.assign(globalThis, { undress: () => undo.splice(0).forEach((step) => step()) });
  const roots = style || stopAnimations ? [document, ...shadowRootsIn(document)] : [];
  if (style) undo.push(...roots.map((root) => addSheet(root, style)));
  const focused = focusedIn(document);
  if (hideCaret && focused?.matches(":read-write"))
    undo.push(addSheet(/** @type {Root} */ (focused.getRootNode()), NO_CARET));
  if (stopAnimations) undo.push(...roots.map(keepStill));
  if (masks.length > 0) undo.push(addMasks(masks, maskColor));
  await fontsInUse();
  // A picture waits only for the top frame to draw, and a frame in another process draws in its own time.
  if (window !== top && undo.length > 0) await drawnOrGiveUp();
  const viewport = { ...scrolledFromTopLeft(), width: innerWidth, height: innerHeight };
  const boxes = [document.documentElement, document.body].filter(Boolean);
  const width = Math.max(innerWidth, ...boxes.map((box) => box.scrollWidth));
  const height = Math.max(innerHeight, ...boxes.map((box) => box.scrollHeight));
  const hasFramedCaret = hideCaret && Boolean(focused?.matches("iframe, frame"));
  return { viewport, page: { x: 0, y: 0, width, height }, pixelRatio: devicePixelRatio, hasFramedCaret };
}

/** The browser makes a scrollbar anew only when its style changes. */
export function restoreScrollbars() {
  const undo = [document, ...shadowRootsIn(document)].map((root) => addSheet(root, NO_SCROLLBARS));
  document.documentElement?.getBoundingClientRect();
  for (const step of undo) step();
}

/** A page that begins at its right or its bottom counts its scrolling from there, but a picture never does. */
function scrolledFromTopLeft() {
  const [root, scroller] = [document.body ?? document.documentElement, document.scrollingElement];
  if (!root || !scroller) return { x: scrollX, y: scrollY };
  const { direction, writingMode } = getComputedStyle(root);
  const isHorizontal = writingMode === "horizontal-tb";
  const beginsAtRight = isHorizontal ? direction === "rtl" : writingMode.endsWith("rl");
  const beginsAtBottom = !isHorizontal && (direction === "rtl") !== (writingMode === "sideways-lr");
  return {
    x: scrollX + (beginsAtRight ? scroller.scrollWidth - scroller.clientWidth : 0),
    y: scrollY + (beginsAtBottom ? scroller.scrollHeight - scroller.clientHeight : 0),
  };
}

/** @param {Root} root @returns {Element | null} */
function focusedIn({ activeElement }) {
  return (activeElement?.shadowRoot && focusedIn(activeElement.shadowRoot)) ?? activeElement;
}

async function fontsInUse() {
  // Only a layout starts the loads.
  document.documentElement?.getBoundingClientRect();
  const loads = [...document.fonts].filter((font) => font.status === "loading").map((font) => font.loaded);
  if (loads.length === 0) return;
  await Promise.race([Promise.allSettled(loads), pauseFor(FONT_TIMEOUT_MS)]);
}

/**
 * An adopted sheet is no change to the DOM, and no content security policy forbids it.
 * @param {Root} root
 * @param {string} text
 */
function addSheet(root, text) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  root.adoptedStyleSheets.push(sheet);
  return () => void (root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet));
}

/** Stops the animations that there are, and those that they set off. @param {Root} root */
function keepStill(root) {
  /** @type {(() => void)[]} */
  const undo = [];
  const stopAll = () => undo.push(...root.getAnimations().map(stopAnimation));
  const listening = new AbortController();
  for (const type of ["animationstart", "transitionrun"])
    root.addEventListener(type, stopAll, { signal: listening.signal });
  stopAll();
  return () => (listening.abort(), undo.forEach((step) => step()));
}

/** One that has an end goes there. An endless one is taken back to its start, and plays again later.
 * @param {Animation} animation */
function stopAnimation(animation) {
  if (animation.playbackRate === 0) return () => {};
  const isEndless = animation.effect?.getComputedTiming().endTime === Infinity;
  if (isEndless) animation.cancel();
  else animation.finish();
  return () => void (isEndless && animation.play());
}

/** @param {Rect[]} masks @param {string} color */
function addMasks(masks, color) {
  const layer = document.createElement("div");
  layer.style.cssText = "all: initial; position: absolute; left: 0; top: 0; pointer-events: none";
  for (const { x, y, width, height } of masks) {
    const { style } = layer.appendChild(document.createElement("div"));
    style.cssText = `all: initial; position: absolute; left: ${x + scrollX}px; top: ${y + scrollY}px`;
    Object.assign(style, { width: `${width}px`, height: `${height}px`, background: color });
  }
  // As a popover it lies above even a modal dialog.
  layer.popover = "manual";
  document.documentElement.appendChild(layer).showPopover();
  return () => layer.remove();
}
