// Watches a drag for `ops/src/page/drag.rs`: when the page is ready for the next move, and whether anything came of it.

import { kindOfItem, parentOrHost, tagOf, unclobbered } from "../dom.js";
import { EVERY_MUTATION } from "./activity.js";
import { isAnimating, countPageTimers, dueTimersRun, nextFrameOrGiveUp, pauseFor, runAfter } from "./clock.js";
import { borderBoxOf, centerOf, holdsPoint, layoutChainOf, pointAtPosition, shadowRootsAround } from "./geometry.js";
import { SHORT_TIMER_MS } from "./timers.js";

/** @import { Engine, Point } from "../protocol.d.ts" */
/**
 * @typedef {{ element: Element, position?: Point, state: string }} DragEnd
 * @typedef {object} Drag
 * @property {DragEnd} [source]
 * @property {DragEnd} [destination]
 * @property {Map<Element, string>} kindsBefore Of the first element and those around it, before the press gave any a class.
 * @property {AbortController} watching
 * @property {WeakSet<Node>} touched What the page has added or restyled since the press.
 * @property {number} changedAt
 * @property {number} timersBefore
 * @property {boolean} [isPressed] Until the button comes up, which it does even if the drag is given up.
 * @property {boolean} isHandled The page has taken a native drop, or a control's value has changed.
 * @property {Point} [aim] Where the pointer was last sent, and where on the page the destination was then.
 * @property {Point} [place]
 */

/** How far the first moves go, in pixels. The browser starts a drag after 4, and libraries after as many as 15. */
const PULLS = [6, 12, 18];
/** Longer than the interval at which libraries look what is under the pointer. */
const DRAG_REST_MS = 110;
const LONGEST_REST_MS = 700;
/** The driver may have gone. */
const DRAG_LIFE_MS = 60_000;

/** @type {Drag | undefined} */
let watchedDrag;

/**
 * @param {Element} element
 * @param {{ isSource: boolean, position?: Point }} end
 */
export function watchDrag(element, { isSource, position }) {
  if (isSource) stopWatchingDrag();
  const drag = (watchedDrag ??= startWatchingDrag(element));
  if (isSource) drag.source = { element, position, state: stateOfSource(element) };
  else if (drag.destination?.element !== element)
    drag.destination = { element, position, state: contentStateOf(element) };
}

/** @param {Element} element @returns {Drag} */
function startWatchingDrag(element) {
  const watching = new AbortController();
  /** @type {Drag} */
  const drag = {
    watching,
    kindsBefore: new Map(layoutChainOf(element).map((outer) => [outer, kindOfItem(outer)])),
    touched: new WeakSet(),
    changedAt: -Infinity,
    timersBefore: countPageTimers(),
    isHandled: false,
  };
  const observer = new MutationObserver((records) => {
    drag.changedAt = performance.now();
    for (const { type, target, addedNodes } of records) {
      for (const node of type === "attributes" ? [target] : addedNodes) drag.touched.add(node);
    }
  });
  for (const root of [document, ...shadowRootsAround(layoutChainOf(element))]) observer.observe(root, EVERY_MUTATION);
  watching.signal.onabort = () => observer.disconnect();
  for (const type of ["drop", "input"]) {
    addEventListener(type, () => (drag.isHandled = true), { capture: true, signal: watching.signal });
  }
  for (const type of ["pointerdown", "pointermove", "pointerup", "dragend"]) {
    const note = (/** @type {Event} */ event) =>
      (drag.isPressed = Reflect.get(event, "buttons") > 0 && type !== "dragend");
    addEventListener(type, note, { capture: true, signal: watching.signal });
  }
  runAfter(DRAG_LIFE_MS, () => watchedDrag === drag && stopWatchingDrag());
  return drag;
}

function stopWatchingDrag() {
  watchedDrag?.watching.abort();
  watchedDrag = undefined;
}

/** @type {Engine["holdPress"]} */
export async function holdPress() {
  const { source, destination, timersBefore } = watchedDrag ?? {};
  if (!source) return [];
  // Some lists lift an item only after a long press, and take an earlier move for scrolling.
  if (countPageTimers() !== timersBefore) await pauseFor(SHORT_TIMER_MS).then(dueTimersRun);
  const from = pointOfEnd(source);
  const to = destination ? pointOfEnd(destination) : { x: from.x + 100, y: from.y + 100 };
  const distance = Math.hypot(to.x - from.x, to.y - from.y);
  const pulls = PULLS.filter((pull) => pull < distance).map((pull) => ({
    x: ((to.x - from.x) * pull) / distance,
    y: ((to.y - from.y) * pull) / distance,
  }));
  const box = destination && borderBoxOf(destination.element);
  if (!box || holdsPoint(box, from) || !areItemsOfAKind(source.element, destination.element)) return pulls;
  // A neighbour in a list would make way before it is aimed at, and the aim would then undo the move.
  return pulls.filter(({ x, y }, index) => index === 0 || !holdsPoint(box, { x: from.x + x, y: from.y + y }));
}

