// Sends every kind of request through a client of the test's own, so that no check of the real client can help.
// A new kind fails here until it is listed.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { origin, serverFor, workspaceWith } from "./support.js";

const server = await serverFor({ after });
const target = { steps: [{ kind: "selector", selector: "input" }], text: "input", strict: true };
const script = { code: { text: "document.body.outerHTML" }, arguments: [] };
const place = { frame: "", document: 1 };
const [point, options, reading] = [{ x: 5, y: 5 }, {}, { format: "text" }];

/** The argument of each request that sees into a page or changes it, by the level at which it is sent. */
const GUARDED = {
  browser: {
    cookies: [],
    addCookies: [{ name: "a", value: "b", url: server.origin }],
    clearCookies: null,
    grantPermissions: { names: ["geolocation"] },
    clearPermissions: null,
    storageState: { withDatabases: true },
    setStorageState: {},
    setCredentials: [],
    readZip: "../home/config.toml",
    writeHar: { path: "../outside", text: "", bodies: [] },
    configure: { script: { init: "1" } },
    listen: { topic: "route", on: true },
    history: { from: 0, to: 1, limit: 1, queries: [] },
    fetch: { id: "a", url: server.cross.origin, method: "GET", headers: [], redirect: "follow" },
    readFile: "../home/config.toml",
    writePicture: { path: "../outside.png", base64: "" },
    writeFile: { path: "../outside", text: "" },
    video: { start: { tab: "1", path: "../outside.webm", size: { width: 80, height: 60 }, fps: 5 } },
  },
  tab: {
    navigate: { to: "reload", until: "load" },
    listen: { topic: "route", on: true },
    logs: {},
    recall: {},
    requests: null,
    requestsOfPage: null,
    networkLog: {},
    openRequest: { id: 2 },
    endProfile: { summarizes: true },
    sendRaw: { method: "DOM.getDocument", params: {} },
    readRawEvents: { query: {} },
    exchange: { id: 2, stage: "end" },
    responseBody: 2,
    orderSockets: { place, orders: [] },
    route: { id: 2, action: { continue: { url: server.cross.origin } } },
    answerDialog: { id: 1, accept: true },
  },
  page: {
    title: null,
    content: { includeShadow: true },
    setContent: { html: "", until: "load" },
    waitForLoad: "load",
    windowSize: null,
    configure: { offline: true },
    evaluate: script,
    waitForFunction: { script },
    query: { target, query: { op: "count" } },
    waitForElement: { target, state: "attached", wantsHandle: true },
    elements: target,
    contentFrame: target,
    frameElement: null,
    boundingBox: { target, reveal: true },
    ariaSnapshot: { withFrames: true },
    snapshot: {},
    readContent: { reading, excerpt: { offset: 0, call: ["", ""] } },
    readTable: { part: target },
    exportContent: reading,
    elementsAt: { ...point, all: true },
    screenshot: { format: "png", fullPage: false, inCssPixels: true, transparent: false, mask: [], dressing: {} },
    pdf: { layout: {} },
    point: { target, action: "hover", options },
    check: { target, checked: true, options },
    drag: { from: [target, options], to: [target, options], toFrame: "" },
    control: { target, action: "focus" },
    upload: { target, upload: { payloads: [] } },
    drop: { target, upload: { payloads: [] }, data: {}, options },
    keyboard: { insertText: "a" },
    mouse: { tap: point },
    gesture: { keys: [], actions: [{ tap: point }] },
    pick: { page: "page", testId: "id" },
    successor: { marks: [], script: "" },
    normalize: { target, testId: "id" },
    collectGarbage: null,
    emulate: { cpu: 2 },
    report: null,
    source: {},
    vitals: null,
    startProfile: null,
    listAssets: null,
    saveAsset: { url: server.origin, folder: "." },
    downloadMedia: target,
    listPageTools: null,
    callPageTool: { place, name: "any", input: {} },
    typeSecret: { name: "any", how: "insertText" },
  },
};

