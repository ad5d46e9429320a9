// Passes a person's mouse, touches and keys on to the tab, while they have control.

import { byId } from "./dom.js";
import { pointInTab, viewport } from "./stage.js";

/** @import { Input, Keystroke, Pointer } from "./protocol.d.ts" */

/**
 * @typedef {<Name extends keyof HTMLElementEventMap>(
 *   target: EventTarget, name: Name, listener: (event: HTMLElementEventMap[Name]) => void) => void} On
 */

const BUTTONS = ["left", "middle", "right", "back", "forward"];
const PIXELS_A_LINE = 40;
/** Keys whose text, if any, the browser puts into the field by itself. */
const COMPOSING_KEYS = ["Dead", "Process", "Unidentified"];

const [picture, keys] = [byId("picture"), byId("keys", HTMLTextAreaElement)];

/** The copies that the tab has yet to answer. */
let pendingCopies = 0;
/** Whether the browser has kept the last copy from the person's clipboard. */
let isCopyUnwritten = false;

/** @param {AbortSignal} signal @param {(input: Input) => void} send @param {() => void} pasteCopied */
export function forwardInput(signal, send, pasteCopied) {
  /** @type {On} */
  const on = (target, name, listener) => {
    const isForTab = () => !keys.hidden && !byId("stage").classList.contains("pointing");
    target.addEventListener(name, (/** @type {any} */ event) => isForTab() && listener(event), {
      signal,
      passive: false,
    });
  };
  [pendingCopies, isCopyUnwritten] = [0, false];
  on(window, "blur", () => (isCopyUnwritten = false));
  on(keys, "paste", (event) => {
    event.preventDefault();
    if (pendingCopies > 0 || isCopyUnwritten) pasteCopied();
    else send({ paste: event.clipboardData?.getData("text/plain").toWellFormed() ?? "" });
  });
  forwardMouse(on, send);
  forwardKeyboard(on, send);
  for (const move of /** @type {const} */ (["back", "forward", "reload"])) on(byId(move), "click", () => send(move));
}

/** Puts what the person has copied in the tab on their own clipboard. @param {string | null} text */
export function takeCopy(text) {
  pendingCopies = Math.max(0, pendingCopies - 1);
  if (text === null) return;
  // Unlike `navigator.clipboard`, this asks for no permission and is done before the next key.
  document.oncopy = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  isCopyUnwritten = !document.execCommand("copy");
  document.oncopy = null;
}

/** @param {On} on @param {(input: Input) => void} send */
function forwardMouse(on, send) {
  const pressed = new Set();
  /** @type {Pointer | undefined} */
  let touched;
  const withButton = (/** @type {MouseEvent} */ event) => ({
    ...pointerOf(event, modifiersOf(event)),
    button: BUTTONS[event.button],
    clicks: Math.min(event.detail, 3),
  });

  on(picture, "mousedown", (event) => {
    event.preventDefault();
    keys.focus({ preventScroll: true });
    pressed.add(event.button);
    send({ down: withButton(event) });
  });
  on(window, "mouseup", (event) => {
    if (!pressed.delete(event.button)) return;
    // The back button would otherwise leave the view.
    event.preventDefault();
    send({ up: withButton(event) });
  });
  on(window, "mousemove", (event) => {
    if (event.target === picture || pressed.size > 0) send({ move: pointerOf(event, modifiersOf(event)) });
  });
  on(picture, "contextmenu", (event) => event.preventDefault());
  on(picture, "wheel", (event) => {
    // That zooms the picture.
    if (event.ctrlKey) return;
    event.preventDefault();
    const unit = [1, PIXELS_A_LINE, viewport.height][event.deltaMode];
    send({
      wheel: { at: pointerOf(event, modifiersOf(event)), by: { x: event.deltaX * unit, y: event.deltaY * unit } },
    });
  });
  // A tap arrives as a click. A finger that moves scrolls, and two are left to zoom the view.
  on(picture, "touchstart", ({ touches }) => (touched = pointerOf(touches[0], 0)));
  on(picture, "touchmove", (event) => {
    if (event.touches.length > 1) return;
    event.preventDefault();
    const at = pointerOf(event.touches[0], 0);
    if (touched) send({ wheel: { at, by: { x: touched.x - at.x, y: touched.y - at.y } } });
    touched = at;
  });
}

/** @param {On} on @param {(input: Input) => void} send */
function forwardKeyboard(on, send) {
  /** By their codes. @type {Map<string, Keystroke>} */
  const down = new Map();
  let lastKey = "";
  const sendText = () => {
    if (keys.value) send({ text: keys.value });
    keys.value = "";
  };

  on(keys, "keydown", (event) => {
    const isWayOut = event.key === "Escape" && lastKey === "Escape";
    lastKey = isWayOut ? "" : event.key;
    if (isWayOut) return byId("take-over").focus();
    const command = clipboardCommandOf(event);
    if (event.isComposing || COMPOSING_KEYS.includes(event.key) || command === "paste") return;
    event.preventDefault();
    const stroke = keystrokeOf(event);
    down.set(event.code, stroke);
    if (command) pendingCopies++;
    send(command === "copy" ? { copy: stroke } : command === "cut" ? { cut: stroke } : { keyDown: stroke });
  });
  on(keys, "keyup", (event) => down.delete(event.code) && send({ keyUp: keystrokeOf(event) }));
  on(keys, "input", (event) => /** @type {InputEvent} */ (event).isComposing || sendText());
  on(keys, "compositionend", sendText);
  on(picture, "mousedown", () => (lastKey = ""));
  on(keys, "blur", () => {
    down.forEach((stroke) => send({ keyUp: { ...stroke, modifiers: 0 } }));
    down.clear();
  });
}

/** @param {MouseEvent | Touch} event @param {number} modifiers @returns {Pointer} */
function pointerOf(event, modifiers) {
  return { ...pointInTab(event), modifiers };
}

/** @param {KeyboardEvent} event @returns {Keystroke} */
function keystrokeOf(event) {
  const { key, code, keyCode, location } = event;
  // Windows reports AltGr as Control and Alt, with which a page would take the character for a shortcut.
  const isThirdLevel = event.getModifierState("AltGraph");
  const isShortcut = (event.ctrlKey || event.metaKey) && !isThirdLevel;
  const text = key === "Enter" ? "\r" : [...key].length === 1 ? key : undefined;
  const modifiers = isThirdLevel ? modifiersOf({ shiftKey: event.shiftKey }) : modifiersOf(event);
  return { key, code, keyCode, location, modifiers, text: isShortcut ? undefined : text };
}

/** @param {Partial<Pick<MouseEvent, "altKey" | "ctrlKey" | "metaKey" | "shiftKey">>} event */
function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }) {
  return [altKey, ctrlKey, metaKey, shiftKey].reduce((bits, isDown, place) => bits | (isDown ? 1 << place : 0), 0);
}

/** @param {KeyboardEvent} event */
function clipboardCommandOf({ key, code, ctrlKey, metaKey, shiftKey, altKey }) {
  if (key === "Insert") return shiftKey ? "paste" : ctrlKey ? "copy" : undefined;
  if (!(ctrlKey || metaKey) || altKey) return undefined;
  const letter = /^[a-z]$/i.test(key) ? key.toUpperCase() : code.replace("Key", "");
  return letter === "V" ? "paste" : shiftKey ? undefined : { C: "copy", X: "cut" }[letter];
}
