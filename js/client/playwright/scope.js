// What a page has for itself and the context has for all pages: listeners, routes, scripts and timeouts.

import { onCancel } from "tabshell:bridge";
import { CALLBACKS } from "../../shared/values.js";
import { Emitter } from "../emitter.js";
import { expectString, wrongCall } from "../errors.js";
import { BEHAVIOR, declareOptions } from "../options.js";
import { urlMatches } from "../patterns.js";
import { Disposable } from "./disposable.js";
import { plainHeaders } from "./network.js";
import { textOfScript } from "./script.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Listener, Subscription } from "../emitter.js" */
/** @import { UrlPattern } from "../patterns.js" */
/** @import { ScriptSource } from "./script.js" */
/** @typedef {{ url: UrlPattern, handler: Function, times: number, ignoresErrors?: boolean, running: Map<Promise<unknown>, Promise<unknown>>, remove: () => void }} RouteRule */

export class Scope {
  /** Newest first. @type {RouteRule[]} */
  routes = [];
  /** Newest first. @type {{ url: UrlPattern, handler: Function }[]} */
  socketRoutes = [];
  /** @type {Map<string, Function>} */
  bindings = new Map();
  /** @type {{ action?: number, navigation?: number }} */
  timeouts = {};
  /** @type {Record<string, string>} */
  headers = {};
  /** The functions that were passed with `exposeFunctions`, by their ids. @type {Map<string, Function>} */
  #callbacks = new Map();
  /** @type {Promise<unknown> | undefined} */
  #exposingCallbacks;
  /** The last request to start or stop listening, with the policy's refusal if it met one. @type {Promise<unknown>} */
  #listening = Promise.resolve();
  /** While a listener that was refused is removed, of which there is nothing to tell. */
  #isUndoing = false;

