// The `node:` modules. Their code is in the snapshot, and each is put together when it is first imported.

import { hasOwn, keys, Object, stringify } from "../intrinsics.js";
import { Buffer } from "./buffer.js";
import { crypto } from "./crypto.js";
import { createFs, createPromises } from "./fs.js";
import { addLacking, lackingModule } from "./lacking.js";
import * as path from "./path.js";
import { os } from "./system.js";
import * as timers from "./timers.js";
import * as url from "./url.js";
import { createUtil } from "./util.js";

const { atob, Blob, btoa, File } = globalThis;

/** @type {Record<string, () => object>} */
const MODULES = {
  buffer: () => ({ atob, Blob, btoa, Buffer, File }),
  crypto: () => crypto,
  fs: () => ({ ...createFs(), promises: membersOf("fs/promises") }),
  "fs/promises": createPromises,
  os: () => os,
  path() {
    const members = { ...path };
    return Object.assign(members, { posix: members });
  },
  "path/posix": () => membersOf("path"),
  "timers/promises": () => ({ ...timers }),
  url: () => ({ ...url }),
  util: createUtil,
};

/** @type {Record<string, object>} */
const made = Object.create(null);

addLacking("crypto.subtle", crypto.subtle);

/** A module's exports, or the JSON text of the error for an unknown module. @param {string} name */
export function nodeModule(name) {
  if (!hasOwn(MODULES, name)) return stringify(lackingModule(name, keys(MODULES)));
  return { ...membersOf(name), default: membersOf(name) };
}

/** @param {string} name @returns {object} */
function membersOf(name) {
  return (made[name] ??= addLacking(name, MODULES[name]()));
}
