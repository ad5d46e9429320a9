import { SHORT, createTopic, during, failsWith, failure, isRefused, timesOut } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const echoOf = async (answer) => (await answer).json();

test("a request has the browser's cookies, and stores those of each redirect", async ({
  page,
  context,
  site,
  expect,
}) => {
  await page.goto(site.html("", { headers: { "set-cookie": ["a=1; Path=/; HttpOnly", "deep=1; Path=/deep"] } }));
  const login = site.redirect(site.echo, { headers: { location: site.echo, "set-cookie": "b=2; Path=/; Max-Age=60" } });
  const { headers } = await echoOf(page.request.post(login));
  expect([headers.cookie.split("; ").sort(), headers["user-agent"]]).toEqual([
    ["a=1", "b=2"],
    await page.evaluate("navigator.userAgent"),
  ]);
  expect(await page.evaluate("document.cookie")).toBe("b=2");
  expect((await echoOf(context.request.get(site.cross.echo))).headers.cookie).toBe(undefined);
  await page.request.get(
    site.html("", { headers: { "set-cookie": "b=; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT" } }),
  );
  expect(await page.evaluate("document.cookie")).toBe("");
});

test("a response has its status, headers and bytes", async ({ page, site, expect }) => {
  const url = site.reply({ status: 418, statusText: "No Tea", base64: "AP+A", headers: { "x-a": ["1", "2"] } });
  const response = await page.request.get(url);
  expect([response.status(), response.statusText(), response.ok(), response.url()]).toEqual([
    418,
    "No Tea",
    false,
    url,
  ]);
  expect([response.headers()["x-a"], (await response.body()).toString("hex")]).toEqual(["1, 2", "00ff80"]);
  expect(response.headersArray().filter(({ name }) => name === "x-a")).toHaveLength(2);
  await expect(response).not.toBeOK();
  await response.dispose();
  await failsWith(response.text(), "disposed");
  await failsWith(page.request.get(url, { failOnStatusCode: true }), "418 No Tea");
});

test("each kind of body is sent with its type", async ({ context, site, expect, toBytes }) => {
  for (const [options, body, type] of [
    [{ data: { a: [1] } }, '{"a":[1]}', "application/json"],
    [{ data: "ä" }, "ä", "application/octet-stream"],
    [{ data: toBytes("raw") }, "raw", "application/octet-stream"],
    [{ data: "text", headers: { "Content-Type": "application/json" } }, '"text"', "application/json"],
    [{ form: { a: "b c", n: 1 } }, "a=b+c&n=1", "application/x-www-form-urlencoded"],
  ]) {
    const echo = await echoOf(context.request.put(site.echo, options));
    expect([echo.method, echo.body, echo.headers["content-type"]]).toEqual(["PUT", body, type]);
  }
  const multipart = { note: 1, file: { name: "a.csv", mimeType: "text/csv", buffer: toBytes("a,b") } };
  const echo = await echoOf(context.request.post(site.echo, { multipart }));
  const form = await new Response(echo.body, { headers: echo.headers }).formData();
  expect([form.get("note"), form.get("file").name, await form.get("file").text()]).toEqual(["1", "a.csv", "a,b"]);
});

test("params, the context's headers, redirects and timeouts", async ({ context, site, expect }) => {
  await context.setExtraHTTPHeaders({ "x-a": "1", "x-b": "1" });
  const echo = await echoOf(context.request.get(site.echo, { params: { q: "a b", n: 2 }, headers: { "X-B": "2" } }));
  expect([echo.url, echo.headers["x-a"], echo.headers["x-b"]]).toEqual(["/echo?q=a+b&n=2", "1", "2"]);
  const twice = site.redirect(site.redirect(site.echo));
  expect((await context.request.get(twice, { maxRedirects: 0 })).status()).toBe(302);
  await isRefused(context.request.get(twice, { maxRedirects: 1 }));
  await timesOut(context.request.get(site.html("", { hold: site.unique() }), SHORT));
});

test("maxRetries tries a broken connection again", async ({ context, site, expect }) => {
  const url = site.reply({ drop: "head", name: site.unique() });
  await isRefused(context.request.get(url, { maxRetries: 2 }));
  expect(await echoOf(context.request.get(site.hits(url)))).toBe(3);
});

test("a route is fulfilled with the answer to its own request", async ({ page, site, expect }) => {
  await page.route("**/echo", async (route) => route.fulfill({ response: await page.request.fetch(route.request()) }));
  expect((await echoOf(page.goto(site.echo))).url).toBe("/echo");
});

test("a context emits its pages' events", async ({ page, context, site, expect }) => {
  const events = ["pageload", "framenavigated", "frameattached", "weberror"].map((event) =>
    context.waitForEvent(event),
  );
  await page.goto(
    site.html(`<iframe></iframe><a href="${site.download("a.txt", "a")}">Get</a><script>null.a</script>`),
  );
  const [loaded, navigated, attached, error] = await Promise.all(events);
  expect([loaded, navigated.page(), attached.page(), error.page()].every((it) => it === page)).toBe(true);
  expect([error.error().name, error.location().line]).toEqual(["TypeError", 0]);
  expect((await during(context.waitForEvent("download"), () => page.click("a"))).suggestedFilename()).toBe("a.txt");
});

test("a signal stops a request", async ({ page, site, expect }) => {
  const [url, controller] = [site.html("", { hold: site.unique() }), new AbortController()];
  const failing = failure(page.request.get(url, { signal: controller.signal }));
  await page.request.get(site.arrived(url));
  controller.abort();
  expect((await failing).name).toBe("AbortError");
});
