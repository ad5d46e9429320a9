import { createTopic, failsWith, focusedId, ids } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const LIST = `<ul id="list"><li id="a">Apple <button id="buy">Buy</button></li>
  <li id="b">Banana <b id="tag">sold</b></li>
  <li id="c" hidden>Cherry <b id="low">low</b></li></ul><button id="out" title="Buy">Buy</button>`;

for (const [name, locate, expected] of [
  ["first", (page) => page.locator("li").first(), "a"],
  ["last", (page) => page.locator("li").last(), "c"],
  ["nth", (page) => page.locator("li").nth(1), "b"],
  ["nth from the end", (page) => page.locator("li").nth(-2), "b"],
  ["nth past the end", (page) => page.locator("li").nth(3), ""],
  ["nth counts over all parents", (page) => page.locator("li").locator("b").nth(1), "low"],
  ["a chain lists each match once", (page) => page.locator("ul, li").locator("b"), "tag low"],
  ["getBy* is scoped", (page) => page.locator("ul").getByRole("button"), "buy"],
  ["a locator as a step", (page) => page.locator("li").locator(page.getByText("Buy")), "buy"],
  ["hasText", (page) => page.locator("li", { hasText: "banana SOLD" }), "b"],
  ["hasText with a pattern", (page) => page.locator("li").filter({ hasText: /^[AC]/ }), "a c"],
  ["hasNotText", (page) => page.locator("li").filter({ hasNotText: "apple" }), "b c"],
  ["has", (page) => page.locator("li", { has: page.getByRole("button") }), "a"],
  ["has starts at the element", (page) => page.locator("li").filter({ has: page.locator("ul b") }), ""],
  ["has with XPath", (page) => page.locator("li").filter({ has: page.locator("//b") }), "b c"],
  ["nested has", (page) => page.locator("ul", { has: page.locator("li", { has: page.locator("b") }) }), "list"],
  ["hasNot", (page) => page.locator("li").filter({ hasNot: page.locator("b") }), "a"],
  ["filters add up", (page) => page.locator("li").filter({ has: page.locator("b"), hasNotText: "low" }), "b"],
  ["visible: true", (page) => page.locator("li").filter({ visible: true }), "a b"],
  ["visible: false", (page) => page.locator("li").filter({ visible: false }), "c"],
  ["and", (page) => page.getByRole("button").and(page.getByTitle("Buy")), "out"],
  [
    "or is in document order",
    (page) => page.locator("#out").or(page.locator("b")).or(page.locator("#tag")),
    "tag low out",
  ],
  [
    "or as a step stays scoped",
    (page) => page.locator("ul").locator(page.locator("button").or(page.locator("#tag"))),
    "buy tag",
  ],
  ["a step after or", (page) => page.locator("#b").or(page.locator("#c")).locator("b"), "tag low"],
  ["describe changes no match", (page) => page.locator("#b").describe("Row").locator("b"), "tag"],
]) {
  test(name, async ({ page, expect }) => {
    await page.setContent(LIST);
    expect(await ids(locate(page))).toBe(expected);
  });
}

test("all gives a locator for each match, and count does not wait", async ({ page, expect }) => {
  await page.setContent(LIST);
  const rows = await page.locator("li").all();
  expect(await Promise.all(rows.map(ids))).toEqual(["a", "b", "c"]);
  expect([await page.locator("i").count(), await page.locator("i").all()]).toEqual([0, []]);
});

test("a locator is looked up again at each use", async ({ page, site, expect }) => {
  const first = page.locator("li").first();
  await page.setContent(LIST);
  expect(await ids(first)).toBe("a");
  await page.goto(site.html(`<li id="z">`));
  expect(await ids(first)).toBe("z");
  expect(first.page()).toBe(page);
});

test("a locator prints as the code that makes it", ({ page, expect }) => {
  const locator = page.getByRole("button", { name: "Buy" }).filter({ hasText: /x/ }).locator("b").first();
  expect(String(locator)).toBe("getByRole('button', { name: 'Buy' }).filter({ hasText: /x/ }).locator('b').first()");
});

for (const [name, act] of [
  ...["click", "hover", "focus", "check", "textContent", "isVisible", "boundingBox", "waitFor", "elementHandle"].map(
    (method) => [method, (page) => page.locator("input")[method]()],
  ),
  ["fill", (page) => page.locator("input").fill("x")],
  ["evaluate", (page) => page.locator("input").evaluate((input) => input.id)],
  ["or", (page) => page.locator("#a").or(page.locator("#b")).click()],
  ["page.click with strict", (page) => page.click("input", { strict: true })],
  ["$ with strict", (page) => page.$("input", { strict: true })],
  ["waitForSelector with strict", (page) => page.waitForSelector("input", { strict: true })],
]) {
  test(`${name} is strict, hidden matches included`, async ({ page }) => {
    await page.setContent(`<input id="a"><input id="b" hidden>`);
    await failsWith(act(page), "strict mode violation");
  });
}

test("the page's shorthands act on the first match", async ({ page, expect }) => {
  await page.setContent(`<input id="a"><input id="b">`);
  await page.click("input");
  expect(await focusedId(page)).toBe("a");
});
