// An application that fills the window scrolls in a pane of its own, which grows if the window does.

import { nextFrameOrGiveUp } from "./actions/clock.js";

/** A pane that covers less of the window is one part among others, such as a list or a field. */
const SMALLEST_SHARE = 0.25;
const STEPS = [0.2, 0.35, 0.5, 0.65, 0.8];
const RESIZE_TIMEOUT_MS = 1000;

/** @typedef {{ pane: Element, top: number, height: number }} Before */

/** Finds the main pane, and remembers how it is scrolled. `null` if there is none with more to show. */
export function findPane() {
  const candidates = STEPS.flatMap((x) => STEPS.flatMap((y) => elementsAt(document, x * innerWidth, y * innerHeight)));
  const panes = [...new Set(candidates)].flatMap(scrollerOf).sort((one, other) => areaOf(other) - areaOf(one));
  const [pane] = panes.filter((it) => areaOf(it) >= SMALLEST_SHARE * innerWidth * innerHeight);
  if (!pane) return null;
  Object.assign(globalThis, { beforeStretch: { pane, top: pane.scrollTop, height: innerHeight } });
  return measures(pane);
}

/** Once the window is no longer `height` high, and the page has answered that. @param {number} height */
export async function measureAfterResize(height) {
  await drawnWhen(() => innerHeight !== height);
  return measures(before().pane);
}

export async function scrollBack() {
  const { pane, top, height } = before();
  await drawnWhen(() => innerHeight === height);
  pane.scrollTo({ top, behavior: "instant" });
}

/** @returns {Before} */
function before() {
  return Reflect.get(globalThis, "beforeStretch");
}

/** @param {Element} pane */
function measures(pane) {
  const pageScrolls = hiddenIn(document.scrollingElement ?? document.documentElement) > innerHeight / 10;
  return { hidden: hiddenIn(pane), height: innerHeight, width: innerWidth, pageScrolls };
}

/** @param {() => boolean} isResized */
async function drawnWhen(isResized) {
  const end = performance.now() + RESIZE_TIMEOUT_MS;
  while (!isResized() && performance.now() < end) await nextFrameOrGiveUp();
  // One for the page's resize handlers, and one for what they ask to draw.
  await nextFrameOrGiveUp();
  await nextFrameOrGiveUp();
}

/** @param {Document | ShadowRoot} root @param {number} x @param {number} y @returns {Element[]} */
function elementsAt(root, x, y) {
  const own = root.elementsFromPoint(x, y).filter((element) => element.getRootNode() === root);
  return own.flatMap((element) => [element, ...(element.shadowRoot ? elementsAt(element.shadowRoot, x, y) : [])]);
}

/** @param {Element} element @returns {Element[]} */
function scrollerOf(element) {
  const framed = element instanceof HTMLIFrameElement ? element.contentDocument?.scrollingElement : undefined;
  const isPage = element === document.documentElement || element === document.scrollingElement;
  const scroller = framed ?? (!isPage && /auto|scroll/.test(getComputedStyle(element).overflowY) ? element : undefined);
  return scroller && hiddenIn(scroller) > 1 ? [scroller] : [];
}

/** @param {Element} element */
function hiddenIn(element) {
  return element.scrollHeight - element.clientHeight;
}

/** @param {Element} element */
function areaOf(element) {
  return element.clientWidth * element.clientHeight;
}
