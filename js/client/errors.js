import { makeError } from "tabshell:bridge";

/** @param {string} message @param {string} [hint] */
export function wrongCall(message, hint = "See browser.documentation() for the call's arguments.") {
  return makeError({ layer: "script", code: "bad-argument", message, hint });
}

/** @param {"script" | "page"} layer @param {string} message */
export function tooLarge(layer, message) {
  return makeError({ layer, code: "too-large", message, hint: "Pass it in smaller parts, or by a handle." });
}

/** @param {string} name @param {number} timeout @param {string} awaited */
export function timedOut(name, timeout, awaited) {
  const message = `${name}: Timeout ${timeout}ms exceeded while waiting for ${awaited}`;
  const hint = "Start waiting before the action that causes it, or pass a longer { timeout }.";
  return makeError({ layer: "page", code: "timeout", message, hint, timedOut: true });
}

/** @param {string} name @param {unknown} value @returns {string} */
export function expectString(name, value) {
  if (typeof value === "string") return value;
  throw wrongCall(`${name}: expected string, got ${value === null ? "null" : typeof value}`);
}

/**
 * A bare value in the place of options would be ignored.
 * @param {string} name
 * @param {unknown} value
 * @param {string} example
 */
export function expectOptions(name, value, example) {
  if (value === undefined || (typeof value === "object" && !(value instanceof RegExp || value instanceof URL))) return;
  throw wrongCall(`${name}: expected options, such as { ${example} }`);
}
