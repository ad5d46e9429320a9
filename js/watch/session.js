// One entry of the list, from when it is opened to past its end: its status, its controls and the member that is shown.

import { showStatus, showSubject } from "./bar.js";
import { rowsDone, showBatch } from "./batch.js";
import { connection, control, nameOf, placeOf } from "./directory.js";
import { byId, lastPart, setText } from "./dom.js";
import { memberToShow, showMembers } from "./members.js";
import { readJournal } from "./server.js";
import { addEntry, showEntries } from "./timeline.js";
import { showUnderway } from "./underway.js";
import { AT_REST, Visit } from "./visit.js";

/** @import { Tone } from "./bar.js" */
/** @import { Session } from "./directory.js" */
/** @import { Answer } from "./protocol.d.ts" */

export class SessionView {
  /** @type {Visit | undefined} */
  #visit;
  /** The member that the person has chosen, or has taken over. @type {number | undefined} */
  #picked;
  #hasShownEnd = false;
  #session;
  #signal;

  /** @param {Session} session @param {AbortSignal} signal Aborts when the page moves on. */
  constructor(session, signal) {
    this.#session = session;
    this.#signal = signal;
    const id = (this.id = session.summary.id);
    const onClick = (/** @type {string} */ id, /** @type {() => void} */ act) =>
      byId(id).addEventListener("click", act, { signal });
    onClick("pause", () => control(id, { type: session.summary.isPaused ? "resume" : "pause" }));
    onClick("stop", () => control(id, { type: "stop" }));
    onClick("take-over", () => this.#visit?.send({ type: this.#hasControl ? "handBack" : "takeOver" }));
    signal.addEventListener("abort", () => {
      this.#visit?.close();
      for (const part of ["controls", "stage", "to-journal"]) byId(part).hidden = true;
      Object.assign(byId("timeline"), { hidden: false, ariaBusy: null });
      byId("session").classList.add("ended");
      showBatch(undefined);
      showMembers(undefined);
      showUnderway([], false);
    });
  }

  /** Whether the page may move on. A batch's failures stay, to be read. */
  get isOver() {
    return this.#session.hasEnded && this.#session.failures.size === 0;
  }

  get #state() {
    return this.#visit?.state ?? AT_REST;
  }

  get #hasControl() {
    return this.#state.control === "thisView";
  }

  /**
   * An answer during a take-over must not overtake the person's last keys. Says whether it has been sent.
   * @param {string} session
   * @param {Answer} answer
   */
  answer(session, answer) {
    const followsInput = session === this.id && this.#hasControl;
    if (followsInput) this.#visit?.send(answer);
    return followsInput;
  }

  update() {
    if (this.#signal.aborted) return;
    const { summary, hasEnded } = this.#session;
    const isLive = !hasEnded && connection === "connected";
    if (isLive) this.#followMember();
    if (hasEnded && !this.#hasShownEnd && !this.#visit?.isOpen) void this.#showEnd();
    const isHere = new URLSearchParams(location.hash.slice(1)).get("session") === this.id;
    if (isHere && location.hash !== placeOf(summary)) history.replaceState(null, "", placeOf(summary));

    const { task, name, folder, browser, batch, journal, isHeld } = summary;
    showSubject(nameOf(summary), [task && name, lastPart(folder), `${browser} browser`], folder);
    showStatus(...this.#status());
    this.#showControls(isLive);
    byId("stage").hidden = !isLive;
    byId("session").classList.toggle("ended", !isLive || !this.#visit?.isOpen);
    byId("timeline").ariaBusy = String(!hasEnded && !this.#visit?.hasEntries);
    byId("timeline").hidden = hasEnded && batch !== null;
    Object.assign(byId("to-journal"), {
      hidden: !hasEnded || !journal,
      href: `#journal=${encodeURIComponent(journal ?? "")}`,
    });
    showBatch(this.#session, isLive && !isHeld && !batch?.isStopped && summary.questions.length === 0);
    showMembers(isLive ? summary : undefined, this.#visit?.member, (id) => ((this.#picked = id), this.update()));
    showUnderway(this.#state.calls, isHeld);
  }

  #followMember() {
    const { summary } = this.#session;
    const shown = this.#visit?.member;
    const member = memberToShow(summary, { picked: this.#picked ?? (this.#hasControl ? shown : undefined), shown });
    if (!member || (member.id === shown && !this.#visit?.mayBeRenewed)) return;
    this.#visit?.close();
    this.#visit = new Visit(this.id, member, () => this.update());
  }

  /** The view may have come too late, or be with a skill. And a session that was killed has told less than it wrote. */
  async #showEnd() {
    this.#hasShownEnd = true;
    const { journal, batch } = this.#session.summary;
    if (!journal || batch) return;
    const entries = await readJournal(journal, this.#signal, true);
    if (this.#signal.aborted) return;
    if (this.#visit?.hasEntries && this.#visit.journal === journal) entries.forEach(addEntry);
    else showEntries(entries);
  }

  /** @param {boolean} isLive */
  #showControls(isLive) {
    const { isPaused } = this.#session.summary;
    byId("controls").hidden = !isLive;
    setText(byId("pause"), isPaused ? "Resume" : "Pause");
    byId("pause").classList.toggle("primary", isPaused && !this.#hasControl);
    setText(byId("take-over"), this.#hasControl ? "Hand back" : "Take over");
    byId("take-over").classList.toggle("primary", this.#hasControl);
    byId("take-over", HTMLButtonElement).disabled = !this.#state.shown && !this.#hasControl;
  }

  /** @returns {[string, Tone]} */
  #status() {
    const { batch, questions, isHeld, members } = this.#session.summary;
    const { control, isKnown, isRunning, isBusy } = this.#state;
    if (this.#session.hasEnded) {
      return [batch?.isStopped ? "Stopped" : batch && rowsDone(batch) === batch.total ? "Finished" : "Ended", "quiet"];
    }
    if (connection !== "connected") return ["Disconnected", "attention"];
    if (control === "thisView") return ["You have control", "yours"];
    if (questions.length > 0) return ["Waiting for you", "attention"];
    if (control === "otherView") return ["Another view has control", "attention"];
    if (batch?.isStopped) return ["Stopping", "attention"];
    if (isHeld) return ["Paused", "attention"];
    const isOtherBusy = members.some((it) => it.isBusy && (it.id !== this.#visit?.member || isKnown === false));
    if (batch || isRunning || isOtherBusy) return ["Running", "busy"];
    return isBusy ? ["Still acting", "busy"] : ["Idle", "quiet"];
  }
}
