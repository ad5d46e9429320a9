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

const probeKey = Symbol.for("input probe");

/** Listens for a key without a code, or a move of the pointer, and keeps it from the page. */
export function expectProbe() {
  hasMissedProbe();
  const listening = new AbortController();
  const swallow = (/** @type {Event} */ event) => {
    if (Reflect.get(event, "code")) return;
    listening.abort();
    event.stopImmediatePropagation();
  };
  for (const type of ["keyup", "pointermove"])
    addEventListener(type, swallow, { capture: true, signal: listening.signal });
  Reflect.set(globalThis, probeKey, listening);
}

export function hasMissedProbe() {
  /** @type {AbortController | undefined} */
  const listening = Reflect.get(globalThis, probeKey);
  const hasMissed = listening?.signal.aborted === false;
  listening?.abort();
  return hasMissed;
}
