// Keeps input that was meant for one document from reaching the one that has just replaced it.

const BEGINNINGS = ["pointerdown", "touchstart", "keydown", "beforeinput", "drop"];
const OTHERS = ["pointerup", "pointermove", "mousedown", "mouseup", "mousemove", "touchend", "keypress", "keyup"];
const CLICKS = ["click", "auxclick", "dblclick", "contextmenu"];

/** Swallows input until `globalThis.lower()`, which says whether an action was lost. */
export function raise() {
  // A frame's first page may keep the window of the empty one before it, and nobody would lower a second shield.
  if ("lower" in globalThis) return;
  const raised = new AbortController();
  let hasCaught = false;
  /** @param {Event} event */
  const swallow = (event) => {
    if (!event.isTrusted) return;
    hasCaught ||= BEGINNINGS.includes(event.type);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of [...BEGINNINGS, ...OTHERS, ...CLICKS]) {
    addEventListener(type, swallow, { capture: true, passive: false, signal: raised.signal });
  }
  const lower = () => {
    raised.abort();
    return hasCaught;
  };
  Object.assign(globalThis, { lower });
}