  /**
   * @param {Record<string, string | null>} topics
   * @param {(name: string, request: { listen: unknown } | { configure: unknown }) => Promise<unknown>} send
   * @param {Scope} [outer]
   */
  constructor(topics, send, outer) {
    this.send = send;
    this.outer = outer;
    /** Completes an address or a pattern by the context's `baseURL`. @type {<Url>(url: Url) => Url} */
    this.resolve = (url) => outer?.resolve(url) ?? url;
    this.events = new Emitter({ ...topics, _route: "route", _failed: null }, (topic, on) => {
      if (this.#isUndoing) return;
      this.#listening = send("listen", { listen: { topic, on } }).catch((error) => error.layer === "policy" && error);
    });
  }

  /** @param {"action" | "navigation" | "none"} kind @returns {number | undefined} */
  timeoutFor(kind) {
    return kind === "none" ? undefined : (this.timeouts[kind] ?? this.timeouts.action ?? this.outer?.timeoutFor(kind));
  }

  /** @param {string} name @param {unknown} setting */
  async configure(name, setting) {
    await this.send(name, { configure: setting });
  }

  /** @param {number} timeout */
  setDefaultTimeout(timeout) {
    this.timeouts.action = timeout;
  }

  /** @param {number} timeout */
  setDefaultNavigationTimeout(timeout) {
    this.timeouts.navigation = timeout;
  }

  /** @param {string} event @param {Listener | (Timeout & { predicate?: Listener })} [options] */
  waitForEvent(event, options) {
    return this.events.waitForEvent(event, options, this.timeoutFor("action"));
  }

  /** @param {UrlPattern} url @param {Function} handler @param {{ times?: number }} [options] */
  async route(url, handler, { times = Infinity } = {}) {
    if (typeof handler !== "function") throw wrongCall("route: the handler is not a function");
    // A bad pattern must fail this call, and not each request.
    urlMatches("", url);
    // The subscription is the rule's life: it ends with `unroute`, and with a cancelled cell.
    const rule = { url, handler, times, running: new Map(), remove: () => {} };
    rule.remove = this.events.add("_route", () => {}, {
      onRemove: () => (this.routes = this.routes.filter((it) => it !== rule)),
    });
    this.routes = [rule, ...this.routes];
    const refusal = await this.#listening;
    if (!refusal) return new Disposable(() => this.#removeRoutes([rule]));
    this.#isUndoing = true;
    rule.remove();
    this.#isUndoing = false;
    throw refusal;
  }

  /** @param {UrlPattern} url @param {Function} [handler] */
  async unroute(url, handler) {
    const isSame = (/** @type {UrlPattern} */ other) =>
      other === url || (other instanceof RegExp && String(other) === String(url));
    await this.#removeRoutes(this.routes.filter((rule) => isSame(rule.url) && (!handler || rule.handler === handler)));
  }

  /** @param {{ behavior?: string }} [options] */
  async unrouteAll(options) {
    this.socketRoutes = [];
    for (const rule of this.routes) rule.ignoresErrors = options?.behavior === "ignoreErrors";
    if (options?.behavior === "wait") {
      for (const rule of this.routes) rule.times = 0;
      await Promise.allSettled(this.routes.flatMap((rule) => [...rule.running.keys()]));
    }
    await this.#removeRoutes(this.routes);
  }

  /** @param {RouteRule[]} rules */
  async #removeRoutes(rules) {
    for (const rule of rules) {
      rule.times = 0;
      // Once the last rule goes, so do the requests that are held, which a handler at work may yet mean to stop.
      if (rule.running.size === 0) rule.remove();
      else void Promise.allSettled(rule.running.values()).then(rule.remove);
    }
    if (rules.length > 0) await this.#listening;
  }

  /** @param {UrlPattern} url @param {Function} handler */
  async routeWebSocket(url, handler) {
    if (typeof handler !== "function") throw wrongCall("routeWebSocket: the handler is not a function");
    urlMatches("", url);
    const rule = { url, handler };
    const remove = () => (this.socketRoutes = this.socketRoutes.filter((it) => it !== rule));
    this.socketRoutes = [rule, ...this.socketRoutes];
    onCancel(remove);
    await this.addScript("routeWebSocket", "socketRoutes").catch((error) => {
      remove();
      throw error;
    });
  }

  /** Until it is disposed of, each new document runs it. @param {string} name @param {unknown} script */
  async addScript(name, script) {
    await this.configure(name, { script });
    return new Disposable(() => this.configure(name, { withoutScript: script }));
  }

  /** @param {ScriptSource} script @param {unknown} [argument] @param {{ exposeFunctions?: boolean }} [options] */
  async addInitScript(script, argument, options) {
    if (typeof script !== "function" && (argument !== undefined || options?.exposeFunctions))
      throw wrongCall("Cannot evaluate a string with arguments");
    const idOf = options?.exposeFunctions ? await this.exposeCallbacks() : undefined;
    return this.addScript("addInitScript", { init: await textOfScript("addInitScript", script, argument, idOf) });
  }

  /** Gives a function that makes a callback callable from the pages, and gives its id. */
  async exposeCallbacks() {
    this.#exposingCallbacks ??= this.addScript("exposeFunctions", { exposedFunction: CALLBACKS });
    await this.#exposingCallbacks.catch((error) => {
      this.#exposingCallbacks = undefined;
      throw error;
    });
    return (/** @type {Function} */ callback) => {
      // A page must not be able to guess the id of a function that another was given.
      const id = crypto.randomUUID();
      this.#callbacks.set(id, callback);
      return id;
    };
  }

  /** What answers a page's call of an exposed function. @param {string} name @param {any[]} parameters */
  answerFor(name, parameters) {
    const callback = name === CALLBACKS ? this.#callbacks.get(parameters[0]) : undefined;
    return callback ? () => callback(...parameters.slice(1)) : this.bindings.get(name);
  }

  /** @param {string} name @param {Function} callback */
  async exposeFunction(name, callback) {
    if (typeof callback !== "function") throw wrongCall("exposeFunction: the callback is not a function");
    return this.exposeBinding(name, (/** @type {unknown} */ _source, /** @type {unknown[]} */ ...given) =>
      callback(...given),
    );
  }

  /** @param {string} name @param {Function} callback */
  async exposeBinding(name, callback) {
    if (this.bindings.has(name) || this.outer?.bindings.has(name))
      throw wrongCall(`Function "${name}" has been already registered`);
    this.bindings.set(expectString("name", name), callback);
    const script = await this.addScript("exposeFunction", { exposedFunction: name }).catch((error) => {
      this.bindings.delete(name);
      throw error;
    });
    return new Disposable(async () => {
      this.bindings.delete(name);
      await script.dispose();
    });
  }

  /** @param {Record<string, string>} headers */
  async setExtraHTTPHeaders(headers) {
    const lowered = Object.entries(plainHeaders(headers)).map(([name, value]) => [
      name.toLowerCase(),
      expectString(`header "${name}"`, value),
    ]);
    const earlier = this.headers;
    this.headers = Object.fromEntries(lowered);
    await this.sendHeaders().catch((error) => {
      this.headers = earlier;
      throw error;
    });
  }

  /** For a borrower, whose calls go through `track`, and whose listeners, routes and scripts go at the `end`. */
  lend() {
    const rulesBefore = new Set([...this.routes, ...this.socketRoutes]);
    /** @type {Set<Subscription>} */
    const subscriptions = new Set();
    /** @type {Disposable[]} */
    const additions = [];
    let hasEnded = false;
    const keep = async (/** @type {unknown} */ result) => {
      if (result instanceof Disposable && hasEnded) await result.dispose();
      else if (result instanceof Disposable) additions.push(result);
      return result;
    };
    return {
      /** @param {() => unknown} call */
      track: (call) => {
        const before = new Set(this.events.of());
        const result = call();
        for (const it of this.events.of()) if (!before.has(it)) subscriptions.add(it);
        return result instanceof Promise ? result.then(keep) : result;
      },
      /** Gives the borrower's listeners for `close`. */
      end: async () => {
        hasEnded = true;
        const own = this.events.of().filter((it) => subscriptions.has(it));
        for (const { remove } of own) remove();
        this.socketRoutes = this.socketRoutes.filter((rule) => rulesBefore.has(rule));
        await this.#removeRoutes(this.routes.filter((rule) => !rulesBefore.has(rule)));
        for (const addition of additions) await addition.dispose();
        return own.filter(({ event }) => event === "close").map(({ listener }) => listener);
      },
    };
  }

  sendHeaders() {
    return this.configure("setExtraHTTPHeaders", { headers: { ...this.outer?.headers, ...this.headers } });
  }
}

declareOptions(Scope, {
  route: [2, "times"],
  unrouteAll: [0, BEHAVIOR],
  addInitScript: [2, "exposeFunctions"],
  exposeBinding: [2],
});

/** The methods of an object that has a `Scope`, for `defineMethods`. */
export const SCOPED = [
  ...["setDefaultTimeout", "setDefaultNavigationTimeout", "waitForEvent", "route", "unroute", "unrouteAll"],
  ...["routeWebSocket", "addInitScript", "exposeFunction", "exposeBinding"],
];

/** @param {{ _own: Scope }} self @param {string} method @param {unknown[]} parameters */
export function forwardScoped(self, method, parameters) {
  return Reflect.get(self._own, method).apply(self._own, parameters);
}
