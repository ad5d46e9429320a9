// A batch whose rows each look for what an earlier one has left, and then leave something of their own.
import assert from "node:assert/strict";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { jsonLines } from "./support.js";

/** Runs in the page, as the next two do. */
async function lookInPage() {
  const text = (path, init) =>
    fetch(path, init).then(
      (response) => response.text(),
      () => "none",
    );
  const cached = (path) => text(path, { cache: "only-if-cached", mode: "same-origin" });
  const state = async (name) => (await navigator.permissions.query({ name })).state;
  // Whatever the last row still had on its way is answered now.
  await text("/answer-late");
  return {
    cookies: await text("/cookies"),
    local: localStorage.length,
    session: sessionStorage.length,
    databases: await indexedDB.databases(),
    caches: await caches.keys(),
    files: await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
    buckets: await navigator.storageBuckets.keys(),
    workers: (await navigator.serviceWorker.getRegistrations()).length,
    locks: (await navigator.locks.query()).held,
    responses: await Promise.all(
      ["data", "page", "public-data", "redirect", "worker"].map((it) => cached(`/mine/${it}`)),
    ),
    script: await import("/mine/script").then(({ owner }) => owner),
    login: await text("/guarded/?look"),
    permissions: [await state("geolocation"), await state("clipboard-write")],
    tab: [name, history.length, history.state, navigation.entries().length, document.referrer, opener],
    pointer: [document.querySelectorAll(":hover").length, navigator.userActivation.hasBeenActive],
    settings: [
      innerWidth,
      navigator.onLine,
      matchMedia("print").matches,
      typeof planted,
      new Date().getFullYear() > 2020,
    ],
  };
}

async function fillStorage() {
  document.cookie = "own=1; max-age=999";
  await fetch("/log-in");
  localStorage.big = "x".repeat(1e6);
  sessionStorage.note = window.name = "mine";
  await new Promise((resolve) => (indexedDB.open("mine").onsuccess = resolve));
  await (await caches.open("mine")).put("/kept", new Response("mine"));
  await (await navigator.storage.getDirectory()).getFileHandle("mine", { create: true });
  await (await navigator.storageBuckets.open("mine")).caches.open("mine");
  await new Promise((resolve) => navigator.locks.request("mine", () => new Promise(resolve.bind(null, 0))));
  await navigator.clipboard.writeText("mine");
  history.pushState("mine", "", "?next");
  const write = () => (document.cookie = localStorage[Math.random()] = sessionStorage[Math.random()] = "late=1");
  setInterval(write);
  onpagehide = onbeforeunload = write;
}

