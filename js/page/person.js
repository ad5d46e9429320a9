// Reports that a key or a button was pressed, but never which. What the script has not pressed, a person has.

const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];
const EDITING_KEYS = ["v", "x", "y", "z", "Enter", "Backspace", "Delete"];

/** @param {string} binding */
export function reportPresses(binding) {
  // A tab that is set up again runs this twice.
  const mark = Symbol.for(binding);
  if (mark in globalThis) return;
  Reflect.set(globalThis, mark, true);
  /** @param {Event} event */
  function report(event) {
    if (event.isTrusted) Reflect.get(globalThis, binding)?.(event instanceof KeyboardEvent ? kindOf(event) : "button");
  }
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, report, { capture: true, passive: true });
}

/** A shortcut is most often the way out of the tab. @param {KeyboardEvent} event */
function kindOf({ key, ctrlKey, altKey, metaKey }) {
  const isChord = (ctrlKey || altKey || metaKey) && !EDITING_KEYS.includes(key);
  return isChord || MODIFIERS.includes(key) ? "shortcut" : "key";
}
