// `Readable`. It is paused, or flows to its `data` listeners, or is read on its `readable` events.

import { toBuffer, wrongType } from "../../kernel/internals.js";
import { SET_UP } from "../callable.js";
import { abortError } from "../errors.js";
import { listen } from "../events.js";
import { StringDecoder } from "../string-decoder.js";
import {
  defineGetters,
  destroy,
  destroyIfOver,
  fail,
  nextTick,
  notImplemented,
  Queue,
  setUpStream,
  SideState,
  Stream,
  streamError,
} from "./base.js";
import { finished } from "./finished.js";

export class ReadableState extends SideState {
  /** @type {Queue<any>} */
  buffer = new Queue();
  /** `null` until someone consumes it. @type {boolean | null} */
  flowing = null;
  isPausedByUser = false;
  isOff = false;
  /** Whether `push(null)` has been called. */
  ended = false;
  endEmitted = false;
  dataEmitted = false;
  /** Whether `_read` has yet to push. */
  reading = false;
  needReadable = false;
  emittedReadable = false;
  readableListening = false;
  resumeScheduled = false;
  readingMore = false;
  /** @type {string | null} */
  encoding = null;
  /** @type {StringDecoder | null} */
  decoder = null;
  /** @type {any[]} */
  pipes = [];
  /** What undoes each pipe. @type {Map<unknown, () => void>} */
  unpipers = new Map();
  /** The targets that have no room. */
  awaitDrainWriters = new Set();
}

export class Readable extends Stream {
  /** @param {any[]} values Options. */
  [SET_UP](...values) {
    this._setUpReading(values[0] ?? {});
    setUpStream(this, values[0] ?? {}, ["read"], () => this._startReading());
  }

  /** @param {any} options */
  _setUpReading(options) {
    super[SET_UP]();
    /** @type {ReadableState} */
    this._readableState = new ReadableState(options, "readable");
    if (options.encoding) this.setEncoding(options.encoding);
  }

  _startReading() {
    if (this._readableState.needReadable) readAhead(this);
  }

  /** @param {number} _size */
  _read(_size) {
    throw notImplemented("_read()");
  }

  /** @param {unknown} error @param {import("./base.js").Done} done */
  _destroy(error, done) {
    done(error);
  }

  /** @param {unknown} [error] */
  destroy(error) {
    return destroy(this, error);
  }

  /** Says whether there is room for more. @param {any} chunk @param {string} [encoding] */
  push(chunk, encoding) {
    const state = this._readableState;
    if (chunk === null) {
      state.reading = false;
      endInput(this);
    } else if (state.ended) fail(this, streamError("PUSH_AFTER_EOF", "stream.push() after EOF"));
    else if (!state.destroyed && !state.errored) {
      state.reading = false;
      add(this, chunk, encoding, false);
    }
    return !state.ended && !state.destroyed && (state.length < state.highWaterMark || state.length === 0);
  }

  /** @param {any} chunk @param {string} [encoding] */
  unshift(chunk, encoding) {
    if (chunk === null) endInput(this);
    else if (this._readableState.endEmitted)
      fail(this, streamError("UNSHIFT_AFTER_END_EVENT", "stream.unshift() after end event"));
    else add(this, chunk, encoding, true);
  }

  /** @param {string} encoding */
  setEncoding(encoding) {
    const state = this._readableState;
    const decoder = (state.decoder = new StringDecoder(encoding));
    const text = state.buffer
      .takeAll()
      .map((chunk) => decoder.write(chunk))
      .join("");
    if (text) state.buffer.push(text);
    Object.assign(state, { encoding: decoder.encoding, length: text.length });
    return this;
  }

