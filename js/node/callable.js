// Packages from before classes inherit with `Stream.call(this)`, which a class refuses. So these classes set an instance
// up in a method, and packages get a plain function that shares the prototype.

export const SET_UP = Symbol("set up");

/**
 * A class's parent must have been made callable first.
 * @template {Function} T
 * @param {T} Class
 * @returns {T}
 */
export function callable(Class) {
  const { prototype } = Class;
  /** @this {unknown} @param {unknown[]} values */
  function Callable(...values) {
    const instance = this instanceof Callable ? this : Object.create(prototype);
    prototype[SET_UP].apply(instance, values);
    return instance;
  }
  const parent = Object.getPrototypeOf(prototype);
  if (parent !== Object.prototype) Object.setPrototypeOf(Callable, parent.constructor);
  const { prototype: _, length: _length, ...statics } = Object.getOwnPropertyDescriptors(Class);
  Object.defineProperties(Callable, /** @type {PropertyDescriptorMap} */ (statics)).prototype = prototype;
  // Mix-ins copy methods with `for ... in`, and an importer finds names by their keys.
  for (const owner of [Callable, prototype]) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (typeof value === "function" && name !== "constructor")
        Object.defineProperty(owner, name, { enumerable: true });
    }
  }
  Object.defineProperty(prototype, "constructor", { value: Callable });
  return /** @type {any} */ (Callable);
}
