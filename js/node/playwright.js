// What `import ... from "playwright"` gives: Playwright's entry points, on the session's own browser.

import { client, kernel, makeError } from "../kernel/internals.js";
import { EventEmitter } from "./events.js";
import { lacking } from "./lacking.js";

/** @typedef {Record<string, any>} Options */

const SESSION_DECIDES = "The session starts the browser.";
/** Launch options that would change the browser's process, which a script may not do, with who can. @type {Options} */
const LAUNCH_OPTIONS = {
  headless: "The window shows if tabshell is run with --headed.",
  args: "Give tabshell --browser-arg.",
  channel: "Set TABSHELL_CHROME.",
  executablePath: "Set TABSHELL_CHROME.",
  slowMo: "`tabshell watch` can pause a script.",
  downloadsPath: "Use download.saveAs().",
  ...Object.fromEntries(
    `artifactsDir chromiumSandbox devtools env firefoxUserPrefs handleSIGHUP handleSIGINT handleSIGTERM
    ignoreDefaultArgs logger timeout tracesDir`
      .split(/\s+/)
      .map((name) => [name, SESSION_DECIDES]),
  ),
};

class Browser extends EventEmitter {
  #browser;
  #defaults;
  /** @type {Set<any>} */
  #contexts = new Set();
  #isConnected = true;

  /** @param {any} browser The session's. @param {Options} defaults For each context. */
  constructor(browser, defaults) {
    super();
    this.#browser = browser;
    this.#defaults = defaults;
  }

