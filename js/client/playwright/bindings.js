// Answers a page's calls to exposed functions.

import { SOCKETS, decodeValue } from "../../shared/values.js";
import { ignore } from "../connection.js";
import { evaluate } from "./handles.js";
import { hearSocket } from "./socket-routes.js";

/** @import { Place } from "./handles.js" */
/** @import { Page } from "./page.js" */

/** @param {[name: string, call: number, failed: boolean, value: unknown]} answer */
function settle([name, ...rest]) {
  Reflect.get(globalThis, name).settle(...rest);
}

/** The page can send anything here. @param {string} payload */
function readCall(payload) {
  try {
    const { name, call, ...tokens } = JSON.parse(payload);
    return { name, call, parameters: [...decodeValue(tokens)] };
  } catch {
    return undefined;
  }
}

/** @param {Page} page @param {{ place: Place, payload: string }} message */
export async function answerBinding(page, { place, payload }) {
  const { name, call, parameters = [] } = readCall(payload) ?? {};
  const callback = page._own.answerFor(name, parameters) ?? page._context._own.answerFor(name, parameters);
  const frame = page._frames.get(place.frame);
  if (frame && name === SOCKETS) return hearSocket(frame, place, parameters[0]);
  if (!callback || !frame) return;
  const answer = (/** @type {boolean} */ failed, /** @type {unknown} */ value) =>
    evaluate("exposeFunction", frame, settle, [[name, call, failed, value]], { place });
  try {
    await answer(false, await callback({ page, frame, context: page._context }, ...parameters));
  } catch (error) {
    // If this fails too, the page that asked has gone.
    await answer(true, error).catch(ignore);
  }
}
