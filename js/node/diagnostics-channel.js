// `node:diagnostics_channel`. Packages publish to it whether or not anyone listens.

/** @typedef {(message: unknown, name: string | symbol) => void} Subscriber */

class Channel {
  /** @type {Subscriber[]} */
  #subscribers = [];

  /** @param {string | symbol} name */
  constructor(name) {
    this.name = name;
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0;
  }

  /** @param {Subscriber} subscriber */
  subscribe(subscriber) {
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  /** @param {Subscriber} subscriber */
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  /** @param {unknown} message */
  publish(message) {
    for (const subscriber of this.#subscribers) subscriber(message, this.name);
  }
}

/** @type {Map<string | symbol, Channel>} */
const channels = new Map();

/** @param {string | symbol} name */
function channel(name) {
  const found = channels.get(name) ?? new Channel(name);
  channels.set(name, found);
  return found;
}

/** It cannot be subscribed to, so a traced call is a plain one. */
function tracingChannel() {
  /** @param {Function} call @param {unknown} _context @param {unknown} receiver @param {unknown[]} values */
  const trace = (call, _context, receiver, ...values) => call.apply(receiver, values);
  /** @param {Function} call @param {number} _position @param {[unknown, unknown, ...unknown[]]} rest */
  const traceCallback = (call, _position, ...rest) => trace(call, ...rest);
  return { hasSubscribers: false, traceSync: trace, tracePromise: trace, traceCallback };
}

export default {
  Channel,
  channel,
  hasSubscribers: (/** @type {string} */ name) => channel(name).hasSubscribers,
  subscribe: (/** @type {string} */ name, /** @type {Subscriber} */ subscriber) => channel(name).subscribe(subscriber),
  tracingChannel,
  unsubscribe: (/** @type {string} */ name, /** @type {Subscriber} */ subscriber) =>
    channel(name).unsubscribe(subscriber),
};
