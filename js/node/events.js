// `node:events`.

import { inspectWith, nodeError } from "../kernel/internals.js";
import { callable, SET_UP } from "./callable.js";
import { checkFunction, onAbort } from "./errors.js";

/**
 * @typedef {string | symbol} Name
 * @typedef {((...values: any[]) => any) & { listener?: Function }} Listener One from `once` names what it wraps.
 */

const errorMonitor = Symbol("events.errorMonitor");

export class EventEmitter {
  /** @param {any[]} values */
  constructor(...values) {
    this[SET_UP](...values);
  }

  /** @param {any[]} values */
  [SET_UP](...values) {
    if (!this._events || !Object.hasOwn(this, "_events")) {
      /** Packages read this, so it is as in Node.js: one listener stands alone. @type {Record<Name, Listener | Listener[] | undefined>} */
      this._events = Object.create(null);
    }
    if (values[0]?.captureRejections) this._capturesRejections = true;
  }

  /** @param {Name} name @param {Listener} listener */
  on(name, listener) {
    return add(this, name, listener, false);
  }

  /** @param {Name} name @param {Listener} listener */
  prependListener(name, listener) {
    return add(this, name, listener, true);
  }

  /** @param {Name} name @param {Listener} listener */
  once(name, listener) {
    return this.on(name, onlyOnce(this, name, listener));
  }

  /** @param {Name} name @param {Listener} listener */
  prependOnceListener(name, listener) {
    return this.prependListener(name, onlyOnce(this, name, listener));
  }

  /** @param {Name} name @param {Listener} listener */
  removeListener(name, listener) {
    checkFunction("listener", listener);
    const all = listenersOf(this, name);
    const index = all.findLastIndex((it) => it === listener || it.listener === listener);
    if (index < 0) return this;
    store(this, name, all.toSpliced(index, 1));
    if (this._events.removeListener) this.emit("removeListener", name, all[index].listener ?? listener);
    return this;
  }

  /** @param {Name} [name] */
  removeAllListeners(name) {
    const names = name === undefined ? this.eventNames() : [name];
    for (const each of names.sort((a, b) => +(a === "removeListener") - +(b === "removeListener"))) {
      for (const listener of listenersOf(this, each).toReversed()) this.removeListener(each, listener);
    }
    return this;
  }

  /** @param {Name} name @param {any[]} values */
  emit(name, ...values) {
    if (name === "error" && this._events?.[errorMonitor]) this.emit(errorMonitor, ...values);
    const found = this._events?.[name];
    if (!found && name === "error") throw values[0] instanceof Error ? values[0] : unhandled(values[0]);
    if (typeof found === "function") call(this, found, values);
    else if (found) for (const listener of found) call(this, listener, values);
    return found !== undefined;
  }

  /** @param {Name} name */
  listeners(name) {
    return listenersOf(this, name).map((it) => it.listener ?? it);
  }

  /** @param {Name} name */
  rawListeners(name) {
    return [...listenersOf(this, name)];
  }

  /** @param {Name} name @param {Listener} [listener] */
  listenerCount(name, listener) {
    return listener ? this.listeners(name).filter((it) => it === listener).length : listenersOf(this, name).length;
  }

  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  }

  /** Node.js only warns past this number. @param {number} count */
  setMaxListeners(count) {
    this._maxListeners = count;
    return this;
  }

  /** @returns {number} */
  getMaxListeners() {
    return this._maxListeners ?? events.defaultMaxListeners;
  }
}

Object.assign(EventEmitter.prototype, {
  addListener: EventEmitter.prototype.on,
  off: EventEmitter.prototype.removeListener,
});

/** A list is never changed in place, since an event may be going through it. @param {EventEmitter} emitter @param {Name} name */
function listenersOf(emitter, name) {
  const found = emitter._events?.[name] ?? [];
  return typeof found === "function" ? [found] : found;
}

/** @param {EventEmitter} emitter @param {Name} name @param {Listener[]} listeners */
function store(emitter, name, listeners) {
  emitter._events ??= Object.create(null);
  if (listeners.length === 0) delete emitter._events[name];
  else emitter._events[name] = listeners.length === 1 ? listeners[0] : listeners;
}

/** @template {EventEmitter} T @param {T} emitter @param {Name} name @param {Listener} listener @param {boolean} isFirst */
function add(emitter, name, listener, isFirst) {
  checkFunction("listener", listener);
  if (emitter._events?.newListener) emitter.emit("newListener", name, listener.listener ?? listener);
  const others = listenersOf(emitter, name);
  store(emitter, name, isFirst ? [listener, ...others] : [...others, listener]);
  return emitter;
}

