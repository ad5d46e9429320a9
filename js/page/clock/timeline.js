// The time and the timers of a page whose clock the script controls.

/** @import { ClockState } from "../protocol.d.ts" */
/** @typedef {{ due: number, run: () => void, interval?: number }} Timer */

/** Far from the ids of the timers that the page set earlier. */
const FIRST_TIMER_ID = 1_000_000_000;

export class Timeline {
  #realDate = Date.now;
  #realElapsed = performance.now.bind(performance);
  #setAlarm = setTimeout.bind(globalThis);
  #clearAlarm = clearTimeout.bind(globalThis);
  /** @type {Map<number, Timer>} */
  #timers = new Map();
  #lastId = FIRST_TIMER_ID;
  #revision = 0;
  #elapsed = 0;
  /** The real `performance.now()` at which `#elapsed` was right, while time flows. @type {number | undefined} */
  #flowsSince;
  /** What to add to the elapsed time to get the date. */
  #offset = 0;
  /** @type {number | undefined} */
  #fixedDate;
  /** @type {number | undefined} */
  #alarm;
  #isInTimer = false;
  /** The changes that are being made, one after another. @type {Promise<void> | undefined} */
  #changing;
  /** @type {unknown[]} */
  #errors = [];
  origin = 0;

  elapsed() {
    return this.#elapsed + (this.#flowsSince === undefined ? 0 : this.#realElapsed() - this.#flowsSince);
  }

  date() {
    return Math.floor(this.#fixedDate ?? this.elapsed() + this.#offset);
  }

  /** @param {() => void} run @param {number} delay @param {boolean} [repeats] */
  add(run, delay, repeats) {
    // Timers that set one another must let time pass, or a run would never end.
    const wait = Math.max(delay, repeats || this.#isInTimer ? 1 : 0);
    const timer = { due: this.elapsed() + wait, run, interval: repeats ? wait : undefined };
    this.#timers.set(++this.#lastId, timer);
    this.#arm();
    return this.#lastId;
  }

  /** Tells whether there was such a timer. @param {number} id */
  remove(id) {
    return this.#timers.delete(id);
  }

  /** A state may come more than once. @param {ClockState} state */
  change(state) {
    if (state.revision <= this.#revision) return;
    this.#revision = state.revision;
    // A new document must have its time before its first script runs.
    if (!this.#changing && this.#timers.size === 0) return this.#adopt(state);
    const changing = (this.#changing ?? Promise.resolve()).then(async () => {
      await this.#advance(state);
      if (this.#changing === changing) this.#changing = undefined;
      this.#adopt(state);
    });
    this.#changing = changing;
  }

  /** Waits until the changes are made, and throws what the first timer that failed in them threw. */
  async settle() {
    await this.#changing;
    const errors = this.#errors.splice(0);
    if (errors.length > 0) throw errors[0];
  }

  /** Goes back to the real time. The page may hold on to the functions that it was given, so they stay. */
  reset() {
    const [since, revision] = [this.#realDate(), this.#revision + 1];
    this.change({ revision, since, date: since, elapsed: this.elapsed(), origin: this.origin });
  }

  /** @param {ClockState} state */
  #adopt({ since, date, elapsed, origin, isPaused, isFixed }) {
    const lag = isPaused ? 0 : Math.max(0, this.#realDate() - since);
    this.#elapsed = Math.max(this.elapsed(), elapsed + lag);
    this.#flowsSince = isPaused ? undefined : this.#realElapsed();
    this.#offset = date + lag - this.#elapsed;
    this.#fixedDate = isFixed ? date : undefined;
    this.origin = origin;
    this.#arm();
  }

  /** @param {ClockState} state */
  async #advance({ advance, elapsed: end }) {
    if (!advance) return;
    [this.#elapsed, this.#flowsSince] = [Math.max(this.elapsed(), advance === "jump" ? end : 0), undefined];
    for (let next; (next = this.#earliest()) && next[1].due <= end;) {
      this.#elapsed = Math.max(this.#elapsed, next[1].due);
      this.#fire(next, (error) => (this.#errors[0] ??= error));
      await nextTask();
    }
  }

  #arm() {
    this.#clearAlarm(this.#alarm);
    const next = this.#flowsSince === undefined || this.#changing ? undefined : this.#earliest();
    if (!next) return;
    const wait = Math.min(Math.ceil(next[1].due - this.elapsed()), 2 ** 31 - 1);
    this.#alarm = this.#setAlarm(() => this.#fireDue(), wait);
  }

  async #fireDue() {
    for (let next; (next = this.#earliest()) && next[1].due <= this.elapsed();) {
      if (this.#flowsSince === undefined || this.#changing) return;
      this.#fire(next, reportError);
      await nextTask();
    }
    this.#arm();
  }

  #earliest() {
    /** @type {[number, Timer] | undefined} */
    let earliest;
    for (const entry of this.#timers) if (!earliest || entry[1].due < earliest[1].due) earliest = entry;
    return earliest;
  }

  /** @param {[number, Timer]} entry @param {(error: unknown) => void} fail */
  #fire([id, timer], fail) {
    const { due, interval, run } = timer;
    if (interval === undefined) this.#timers.delete(id);
    // The turns that an interval has missed are not made up for.
    else timer.due = (due + interval > this.elapsed() ? due : this.elapsed()) + interval;
    this.#isInTimer = true;
    try {
      run();
    } catch (error) {
      fail(error);
    }
    this.#isInTimer = false;
  }
}

/** Lets the promises that a timer has settled run before the next timer does. */
function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}
