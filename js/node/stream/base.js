// What readable and writable streams share: their state, how they are set up, and how they are destroyed.

import { kernel, nodeError } from "../../kernel/internals.js";
import { onAbort } from "../errors.js";
import { EventEmitter, listen } from "../events.js";

/** @typedef {(error?: any, value?: any) => void} Done */

export const { nextTick } = kernel;
/** For bytes, and for objects. */
export const highWaterMarks = [64 << 10, 16];

/** The oldest kind of stream, which only emits. */
export class Stream extends EventEmitter {
  /** @this {any} @param {any} target @param {{ end?: boolean }} [options] */
  pipe(target, options) {
    /** @type {(() => void)[]} */
    const stops = [
      listen(this, {
        data: (chunk) => target.writable && target.write(chunk) === false && this.pause?.(),
        end: () => (stop(), options?.end !== false && !target._isStdio && target.end()),
        close: () => stop(),
      }),
      listen(target, { drain: () => this.readable && this.resume?.(), close: () => stop() }),
    ];
    const stop = () => stops.forEach((each) => each());
    target.emit("pipe", this);
    return target;
  }
}

/** One side of a stream. Packages read these fields, so they have the names that Node.js gives them. */
export class SideState {
  /** What is buffered, in bytes or objects. */
  length = 0;
  destroyed = false;
  closed = false;
  closeEmitted = false;
  errorEmitted = false;
  /** @type {unknown} */
  errored = null;
  constructed = true;
  /** Whether `_read` or `_write` has yet to return. */
  sync = true;

  /** @param {any} options @param {"readable" | "writable"} side */
  constructor(options, side) {
    this.objectMode = Boolean(options.objectMode || options[`${side}ObjectMode`]);
    /** @type {number} */
    this.highWaterMark = options.highWaterMark ?? options[`${side}HighWaterMark`] ?? highWaterMarks[+this.objectMode];
    this.autoDestroy = options.autoDestroy !== false;
    this.emitClose = options.emitClose !== false;
    /** @type {string} */
    this.defaultEncoding = options.defaultEncoding ?? "utf8";
  }
}

/** A queue whose first item is taken in constant time. @template T */
export class Queue {
  /** @type {T[]} */
  #incoming = [];
  /** In reverse. @type {T[]} */
  #outgoing = [];

  get length() {
    return this.#incoming.length + this.#outgoing.length;
  }

  /** @param {T} item */
  push(item) {
    this.#incoming.push(item);
  }

  /** @param {T} item */
  unshift(item) {
    this.#outgoing.push(item);
  }

