import { createTopic, fetchText, isRefused } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const entry = (url, text, { request, response } = {}) => ({
  request: { method: "GET", url, headers: [], ...request },
  response: { status: 200, headers: [{ name: "content-type", value: "text/html" }], content: { text }, ...response },
});

async function writeHar({ fs, tmpDir }, entries) {
  await fs.writeFile(`${tmpDir}/site.har`, JSON.stringify({ log: { entries } }));
  return `${tmpDir}/site.har`;
}

test("a recording has each request, with its headers and bodies", async ({
  page,
  context,
  site,
  expect,
  fs,
  tmpDir,
}) => {
  const path = `${tmpDir}/site.har`;
  const target = site.html("é", { headers: { "set-cookie": "a=1; Path=/" } });
  const binary = site.reply({ base64: "AP+A", type: "image/png" });
  await context.tracing.startHar(path, { urlFilter: /^(?!.*(favicon|skipped))/ });
  await page.goto(site.redirect(target));
  await fetchText(page, `${site.echo}?q=1`, { method: "POST", body: "posted" });
  await fetchText(page, site.blank("skipped"));
  const finished = page.waitForEvent("requestfinished", (request) => request.url() === binary);
  await Promise.all([finished, fetchText(page, binary)]);
  await context.tracing.stopHar();
  const { entries } = JSON.parse(await fs.readFile(path, "utf8")).log;
  const [moved, loaded, posted, image] = entries;
  expect([entries.length, moved.response.status, moved.response.redirectURL]).toEqual([4, 302, target]);
  expect(loaded.response).toMatchObject({ content: { text: "é" }, cookies: [{ name: "a", value: "1" }] });
  expect(posted.request).toMatchObject({ postData: { text: "posted" }, queryString: [{ name: "q", value: "1" }] });
  expect(posted.request.cookies).toEqual([{ name: "a", value: "1" }]);
  expect(image.response.content).toMatchObject({ text: "AP+A", encoding: "base64", size: 3 });
});

test("an entry is chosen by its address, method, body and headers", async ({ page, site, expect, ...files }) => {
  const url = site.blank("api");
  const post = (text) => ({ request: { method: "POST", postData: { text } } });
  const entries = [entry(site.empty, "Replayed"), entry(url, "one", post("1")), entry(url, "two", post("2"))];
  entries.push(entry(url, "plain"), entry(url, "marked", { request: { headers: [{ name: "X-A", value: "1" }] } }));
  await page.routeFromHAR(await writeHar(files, entries));
  await page.goto(site.empty);
  expect(await page.innerText("body")).toBe("Replayed");
  expect(await fetchText(page, url, { method: "POST", body: "2" })).toBe("two");
  expect([await fetchText(page, url), await fetchText(page, url, { headers: { "x-a": "1" } })]).toEqual([
    "plain",
    "marked",
  ]);
  await isRefused(fetchText(page, url, { method: "POST", body: "3" }));
});

test("a redirect is followed within the HAR", async ({ page, site, expect, ...files }) => {
  const [from, to] = [site.blank("from"), site.blank("to")];
  const response = { status: 302, headers: [{ name: "Location", value: to }], redirectURL: to };
  await page.routeFromHAR(await writeHar(files, [entry(from, "", { response }), entry(to, "Arrived")]));
  await page.goto(from);
  expect([page.url(), await page.innerText("body"), await fetchText(page, from)]).toEqual([to, "Arrived", "Arrived"]);
});

test("notFound and url leave other requests to the server", async ({ page, context, site, expect, ...files }) => {
  const har = await writeHar(files, [entry(site.blank("a"), "Replayed")]);
  await context.routeFromHAR(har, { notFound: "fallback" });
  await page.routeFromHAR(har, { url: "**/b" });
  await page.goto(site.html("Served"));
  expect([await page.innerText("body"), await fetchText(page, site.blank("a"))]).toEqual(["Served", "Replayed"]);
  await isRefused(fetchText(page, site.blank("b")));
});
