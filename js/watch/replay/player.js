// Steps through a past run: which step is chosen, and whether its page is shown before or after it.

import { make, setText } from "../dom.js";
import { Activity } from "./activity.js";
import { Cells } from "./cells.js";
import { Screen } from "./screen.js";

/** @import { Child } from "../dom.js" */
/** @import { Replay } from "./protocol.d.ts" */
/** @typedef {"before" | "after"} Side */

const PLAYING_MS = 800;
const NO_TRACE = "Run with --trace to keep the page before and after each action.";

/**
 * The stage, if the run has any picture, and the cells.
 * @param {Replay} replay
 * @param {AbortSignal} signal Aborts when the page moves on.
 * @param {Child[]} tools What else goes above the cells.
 */
export function playerOf(replay, signal, tools = []) {
  const player = new Player(replay);
  addEventListener("keydown", (event) => player.press(event), { signal });
  signal.addEventListener("abort", () => player.pause());
  const hint = !replay.run.isTraced && replay.entries.some((it) => it.type === "action" && it.tab) && NO_TRACE;
  const head = make("div", "replay-tools", make("small", "", hint), player.nextFailure, ...tools);
  const pane = Object.assign(make("section", "replay-cells", head, make("div", "replay-list", player.cells.element)), {
    ariaLabel: "Cells",
  });
  return replay.shots.length > 0 ? [player.stage, pane] : [pane];
}

/** @param {string} words @param {() => void} act @param {string} [ariaLabel] */
function buttonOf(words, act, ariaLabel) {
  const button = Object.assign(make("button", "", words), ariaLabel && { ariaLabel, title: ariaLabel });
  button.addEventListener("click", act);
  return button;
}

class Player {
  place = 0;
  /** @type {Side} */
  side = "after";
  timer = 0;
  screen = new Screen();
  activity = new Activity();
  counter = make("output", "");
  slider = Object.assign(make("input", ""), { type: "range", min: "0", ariaLabel: "Step" });
  previous = buttonOf("‹", () => this.choose(this.place - 1), "Previous step");
  next = buttonOf("›", () => this.choose(this.place + 1), "Next step");
  playing = buttonOf("Play", () => (this.timer ? this.pause() : this.play()));
  sides = {
    before: buttonOf("Before", () => this.choose(this.place, "before")),
    after: buttonOf("After", () => this.choose(this.place, "after")),
  };

  /** @param {Replay} replay */
  constructor(replay) {
    const { steps, entries, run } = (this.replay = replay);
    this.cells = new Cells(replay, (place) => this.choose(place));
    const failures = [...steps.keys()].filter((place) => entries[steps[place].entry].type === "cell");
    const toNextFailure = () => this.choose(failures.find((place) => place > this.place) ?? failures[0]);
    this.nextFailure = failures.length > 0 && steps.length > 1 && buttonOf("Next failure", toNextFailure);
    this.slider.max = String(steps.length - 1);
    this.slider.addEventListener("input", () => this.choose(this.slider.valueAsNumber));
    const sides = Object.assign(make("div", "replay-sides", ...Object.values(this.sides)), { role: "group" });
    this.stage = make(
      "section",
      "stage",
      make("div", "replay-toolbar", this.screen.address, sides),
      this.screen.element,
      make("div", "replay-transport", this.playing, this.previous, this.next, this.slider, this.counter),
      this.activity.element,
    );
    this.stage.ariaLabel = "Replay";
    if (steps.length === 0) return;
    const pictured = steps.findIndex((step) => step.after !== null);
    const first = run.outcome === "unfinished" ? steps.length - 1 : Math.max(0, pictured);
    // Nothing can be scrolled to until it is in the page.
    requestAnimationFrame(() => this.choose((run.outcome === "failed" ? failures.at(-1) : undefined) ?? first));
  }

  /** @param {number} place @param {Side} [side] */
  choose(place, side) {
    this.pause();
    this.show(place, side);
  }

  /** A step with an element opens on the page that has it marked. @param {number} place @param {Side} [side] */
  show(place, side) {
    const { steps, shots, jpegs, entries, run } = this.replay;
    const step = steps[place];
    if (!step) return;
    side ??= step.target || (step.after === null && step.before !== null) ? "before" : "after";
    Object.assign(this, { place, side });
    const shot = shots[step[side] ?? -1];
    const missing = run.isTraced ? `There is no picture from ${side} this step.` : NO_TRACE;
    this.screen.show(shot, jpegs[shot?.jpeg ?? -1], side === "before" ? step.target : null, missing);
    for (const name of /** @type {const} */ (["before", "after"])) {
      Object.assign(this.sides[name], { ariaPressed: String(name === side), disabled: step[name] === null });
    }
    this.previous.ariaDisabled = String(place === 0);
    this.next.ariaDisabled = String(place === steps.length - 1);
    this.slider.value = String(place);
    setText(this.counter, `Step ${place + 1} of ${steps.length}`);
    this.activity.show(step, entries[step.entry], shots[step.after ?? -1]?.snapshot, run.isTraced);
    this.cells.mark(place);
  }

  play() {
    const { steps } = this.replay;
    const following = () =>
      steps.findIndex((step, place) => place > this.place && (step.target || step.after !== null));
    if (following() < 0) this.show(0);
    setText(this.playing, "Pause");
    this.timer = setInterval(() => {
      if (this.side === "before" && steps[this.place].after !== null) this.show(this.place, "after");
      else if (following() < 0) this.pause();
      else this.show(following());
    }, PLAYING_MS);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = 0;
    setText(this.playing, "Play");
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { key, target, altKey, ctrlKey, metaKey } = event;
    const isTaken =
      altKey || ctrlKey || metaKey || target instanceof HTMLInputElement || this.replay.shots.length === 0;
    const step = this.replay.steps[this.place];
    if (isTaken || !step || !["ArrowLeft", "ArrowRight"].includes(key)) return;
    event.preventDefault();
    const isForward = key === "ArrowRight";
    if (isForward && this.side === "before" && step.after !== null) this.choose(this.place, "after");
    else if (!isForward && this.side === "after" && step.target) this.choose(this.place, "before");
    else this.choose(this.place + (isForward ? 1 : -1));
  }
}
