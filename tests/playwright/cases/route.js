import {
  createTopic,
  during,
  failsWith,
  fetchJson,
  fetchText,
  iframe,
  isRefused,
  result,
  waitsFor,
} from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const answer = (body) => (route) => route.fulfill({ body });

for (const [pattern, path, matches] of [
  ["**/*.js", "/empty/a/b.js", true],
  ["**/*.js", "/empty/b.js?v=1", false],
  ["**/empty/*", "/empty/a/b", false],
  ["**/empty/**", "/empty/a/b", true],
  ["**/*.{png,jpg}", "/empty/a.jpg", true],
  ["**/a?b", "/empty/a?b", true],
  ["**/a?b", "/empty/axb", false],
  ["**/a.b", "/empty/axb", false],
  ["**/[x]", "/empty/[x]", true],
  ["http://*/empty/a", "/empty/a", true],
  [/A\d$/i, "/empty/a1", true],
]) {
  test(`${pattern} ${matches ? "matches" : "passes"} ${path}`, async ({ page, site, expect }) => {
    await page.goto(site.empty);
    await page.route(pattern, answer("routed"));
    expect(await fetchText(page, path)).toBe(matches ? "routed" : "");
  });
}

test("a predicate gets a URL, and a handler the request", async ({ page, site, expect }) => {
  await page.route(
    (url) => url.searchParams.has("x"),
    (route, request) =>
      route.fulfill({ body: `${request === route.request()} ${request.method()} ${request.isNavigationRequest()}` }),
  );
  expect(await (await page.goto(`${site.empty}?x`)).text()).toBe("true GET true");
});

test("fulfill makes a page, and the server sees nothing", async ({ page, site, expect }) => {
  const url = site.blank(site.unique());
  const reply = { status: 422, contentType: "text/html; charset=utf-8", headers: { "X-Mine": "1" }, body: "<p>é</p>" };
  await page.route(url, (route) => route.fulfill(reply));
  const response = await page.goto(url);
  expect([response.status(), response.statusText(), response.headers()["x-mine"]]).toEqual([
    422,
    "Unprocessable Entity",
    "1",
  ]);
  expect([await page.textContent("p"), await fetchJson(page, site.hits(url))]).toEqual(["é", 0]);
});

for (const [name, reply, expected] of [
  ["nothing", () => undefined, [200, null, []]],
  ["json", () => ({ json: [1] }), [200, "application/json", [91, 49, 93]]],
  ["bytes", ({ toBytes }) => ({ body: toBytes([0, 255]), contentType: "image/png" }), [200, "image/png", [0, 255]]],
  ["a path", ({ tmpDir }) => ({ path: `${tmpDir}/a.css`, status: 404 }), [404, "text/css", [97]]],
]) {
  test(`fulfill with ${name}`, async (fixtures) => {
    const { page, site, expect, fs, tmpDir } = fixtures;
    await fs.writeFile(`${tmpDir}/a.css`, "a");
    await page.goto(site.empty);
    await page.route("**/data", (route) => route.fulfill(reply(fixtures)));
    const seen = await page.evaluate(async () => {
      const response = await fetch("/data");
      return [response.status, response.headers.get("content-type"), [...(await response.bytes())]];
    });
    expect(seen).toEqual(expected);
  });
}

test("fulfill answers a cross-origin request and its preflight", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.route("**/data", answer("allowed"));
  expect(await fetchText(page, site.cross.url("/data"), { method: "DELETE", headers: { "x-a": "1" } })).toBe("allowed");
});

test("fulfill redirects and sets a cookie", async ({ page, site, expect }) => {
  await page.route("**/start", (route) =>
    route.fulfill({ status: 302, headers: { location: "/echo", "set-cookie": "a=1" } }),
  );
  const echo = await (await page.goto(site.url("/start"))).json();
  expect([echo.url, echo.headers.cookie]).toEqual(["/echo", "a=1"]);
});

test("route.fetch gives the real response to amend", async ({ page, site, expect }) => {
  const url = site.json({ real: 1 }, { status: 201, headers: { "x-kept": "yes" } });
  await page.route(url, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, json: { ...(await response.json()), added: response.status() } });
  });
  const response = await page.goto(url);
  expect([response.status(), response.headers()["x-kept"], await response.json()]).toEqual([
    201,
    "yes",
    { real: 1, added: 201 },
  ]);
});

test("route.fetch takes overrides", async ({ page, site, expect }) => {
  await page.route("**/start", async (route) =>
    route.fulfill({ response: await route.fetch({ url: site.echo, method: "POST", postData: "sent" }) }),
  );
  expect(await (await page.goto(site.url("/start"))).json()).toMatchObject({ method: "POST", body: "sent" });
});

for (const [reason, code] of [
  [undefined, "FAILED"],
  ["timedout", "TIMED_OUT"],
  ["connectionrefused", "CONNECTION_REFUSED"],
  ["accessdenied", "ACCESS_DENIED"],
]) {
  test(`abort gives net::ERR_${code}`, async ({ page, site }) => {
    await page.route("**/*", (route) => route.abort(reason));
    await during(page.waitForEvent("load"), () => failsWith(page.goto(site.empty), `net::ERR_${code}`));
  });
}

test("an aborted image is reported, and the page loads", async ({ page, site, expect }) => {
  await page.route("**/*", (route) => (route.request().resourceType() === "image" ? route.abort() : route.continue()));
  const request = await during(page.waitForEvent("requestfailed"), () => page.goto(site.html(`<img src="/a.png">`)));
  expect([request.url(), request.failure().errorText]).toEqual([site.url("/a.png"), "net::ERR_FAILED"]);
});

