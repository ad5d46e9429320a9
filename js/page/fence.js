// Applies a fence, and keeps a shared worker's WebSockets within it, where the browser has no way to.

/** @typedef {[rank: number, action: string, expression: string][]} Fence The highest rank first. */

// The worker's own code runs later, and may replace any built-in.
const { apply, construct } = Reflect;
const { exec } = RegExp.prototype;

/** @param {Fence} fence @returns {(url: string) => boolean} */
export function blockedBy(fence) {
  const rules = fence.map(([, action, expression]) => ({
    blocks: action === "block",
    pattern: new RegExp(expression),
  }));
  return (url) => {
    for (let index = 0; index < rules.length; index++) {
      if (apply(exec, rules[index].pattern, [url])) return rules[index].blocks;
    }
    return false;
  };
}

/** @param {Fence} fence */
export function fenceSockets(fence) {
  // The browser refuses this port without connecting, so the socket fails as a blocked one does.
  const NOWHERE = "wss://localhost:1/";
  // To read `location` this early would crash the worker's process.
  const [isBlocked, Address] = [blockedBy(fence), URL];
  const href = /** @type {() => string} */ (Object.getOwnPropertyDescriptor(URL.prototype, "href")?.get);
  for (const name of ["WebSocket", "WebSocketStream"].filter((name) => name in globalThis)) {
    const Socket = Reflect.get(globalThis, name);
    /** @type {ProxyHandler<any>} */
    const handler = Object.create(null);
    handler.construct = (target, parameters, newTarget) => {
      const url = apply(href, new Address(parameters[0], location.href), []);
      return construct(target, [isBlocked(url) ? NOWHERE : url, parameters[1]], newTarget);
    };
    Socket.prototype.constructor = new Proxy(Socket, handler);
    Reflect.set(globalThis, name, Socket.prototype.constructor);
  }
}
