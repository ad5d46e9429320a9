import { collect, createTopic, during, failsWith, isRefused } from "../helpers.js";

const { cases, test: add } = createTopic();
export { cases };
export const makesContexts = true;

/** Gives a case `open(options)`, for the page of a new context that closes with the case. */
function test(name, body) {
  add(name, async (fixtures) => {
    const [browser, made] = [fixtures.context.browser(), []];
    const open = async (options) => made[made.push(await browser.newContext(options)) - 1].newPage();
    try {
      await body({ ...fixtures, browser, open });
    } finally {
      await Promise.all(made.map((context) => context.close()));
    }
  });
}

const headersAt = async (page, url) => (await (await page.goto(url)).json()).headers;

test("contexts share no cookies, storage, routes or events", async ({ open, site, expect }) => {
  const pages = [await open(), await open()];
  const requests = collect(pages[1].context(), "request");
  await pages[1].context().route("**", (route) => route.fulfill({ body: "routed" }));
  await pages[0].goto(
    site.html("<script>localStorage.who = 'ann'</script>", { headers: { "set-cookie": "a=1; Path=/" } }),
  );
  expect(requests).toEqual([]);
  await pages[1].goto(site.empty);
  const seen = () => [document.cookie, localStorage.who, document.body.innerText];
  expect(await Promise.all(pages.map((page) => page.evaluate(seen)))).toEqual([
    ["a=1", "ann", ""],
    ["", undefined, "routed"],
  ]);
});

test("closing a context closes its pages and pop-ups, and only those", async ({ page, browser, open, expect }) => {
  const first = await open();
  const context = first.context();
  const popup = await during(context.waitForEvent("page"), () => first.evaluate(() => void window.open()));
  expect([popup.context() === context, browser.contexts().includes(context)]).toEqual([true, true]);
  const [closedPages, closed] = [collect(context, "pageclose"), collect(context, "close")];
  const waiting = isRefused(context.waitForEvent("page"));
  await context.close();
  await waiting;
  expect([closedPages.length, closed.length, context.isClosed(), context.pages()]).toEqual([2, 1, true, []]);
  expect([browser.contexts().includes(context), page.isClosed()]).toEqual([false, false]);
  await isRefused(context.newPage());
});

test("browser.newPage makes a context that closes with the page", async ({ browser, expect }) => {
  const page = await browser.newPage({ viewport: { width: 300, height: 200 } });
  expect([page.viewportSize(), await page.evaluate("innerWidth")]).toEqual([{ width: 300, height: 200 }, 300]);
  await page.close();
  expect(page.context().isClosed()).toBe(true);
});

test("a phone's options reach pages, frames of other sites and pop-ups", async ({ open, site, expect }) => {
  const page = await open({
    ...{ userAgent: "Phone/1", locale: "de-DE", timezoneId: "Asia/Tokyo", colorScheme: "dark", hasTouch: true },
    ...{ viewport: { width: 400, height: 700 }, deviceScaleFactor: 2, isMobile: true, reducedMotion: "reduce" },
  });
  const headers = await headersAt(page, site.echo);
  expect([headers["user-agent"], headers["accept-language"].slice(0, 5)]).toEqual(["Phone/1", "de-DE"]);
  const probe = `<script>window.result = [navigator.userAgent, navigator.language, (1234.5).toLocaleString(),
    new Date(0).getHours(), matchMedia("(prefers-color-scheme: dark) and (prefers-reduced-motion)").matches]</script>`;
  await page.goto(site.html(`${probe}<iframe src="${site.cross.html(probe)}"></iframe>`));
  const popup = await during(page.waitForEvent("popup"), () =>
    page.evaluate((url) => void window.open(url), site.html(probe)),
  );
  await popup.waitForLoadState();
  for (const frame of [...page.frames(), popup]) {
    expect(await frame.evaluate("result")).toEqual(["Phone/1", "de-DE", "1.234,5", 9, true]);
  }
  const inWorker = (url) => new Promise((done) => (new Worker(url).onmessage = ({ data }) => done(data)));
  expect(await page.evaluate(inWorker, site.script("postMessage(navigator.language)"))).toBe("de-DE");
  const screen = "[innerWidth, screen.width, devicePixelRatio, navigator.maxTouchPoints]";
  expect(await page.evaluate(screen)).toEqual([980, 400, 2, 1]);
});

test("a wrong option is refused", async ({ open }) => {
  await failsWith(open({ timezoneId: "Mars/Olympus" }), "Invalid timezone ID: Mars/Olympus");
  await isRefused(open({ geolocation: { latitude: 100, longitude: 0 } }));
  await isRefused(open({ colorScheme: "blue" }));
  await isRefused(open({ viewport: null, isMobile: true }));
});

test("geolocation, permissions, headers and offline", async ({ open, site, expect }) => {
  const geolocation = { latitude: 52.5, longitude: 13.4 };
  const page = await open({ geolocation, permissions: ["geolocation"], extraHTTPHeaders: { "x-a": "1" } });
  expect((await headersAt(page, site.echo))["x-a"]).toBe("1");
  const locate = () =>
    new Promise((done) => navigator.geolocation.getCurrentPosition((at) => done(at.coords.latitude)));
  expect(await page.evaluate(locate)).toBe(52.5);
  await isRefused((await open({ offline: true })).goto(site.empty));
});

