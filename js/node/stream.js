// `node:stream`.

import { callable } from "./callable.js";
import { checkFunction, onAbort } from "./errors.js";
import { lacking } from "./lacking.js";
import { highWaterMarks, Stream } from "./stream/base.js";
import { Duplex, PassThrough, Transform } from "./stream/duplex.js";
import { finished } from "./stream/finished.js";
import "./stream/operators.js";
import { pipeline } from "./stream/pipeline.js";
import { Readable, ReadableState } from "./stream/readable.js";
import { duplexFromWeb, readableFromWeb, readableToWeb, writableFromWeb, writableToWeb } from "./stream/web.js";
import { Writable, WritableState } from "./stream/writable.js";

/** @param {(done: import("./stream/base.js").Done) => unknown} start */
const promised = (start) =>
  new Promise((resolve, reject) => start((error, value) => (error ? reject(error) : resolve(value))));
/** Stages may also come as one array. @param {any[]} values */
const stagesIn = (values) => (values.length === 1 && Array.isArray(values[0]) ? values[0] : values);

const promises = {
  /** @param {unknown} stream @param {object} [options] */
  finished: (stream, options = {}) => promised((done) => finished(stream, options, done)),
  /** @param {any[]} values */
  pipeline(...values) {
    const last = values.at(-1);
    const hasOptions = Object(last).constructor === Object && !last.write && !last.writable;
    return promised((done) =>
      pipeline(stagesIn(hasOptions ? values.slice(0, -1) : values), hasOptions ? last : {}, done),
    );
  },
};

/** @param {Function} withCallback @param {Function} withPromise */
const promisifiable = (withCallback, withPromise) =>
  Object.assign(withCallback, { [Symbol.for("nodejs.util.promisify.custom")]: withPromise });

const Base = callable(Stream);

export default Object.assign(Base, {
  Stream: Base,
  Readable: Object.assign(callable(Readable), { fromWeb: readableFromWeb, toWeb: readableToWeb, ReadableState }),
  Writable: Object.assign(callable(Writable), { fromWeb: writableFromWeb, toWeb: writableToWeb, WritableState }),
  Duplex: Object.assign(callable(Duplex), {
    from: lacking("Duplex.from of stream", "Use pipeline, which takes iterables and functions."),
    fromWeb: duplexFromWeb,
    toWeb: (/** @type {Duplex} */ both) => ({ readable: readableToWeb(both), writable: writableToWeb(both) }),
  }),
  Transform: callable(Transform),
  PassThrough: callable(PassThrough),
  /** @param {AbortSignal} signal @param {Readable} stream */
  addAbortSignal: (signal, stream) =>
    stream.once(
      "close",
      onAbort(signal, (error) => stream.destroy(error)),
    ),
  finished: promisifiable(
    (/** @type {any[]} */ ...values) => finished(values[0], (values.length > 2 && values[1]) || {}, values.at(-1)),
    promises.finished,
  ),
  getDefaultHighWaterMark: (isObjectMode = false) => highWaterMarks[+isObjectMode],
  isDisturbed: (/** @type {any} */ stream) => Boolean(stream?.readableDidRead || stream?.readableAborted),
  isErrored: (/** @type {any} */ stream) => Boolean(stream?.errored),
  isReadable: (/** @type {any} */ stream) => stream?.readable === true,
  isWritable: (/** @type {any} */ stream) => stream?.writable === true,
  pipeline: promisifiable(
    (/** @type {any[]} */ ...values) =>
      pipeline(stagesIn(values.slice(0, -1)), {}, checkFunction("callback", values.at(-1))),
    promises.pipeline,
  ),
  promises,
  setDefaultHighWaterMark: (/** @type {boolean} */ isObjectMode, /** @type {number} */ size) =>
    void (highWaterMarks[+isObjectMode] = size),
});
