// `selectors.register`: runs a script's selector engine outside our own world, and answers the page engine by events.

import { ENGINE_FAILED, ENGINE_FOUND, engineEvent } from "./selectors/engine-events.js";

/** @typedef {{ query?(root: Node, text: string): unknown, queryAll?(root: Node, text: string): Iterable<unknown> }} SelectorEngine */

/** @param {string} name @param {() => SelectorEngine} create */
export function serveSelectors(name, create) {
  const key = Symbol.for(engineEvent(name));
  if (key in globalThis) return;
  /** @type {SelectorEngine | undefined} */
  let engine;
  const answer = (/** @type {Event} */ event) => {
    const [root, { detail: text }] = [
      /** @type {Node} */ (event.composedPath()[0]),
      /** @type {CustomEvent} */ (event),
    ];
    event.preventDefault();
    try {
      engine ??= create();
      const found = engine.queryAll ? [...engine.queryAll(root, text)] : [engine.query?.(root, text) ?? []].flat();
      for (const node of found) {
        if (!(node instanceof Node)) throw new TypeError(`Expected a Node but got ${node}`);
        node.dispatchEvent(new Event(ENGINE_FOUND, { composed: true }));
      }
    } catch (error) {
      dispatchEvent(new CustomEvent(ENGINE_FAILED, { detail: String(error) }));
    }
  };
  const listen = () => addEventListener(engineEvent(name), answer, true);
  Object.defineProperty(globalThis, key, { value: true });
  listen();
  // `document.open()` removes every listener.
  new MutationObserver(listen).observe(document, { childList: true });
}