/** @param {EventEmitter} emitter @param {Name} name @param {Listener} listener */
function onlyOnce(emitter, name, listener) {
  checkFunction("listener", listener);
  let hasFired = false;
  /** @type {Listener} */
  const wrapper = (...values) => {
    if (hasFired) return undefined;
    hasFired = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, values);
  };
  return Object.assign(wrapper, { listener });
}

/** @param {EventEmitter} emitter @param {Listener} listener @param {unknown[]} values */
function call(emitter, listener, values) {
  const result = listener.apply(emitter, values);
  if (emitter._capturesRejections)
    result?.then?.(undefined, (/** @type {unknown} */ error) => emitter.emit("error", error));
}

/** @param {unknown} context */
function unhandled(context) {
  const message = `Unhandled error. (${inspectWith(context, {})})`;
  return Object.assign(nodeError(Error, "ERR_UNHANDLED_ERROR", message), { context });
}

/** Listens to an emitter or an `EventTarget`, and returns what stops that. @param {any} source @param {Record<Name, Listener>} listeners */
export function listen(source, listeners) {
  const [start, stop] = source.on
    ? ["on", source.removeListener ? "removeListener" : "off"]
    : ["addEventListener", "removeEventListener"];
  const each = (/** @type {string} */ method) =>
    Reflect.ownKeys(listeners).forEach((name) => source[method](name, listeners[name]));
  each(start);
  return () => each(stop);
}

/** @param {any} source @param {Name} name @param {{ signal?: AbortSignal }} [options] @returns {Promise<any[]>} */
export async function once(source, name, { signal } = {}) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const stop = listen(source, {
    ...(source.on && { error: reject }),
    [name]: (/** @type {unknown[]} */ ...values) => resolve(values),
  });
  const stopWatching = onAbort(signal, reject);
  try {
    return await promise;
  } finally {
    stop();
    stopWatching();
  }
}

/**
 * Each event's arguments. It listens from the call on, and pauses a source that gets far ahead.
 * @param {any} source
 * @param {Name} name
 * @param {{ signal?: AbortSignal, close?: Name[], highWaterMark?: number }} [options]
 */
export function on(source, name, { signal, close = [], highWaterMark = Infinity } = {}) {
  /** @type {any[][]} */
  let queue = [];
  /** @type {{ error?: unknown } | undefined} */
  let ending;
  let wake = () => {};
  /** @param {{ error?: unknown }} how */
  const end = (how) => {
    ending ??= how;
    wake();
  };
  const stop = listen(source, {
    ...Object.fromEntries(close.map((each) => [each, () => end({})])),
    ...(source.on && { error: (error) => end({ error }) }),
    /** @param {unknown[]} values */
    [name](...values) {
      if (!ending && queue.push(values) === highWaterMark) source.pause();
      wake();
    },
  });
  const stopWatching = onAbort(signal, (error) => end({ error }));
  return (async function* () {
    try {
      while (queue.length > 0 || !ending) {
        if (queue.length === 0) await new Promise((resolve) => (wake = () => resolve(undefined)));
        const taken = queue;
        queue = [];
        if (taken.length >= highWaterMark && !ending) source.resume();
        yield* taken;
      }
      if ("error" in ending) throw ending.error;
    } finally {
      stop();
      stopWatching();
    }
  })();
}

const Callable = callable(EventEmitter);
const events = Object.assign(Callable, {
  /** @param {AbortSignal} signal @param {() => void} listener */
  addAbortListener: (signal, listener) => ({ [Symbol.dispose]: onAbort(signal, listener) }),
  captureRejectionSymbol: Symbol.for("nodejs.rejection"),
  defaultMaxListeners: 10,
  errorMonitor,
  EventEmitter: Callable,
  /** @param {EventEmitter} emitter @param {Name} name */
  getEventListeners: (emitter, name) => emitter.listeners?.(name) ?? [],
  /** @param {EventEmitter} emitter @returns {number} */
  getMaxListeners: (emitter) => emitter.getMaxListeners?.() ?? 10,
  /** @param {EventEmitter} emitter @param {Name} name */
  listenerCount: (emitter, name) => emitter.listenerCount(name),
  on,
  once,
  /** @param {number} count @param {EventEmitter[]} emitters */
  setMaxListeners: (count, ...emitters) => emitters.forEach((emitter) => emitter.setMaxListeners?.(count)),
});

export default events;
