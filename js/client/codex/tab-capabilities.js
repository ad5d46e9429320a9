import { send, timeoutOf } from "../connection.js";
import { expectString } from "../errors.js";
import { Printable } from "../members.js";
import { Capabilities, Capability } from "./capabilities.js";
import { PageAssets } from "./page-assets.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Place } from "../playwright/handles.js" */
/** @import { Page } from "../playwright/page.js" */
/** @typedef {Timeout & { target?: object }} Targeted */

class Cdp extends Capability {
  /** @param {string} method @param {object} [params] @param {Targeted} [options] */
  async send(method, params, options) {
    const request = {
      sendRaw: { method: expectString("method", method), params: params ?? {}, target: options?.target },
    };
    return send("cdp.send", { tab: { tab: this._page._tab, request } }, timeoutOf(options), method);
  }

  /** @param {Targeted & { afterSequence?: number, limit?: number, methods?: string[] }} [options] */
  async readEvents(options = {}) {
    const { afterSequence, limit, methods, target } = options;
    const request = { readRawEvents: { query: { afterSequence, limit, methods, wait: timeoutOf(options) }, target } };
    // The wait is the request's whole purpose, so it has no limit beside it.
    return send("cdp.readEvents", { tab: { tab: this._page._tab, request } }, 0);
  }
}

class WebMcp extends Capability {
  async fetchTools() {
    const { place, tools } = await this._page.mainFrame()._send("webmcp.fetchTools", "listPageTools");
    return new PageTools(this._page, place, tools);
  }
}

class PageTools extends Printable {
  #page;
  #place;
  #tools;

  /** @param {Page} page @param {Place} place @param {object[]} tools */
  constructor(page, place, tools) {
    super();
    this.#page = page;
    this.#place = place;
    this.#tools = tools;
  }

  description() {
    return this.#tools.map((tool) => JSON.stringify(tool)).join("\n") || "The page declares no tools.";
  }

  /** @param {string} name @param {unknown} [input] @param {Timeout} [options] */
  call(name, input, options) {
    return this.#page.webmcp._call("tools.call", this.#place, name, input, options);
  }

  /** @override */
  toString() {
    return this.description();
  }
}

/** @param {Page} page */
export function tabCapabilities(page) {
  return new Capabilities(
    {
      cdp: [Cdp, "Sends DevTools protocol commands to this tab, and reads its events."],
      pageAssets: [PageAssets, "Lists and saves the page's images, fonts, style sheets and videos."],
      webmcp: [WebMcp, "Calls the tools that the page declares."],
    },
    page,
  );
}
