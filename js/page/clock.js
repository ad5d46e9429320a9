// `page.clock`: gives the page's own scripts a time and timers that the cell controls.

import { Timeline } from "./clock/timeline.js";

/** @import { ClockState } from "./protocol.d.ts" */

const FRAME_MS = 16;

/** @param {ClockState} state */
export function setClock(state) {
  const key = Symbol.for("tabshell.clock");
  if (!(key in globalThis)) {
    const timeline = new Timeline();
    Object.defineProperty(globalThis, key, { value: timeline });
    replaceTimers(timeline);
    replaceDates(timeline);
  }
  Reflect.get(globalThis, key).change(state);
}

/** @param {Timeline} timeline */
function replaceTimers(timeline) {
  /** @type {(repeats: boolean) => (handler: unknown, delay?: number, ...given: unknown[]) => number} */
  const setter =
    (repeats) =>
    (handler, delay = 0, ...given) => {
      const run = () => (typeof handler === "function" ? handler.apply(globalThis, given) : (0, eval)(`${handler}`));
      return timeline.add(run, delay | 0, repeats);
    };
  /** @type {(clearReal: (id: number) => void) => (id: number) => void} */
  const clearer = (clearReal) => (id) => void (timeline.remove(Number(id)) || clearReal(id));
  Object.assign(globalThis, {
    setTimeout: setter(false),
    setInterval: setter(true),
    requestAnimationFrame: (/** @type {FrameRequestCallback} */ draw) =>
      timeline.add(() => draw(timeline.elapsed()), FRAME_MS - (timeline.elapsed() % FRAME_MS)),
    requestIdleCallback: (/** @type {IdleRequestCallback} */ work) =>
      timeline.add(() => work({ didTimeout: false, timeRemaining: () => FRAME_MS }), 0),
    clearTimeout: clearer(clearTimeout),
    clearInterval: clearer(clearInterval),
    cancelAnimationFrame: clearer(cancelAnimationFrame),
    cancelIdleCallback: clearer(cancelIdleCallback),
  });
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    timeline.add(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
    return controller.signal;
  };
}

/** @param {Timeline} timeline */
function replaceDates(timeline) {
  const RealDate = Date;
  RealDate.now = () => timeline.date();
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(timeline.date()).toString(),
    construct: (target, given, kind) => Reflect.construct(target, given.length > 0 ? given : [timeline.date()], kind),
  });
  performance.now = () => timeline.elapsed();
  Object.defineProperty(performance, "timeOrigin", { get: () => timeline.origin, configurable: true });

  /** @type {WeakMap<Event, number>} */
  const stamps = new WeakMap();
  Object.defineProperty(Event.prototype, "timeStamp", {
    get() {
      if (!stamps.has(this)) stamps.set(this, timeline.elapsed());
      return stamps.get(this);
    },
  });
  replaceFormats(timeline);
  replaceTemporal(timeline);
}

/** Without a date, these format the present. @param {Timeline} timeline */
function replaceFormats(timeline) {
  const { prototype } = Intl.DateTimeFormat;
  const { formatToParts } = prototype;
  const formatOf = Object.getOwnPropertyDescriptor(prototype, "format")?.get;
  prototype.formatToParts = function (date = timeline.date()) {
    return formatToParts.call(this, date);
  };
  Object.defineProperty(prototype, "format", {
    get() {
      const format = formatOf?.call(this);
      return (date = timeline.date()) => format(date);
    },
  });
}

/** @param {Timeline} timeline */
function replaceTemporal(timeline) {
  const { Now, Instant } = /** @type {any} */ (globalThis).Temporal ?? {};
  if (!Now) return;
  const instant = () => Instant.fromEpochMilliseconds(timeline.date());
  const zoned = (zone = Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(Now, { instant, zonedDateTimeISO: zoned });
  for (const kind of ["DateTime", "Date", "Time"]) {
    Now[`plain${kind}ISO`] = (/** @type {string} */ zone) => zoned(zone)[`toPlain${kind}`]();
  }
}
