// Each member, event and option that playwright-core declares either is here, or is refused with what to use instead.
// The cases show that they work.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { usePageSession } from "../support/page-session.js";
import { declarationOf } from "./declarations.js";

const REFUSED = {
  Page: "pause coverage",
  BrowserContext: 'serviceWorkers credentials debugger "serviceworker"',
  Tracing: "group groupEnd start startChunk stop stopChunk startHar.resourcesDir",
  APIResponse: "securityDetails",
  Browser: `removeAllListeners on once addListener removeListener off prependListener bind browserType close
    isConnected newBrowserCDPSession startTracing stopTracing unbind`,
};

/** Code for an object of each class. */
const OBJECTS = {
  Browser: "browser",
  BrowserContext: "page.context()",
  Tracing: "page.context().tracing",
  APIRequestContext: "page.request",
  APIResponse: "await page.request.get(page.url())",
  Page: "page",
  Frame: "page.mainFrame()",
  Locator: "page.locator('a')",
  FrameLocator: "page.frameLocator('iframe')",
  ElementHandle: "await page.$('a')",
  JSHandle: "await page.evaluateHandle('({})')",
  Keyboard: "page.keyboard",
  Mouse: "page.mouse",
  Touchscreen: "page.touchscreen",
  Clock: "page.clock",
  WebStorage: "page.localStorage",
  WebMCP: "page.webmcp",
  Screencast: "page.screencast",
  Selectors: "selectors",
  Disposable: "await page.addInitScript('')",
  Request: "(await page.reload()).request()",
  Response: "await page.reload()",
  Route: "await handed((take) => page.route('**/routed', take), `fetch('/routed')`)",
  WebSocketRoute: "await handed((take) => page.routeWebSocket('**/routed', take), `new WebSocket('/routed')`)",
  WebSocket: "await heard('websocket', `new WebSocket('/socket')`)",
  Worker: "await heard('worker', `new Worker('data:text/javascript,')`)",
  ConsoleMessage: "await heard('console', 'console.log(1)')",
  Dialog: "await handed((take) => page.once('dialog', (it) => it.dismiss().then(() => take(it))), 'alert()')",
  Download: "await heard('download', `document.querySelector('a').click()`)",
  FileChooser: "await heard('filechooser', `document.querySelector('input').click()`)",
};

/** Runs in the kernel. Each check of options names the known ones when it meets another. */
async function gapsIn(object, { members, events, options }) {
  const failureOf = (attempt) =>
    (async () => attempt())().then(
      () => undefined,
      (error) => error,
    );
  const gaps = { refused: [], missing: [] };
  const isExplained = (error) => error?.layer === "script" && !/^(Did you mean|The events are)/.test(error.hint);
  const note = (name, error) => gaps[isExplained(error) ? "refused" : "missing"].push(name);
  for (const member of members.filter((name) => !(name in object))) {
    const error = await failureOf(() => object[member]());
    note(member, error);
  }
  const listener = () => {};
  for (const event of "on" in object ? events : []) {
    const error = await failureOf(() => object.on(event, listener).off(event, listener));
    if (error) note(`"${event}"`, error);
  }
  for (const { method, position, names } of options.filter(({ method }) => method in object)) {
    const error = await failureOf(() => object[method](...Array(position).fill("a"), { unheardOf: true }));
    const known = /^Its options are (.*)\.$/.exec(error?.hint)?.[1].split(", ");
    const others = names.filter((name) => !known?.includes(name)).map((name) => `${method}.${name}`);
    gaps[known ? "refused" : "missing"].push(...others);
  }
  return gaps;
}

const it = usePageSession();

async function openPage() {
  await it.open(`<a href="${it.server.download("a.txt", "a")}">Get</a><input type=file>`);
  await it.output(`
    async function handed(listen, code) {
      const { promise, resolve } = Promise.withResolvers();
      await listen(resolve);
      await page.evaluate("void " + code);
      return promise;
    }
    const heard = (event, code) => handed((take) => page.once(event, take), code);`);
}

describe("the members of", () => {
  before(openPage);

  for (const [name, code] of Object.entries(OBJECTS)) {
    test(name, async () => {
      const declared = declarationOf(name);
      assert.ok(declared.members.length > 0);
      const gaps = await it.value(`(${gapsIn})(${code}, ${JSON.stringify(declared)})`);
      const refused = REFUSED[name]?.split(/\s+/).sort() ?? [];
      assert.deepEqual({ ...gaps, refused: gaps.refused.sort() }, { refused, missing: [] });
    });
  }
});

test("the declarations are read down to their options", () => {
  const optionsOf = (name, wanted) => declarationOf(name).options.find(({ method }) => method === wanted);
  assert.deepEqual(optionsOf("Mouse", "move"), { method: "move", position: 2, names: ["steps"] });
  assert.ok(optionsOf("Page", "screenshot").names.includes("fullPage"));
  assert.ok(declarationOf("Page").events.includes("popup"));
});
