// `process`. It stands for the script, and says nothing of the real process.

import { checkRange, kernel, library, system } from "../kernel/internals.js";
import { checkFunction } from "./errors.js";
import { EventEmitter } from "./events.js";
import { addLacking } from "./lacking.js";

/** The release whose modules these follow. Packages choose their code by it. */
const NODE_VERSION = "22.12.0";

let isExiting = false;

/** @param {Function} callback @param {unknown[]} values */
export function nextTick(callback, ...values) {
  checkFunction("callback", callback);
  kernel.nextTick(() => callback(...values));
}

const nanoseconds = () => BigInt(Math.round(performance.now() * 1e6));

/** @param {[number, number]} [since] */
function hrtime([seconds, fraction] = [0, 0]) {
  const elapsed = nanoseconds() - BigInt(seconds) * 10n ** 9n - BigInt(fraction);
  return [Number(elapsed / 10n ** 9n), Number(elapsed % 10n ** 9n)];
}

const process = Object.assign(new EventEmitter(), {
  arch: system.arch,
  argv: ["tabshell", ...(system.main ? [system.main] : []), ...system.args],
  argv0: "tabshell",
  cwd: () => system.cwd,
  /** @param {string | Error} warning */
  emitWarning: (warning) => kernel.write("diagnostic", `${typeof warning === "string" ? "Warning: " : ""}${warning}\n`),
  env: { ...system.env },
  execArgv: [],
  execPath: "tabshell",
  /** @param {number | string} [code] */
  exit(code) {
    const status = announceExit(code);
    // A session outlives the cell that exits.
    isExiting = false;
    kernel.exit(status);
  },
  /** @type {number | string | undefined} */
  exitCode: undefined,
  features: {},
  /** @param {string} name */
  getBuiltinModule(name) {
    const [{ builtIn, builtInNames }, bare] = [library("modules"), name.replace(/^node:/, "")];
    return builtInNames.includes(bare) ? builtIn(bare) : undefined;
  },
  hrtime: Object.assign(hrtime, { bigint: nanoseconds }),
  nextTick,
  pid: 1,
  platform: system.platform,
  release: { name: "node" },
  report: addLacking("process.report", {}),
  title: "tabshell",
  umask: () => 0o022,
  uptime: () => performance.now() / 1000,
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION },
});

Object.defineProperty(process, Symbol.toStringTag, { value: "process" });
for (const name of ["stdin", "stdout", "stderr"]) {
  Object.defineProperty(process, name, { get: () => library("stdio")[name], enumerable: true, configurable: true });
}

export default addLacking("process", process);

export function announceIdle() {
  process.emit("beforeExit", Number(process.exitCode ?? 0));
}

/** Tells the listeners, and returns the status. @param {number | string} [code] @returns {number} */
export function announceExit(code) {
  if (code != null) process.exitCode = checkRange("code", Number(code), -(2 ** 31), 2 ** 31);
  if (!isExiting) {
    isExiting = true;
    process.emit("exit", Number(process.exitCode ?? 0));
  }
  const status = Number(process.exitCode ?? 0) & 0xff;
  process.exitCode = undefined;
  return status;
}

/** Says whether a listener took it. @param {unknown} error @param {Promise<unknown>} [promise] That it rejected. */
export function offerUncaught(error, promise) {
  if (promise && process.emit("unhandledRejection", error, promise)) return true;
  return process.emit("uncaughtException", error, promise ? "unhandledRejection" : "uncaughtException");
}
