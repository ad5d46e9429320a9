// Every `node:` module by name. Each is compiled and put together when it is first asked for.

import { hashes, library, makeError, timers } from "../kernel/internals.js";
import { addLacking, LACKING_MODULES } from "./lacking.js";

const fileOf = (/** @type {string} */ name) => library(name).default;
const small = () => library("small-modules");

/** @type {Record<string, () => object>} */
const MODULES = {
  assert: () => fileOf("assert"),
  "assert/strict": () => builtIn("assert").strict,
  async_hooks: () => small().asyncHooks(),
  buffer: () => small().buffer(),
  console: () => small().consoleModule(),
  constants: () => ({ ...builtIn("fs").constants }),
  crypto: () => hashes,
  diagnostics_channel: () => fileOf("diagnostics-channel"),
  events: () => fileOf("events"),
  fs: () => Object.assign(fileOf("fs"), { promises: builtIn("fs/promises") }),
  "fs/promises": () => library("fs").promises,
  module: () => small().moduleModule(),
  os: () => small().os(),
  path() {
    const members = { ...library("path"), toNamespacedPath: String };
    return Object.assign(members, { posix: members, win32: addLacking("path.win32", { sep: "\\", delimiter: ";" }) });
  },
  "path/posix": () => builtIn("path"),
  perf_hooks: () => ({ performance }),
  playwright: () => fileOf("playwright"),
  "playwright/test": () => library("playwright").testModule,
  process: () => fileOf("process"),
  querystring: () => fileOf("querystring"),
  readline: () => fileOf("readline"),
  "readline/promises": () => builtIn("readline").promises,
  stream: () => fileOf("stream"),
  "stream/consumers": () => ({ ...library("stream/consumers") }),
  "stream/promises": () => builtIn("stream").promises,
  "stream/web": () => small().webStreams(),
  string_decoder: () => fileOf("string-decoder"),
  timers: () => ({ ...timers, promises: builtIn("timers/promises") }),
  "timers/promises": () => fileOf("timers"),
  tty: () => ({ isatty: () => false }),
  url: () => fileOf("url"),
  util: () => fileOf("util"),
  "util/types": () => builtIn("util").types,
  zlib: () => fileOf("zlib"),
};

export const builtInNames = [
  ...Object.keys(MODULES).filter((name) => !name.startsWith("playwright")),
  ...Object.keys(LACKING_MODULES),
].sort();

/** @type {Record<string, object>} */
const made = Object.create(null);

/** @param {string} name Without its prefix. @returns {any} */
export function builtIn(name) {
  return (made[name] ??= addLacking(name, create(name)));
}

/** @param {string} name */
function create(name) {
  if (Object.hasOwn(MODULES, name)) return MODULES[name]();
  if (Object.hasOwn(LACKING_MODULES, name)) return LACKING_MODULES[name]();
  const hint = `Of Node's modules there are ${builtInNames.filter((it) => it in MODULES).join(", ")}.`;
  const message = `"node:${name}" is not available in tabshell`;
  throw makeError({ layer: "script", code: "ERR_UNKNOWN_BUILTIN_MODULE", message, hint });
}