  shift() {
    if (this.#outgoing.length === 0) [this.#outgoing, this.#incoming] = [this.#incoming.reverse(), this.#outgoing];
    return /** @type {T} */ (this.#outgoing.pop());
  }

  takeAll() {
    return this.#outgoing.splice(0).reverse().concat(this.#incoming.splice(0));
  }
}

/** @param {string} code Without its prefix. @param {string} message */
export function streamError(code, message) {
  return nodeError(code === "NULL_VALUES" ? TypeError : Error, `ERR_STREAM_${code}`, message);
}

/** @param {string} method */
export function notImplemented(method) {
  return nodeError(Error, "ERR_METHOD_NOT_IMPLEMENTED", `The ${method} method is not implemented`);
}

/** @param {any} stream @returns {SideState[]} */
const sidesOf = (stream) => [stream._readableState, stream._writableState].filter(Boolean);

/** @param {any} stream @param {Partial<SideState>} fields */
const setOnBothSides = (stream, fields) => sidesOf(stream).forEach((side) => Object.assign(side, fields));

/**
 * Takes the methods that were given as options, and starts `_construct`.
 * @param {any} stream
 * @param {any} options
 * @param {string[]} methods
 * @param {() => void} start What waits for `_construct`.
 */
export function setUpStream(stream, options, methods, start) {
  for (const name of [...methods, "destroy", "construct"]) {
    if (typeof options[name] === "function") stream[`_${name}`] = options[name];
  }
  if (options.signal)
    stream.once(
      "close",
      onAbort(options.signal, (error) => stream.destroy(error)),
    );
  if (!stream._construct) return;
  setOnBothSides(stream, { constructed: false });
  /** @type {Done} */
  const done = (error) => {
    setOnBothSides(stream, { constructed: true });
    const [{ destroyed, errored }] = sidesOf(stream);
    if (destroyed) release(stream, errored ?? error);
    else if (error) fail(stream, error);
    else start();
  };
  nextTick(() =>
    attempt(
      (finish) => stream._construct(finish),
      (error) => nextTick(() => done(error)),
    ),
  );
}

/** Calls a method of the stream's author that takes a callback, and may also throw. @param {(done: Done) => void} work @param {Done} done */
export function attempt(work, done) {
  let isDone = false;
  /** @type {Done} */
  const finish = (error, value) => {
    if (isDone) return;
    isDone = true;
    done(error, value);
  };
  try {
    work(finish);
  } catch (error) {
    if (isDone) throw error;
    finish(error);
  }
}

/** @param {any} stream @param {unknown} error */
export function fail(stream, error) {
  const sides = sidesOf(stream);
  if (sides.some((side) => side.destroyed)) return;
  if (sides.some((side) => side.autoDestroy)) return void stream.destroy(error);
  for (const side of sides) side.errored ??= error;
  nextTick(() => emitError(stream, error));
}

/** @param {any} stream @param {unknown} [error] */
export function destroy(stream, error) {
  const sides = sidesOf(stream);
  if (sides.some((side) => side.destroyed)) return stream;
  for (const side of sides) Object.assign(side, { destroyed: true, errored: side.errored ?? error ?? null });
  if (sides[0].constructed) release(stream, error);
  return stream;
}

/** @param {any} stream @param {unknown} cause */
function release(stream, cause) {
  attempt(
    (done) => stream._destroy(cause || null, done),
    (error) => {
      for (const side of sidesOf(stream)) Object.assign(side, { closed: true, errored: side.errored ?? error ?? null });
      nextTick(() => {
        if (error) emitError(stream, error);
        setOnBothSides(stream, { closeEmitted: true });
        if (sidesOf(stream)[0].emitClose) stream.emit("close");
      });
    },
  );
}

/** @param {any} stream @param {unknown} error */
function emitError(stream, error) {
  if (sidesOf(stream).some((side) => side.errorEmitted)) return;
  setOnBothSides(stream, { errorEmitted: true });
  stream.emit("error", error);
}

/** Called when a side has ended. @param {any} stream */
export function destroyIfOver(stream) {
  const { _readableState: reading, _writableState: writing } = stream;
  const isOver = (!reading || reading.endEmitted) && (!writing || writing.finished);
  if (isOver && sidesOf(stream).every((side) => side.autoDestroy)) stream.destroy();
}

/** Gives a class getters of a side's fields, such as `readableLength`. @param {object} prototype @param {string} state @param {Record<string, (side: any) => unknown>} getters */
export function defineGetters(prototype, state, getters) {
  const shared = {
    closed: (/** @type {SideState} */ side) => side.closed,
    errored: (/** @type {SideState} */ side) => side.errored,
  };
  for (const [name, read] of Object.entries({
    ...shared,
    destroyed: (/** @type {SideState} */ side) => side.destroyed,
    ...getters,
  })) {
    Object.defineProperty(prototype, name, {
      configurable: true,
      get() {
        return this[state] ? read(this[state]) : false;
      },
      // Old streams keep these as plain fields.
      set(value) {
        if (name === "destroyed") setOnBothSides(this, { destroyed: value });
        else if (this[state] && (name === "readable" || name === "writable")) this[state].isOff = !value;
        else if (name === "closed" || name === "errored") Object.defineProperty(this, name, { value, writable: true });
      },
    });
  }
}
