import { collect, createTopic, during, fetchJson, fetchText } from "../helpers.js";

export const { cases, test } = createTopic();

const addHeader = (route) => route.continue({ headers: { ...route.request().headers(), "x-extra": "1" } });

test("a route that adds a header sends the cookie of a login on the way", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.evaluate(() => (document.cookie = "token=guest; path=/"));
  await page.route("**/*", addHeader);
  const login = site.reply({ status: 302, headers: { location: site.echo, "set-cookie": "token=member; path=/" } });
  const { headers } = await (await page.goto(login)).json();
  expect([headers.cookie, headers["x-extra"]]).toEqual(["token=member", "1"]);
});

test("a route cannot set the headers that belong to the browser", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.evaluate(() => (document.cookie = "token=own; path=/"));
  const forbidden = { cookie: "token=other", host: "elsewhere", "content-length": "1", trailer: "a" };
  await page.route("**/echo", (route) => route.continue({ headers: { ...forbidden, "x-extra": "1" } }));
  const { headers, body } = await fetchJson(page, site.echo, { method: "POST", body: "whole" });
  expect(headers).toMatchObject({
    cookie: "token=own",
    host: new URL(site.origin).host,
    origin: site.origin,
    "x-extra": "1",
  });
  expect([body, headers.trailer]).toEqual(["whole", undefined]);
});

test("a preflight is not reported", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const methods = collect(page, "request", (request) => request.method());
  const put = () => fetchText(page, site.cross.echo, { method: "PUT" });
  const response = await during(page.waitForResponse("**/echo"), put);
  expect([response.request().method(), methods]).toEqual(["PUT", ["PUT"]]);
});

test("a route has the body of a blob, and of a form with one", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const bodies = [];
  await page.route("**/echo", (route) => (bodies.push(route.request().postData()), route.fulfill({ body: "" })));
  await page.evaluate(async (url) => {
    const form = new FormData();
    form.set("file", new Blob(["in a form"]));
    for (const body of [new Blob(["alone"]), form]) await fetch(url, { method: "POST", body });
  }, site.echo);
  expect(bodies).toEqual(["alone", expect.stringMatching(/filename="blob"[^]*in a form/)]);
});

test("a request is kept up to date with nobody listening", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const key = site.unique();
  const old = site.redirect(site.echo, { hold: key });
  const fetching = Promise.withResolvers();
  const request = await during(page.waitForRequest(old), () => fetching.resolve(fetchText(page, old)));
  expect(request.existingResponse()).toBeNull();
  await fetchText(page, site.release(key));
  await fetching.promise;
  await expect.poll(() => request.redirectedTo()?.url()).toBe(site.echo);
  expect(request.existingResponse().status()).toBe(302);
});

test("the body of a style sheet that a route has failed", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  await page.route("**/a.css", (route) => route.fulfill({ status: 404, body: "no such sheet" }));
  const load = () => page.setContent("<link rel=stylesheet href=/a.css>");
  expect(await (await during(page.waitForResponse("**/a.css"), load)).text()).toBe("no such sheet");
});

test("a page lists its latest requests", async ({ page, site, expect }) => {
  const response = await page.goto(site.empty);
  await fetchText(page, site.echo, { method: "POST", body: "a" });
  const requests = await page.requests();
  expect(requests.map((request) => [request.url(), request.postData()])).toEqual([
    [site.empty, null],
    [site.echo, "a"],
  ]);
  expect([requests[0] === response.request(), await response.securityDetails().then((it) => it?.issuer)]).toEqual([
    true,
    undefined,
  ]);
});
