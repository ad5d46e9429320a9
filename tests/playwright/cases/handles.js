import { createTopic, iframe, isRefused, remove, result, SHORT, timesOut, waitsFor } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

for (const [name, value] of [
  ["an object", { a: [1, new Date(3)] }],
  ["a number", 5],
  ["NaN", NaN],
  ["null", null],
  ["undefined", undefined],
]) {
  test(`a handle to ${name} has a jsonValue and is an argument`, async ({ page, expect }) => {
    const handle = await page.evaluateHandle((value) => value, value);
    expect(await handle.jsonValue()).toEqual(value);
    expect(await page.evaluate(({ deep }) => deep[0], { deep: [handle] })).toEqual(value);
    expect(handle.asElement()).toBe(null);
  });
}

test("a handle keeps identity", async ({ page, expect }) => {
  const handle = await page.evaluateHandle(async () => (window.result = { count: 1 }));
  await handle.evaluate((object, step) => (object.count += step), 2);
  expect(await result(page)).toEqual({ count: 3 });
  expect(await page.evaluate(([a, b]) => a === b && a === window.result, [handle, handle])).toBe(true);
});

test("a handle may hold a function or a symbol", async ({ page, expect }) => {
  const double = await page.evaluateHandle(() => (value) => value * 2);
  const symbol = await double.evaluateHandle(() => Symbol("mark"));
  expect(await double.evaluate((call, symbol) => [call(4), symbol.description], symbol)).toEqual([8, "mark"]);
});

test("getProperty reads present, null and missing properties", async ({ page, expect }) => {
  const handle = await page.evaluateHandle(() => ({ one: 1, none: null }));
  const read = async (name) => (await handle.getProperty(name)).jsonValue();
  expect([await read("one"), await read("none"), await read("missing")]).toEqual([1, null, undefined]);
});

test("getProperties is a map of handles", async ({ page, expect }) => {
  const properties = await (await page.evaluateHandle(() => ({ text: "a", node: document.body }))).getProperties();
  expect([...properties.keys()]).toEqual(["text", "node"]);
  expect(await properties.get("text").jsonValue()).toBe("a");
  expect(await properties.get("node").asElement().innerHTML()).toBe("");
  expect((await (await page.evaluateHandle(() => 5)).getProperties()).size).toBe(0);
});

test("a disposed handle is refused, and may be disposed again", async ({ page }) => {
  const handle = await page.evaluateHandle(() => ({}));
  await handle.dispose();
  await handle.dispose();
  await isRefused(page.evaluate((object) => object, handle));
});

test("a handle dies with its document", async ({ page, site }) => {
  const handle = await page.$("body");
  await page.goto(site.empty);
  await isRefused(handle.evaluate((body) => body.tagName));
  await isRefused(handle.click());
});

test("an object of one frame is refused in another", async ({ page, site }) => {
  await page.goto(site.html(iframe(site.cross.empty)));
  await isRefused(page.evaluate((object) => object, await page.frames()[1].evaluateHandle(() => ({}))));
});

test("an element of a same-origin frame is usable from its parent", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.html("<p>inner</p>"))));
  expect(await page.evaluate((element) => element.textContent, await page.frames()[1].$("p"))).toBe("inner");
  const handle = await page.evaluateHandle(() => window[0].document.body);
  expect(await handle.ownerFrame()).toBe(page.frames()[1]);
});

test("$ gives the first match or null, and $$ all", async ({ page, expect }) => {
  await page.setContent("<p>a</p><p>b</p>");
  expect(await (await page.$("p")).textContent()).toBe("a");
  expect(await Promise.all((await page.$$("p")).map((handle) => handle.innerText()))).toEqual(["a", "b"]);
  expect([await page.$("b"), await page.$$("b")]).toEqual([null, []]);
});

test("an element handle scopes its queries", async ({ page, expect }) => {
  await page.setContent("<p>out</p><div><p>a</p><p>b</p></div>");
  const scope = await page.$("div");
  expect(await scope.$eval("p", (element) => element.textContent)).toBe("a");
  expect(await scope.$$eval("p", (elements) => elements.length)).toBe(2);
  expect((await scope.$$("xpath=./p")).length).toBe(2);
  expect(await scope.$("text=out")).toBe(null);
});

test("a locator gives element handles", async ({ page, expect }) => {
  await page.setContent(`<p id="a"></p><p id="b"></p>`);
  expect((await page.locator("p").elementHandles()).length).toBe(2);
  expect(await (await page.locator("p").last().elementHandle()).getAttribute("id")).toBe("b");
  const next = await page.locator("#a").evaluateHandle((element) => element.nextSibling);
  expect(await next.getAttribute("id")).toBe("b");
  await timesOut(page.locator("b").elementHandle(SHORT));
});

test("an element handle acts", async ({ page, expect }) => {
  await page.setContent(`<input><input type="checkbox"><select><option>a<option>b</select>`);
  const [text, box, select] = await page.$$("input, select");
  await text.fill("ab");
  await text.type("cd");
  await text.press("Backspace");
  await box.check();
  await select.selectOption("b");
  expect([await text.inputValue(), await box.isChecked(), await select.inputValue()]).toEqual(["abc", true, "b"]);
});

test("a handle to a text node is clickable", async ({ page, expect }) => {
  await page.setContent(`<button onclick="window.result = 1">Go</button>`);
  await (await page.evaluateHandle(() => document.querySelector("button").firstChild)).asElement().click();
  expect(await result(page)).toBe(1);
});

test("a detached element reads, and refuses to act", async ({ page, expect }) => {
  await page.setContent("<button>Go</button>");
  const button = await page.$("button");
  await remove(page, "button");
  expect([await button.textContent(), await button.isVisible(), await button.boundingBox()]).toEqual([
    "Go",
    false,
    null,
  ]);
  await isRefused(button.click());
  await isRefused(button.scrollIntoViewIfNeeded());
});

for (const [state, attribute, change] of [
  ["visible", "hidden", "a.hidden = false"],
  ["hidden", "", "a.remove()"],
  ["enabled", "disabled", "a.disabled = false"],
  ["disabled", "", "a.disabled = true"],
  ["editable", "readonly", "a.readOnly = false"],
]) {
  test(`waitForElementState ${state}`, async ({ page }) => {
    await page.setContent(`<input id="a" ${attribute}>`);
    await waitsFor(page, (await page.$("input")).waitForElementState(state), () => page.evaluate(change));
  });
}

test("a handle's waitForSelector looks only inside it", async ({ page, expect }) => {
  await page.setContent(`<p>out</p><div id="a"></div>`);
  const waiting = (await page.$("div")).waitForSelector("p");
  const found = await waitsFor(page, waiting, () => page.evaluate("a.innerHTML = '<p>in</p>'"));
  expect(await found.textContent()).toBe("in");
});

test("contentFrame is null for other elements", async ({ page, expect }) => {
  const body = await page.$("body");
  expect(await body.contentFrame()).toBe(null);
  expect(await body.ownerFrame()).toBe(page.mainFrame());
});
