// Listeners run in the order they were added. These are added to a new document before its own scripts can add any,
// and keep that place for the guard, which comes with the engine.

import { watchPrinting } from "./printing.js";

export const PRESS_EVENTS = ["pointerdown", "mousedown", "touchstart"];
const FOLLOWING_EVENTS = ["pointerup", "mouseup", "touchend", "click", "auxclick", "dblclick", "contextmenu"];

/** @param {(event: Event) => void} listener */
export function listenToPresses(listener) {
  for (const type of [...PRESS_EVENTS, ...FOLLOWING_EVENTS]) {
    // A listener that could cancel `touchstart` would make scrolling wait for the page.
    addEventListener(type, listener, { capture: true, passive: type === "touchstart" });
  }
}

export function keepPlaceForGuard() {
  watchPrinting();
  listenToPresses((event) => Reflect.get(globalThis, Symbol.for("guard"))?.(event));
}
