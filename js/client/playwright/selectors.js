// `selectors`: what a script adds to the ways of finding elements.

import { expectString, wrongCall } from "../errors.js";
import { Printable } from "../members.js";
import { declareOptions } from "../options.js";
import { textOfScript } from "./script.js";

/** @import { Step, TextPattern } from "../../page/protocol.d.ts" */
/** @import { Scope } from "./scope.js" */

const BUILT_IN_ENGINES = ["css", "xpath", "text", "role", "nth", "visible", "id", "aria-ref"];

let testIdAttributes = ["data-testid"];
/** @type {Map<string, { source: string, isContentScript: boolean }>} */
const engines = new Map();
/** The engines that each page has been given. @type {WeakMap<Scope, Map<string, Promise<unknown>>>} */
const given = new WeakMap();

class Selectors extends Printable {
  /** @param {string} names */
  setTestIdAttribute(names) {
    const attributes = expectString("attributeName", names).split(",");
    if (attributes.some((name) => !name.trim())) throw wrongCall("setTestIdAttribute: an attribute's name is blank");
    testIdAttributes = attributes.map((name) => name.trim());
  }

  /** @param {string} name @param {import("./script.js").ScriptSource} script @param {{ contentScript?: boolean }} [options] */
  async register(name, script, options) {
    if (!/^[\w-]+$/.test(expectString("name", name)))
      throw wrongCall("Selector engine name may only contain [a-zA-Z0-9_] characters");
    if (BUILT_IN_ENGINES.includes(name) || name.startsWith("data-test"))
      throw wrongCall(`"${name}" is a predefined selector engine`);
    const source = await textOfScript("selectors.register", script);
    if (engines.has(name)) throw wrongCall(`"${name}" selector engine has been already registered`);
    engines.set(name, { source, isContentScript: Boolean(options?.contentScript) });
  }
}

declareOptions(Selectors, { register: [2, "contentScript"] });

export const selectors = new Selectors();

export function testIdAttribute() {
  return testIdAttributes[0];
}

/** @param {TextPattern} pattern @returns {Step} */
export function testIdStep(pattern) {
  const [first, ...others] = testIdAttributes.map((name) => /** @type {Step} */ ({ kind: "attribute", name, pattern }));
  const alternatives = others.map((step) => /** @type {Step} */ ({ kind: "or", steps: [step] }));
  return others.length === 0 ? first : { kind: "within", steps: [first, ...alternatives] };
}

/** @param {string} selector @returns {Step} */
export function selectorStep(selector) {
  const used = [...engines.keys()].filter((name) => new RegExp(`(?:^|>>)\\s*\\*?${name}\\s*=`).test(selector));
  return used.length === 0 ? { kind: "selector", selector } : { kind: "selector", selector, engines: used };
}

/**
 * An engine is the script's code, so a page gets it only once a request needs it there.
 * @param {Scope} scope
 * @param {unknown} request
 * @returns {Promise<unknown> | undefined}
 */
export function giveEngines(scope, request) {
  if (engines.size === 0) return undefined;
  /** @type {string[]} */
  const needed = [];
  JSON.stringify(request, (_, part) => (part?.kind === "selector" && needed.push(...(part.engines ?? [])), part));
  if (needed.length === 0) return undefined;
  const own = given.get(scope) ?? new Map();
  given.set(scope, own);
  for (const name of needed.filter((each) => !own.has(each))) {
    const adding = scope.addScript("selectors.register", { selectorEngine: { name, ...engines.get(name) } });
    own.set(name, adding);
    adding.catch(() => own.delete(name));
  }
  return Promise.all(needed.map((name) => own.get(name)));
}
