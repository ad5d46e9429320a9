import { attachFrame, createTopic, iframe, isRefused, result } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

test("an exposed function takes and gives rich values", async ({ page, expect }) => {
  await page.exposeFunction("later", async (date, { days }) => ({ date: new Date(+date + days * 864e5), big: 1n }));
  expect(await page.evaluate(() => window.later(new Date(0), { days: 1 }))).toEqual({ date: new Date(864e5), big: 1n });
});

test("an exposed function is there for each new document's first script", async ({ page, site, expect }) => {
  await page.exposeFunction("double", (value) => value * 2);
  await page.goto(site.html("<script>window.result = double(4)</script>"));
  expect(await result(page)).toBe(8);
});

test("an exposed function reaches old and new cross-site frames", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.cross.empty)));
  await page.exposeFunction("double", (value) => value * 2);
  await attachFrame(page, site.on("a.localhost").empty);
  expect(await Promise.all(page.frames().map((frame) => frame.evaluate("double(2)")))).toEqual([4, 4, 4]);
});

test("an exposed function's error reaches the page", async ({ page, expect }) => {
  await page.exposeFunction("broken", () => {
    throw new Error("own words");
  });
  expect(await page.evaluate("broken().catch((error) => [error instanceof Error, error.message])")).toEqual([
    true,
    "own words",
  ]);
});

test("an exposed function may use the page, in overlapping calls", async ({ page, expect }) => {
  await page.exposeFunction("square", (value) => page.evaluate((value) => value ** 2, value));
  expect(await page.evaluate("Promise.all([square(2), square(3)])")).toEqual([4, 9]);
});

test("a name is exposed only once", async ({ page }) => {
  await page.exposeFunction("once", () => 1);
  await isRefused(page.exposeFunction("once", () => 2));
});

test("a binding is told who called", async ({ page, context, site, expect }) => {
  await page.exposeBinding("who", (source, extra) => [
    source.page === page,
    source.context === context,
    source.frame.name(),
    extra,
  ]);
  await page.goto(site.html(iframe(site.cross.empty, `name="caller"`)));
  expect(await page.frames()[1].evaluate("who(5)")).toEqual([true, true, "caller", 5]);
});

for (const [name, script] of [
  ["a function and its argument", () => [({ value }) => (window.early = value), { value: 7 }]],
  ["a string with a trailing comment", () => ["window.early = 7 // seven"]],
  ["content", () => [{ content: "window.early = 7" }]],
  ["a path", (tmpDir) => [{ path: `${tmpDir}/init.js` }]],
]) {
  test(`an init script from ${name} runs before the page's`, async ({ page, site, expect, fs, tmpDir }) => {
    await fs.writeFile(`${tmpDir}/init.js`, "window.early = 7");
    await page.addInitScript(...script(tmpDir));
    expect(await page.evaluate("window.early")).toBe(undefined);
    await page.goto(site.html("<script>window.result = early</script>"));
    expect(await result(page)).toBe(7);
  });
}

test("init scripts run in order, once in each frame, past one that throws", async ({ page, site, expect }) => {
  for (const script of ["(window.result ??= []).push(1)", "throw new Error('no')", "result.push(2)"]) {
    await page.addInitScript(script);
  }
  await page.goto(site.html(iframe(site.cross.empty)));
  expect(await Promise.all(page.frames().map(result))).toEqual([
    [1, 2],
    [1, 2],
  ]);
});

test("an init script may call an exposed function", async ({ page, site, expect }) => {
  await page.exposeFunction("five", () => 5);
  await page.addInitScript("window.result = five()");
  await page.goto(site.empty);
  expect(await result(page)).toBe(5);
});

for (const [method, tag, source, builder, read, expected] of [
  ["addScriptTag", "SCRIPT", "window.result = 'ran'", "script", "window.result", "ran"],
  ["addStyleTag", "STYLE", "body { color: red }", "style", "getComputedStyle(document.body).color", "rgb(255, 0, 0)"],
]) {
  for (const from of ["content", "url", "path"]) {
    test(`${method} from ${from}`, async ({ page, site, expect, fs, tmpDir }) => {
      const values = { content: source, url: site[builder](source), path: `${tmpDir}/source` };
      await fs.writeFile(values.path, source);
      await page.goto(site.empty);
      const element = await page[method]({ [from]: values[from] });
      expect(await page.evaluate(read)).toBe(expected);
      expect(await element.evaluate((node) => node.tagName)).toBe(tag === "STYLE" && from === "url" ? "LINK" : tag);
    });
  }

  test(`${method} refuses no source and a missing one`, async ({ page, site }) => {
    await page.goto(site.empty);
    await isRefused(page[method]({}));
    await isRefused(page[method]({ url: "/missing" }));
  });

  test(`${method} fails under a content security policy`, async ({ page, site }) => {
    await page.goto(site.html("", { headers: { "content-security-policy": "default-src 'none'" } }));
    await isRefused(page[method]({ url: site[builder](source) }));
  });
}

test("addScriptTag loads a module", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const url = site.script(`import value from "${site.script("export default 3")}"; window.result = value`);
  await page.addScriptTag({ url, type: "module" });
  expect(await result(page)).toBe(3);
});

test("an init script, an exposed function and a route can be disposed of", async ({ page, site, expect }) => {
  const all = [
    await page.addInitScript(() => (window.first = 1)),
    await page.exposeFunction("double", (number) => 2 * number),
    await page.route("**/echo", (route) => route.fulfill({ body: "routed" })),
  ];
  await page.addInitScript(() => (window.second = 2));
  await page.goto(site.empty);
  const look = async (url) => [window.first, window.second, typeof window.double, (await (await fetch(url)).text())[0]];
  expect(await page.evaluate(look, site.echo)).toEqual([1, 2, "function", "r"]);
  for (const each of all) await each.dispose();
  expect(await page.evaluate(() => typeof window.double)).toBe("undefined");
  await page.reload();
  expect(await page.evaluate(look, site.echo)).toEqual([undefined, 2, "undefined", "{"]);
});

test("exposeFunctions lets the page call the functions in an argument", async ({ page, site, expect }) => {
  const exposing = { exposeFunctions: true };
  const loaded = Promise.withResolvers();
  await page.addInitScript(({ tell }) => void tell(location.pathname), { tell: loaded.resolve }, exposing);
  await page.goto(site.blank("a"));
  expect(await loaded.promise).toBe("/empty/a");
  const calls = { add: async (a, b) => a + b, fail: () => Promise.reject(new Error("no")) };
  const use = async ({ add, fail }) => [await add(1, 2), await fail().catch((error) => error.message)];
  expect(await page.evaluate(use, calls, exposing)).toEqual([3, "no"]);
  expect(
    await page.locator("body").evaluate(
      (body, name) => name(body.tagName),
      (tag) => `<${tag}>`,
      exposing,
    ),
  ).toBe("<BODY>");
});
