// The connection to the member that is shown: its tabs and pictures, its cells, and the person's input.

import { byId } from "./dom.js";
import { forwardInput, takeCopy } from "./input.js";
import { closePicker, showPicker } from "./picker.js";
import { Pointing } from "./pointing.js";
import { connect, readJournal } from "./server.js";
import { forgetPicture, showPicture, showStage } from "./stage.js";
import { addEntry, showEntries } from "./timeline.js";
import "./zoom.js";

/** @import { Entry, Input, Member, Message, Send, State } from "./protocol.d.ts" */

/** A member that has ended may still be listed for a moment. */
const RENEWAL_MS = 1500;

/** @type {State} */
export const AT_REST = {
  type: "state",
  isKnown: false,
  control: "script",
  isRunning: false,
  isBusy: false,
  calls: [],
  messages: 0,
  tabs: [],
  shown: null,
  isFollowing: true,
  sealed: [],
};

/** It is stored only between one load and the next, so a duplicate of this tab gets a name of its own. */
const viewName = sessionStorage.getItem("view") ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
sessionStorage.removeItem("view");
addEventListener("pagehide", () => sessionStorage.setItem("view", viewName));

export class Visit {
  state = AT_REST;
  isOpen = true;
  hasEntries = false;
  mayBeRenewed = false;
  #closing = new AbortController();
  /** What the session has told while its journal is being read. @type {Entry[] | undefined} */
  #meanwhile;
  #onChange;
  #pointing;

  /** @param {string} session @param {Member} member @param {() => void} onChange */
  constructor(session, { id, journal, part }, onChange) {
    this.member = id;
    this.journal = journal;
    this.#onChange = onChange;
    const { signal } = this.#closing;
    const path = `session/${encodeURIComponent(session)}/${id}/${viewName}`;
    const server = connect(path, this.#hear.bind(this), this.#end.bind(this));
    signal.addEventListener("abort", server.close);
    /** @type {Send} */
    this.send = server.send;
    // No agent reads the reply of a row or of a skill.
    this.#pointing = new Pointing(signal, !part, (step) =>
      this.#withTab((tab) => this.send({ type: "point", tab, step })),
    );
    forwardInput(signal, this.#sendInput, () => this.#withTab((tab) => this.send({ type: "pasteCopied", tab })));
    document.addEventListener("visibilitychange", this.#tellVisibility, { signal });
    byId("unseal").addEventListener("click", () => (this.send({ type: "unseal" }), byId("take-over").focus()), {
      signal,
    });
  }

  close() {
    this.#closing.abort();
    forgetPicture();
    this.#show(AT_REST);
  }

  #tellVisibility = () => this.send({ type: "visibility", isVisible: !document.hidden });

  #sendInput = (/** @type {Input} */ input) => {
    if (typeof input === "string" || "down" in input || "wheel" in input || "keyDown" in input) closePicker();
    this.#withTab((tab) => this.send({ type: "input", tab, input }));
  };

  /** @param {(tab: string) => void} use */
  #withTab(use) {
    if (this.state.shown) use(this.state.shown);
  }

  /** @param {Message} message */
  #hear(message) {
    switch (message.type) {
      case "picture":
        return showPicture(message);
      case "start-over":
        return void this.#startOver();
      case "event":
        return this.#meanwhile ? void this.#meanwhile.push(message.event) : addEntry(message.event);
      case "copied":
        return takeCopy(message.text);
      case "picker":
        return showPicker(message, (choose) => this.#sendInput({ choose }));
      case "pointed":
        return this.#pointing.hear(message);
      case "state":
        if (this.state === AT_REST) this.#tellVisibility();
        this.#show(message);
        return this.#onChange();
    }
  }

  /** @param {State} state */
  #show(state) {
    const before = this.state;
    const urlOf = (/** @type {State} */ { tabs, shown }) => tabs.find(({ id }) => id === shown)?.url;
    if (state.control !== "thisView" || state.shown !== before.shown || urlOf(state) !== urlOf(before)) closePicker();
    this.state = state;
    showStage(state, this.send);
    this.#pointing.follow(state);
  }

  async #startOver() {
    const own = (this.#meanwhile = /** @type {Entry[]} */ ([]));
    const { signal } = this.#closing;
    const earlier = this.journal ? await readJournal(this.journal, signal, true) : [];
    if (this.#meanwhile !== own || signal.aborted) return;
    [this.#meanwhile, this.hasEntries] = [undefined, true];
    showEntries([...earlier, ...own]);
    this.#onChange();
  }

  #end() {
    this.isOpen = false;
    this.#show(AT_REST);
    this.#onChange();
    setTimeout(() => ((this.mayBeRenewed = true), this.#onChange()), RENEWAL_MS);
  }
}
