// The little that must run among a page's own scripts: a cell's functions, and the functions that it exposes.

import { CALLBACKS, decodeValue, encodeValue, TooLarge } from "../shared/values.js";
import { describeReference, senderThrough } from "./binding.js";
import { BUILT_INS } from "./built-ins.js";
import { inPieces } from "./pieces.js";

/** @import { Token } from "../shared/values.js" */

/** Beyond this, a list is quicker to write as JSON here than for the browser to walk. */
const MANY_TOKENS = 1000;

export const builtIns = BUILT_INS;

/** @type {Record<string, { elements: unknown[], listener: (event: Event) => void }>} */
const listening = {};

/** Taken now, since the page may replace it later. */
const { eval: globalEval } = globalThis;

/** @type {((piece: string) => void) | null} */
let sendPiece = null;

/**
 * Takes the function that sends pieces out of the page's sight.
 * @this {object}
 * @param {string} binding
 */
export function withBinding(binding) {
  const globals = /** @type {any} */ (globalThis);
  sendPiece = globals[binding] ?? null;
  delete globals[binding];
  return this;
}

/**
 * The browser takes code that it compiles for a call for another site's, and hides its errors from everyone. So code
 * is compiled here. The page's Content Security Policy does not apply while the browser's call lasts.
 * @param {string} source
 */
export function compile(source) {
  return globalEval(source);
}

/**
 * @param {any} value What the code came to.
 * @param {string | null} text The code, unless it was given as a function. Text is called only if it is one function.
 * @param {boolean} wantsHandle
 * @param {IArguments} given After one for the code: the encoded arguments, the element or elements to put before them,
 *   the key for long texts, and then the handles.
 * @returns {Promise<unknown>} The handle's value, the result's tokens, or the words for a limit that it is past.
 */
export async function run(value, text, wantsHandle, given) {
  const values = decodeValue(given[1], (index) => given[index + 4], callbackNamed);
  const isCalled = typeof value === "function" && (text === null || `${value}` === text.trim());
  const result = await (!isCalled
    ? value
    : given[2] === undefined
      ? value(values[0], values[1])
      : value(given[2], values[0]));
  try {
    return wantsHandle ? result : packed(encodeValue(result, describeReference), given[3]);
  } catch (error) {
    if (error instanceof TooLarge) return error.message;
    throw error;
  }
}

/** The tokens, in the form that reaches the driver soonest. @param {Token[]} tokens @param {string} key */
function packed(tokens, key) {
  // Old libraries give arrays a `toJSON` that would change the text.
  const stringify = tokens.length > MANY_TOKENS && !("toJSON" in tokens) && builtInJson("stringify");
  if (stringify) return { json: inPieces(stringify(tokens), key, sendPiece) };
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index];
    if (typeof token === "string") tokens[index] = inPieces(token, key, sendPiece);
    else if (typeof token === "object" && token !== null) token.base64 = inPieces(token.base64, key, sendPiece);
  }
  return tokens;
}

/**
 * Nothing if the page has replaced it, since the page's own may not give the same.
 * @param {"parse" | "stringify"} name
 * @returns {((value: any) => any) | undefined}
 */
function builtInJson(name) {
  const method = globalThis.JSON?.[name];
  return `${method}` === `function ${name}() { [native code] }` ? method : undefined;
}

/** For arguments that come in a file. It is in no document, so the page does not hear of the file. */
export function makeFileInput() {
  const input = /** @type {HTMLInputElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "input"));
  input.type = "file";
  return input;
}

/** @param {HTMLInputElement} input */
export async function readTokens(input) {
  return builtInJson("parse")?.((await input.files?.[0]?.text()) ?? "null");
}

/** Stands for a function of the cell's that was passed with `exposeFunctions`. @param {string} id */
function callbackNamed(id) {
  return (/** @type {unknown[]} */ ...parameters) => /** @type {any} */ (globalThis)[CALLBACKS](id, ...parameters);
}

/** Starts collecting the elements that the engine fires `type` at. @param {string} type */
export function listen(type) {
  /** @type {unknown[]} */
  const elements = [];
  const listener = (/** @type {Event} */ event) => void (elements[elements.length] = event.composedPath()[0]);
  listening[type] = { elements, listener };
  window.addEventListener(type, listener, true);
}

/** @param {string} type */
export function heard(type) {
  const { elements, listener } = listening[type];
  delete listening[type];
  window.removeEventListener(type, listener, true);
  return elements;
}

/**
 * Gives the page a function whose calls go to the cell. The cell answers through the function's `settle`.
 * @param {string} binding
 * @param {string} name
 */
export function expose(binding, name) {
  const globals = /** @type {any} */ (globalThis);
  if (globals[name]?.settle) return;
  const send = senderThrough(binding, name);
  /** @type {Record<number, ((value: unknown) => void)[]>} */
  const waiting = {};
  let lastCall = 0;
  /** @param {unknown[]} parameters */
  const exposed = (...parameters) =>
    new Promise((resolve, reject) => {
      waiting[++lastCall] = [resolve, reject];
      send(parameters, lastCall);
    });
  exposed.settle = (/** @type {number} */ call, /** @type {boolean} */ failed, /** @type {unknown} */ value) => {
    waiting[call]?.[failed ? 1 : 0](value);
    delete waiting[call];
  };
  if (name === CALLBACKS) Reflect.defineProperty(globals, name, { value: exposed, configurable: true });
  else globals[name] = exposed;
}