test("scripts, content policies, service workers and downloads can be turned off", async ({ open, site, expect }) => {
  const writes = "<script>document.title = 'ran'</script><button>Go</button>";
  const still = await open({ javaScriptEnabled: false });
  await still.goto(site.html(writes));
  await still.getByRole("button").click();
  expect(await still.title()).toBe("");
  const page = await open({ bypassCSP: true, serviceWorkers: "block", acceptDownloads: false });
  const link = `<a href="${site.download("a.txt", "a")}">Get</a>`;
  await page.goto(site.html(writes + link, { headers: { "content-security-policy": "script-src 'none'" } }));
  expect(await page.title()).toBe("ran");
  expect(await page.evaluate((url) => navigator.serviceWorker.register(url).then(String), site.script(""))).toBe(
    "undefined",
  );
  const download = await during(page.waitForEvent("download"), () => page.click("a"));
  expect(await download.failure()).not.toBe(null);
});

test("httpCredentials answer their origin once", async ({ open, site, expect }) => {
  const guarded = (host, credentials = "ann:pä") => host.html("In", { credentials });
  const page = await open({ httpCredentials: { username: "ann", password: "pw", origin: site.origin } });
  expect((await page.goto(guarded(site, "ann:other"))).status()).toBe(401);
  expect((await page.goto(guarded(site, "ann:pw"))).status()).toBe(200);
  expect((await page.request.get(guarded(site, "ann:pw"))).status()).toBe(200);
  expect((await page.request.get(guarded(site.cross, "ann:pw"))).status()).toBe(401);
  const status = await page.goto(guarded(site.cross, "ann:pw")).then(
    (response) => response.status(),
    () => 401,
  );
  expect(status).toBe(401);
});

test("baseURL completes addresses and patterns, and strictSelectors is strict", async ({ open, site, expect }) => {
  const page = await open({ baseURL: site.url("/empty/"), strictSelectors: true });
  await page.route("./{a,b}*", (route) => route.fulfill({ contentType: "text/html", body: "<p>1<p>2" }));
  await during(page.waitForResponse("/empty/a.html"), () => page.goto("a.html"));
  await page.waitForURL("a.html");
  await expect(page).toHaveURL("/empty/a.html");
  await failsWith(page.textContent("p"), "strict mode violation");
  expect((await (await page.request.get("/echo")).json()).url).toBe("/echo");
});

test("a saved state brings cookies, local storage and IndexedDB", async ({ open, site, expect, tmpDir }) => {
  const first = await open();
  await first.goto(site.html("", { headers: { "set-cookie": "a=1; Path=/" } }));
  await first.evaluate(async () => {
    localStorage.note = "é";
    const opening = indexedDB.open("notes", 3);
    opening.onupgradeneeded = () => {
      opening.result.createObjectStore("byId", { keyPath: "id" }).createIndex("tag", "tags", { multiEntry: true });
      opening.transaction.objectStore("byId").add({ id: 1, tags: ["x"], at: new Date(5), bytes: Uint8Array.of(7) });
      opening.result.createObjectStore("loose").add("token", ["k", 2]);
    };
    await new Promise((done) => (opening.onsuccess = done));
    opening.result.close();
  });
  await first.goto("about:blank");
  expect((await first.context().storageState()).origins[0].indexedDB).toBe(undefined);
  const path = `${tmpDir}/state.json`;
  const state = await first.context().storageState({ path, indexedDB: true });
  expect(state.origins[0].indexedDB[0].stores[0].indexes).toEqual([
    { name: "tag", keyPath: "tags", multiEntry: true, unique: false },
  ]);
  const second = await open({ storageState: path });
  expect(second.context().pages()).toHaveLength(1);
  await second.goto(site.empty);
  const found = await second.evaluate(async () => {
    const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const database = await result(indexedDB.open("notes"));
    const store = (name) => database.transaction(name).objectStore(name);
    const { at, bytes } = await result(store("byId").index("tag").get("x"));
    return [
      document.cookie,
      localStorage.note,
      database.version,
      at.getTime(),
      bytes[0],
      await result(store("loose").get(["k", 2])),
    ];
  });
  expect(found).toEqual(["a=1", "é", 3, 5, 7, "token"]);
});

for (const name of ["shop.har", "shop.zip"]) {
  test(`recordHar saves ${name} as the context closes`, async ({ open, site, expect, tmpDir }) => {
    const [path, url] = [`${tmpDir}/${name}`, site.html("<h1>Recorded</h1>")];
    const recorded = await open({ recordHar: { path } });
    await recorded.goto(url);
    await recorded.context().close();
    const page = await open({ offline: true });
    await page.context().routeFromHAR(path);
    await page.goto(url);
    expect(await page.innerText("h1")).toBe("Recorded");
  });
}

test("locateOnlyVisible leaves hidden elements out of locators", async ({ open, expect }) => {
  const page = await open({ locateOnlyVisible: true });
  await page.setContent("<section style='display: contents'><p hidden>One</p><p>Two</p><p>Three</p></section>");
  const all = page.locator("section").locator("p");
  expect([await all.count(), await all.first().textContent(), await all.filter({ hasText: "One" }).count()]).toEqual([
    2,
    "Two",
    0,
  ]);
  expect(await all.filter({ visible: false }).first().textContent()).toBe("One");
  expect(await page.locator("body", { has: page.getByText("One") }).count()).toBe(1);
  expect([(await page.$$("p")).length, await (await page.$("p")).textContent()]).toEqual([3, "One"]);
});

test("closing a context ends its requests", async ({ open, site }) => {
  const [page, url] = [await open(), site.html("", { hold: site.unique() })];
  const refused = isRefused(page.request.get(url));
  await page.request.get(site.arrived(url));
  await page.context().close();
  await refused;
});