/** @type {Engine["restDrag"]} */
export async function restDrag() {
  const drag = watchedDrag;
  if (!drag) return false;
  const start = performance.now();
  const isFollowed = () => drag.changedAt > -Infinity || countPageTimers() !== drag.timersBefore;
  const isAtRest = () => performance.now() - Math.max(start, drag.changedAt) > DRAG_REST_MS && !isAnimating();
  do {
    await nextFrameOrGiveUp();
    await dueTimersRun();
  } while (isFollowed() && !isAtRest() && performance.now() - start < LONGEST_REST_MS);
  return isFollowed();
}

/**
 * Pages put what is being dragged under the pointer, and may make all else ignore the pointer meanwhile.
 * @param {Element} receiver
 * @param {Element[]} path
 */
export function isCoveredByDrag(receiver, path) {
  const drag = watchedDrag;
  if (!drag?.destination || !drag.isPressed || !layoutChainOf(drag.destination.element).includes(receiver))
    return false;
  const own = layoutChainOf(receiver);
  const covers = path.filter((element) => !own.includes(element));
  return getComputedStyle(receiver).pointerEvents === "none" || covers.some((cover) => drag.touched.has(cover));
}

/** @param {Point} point */
export function noteDragAim(point) {
  if (watchedDrag?.destination)
    Object.assign(watchedDrag, { aim: point, place: placeOnPage(watchedDrag.destination.element) });
}

/** @type {Engine["hasDestinationLeft"]} */
export async function hasDestinationLeft() {
  if (watchedDrag && watchedDrag.changedAt > -Infinity) await restDrag();
  const { source, destination, aim, place } = watchedDrag ?? {};
  if (!destination || !aim || !place || !unclobbered(destination.element).isConnected) return false;
  const box = borderBoxOf(destination.element);
  if (holdsPoint(box, aim) || box.width === 0) return false;
  // An item of a sortable list makes way for the dragged one, whose place is where that item was.
  const now = placeOnPage(destination.element);
  const shift = Math.hypot(now.x - place.x, now.y - place.y);
  return !source || shift < 1 || !areItemsOfAKind(source.element, destination.element);
}

/** @type {Engine["endDrag"]} */
export async function endDrag() {
  const drag = watchedDrag;
  if (!drag) return false;
  // Many libraries report the drop once the item has glided to its place.
  if (drag.changedAt > -Infinity || !drag.isHandled) await restDrag();
  if (watchedDrag === drag) stopWatchingDrag();
  const { source, destination, isHandled } = drag;
  const isSourceSame = !source || source.state === stateOfSource(source.element);
  return !isHandled && isSourceSame && (!destination || destination.state === contentStateOf(destination.element));
}

/**
 * The source may be an item's handle, and the destination an item's text.
 * @param {Element} source
 * @param {Element} destination
 */
function areItemsOfAKind(source, destination) {
  const [from, to] = [layoutChainOf(source), layoutChainOf(destination)];
  const [sources, destinations] = [from.filter((it) => !to.includes(it)), to.filter((it) => !from.includes(it))];
  /** @type {(one: Element, other: Element) => boolean} */
  const areAlike = (one, other) =>
    kindOfItem(one) === kindOfItem(other) ||
    // With no class, a plain `div` tells nothing.
    (watchedDrag?.kindsBefore.get(one) === kindOfItem(other) && (tagOf(other) !== "div" || isAmongAlike(other)));
  return sources.some((one) => destinations.some((other) => areAlike(one, other)));
}

/** Whether it has a class, or a neighbour of its own kind. @param {Element} element */
function isAmongAlike(element) {
  const { classList, previousElementSibling, nextElementSibling } = unclobbered(element);
  const neighbours = [previousElementSibling, nextElementSibling];
  return classList.length > 0 || neighbours.some((it) => it && kindOfItem(it) === kindOfItem(element));
}

/** @param {DragEnd} end */
function pointOfEnd({ element, position }) {
  return position ? pointAtPosition(element, position) : centerOf(borderBoxOf(element));
}

/** Where the element is, however the page is scrolled. @param {Element} element */
function placeOnPage(element) {
  let { x, y } = borderBoxOf(element);
  for (const { scrollLeft, scrollTop } of layoutChainOf(element).slice(1).map(unclobbered))
    [x, y] = [x + scrollLeft, y + scrollTop];
  return { x: Math.round(x), y: Math.round(y) };
}

/** @param {Element} element */
function stateOfSource(element) {
  const { width, height } = borderBoxOf(element);
  const parent = parentOrHost(element);
  return JSON.stringify([
    placeOnPage(element),
    Math.round(width),
    Math.round(height),
    parent?.childElementCount,
    contentStateOf(element),
  ]);
}

/** @param {Element} element */
function contentStateOf(element) {
  const { isConnected, childElementCount, textContent } = unclobbered(element);
  return `${isConnected} ${childElementCount} ${textContent}`;
}
