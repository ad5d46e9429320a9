// What Playwright calls a browser context: all the session's tabs in one browser.

import { makeError } from "tabshell:bridge";
import { readFile, textOf, toPath } from "../bytes.js";
import { LISTENING, forwardListening } from "../emitter.js";
import { expectOptions, wrongCall } from "../errors.js";
import { Printable, defineMethods } from "../members.js";
import { CONTEXT_LACKS } from "./lacking.js";
import { SCOPED, Scope, forwardScoped } from "./scope.js";
import { builtIn } from "./script.js";

/** @import { Frame } from "./frame.js" */
/** @import { Page } from "./page.js" */
/** @typedef {{ origin: string, localStorage: { name: string, value: string }[] }} OriginState */

const REFUSED_SITE = ["denied", "approval-needed", "declined"];
const ASKED_FOR = ["console", "dialog", "request", "response", "requestfinished", "requestfailed"];
const TOPICS = { page: null, ...Object.fromEntries(ASKED_FOR.map((event) => [event, event])) };

export class Context extends Printable {
  #pages;
  #send;
  /** Where there may be local storage. @type {Set<string>} */
  #origins = new Set();

  /** @param {Map<string, Page>} pages Of all the session's browsers. @param {import("../connection.js").Send} send */
  constructor(pages, send) {
    super();
    this._own = new Scope(TOPICS, send);
    this._events = this._own.events;
    this.#send = send;
    this.#pages = pages;
  }

  /** @param {string} tab */
  _pageOf(tab) {
    const page = this.#pages.get(tab);
    if (page) return page;
    const hint = "Open another with browser.tabs.new().";
    throw makeError({ layer: "tab", code: "tab-closed", message: `Tab not found: ${tab} has been closed`, hint });
  }

  /** @param {string} url */
  _visited(url) {
    if (url.startsWith("http")) this.#origins.add(new URL(url).origin);
  }

