// Streams with both sides: `Duplex`, `Transform` and `PassThrough`.

import { SET_UP } from "../callable.js";
import { notImplemented, setUpStream } from "./base.js";
import { Readable } from "./readable.js";
import { Writable } from "./writable.js";

/** @typedef {import("./base.js").Done} Done */

/** Its prototype gets the members of `Writable` below. */
const BothSides = /** @type {new (...values: any[]) => Readable & Writable & { destroyed: boolean }} */ (
  /** @type {unknown} */ (Readable)
);

export class Duplex extends BothSides {
  /** @param {any[]} values Options. */
  [SET_UP](...values) {
    const options = values[0] ?? {};
    this._setUpReading(options);
    this._setUpWriting(options);
    this.allowHalfOpen = options.allowHalfOpen !== false;
    if (options.readable === false) Object.assign(this._readableState, { ended: true, endEmitted: true });
    if (options.writable === false) Object.assign(this._writableState, { ending: true, ended: true, finished: true });
    setUpStream(this, options, ["read", "write", "writev", "final"], () => {
      this._startReading();
      this._startWriting();
    });
  }
}

for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(Writable.prototype))) {
  if (name === "destroy" || !(name in Readable.prototype)) Object.defineProperty(Duplex.prototype, name, descriptor);
}

const WAITING = Symbol("waiting for a reader");

export class Transform extends Duplex {
  /** @param {any[]} values Options. */
  [SET_UP](...values) {
    super[SET_UP](...values);
    this._readableState.sync = false;
    const { transform, flush } = values[0] ?? {};
    if (typeof transform === "function") this._transform = transform;
    if (typeof flush === "function") Object.assign(this, { _flush: flush });
    // One with a `_final` of its own is still flushed.
    this.on(
      "prefinish",
      () => this._final !== Transform.prototype._final && flushAndEnd(this, (error) => error && this.destroy(error)),
    );
  }

  /** @param {any} _chunk @param {string} _encoding @param {Done} _done */
  _transform(_chunk, _encoding, _done) {
    throw notImplemented("_transform()");
  }

  /** @param {any} chunk @param {string} encoding @param {Done} done */
  _write(chunk, encoding, done) {
    const reading = this._readableState;
    const before = reading.length;
    this._transform(chunk, encoding, (error, value) => {
      if (error) return done(error);
      if (value != null) this.push(value);
      const hasRoom = reading.length === before || reading.length < reading.highWaterMark;
      if (hasRoom || reading.ended || this._writableState.ended) done();
      else this._whenRead(done);
    });
  }

  /** @param {() => void} proceed */
  _whenRead(proceed) {
    Reflect.set(this, WAITING, proceed);
  }

  _read() {
    const proceed = /** @type {(() => void) | undefined} */ (Reflect.get(this, WAITING));
    Reflect.set(this, WAITING, undefined);
    proceed?.();
  }

  /** @param {Done} done */
  _final(done) {
    flushAndEnd(this, done);
  }
}

/** @param {any} stream @param {Done} done */
function flushAndEnd(stream, done) {
  /** @type {Done} */
  const end = (error, value) => {
    if (error) return done(error);
    if (value != null) stream.push(value);
    stream.push(null);
    done();
  };
  if (stream._flush && !stream.destroyed) stream._flush(end);
  else end();
}

export class PassThrough extends Transform {
  /** @param {unknown} chunk @param {string} _encoding @param {Done} done */
  _transform(chunk, _encoding, done) {
    done(null, chunk);
  }
}
