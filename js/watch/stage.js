// The session's tabs, and the picture of one of them.

import { byId, make, printable, refill, setText } from "./dom.js";

/** @import { Picture, Send, State, Tab } from "./protocol.d.ts" */

const picture = byId("picture", HTMLImageElement);

/** The size of the pictured viewport, in the pixels that input is given in. */
export const viewport = { width: 0, height: 0 };
/** @type {State | undefined} */
let shown;
/** @type {Picture | undefined} */
let latest;

/** @param {Picture} heard */
export function showPicture(heard) {
  latest = heard;
  Object.assign(viewport, { width: heard.width, height: heard.height });
  byId("frame").style.setProperty("--width", String(heard.width));
  byId("frame").style.setProperty("--ratio", String(heard.width / heard.height));
  picture.src = `data:image/jpeg;base64,${heard.jpeg}`;
  showScreen();
}

/** Where a point of the view is in the tab. @param {{ clientX: number, clientY: number }} event */
export function pointInTab({ clientX, clientY }) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  const [x, y] = [((clientX - left) / width) * viewport.width, ((clientY - top) / height) * viewport.height];
  // A picture that has just gone has no size.
  return Number.isFinite(x + y) ? { x, y } : { x: -1, y: -1 };
}

/** Another session's tabs have the same numbers. */
export function forgetPicture() {
  latest = undefined;
}

/** @param {State} state @param {Send} send */
export function showStage(state, send) {
  if (state === shown) return;
  const before = shown;
  shown = state;
  const [tab, hasControl] = [tabOf(state), state.control === "thisView"];
  showTabs(state, send);
  setText(byId("address"), tab?.url ?? "");
  byId("stage").classList.toggle("driven", hasControl);
  byId("keys").hidden = byId("way-out").hidden = byId("moves").hidden = !hasControl;
  byId("seal").hidden = state.sealed.length === 0 || hasControl;
  setText(byId("sealed"), state.sealed.join(", "));
  showScreen();
  showDialog(tab, hasControl, send);
  const target = (/** @type {State | undefined} */ at) =>
    at?.control === "thisView" && (tabOf(at)?.dialog?.id ?? "keys");
  if (hasControl && target(state) !== target(before)) focusTab(tab);
}

/** @param {State | undefined} state */
function tabOf(state) {
  return state?.tabs.find(({ id }) => id === state.shown);
}

/** @param {Tab | undefined} tab */
function focusTab(tab) {
  const answer = tab?.dialog?.type === "prompt" ? "dialog-text" : "dialog-dismiss";
  byId(tab?.dialog ? answer : "keys").focus();
}

function showScreen() {
  const tab = tabOf(shown);
  byId("frame").hidden = picture.hidden = !tab || tab.isCrashed || latest?.tab !== tab.id;
  byId("no-picture").hidden = !picture.hidden;
  const why = tab?.isCrashed ? "This tab's page has crashed." : "Waiting for the tab to draw…";
  setText(byId("no-picture"), tab ? why : shown?.isKnown === false ? "" : "The script has no tab open.");
}

/** @param {State} state @param {Send} send */
function showTabs({ tabs, shown: shownId, isFollowing }, send) {
  const buttons = tabs.map(({ id, title, url, dialog, isHandedOff }) => {
    const button = make("button", "", make("span", "number", id), make("span", "title", title || url || "New tab"));
    button.classList.toggle("attention", isHandedOff || dialog !== null);
    const isShown = id === shownId;
    Object.assign(button, { role: "tab", ariaSelected: String(isShown), tabIndex: isShown ? 0 : -1 });
    button.title = printable(`${title}\n${url}`.trim());
    button.dataset.key = id;
    button.addEventListener("click", () => send({ type: "show", tab: id }));
    return button;
  });
  refill(byId("tabs"), buttons);
  byId("strip").hidden = byId("toolbar").hidden = tabs.length === 0;
  byId("follow").hidden = isFollowing;
  byId("follow").onclick = () => send({ type: "show", tab: null });
}

/**
 * A dialog is the browser's own window, so no picture has it.
 * @param {Tab | undefined} tab
 * @param {boolean} hasControl
 * @param {Send} send
 */
function showDialog(tab, hasControl, send) {
  const [form, text] = [byId("dialog"), byId("dialog-text", HTMLInputElement)];
  form.hidden = !tab?.dialog;
  if (!tab?.dialog) return void (text.value = "");
  const { id, type, message, defaultValue } = tab.dialog;
  setText(byId("dialog-kind"), `The page's ${type} dialog${hasControl ? "" : ". Take over to answer it."}`);
  setText(byId("dialog-message"), message || (type === "beforeunload" ? "Leave this page?" : ""));
  byId("dialog-answers").hidden = !hasControl;
  text.hidden = !hasControl || type !== "prompt";
  text.placeholder = printable(defaultValue);
  /** @param {boolean} accept */
  const answer = (accept) => {
    send({ type: "answerDialog", tab: tab.id, id, accept, text: (accept && text.value) || undefined });
    return false;
  };
  form.onsubmit = () => answer(true);
  byId("dialog-dismiss").onclick = () => answer(false);
}

byId("tabs").addEventListener("keydown", (event) => {
  const buttons = [...byId("tabs").querySelectorAll("button")];
  const place = buttons.findIndex((button) => button === event.target);
  const next = { ArrowLeft: place - 1, ArrowRight: (place + 1) % buttons.length, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  buttons.at(next)?.focus();
  buttons.at(next)?.click();
});
