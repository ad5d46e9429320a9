// Among a page's own scripts, sees their calls of a built-in function and changes nothing.

const { apply } = Reflect;

/** @param {any} owner @param {string} name @param {(given: unknown[], result: unknown) => void} note */
export function observeCalls(owner, name, note) {
  owner[name] = new Proxy(owner[name], {
    apply(original, self, given) {
      const result = apply(original, self, given);
      note(given, result);
      return result;
    },
  });
}
