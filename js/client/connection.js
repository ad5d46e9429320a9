// Requests out, events in. No other module of the client touches the bridge's `call`.

import { call, onEvent } from "tabshell:bridge";

/** @typedef {{ timeout?: number, timeoutMs?: number }} Timeout */

/**
 * @param {string} name The call as the script knows it.
 * @param {unknown} request A variant of `Request` in ops/src/api/request.rs.
 * @param {number} [timeout]
 * @param {string} [subject] What the call is about, for the message of a cell that runs out of time.
 * @param {{ once: boolean, spent: number }} [attempt] Whether to come back after one attempt at an element that is not
 *   ready, and how much of the timeout has passed.
 * @returns {Promise<any>}
 */
export async function send(name, request, timeout, subject, attempt) {
  return JSON.parse(
    await call(subject ? `${name} of ${subject}` : name, JSON.stringify({ request, call: name, timeout, ...attempt })),
  );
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

/** For a request whose failure means only that its tab has gone. */
export function ignore() {}