for (const [name, overrides, expected] of [
  ["nothing", () => undefined, { method: "POST", body: "old", headers: { "x-old": "1" } }],
  ["the method", () => ({ method: "PATCH" }), { method: "PATCH", body: "old" }],
  ["the URL", ({ site }) => ({ url: `${site.echo}/other` }), { url: "/echo/other", body: "old" }],
  ["headers", () => ({ headers: { "X-New": "2" } }), { headers: { "x-new": "2" } }],
  ["the body with text", () => ({ postData: "longer é" }), { body: "longer é" }],
  ["the body with an object", () => ({ postData: { a: 1 } }), { body: `{"a":1}` }],
  ["the body with bytes", ({ toBytes }) => ({ postData: toBytes([0, 255]) }), { base64: "AP8=" }],
]) {
  test(`continue overrides ${name}`, async (fixtures) => {
    const { page, site, expect } = fixtures;
    await page.goto(site.empty);
    await page.route(site.echo, (route) => route.continue(overrides(fixtures)));
    const echo = await fetchJson(page, site.echo, { method: "POST", body: "old", headers: { "x-old": "1" } });
    expect(echo).toMatchObject(expected);
  });
}

test("continue drops a header that is undefined", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.route(site.echo, (route, request) =>
    route.continue({ headers: { ...request.headers(), "x-a": undefined } }),
  );
  const { headers } = await fetchJson(page, site.echo, { headers: { "x-a": "1", "x-b": "2" } });
  expect([headers["x-a"], headers["x-b"]]).toEqual([undefined, "2"]);
});

test("a redirect is routed once, and keeps overridden headers", async ({ page, site, expect }) => {
  let calls = 0;
  await page.route("**/*", (route) => route.continue({ headers: { "x-call": String(++calls) } }));
  const echo = await (await page.goto(site.redirect(site.echo))).json();
  expect([calls, echo.headers["x-call"]]).toEqual([1, "1"]);
});

test("fallback goes from the newest handler to the context's", async ({ page, context, site, expect }) => {
  const order = [];
  for (const [owner, name] of [
    [page, "old"],
    [page, "new"],
    [context, "context"],
  ]) {
    await owner.route(site.empty, (route) => route.fallback(void order.push(name)));
  }
  expect([(await page.goto(site.empty)).status(), order]).toEqual([200, ["new", "old", "context"]]);
});

test("fallback's overrides reach the next handler", async ({ page, site, expect }) => {
  await page.route("**/second", (route, request) =>
    route.fulfill({ body: `${request.method()} ${request.postData()}` }),
  );
  await page.route("**/first", (route) => route.fallback({ url: site.url("/second"), method: "PUT", postData: "x" }));
  expect(await (await page.goto(site.url("/first"))).text()).toBe("PUT x");
});

test("continue skips older handlers", async ({ page, site, expect }) => {
  await page.route("**/*", answer("routed"));
  await page.route("**/*", (route) => route.continue());
  expect(await (await page.goto(site.text("real"))).text()).toBe("real");
});

test("times retires a handler", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.route("**/*", answer("routed"), { times: 2 });
  const bodies = await Promise.all([1, 2, 3].map((index) => fetchText(page, `${site.text("real")}?${index}`)));
  expect(bodies.sort()).toEqual(["real", "routed", "routed"]);
});

test("unroute removes one handler, a pattern's, or all", async ({ page, site, expect }) => {
  const newest = answer("newest");
  const read = () => fetchText(page, site.text("real"));
  await page.goto(site.empty);
  await page.route("**/*", answer("wide"));
  await page.route(/txt$/, answer("older"));
  await page.route(/txt$/, newest);
  expect(await read()).toBe("newest");
  await page.unroute(/txt$/, newest);
  expect(await read()).toBe("older");
  await page.unroute(/txt$/);
  expect(await read()).toBe("wide");
  await page.unrouteAll();
  expect(await read()).toBe("real");
});

test("a request waits for its handler, which may answer only once", async ({ page, site, expect }) => {
  const routed = Promise.withResolvers();
  await page.goto(site.empty);
  await page.route("**/data", routed.resolve);
  const reading = fetchText(page, "/data");
  const route = await routed.promise;
  expect(await waitsFor(page, reading, () => route.fulfill({ body: "late" }))).toBe("late");
  await isRefused(() => route.continue());
});

test("routes reach a cross-site frame", async ({ page, site, expect }) => {
  await page.route("**/data.js", answer("window.result = 'routed'"));
  await page.goto(site.html(iframe(site.cross.html(`<script src="/data.js"></script>`))));
  expect(await result(page.frames()[1])).toBe("routed");
});

test("a route sees what the cache would have served", async ({ page, site, expect }) => {
  const script = site.script("window.result = 'real'", { headers: { "cache-control": "max-age=600" } });
  const url = site.html(`<script src="${script}"></script>`);
  await page.goto(url);
  await page.route(script, answer("window.result = 'routed'"));
  await page.goto(url);
  expect(await result(page)).toBe("routed");
});

test("a context's route serves a pop-up's first request", async ({ page, context, site, expect }) => {
  await page.goto(site.empty);
  await context.route("**/popup", (route) => route.fulfill({ contentType: "text/html", body: "<p>routed" }));
  const popup = await during(page.waitForEvent("popup"), () => page.evaluate("void open('/popup')"));
  expect(await popup.textContent("p")).toBe("routed");
});
