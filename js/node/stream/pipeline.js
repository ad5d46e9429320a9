// `pipeline`, which joins streams, iterables and functions, and destroys them all if one fails.

import { nodeError } from "../../kernel/internals.js";
import { onAbort } from "../errors.js";
import { nextTick } from "./base.js";
import { finished, isReadableStream, isWritableStream } from "./finished.js";
import { Readable } from "./readable.js";
import { duplexFromWeb, writableFromWeb } from "./web.js";

/**
 * @param {any[]} stages
 * @param {{ signal?: AbortSignal, end?: boolean }} options
 * @param {import("./base.js").Done} callback
 */
export function pipeline(stages, { signal, end = true }, callback) {
  if (stages.length < 2) throw nodeError(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified');
  const controller = new AbortController();
  /** Those that have not finished. @type {Set<any>} */
  const open = new Set();
  let pending = 0;
  /** @type {any} */
  let failure;
  /** @type {unknown} */
  let result;

  /** @param {any} error */
  function abort(error) {
    // A stream that closed early is most often the effect of another's failure.
    if (!failure || failure.code === "ERR_STREAM_PREMATURE_CLOSE") failure = error;
    controller.abort();
    for (const stream of open) stream.destroy?.(error);
  }

  /** @param {unknown} [error] */
  function leave(error) {
    if (error) abort(error);
    if (--pending > 0) return;
    stopWatching();
    nextTick(() => callback(failure, result));
  }

  /** @param {any} stream @param {boolean} readable @param {boolean} writable */
  function watch(stream, readable, writable) {
    pending++;
    open.add(stream);
    finished(stream, { readable, writable }, (error) => {
      open.delete(stream);
      leave(error);
    });
  }

  /** @param {any} source A stream, or any iterable. */
  function asStream(source) {
    if (isReadableStream(source)) return source;
    const stream = Readable.from(source);
    watch(stream, true, false);
    return stream;
  }

  /** @type {any} */
  let source;
  for (const [index, given] of stages.entries()) {
    const isLast = index === stages.length - 1;
    const stage = given?.getWriter ? writableFromWeb(given) : given?.writable?.getWriter ? duplexFromWeb(given) : given;
    if (typeof stage === "function") {
      const input =
        isReadableStream(source) && !source[Symbol.asyncIterator]
          ? new Readable({ objectMode: true }).wrap(source)
          : source;
      source = index === 0 ? stage({ signal: controller.signal }) : stage(input, { signal: controller.signal });
      if (!isLast) continue;
      pending++;
      const drained = source?.then ? source : Array.fromAsync(source, () => {}).then(() => {});
      drained.then((/** @type {unknown} */ value) => ((result = value), leave()), leave);
    } else if (index === 0) {
      source = stage;
      if (isReadableStream(stage)) watch(stage, true, false);
    } else if (isWritableStream(stage)) {
      const staysOpen = isLast && (!end || stage._isStdio);
      asStream(source).pipe(stage, { end: !staysOpen });
      if (staysOpen) stage.on("error", abort);
      else watch(stage, !isLast, true);
      source = stage;
    } else
      throw nodeError(TypeError, "ERR_INVALID_ARG_TYPE", `Stage ${index + 1} of the pipeline cannot be written to`);
  }
  const stopWatching = onAbort(signal, abort);
  return source;
}