  /** @param {number} [size] With 0 it only fills the buffer. */
  read(size) {
    const state = this._readableState;
    if (size !== undefined && size > state.highWaterMark) state.highWaterMark = 2 ** Math.ceil(Math.log2(size));
    if (size !== 0) state.emittedReadable = false;
    const isFull = state.length > 0 && state.length >= state.highWaterMark;
    if (size === 0 && state.needReadable && (isFull || state.ended)) {
      if (state.length === 0) endOutput(this);
      else announce(this);
      return null;
    }
    const isLow =
      state.needReadable || state.length === 0 || state.length - available(state, size) < state.highWaterMark;
    if (isLow && !state.ended && !state.reading && !state.destroyed && !state.errored && state.constructed) {
      Object.assign(state, { reading: true, sync: true, needReadable: state.needReadable || state.length === 0 });
      try {
        this._read(state.highWaterMark);
      } catch (error) {
        fail(this, error);
      }
      state.sync = false;
    }
    const count = available(state, size);
    const chunk = count > 0 ? take(state, count) : null;
    if (chunk === null) state.needReadable = state.length <= state.highWaterMark;
    if (state.length === 0) {
      if (state.ended) endOutput(this);
      else state.needReadable = true;
    }
    if (chunk !== null && !state.errorEmitted && !state.closeEmitted) deliver(this, chunk);
    return chunk;
  }

  /** @param {string | symbol} name @param {(...values: any[]) => any} listener */
  on(name, listener) {
    super.on(name, listener);
    const state = this._readableState;
    if (name === "data" && state.flowing !== false) this.resume();
    if (name === "readable" && !state.endEmitted && !state.readableListening) {
      Object.assign(state, { readableListening: true, needReadable: true, flowing: false, emittedReadable: false });
      if (state.length > 0) announce(this);
      else if (!state.reading) nextTick(() => this.read(0));
    }
    return this;
  }

  /** @param {string | symbol} name @param {(...values: any[]) => any} listener */
  removeListener(name, listener) {
    super.removeListener(name, listener);
    if (name === "readable") nextTick(() => leaveReadableMode(this));
    return this;
  }

  resume() {
    const state = this._readableState;
    state.isPausedByUser = false;
    if (state.flowing) return this;
    state.flowing = !state.readableListening;
    if (state.resumeScheduled) return this;
    state.resumeScheduled = true;
    nextTick(() => {
      if (!state.reading) this.read(0);
      state.resumeScheduled = false;
      this.emit("resume");
      flow(this);
      if (state.flowing && !state.reading) this.read(0);
    });
    return this;
  }

  pause() {
    const state = this._readableState;
    const wasPaused = state.flowing === false;
    Object.assign(state, { flowing: false, isPausedByUser: true });
    if (!wasPaused) this.emit("pause");
    return this;
  }

  isPaused() {
    return this._readableState.isPausedByUser || this._readableState.flowing === false;
  }

  /** @param {any} target @param {{ end?: boolean }} [options] */
  pipe(target, options) {
    const state = this._readableState;
    const waitForRoom = () => {
      state.awaitDrainWriters.add(target);
      this.pause();
    };
    const onRoom = () =>
      state.awaitDrainWriters.delete(target) &&
      state.awaitDrainWriters.size === 0 &&
      this.listenerCount("data") > 0 &&
      this.resume();
    const unpipe = () => this.unpipe(target);
    const end = () => (options?.end === false || target._isStdio ? unpipe() : target.end());
    const stopTarget = listen(target, { drain: onRoom, close: unpipe, finish: unpipe });
    /** An error that only this listens to is still unhandled. @param {unknown} error */
    const onError = (error) => {
      unpipe();
      if (target.listenerCount("error") === 0) target.emit("error", error);
    };
    (target.prependListener ?? target.on).call(target, "error", onError);
    const stopSource = listen(this, { data: (chunk) => target.write(chunk) === false && waitForRoom(), end });
    state.pipes.push(target);
    state.unpipers.set(target, () => {
      stopSource();
      stopTarget();
      target.removeListener("error", onError);
      onRoom();
    });
    if (state.endEmitted) nextTick(end);
    target.emit("pipe", this);
    if (target.writableNeedDrain === true) waitForRoom();
    else this.resume();
    return target;
  }

