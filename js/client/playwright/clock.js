// `page.clock`. It keeps the time, and each document of the context is told whenever that changes.

import { wrongCall } from "../errors.js";
import { Printable } from "../members.js";
import { declareOptions } from "../options.js";
import { literal } from "../patterns.js";
import { builtIn } from "./script.js";

/** @import { ClockState } from "../../page/protocol.d.ts" */
/** @import { Context } from "./context.js" */
/** @typedef {number | string | Date} Time */

export class Clock extends Printable {
  #context;
  /** @type {ClockState | undefined} */
  #state;
  /** Each change starts from what the last one left. @type {Promise<unknown>} */
  #changing = Promise.resolve();

  /** @param {Context} context */
  constructor(context) {
    super();
    this.#context = context;
  }

  /** @param {{ time?: Time }} [options] */
  async install(options) {
    const date = dateOf(options?.time ?? Date.now());
    await this.#change("install", ({ elapsed }) => ({ date, origin: date - elapsed, isFixed: false }));
  }

  async uninstall() {
    await this.#inTurn(async () => {
      await this.#context._own.configure("clock.uninstall", { withoutScript: { clock: {} } });
      this.#state = undefined;
    });
  }

  /** @param {Time} time */
  async setFixedTime(time) {
    const date = dateOf(time);
    await this.#change("setFixedTime", () => ({ date, isFixed: true }));
  }

  /** @param {Time} time */
  async setSystemTime(time) {
    const date = dateOf(time);
    await this.#change("setSystemTime", () => ({ date, isFixed: false }));
  }

  /** @param {number | string} ticks */
  async runFor(ticks) {
    const length = lengthOf(ticks);
    await this.#change("runFor", (state) => ({ ...later(state, length), advance: "run" }));
  }

  /** @param {number | string} ticks */
  async fastForward(ticks) {
    const length = lengthOf(ticks);
    await this.#change("fastForward", (state) => ({ ...later(state, length), advance: "jump" }));
  }

  /** @param {Time} time */
  async pauseAt(time) {
    const date = dateOf(time);
    await this.#change("pauseAt", (state) => {
      if (date >= state.date) return { ...later(state, date - state.date), date, isPaused: true, advance: "jump" };
      const message = `Cannot fast-forward to the past: it is ${new Date(state.date).toISOString()} by the clock`;
      throw wrongCall(message, "Install the clock at an earlier time, or use setSystemTime().");
    });
  }

  async resume() {
    await this.#change("resume", () => ({ isPaused: false }));
  }

  /** @param {string} method @param {(present: ClockState) => Partial<ClockState>} changesTo */
  #change(method, changesTo) {
    return this.#inTurn(async () => {
      const present = presentOf(this.#state);
      const state = { ...present, ...changesTo(present) };
      await this.#context._own.configure(`clock.${method}`, { script: { clock: state } });
      this.#state = state;
      const frames = this.#context.pages().flatMap((page) => page.frames());
      if (state.advance) await Promise.all(frames.map(settleIn));
    });
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    return (this.#changing = this.#changing.then(work, work));
  }
}

declareOptions(Clock, { install: [0, "time"] });

/** Waits for a frame's timers. One that has gone has none, and one that the policy refuses has the real clock.
 * @param {import("./frame.js").Frame} frame */
function settleIn(frame) {
  return frame.evaluate(builtIn("settleClock")).catch((error) => {
    const hasGone = frame.isDetached() || frame.page().isClosed() || error.code === "document-lost";
    if (!hasGone && !(error.layer === "policy" && frame.parentFrame())) throw error;
  });
}

/** @param {ClockState | undefined} last @returns {ClockState} */
function presentOf(last) {
  const since = Date.now();
  // By the real time, a revision is also newer than any that an earlier kernel made.
  const revision = Math.max(since, (last?.revision ?? 0) + 1);
  if (!last) return { revision, since, date: since, origin: since, elapsed: 0 };
  const passed = last.isPaused ? 0 : Math.max(0, since - last.since);
  return { ...last, ...later(last, passed), revision, since, advance: undefined };
}

/** @param {ClockState} state @param {number} length */
function later({ date, elapsed, isFixed }, length) {
  return { date: isFixed ? date : date + length, elapsed: elapsed + length };
}

/** @param {Time} time */
function dateOf(time) {
  const date = typeof time === "number" || typeof time === "string" || time instanceof Date ? +new Date(time) : NaN;
  if (Number.isNaN(date)) throw wrongCall(`Invalid date: ${literal(time)}`, "Pass a Date, its text, or milliseconds.");
  return date;
}

/** @param {number | string} ticks */
function lengthOf(ticks) {
  if (typeof ticks === "number" && ticks >= 0 && Number.isFinite(ticks)) return Math.ceil(ticks);
  if (typeof ticks === "string" && /^(?:(?:\d+:)?[0-5]?\d:)?[0-5]?\d$|^$/.test(ticks)) {
    return 1000 * ticks.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0);
  }
  const message = Number(ticks) < 0 ? "Cannot fast-forward to the past" : `${literal(ticks)} is not a length of time`;
  throw wrongCall(message, 'Pass milliseconds, or "ss", "mm:ss" or "hh:mm:ss".');
}
