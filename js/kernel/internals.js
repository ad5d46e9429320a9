// All that `js/node` imports from the snapshot. None of it can do more than a cell can, and no op is handed on bare.

import { core } from "ext:core/mod.js";
import {
  op_kernel_close_codec,
  op_kernel_crc32,
  op_kernel_exit,
  op_kernel_file_call,
  op_kernel_load,
  op_kernel_next_tick,
  op_kernel_open_codec,
  op_kernel_read_input,
  op_kernel_resolve,
  op_kernel_run_codec,
  op_kernel_write,
} from "ext:core/ops";
import { reviveError } from "./errors.js";
import { Object, Reflect } from "./intrinsics.js";

export { makeError, reviveError } from "./errors.js";
export { importCommonJs, library } from "./library.js";
export * from "./node/arguments.js";
export { bytesOf, encodeAs, toBuffer } from "./node/buffer.js";
export { crypto as hashes } from "./node/crypto.js";
export { encodingNamed } from "./node/encodings.js";
export { system } from "./node/system.js";
export { timers } from "./timers.js";
export { Console, inspectWith, stripVTControlCharacters } from "./web.js";

/** The client's own globals, which a cell's `const browser` does not replace. @type {Record<string, any>} */
export const client = {};

const TYPES = `AnyArrayBuffer ArgumentsObject ArrayBuffer ArrayBufferView AsyncFunction BigIntObject BooleanObject
  BoxedPrimitive DataView Date GeneratorFunction GeneratorObject Map MapIterator ModuleNamespaceObject NativeError
  NumberObject Promise Proxy RegExp Set SetIterator SharedArrayBuffer StringObject SymbolObject TypedArray WeakMap
  WeakSet`.split(/\s+/);

/** V8's own checks, as `util.types` names them. @returns {Record<string, (value: unknown) => boolean>} */
export function typeChecks() {
  return Object.fromEntries(TYPES.map((type) => [`is${type}`, Reflect.get(core, `is${type}`)]));
}

/** @template T @param {() => T} call */
function reviving(call) {
  try {
    return call();
  } catch (fields) {
    throw reviveError(fields);
  }
}

export const kernel = {
  /** @type {typeof op_kernel_resolve} */
  resolve: (specifier, referrer, loader) => reviving(() => op_kernel_resolve(specifier, referrer, loader)),
  /** @type {typeof op_kernel_load} */
  load: (url) => op_kernel_load(url),
  /** @type {typeof op_kernel_file_call} */
  fileCall: (call, content) => op_kernel_file_call(call, content),
  /** @type {typeof op_kernel_next_tick} */
  nextTick: (callback) => reviving(() => op_kernel_next_tick(callback)),
  /** @param {number} code @returns {never} */
  exit(code) {
    for (;;) op_kernel_exit(code);
  },
  /** @type {typeof op_kernel_write} */
  write: (kind, text) => reviving(() => op_kernel_write(kind, text)),
  /** @type {typeof op_kernel_read_input} */
  readInput: (blocks) => reviving(() => op_kernel_read_input(blocks)),
  /** @type {typeof op_kernel_open_codec} */
  openCodec: (settings, dictionary) => op_kernel_open_codec(settings, dictionary),
  /** @type {typeof op_kernel_run_codec} */
  runCodec: (codec, input, flush, room, progress) => op_kernel_run_codec(codec, input, flush, room, progress),
  /** @type {typeof op_kernel_close_codec} */
  closeCodec: (codec) => op_kernel_close_codec(codec),
  /** @type {typeof op_kernel_crc32} */
  crc32: (data, start) => op_kernel_crc32(data, start),
};
