// Counts the input events that reach a document, which tells input that the browser has dropped.

/** @typedef {{ heard: number, listening: AbortController }} Count */
const key = Symbol.for("input count");

/** @param {string[]} types */
export function start(types) {
  finish();
  /** @type {Count} */
  const count = { heard: 0, listening: new AbortController() };
  const options = { capture: true, passive: true, signal: count.listening.signal };
  for (const type of types) addEventListener(type, (event) => (count.heard += Number(event.isTrusted)), options);
  Reflect.set(globalThis, key, count);
}

/** The number of events since `start`. */
export function finish() {
  /** @type {Count | undefined} */
  const count = Reflect.get(globalThis, key);
  count?.listening.abort();
  return count?.heard ?? 0;
}
