// Puts each WebSocket that a page opens to the script's handlers. js/page/socket-routes.js is the other end.

import { encodeValue } from "../../shared/values.js";
import { fromBase64, toBase64 } from "../bytes.js";
import { ignore } from "../connection.js";
import { wrongCall } from "../errors.js";
import { Printable, disposeBy } from "../members.js";
import { declareOptions } from "../options.js";
import { urlMatches } from "../patterns.js";
import { shortened } from "../printed.js";

/** @import { Side, SocketOrder, SocketReport, Traffic } from "../../shared/sockets.d.ts" */
/** @import { Frame } from "./frame.js" */
/** @import { Place } from "./handles.js" */

/** The routed sockets of each frame's document, by their ids. @type {WeakMap<Frame, Map<number, RoutedSocket>>} */
const routed = new WeakMap();

/** The page can send anything here. @param {Frame} frame @param {Place} place @param {SocketReport & { id: number }} report */
export async function hearSocket(frame, place, report) {
  if (report?.type !== "created") return routed.get(frame)?.get(report?.id)?.hear(report);
  const socket = new RoutedSocket(frame, place, report);
  const rules = [...frame.page()._own.socketRoutes, ...frame.page().context()._own.socketRoutes];
  try {
    const rule = rules.find(({ url }) => urlMatches(socket.url, asSocketPattern(frame.page()._own.resolve(url))));
    if (!rule) return void socket.order({ type: "pass" });
    routed.set(frame, (routed.get(frame) ?? new Map()).set(report.id, socket));
    await rule.handler(socket.routes.page);
  } catch (error) {
    // The handler may have meant to keep the page from its server.
    void socket.order({ type: "close", side: "page", code: 1006, wasClean: false });
    throw error;
  }
  void socket.order({ type: "open" });
}

/** A base URL names its scheme as a page's. @param {import("../patterns.js").UrlPattern} pattern */
function asSocketPattern(pattern) {
  return typeof pattern === "string" ? pattern.replace(/^http(?=s?:)/, "ws") : pattern;
}

/** For when a frame's document has gone. @param {Frame} frame */
export function endSockets(frame) {
  for (const socket of routed.get(frame)?.values() ?? []) {
    socket.hear({ type: "close", side: "page" });
    socket.hear({ type: "close", side: "server" });
  }
}

class RoutedSocket {
  routes = { page: new WebSocketRoute(this, "page"), server: new WebSocketRoute(this, "server") };
  /** The sides that have yet to close. @type {Set<Side>} */
  openSides = new Set(["page"]);
  hasServer = false;
  #frame;
  #place;
  #id;
  /** Those that wait for the last ones to arrive. @type {SocketOrder[]} */
  #orders = [];
  /** @type {Promise<unknown>} */
  #sending = Promise.resolve();

  /** @param {Frame} frame @param {Place} place @param {{ id: number, url: string, protocols: string[] }} created */
  constructor(frame, place, { id, url, protocols }) {
    this.#frame = frame;
    this.#place = place;
    this.#id = id;
    this.url = String(url);
    this.protocols = [protocols].flat().map(String);
  }

  /** A failure means that the socket's document has gone, or is no longer the script's to change.
   * @param {SocketOrder} order */
  order(order) {
    if (this.#orders.push(order) > 1) return this.#sending;
    const send = () => {
      const orders = this.#orders.splice(0).map((each) => ({ ...each, id: this.#id }));
      const orderSockets = { place: this.#place, orders: encodeValue(orders, () => undefined) };
      return this.#frame.page()._sendToTab("routeWebSocket", { orderSockets });
    };
    return (this.#sending = this.#sending.then(send).catch(ignore));
  }

  /** @param {Traffic} traffic */
  hear(traffic) {
    if (!this.openSides.has(traffic.side)) return;
    if (traffic.type === "close") this.openSides.delete(traffic.side);
    if (this.openSides.size === 0) routed.get(this.#frame)?.delete(this.#id);
    const { _onMessage: onMessage, _onClose: onClose } = this.routes[traffic.side];
    const other = traffic.side === "page" ? "server" : "page";
    // What a handler throws is reported as a stray rejection.
    if (traffic.type === "close" && onClose) void (async () => onClose(traffic.code, traffic.reason))();
    else if (traffic.type === "message" && onMessage) void (async () => onMessage(messageOf(traffic.data)))();
    else if (this.openSides.has(other)) void this.order({ ...traffic, side: other });
  }
}

/** @param {unknown} data */
function messageOf(data) {
  return data instanceof ArrayBuffer ? fromBase64(toBase64(data)) : String(data);
}

class WebSocketRoute extends Printable {
  #socket;
  #side;
  /** @type {Function | undefined} */
  _onMessage;
  /** @type {Function | undefined} */
  _onClose;

  /** @param {RoutedSocket} socket @param {Side} side */
  constructor(socket, side) {
    super();
    this.#socket = socket;
    this.#side = side;
  }

  url() {
    return this.#socket.url;
  }

  protocols() {
    return [...this.#socket.protocols];
  }

  /** @returns {WebSocketRoute} */
  connectToServer() {
    if (this.#socket.hasServer) throw wrongCall("Already connected to the server", "Call connectToServer() once.");
    this.#socket.hasServer = true;
    this.#socket.openSides.add("server");
    void this.#socket.order({ type: "connect" });
    return this.#socket.routes.server;
  }

  /** @param {unknown} message */
  send(message) {
    const data = typeof message === "string" ? message : Uint8Array.fromBase64(toBase64(message)).buffer;
    void this.#socket.order({ type: "message", side: this.#side, data });
  }

  /** @param {{ code?: number, reason?: string }} [options] */
  async close(options) {
    await this.#socket.order({ type: "close", side: this.#side, ...options });
  }

  /** @param {Function} handler */
  onMessage(handler) {
    this._onMessage = handler;
  }

  /** @param {Function} handler */
  onClose(handler) {
    this._onClose = handler;
  }

  /** @override */
  toString() {
    return `[WebSocketRoute ${shortened(this.url())}]`;
  }
}

disposeBy(WebSocketRoute, "close");

declareOptions(WebSocketRoute, { close: [0, "code", "reason"] });
