// The modules that are little more than other names for globals.

import { Console, system, toBuffer } from "../kernel/internals.js";
import { cache, createRequire, Module } from "./commonjs.js";
import { lacking } from "./lacking.js";
import { builtInNames } from "./modules.js";

export function buffer() {
  const constants = { MAX_LENGTH: Number.MAX_SAFE_INTEGER, MAX_STRING_LENGTH: 2 ** 29 - 24 };
  /** @param {ArrayBuffer | ArrayBufferView} input */
  const bytesIn = (input) => (ArrayBuffer.isView(input) ? toBuffer(input) : Buffer.from(input));
  return {
    atob,
    Blob,
    btoa,
    Buffer,
    constants,
    File,
    INSPECT_MAX_BYTES: 50,
    isAscii: (/** @type {Uint8Array} */ input) => bytesIn(input).every((byte) => byte < 0x80),
    isUtf8: (/** @type {Uint8Array} */ input) => Buffer.from(bytesIn(input).toString()).equals(bytesIn(input)),
    kMaxLength: constants.MAX_LENGTH,
    kStringMaxLength: constants.MAX_STRING_LENGTH,
    SlowBuffer: Buffer,
  };
}

export function os() {
  return {
    EOL: "\n",
    arch: () => system.arch,
    availableParallelism: () => 1,
    constants: { errno: {}, signals: {} },
    cpus: () => [],
    endianness: () => "LE",
    homedir: () => system.homeDir,
    platform: () => system.platform,
    release: () => "",
    tmpdir: () => system.tmpDir,
    type: () => system.platform.replace(/^./, (first) => first.toUpperCase()),
  };
}

export function moduleModule() {
  const isBuiltin = (/** @type {string} */ name) => builtInNames.includes(name.replace(/^node:/, ""));
  return Object.assign(Module, { _cache: cache, builtinModules: builtInNames, createRequire, isBuiltin, Module });
}

export function webStreams() {
  const isStream = (/** @type {string} */ name) => /(Stream|QueuingStrategy)$/.test(name);
  const names = Object.getOwnPropertyNames(globalThis).filter(
    (name) => isStream(name) && !Object.keys(globalThis).includes(name),
  );
  return Object.fromEntries(names.map((name) => [name, Reflect.get(globalThis, name)]));
}

export function consoleModule() {
  /** @typedef {{ write(text: string): unknown }} Sink */
  /** @param {Sink | { stdout: Sink, stderr?: Sink }} first @param {Sink} [second] */
  function StreamConsole(first, second) {
    const { stdout, stderr = stdout } = "stdout" in first ? first : { stdout: first, stderr: second };
    return new Console((/** @type {string} */ text, /** @type {number} */ level) =>
      (level > 1 ? stderr : stdout).write(text),
    );
  }
  return Object.assign(globalThis.console, { Console: StreamConsole });
}

/** No context is carried from call to call, so a resource has nothing to restore. */
export function asyncHooks() {
  class AsyncResource {
    /** @param {Function} callback @param {unknown} receiver @param {unknown[]} values */
    runInAsyncScope(callback, receiver, ...values) {
      return callback.apply(receiver, values);
    }

    /** @param {Function} callback */
    bind(callback) {
      return callback;
    }

    static bind = AsyncResource.prototype.bind;

    emitDestroy() {
      return this;
    }
  }
  class AsyncLocalStorage {
    getStore() {}
    run = lacking("run of AsyncLocalStorage", "Pass the context as an argument.");
    enterWith = this.run;
  }
  return { AsyncLocalStorage, AsyncResource, executionAsyncId: () => 0, triggerAsyncId: () => 0 };
}