  pages() {
    return [...this.#pages.values()].filter((page) => page.context() === this);
  }

  async newPage() {
    return this._pageOf(await this.#send("context.newPage", "newTab"));
  }

  /** @param {string | string[]} [urls] @returns {Promise<Record<string, any>[]>} */
  async cookies(urls = []) {
    return JSON.parse(textOf(await this.#send("context.cookies", { cookies: [urls].flat() })));
  }

  /** @param {object[]} cookies */
  async addCookies(cookies) {
    await this.#send("context.addCookies", { addCookies: cookies });
  }

  /** @param {Record<string, string | RegExp | undefined>} [filter] By name, domain and path. */
  async clearCookies(filter = {}) {
    const tests = Object.entries(filter).filter(([, wanted]) => wanted !== undefined);
    expectOptions("clearCookies", filter, "name");
    const [unknown] = tests.find(([key]) => !["name", "domain", "path"].includes(key)) ?? [];
    if (unknown) throw wrongCall(`clearCookies: cannot filter by ${unknown}`, "Filter by name, domain and path.");
    if (tests.length === 0) return void (await this.#send("context.clearCookies", "clearCookies"));
    const matches = (/** @type {Record<string, any>} */ cookie) =>
      tests.every(([key, wanted]) =>
        wanted instanceof RegExp ? cookie[key].search(wanted) >= 0 : cookie[key] === wanted,
      );
    await this.addCookies((await this.cookies()).filter(matches).map((cookie) => ({ ...cookie, expires: 1 })));
  }

  /** @param {{ path?: string }} [options] */
  async storageState(options = {}) {
    expectOptions("storageState", options, "path");
    const { path } = options;
    const cookies = await this.#send("context.storageState", { cookies: [] });
    // The file gets the state as it is. The script gets it with typed secrets masked.
    const saved = {
      cookies: JSON.parse(textOf({ base64: cookies.base64 })),
      origins: /** @type {OriginState[]} */ ([]),
    };
    const state = { cookies: JSON.parse(textOf(cookies)), origins: /** @type {OriginState[]} */ ([]) };
    await this.#inEachOrigin([...this.#origins], async (frame, origin) => {
      const { items, bytes } = /** @type {any} */ (await frame.evaluate(builtIn("readStorage")));
      if (items.length === 0) return;
      state.origins.push({ origin, localStorage: items });
      saved.origins.push({ origin, localStorage: JSON.parse(new TextDecoder().decode(bytes)) });
    });
    if (path)
      await this.#send("context.storageState", {
        writeFile: { path: toPath(path), text: JSON.stringify(saved, null, 2) },
      });
    return state;
  }

  /** @param {string | URL | { cookies?: object[], origins?: OriginState[] }} state */
  async setStorageState(state) {
    const isFile = typeof state === "string" || state instanceof URL;
    /** @type {{ cookies?: object[], origins?: OriginState[] }} */
    const given = isFile ? JSON.parse((await readFile("context.setStorageState", state)).text()) : state;
    if (!given.cookies && !given.origins && Object.keys(given).length > 0) {
      throw wrongCall("setStorageState: it has neither cookies nor origins", "Pass what storageState() gave or wrote.");
    }
    const { cookies = [], origins = [] } = given;
    // A state that cannot be set must fail while the old logins are still there.
    await this.addCookies(cookies);
    await this.clearCookies();
    await this.addCookies(cookies);
    const items = new Map(origins.map(({ origin, localStorage }) => [origin, localStorage]));
    await this.#inEachOrigin(
      [...new Set([...this.#origins, ...items.keys()])],
      (frame, origin) => frame.evaluate(builtIn("writeStorage"), items.get(origin) ?? []),
      [...items.keys()],
    );
  }

  /**
   * An origin that no tab shows is visited in a tab whose requests never leave the browser.
   * @param {string[]} origins
   * @param {(frame: Frame, origin: string) => Promise<unknown>} work
   * @param {string[]} [wanted] Those that the script named. Any other is passed over if the policy refuses it.
   */
  async #inEachOrigin(origins, work, wanted = []) {
    /** @type {Page | undefined} */
    let spare;
    try {
      const visit = async (/** @type {string} */ origin) => {
        let frame = this.pages()
          .map((page) => page.mainFrame())
          .find((main) => main.url().startsWith(`${origin}/`));
        if (!frame) {
          if (!spare) {
            spare = await this.newPage();
            await spare._own.route("**", (/** @type {any} */ route) =>
              route.fulfill({ contentType: "text/html", body: "" }),
            );
          }
          frame = spare.mainFrame();
          await frame.goto(origin);
        }
        await work(frame, origin);
      };
      for (const origin of origins) {
        await visit(origin).catch((error) => {
          if (!REFUSED_SITE.includes(error.code) || wanted.includes(origin)) throw error;
        });
      }
    } finally {
      await spare?.close();
    }
  }

  /** @param {string[]} names @param {{ origin?: string }} [options] */
  async grantPermissions(names, { origin } = {}) {
    await this.#send("context.grantPermissions", { grantPermissions: { names, origin } });
  }

  async clearPermissions() {
    await this.#send("context.clearPermissions", "clearPermissions");
  }

  /** @param {{ latitude: number, longitude: number, accuracy?: number } | null} geolocation */
  setGeolocation(geolocation) {
    return this._own.configure("context.setGeolocation", { geolocation });
  }

  /**
   * These replace every tab's, so a page that has its own sends them again.
   * @param {Record<string, string>} headers
   */
  async setExtraHTTPHeaders(headers) {
    await this._own.setExtraHTTPHeaders(headers);
    const scopes = this.pages().map((page) => page._own);
    await Promise.all(scopes.filter((own) => Object.keys(own.headers).length > 0).map((own) => own.sendHeaders()));
  }

  /** @param {boolean} offline */
  setOffline(offline) {
    return this._own.configure("context.setOffline", { offline });
  }

  /** @override @param {string} member */
  _insteadOf(member) {
    return CONTEXT_LACKS.get(member);
  }
}

defineMethods(Context, LISTENING, forwardListening);
defineMethods(Context, SCOPED, forwardScoped);
