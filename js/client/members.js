// How the client's objects print, and what they say to a member that they do not have.

import { makeError, whenStarted } from "tabshell:bridge";

/** Names that the language and printers look for on any object. */
const PROBED = new Set(["then", "toJSON", "inspect", "length", "name", "stack", "message"]);

/** An object that prints as one short line, and keeps its workings to itself. */
export class Printable {
  [Symbol.for("nodejs.util.inspect.custom")]() {
    return this._printed();
  }

  _printed() {
    return this.toString();
  }

  toJSON() {
    return /** @type {unknown} */ (this.toString());
  }

  toString() {
    return `[${this.constructor.name}]`;
  }

  /** What to use in place of a member that users may expect here. @param {string} _member @returns {string | undefined} */
  _insteadOf(_member) {
    return undefined;
  }
}

// At the far end of the prototype chain, the proxy sees only what nothing else has answered.
Object.setPrototypeOf(
  Printable.prototype,
  new Proxy(
    {},
    {
      get(target, member, receiver) {
        if (typeof member === "symbol" || member in target || PROBED.has(member) || member.startsWith("_")) {
          return Reflect.get(target, member, receiver);
        }
        const hint = receiver._insteadOf(member) ?? didYouMean(member, publicMembers(receiver));
        return hint === undefined ? undefined : refusal(`${receiver.constructor.name} has no "${member}"`, hint);
      },
    },
  ),
);

/** Throws when it is used, as in `tab.evaluate()` or `tab.keyboard.press`. @param {string} message @param {string} hint */
function refusal(message, hint) {
  const refuse = () => {
    throw makeError({ layer: "script", code: "no-such-member", message, hint });
  };
  return new Proxy(refuse, {
    get: (target, member) =>
      typeof member === "symbol" || member in target || PROBED.has(member) ? Reflect.get(target, member) : refuse(),
  });
}

/** @param {object} object */
export function publicMembers(object) {
  /** @type {Set<string>} */
  const members = new Set();
  for (let holder = object; holder !== Printable.prototype; holder = Object.getPrototypeOf(holder)) {
    for (const name of Object.getOwnPropertyNames(holder)) members.add(name);
  }
  return [...members].filter((name) => !name.startsWith("_") && !(name in Printable.prototype));
}

/** @param {string} wanted @param {string[]} names */
export function didYouMean(wanted, names) {
  const plain = (/** @type {string} */ name) => name.toLowerCase().replaceAll("_", "");
  const allowed = wanted.length < 6 ? 1 : 2;
  const ranked = names.map((name) => ({ name, edits: editDistance(plain(wanted), plain(name)) }));
  // Swapped letters are likelier than any other two slips.
  const gap = (/** @type {{ name: string }} */ { name }) => Math.abs(name.length - wanted.length);
  const near = ranked.filter(({ edits }) => edits <= allowed);
  const [nearest] = near.sort((one, other) => one.edits - other.edits || gap(one) - gap(other));
  return nearest && `Did you mean "${nearest.name}"?`;
}

/** @param {string} from @param {string} to */
function editDistance(from, to) {
  let row = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (const [line, letter] of [...from].entries()) {
    const next = [line + 1];
    for (let column = 0; column < to.length; column++) {
      next.push(Math.min(next[column] + 1, row[column + 1] + 1, row[column] + Number(letter !== to[column])));
    }
    row = next;
  }
  return row[to.length];
}

/**
 * Gives a class methods that are all made one way.
 * @template T
 * @param {{ prototype: T }} owner
 * @param {readonly string[]} names
 * @param {(self: T, name: string, parameters: any[]) => unknown} forward
 */
export function defineMethods(owner, names, forward) {
  for (const name of names) {
    /** @this {T} @param {unknown[]} parameters */
    const value = function (...parameters) {
      return forward(this, name, parameters);
    };
    Object.defineProperty(owner.prototype, name, { value, writable: true, configurable: true });
  }
}

/**
 * Has `await using` call a method at the end of its block.
 * @param {{ prototype: any }} owner
 * @param {"close" | "dispose"} name
 */
export function disposeBy({ prototype }, name) {
  /** @this {any} */
  const value = function () {
    return this[name]();
  };
  whenStarted(() =>
    Object.defineProperty(prototype, Symbol.asyncDispose, { value, writable: true, configurable: true }),
  );
}
