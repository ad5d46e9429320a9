import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import path from "node:path";
import { test } from "node:test";
import { failureOf } from "../runtime/support.js";
import { openSession } from "./support.js";

const ROOT = path.resolve(import.meta.dirname, "../..");
const { server, workspace, session, value } = await openSession();
const docs = (...args) => workspace.run(["docs", ...args]);

/** Runs in a cell: one live object for each interface, and the names that each really has. */
async function liveMembers(address, downloadAddress) {
  const tab = await browser.tabs.new();
  const page = tab.playwright;
  const caused = async (event, action) => (await Promise.all([page.waitForEvent(event), action()]))[0];
  const live = {};
  await page.route(address, async (route) => {
    Object.assign(live, { Route: route, FetchedResponse: await route.fetch() });
    await route.fulfill({ contentType: "text/html", body: `<input type=file><a href="${downloadAddress}">Get</a>` });
  });
  live.Response = await page.goto(address);
  live.Dialog = await caused("dialog", () => page.evaluate(() => void setTimeout(alert)));
  live.JsDialog = await tab.getJsDialog();
  await live.Dialog.dismiss();
  const client = await import("tabshell:browser-client");
  const capability = (id) => tab.capabilities.get(id);
  // These two are there only to say what to use instead.
  const { soft, extend, ...implemented } = expect;
  Object.assign(live, {
    ...{ Globals: { ...client.createGlobals(), nodeRepl }, BrowserClient: { ...client }, NodeRepl: nodeRepl },
    ...{ Agent: agent, Browsers: agent.browsers, Documentation: agent.documentation, Cua: cua, Skills: skills },
    ...{
      Browser: browser,
      Tabs: browser.tabs,
      User: browser.user,
      Tab: tab,
      CuaTab: await cua.getTab(tab.id, { emit: false }),
    },
    ...{ DevTools: tab.dev, Clipboard: tab.clipboard, Coordinates: tab.cua, Capabilities: tab.capabilities },
    ...{ Page: page, Frame: page.mainFrame(), Context: page.context(), Request: live.Response.request() },
    ...{ Keyboard: page.keyboard, Mouse: page.mouse, Touchscreen: page.touchscreen },
    ...{ Locator: page.locator("a"), FrameLocator: page.frameLocator("iframe") },
    ...{ JSHandle: await page.evaluateHandle("({})"), ElementHandle: await page.$("a") },
    ...{ Cdp: await capability("cdp"), PageAssets: await capability("pageAssets"), WebMcp: await capability("webmcp") },
    PageTools: await (await capability("webmcp")).fetchTools(),
    Viewport: await browser.capabilities.get("viewport"),
    Visibility: await browser.capabilities.get("visibility"),
    ConsoleMessage: await caused("console", () => page.evaluate("console.log(1)")),
    FileChooser: await caused("filechooser", () => page.click("input")),
    Download: await caused("download", () => page.click("a")),
    Expect: implemented,
    ...{ Content: tab.content, Ax: tab.ax, NodeInput: tab.dom_cua },
    ...{ APIRequestContext: page.request, Tracing: page.context().tracing },
    ...{ Screencast: page.screencast, Video: (await browser.newPage({ recordVideo: {} })).video() },
    CDPSession: await page.context().newCDPSession(page),
    ...{ Clock: page.clock, WebStorage: page.localStorage, FrameTools: page.webmcp, Selectors: selectors },
    Disposable: await page.addInitScript(""),
    Worker: await caused("worker", () => page.evaluate("void new Worker('data:text/javascript,')")),
    PageSocket: await caused("websocket", () => page.evaluate("void new WebSocket('/socket')")),
    WebSocketRoute: await new Promise((resolve) =>
      page.routeWebSocket("**", resolve).then(() => page.evaluate("void new WebSocket('/socket')")),
    ),
    Secret: secret("name"),
    Computer: cua.computer,
  });
  const namesOf = (object) =>
    object === null || object === Object.prototype
      ? []
      : [...Object.getOwnPropertyNames(object), ...namesOf(Object.getPrototypeOf(object))];
  const isPublic = (name) => !name.startsWith("_") && !["constructor", "toString", "toJSON"].includes(name);
  return Object.entries(live).map(([kind, object]) => [kind, [...new Set(namesOf(object))].filter(isPublic)]);
}