  /** @param {Options} [options] */
  async newContext(options) {
    if (!this.#isConnected) throw wrongCall("browser.newContext: the browser has been closed", "Launch another.");
    const all = { ...this.#defaults, ...options };
    try {
      return this._adopt(await this.#browser.newContext(all));
    } catch (error) {
      // The user's own Chrome has one context, and whoever names it wants the script to run there.
      const mayShare =
        Object(error).code === "unsupported" && this.#contexts.size === 0 && Object.keys(all).length === 0;
      if (!mayShare) throw error;
      return this._adopt(borrow(this.#browser.contexts()[0], () => this.#contexts.clear()));
    }
  }

  /** @param {Options} [options] */
  async newPage(options) {
    const context = await this.newContext(options);
    const page = await context.newPage();
    return Object.assign(page, { _ownsContext: page.context() === context });
  }

  /** @param {any} context */
  _adopt(context) {
    this.#contexts.add(context);
    this.emit("context", context);
    return Object.defineProperty(context, "browser", { value: () => this, configurable: true });
  }

  contexts() {
    return [...this.#contexts].filter((context) => !context.isClosed());
  }

  browserType() {
    return chromium;
  }

  isConnected() {
    return this.#isConnected;
  }

  /** @type {() => string} */
  version = () => "";

  /** Closes what was opened through it. The browser itself ends with the session. @param {Options} [options] */
  async close(options) {
    if (!this.#isConnected) return;
    this.#isConnected = false;
    await Promise.all(this.contexts().map((context) => context.close(options)));
    this.emit("disconnected", this);
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  newBrowserCDPSession = lacking("newBrowserCDPSession of a browser", "Use context.newCDPSession(page).");
  startTracing = lacking("startTracing of a browser", "Use context.newCDPSession(page).");
}

/** The session's own context, whose `close` ends only what was opened or set through this. @param {any} context @param {() => void} [onClose] */
function borrow(context, onClose) {
  const before = new Set(context.pages());
  const loan = context._own.lend();
  let isClosed = false;
  const own = {
    browser: () => context.browser(),
    pages: () => context.pages().filter((/** @type {unknown} */ page) => !before.has(page)),
    isClosed: () => isClosed,
    async close() {
      if (isClosed) return;
      isClosed = true;
      await context.tracing._saveAll();
      await Promise.all(own.pages().map((/** @type {any} */ page) => page.close()));
      const closeListeners = await loan.end();
      onClose?.();
      for (const listener of closeListeners) listener(borrowed);
    },
    [Symbol.asyncDispose]: () => own.close(),
  };
  /** @param {string | symbol} name @param {any[]} values */
  const call = (name, values) => {
    const result = loan.track(() => context[name](...values));
    return result === context ? borrowed : result;
  };
  /** @type {typeof own} */
  const borrowed = new Proxy(own, {
    get(_, name) {
      if (Object.hasOwn(own, name)) return Reflect.get(own, name);
      return typeof context[name] === "function"
        ? (/** @type {any[]} */ ...values) => call(name, values)
        : context[name];
    },
  });
  return borrowed;
}

/** @param {any} browser @param {Options} defaults */
async function attach(browser, defaults) {
  const version = await browser.version();
  return Object.assign(new Browser(browser, defaults), { version: () => version });
}

/** Says which launch options have no effect, and returns the others. @param {string} call @param {Options} options */
function withoutLaunchOptions(call, options) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!Object.hasOwn(LAUNCH_OPTIONS, name) || (name === "headless" && value)) continue;
    kernel.write("diagnostic", `${call}: the option ${name} has no effect. ${LAUNCH_OPTIONS[name]}\n`);
  }
  return Object.fromEntries(given.filter(([name]) => !Object.hasOwn(LAUNCH_OPTIONS, name)));
}

/** @param {string} message @param {string} hint */
function wrongCall(message, hint) {
  return makeError({ layer: "script", code: "wrong-call", message, hint });
}

const chromium = {
  name: () => "chromium",

  /** @param {Options} [options] */
  async launch(options = {}) {
    const rest = withoutLaunchOptions("launch", options);
    const unknown = Object.keys(rest).find((name) => name !== "proxy");
    if (unknown) throw wrongCall(`launch has no option "${unknown}"`, "A page's options go to newContext().");
    return attach(client.browser, rest);
  },

  /** @param {string} folder @param {Options} [options] */
  async launchPersistentContext(folder, options = {}) {
    const rest = withoutLaunchOptions("launchPersistentContext", options);
    const browser = await attach(client.browser, {});
    const [option] = Object.keys(rest);
    const hint = "Logins are kept if tabshell is run with --profile NAME.";
    if (folder && option) {
      throw wrongCall(
        `launchPersistentContext: ${option} cannot be set on the session's own context`,
        "Give tabshell the option of that name.",
      );
    }
    if (folder) kernel.write("diagnostic", `launchPersistentContext: the folder is not used. ${hint}\n`);
    const context = folder ? browser._adopt(borrow(client.browser.contexts()[0])) : await browser.newContext(rest);
    await context.newPage();
    return context;
  },

  /** It needs the permission that `agent.browsers.get` does. @param {string} address @param {Options} [options] */
  async connectOverCDP(address, options = {}) {
    const [option] = Object.keys(withoutLaunchOptions("connectOverCDP", options));
    if (option) throw wrongCall(`connectOverCDP has no option "${option}"`, "Name the browser with --browser.");
    const connected = await client.agent.browsers.get(address);
    const browser = await attach(connected, {});
    browser._adopt(borrow(connected.contexts()[0]));
    return browser;
  },

  connect: lacking("connect of chromium", "Use connectOverCDP, or name the browser with --browser."),
  executablePath: lacking("executablePath of chromium", "`tabshell doctor` shows it."),
  launchServer: lacking("launchServer of chromium", "Use launch."),
};

/** @param {string} name */
function otherEngine(name) {
  const refuse = async () => lacking(name, "tabshell drives Chromium. Use chromium.launch().")();
  return { name: () => name, launch: refuse, launchPersistentContext: refuse, connect: refuse };
}

const request = {
  /** Its cookies are those of a context with no pages. @param {Options} [options] */
  async newContext({ failOnStatusCode, maxRedirects, timeout, ...options } = {}) {
    const context = await client.browser.newContext(options);
    const defaults = Object.entries({ failOnStatusCode, maxRedirects, timeout });
    context.request._defaults = Object.fromEntries(defaults.filter(([, value]) => value !== undefined));
    const dispose = () => context.close();
    return Object.assign(context.request, { dispose, [Symbol.asyncDispose]: dispose });
  },
};

const playwright = {
  chromium,
  devices: client.devices,
  errors: { TimeoutError: makeError({ layer: "script", code: "", message: "", hint: "", timedOut: true }).constructor },
  firefox: otherEngine("firefox"),
  request,
  selectors: client.selectors,
  webkit: otherEngine("webkit"),
};

export default playwright;

const noRunner = lacking("The test runner of @playwright/test", "Write a script: chromium.launch() and expect work.");
/** `test.describe.serial` and all the rest say the same. @type {Function} */
const test = new Proxy(noRunner, {
  get: (_, name) =>
    name === "expect" ? client.expect : typeof name === "string" && name !== "then" ? test : undefined,
});

export const testModule = { ...playwright, defineConfig: noRunner, expect: client.expect, test };
