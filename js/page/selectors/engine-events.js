// Worlds share only the DOM, so a registered selector engine is asked, and answers, by events.

export const ENGINE_FOUND = "tabshell-selector-found";
export const ENGINE_FAILED = "tabshell-selector-failed";

/** Fired at the root of a search, with the selector's text. @param {string} name */
export function engineEvent(name) {
  return `tabshell-selector:${name}`;
}
