// Requests out, events in. No other module of the client touches the bridge's `call`.

import { call, onEvent } from "tabshell:bridge";
import { abortError, onAbort } from "./abort.js";

/** @typedef {{ timeout?: number, timeoutMs?: number, signal?: AbortSignal }} Timeout */
/**
 * @typedef {object} Manner
 * @property {AbortSignal} [signal]
 * @property {boolean} [noWaitAfter]
 * @property {boolean} [once] Whether to come back after one attempt at an element that is not ready.
 * @property {number} [spent] How much of the timeout has passed.
 */

/**
 * @param {string} name The call as the script knows it.
 * @param {unknown} request A variant of `Request` in ops/src/api/request.rs.
 * @param {number} [timeout]
 * @param {string} [subject] What the call is about, for the message of a cell that runs out of time.
 * @param {Manner} [manner]
 * @returns {Promise<any>}
 */
export async function send(name, request, timeout, subject, { signal, ...manner } = {}) {
  const id = signal && String(Math.random());
  const withdraw = onAbort(name, signal, () => void send(name, { abort: id }).catch(ignore));
  try {
    const envelope = JSON.stringify({ request, call: name, timeout, signal: id, ...manner });
    return JSON.parse(await call(subject ? `${name} of ${subject}` : name, envelope));
  } catch (/** @type {any} */ error) {
    throw signal && error.code === "aborted" ? abortError(name, signal, error.outcome) : error;
  } finally {
    withdraw();
  }
}

/** @typedef {(name: string, request: unknown, timeout?: number) => Promise<any>} Send */

/**
 * For requests about a whole browser, or one of its contexts.
 * @param {number} browser Its place among the session's.
 * @returns {Send}
 */
export function senderTo(browser, context = 0) {
  return async (name, request, timeout) =>
    JSON.parse(await call(name, JSON.stringify({ request, call: name, timeout, browser, context })));
}

/** @param {(tab: string, topic: string, detail: any) => void} listener */
export function receive(listener) {
  onEvent((event) => listener(.../** @type {[string, string, any]} */ (JSON.parse(event))));
}

/** Playwright's spelling, or Codex's. @param {Timeout | null} [options] */
export function timeoutOf(options) {
  return options?.timeout ?? options?.timeoutMs;
}

/** The part of a call's options that every call which waits takes. @param {Timeout} [options] @returns {Timeout} */
export function waitingIn(options) {
  return { timeout: timeoutOf(options), signal: options?.signal };
}

/** For a request whose failure means only that its tab has gone. */
export function ignore() {}