  /** @param {unknown} [target] Every one, if none is given. */
  unpipe(target) {
    const state = this._readableState;
    const leaving = state.pipes.filter((each) => !target || each === target);
    state.pipes = state.pipes.filter((each) => !leaving.includes(each));
    if (leaving.length > 0 && state.pipes.length === 0) this.pause();
    for (const each of leaving) {
      state.unpipers.get(each)?.();
      state.unpipers.delete(each);
      each.emit("unpipe", this);
    }
    return this;
  }

  /** Takes its data from a stream of the oldest kind. @param {any} source */
  wrap(source) {
    listen(source, {
      data: (chunk) => this.push(chunk) || source.pause?.(),
      end: () => this.push(null),
      error: (error) => fail(this, error),
    });
    this._read = () => source.resume?.();
    return this;
  }

  [Symbol.asyncIterator]() {
    return this.iterator();
  }

  async *iterator({ destroyOnReturn = true } = {}) {
    /** @type {{ error: unknown } | undefined} */
    let ending;
    let wake = () => {};
    const stops = [
      listen(this, { readable: () => wake() }),
      finished(this, { writable: false }, (error) => {
        ending = { error };
        wake();
      }),
    ];
    try {
      for (let chunk; ;) {
        if (!this._readableState.destroyed && (chunk = this.read()) !== null) yield chunk;
        else if (!ending) await new Promise((resolve) => (wake = () => resolve(undefined)));
        else if (ending.error) throw ending.error;
        else return;
      }
    } finally {
      // The listeners stay on a stream that is destroyed, to take its error.
      if (!destroyOnReturn) stops.forEach((stop) => stop());
      else if (!ending || ending.error) this.destroy(ending ? undefined : abortError());
    }
  }

  /** @param {any} source @param {object} [options] */
  static from(source, options) {
    const items = typeof source === "string" || source instanceof Uint8Array ? [source] : source;
    const iterator = (items?.[Symbol.asyncIterator] ?? items?.[Symbol.iterator])?.call(items);
    if (!iterator) throw wrongType("iterable", "iterable", source);
    let isPulling = false;
    /** @param {Readable} stream */
    async function pull(stream) {
      for (let hasRoom = true; hasRoom;) {
        const { done, value } = await iterator.next();
        const item = done ? null : await value;
        if (!done && item === null) throw streamError("NULL_VALUES", "May not write null values to stream");
        hasRoom = stream.push(item);
      }
      isPulling = false;
    }
    const stream = new Readable({
      objectMode: true,
      highWaterMark: 1,
      ...options,
      read() {
        if (isPulling) return;
        isPulling = true;
        pull(stream).catch((error) => stream.destroy(error));
      },
      /** @param {unknown} error @param {import("./base.js").Done} done */
      destroy: (error, done) =>
        void Promise.try(() => iterator.return?.()).then(
          () => done(error),
          (other) => done(other ?? error),
        ),
    });
    return stream;
  }
}

Object.assign(Readable.prototype, { addListener: Readable.prototype.on, off: Readable.prototype.removeListener });
defineGetters(Readable.prototype, "_readableState", {
  readable: (side) => !side.isOff && !side.destroyed && !side.errorEmitted && !side.endEmitted,
  readableAborted: (side) => Boolean(side.destroyed || side.errored) && !side.endEmitted,
  readableDidRead: (side) => side.dataEmitted,
  readableEncoding: (side) => side.encoding,
  readableEnded: (side) => side.endEmitted,
  readableFlowing: (side) => side.flowing,
  readableHighWaterMark: (side) => side.highWaterMark,
  readableLength: (side) => side.length,
  readableObjectMode: (side) => side.objectMode,
});

