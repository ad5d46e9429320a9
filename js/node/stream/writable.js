// `Writable`. One write is under way at a time, and the rest wait in its buffer.

import { encodingNamed, nodeError, toBuffer, wrongType } from "../../kernel/internals.js";
import { SET_UP } from "../callable.js";
import {
  attempt,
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

/**
 * @typedef {import("./base.js").Done} Done
 * @typedef {{ chunk: any, encoding: string, callback: Done | undefined }} Write
 */

export class WritableState extends SideState {
  /** @type {Queue<Write>} */
  buffered = new Queue();
  isOff = false;
  writing = false;
  corked = 0;
  needDrain = false;
  /** Whether `end()` has been called. */
  ending = false;
  ended = false;
  finalCalled = false;
  prefinished = false;
  finished = false;
  decodeStrings = true;
  /** Writes whose callbacks are still to be called. */
  pendingcb = 0;
  /** The callbacks of `end()`. @type {Done[]} */
  onFinished = [];
}

export class Writable extends Stream {
  /** A duplex stream is one too, though it inherits from `Readable`. @param {any} value */
  static [Symbol.hasInstance](value) {
    if (Function.prototype[Symbol.hasInstance].call(this, value)) return true;
    return this.prototype === Writable.prototype && value?._writableState instanceof WritableState;
  }

  /** @param {any[]} values Options. */
  [SET_UP](...values) {
    super[SET_UP]();
    this._setUpWriting(values[0] ?? {});
    setUpStream(this, values[0] ?? {}, ["write", "writev", "final"], () => this._startWriting());
  }

  /** @param {any} options */
  _setUpWriting(options) {
    /** @type {WritableState} */
    this._writableState = Object.assign(new WritableState(options, "writable"), {
      decodeStrings: options.decodeStrings !== false,
    });
  }

  _startWriting() {
    writeBuffered(this);
    finishIfDue(this);
  }

  /** @this {any} @param {any} chunk @param {string} encoding @param {Done} done */
  _write(chunk, encoding, done) {
    if (!this._writev) throw notImplemented("_write()");
    this._writev([{ chunk, encoding }], done);
  }

  /** @param {unknown} error @param {Done} done */
  _destroy(error, done) {
    done(error);
  }

  /** @param {unknown} [error] */
  destroy(error) {
    if (!this._writableState.destroyed) nextTick(() => refuseBuffered(this._writableState));
    return destroy(this, error);
  }

  /** Says whether there is room for more. @param {any} given @param {any} [encoding] @param {Done} [callback] @returns {boolean} */
  write(given, encoding, callback) {
    return typeof encoding === "function"
      ? write(this, given, undefined, encoding)
      : write(this, given, encoding, callback);
  }

  /** @param {any[]} values A last chunk, its encoding and a callback, each of which may be left out. */
  end(...values) {
    const state = this._writableState;
    const callback = values.find((value) => typeof value === "function");
    const [chunk, encoding] = values.map((value) => (value === callback ? undefined : value));
    if (chunk != null) write(this, chunk, encoding, undefined);
    state.corked = Math.min(state.corked, 1);
    this.uncork();
    if (state.finished)
      nextTick(() => callback?.(streamError("ALREADY_FINISHED", "Cannot call end after a stream was finished")));
    else if (state.destroyed || state.errored) nextTick(() => callback?.(state.errored ?? wasDestroyed("end")));
    else if (callback) state.onFinished.push(callback);
    if (!state.errored && !state.ending) {
      state.ending = true;
      finishIfDue(this);
      state.ended = true;
    }
    return this;
  }

  cork() {
    this._writableState.corked++;
  }

  uncork() {
    if (this._writableState.corked > 0 && --this._writableState.corked === 0) writeBuffered(this);
  }

  /** @param {string} encoding */
  setDefaultEncoding(encoding) {
    encodingNamed(encoding);
    this._writableState.defaultEncoding = encoding;
    return this;
  }
}

defineGetters(Writable.prototype, "_writableState", {
  writable: (side) => !side.isOff && !side.destroyed && !side.errored && !side.ending,
  writableAborted: (side) => Boolean(side.destroyed || side.errored) && !side.finished,
  writableCorked: (side) => side.corked,
  writableEnded: (side) => side.ending,
  writableFinished: (side) => side.finished,
  writableHighWaterMark: (side) => side.highWaterMark,
  writableLength: (side) => side.length,
  writableNeedDrain: (side) => side.needDrain && !side.destroyed && !side.ending,
  writableObjectMode: (side) => side.objectMode,
});

/** @param {string} method */
const wasDestroyed = (method) => streamError("DESTROYED", `Cannot call ${method} after a stream was destroyed`);

/** @param {WritableState} state @param {Write} each */
const sizeOf = (state, each) => (state.objectMode ? 1 : each.chunk.length);

/** @param {Writable} stream @param {any} chunk @param {string | undefined} encoding @param {Done | undefined} callback */
function write(stream, chunk, encoding, callback) {
  const state = stream._writableState;
  if (chunk === null) throw streamError("NULL_VALUES", "May not write null values to stream");
  const next = { chunk, encoding: encoding || state.defaultEncoding, callback };
  if (!state.objectMode && (typeof chunk !== "string" || state.decodeStrings)) {
    if (typeof chunk === "string") next.chunk = Buffer.from(chunk, next.encoding);
    else if (!ArrayBuffer.isView(chunk)) throw wrongType("chunk", "a string or bytes", chunk);
    else if (!Buffer.isBuffer(chunk)) next.chunk = toBuffer(chunk);
    next.encoding = "buffer";
  }
  if (state.ending || state.destroyed) {
    const error = state.ending ? streamError("WRITE_AFTER_END", "write after end") : wasDestroyed("write");
    nextTick(() => callback?.(error));
    fail(stream, error);
    return false;
  }
  state.pendingcb++;
  state.length += sizeOf(state, next);
  if (state.writing || state.corked || state.errored || !state.constructed) state.buffered.push(next);
  else start(stream, [next]);
  const hasRoom = state.length < state.highWaterMark || state.length === 0;
  state.needDrain ||= !hasRoom;
  return hasRoom && !state.errored && !state.destroyed;
}

/** @param {any} stream @param {Write[]} writes */
function start(stream, writes) {
  /** @type {WritableState} */
  const state = stream._writableState;
  let isDone = false;
  /** @type {Done} */
  const done = (error) => {
    if (isDone) return fail(stream, nodeError(Error, "ERR_MULTIPLE_CALLBACK", "Callback called multiple times"));
    isDone = true;
    state.writing = false;
    for (const each of writes) state.length -= sizeOf(state, each);
    if (error) for (const side of [state, stream._readableState ?? state]) side.errored ??= error;
    // A write that ends at once is inside the loop over the buffer already.
    if (state.sync) return nextTick(() => afterWrite(stream, writes, error));
    writeBuffered(stream);
    afterWrite(stream, writes, error);
  };
  state.writing = state.sync = true;
  if (writes.length > 1) stream._writev(writes, done);
  else stream._write(writes[0].chunk, writes[0].encoding, done);
  state.sync = false;
}

/** @param {any} stream */
function writeBuffered(stream) {
  const state = stream._writableState;
  while (
    state.buffered.length > 0 &&
    !state.writing &&
    !state.corked &&
    !state.destroyed &&
    !state.errored &&
    state.constructed
  ) {
    start(stream, stream._writev ? state.buffered.takeAll() : [state.buffered.shift()]);
  }
}

/** @param {Writable} stream @param {Write[]} writes @param {unknown} error */
function afterWrite(stream, writes, error) {
  const state = stream._writableState;
  if (!error && state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit("drain");
  }
  state.pendingcb -= writes.length;
  for (const { callback } of writes) callback?.(error ?? state.errored);
  if (error || state.destroyed) refuseBuffered(state);
  if (error) return fail(stream, error);
  writeBuffered(stream);
  finishIfDue(stream);
}

/** @param {WritableState} state */
function refuseBuffered(state) {
  if (state.writing) return;
  for (const each of state.buffered.takeAll()) {
    state.length -= sizeOf(state, each);
    each.callback?.(state.errored ?? wasDestroyed("write"));
  }
  for (const callback of state.onFinished.splice(0)) callback(state.errored ?? wasDestroyed("end"));
}

/** @param {any} stream */
function finishIfDue(stream) {
  /** @type {WritableState} */
  const state = stream._writableState;
  const isBroken = () => state.destroyed || state.errored;
  if (!state.ending || state.finalCalled || state.pendingcb > 0 || !state.constructed || isBroken()) return;
  state.finalCalled = true;
  attempt(
    (done) => (stream._final ? stream._final(done) : done()),
    (error) => {
      if (error) return fail(stream, error);
      if (isBroken()) return;
      state.prefinished = true;
      stream.emit("prefinish");
      nextTick(() => {
        if (state.errored || state.closeEmitted) return;
        state.finished = true;
        for (const callback of state.onFinished.splice(0)) callback(null);
        stream.emit("finish");
        destroyIfOver(stream);
      });
    },
  );
}
