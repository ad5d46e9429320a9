// The way to `js/node`, whose files are compiled only when a script first needs them.

import { op_kernel_load } from "ext:core/ops";
import { defineGlobal, defineProperty, global, Object, Promise, stringify } from "./intrinsics.js";
import { timers } from "./timers.js";

/** @type {Record<string, any>} */
const loaded = Object.create(null);

/** The exports of a file of `js/node`. @param {string} name Its path there, without `.js`. */
export function library(name) {
  return (loaded[name] ??= op_kernel_load(`library:/node/${name}.js`));
}

/** @returns {typeof import("../node/commonjs.js")} */
const commonJs = () => library("commonjs");
/** Nobody listens to a `process` that has not been loaded. @returns {typeof import("../node/process.js") | undefined} */
const processIfLoaded = () => loaded.process;

/** Facades call this. @type {typeof import("../node/commonjs.js").importCommonJs} */
export const importCommonJs = (url, names) => commonJs().importCommonJs(url, names);

export const NODE_GLOBALS = ["global", "process", "require"];

defineGlobal("global", global);
defineLazyGlobal("process", () => library("process").default);
defineLazyGlobal("require", () => commonJs().globalRequire());

/** The hooks by which Rust reaches CommonJS and `process`. */
export const nodeHooks = {
  /** @param {string} url */
  exportNames: (url) => stringify(commonJs().exportNames(url)),
  /** It runs as a callback, so that its ticks come before its promises. @param {string} url */
  runCommonJs: (url) => new Promise((resolve) => timers.setImmediate(() => resolve(runNow(url)))),
  beforeExit: () => processIfLoaded()?.announceIdle(),
  /** @param {boolean} hasFailed */
  exit: (hasFailed) => processIfLoaded()?.announceExit(hasFailed ? 1 : undefined) ?? 0,
  /** @param {unknown} error @param {Promise<unknown>} [promise] */
  uncaught: (error, promise) => processIfLoaded()?.offerUncaught(error, promise),
  /** @param {ArrayBuffer} bytes */
  input: (bytes) => library("stdio").receiveInput(bytes),
};

export function forgetLocalModules() {
  if (loaded.commonjs) commonJs().forgetLocalFiles();
}

/** @param {string} url */
async function runNow(url) {
  commonJs().importCommonJs(url, []);
}

/** @param {string} name @param {() => unknown} load */
function defineLazyGlobal(name, load) {
  const set = (/** @type {unknown} */ value) => defineGlobal(name, value);
  const get = () => {
    const value = load();
    set(value);
    return value;
  };
  defineProperty(global, name, { get, set, configurable: true });
}
