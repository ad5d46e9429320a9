import {
  createTopic,
  during,
  failsWith,
  fetchText,
  frames,
  isRefused,
  remove,
  result,
  shadow,
  SHORT,
  timesOut,
  waitsFor,
} from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

for (const [state, before, after] of [
  ["visible", "<p hidden>x</p>", "<p>x</p>"],
  [undefined, "<p></p>", "<p>x</p>"],
  ["attached", "", "<p hidden></p>"],
  ["hidden", "<p>x</p>", "<p hidden>x</p>"],
  ["detached", "<p hidden></p>", ""],
]) {
  for (const [method, wait] of [
    ["waitFor", (page) => page.locator("p").waitFor({ state })],
    ["waitForSelector", (page) => page.waitForSelector("p", { state })],
  ]) {
    test(`${method} ${state ?? "by default"}`, async ({ page }) => {
      await page.setContent(before);
      await waitsFor(page, wait(page), () => page.evaluate((html) => (document.body.innerHTML = html), after));
    });
  }
}

test("waitForSelector gives a handle, or null for an absence", async ({ page, expect }) => {
  await page.setContent("<p>a</p><p>b</p>");
  expect(await (await page.waitForSelector("p")).textContent()).toBe("a");
  expect(await page.waitForSelector("b", { state: "hidden" })).toBe(null);
  expect(await page.waitForSelector("b", { state: "detached" })).toBe(null);
});

test("waitForSelector refuses an unknown state", ({ page }) =>
  isRefused(page.waitForSelector("p", { state: "shiny" })));

for (const [name, selector, html, change] of [
  ["an attribute", "p.on", `<p id="a">x</p>`, "a.className = 'on'"],
  ["a text node's data", "text=new", `<p id="a">old</p>`, "a.firstChild.data = 'new'"],
  ["a property", "input:checked", `<input id="a" type="checkbox">`, "a.checked = true"],
  ["the focus", "input:focus", `<input id="a">`, "a.focus()"],
  ["a new shadow root", "b", `<p id="a"></p>`, "a.attachShadow({ mode: 'open' }).innerHTML = '<b>x</b>'"],
  ["a shadow root's content", "b", shadow(""), "host.shadowRoot.innerHTML = '<b>x</b>'"],
]) {
  test(`a wait notices a change of ${name}`, async ({ page }) => {
    await page.setContent(html);
    await waitsFor(page, page.locator(selector).waitFor(), () => page.evaluate(change));
  });
}

test("waitForSelector lasts through navigations", async ({ page, site, expect }) => {
  const waiting = page.waitForSelector("p");
  await page.goto(site.empty);
  await page.goto(site.cross.html("<p>found"));
  expect(await (await waiting).textContent()).toBe("found");
});

for (const [name, wait] of [
  ["a function", (page) => page.waitForFunction(() => window.result)],
  ["a string", (page) => page.waitForFunction("window.result")],
  ["an argument", (page) => page.waitForFunction((key) => window[key], "result")],
  ["an interval", (page) => page.waitForFunction(() => window.result, null, { polling: 10 })],
  ["no timeout", (page) => page.waitForFunction(() => window.result, null, { polling: "raf", timeout: 0 })],
]) {
  test(`waitForFunction with ${name} gives a handle`, async ({ page, expect }) => {
    const handle = await waitsFor(page, wait(page), () => page.evaluate("window.result = { a: 1 }"));
    expect(await handle.jsonValue()).toEqual({ a: 1 });
  });
}

test("waitForFunction takes an element handle", async ({ page }) => {
  await page.setContent("<p></p>");
  await waitsFor(
    page,
    page.waitForFunction((element) => !element.isConnected, await page.$("p")),
    () => remove(page, "p"),
  );
});

test("waitForFunction lasts through a navigation", async ({ page, site }) => {
  const waiting = page.waitForFunction(() => window.result);
  await waitsFor(page, waiting, () => page.goto(site.html("<script>window.result = 1</script>")));
});

test("waitForFunction fails with its predicate", ({ page }) =>
  failsWith(
    page.waitForFunction(() => {
      throw new Error("own words");
    }),
    "own words",
  ));

test("waitForFunction stops calling once it is satisfied", async ({ page, expect }) => {
  await page.waitForFunction(() => (window.result = (window.result ?? 0) + 1) === 3);
  await frames(page);
  expect(await result(page)).toBe(3);
});

test("waitForFunction refuses bad polling", async ({ page }) => {
  for (const polling of ["sometimes", -5]) await isRefused(page.waitForFunction("true", null, { polling }));
});

const WAITS = [
  ["waitForFunction", (page, options) => page.waitForFunction("false", null, options)],
  ["waitForSelector", (page, options) => page.waitForSelector("p", options)],
  ["waitForEvent", (page, options) => page.waitForEvent("popup", options)],
  ["waitForRequest", (page, options) => page.waitForRequest("**/never", options)],
  ["waitForResponse", (page, options) => page.waitForResponse("**/never", options)],
  ["waitForNavigation", (page, options) => page.waitForNavigation(options)],
  ["click", (page, options) => page.click("p", options)],
];

for (const [name, wait] of WAITS) {
  test(`${name} times out`, ({ page }) => timesOut(wait(page, SHORT)));
}

test("setDefaultTimeout bounds every wait, and a call's own timeout wins", async ({ page }) => {
  page.setDefaultTimeout(200);
  const patient = page.waitForFunction(() => window.result, null, { timeout: 20_000 });
  await Promise.all(WAITS.map(([, wait]) => timesOut(wait(page))));
  await waitsFor(page, patient, () => page.evaluate("window.result = 1"));
});

test("closing the page ends every wait", async ({ page }) => {
  const refusals = Promise.all(WAITS.map(([, wait]) => isRefused(wait(page))));
  await frames(page);
  await during(refusals, () => page.close());
});

test("waitForTimeout lets the page's time pass", async ({ page, expect }) => {
  const start = await page.evaluate(() => performance.now());
  await page.waitForTimeout(100);
  expect((await page.evaluate(() => performance.now())) - start).toBeGreaterThan(90);
});

for (const method of ["waitForRequest", "waitForResponse"]) {
  for (const [name, pattern] of [
    ["a URL", (site) => site.blank("two")],
    ["a glob", () => "**/two"],
    ["a pattern", () => /two$/],
    ["an async predicate", () => async (message) => message.url().endsWith("two")],
  ]) {
    test(`${method} takes ${name}`, async ({ page, site, expect }) => {
      await page.goto(site.empty);
      const fetchBoth = () => fetchText(page, site.blank("one")).then(() => fetchText(page, site.blank("two")));
      expect((await during(page[method](pattern(site)), fetchBoth)).url()).toBe(site.blank("two"));
    });
  }
}

test("waitForEvent takes a predicate, bare or in options", async ({ page, expect }) => {
  const bare = page.waitForEvent("console", (message) => message.text() === "b");
  const wrapped = page.waitForEvent("console", { predicate: (message) => message.text() === "c" });
  await page.evaluate(() => ["a", "b", "c"].forEach((text) => console.log(text)));
  expect([(await bare).text(), (await wrapped).text()]).toEqual(["b", "c"]);
});

test("waitForEvent fails with its predicate", async ({ page }) => {
  const waiting = page.waitForEvent("console", () => {
    throw new Error("own words");
  });
  await during(failsWith(waiting, "own words"), () => page.evaluate("console.log(1)"));
});