/** @param {Readable} stream @param {any} given @param {string | undefined} encoding @param {boolean} isFirst */
function add(stream, given, encoding, isFirst) {
  const state = stream._readableState;
  let chunk = given;
  if (!state.objectMode && given !== undefined) {
    const isText = typeof given === "string";
    if (!isText && !ArrayBuffer.isView(given)) return fail(stream, wrongType("chunk", "a string or bytes", given));
    const isDecoded = isText && state.encoding === (encoding ?? state.defaultEncoding);
    if (!isDecoded)
      chunk = isText
        ? Buffer.from(given, encoding || state.defaultEncoding)
        : Buffer.isBuffer(given)
          ? given
          : toBuffer(given);
  }
  if (state.decoder && chunk instanceof Uint8Array)
    chunk = isFirst ? toBuffer(chunk).toString(state.decoder.encoding) : state.decoder.write(chunk);
  const size = state.objectMode ? 1 : (chunk?.length ?? 0);
  if (size > 0 && state.flowing && state.length === 0 && !state.sync && stream.listenerCount("data") > 0)
    deliver(stream, chunk);
  else if (size > 0) {
    state.length += size;
    if (isFirst) state.buffer.unshift(chunk);
    else state.buffer.push(chunk);
    if (state.needReadable) announce(stream);
  }
  readAhead(stream);
}

/** @param {Readable} stream @param {unknown} chunk */
function deliver(stream, chunk) {
  stream._readableState.dataEmitted = true;
  stream.emit("data", chunk);
}

/** How much a read of this size would get now. @param {ReadableState} state @param {number | undefined} size */
function available(state, size) {
  if (state.length === 0 || (size !== undefined && size <= 0)) return 0;
  if (state.objectMode) return 1;
  if (size !== undefined && !Number.isNaN(size)) return size <= state.length ? size : state.ended ? state.length : 0;
  if (!state.flowing) return state.length;
  const first = state.buffer.shift();
  state.buffer.unshift(first);
  return first.length;
}

/** @param {ReadableState} state @param {number} count */
function take(state, count) {
  state.length -= count;
  if (state.objectMode) return state.buffer.shift();
  const parts = [];
  for (let left = count, part; left > 0; left -= part.length) {
    part = state.buffer.shift();
    if (part.length > left) {
      state.buffer.unshift(part.slice(left));
      part = part.slice(0, left);
    }
    parts.push(part);
  }
  return parts.length === 1 ? parts[0] : state.decoder ? parts.join("") : Buffer.concat(parts);
}

/** Emits `readable` once the pushing is over. @param {Readable} stream */
function announce(stream) {
  const state = stream._readableState;
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  nextTick(() => emitReadable(stream));
}

/** @param {Readable} stream */
function emitReadable(stream) {
  const state = stream._readableState;
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) stream.emit("readable");
  state.emittedReadable = false;
  state.needReadable = !state.flowing && !state.ended && state.length <= state.highWaterMark;
  flow(stream);
}

/** @param {Readable} stream */
function flow(stream) {
  while (stream._readableState.flowing && stream.read() !== null);
}

/** Fills the buffer, for as long as `_read` pushes at once. @param {Readable} stream */
function readAhead(stream) {
  const state = stream._readableState;
  if (state.readingMore || !state.constructed) return;
  state.readingMore = true;
  nextTick(() => {
    const wantsMore = () => state.length < state.highWaterMark || (state.flowing && state.length === 0);
    for (let before = -1; before !== state.length && !state.ended && !state.reading && wantsMore();) {
      before = state.length;
      stream.read(0);
    }
    state.readingMore = false;
  });
}

/** @param {Readable} stream */
function leaveReadableMode(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.readableListening) return;
  if (state.resumeScheduled && !state.isPausedByUser) state.flowing = true;
  else if (stream.listenerCount("data") > 0) stream.resume();
  else state.flowing = null;
}

/** @param {Readable} stream */
function endInput(stream) {
  const state = stream._readableState;
  if (state.ended) return;
  const last = state.decoder?.end();
  if (last) {
    state.buffer.push(last);
    state.length += state.objectMode ? 1 : last.length;
  }
  state.ended = true;
  if (state.sync) announce(stream);
  else emitReadable(stream);
}

/** @param {any} stream */
function endOutput(stream) {
  const state = stream._readableState;
  if (state.endEmitted) return;
  nextTick(() => {
    if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
    state.endEmitted = true;
    stream.emit("end");
    if (stream.allowHalfOpen === false && stream.writable) nextTick(() => stream.writable && stream.end());
    else destroyIfOver(stream);
  });
}