/** Those that only look after tabs, in an order that keeps the tab for as long as it is needed. */
const HARMLESS = {
  tab: {
    describe: null,
    url: null,
    dialog: null,
    dispose: { place, to: { node: 1 } },
    mark: "handoff",
    handOff: { step: "a", isWatched: false, wait: 1 },
    endHandOff: null,
  },
  browser: {
    openTabs: null,
    listTabs: null,
    selectedTab: null,
    claimTab: "1",
    nameSession: "a",
    manual: null,
    resizeTabs: null,
    isVisible: null,
    askForVisibility: false,
    readClipboard: null,
    writeClipboard: [],
    makeFolder: null,
    comparePictures: { expected: "", actual: "", threshold: 0 },
    host: "listSkills",
    abortFetch: "a",
    readFetch: { id: "a", isWhole: true },
    version: null,
    newContext: { options: {} },
    abort: "a",
    listBrowsers: null,
    getBrowser: "isolated",
    newTab: null,
  },
};
const LAST = {
  tab: { close: { runBeforeUnload: false }, release: null },
  browser: { download: { id: "", action: "path" }, closeContext: null, finalize: [], endTurn: null },
};
/** tests/desktop/gates.test.js has its refusals. */
const DESKTOP = { browser: { desktop: "listApps" } };
/** These touch no browser, or only let go of one. */
const WITHOUT_BROWSER = ["abort", "comparePictures", "endTurn", "makeFolder", "host"];

const wrap = (level, request) => (level === "browser" ? request : { [level]: { tab: "1", request } });
const requestsOf = (...tables) =>
  tables
    .flatMap(Object.entries)
    .flatMap(([level, kinds]) => Object.entries(kinds).map(([kind, argument]) => ({ level, kind, argument })));

/** Gives a function that sends a request, and answers with the reply or the error. */
async function connect(context, files) {
  const workspace = await workspaceWith(context, files);
  await workspace.write({ "browser-client.mjs": "export { call } from 'tabshell:bridge'" });
  assert.equal((await workspace.run(["trust", "add", "browser-client.mjs"])).status, 0);
  const session = await workspace.mcp();
  await session.output("import { call } from './browser-client.mjs'");
  return async (level, kind, argument) => {
    const text = JSON.stringify(JSON.stringify({ request: wrap(level, { [kind]: argument }) }));
    const { text: reply, notices } = await session.js(`await call("", ${text})`);
    return `${reply}\n${notices}`;
  };
}

test("every kind of request is listed here", async (t) => {
  const send = await connect(t);
  for (const level of ["browser", "tab", "page"]) {
    const known = /expected one of (.*)/.exec(await send(level, "none", null))[1].match(/\w+/g);
    const listed = requestsOf(GUARDED, HARMLESS, LAST, DESKTOP).filter((request) => request.level === level);
    const addressing = level === "browser" ? ["tab", "page"] : [];
    assert.deepEqual([...listed.map(({ kind }) => kind), ...addressing].sort(), known.sort());
  }
});

test("on a page that is not approved, each is refused or tells nothing of it", async (t) => {
  const config =
    "[browser_use]\nallow_history_access = false\n" +
    origin("default", { access: "ask", cookies: "deny", evaluate: "deny" });
  const send = await connect(t, { config: config + origin(server.origin, { access: "allow" }) });
  const refused = server.cross.html("<input value=PRIVATE><script>console.log('PRIVATE')</script>");
  const goto = (url, until) => send("tab", "navigate", { to: { url: { url } }, until });
  await send("browser", "newTab", null);
  assert.match(await goto(server.redirect(refused), "load"), /^\[policy\]/);
  const {
    tab: { answerDialog, ...tab },
    ...others
  } = GUARDED;
  for (const { level, kind, argument } of requestsOf({ tab, ...others })) {
    assert.match(await send(level, kind, argument), /^\[policy\](?!.*PRIVATE)/s, `${level} ${kind}`);
  }
  await goto(server.redirect(server.cross.html("<script>confirm('PRIVATE')</script>")), "load");
  assert.match(await send("tab", "answerDialog", answerDialog), /^\[policy\]/);
  for (const { level, kind, argument } of requestsOf(HARMLESS, LAST)) {
    assert.doesNotMatch(await send(level, kind, argument), /PRIVATE|wrong argument/, `${level} ${kind}`);
  }
});

test("with the browser turned off, each is refused", async (t) => {
  const send = await connect(t, { requirements: "[features]\nbrowser_use = false" });
  for (const { level, kind, argument } of requestsOf(GUARDED, HARMLESS, LAST)) {
    if (!WITHOUT_BROWSER.includes(kind)) assert.match(await send(level, kind, argument), /^\[policy\]/, kind);
  }
});
