// How the recorder hears a person, and tells the driver. `Report` in ops/src/record/page.rs reads these messages.

import { unclobbered } from "../dom.js";

/**
 * What a step acts on, and when the step began.
 * @typedef {{ locator?: string, label?: string, marks: string[], element: string, hovers: string[], at: number }} Subject
 */

const listening = new AbortController();
/** @type {(() => void)[]} */
const listenerAdders = [];

// `document.open()` removes every listener. Adding one that is still there does nothing.
new MutationObserver(() => listenerAdders.forEach((add) => add())).observe(document, { childList: true });

/**
 * Hears the events that the browser itself made, before the page does.
 * @template {keyof WindowEventMap} Type
 * @param {Type} type
 * @param {(event: WindowEventMap[Type], target: Element) => void} hear
 * @param {(target: Element) => void} [hearScripted] For those that a script made.
 */
export function listen(type, hear, hearScripted) {
  const listener = (/** @type {WindowEventMap[Type]} */ event) => {
    const target =
      event.composedPath().find((node) => node instanceof Element) ?? unclobbered(document).documentElement;
    if (event.isTrusted) hear(event, target);
    else hearScripted?.(target);
  };
  const add = () => addEventListener(type, listener, { capture: true, passive: true, signal: listening.signal });
  listenerAdders.push(add);
  add();
}

export function stopListening() {
  listening.abort();
}

export function isListening() {
  return !listening.signal.aborted;
}

/** @param {unknown} message */
export function send(message) {
  const wellFormed = (/** @type {string} */ _, /** @type {unknown} */ value) =>
    typeof value === "string" ? value.toWellFormed() : value;
  if (isListening()) Reflect.get(globalThis, "tabshellReport")(JSON.stringify(message, wellFormed));
}

/**
 * @param {Subject | null} subject `null` for the page as a whole.
 * @param {unknown} action
 */
export function sendStep(subject, action, at = subject?.at ?? performance.now()) {
  send({ step: { subject, action, age: performance.now() - at } });
}

/** Says what the person did that no step stands for. @param {string} what */
export function sendOmission(what) {
  send({ omission: what });
}
