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

test("a timeout that has run out already is not taken for none", async () => {
  await it.open("<p>Text</p>");
  assert.equal((await it.failure(`page.locator("button").click({ timeout: -20 })`)).name, "TimeoutError");
});

test("a cookie keeps its partition and its path, and a bad state costs no cookie", async () => {
  await it.open(`<script>document.cookie = "part=1; Secure; Partitioned; Path=/app"</script>`);
  await it.output(`await page.evaluate("document.cookie"); const jar = page.context()`);
  const countAt = (path) => it.value(`(await jar.cookies("${it.server.origin}${path}")).length`);
  assert.deepEqual([await countAt("/app"), await countAt("/app/a"), await countAt("/apple")], [1, 1, 0]);
  const before = await it.value("jar.cookies()");
  assert.equal(before[0].partitionKey.topLevelSite, "http://127.0.0.1");
  await it.failure(`jar.setStorageState({ cookies: [{ name: "nowhere", value: "1" }] })`);
  assert.deepEqual(await it.value("jar.cookies()"), before);
  await it.output("await jar.setStorageState({ cookies: await jar.cookies() })");
  assert.deepEqual(await it.value("jar.cookies()"), before);
  await it.output(`await jar.clearCookies({ name: "part" })`);
  assert.deepEqual(await it.value("jar.cookies()"), []);
});

test("keys for a control that takes no focus do not go to the one that has it", async () => {
  await it.open("<input id=chat><input id=code disabled><script>chat.focus()</script>");
  for (const call of ['press("a", { timeout: 1500 })', 'pressSequentially("1234", { timeout: 1500 })']) {
    const { message, outcome } = await it.failure(`page.locator("#code").${call}`);
    assert.deepEqual([/does not take the focus/.test(message), outcome], [true, "not-sent"]);
  }
  await it.output(`await page.locator("body").press("b")`);
  assert.equal(await it.value(`page.inputValue("#chat")`), "b");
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
  ["page.context().tracing.start()", /startHar/],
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

test("waiting for an event of a closed page fails at once", async () => {
  await it.open("");
  await it.output("await tab.close()");
  assert.equal((await it.failure(`page.waitForEvent("popup", { timeout: 0 })`)).code, "tab-closed");
});

test("locator.evaluate gives its element the usual time, and then its function as long as it takes", async () => {
  await it.open("<p>Here</p>");
  const slow = `page.locator("p").evaluate(() => new Promise((done) => setTimeout(done, 1500, "late")), null, { timeout: 1000 })`;
  assert.equal(await it.value(slow), "late");
  assert.match((await it.failure(`page.locator("h1").evaluate(() => 1)`)).message, /Timeout 5000ms exceeded/);
});