/** Those that have methods or read-only properties, apart from those that add to a class of the language's. */
function objectInterfacesIn(file) {
  const declared = readFileSync(file, "utf8").matchAll(/^export interface (\w+)(<\w+>)?(.*)\{\n([^]*?)^\}/gm);
  return [...declared]
    .filter(([, , , heritage, body]) => /^ {2}(readonly |\S+\()/m.test(body) && !heritage.includes("Uint8Array"))
    .map(([, name, generic, heritage]) => ({
      name,
      heritage,
      type: `import("${file}").${name}${generic ? "<any>" : ""}`,
    }));
}

/** `expect()` gives a proxy, whose matchers are in tables, and a `CuaApp` would need a desktop. */
async function namesFromSource() {
  const bridge = {
    url: "data:text/javascript,export let makeError, call, output, session = {}, onCancel, glanceAtTabs, listDevices, onEvent = () => {}, whenStarted = () => {}",
    shortCircuit: true,
  };
  registerHooks({ resolve: (name, context, next) => (name === "tabshell:bridge" ? bridge : next(name, context)) });
  const { LOCATOR_QUESTIONS, PAGE_QUESTIONS } = await import("../../js/client/expect/page-matchers.js");
  const { VALUE_MATCHERS } = await import("../../js/client/expect/value-matchers.js");
  // The client's modules depend on the order in which its entry loads them.
  await import("../../js/client/browser-client.mjs");
  const { CuaApp } = await import("../../js/client/desktop/app.js");
  return [
    ["CuaApp", Object.getOwnPropertyNames(CuaApp.prototype).filter((name) => !/^(constructor|toString)$/.test(name))],
    ["LocatorMatchers", [...Object.keys(LOCATOR_QUESTIONS), "toHaveJSProperty", "toHaveScreenshot"]],
    ["PageMatchers", [...Object.keys(PAGE_QUESTIONS), "toHaveScreenshot"]],
    ["ValueMatchers", [...Object.keys(VALUE_MATCHERS), "toPass"]],
  ];
}

test("the client has exactly the members that the declarations give it", async () => {
  const objects = await value(`await (${liveMembers})("${server.empty}", "${server.download("a.txt", "a")}")`);
  const live = new Map([...objects, ...(await namesFromSource())]);
  const interfaces = globSync(`${ROOT}/js/api/*.d.ts`).flatMap(objectInterfacesIn);
  const isBase = (name) => interfaces.some(({ heritage }) => heritage.split(/\W+/).includes(name));
  const unseen = interfaces.filter(({ name }) => !live.has(name) && !isBase(name));
  assert.deepEqual(unseen, [], "each interface needs a live object in liveMembers");

  // The compiler objects to a missing key and to a surplus one.
  const checks = [...live].flatMap(([kind, names]) => {
    const keys = `keyof ${interfaces.find(({ name }) => name === kind).type}`;
    return [
      `const clientHasEachOf${kind}: "${names.join('" | "')}" = null! as ${keys};`,
      `const declaredOn${kind}: ${keys} = null! as "${names.join('" | "')}";`,
    ];
  });
  await workspace.write({ "members.ts": checks.join("\n").replaceAll('.d.ts")', '.js")') });
  const options = ["--noEmit", "--strict", "--target", "esnext", "--module", "esnext", "members.ts"];
  const compiled = spawnSync(`${ROOT}/tests/node_modules/.bin/tsc`, options, { cwd: workspace.cwd, encoding: "utf8" });
  const named = compiled.stdout.replace(/^members\.ts\((\d+),.*/gm, (_, line) => checks[line - 1].split(":")[0]);
  assert.equal(compiled.status, 0, named);
});

test("docs/api.md is current", async () => {
  const isCurrent = (await docs("--all")).stdout === readFileSync(`${ROOT}/docs/api.md`, "utf8");
  assert.ok(isCurrent, "run: tabshell docs --all > docs/api.md");
});

test("the guide is short, and each name that it lists has a page", async () => {
  const guide = await session.output("await browser.documentation()");
  assert.ok(guide.length < 5000, `${guide.length} characters`);
  assert.equal((await docs()).stdout, guide);
  const names = [...guide.matchAll(/^(?:Topics|Interfaces): (.*)\.$/gm)].flatMap(([, list]) => list.split(", "));
  assert.ok(names.includes("file-uploads") && names.includes("capabilities/tab/cdp") && names.includes("Locator"));
  for (const name of names) {
    const page = await session.output(`await agent.documentation.get("${name}")`);
    assert.ok(page.includes(name) && page.length < 30_000, name);
  }
});

for (const [name, present, absent] of [
  ["Locator.click", /^ElementActions\.click\(options.*\/\/ Scrolls[^]*interface PointerOptions/m, /dblclick|Mouse/],
  ["click", /ElementActions\.click[^]*Mouse\.click/, /dblclick/],
  ["tab.playwright.getByRole()", /Finders\.getByRole[^]*RoleOptions/, /getByText/],
  ["browser.tabs.new", /Opens a blank tab/, /finalize/],
  ["tab.snapshot", /TabView\.snapshot[^]*diff\?: boolean \/\/ Only what/, /interface Tab /],
  ["tab.dev", /interface DevTools[^]*network\(/, /goto/],
  ["Locator", /filter\([^]*getByRole\([^]*fill\(/, /interface Page /],
  ["file-uploads", /^# file-uploads[^]*setInputFiles[^]*interface FileChooser/, /API:/],
]) {
  test(`tabshell docs ${name}`, async () => {
    const { status, stdout } = await docs(name);
    assert.equal(status, 0);
    assert.match(stdout, present);
    assert.doesNotMatch(stdout, absent);
  });
}

test("a wrong name gets the nearest right one", async () => {
  const { status, stdout, stderr } = await docs("Locator.clcik");
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /no page named "Locator\.clcik"\nhint: Did you mean "Locator\.click"/);
  assert.match(await failureOf(session, "await agent.documentation.get('file-upload')"), /Did you mean "file-uploads"/);
  assert.match((await docs("zzzzzzzz")).stderr, /list the topics/);
});

test("each capability has its page", async () => {
  const pages = await value(`await Promise.all((await Promise.all([browser, tab].map(async ({ capabilities }) =>
    (await capabilities.list()).map(async ({ id }) => (await capabilities.get(id)).documentation())))).flat())`);
  assert.deepEqual(
    pages.map((page) => page.split("\n")[0].replace("# capabilities/", "")),
    ["browser/viewport", "browser/visibility", "tab/cdp", "tab/pageAssets", "tab/webmcp"],
  );
});

for (const [code, hint] of [
  ["tab.evaluate(() => 1)", "Use tab.playwright.evaluate."],
  ["page.getByRoel('button')", 'Did you mean "getByRole"?'],
  ["page.locator('a').innertext()", 'Did you mean "innerText"?'],
  ["tab.cua.doubleClick({ x: 1, y: 1 })", 'Did you mean "double_click"?'],
  ["browser.newTab()", "Use const tab = await browser.tabs.new()"],
]) {
  test(`a wrong member is answered: ${code}`, async () => {
    const failure = await failureOf(session, `await ${code}`);
    assert.ok(failure.startsWith("[script] ") && failure.includes(`hint: ${hint}`), failure);
  });
}
