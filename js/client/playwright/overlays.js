// Locator handlers: the script's own way of clearing overlays, run before each attempt at an action.

import { onCancel } from "tabshell:bridge";
import { onAbort } from "../abort.js";
import { now, setLimit } from "../clock.js";
import { timedOut } from "../errors.js";

/** @import { Locator } from "./locator.js" */
/** @typedef {{ locator: Locator, handler: Function, times: number, noWaitAfter: boolean, call?: Promise<unknown> }} Rule */

const USUAL_TIMEOUT = 5000;
const ACTING = ["point", "check", "drag", "control", "typeSecret", "boundingBox", "screenshot"];

export class Overlays {
  /** @type {Rule[]} */
  #rules = [];
  #isHandling = false;

  /** @param {Locator} locator @param {Function} handler @param {{ times?: number, noWaitAfter?: boolean }} [options] */
  add(locator, handler, { times = Infinity, noWaitAfter = false } = {}) {
    this.#rules.push({ locator, handler, times, noWaitAfter });
  }

  /** @param {Locator} locator */
  remove(locator) {
    this.#rules = this.#rules.filter((rule) => String(rule.locator) !== String(locator));
  }

  /** @param {any} request */
  concerns(request) {
    if (this.#isHandling || !this.#rules.some(({ times }) => times > 0)) return false;
    if (request.waitForElement) return true;
    const matcher = request.query?.query.matcher;
    if (matcher) return !matcher.onlyReports;
    return ACTING.some((kind) => request[kind] && !request[kind].options?.force);
  }

  /**
   * @param {string} name
   * @param {any} request
   * @param {{ timeout?: number, signal?: AbortSignal }} options
   * @param {(timeout: number, attempt: { once: boolean, spent: number }) => Promise<unknown>} attempt
   */
  async around(name, request, { timeout = USUAL_TIMEOUT, signal }, attempt) {
    const end = now() + (timeout || Infinity);
    const left = () => (timeout ? Math.max(1, Math.round(end - now())) : 0);
    const handle = () => this.#handle(name, { timeout, signal }, left);
    await handle();
    for (;;) {
      const spent = Number.isFinite(end) ? Math.max(0, Math.round(timeout - left())) : 0;
      try {
        const done = await attempt(timeout, { once: left() !== 1, spent });
        // The pointer's arrival may have brought an overlay, whose handler takes the pointer away again.
        if (request.point?.action !== "hover" || left() === 1 || !(await handle())) return done;
      } catch (/** @type {any} */ error) {
        if (error.code !== "gave-way") throw error;
        await handle();
      }
    }
  }

  /**
   * Tells whether any handler ran.
   * @param {string} name
   * @param {{ timeout: number, signal?: AbortSignal }} options
   * @param {() => number} left
   */
  async #handle(name, { timeout, signal }, left) {
    let hasRun = false;
    for (const rule of this.#rules) {
      if (rule.times <= 0 || !(await rule.locator._read("isVisible", { signal }))) continue;
      hasRun = true;
      const { promise: givenUp, reject } = Promise.withResolvers();
      const stopListening = onAbort(name, signal, reject);
      const expire = reject.bind(null, timedOut(name, timeout, `the handler for ${rule.locator}`));
      const lift = timeout ? setLimit(left(), expire) : undefined;
      const withdraw = onCancel(() => ([this.#isHandling, rule.call] = [false, undefined]));
      this.#isHandling = true;
      try {
        // A handler that an earlier action gave up on may still be running, and is not entered twice.
        rule.call ??= call(rule).finally(() => (rule.call = undefined));
        await Promise.race([rule.call, givenUp]);
        lift?.();
        if (!rule.noWaitAfter) await rule.locator.waitFor({ state: "hidden", timeout: left(), signal });
      } finally {
        lift?.();
        stopListening();
        withdraw();
        this.#isHandling = false;
      }
    }
    return hasRun;
  }
}

/** @param {Rule} rule */
async function call(rule) {
  rule.times--;
  await rule.handler(rule.locator);
}
