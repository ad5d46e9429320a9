// `routeWebSocket`: gives the page a WebSocket that asks the cell what to do, since the browser cannot hold a real one.

import { SOCKETS, decodeValue } from "../shared/values.js";
import { senderThrough } from "./binding.js";

/** @import { SocketData, SocketOrder, SocketReport } from "../shared/sockets.d.ts" */

const READY_STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const LONGEST_REASON = 123;

/** @param {string} binding */
export function routeSockets(binding) {
  const key = Symbol.for("tabshell.sockets");
  if (key in globalThis) return Reflect.get(globalThis, key).resume();
  const [RealSocket, send] = [WebSocket, senderThrough(binding, SOCKETS)];
  /** @type {Map<number, Link>} */
  const links = new Map();
  let lastId = 0;
  let isRouting = true;

  class RoutedSocket extends EventTarget {
    #link;
    binaryType = "blob";

    /** @param {string | URL} url @param {string | Iterable<string>} [protocols] */
    constructor(url, protocols = []) {
      super();
      const id = ++lastId;
      const asked = typeof protocols === "string" ? [protocols] : [...protocols];
      this.#link = new Link(this, addressOf(url), asked, RealSocket, (report) => send([{ id, ...report }]));
      links.set(id, this.#link);
      this.#link.onEnd = () => links.delete(id);
      if (isRouting) this.#link.report({ type: "created", url: this.url, protocols: asked });
      else this.#link.obey({ type: "pass" });
    }

    get url() {
      return this.#link.url;
    }

    get readyState() {
      return this.#link.state;
    }

    get protocol() {
      return this.#link.protocol;
    }

    get extensions() {
      return this.#link.server?.extensions ?? "";
    }

    get bufferedAmount() {
      return this.#link.server?.bufferedAmount ?? 0;
    }

    /** @param {unknown} data */
    send(data) {
      if (this.readyState === READY_STATES.CONNECTING)
        throw socketError("InvalidStateError", "Still in CONNECTING state.");
      if (this.readyState === READY_STATES.OPEN) this.#link.send(data);
    }

    /** @param {number} [code] @param {string} [reason] */
    close(code, reason) {
      if (code !== undefined && !mayCloseWith(code)) {
        throw socketError("InvalidAccessError", `The close code must be 1000, or from 3000 to 4999, not ${code}.`);
      }
      if (new Blob([reason ?? ""]).size > LONGEST_REASON) throw socketError("SyntaxError", "The reason is too long.");
      this.#link.close(code, reason);
    }
  }

  for (const holder of [RoutedSocket, RoutedSocket.prototype]) Object.assign(holder, READY_STATES);
  for (const type of ["open", "message", "error", "close"]) defineHandler(RoutedSocket.prototype, type);
  Object.defineProperty(RoutedSocket, "name", { value: "WebSocket" });
  Object.defineProperty(RoutedSocket.prototype, Symbol.toStringTag, { value: "WebSocket" });
  Object.assign(globalThis, { WebSocket: RoutedSocket });
  const value = {
    /** @param {import("../shared/values.js").Token[]} orders */
    obey(orders) {
      for (const order of decodeValue(orders)) links.get(order.id)?.obey(order);
    },
    resume: () => void (isRouting = true),
    /** For when nobody will answer any more. The page may reconnect, to its real server. */
    reset() {
      isRouting = false;
      for (const link of links.values()) link.abandon();
    },
  };
  Object.defineProperty(globalThis, key, { value });
}

/** Joins the page's socket, the cell, and the real socket to the server if there is one. */
class Link {
  state = READY_STATES.CONNECTING;
  protocol = "";
  /** @type {WebSocket | undefined} */
  server;
  onEnd = () => {};
  /** No route wanted it, so the cell hears no more of it. */
  #isPassed = false;
  /** What waits for the server's socket to open. @type {SocketData[]} */
  #unsent = [];
  /** A blob takes a while to read, and nothing may overtake it. @type {Promise<unknown>} */
  #reporting = Promise.resolve();

  /**
   * @param {EventTarget & { binaryType: string }} socket
   * @param {string} url
   * @param {string[]} protocols
   * @param {typeof WebSocket} RealSocket
   * @param {(report: SocketReport) => void} tell
   */
  constructor(socket, url, protocols, RealSocket, tell) {
    this.socket = socket;
    this.url = url;
    this.protocols = protocols;
    this.RealSocket = RealSocket;
    this.tell = tell;
  }

  /** @param {SocketReport | Promise<SocketReport>} report */
  report(report) {
    this.#reporting = this.#reporting.then(async () => this.tell(await report)).catch(reportError);
  }

  /** @param {SocketOrder} order */
  obey(order) {
    if (order.type === "pass") {
      this.#isPassed = true;
      this.onEnd();
    }
    if (order.type === "pass" || order.type === "connect") this.#connect();
    else if (order.type === "open") this.#openWithoutServer();
    else if (order.type === "message" && order.side === "server") this.#sendToServer(order.data);
    else if (order.type === "message") this.#deliver(order.data);
    else if (order.side === "server") this.#closeServer(order.code, order.reason);
    else this.#closePage(order.code, order.reason, order.wasClean);
  }

  /** @param {any} data */
  send(data) {
    if (this.#isPassed) return this.server?.send(data);
    const isBinary = data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);
    const content = isBinary ? new Blob([/** @type {BlobPart} */ (data)]).arrayBuffer() : Promise.resolve(`${data}`);
    this.report(content.then((whole) => ({ type: "message", side: "page", data: whole })));
  }

  /** @param {number} [code] @param {string} [reason] */
  close(code, reason) {
    if (!this.#beginClosing(code, reason)) return;
    if (this.#isPassed) this.#closeServer(code, reason);
    else if (!this.server) queueMicrotask(() => this.#closePage(code, reason));
  }

  abandon() {
    this.#closeServer();
    this.#closePage(1006, "", false);
  }

  /** Tells whether it was not closing already. @param {number} [code] @param {string} [reason] */
  #beginClosing(code, reason) {
    if (this.state >= READY_STATES.CLOSING) return false;
    this.state = READY_STATES.CLOSING;
    if (!this.#isPassed) this.report({ type: "close", side: "page", code, reason });
    return true;
  }

  #connect() {
    if (this.state >= READY_STATES.CLOSING) return;
    try {
      this.server = Object.assign(new this.RealSocket(this.url, this.protocols), { binaryType: "arraybuffer" });
    } catch (error) {
      reportError(error);
      return this.abandon();
    }
    this.server.onopen = () => {
      for (const data of this.#unsent.splice(0)) this.#sendToServer(data);
      this.#open(this.server?.protocol);
    };
    this.server.onerror = () => this.socket.dispatchEvent(new Event("error"));
    this.server.onmessage = ({ data }) =>
      this.#isPassed ? this.#deliver(data) : this.report({ type: "message", side: "server", data });
    this.server.onclose = ({ code, reason, wasClean }) => {
      if (!this.#isPassed) this.report({ type: "close", side: "server", code, reason, wasClean });
      if (this.#isPassed || this.state >= READY_STATES.CLOSING) this.#closePage(code, reason, wasClean);
    };
  }

  #openWithoutServer() {
    if (!this.server) this.#open(this.protocols[0]);
  }

  #open(protocol = "") {
    if (this.state !== READY_STATES.CONNECTING) return;
    [this.state, this.protocol] = [READY_STATES.OPEN, protocol];
    this.socket.dispatchEvent(new Event("open"));
  }

  /** @param {SocketData} data */
  #deliver(data) {
    this.#open(this.protocols[0]);
    if (this.state !== READY_STATES.OPEN) return;
    const content = typeof data === "string" || this.socket.binaryType !== "blob" ? data : new Blob([data]);
    this.socket.dispatchEvent(new MessageEvent("message", { data: content, origin: new URL(this.url).origin }));
  }

  /** @param {SocketData} data */
  #sendToServer(data) {
    if (this.server?.readyState === READY_STATES.CONNECTING) this.#unsent.push(data);
    else this.server?.send(data);
  }

  /** @param {number} [code] @param {string} [reason] */
  #closeServer(code, reason) {
    this.server?.close(code !== undefined && mayCloseWith(code) ? code : undefined, reason);
  }

  /** @param {number} [code] @param {string} [reason] */
  #closePage(code, reason, wasClean = true) {
    this.#beginClosing(code, reason);
    if (!this.server || this.server.readyState === READY_STATES.CLOSED) this.onEnd();
    if (this.state === READY_STATES.CLOSED) return;
    this.state = READY_STATES.CLOSED;
    this.socket.dispatchEvent(new CloseEvent("close", { code, reason, wasClean }));
  }
}

/** @param {string | URL} given */
function addressOf(given) {
  const url = URL.parse(given, document.baseURI)?.href.replace(/^http/, "ws") ?? "";
  if (/^wss?:[^#]*$/.test(url)) return url;
  throw socketError("SyntaxError", `The URL '${given}' is invalid.`);
}

/** @param {number} code */
function mayCloseWith(code) {
  return code === 1000 || (code >= 3000 && code <= 4999);
}

/** @param {string} name @param {string} message */
function socketError(name, message) {
  return new DOMException(`WebSocket: ${message}`, name);
}

/** Adds a property such as `onmessage`. @param {EventTarget} prototype @param {string} type */
function defineHandler(prototype, type) {
  /** @type {WeakMap<EventTarget, Function | null>} */
  const handlers = new WeakMap();
  Object.defineProperty(prototype, `on${type}`, {
    configurable: true,
    get() {
      return handlers.get(this) ?? null;
    },
    set(handler) {
      if (!handlers.has(this))
        this.addEventListener(type, (/** @type {Event} */ it) => handlers.get(this)?.call(this, it));
      handlers.set(this, typeof handler === "function" ? handler : null);
    },
  });
}
