// The kernel's JavaScript, put together. It leaves one function behind, which Rust calls before any other code runs.

import { core } from "ext:core/mod.js";
import { op_set_captured_bootstrap } from "ext:core/ops";
import { declare, noteBuiltIns, shadows } from "./bindings.js";
import { abandonPromises, runCell } from "./cells.js";
import { installFunctions } from "./embedding.js";
import { describe, formatStack, reviveError } from "./errors.js";
import * as internals from "./internals.js";
import { assign, defineGlobal, Error, global, keys, parse } from "./intrinsics.js";
import { forgetLocalModules, nodeHooks } from "./library.js";
import { noteSystem, system } from "./node/system.js";
import { createNodeRepl, setRequestMeta } from "./output.js";
import * as bridge from "./privileged.js";
import { noteStart } from "./started.js";
import { setTimeOrigin } from "./web.js";
// Last, since the others define some of these.
import * as builtIns from "./built-ins.js";

/** @typedef {{ createGlobals(): Record<string, unknown> }} Client */

// No cell can reach deno_core's op table or its copy in `__bootstrap`. Should one ever leak, it must not hold the bridge.
for (const name of keys(core.ops)) if (name.startsWith("op_kernel_")) delete core.ops[name];
op_set_captured_bootstrap(undefined);

/** What Rust calls or reads, by name. */
const hooks = {
  ...nodeHooks,
  abandonPromises,
  bridge: { ...bridge },
  builtIns: { ...builtIns },
  client: /** @type {Client} */ ({}),
  declare,
  describe,
  formatStack,
  installFunctions,
  internals: { ...internals },
  reviveError,
  runCell,
  shadows,
  /**
   * @param {import("./node/system.js").Surroundings & { browserId: string }} surroundings
   * @param {string[]} platform
   */
  startSession(surroundings, platform) {
    setTimeOrigin();
    noteSystem(surroundings, platform);
    bridge.session.browserId = surroundings.browserId;
    noteBuiltIns();
    defineGlobal("nodeRepl", createNodeRepl(surroundings));
    const globals = hooks.client.createGlobals();
    for (const name of keys(globals)) defineGlobal(name, globals[name]);
    assign(internals.client, globals);
  },
  /**
   * @param {string} requestMeta
   * @param {string} globals The JSON text of globals that come with the cell, such as `args`.
   * @param {string | null} main
   */
  prepareCell(requestMeta, globals, main) {
    setRequestMeta(requestMeta);
    forgetLocalModules();
    const values = parse(globals);
    system.main = main;
    system.args = values.args ?? [];
    const names = keys(values);
    for (let index = 0; index < names.length; index++) {
      const name = /** @type {string} */ (names[index]);
      defineGlobal(name, values[name]);
    }
  },
  /**
   * @param {object} meta
   * @param {{ url: string, filename?: string, dirname?: string }} fields
   */
  fillImportMeta(meta, fields) {
    const resolve = (/** @type {string} */ specifier) => internals.kernel.resolve(`${specifier}`, fields.url, "import");
    return assign(meta, fields, { main: fields.filename === system.main, resolve });
  },
};

/** @param {Client} client The built-in one. */
export function offerKernel(client) {
  hooks.client = { ...client };
  global.startKernel = startKernel;
}

function startKernel() {
  // V8 installs some of these only after a snapshot is loaded. deno_core's streaming callback would panic.
  for (const name of ["startKernel", "Deno", "__bootstrap"]) delete global[name];
  for (const name of ["compileStreaming", "instantiateStreaming"]) {
    Reflect.deleteProperty(/** @type {object} */ (global.WebAssembly), name);
  }
  // The client's frames count against the limit, though they are not shown.
  assign(Error, { stackTraceLimit: 40 });
  noteStart();
  return hooks;
}
