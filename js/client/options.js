// An option that is mistyped, or that we do not have, would silently change what a call does. So it is an error.

import { wrongCall } from "./errors.js";
import { didYouMean } from "./members.js";

/** What every call that waits takes. */
export const WAITING = ["timeout", "timeoutMs", "signal"];
export const BEHAVIOR = "behavior=wait|ignoreErrors|default";

/**
 * @param {string} call
 * @param {any} options
 * @param {string[]} known Each is a name, or a name with its values, as in `scale=css|device`.
 */
export function checkOptions(call, options, known) {
  if (options === undefined || options === null) return;
  const names = known.map((option) => option.split("=")[0]);
  const listed = () => `Its options are ${names.filter((name) => name !== "timeoutMs").join(", ") || "none"}.`;
  if (typeof options !== "object" || options instanceof RegExp || options instanceof URL) {
    throw wrongCall(`${call} takes an object of options`, listed());
  }
  for (const name of Object.keys(options)) {
    const [found, values] = known[names.indexOf(name)]?.split("=") ?? [];
    if (!found) throw wrongCall(`${call} has no option "${name}"`, didYouMean(name, names) ?? listed());
    if (values && options[name] !== undefined && !values.split("|").includes(options[name])) {
      throw wrongCall(`${call}: ${name}: expected one of (${values}), got ${String(options[name])}`);
    }
  }
}

/**
 * Has a class's asynchronous methods check their options.
 * @param {{ prototype: any }} owner
 * @param {Record<string, [position: number, ...known: string[]]>} methods
 */
export function declareOptions({ prototype }, methods) {
  for (const [name, [position, ...known]] of Object.entries(methods)) {
    const method = prototype[name];
    /** @this {unknown} @param {unknown[]} parameters */
    const value = async function (...parameters) {
      checkOptions(name, parameters[position], known);
      return method.apply(this, parameters);
    };
    Object.defineProperty(prototype, name, { value });
  }
}
