import { listDevices } from "tabshell:bridge";
import { wrongCall } from "../errors.js";
import { didYouMean } from "../members.js";

/** @type {Record<string | symbol, object> | undefined} */
let table;

/** Few scripts use it, so it is filled on first use. */
function all() {
  return (table ??= JSON.parse(listDevices()));
}

/** Spread into options, an unknown device would silently be a desktop. @param {string | symbol} name */
function find(name) {
  if (name in all() || typeof name === "symbol" || !/[ \d]/.test(name)) return all()[name];
  const hint = didYouMean(name, Object.keys(all())) ?? "Object.keys(devices) lists them.";
  throw wrongCall(`there is no device ${JSON.stringify(name)}`, hint);
}

const printed = () =>
  `[devices: ${Object.keys(all())
    .filter((name) => !name.endsWith(" landscape"))
    .join(", ")}]`;

/** Each device's options, by its name. @type {Record<string, object>} */
export const devices = new Proxy(
  { [Symbol.for("nodejs.util.inspect.custom")]: printed },
  {
    get: (target, name) => find(name) ?? Reflect.get(target, name),
    has: (target, name) => name in all() || name in target,
    ownKeys: () => Reflect.ownKeys(all()),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(all(), name),
  },
);
