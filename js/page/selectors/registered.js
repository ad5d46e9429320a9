// Searches with an engine that the script has registered. js/page/selector-engine.js is the other end.

import { Failure, isElementNode, quote, unclobbered } from "../dom.js";
import { ENGINE_FAILED, ENGINE_FOUND, engineEvent } from "./engine-events.js";

/** @param {import("./shadow.js").Scope} scope @param {string} name @param {string} text */
export function selectByEngine(scope, name, text) {
  if (!unclobbered(scope).isConnected) return [];
  /** @type {Node[]} */
  const found = [];
  let failure = "";
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  addEventListener(ENGINE_FOUND, (event) => found.push(/** @type {Node} */ (event.composedPath()[0])), options);
  addEventListener(
    ENGINE_FAILED,
    (event) => (failure = `failed: ${quote(`${Reflect.get(event, "detail")}`)}`),
    options,
  );
  const question = new CustomEvent(engineEvent(name), { detail: text, composed: true, cancelable: true });
  if (EventTarget.prototype.dispatchEvent.call(scope, question)) failure = "may not run in this page";
  listening.abort();
  if (failure) throw new Failure("bad-selector", `uses the engine ${quote(name)}, which ${failure}`);
  return found.filter(isElementNode);
}
