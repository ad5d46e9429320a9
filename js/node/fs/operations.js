// Each operation of `node:fs`, in its synchronous form.

import {
  bytesOf,
  checkRange,
  encodeAs,
  encodingNamed,
  hashes,
  nodeError,
  system,
  wrongValue,
} from "../../kernel/internals.js";
import { abortError } from "../errors.js";
import { dirname, join, relative, resolve } from "../path.js";
import { callFile, callForBytes, isMissing, modeOf, pathOf, writeFile } from "./calls.js";
import { followMove, isDescriptor, OPEN_FLAGS, readToEnd, writeTo } from "./descriptors.js";
import { Dirent, Stats } from "./entries.js";

/**
 * @typedef {import("./calls.js").PathLike} PathLike
 * @typedef {object} Options
 * @property {string | null} [encoding]
 * @property {string} [flag]
 * @property {number | string} [mode]
 * @property {boolean} [recursive]
 * @property {boolean} [force]
 * @property {boolean} [errorOnExist]
 * @property {boolean} [preserveTimestamps]
 * @property {boolean} [bigint]
 * @property {AbortSignal} [signal]
 * @property {boolean} [withFileTypes]
 * @property {boolean} [throwIfNoEntry]
 * @property {(from: string, to: string) => unknown} [filter]
 */

export const constants = Object.freeze({ F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1, ...OPEN_FLAGS });

export const operations = {
  /** @param {PathLike} path @param {Options | string} [options] */
  readFile(path, options) {
    const { encoding, flag = "r", signal } = optionsOf(options);
    if (signal?.aborted) throw abortError(signal);
    if (isDescriptor(path)) return encodeAs(readToEnd(path), encoding);
    if (/^[aw]/.test(flag)) writeFile(path, new Uint8Array(), flag);
    return encodeAs(callForBytes("open", { call: "read", path }), encoding);
  },
  /** @param {PathLike} path @param {unknown} data @param {Options | string} [options] */
  writeFile: (path, data, options) => write(path, data, optionsOf(options), "w"),
  /** @param {PathLike} path @param {unknown} data @param {Options | string} [options] */
  appendFile: (path, data, options) => write(path, data, optionsOf(options), "a"),
  /** @param {PathLike} path @param {Options} [options] */
  stat: (path, options) => stat("stat", path, options),
  /** @param {PathLike} path @param {Options} [options] */
  lstat: (path, options) => stat("lstat", path, options),
  /** @param {PathLike} path */
  access(path, mode = 0) {
    const writes = (mode & constants.W_OK) > 0;
    if (writes || !isAboveOurs(path)) callFile("access", { call: "access", path, writes });
    if (
      mode & constants.X_OK &&
      !isAboveOurs(path) &&
      !(callFile("access", { call: "stat", path, follows: true }).mode & 0o111)
    ) {
      throw nodeError(Error, "EACCES", `EACCES: permission denied, access '${pathOf(path)}'`);
    }
  },
  /** @param {PathLike} path @param {number | string} mode */
  chmod: (path, mode) => callFile("chmod", { call: "setAttributes", path, mode: modeOf(mode) }),
  /** @param {PathLike} path @param {(Date | number | string)[]} times Of access and change. A number is of seconds. */
  utimes(path, ...times) {
    const milliseconds = [times[0], times[1]].map((time) => Math.round(time instanceof Date ? +time : +time * 1000));
    callFile("utime", {
      call: "setAttributes",
      path,
      times: milliseconds.map((time) => checkRange("time", time, 0, 8.64e15)),
    });
  },
  /** @param {PathLike} path */
  realpath: (path) => callFile("realpath", { call: "realPath", path }),
  /** @param {PathLike} path @param {PathLike} dest */
  rename(path, dest) {
    callFile("rename", { call: "rename", path, dest: pathOf(dest) });
    followMove(path, dest);
  },
  copyFile,
  cp,
  mkdir,
  mkdtemp,
  readdir,
  rm,
  rmdir,
  unlink,
};

/** @param {Options | string | null | undefined} options @returns {Options} */
export function optionsOf(options) {
  const all = typeof options === "string" ? { encoding: options } : (options ?? {});
  if (all.encoding !== "buffer") encodingNamed(all.encoding);
  return all;
}

/** @param {PathLike} path @param {unknown} data @param {Options} options @param {string} defaultFlag */
function write(path, data, options, defaultFlag) {
  const { encoding, flag = defaultFlag, mode, signal } = options;
  if (signal?.aborted) throw abortError(signal);
  if (isDescriptor(path)) return void writeTo(path, bytesOf("data", data, encoding));
  writeFile(path, bytesOf("data", data, encoding), flag, mode);
}

