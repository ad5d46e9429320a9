// Keeps a document's secret fields blank while it is pictured for a trace or a video, in the isolated world.
//
// A field is covered by an animation that has already ended. That changes no node or attribute, so neither the page's
// observers nor ours hear of it, and the cover stays on its field however the page moves.

import { drawnOrGiveUp, runAfter } from "./actions/clock.js";
import { isCodeBox } from "./aria/private.js";
import { isSecretField } from "./aria/secrets.js";
import { shadowRootsIn } from "./shadow-roots.js";

const FIELDS = "input, textarea";
const COVER = {
  color: "transparent",
  backgroundColor: "rgb(136, 136, 136)",
  backgroundImage: "none",
  filter: "contrast(0)",
};
const INVISIBLE = { transition: "none", filter: "opacity(0)" };
const SEEN_ATTRIBUTES = ["type", "value", "name", "id", "autocomplete", "placeholder", "aria-label"];
/** Nothing tells of a shadow root that is attached late, or of a value that a script has set. */
const SWEEP_INTERVAL_MS = 200;
const DRAW_TIMEOUT_MS = 150;

/** Each with what takes its cover off. @type {Map<Element, () => void>} */
const covers = new Map();
/** Those that have been given a stored secret, whatever they look like. @type {Set<Element>} */
const filledFields = new Set();
/** @type {Set<number>} */
const holders = new Set();
/** @type {AbortController | undefined} */
let watching;

/**
 * Covers the fields, and any that come later, until `release(holder)`. Gives the size of the viewport.
 * @param {number} holder
 * @param {boolean} isFrame The browser waits for a frame to draw only if it is the main one.
 */
export async function hold(holder, isFrame) {
  holders.add(holder);
  watching ??= watchForFields();
  sweep();
  if (isFrame && covers.size > 0) await drawnOrGiveUp(DRAW_TIMEOUT_MS);
  return [innerWidth, innerHeight];
}

/** @param {number} holder */
export function release(holder) {
  holders.delete(holder);
  if (holders.size > 0) return;
  watching?.abort();
  watching = undefined;
  for (const uncover of covers.values()) uncover();
  covers.clear();
}

/** The fields that get input from now until `endSecret()` are getting a stored secret. */
export function beginSecret() {
  addEventListener("beforeinput", noteFilled, true);
  addEventListener("input", noteFilled, true);
}

export function endSecret() {
  removeEventListener("beforeinput", noteFilled, true);
  removeEventListener("input", noteFilled, true);
}

/** @param {Event} event */
function noteFilled(event) {
  const [field] = event.composedPath();
  if (!(field instanceof Element)) return;
  filledFields.add(field);
  if (watching) cover(field);
}

function watchForFields() {
  const watch = new AbortController();
  const observer = new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes) {
      if (type === "attributes" && target instanceof Element) coverIfSecret(target);
      for (const node of addedNodes) if (node instanceof Element) coverWithin(node);
    }
  });
  observer.observe(document, { subtree: true, childList: true, attributeFilter: SEEN_ATTRIBUTES });
  const onUse = (/** @type {Event} */ event) => coverIfSecret(/** @type {Element} */ (event.composedPath()[0]));
  for (const type of ["focusin", "input"]) addEventListener(type, onUse, { capture: true, signal: watch.signal });
  watch.signal.addEventListener("abort", () => observer.disconnect());
  const sweepLater = () =>
    runAfter(SWEEP_INTERVAL_MS, () => {
      if (watch.signal.aborted) return;
      sweepLater();
      sweep();
    });
  sweepLater();
  return watch;
}

function sweep() {
  if (document.documentElement) coverWithin(document.documentElement);
  filledFields.forEach(cover);
}

/** @param {Element} element */
function coverWithin(element) {
  coverIfSecret(element);
  const own = element.shadowRoot ? [element.shadowRoot, ...shadowRootsIn(element.shadowRoot)] : [];
  for (const root of [element, ...own, ...shadowRootsIn(element)]) root.querySelectorAll(FIELDS).forEach(coverIfSecret);
}

/** @param {Element} field */
function coverIfSecret(field) {
  // The engine remembers a password that the page has since been asked to show.
  const { engine } = /** @type {any} */ (globalThis);
  if (covers.has(field) || isSecretField(field) || isCodeBox(field) || engine?.isSecretField(field)) cover(field);
}

/** @param {Element} field */
function cover(field) {
  if (!field.isConnected || (covers.has(field) && isCovered(field))) return;
  covers.get(field)?.();
  const animation = field.animate([COVER, COVER], { fill: "forwards" });
  animation.persist();
  covers.set(field, () => animation.cancel());
  if (isCovered(field)) return;
  // The page's important rules outrank an animation, as do the browser's for a field that it has filled in.
  animation.cancel();
  const { style } = /** @type {HTMLElement} */ (field);
  const undo = Object.entries(INVISIBLE).map(([name, value]) => {
    const [before, priority] = [style.getPropertyValue(name), style.getPropertyPriority(name)];
    style.setProperty(name, value, "important");
    return () => style.setProperty(name, before, priority);
  });
  covers.set(field, () => undo.reverse().forEach((step) => step()));
}

/** @param {Element} field */
function isCovered(field) {
  const { filter, backgroundColor, backgroundClip } = getComputedStyle(field);
  const isFlat = filter === COVER.filter && backgroundColor === COVER.backgroundColor && backgroundClip !== "text";
  return isFlat || filter === INVISIBLE.filter;
}
