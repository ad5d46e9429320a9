// Node's streams as the web's, and the other way round.

import { once } from "../events.js";
import { Duplex } from "./duplex.js";
import { finished } from "./finished.js";
import { Readable } from "./readable.js";
import { Writable } from "./writable.js";

/** @typedef {import("./base.js").Done} Done */

/** @param {ReadableStream} source @param {object} [options] */
export const readableFromWeb = (source, options) => new Readable({ ...options, ...readingFrom(source) });
/** @param {WritableStream} target @param {object} [options] */
export const writableFromWeb = (target, options) => new Writable({ ...options, ...writingTo(target) });

/** @param {ReadableWritablePair} pair @param {object} [options] */
export function duplexFromWeb({ readable, writable }, options) {
  const [reading, writing] = [readingFrom(readable), writingTo(writable)];
  /** @param {unknown} error @param {Done} done */
  const destroy = (error, done) => reading.destroy(error, () => writing.destroy(error, done));
  return new Duplex({ ...options, ...reading, ...writing, destroy });
}

/** @param {any} source */
export function readableToWeb(source) {
  const chunks = source[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.isBuffer(value) && !source.readableObjectMode ? new Uint8Array(value) : value);
    },
    cancel: () => void source.destroy(),
  });
}

/** @param {any} target */
export function writableToWeb(target) {
  const { promise: over, resolve, reject } = Promise.withResolvers();
  return new globalThis.WritableStream({
    start(controller) {
      finished(target, { readable: false }, (error) => (error ? reject(error) : resolve(undefined)));
      over.catch((error) => controller.error(error));
    },
    write: async (chunk) => void (target.write(chunk) || (await once(target, "drain"))),
    close: async () => void (target.end(), await over),
    abort: (reason) => void target.destroy(reason),
  });
}

/** @param {ReadableStream} source */
function readingFrom(source) {
  const reader = source.getReader();
  return {
    /** @this {Readable} */
    read() {
      reader.read().then(
        ({ done, value }) => this.push(done ? null : value),
        (error) => this.destroy(error),
      );
    },
    destroy: destroyBy((error) => reader.cancel(error)),
  };
}

/** @param {WritableStream} target */
function writingTo(target) {
  const writer = target.getWriter();
  return {
    /** @param {unknown} chunk @param {string} _encoding @param {Done} done */
    write: (chunk, _encoding, done) => void writer.write(chunk).then(() => done(), done),
    /** @param {Done} done */
    final: (done) => void writer.close().then(() => done(), done),
    destroy: destroyBy((error) => writer.abort(error)),
  };
}

/** @param {(error: unknown) => Promise<void>} stop @returns {(error: unknown, done: Done) => void} */
function destroyBy(stop) {
  return (error, done) =>
    void stop(error).then(
      () => done(error),
      () => done(error),
    );
}
