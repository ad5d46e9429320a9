// Locator handlers: the script's own way of clearing overlays, run before each attempt at an action.

import { onCancel } from "tabshell:bridge";
import { now, setLimit } from "../clock.js";
import { timedOut } from "../errors.js";

/** @import { Locator } from "./locator.js" */
/** @typedef {{ locator: Locator, handler: Function, times: number, noWaitAfter: boolean }} Rule */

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
    if (request.query?.query.op === "expect" || request.waitForElement) return true;
    return ACTING.some((kind) => request[kind] && !request[kind].options?.force);
  }

  /**
   * @param {string} name
   * @param {number | undefined} timeout
   * @param {(timeout: number, attempt: { once: boolean, spent: number }) => Promise<unknown>} attempt
   */
  async around(name, timeout = USUAL_TIMEOUT, attempt) {
    const end = now() + (timeout || Infinity);
    const left = () => (timeout ? Math.max(1, Math.round(end - now())) : 0);
    for (;;) {
      await this.#handle(name, timeout, left);
      const spent = Number.isFinite(end) ? Math.max(0, Math.round(timeout - left())) : 0;
      try {
        return await attempt(timeout, { once: left() !== 1, spent });
      } catch (/** @type {any} */ error) {
        if (error.code !== "gave-way") throw error;
      }
    }
  }

  /** @param {string} name @param {number} timeout @param {() => number} left */
  async #handle(name, timeout, left) {
    for (const rule of this.#rules) {
      if (rule.times <= 0 || !(await rule.locator._read("isVisible"))) continue;
      rule.times--;
      const { promise: tooLate, reject } = Promise.withResolvers();
      const expire = reject.bind(null, timedOut(name, timeout, `the handler for ${rule.locator}`));
      const lift = timeout ? setLimit(left(), expire) : undefined;
      const withdraw = onCancel(() => (this.#isHandling = false));
      this.#isHandling = true;
      try {
        await Promise.race([rule.handler(rule.locator), tooLate]);
        lift?.();
        if (!rule.noWaitAfter) await rule.locator.waitFor({ state: "hidden", timeout: left() });
      } finally {
        lift?.();
        withdraw();
        this.#isHandling = false;
      }
    }
  }
}
