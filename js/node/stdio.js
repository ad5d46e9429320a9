// `process.stdin`, `process.stdout` and `process.stderr`.

import { kernel, timers } from "../kernel/internals.js";
import { writeTo } from "./fs/descriptors.js";
import stream from "./stream.js";

/** @param {1 | 2} fd */
function output(fd) {
  const sink = new stream.Writable({
    /** @param {Uint8Array} bytes @param {string} _encoding @param {() => void} done */
    write(bytes, _encoding, done) {
      writeTo(fd, bytes);
      done();
    },
  });
  // As in Node.js, a pipe or a pipeline never ends it.
  return Object.assign(sink, { fd, _isStdio: true });
}

export const stdout = output(1);
export const stderr = output(2);

let isReading = false;
/** A script lasts while it waits for input, and not once it has paused or closed the stream. */
const waiting = timers.setInterval(() => {}, 2 ** 31 - 1).unref();

export const stdin = Object.assign(
  new stream.Readable({
    read() {
      if (stdin._readableState.flowing !== false || stdin.listenerCount("readable") > 0) waiting.refresh().ref();
      isReading = true;
      kernel.readInput(false);
    },
  }),
  { fd: 0, unref: () => void waiting.unref(), ref: () => void (isReading && waiting.ref()) },
);
stdin.on("pause", stdin.unref).on("close", stdin.unref).on("resume", stdin.ref);

/** @param {ArrayBuffer} bytes None at the end. */
export function receiveInput(bytes) {
  isReading = false;
  waiting.unref();
  stdin.push(bytes.byteLength > 0 ? Buffer.from(bytes) : null);
}
