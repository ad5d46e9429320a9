import { expectString, wrongCall } from "./errors.js";
import { Printable } from "./members.js";

/** Only a name: the value stays outside the kernel. */
export class Secret extends Printable {
  /** @param {string} name */
  constructor(name) {
    super();
    this.name = name;
  }

  /** @override */
  toString() {
    return `[secret:${this.name}]`;
  }

  /** Joined to other text, it would be typed as its label. */
  [Symbol.toPrimitive]() {
    throw wrongCall(`secret(${JSON.stringify(this.name)}) is not text`, "Pass it by itself to fill() or type().");
  }

  /** @param {unknown} how @param {unknown} [target] Whatever has the focus, if absent. */
  _request(how, target) {
    return { typeSecret: { name: this.name, how, target } };
  }
}

/** @param {string} name */
export function secret(name) {
  return new Secret(expectString("name", name));
}