/** Each gets `{ page, at }`, where `at` gives a path's address, on another host or port if one is named. */
const LEAVING = {
  nothing: () => {},
  async storage({ page, at }) {
    await page.goto(at("/page", "second port"));
    await page.evaluate(fillStorage);
    await page.goto(at("/page"));
    await page.getByRole("button").click();
    await page.evaluate(fillStorage);
  },
  async settings({ page }) {
    await page.context().grantPermissions(["geolocation"]);
    await page.addInitScript("planted = name = sessionStorage.note = 'mine'");
    await page.setExtraHTTPHeaders({ "x-owner": "mine" });
    await page.setViewportSize({ width: 500, height: 500 });
    await page.emulateMedia({ media: "print" });
    await page.clock.setFixedTime(0);
    await page.reload();
    await page.context().setOffline(true);
  },
  async "a private script"({ page }) {
    await page.evaluate(`fetch("/log-in").then(() => 0)`);
    await page.goto(page.url() + "?script");
  },
  "private data": ({ page }) => page.evaluate(`fetch("/mine/data").then((it) => it.text())`),
  "data that is called public": ({ page }) => page.evaluate(`fetch("/mine/public-data").then((it) => it.text())`),
  "a private page": ({ page, at }) => page.goto(at("/mine/page")),
  "a lasting redirect": ({ page, at }) => page.goto(at("/mine/redirect")),
  "a worker's response": ({ page }) =>
    page.evaluate(`new Promise((done) => (new Worker("/worker").onmessage = done)).then(() => 0)`),
  "a shared worker": ({ page }) =>
    page.evaluate(`new Promise((done) => (new SharedWorker("/worker").port.onmessage = done)).then(() => 0)`),
  "the same shared worker again": ({ page }) =>
    page.evaluate(`new Promise((done) => (new SharedWorker("/worker").port.onmessage = done)).then(() => 0)`),
  async "a route's answer"({ page }) {
    const headers = { "content-type": "text/javascript", "cache-control": "public, max-age=999" };
    await page.route("**/mine/script", (route) => route.fulfill({ headers, body: "export const owner = 'mine'" }));
    await page.goto(page.url() + "?script");
  },
  async "a download"({ page }) {
    await page.setContent("<a download href=/mine/data>Get</a>");
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
    await download.path();
  },

  "a service worker": ({ page }) =>
    page.evaluate(
      `navigator.serviceWorker.register("/service").then(() => navigator.serviceWorker.ready).then(() => 0)`,
    ),
  "a login in an address": ({ page, at }) => page.goto(at("/guarded/").replace("//", "//ann:pw@")),
  "a login in a request": ({ page }) =>
    page.evaluate(`it = new XMLHttpRequest(); it.open("GET", "/guarded/", false, "ann", "pw"); it.send()`),
  async "a login of the context's"({ page, at }) {
    await page.context().setHTTPCredentials({ username: "ann", password: "pw" });
    await page.goto(at("/guarded/"));
  },
  "a request that outlives its page": ({ page }) =>
    page.evaluate(`fetch("/late", { keepalive: true }), fetch("/late-has-come").then(() => 0)`),
  async "a beacon of an earlier page"({ page, at }) {
    await page.evaluate(`onpagehide = () => navigator.sendBeacon("/late"), 0`);
    await page.goto(at("/page?next"));
    await page.evaluate(`fetch("/late-has-come").then(() => 0)`);
  },
  async "an image of an earlier page"({ page }) {
    await page.evaluate(`onpagehide = () => void (new Image().src = "/late"), 0`);
    await page.reload();
    await page.evaluate(`fetch("/late-has-come").then(() => 0)`);
  },
  async "a beacon on the way to another process"({ page, at }) {
    await page.evaluate(`onpagehide = () => navigator.sendBeacon("/late"), 0`);
    await page.goto(at("/apart"));
    await page.evaluate(`fetch("/late-has-come").then(() => 0)`);
  },
  async "another site's frame"({ page, at }) {
    await page.setContent(`<iframe src="${at("/page", "second site")}">`);
    await page.frames()[1].evaluate("localStorage.note = sessionStorage.note = 'mine'");
  },
  async "a pop-up"({ page }) {
    const [popup] = await Promise.all([page.waitForEvent("popup"), page.evaluate("void open('/page')")]);
    await popup.evaluate("void setInterval(() => (localStorage.note = 'mine'))");
  },
  "a page that hangs": ({ page }) => page.evaluate("void setTimeout(() => { for (;;); })"),
};

/** Those after which the next row must have the same renderer. */
export const CLEARED = Object.keys(LEAVING).slice(0, Object.keys(LEAVING).indexOf("a service worker"));
export const DOUBTFUL = Object.keys(LEAVING).slice(CLEARED.length);

async function runRow({ leaves, ports, looksFar }) {
  const at = (path, where) =>
    `http://${where === "second site" ? "localhost" : "127.0.0.1"}:${ports[where === "second port" ? 1 : 0]}${path}`;
  const tab = await browser.tabs.new();
  const page = tab.playwright;
  const found = { start: [await tab.url(), await page.evaluate("[name, history.length]"), await page.goBack()] };
  await page.goto(at("/page", "second port"));
  found.otherOrigin = await page.evaluate("[localStorage.length, sessionStorage.length]");
  await page.goto(at("/page"));
  Object.assign(found, await page.evaluate(lookInPage), { clipboard: await tab.clipboard.readText() });
  found.tabs = (await browser.user.openTabs()).length;
  found.jar = await page.context().cookies();
  if (looksFar) {
    await page.setContent(`<iframe src="${at("/page", "second site")}">`);
    found.framed = await page.frames()[1].evaluate("localStorage.length + sessionStorage.length");
  }
  await LEAVING[leaves]({ page, at });
  return found;
}

