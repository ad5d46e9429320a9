// `context.newCDPSession()`: the tab's raw CDP, with listeners in place of reading its events.

import { send } from "../connection.js";
import { Emitter, LISTENING, forwardListening } from "../emitter.js";
import { expectString, wrongCall } from "../errors.js";
import { Printable, defineMethods } from "../members.js";

/** @import { Frame } from "./frame.js" */

/** How long one read waits, and so how long it may outlast the last listener. */
const READ_WAIT = 500;

export class CDPSession extends Printable {
  #page;
  #target;
  #isReading = false;
  #isDetached = false;
  /** Any name may be the protocol's. */
  _events = new Emitter(
    new Proxy({}, { getOwnPropertyDescriptor: () => ({ configurable: true }), get: () => "events" }),
    (_, on) => void (on && this.#read()),
  );

  /** @param {Frame} frame */
  constructor(frame) {
    super();
    this.#page = frame.page();
    this.#target = frame.parentFrame() ? { targetId: frame._id } : undefined;
    this.#page._events.add("close", () => this.detach());
  }

  /** @param {Frame} frame */
  static async open(frame) {
    const session = new CDPSession(frame);
    // This starts the keeping of events, and fails where the policy refuses CDP.
    await session.#readEvents({});
    return session;
  }

  /** @param {string} method @param {object} [params] */
  async send(method, params = {}) {
    if (this.#isDetached) throw wrongCall("the CDP session is detached", "Make another with newCDPSession().");
    const request = { sendRaw: { method: expectString("method", method), params, target: this.#target } };
    return send("cdpSession.send", { tab: { tab: this.#page._tab, request } }, undefined, method);
  }

  async detach() {
    if (this.#isDetached) return;
    this.#isDetached = true;
    this._events.emit("close", this);
  }

  /** @param {object} query */
  #readEvents(query) {
    return this.#page._sendToTab("cdpSession.on", { readRawEvents: { query, target: this.#target } });
  }

  async #read() {
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      // What came while nobody listened is passed over.
      for (let query = {}; this.#isHeard();) {
        const { cursor, events } = await this.#readEvents(query);
        query = { afterSequence: cursor, limit: 1000, wait: READ_WAIT };
        for (const { method, params } of this.#isDetached ? [] : events) {
          this._events.emit(method, params);
          this._events.emit("event", { method, params });
        }
      }
    } catch (error) {
      if (!this.#page.isClosed()) throw error;
    } finally {
      this.#isReading = false;
    }
  }

  #isHeard() {
    return !this.#isDetached && this._events.of().some(({ event }) => event !== "close");
  }
}

defineMethods(CDPSession, LISTENING, forwardListening);
