// Tells when a stream is over. It may be another library's, with only some of the fields of ours.

import { checkFunction, onAbort } from "../errors.js";
import { listen } from "../events.js";
import { nextTick, streamError } from "./base.js";

/** @param {any} stream */
export const isReadableStream = (stream) =>
  typeof stream?.pipe === "function" &&
  typeof stream.on === "function" &&
  (!stream._writableState || Boolean(stream._readableState));
/** @param {any} stream */
export const isWritableStream = (stream) => typeof stream?.write === "function" && typeof stream.on === "function";

/**
 * Returns what removes its listeners. They stay after the callback, so that a late error is not thrown.
 * @param {any} stream
 * @param {{ readable?: boolean, writable?: boolean, error?: boolean, signal?: AbortSignal }} options
 * @param {import("./base.js").Done} callback
 */
export function finished(stream, options, callback) {
  checkFunction("callback", callback);
  const { _readableState: reading, _writableState: writing } = stream;
  const state = reading ?? writing;
  let awaitsEnd = (options.readable ?? isReadableStream(stream)) && !reading?.endEmitted;
  let awaitsFinish = (options.writable ?? isWritableStream(stream)) && !writing?.finished;
  let isDone = false;
  /** @param {unknown} [error] */
  const done = (error) => {
    if (isDone) return;
    isDone = true;
    stopWatching?.();
    callback.call(stream, error);
  };
  const onClose = () => {
    const isEarly = (awaitsEnd && !(reading?.ended && reading.length === 0)) || awaitsFinish;
    done(state?.errored || (isEarly ? streamError("PREMATURE_CLOSE", "Premature close") : undefined));
  };
  const check = () => {
    // One that is about to close is waited for, since that may still fail, as a file's last write does.
    const willClose =
      state?.autoDestroy && state.emitClose && (reading?.endEmitted ?? true) && (writing?.finished ?? true);
    if (!awaitsEnd && !awaitsFinish && (!willClose || state.closeEmitted)) done();
  };
  const stop = listen(stream, {
    end: () => ((awaitsEnd = false), check()),
    finish: () => ((awaitsFinish = false), check()),
    close: onClose,
    ...(options.error !== false && { error: done }),
  });
  nextTick(state?.closeEmitted || state?.errorEmitted ? onClose : check);
  const stopWatching = onAbort(options.signal, (error) => nextTick(() => done(error)));
  return () => {
    isDone = true;
    stop();
  };
}
