// The three forms of each file operation: synchronous, with a promise, and with a callback.

import { bytesOf, library, timers, wrongType } from "../kernel/internals.js";
import { descriptorOperations, isOpen } from "./fs/descriptors.js";
import { Dirent, Stats } from "./fs/entries.js";
import { constants, operations, optionsOf } from "./fs/operations.js";

/** @typedef {(...values: any[]) => any} Operation */

/** @returns {typeof import("./fs/streams.js").default} */
const streams = () => library("fs/streams").default;
const all = { ...operations, ...descriptorOperations };

const fs = {
  ...adapted(all, "Sync", (operation) => operation),
  ...adapted(all, "", withCallback),
  constants,
  /** @param {any[]} values */
  createReadStream: (...values) => new (streams().ReadStream)(...values),
  /** @param {any[]} values */
  createWriteStream: (...values) => new (streams().WriteStream)(...values),
  Dirent,
  /** @param {string} path @param {(exists: boolean) => void} callback */
  exists: (path, callback) => void timers.setImmediate(() => callback(existsSync(path))),
  existsSync,
  get ReadStream() {
    return streams().ReadStream;
  },
  Stats,
  get WriteStream() {
    return streams().WriteStream;
  },
};
for (const name of ["realpath", "realpathSync"]) Reflect.get(fs, name).native = Reflect.get(fs, name);
const PROMISIFIED = {
  exists: (/** @type {string} */ path) => settleLater(existsSync, [path]),
  read: (/** @type {number} */ fd, /** @type {any[]} */ ...rest) => fileHandle(fd).read(...rest),
  write: (/** @type {number} */ fd, /** @type {unknown} */ data, /** @type {any[]} */ ...rest) =>
    fileHandle(fd).write(data, ...rest),
};
for (const [name, form] of Object.entries(PROMISIFIED)) {
  Reflect.get(fs, name)[Symbol.for("nodejs.util.promisify.custom")] = form;
}

export default fs;

export const promises = {
  ...adapted(operations, "", withPromise),
  constants,
  /** @param {any[]} values */
  open: async (...values) => fileHandle(await settleLater(all.open, values)),
  /** It also takes a stream or any other iterable. @param {any} file @param {any} data @param {any} [options] */
  async writeFile(file, data, options) {
    const isInParts =
      typeof data === "object" &&
      !ArrayBuffer.isView(data) &&
      (data?.[Symbol.asyncIterator] || data?.[Symbol.iterator]);
    const bytes = (/** @type {unknown} */ part) => bytesOf("data", part, optionsOf(options).encoding);
    const whole = isInParts ? Buffer.concat(await Array.fromAsync(data, bytes)) : data;
    return settleLater(all.writeFile, [file?.fd ?? file, whole, options]);
  },
};

/** @param {number} fd */
function fileHandle(fd) {
  /** @param {Operation} operation @returns {Operation} */
  const bound = (operation) => withPromise(operation).bind(undefined, fd);
  // One of its streams may have closed it.
  const close = () => void (isOpen(fd) && all.close(fd));
  const { appendFile, fdatasync: datasync, fstat: stat, fsync: sync, readFile, writeFile } = all;
  const createReadStream = (/** @type {object} */ options) => fs.createReadStream(undefined, { ...options, fd });
  return {
    ...adapted({ appendFile, close, datasync, readFile, stat, sync, writeFile }, "", bound),
    createReadStream,
    createWriteStream: (/** @type {object} */ options) => fs.createWriteStream(undefined, { ...options, fd }),
    fd,
    /** @param {any} [first] @param {any[]} range */
    async read(first = {}, ...range) {
      const [buffer = Buffer.alloc(16384), ...rest] = ArrayBuffer.isView(first)
        ? [first, ...range]
        : [first.buffer, first];
      return { bytesRead: await bound(all.read)(buffer, ...rest), buffer };
    },
    readLines: (/** @type {object} */ options) =>
      library("readline").default.createInterface(createReadStream(options)),
    /** @param {unknown} buffer @param {unknown[]} rest */
    write: async (buffer, ...rest) => ({ bytesWritten: await bound(all.write)(buffer, ...rest), buffer }),
    [Symbol.asyncDispose]: bound(close),
  };
}

/** @param {Record<string, Operation>} each @param {string} suffix @param {(operation: Operation) => Operation} adapt */
function adapted(each, suffix, adapt) {
  return Object.fromEntries(Object.entries(each).map(([name, operation]) => [name + suffix, adapt(operation)]));
}

/**
 * The work is done at once. Its result waits a turn, so that a loop of file calls does not starve timers and events.
 * @param {Operation} operation
 * @param {unknown[]} values
 */
async function settleLater(operation, values) {
  try {
    return operation(...values);
  } finally {
    await new Promise((resume) => timers.setImmediate(resume));
  }
}

/** @param {Operation} operation @returns {Operation} */
function withPromise(operation) {
  return (...values) => settleLater(operation, values);
}

/** @param {Operation} operation @returns {Operation} */
function withCallback(operation) {
  return (...values) => {
    const callback = operation === all.close && values.length === 1 ? () => {} : values.pop();
    if (typeof callback !== "function") throw wrongType("callback", "a function (or use node:fs/promises)", callback);
    const buffer = operation === all.read || operation === all.write ? [values[1]] : [];
    settleLater(operation, values).then((result) => callback(null, result, ...buffer), callback);
  };
}

/** As in Node.js, a path that may not be read does not exist. @param {import("./fs/calls.js").PathLike} path */
function existsSync(path) {
  try {
    operations.access(path);
    return true;
  } catch {
    return false;
  }
}
