// A person picks an element in the picture, and adds a few words for the agent.

import { byId, fill, make, setText } from "./dom.js";
import { pointInTab } from "./stage.js";

/** @import { Aim, Outline, Pointed, PointingStep, State } from "./protocol.d.ts" */

const [picture, words] = [byId("picture"), byId("words", HTMLInputElement)];

export class Pointing {
  #isOn = false;
  /** @type {Aim | undefined} */
  #picked;
  /** Where the pointer has gone since the tab was last asked. One question is open at a time. @type {Aim | undefined} */
  #nextHover;
  #isAsking = false;
  /** @type {string | null} */
  #tab = null;
  #send;

  /** @param {AbortSignal} signal @param {boolean} isOffered @param {(step: PointingStep) => void} send */
  constructor(signal, isOffered, send) {
    this.#send = send;
    byId("point").hidden = !isOffered;
    const on = (
      /** @type {EventTarget} */ target,
      /** @type {string} */ name,
      /** @type {(event: any) => void} */ listener,
    ) => target.addEventListener(name, listener, { signal });
    const aimOf = (/** @type {MouseEvent} */ event) => ({ ...pointInTab(event), wider: 0 });
    on(byId("point"), "click", () => this.#turn(!this.#isOn));
    on(window, "keydown", ({ key }) => key === "Escape" && this.#isOn && this.#turn(false));
    on(picture, "mousemove", (event) => this.#isOn && !this.#picked && this.#hover(aimOf(event)));
    on(picture, "click", (event) => this.#isOn && this.#pick(aimOf(event)));
    on(
      byId("wider"),
      "click",
      () => this.#picked && this.#pick({ ...this.#picked, wider: Math.min(this.#picked.wider + 1, 99) }),
    );
    on(byId("message"), "submit", (event) => {
      event.preventDefault();
      this.#allowSending(false);
      send({ send: words.value.toWellFormed() });
    });
  }

  /** @param {State} state */
  follow({ shown, messages }) {
    // What has been picked stays picked when the script goes to another tab.
    if (!shown || (shown !== this.#tab && !this.#picked)) this.#turn(this.#isOn && shown !== null);
    else if (shown !== this.#tab) showOutline(null);
    this.#tab = shown;
    byId("unsent").hidden = messages === 0;
    setText(
      byId("unsent"),
      `${messages === 1 ? "Your message goes" : `Your ${messages} messages go`} to the agent with the next reply.`,
    );
  }

  /** @param {Pointed} reply */
  hear({ step, element, problem }) {
    if (step === "hover") {
      this.#isAsking = false;
      if (!this.#isOn || this.#picked) return;
      showOutline(element);
      if (this.#nextHover) this.#hover(this.#nextHover);
    } else if (step === "send" && !problem) {
      words.value = "";
      this.#turn(false);
    } else if (this.#isOn) {
      if (step === "pick") showOutline(element);
      if (element) fill(byId("pointed"), make("b", "", element.kind), ` ${element.name}`);
      else fill(byId("pointed"), `That did not work: ${problem}`);
      this.#allowSending(element !== null || step === "send");
    }
  }

  /** @param {boolean} isOn */
  #turn(isOn) {
    if (!isOn && byId("message").contains(document.activeElement)) byId("point").focus();
    [this.#isOn, this.#picked, this.#nextHover] = [isOn, undefined, undefined];
    byId("point").ariaPressed = String(isOn);
    byId("stage").classList.toggle("pointing", isOn);
    byId("message").hidden = !isOn;
    setText(byId("pointed"), "Click an element in the picture. The page does not get the click.");
    showOutline(null);
    this.#allowSending(false);
  }

  /** @param {Aim} aim */
  #hover(aim) {
    this.#nextHover = this.#isAsking ? aim : undefined;
    if (!this.#isAsking) this.#send({ hover: aim });
    this.#isAsking = true;
  }

  /** @param {Aim} aim */
  #pick(aim) {
    this.#picked = aim;
    this.#send({ pick: aim });
    // The session takes what is sent next after this, so nobody need wait for its answer.
    this.#allowSending(true);
    words.focus();
  }

  /** @param {boolean} isAllowed */
  #allowSending(isAllowed) {
    for (const id of ["send", "wider"]) byId(id, HTMLButtonElement).disabled = !isAllowed;
  }
}

/** @param {Outline | null} element */
function showOutline(element) {
  byId("outline").hidden = !element;
  if (!element) return;
  for (const [name, length] of Object.entries(element.area))
    byId("outline").style.setProperty(`--area-${name}`, String(length));
}
