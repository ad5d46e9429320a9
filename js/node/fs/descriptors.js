// Open files. The kernel holds none, so a descriptor is a path and a position, and each use passes the file rules.

import { bytesOf, kernel, makeError, nodeError, toBuffer, wrongValue } from "../../kernel/internals.js";
import { resolve } from "../path.js";
import { callFile, callForBytes, pathOf, writeFile } from "./calls.js";
import { Stats } from "./entries.js";

/** @typedef {{ path: string | undefined, position: number, size: number, flag: string }} OpenFile Without a path once it is removed. */

/** @typedef {import("./calls.js").PathLike} PathLike */

export const OPEN_FLAGS = {
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 64,
  O_EXCL: 128,
  O_TRUNC: 512,
  O_APPEND: 1024,
};
const STANDARD = /** @type {Record<string, number>} */ ({ "/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2 });
const PART_SIZE = 1 << 20;

/** @type {Map<number, OpenFile>} */
const files = new Map();
let lastDescriptor = 2;
/** What has come from the standard input and not been asked for yet. */
let unread = new Uint8Array();
/** For standard output and error. A character may be split between two writes. */
const decoders = [1, 2].map(() => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }));

/** @param {any} file */
export function isDescriptor(file) {
  return typeof file === "number" || (typeof file === "string" && Object.hasOwn(STANDARD, file));
}

/** No descriptor is given twice. @param {number} fd */
export function isOpen(fd) {
  return files.has(fd);
}

export const descriptorOperations = {
  /** @param {PathLike} path @param {string | number | null} [flag] @param {number | string} [mode] */
  open(path, flag, mode) {
    if (isDescriptor(path)) return descriptorOf(path);
    if (typeof flag === "number" && lettersOf(flag).startsWith("r") && flag & OPEN_FLAGS.O_CREAT) {
      writeFile(path, new Uint8Array(), "a", mode);
      // One that has text can be written only at its end, like any other.
      if (callFile("open", { call: "stat", path, follows: true }).size === 0) flag |= OPEN_FLAGS.O_TRUNC;
    }
    flag = typeof flag === "number" ? lettersOf(flag) : (flag ?? "r");
    if (!/^(rs?|[wa]x?)\+?$/.test(flag)) throw wrongValue("flags", "r, w, wx, a or ax", flag);
    if (flag.startsWith("r")) callForBytes("open", { call: "readPart", path, start: 0, length: 0 });
    else writeFile(path, new Uint8Array(), flag, mode);
    files.set(++lastDescriptor, { path: resolve(pathOf(path)), position: 0, size: 0, flag });
    return lastDescriptor;
  },
  /** @param {number} fd */
  close(fd) {
    if (fd > 2 && !files.delete(fd)) throw badDescriptor("close");
  },
  /** @param {number} fd */
  fstat: (fd) => new Stats(callFile("fstat", { call: "stat", path: fileOf(fd, "fstat").path, follows: true })),
  /** Each write has reached the file already. @param {number} fd */
  fsync: (fd) => void fileOf(fd, "fsync"),
  /** @param {number} fd */
  fdatasync: (fd) => void fileOf(fd, "fdatasync"),
  /** @param {number} fd @param {ArrayBufferView} target @param {any[]} range */
  read(fd, target, ...range) {
    const { part, position } = partOf(toBuffer(target), range);
    return toBuffer(readFrom(fd, part.length, position)).copy(part);
  },
  /** @param {number} fd @param {ArrayBufferView | string} data @param {any[]} rest */
  write(fd, data, ...rest) {
    if (typeof data === "string") return writeTo(fd, bytesOf("data", data, rest[1]), rest[0]);
    const { part, position } = partOf(bytesOf("data", data), rest);
    return writeTo(fd, part, position);
  },
};

/** @param {number} fd @param {number} length @param {number | bigint | null} [position] */
export function readFrom(fd, length, position) {
  if (fd === 0) {
    if (unread.length === 0) unread = kernel.readInput(true);
    const part = unread.subarray(0, length);
    unread = unread.subarray(length);
    return part;
  }
  const file = fileOf(fd, "read");
  const moves = position == null || position < 0;
  const start = moves ? file.position : Number(position);
  const bytes = callForBytes("read", { call: "readPart", path: file.path, start, length });
  if (moves) file.position += bytes.length;
  return bytes;
}

/** @param {any} file */
export function readToEnd(file) {
  const parts = [];
  for (let part; (part = readFrom(descriptorOf(file), PART_SIZE)).length > 0;) parts.push(part);
  return Buffer.concat(parts);
}

/** @param {any} target @param {Uint8Array} bytes @param {number | null} [position] */
export function writeTo(target, bytes, position) {
  const fd = descriptorOf(target);
  if (fd === 1 || fd === 2) kernel.write(fd === 1 ? "text" : "diagnostic", asText(fd, bytes));
  else {
    const file = fileOf(fd, "write");
    const isAtEnd =
      file.flag.startsWith("a") || (file.flag.startsWith("w") && (position ?? file.position) === file.size);
    if (!isAtEnd) throw unsupported("A file can be written only at its end", "Read it, and write all of it again.");
    writeFile(file.path, bytes, "a");
    file.size += bytes.length;
    if (position == null) file.position = file.size;
  }
  return bytes.length;
}

/** @param {any} file @returns {number} */
function descriptorOf(file) {
  return typeof file === "number" ? file : STANDARD[file];
}

/** An open file goes where it is moved. @param {PathLike} from @param {PathLike} [to] None if it is removed. */
export function followMove(from, to) {
  const [old, next] = [resolve(pathOf(from)), to === undefined ? undefined : resolve(pathOf(to))];
  for (const file of files.values()) {
    if (file.path && `${file.path}/`.startsWith(`${old}/`)) file.path = next && next + file.path.slice(old.length);
    else if (file.path === next) file.path = undefined;
  }
}

/** @param {number} fd @param {string} syscall */
function fileOf(fd, syscall) {
  const file = files.get(fd);
  if (!file) throw badDescriptor(syscall);
  if (!file.path) throw unsupported("The open file has been removed or replaced", "Close it before that.");
  return /** @type {OpenFile & { path: string }} */ (file);
}

/** @param {string} syscall */
function badDescriptor(syscall) {
  return Object.assign(nodeError(Error, "EBADF", `EBADF: bad file descriptor, ${syscall}`), { syscall });
}

/** @param {number} flags */
function lettersOf(flags) {
  const has = (/** @type {keyof typeof OPEN_FLAGS} */ name) => (flags & OPEN_FLAGS[name]) !== 0;
  const way = has("O_APPEND") ? "a" : has("O_TRUNC") || has("O_EXCL") ? "w" : "r";
  return way + (has("O_EXCL") ? "x" : "") + (has("O_RDWR") ? "+" : "");
}

/** @param {InstanceType<typeof Buffer>} bytes @param {any[]} range An offset, a length and a position, or an object of them. */
function partOf(bytes, range) {
  const [first, second, third] = range;
  const { offset, length, position } =
    Object(first) === first ? first : { offset: first, length: second, position: third };
  return { part: bytes.subarray(offset ?? 0, length == null ? undefined : (offset ?? 0) + length), position };
}

/** @param {1 | 2} fd @param {Uint8Array} bytes */
function asText(fd, bytes) {
  try {
    return decoders[fd - 1].decode(bytes, { stream: true });
  } catch {
    throw unsupported("A script's output is text, and these bytes are not UTF-8", "Write them to a file.");
  }
}

/** @param {string} message @param {string} hint */
function unsupported(message, hint) {
  return makeError({ layer: "script", code: "unsupported", message, hint });
}
