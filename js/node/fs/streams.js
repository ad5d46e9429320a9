// `fs.ReadStream` and `fs.WriteStream`.

import { timers } from "../../kernel/internals.js";
import { callable, SET_UP } from "../callable.js";
import "../stream.js";
import { finished } from "../stream/finished.js";
import { Readable } from "../stream/readable.js";
import { Writable } from "../stream/writable.js";
import { descriptorOperations, isOpen, readFrom, writeTo } from "./descriptors.js";
import { optionsOf } from "./operations.js";

/** @typedef {(error?: unknown) => void} Done */

/** The work waits a turn, so that a long file does not starve timers and events. @param {() => void} work @param {Done} done */
function later(work, done) {
  timers.setImmediate(() => {
    try {
      work();
    } catch (error) {
      return done(error);
    }
    done();
  });
}

/** Gives a stream its file, and returns the options for its base class. @param {any} stream @param {any} path @param {any} given @param {string} defaultFlags */
function setUpFile(stream, path, given, defaultFlags) {
  /** @type {any} */
  const {
    fd = null,
    flags = defaultFlags,
    mode,
    start,
    end = Infinity,
    autoClose = true,
    ...options
  } = optionsOf(given);
  Object.assign(stream, { path, fd: fd?.fd ?? fd, flags, start, end: stream.end ?? end, pending: true });
  return {
    ...options,
    autoDestroy: autoClose,
    /** @param {Done} done */
    construct(done) {
      later(
        () => (stream.fd ??= descriptorOperations.open(path, flags, mode)),
        (error) => {
          done(error);
          stream.pending = Boolean(error);
          if (!error) for (const event of ["open", "ready"]) stream.emit(event, stream.fd);
        },
      );
    },
    /** @param {unknown} error @param {Done} done */
    destroy(error, done) {
      later(
        () => isOpen(stream.fd) && descriptorOperations.close(stream.fd),
        (failure) => done(error ?? failure),
      );
    },
  };
}

class ReadStream extends Readable {
  /** @param {any[]} values A path and options. */
  [SET_UP](...values) {
    super[SET_UP](setUpFile(this, values[0], values[1], "r"));
    this.bytesRead = 0;
  }

  /** @this {any} @param {number} size */
  _read(size) {
    const position = (this.start ?? 0) + this.bytesRead;
    const length = Math.max(Math.min(size, this.end - position + 1), 0);
    let bytes = new Uint8Array();
    later(
      () => (bytes = readFrom(this.fd, length, this.start === undefined ? null : position)),
      (error) => {
        if (error) return this.destroy(error);
        this.bytesRead += bytes.length;
        this.push(bytes.length > 0 ? bytes : null);
      },
    );
  }

  /** @param {() => void} [callback] */
  close(callback) {
    if (callback) finished(this, {}, () => callback());
    this.destroy();
  }
}

class WriteStream extends Writable {
  /** @param {any[]} values A path and options. */
  [SET_UP](...values) {
    const { encoding, ...options } = setUpFile(this, values[0], values[1], "w");
    super[SET_UP]({ ...options, defaultEncoding: encoding });
    this.bytesWritten = 0;
  }

  /** @this {any} @param {{ chunk: Uint8Array }[]} writes @param {Done} done */
  _writev(writes, done) {
    const position = this.start === undefined ? null : this.start + this.bytesWritten;
    const bytes = Buffer.concat(writes.map(({ chunk }) => chunk));
    later(() => (this.bytesWritten += writeTo(this.fd, bytes, position)), done);
  }

  /** @param {() => void} [callback] */
  close(callback) {
    if (callback) finished(this, {}, callback);
    if (!this._writableState.ending) this.end();
  }
}

export default { ReadStream: callable(ReadStream), WriteStream: callable(WriteStream) };
