// Where a cell's top-level names live: on the global object, unless that would take a built-in away from the client
// and from every module. `const URL = "..."` goes into a scope that only cells see.

import { makeError } from "./errors.js";
import { assign, defineGlobal, defineProperty, global, hasOwn, keys } from "./intrinsics.js";

/** @type {Record<string, boolean>} */
const builtIns = Object.create(null);
/** @type {Record<string, unknown>} */
export const shadows = Object.create(null);

export function noteBuiltIns() {
  Object.getOwnPropertyNames(global).forEach(noteBuiltIn);
}

/** @param {string} name */
export function noteBuiltIn(name) {
  builtIns[name] = name !== "undefined";
}

/**
 * Makes sure that a cell's names exist. An earlier value stays until its declaration runs, so a cell that fails first
 * loses nothing.
 * @param {string[]} names
 * @param {string} code
 * @returns {object | undefined} The scope to put around the cell. It slows every lookup, so most cells go without.
 */
export function declare(names, code) {
  for (let index = 0; index < names.length; index++) {
    const name = /** @type {string} */ (names[index]);
    if (builtIns[name] && !(name in shadows)) shadows[name] = global[name];
    else if (!hasOwn(global, name)) defineGlobal(name, undefined, true);
  }
  const shadowed = keys(shadows);
  for (let index = 0; index < shadowed.length; index++) {
    if (code.includes(/** @type {string} */ (shadowed[index]))) return shadows;
  }
  return undefined;
}

/**
 * Binds a name to a module's export. It follows the export until a cell assigns to it.
 * @param {Record<string, unknown>} namespace
 * @param {string} specifier
 * @param {string} name
 * @param {string} [exported] Absent for the whole namespace.
 */
export function bindImport(namespace, specifier, name, exported) {
  if (exported !== undefined && !(exported in namespace)) {
    throw makeError({
      layer: "script",
      code: "syntax",
      message: `The module "${specifier}" has no export named "${exported}"`,
      hint: `It exports: ${keys(namespace).join(", ") || "nothing"}.`,
    });
  }
  const home = name in shadows ? shadows : global;
  /** @param {object} access */
  const define = (access) => {
    const descriptor = { __proto__: null, enumerable: true, configurable: true, ...access };
    defineProperty(home, name, descriptor);
  };
  const get = () => (exported === undefined ? namespace : namespace[exported]);
  define({
    // Completion calls no getter, so it reads these labels instead.
    get: assign(get, { namespace, exported }),
    set: (/** @type {unknown} */ value) => define({ value, writable: true }),
  });
}
