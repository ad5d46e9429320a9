// Where tab.playwright parts from Playwright on purpose, as docs/playwright.md lists.

import assert from "node:assert/strict";
import { test } from "node:test";
import { usePageSession } from "../support/page-session.js";

const it = usePageSession();

test("fills that run side by side each reach their own field", async () => {
  await it.open("<input>".repeat(10));
  await it.output(
    `const inputs = await page.locator("input").all(); await Promise.all(inputs.map((input, n) => input.fill("v" + n)))`,
  );
  assert.deepEqual(
    await it.value(`Promise.all(inputs.map((input) => input.inputValue()))`),
    [..."0123456789"].map((n) => `v${n}`),
  );
});

test("maps, sets, half surrogates and deep values cross evaluate whole", async () => {
  await it.open("");
  await it.output(`
    let deep = "end";
    for (let level = 0; level < 1000; level++) deep = [deep];
    const sent = { map: new Map([[1, new Set(["a"])]]), half: "\\ud800", deep };
    const back = await page.evaluate((value) => value, sent);`);
  assert.deepEqual(await it.value(`[[...back.map.get(1)], back.half === sent.half, back.deep.flat(Infinity)]`), [
    ["a"],
    true,
    ["end"],
  ]);
});

test("a function given as text is called", async () => {
  await it.open("");
  assert.equal(await it.value(`page.evaluate("(number) => number + 1", 1)`), 2);
});

test("keys are known in any letter case, and by their common short names", async () => {
  await it.open(`<input onkeydown="value += event.key + ' '">`);
  await it.output(`for (const key of ["enter", "ESC", "ctrl+Up"]) await page.locator("input").press(key)`);
  assert.equal(await it.value(`page.locator("input").inputValue()`), "Enter Escape Control ArrowUp ");
});

test("a route handler that throws stops its request", async () => {
  await it.open("");
  const url = it.server.blank(it.server.unique());
  const { text, notices } = await it.js(`
    await page.route("**/empty/*", () => { throw new Error("my mistake") });
    await page.evaluate((url) => fetch(url).then(() => "went", () => "stopped"), "${url}")`);
  assert.deepEqual([text, it.server.hitCount(url)], ["stopped", 0]);
  assert.match(notices + (await it.js("1")).notices, /my mistake/);
});

test("the routes and listeners of a cell that timed out are removed", async () => {
  await it.open("");
  const cell = `page.on("console", () => {}); await page.route("**", (route) => route.abort()); await new Promise(() => {})`;
  assert.match((await it.js(cell, { timeout_ms: 1000 })).text, /timed out/);
  assert.deepEqual(await it.value(`[page.listenerCount("console"), (await page.reload()).status()]`), [0, 200]);
});

for (const [expression, hint] of [
  ["page.request.get('/')", /page\.evaluate/],
  ["page.clock.install()", /addInitScript/],
  ["page.context().tracing.start()", /screenshot/],
  ["page.$x('//a')", /xpath=/],
  ["page.getByRoel('link')", /getByRole/],
  ["page.locator('a').innerTxt()", /innerText/],
]) {
  test(`${expression} names what to use`, async () => {
    await it.open("");
    const failure = await it.failure(expression);
    assert.deepEqual([failure.layer, failure.code], ["script", "no-such-member"]);
    assert.match(failure.hint, hint);
  });
}
