// Readies a page for its picture, in the isolated world. `globalThis.undress` puts it back.

/** @import { Rect } from "./protocol.d.ts" */

const NO_CARET = ":focus { caret-color: transparent !important }";

/**
 * @param {{ style: string, maskColor: string, stopAnimations: boolean, hideCaret: boolean }} dressing
 * @param {Rect[]} masks In the viewport.
 */
export function dress({ style, maskColor, stopAnimations, hideCaret }, masks) {
  Reflect.get(globalThis, "undress")?.();
  /** @type {(() => void)[]} */
  const undo = [];
  Object.assign(globalThis, { undress: () => undo.splice(0).forEach((step) => step()) });
  if (style) undo.push(addSheet(style));
  if (hideCaret && document.activeElement?.matches(":read-write")) undo.push(addSheet(NO_CARET));
  if (stopAnimations) undo.push(...document.getAnimations().map(stopAnimation));
  if (masks.length > 0) undo.push(addMasks(masks, maskColor));
  const viewport = { ...scrolledFromTopLeft(), width: innerWidth, height: innerHeight };
  const boxes = [document.documentElement, document.body].filter(Boolean);
  const width = Math.max(innerWidth, ...boxes.map((box) => box.scrollWidth));
  const height = Math.max(innerHeight, ...boxes.map((box) => box.scrollHeight));
  return { viewport, page: { x: 0, y: 0, width, height }, pixelRatio: devicePixelRatio };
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

/** An adopted sheet is no change to the DOM, and no content security policy forbids it. @param {string} text */
function addSheet(text) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  document.adoptedStyleSheets.push(sheet);
  return () => void (document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet));
}

/** One that has an end goes there. An endless one is taken back to its start, and plays again later.
 * @param {Animation} animation */
function stopAnimation(animation) {
  const isEndless = animation.effect?.getComputedTiming().endTime === Infinity;
  if (isEndless) animation.cancel();
  else if (animation.playbackRate !== 0) animation.finish();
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
