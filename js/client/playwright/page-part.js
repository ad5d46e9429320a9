import { makeError } from "tabshell:bridge";
import { Emitter, LISTENING, forwardListening } from "../emitter.js";
import { Printable, defineMethods } from "../members.js";
import { shortened } from "../printed.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Listener } from "../emitter.js" */
/** @import { Page } from "./page.js" */

/** What a page has opened at an address, and that has events until it closes: a WebSocket or a worker. */
export class PagePart extends Printable {
  #url;
  _isClosed = false;

  /** @param {Page} page @param {string} url @param {Record<string, string | null>} topics */
  constructor(page, url, topics) {
    super();
    this.#url = url;
    this._page = page;
    this._events = new Emitter({ ...topics, close: null, _failed: null }, (topic, on) =>
      page._events.listen(topic, on),
    );
  }

  url() {
    return this.#url;
  }

  /** @param {string} event @param {Listener | (Timeout & { predicate?: Listener })} [options] */
  waitForEvent(event, options) {
    return this._events.waitForEvent(event, options, this._page._timeoutFor("action"));
  }

  /** @param {Error} [reason] For those who wait. */
  _close(reason) {
    this._isClosed = true;
    this._events.emit("close", this);
    const [message, hint] = [`${this} has closed`, "Wait for the page to open another."];
    this._events.end(reason ?? makeError({ layer: "page", code: "closed", message, hint }));
    for (const { remove } of this._events.of()) remove();
  }

  /** @override */
  toString() {
    return `[${this.constructor.name} ${shortened(this.#url)}]`;
  }
}

defineMethods(PagePart, LISTENING, forwardListening);