/** @param {"stat" | "lstat"} syscall @param {PathLike} path @param {Options} [options] */
function stat(syscall, path, options) {
  try {
    return new Stats(callFile(syscall, { call: "stat", path, follows: syscall === "stat" }), options?.bigint);
  } catch (error) {
    if (isAboveOurs(path)) return new Stats({ kind: "Directory", atimeMs: 0, birthtimeMs: 0, ctimeMs: 0, mtimeMs: 0 });
    if (options?.throwIfNoEntry === false && isMissing(error)) return undefined;
    throw error;
  }
}

/** Packages make a folder by walking down from the root. That these exist is no secret. @param {PathLike} path */
function isAboveOurs(path) {
  const start = join(resolve(pathOf(path)), "/");
  return pathOf(path) !== "" && [system.cwd, system.tmpDir].some((folder) => folder.startsWith(start));
}

/** @param {PathLike} path @param {Options | number} [options] @returns {string | undefined} The first folder that it made. */
function mkdir(path, options) {
  const { mode, recursive = false } = typeof options === "object" && options ? options : { mode: options };
  return callFile("mkdir", { call: "makeFolder", path, recursive: recursive === true, mode: modeOf(mode) ?? 0o777 });
}

/** @param {PathLike} prefix */
function mkdtemp(prefix) {
  const path = pathOf(prefix) + hashes.randomBytes(3).toHex();
  mkdir(path, { mode: 0o700 });
  return path;
}

/** @param {PathLike} path @param {Options | string} [options] */
function readdir(path, options) {
  const { encoding, recursive, withFileTypes } = optionsOf(options);
  const entries = list(pathOf(path));
  // The loop also reaches the entries that it adds.
  for (const entry of recursive ? entries : []) {
    if (entry.isDirectory()) list(join(entry.parentPath, entry.name)).forEach((inner) => entries.push(inner));
  }
  if (withFileTypes) return entries;
  const names = entries.map(({ parentPath, name }) =>
    recursive ? relative(pathOf(path), join(parentPath, name)) : name,
  );
  return encoding ? names.map((name) => encodeAs(Buffer.from(name), encoding === "buffer" ? null : encoding)) : names;
}

/** @param {string} path @returns {Dirent[]} */
function list(path) {
  /** @type {[string, string][]} */
  const found = callFile("scandir", { call: "list", path });
  return found.map(([name, kind]) => new Dirent(name, kind, path));
}

/** @param {PathLike} path */
function unlink(path) {
  callFile("unlink", { call: "remove", path, folder: false });
  followMove(path);
}

/** @param {PathLike} path */
function rmdir(path) {
  callFile("rmdir", { call: "remove", path, folder: true });
}

/** @param {PathLike} path @param {Options} [options] */
function rm(path, { recursive, force } = {}) {
  const found = stat("lstat", path, { throwIfNoEntry: !force });
  if (!found?.isDirectory()) return found && unlink(path);
  if (!recursive) throw needsRecursive(pathOf(path));
  for (const { name } of list(pathOf(path))) rm(`${pathOf(path)}/${name}`, { recursive, force });
  rmdir(path);
}

/** @param {PathLike} path @param {PathLike} dest */
function copyFile(path, dest, mode = 0) {
  const source = callFile("copyfile", { call: "stat", path, follows: true });
  const how = { exclusive: (mode & constants.COPYFILE_EXCL) > 0, mode: source.mode };
  callFile("copyfile", { call: "copy", path, dest: pathOf(dest), how });
}

/**
 * A link to a file is copied as that file.
 * @param {PathLike} source
 * @param {PathLike} target
 * @param {Options} [options]
 */
function cp(source, target, options = {}) {
  const [from, to] = [pathOf(source), pathOf(target)];
  const { recursive, force = true, errorOnExist, filter, preserveTimestamps } = options;
  const isWanted = filter ? filter(from, to) : true;
  if (isWanted instanceof Promise) throw wrongValue("filter", "a function that answers at once", filter);
  if (!isWanted) return;
  if (!stat("lstat", from)?.isDirectory()) {
    mkdir(dirname(to), { recursive: true });
    const isKept = !force && !errorOnExist && stat("lstat", to, { throwIfNoEntry: false });
    if (isKept) return;
    copyFile(from, to, force ? 0 : constants.COPYFILE_EXCL);
    if (!preserveTimestamps) return;
    const { atimeMs, mtimeMs } = callFile("stat", { call: "stat", path: from, follows: true });
    return void operations.utimes(to, atimeMs / 1000, mtimeMs / 1000);
  }
  if (!recursive) throw needsRecursive(from);
  if (`${resolve(to)}/`.startsWith(`${resolve(from)}/`)) {
    throw nodeError(Error, "ERR_FS_CP_EINVAL", `Cannot copy '${from}' into itself`);
  }
  mkdir(to, { recursive: true });
  for (const { name } of list(from)) cp(join(from, name), join(to, name), options);
}

/** @param {string} path */
function needsRecursive(path) {
  return nodeError(Error, "ERR_FS_EISDIR", `'${path}' is a directory: pass { recursive: true }`);
}