/** `common` are headers for every response. */
function createRoutes(common) {
  const type = (path) => (/script|worker|service|app/.test(path) ? "text/javascript" : "text/html");
  const send =
    (body, headers, status = 200) =>
    (request, response) =>
      response
        .writeHead(status, {
          "content-type": type(request.url.split("?")[0]),
          "cache-control": "no-store",
          ...common,
          ...headers,
        })
        .end(typeof body === "function" ? body(request) : body);
  const [PRIVATE, PUBLIC] = ["private", "public"].map((word) => ({ "cache-control": `${word}, max-age=999` }));
  const ownerOf = ({ headers }) => headers.cookie ?? headers["x-owner"] ?? "nobody";
  const page = ({ url }) => `<script src=/app></script><button style="width: 90vw; height: 90vh">Go</button>
    ${url.endsWith("?script") ? "<script type=module src=/mine/script></script>" : ""}`;
  let late = Promise.withResolvers();
  let answerLate;
  return {
    "/page": send(page),
    "/apart": send(page, {
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-embedder-policy": "require-corp",
    }),
    "/app": send("", PUBLIC),
    "/favicon.ico": send(""),
    "/cookies": send(ownerOf),
    "/log-in": send("", { "set-cookie": "login=1; HttpOnly; Max-Age=999" }),
    "/mine/data": send("mine", PRIVATE),
    "/mine/page": send("mine", { etag: '"1"', "cache-control": "no-cache" }),
    "/mine/public-data": send("mine", PUBLIC),
    "/mine/redirect": send("", { location: "/app", "cache-control": "max-age=999" }, 301),
    "/mine/worker": send("mine", PRIVATE),
    "/mine/script": (request, response) =>
      send(`export const owner = "${ownerOf(request)}"`, request.headers.cookie && PRIVATE)(request, response),
    "/worker": send(`const got = fetch("/mine/worker").then((it) => it.text());
      if (self.postMessage) got.then(postMessage);
      else onconnect = ({ ports: [port] }) => got.then((text) => port.postMessage(text));
      setInterval(() => caches.open("late"));`),
    "/service": send("onfetch = (event) => event.respondWith(new Response('mine'))"),
    // A browser sends a login that it remembers unasked, and a challenge would only make the full one prompt.
    "/guarded/": (request, response) => {
      const challenge = !request.url.endsWith("?look") && { "www-authenticate": 'Basic realm="test"' };
      return (request.headers.authorization ? send("mine") : send("nobody", challenge, 401))(request, response);
    },
    "/late": (request, response) => {
      answerLate = () =>
        new Promise((done) => send("", { "set-cookie": "late=1" })(request, response).on("close", done));
      response.on("close", () => (answerLate = undefined));
      late.resolve();
    },
    "/late-has-come": async (request, response) => {
      await late.promise;
      late = Promise.withResolvers();
      send("")(request, response);
    },
    "/answer-late": async (request, response) => {
      await answerLate?.();
      send("")(request, response);
    },
  };
}

/** Runs a row for each of `kinds`, and one more. Gives the reason for each new context. */
export async function checkCarryOver(context, kinds, { env, headers, isOneOrigin } = {}) {
  const routes = createRoutes(headers);
  const servers = await Promise.all([startServer(routes), startServer(routes)]);
  context.after(() => Promise.all(servers.map((server) => server.close())));
  const workspace = await createWorkspace(context);
  const ports = servers.map(({ port }) => (isOneOrigin ? servers[0].port : port));
  const rows = [...kinds, "nothing"].map((leaves, row) => ({
    row,
    leaves,
    ports,
    looksFar: kinds[row - 1] === "another site's frame",
  }));
  const leaving = Object.entries(LEAVING).map(([kind, leave]) =>
    /^async (\w|")/.test(leave) ? leave : `${JSON.stringify(kind)}: ${leave}`,
  );
  await workspace.write({
    "rows.json": JSON.stringify(rows),
    "row.js": `${lookInPage}\n${fillStorage}\nconst LEAVING = { ${leaving} };\nexport default ${runRow}`,
  });
  const { stdout, stderr } = await workspace.run(["run", "row.js", "--each", "rows.json", "--json"], {
    env: { TABSHELL_LOG: "debug", ...env },
  });
  const results = jsonLines(stdout);
  assert.equal(results.length, rows.length, stderr);
  for (const [row, { result, error }] of results.entries()) {
    if (rows[row].leaves === "a page that hangs" && error?.code === "unfinished") continue;
    assert.ifError(error && new Error(`${rows[row].leaves}: ${error.message}`));
    const { framed = 0, ...found } = result;
    assert.deepEqual([found, framed], [results[0].result, 0], `after ${kinds[row - 1]}: ${JSON.stringify(found)}`);
  }
  const { cookies, script, login, local, clipboard } = results[0].result;
  assert.deepEqual([cookies, script, login, local, clipboard], ["nobody", "nobody", "nobody", 0, ""]);
  return { reasons: stderr.match(/(?<=new context.*reason=").*(?=")/g) ?? [], loadsOfApp: servers[0].hitCount("/app") };
}
