// Listeners, and waiting for events. What a cancelled cell was listening for, it no longer hears.

import { onCancel } from "tabshell:bridge";
import { onAbort } from "./abort.js";
import { setLimit } from "./clock.js";
import { timeoutOf } from "./connection.js";
import { timedOut, wrongCall } from "./errors.js";
import { BEHAVIOR, WAITING, checkOptions } from "./options.js";
import { EVENT_LACKS } from "./playwright/lacking.js";

/** @import { Timeout } from "./connection.js" */
/** @typedef {(value: any) => unknown} Listener */
/** @typedef {{ event: string, listener: Listener, once: boolean, remove: () => void, calls: Calls }} Subscription */

const USUAL_TIMEOUT = 30_000;
/** The longest that a timer can be set for. */
const FOREVER = 2 ** 31 - 1;

/** The calls of a listener or a handler that have not ended. */
export class Calls {
  /** @type {Set<Promise<unknown>>} */
  running = new Set();
  /** Set by a removal with `behavior: "ignoreErrors"`. */
  ignoresErrors = false;

  /** @param {() => unknown} callback */
  async run(callback) {
    const call = (async () => callback())();
    this.running.add(call);
    try {
      await call;
    } catch (error) {
      if (!this.ignoresErrors) throw error;
    } finally {
      this.running.delete(call);
    }
  }
}

export class Emitter {
  /** @type {Set<Subscription>} */
  #subscriptions = new Set();
  #topics;
  /** Why no event will ever come again. @type {Error | undefined} */
  #end;

  /**
   * @param {Record<string, string | null>} topics For each event, the topic that must be asked for, if any.
   * @param {(topic: string, on: boolean) => void} listen
   */
  constructor(topics, listen) {
    this.#topics = topics;
    this.listen = listen;
  }

  /**
   * @param {string} event
   * @param {Listener} listener
   * @param {{ once?: boolean, isFirst?: boolean, topic?: string, onRemove?: () => void }} [options]
   */
  add(event, listener, { once = false, isFirst = false, topic = this.#topics[event] ?? undefined, onRemove } = {}) {
    if (!Object.hasOwn(this.#topics, event)) {
      const known = Object.keys(this.#topics).filter((name) => !name.startsWith("_"));
      throw wrongCall(
        `there is no "${event}" event here`,
        EVENT_LACKS.get(event) ?? `The events are: ${known.join(", ")}.`,
      );
    }
    if (typeof listener !== "function") throw wrongCall(`the listener for "${event}" is not a function`);
    const remove = () => {
      if (!this.#subscriptions.delete(subscription)) return;
      withdraw();
      onRemove?.();
      if (topic) this.listen(topic, false);
    };
    const subscription = { event, listener, remove, once, calls: new Calls() };
    const withdraw = onCancel(remove);
    if (isFirst) this.#subscriptions = new Set([subscription, ...this.#subscriptions]);
    else this.#subscriptions.add(subscription);
    if (topic) this.listen(topic, true);
    return remove;
  }

  /** @param {string} [event] */
  of(event) {
    return [...this.#subscriptions].filter((it) =>
      event === undefined ? !it.event.startsWith("_") : it.event === event,
    );
  }

  /** @param {string} event @param {unknown} value */
  emit(event, value) {
    for (const subscription of this.of(event)) {
      if (subscription.once) subscription.remove();
      // One listener's failure is reported as a stray rejection, and the others still run.
      void subscription.calls.run(() => subscription.listener(value));
    }
  }

  /** Fails whoever waits, now or later. @param {Error} reason */
  end(reason) {
    this.#end = reason;
    this.emit("_failed", reason);
  }

  /** @param {string} event @param {Listener | (Timeout & { predicate?: Listener }) | undefined} options @param {number} [usual] */
  async waitForEvent(event, options, usual) {
    const given = typeof options === "function" ? { predicate: options } : options;
    checkOptions("waitForEvent", given, ["predicate", ...WAITING]);
    return this.next("waitForEvent", event, { ...given, timeout: timeoutOf(given) ?? usual });
  }

  /**
   * Resolves with the first value of `event` that passes. It fails with the value of any `_failed` event.
   * @param {string} name
   * @param {string} event
   * @param {Timeout & { predicate?: Listener, awaited?: string }} options
   * @returns {Promise<any>}
   */
  async next(name, event, { predicate = () => true, awaited = `the event "${event}"`, ...options }) {
    if (this.#end) throw this.#end;
    const timeout = timeoutOf(options) ?? USUAL_TIMEOUT;
    const tooLate = timedOut(name, timeout, awaited);
    const { promise, resolve, reject } = Promise.withResolvers();
    /** @type {Listener} */
    const consider = async (value) => {
      try {
        const passes = predicate(value);
        if (passes instanceof Promise ? await passes : passes) resolve(value);
      } catch (error) {
        reject(error);
      }
    };
    const stopWaiting = this.add(event, consider, { topic: event === "dialog" ? "nextdialog" : undefined });
    const stopWatching = this.add("_failed", reject);
    const lift = setLimit(Math.min(timeout || FOREVER, FOREVER), () => reject(tooLate));
    let stopListening;
    try {
      stopListening = onAbort(name, options.signal, reject);
      return await promise;
    } finally {
      lift();
      stopListening?.();
      stopWaiting();
      stopWatching();
    }
  }
}

/** The methods of an object that has an `Emitter`, for `defineMethods`. */
export const LISTENING = [
  "on",
  "addListener",
  "prependListener",
  "once",
  "off",
  "removeListener",
  "removeAllListeners",
  "listenerCount",
];

/** @param {{ _events: Emitter }} self @param {string} method @param {any[]} parameters */
export function forwardListening(self, method, [event, listener]) {
  const events = self._events;
  if (method === "listenerCount") return events.of(event).length;
  if (method === "removeAllListeners") return removeAll(events.of(event), listener) ?? self;
  if (method === "off" || method === "removeListener")
    events
      .of(event)
      .findLast((it) => it.listener === listener)
      ?.remove();
  else events.add(event, listener, { once: method === "once", isFirst: method === "prependListener" });
  return self;
}

/** With options, it gives a promise. @param {Subscription[]} subscriptions @param {{ behavior?: string }} [options] */
function removeAll(subscriptions, options) {
  checkOptions("removeAllListeners", options, [BEHAVIOR]);
  for (const { remove, calls } of subscriptions) {
    remove();
    calls.ignoresErrors = options?.behavior === "ignoreErrors" || options?.behavior === "wait";
  }
  const running = options?.behavior === "wait" ? subscriptions.flatMap(({ calls }) => [...calls.running]) : [];
  return options && Promise.all(running).then(() => {});
}
