// Pages that stop answering: behind a dialog, in a loop, or crashed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { usePageSession } from "../support/page-session.js";

// With a small heap, a page crashes quickly.
const it = usePageSession({ launcher: 'set -- "$@" --js-flags=--max-old-space-size=64' });

for (const [type, answer, expected] of [
  ["alert", "dismiss()", [null]],
  ["confirm", "accept()", [true]],
  ["confirm", "dismiss()", [false]],
  ["prompt", 'accept("typed")', ["typed"]],
]) {
  for (const framed of [false, true]) {
    test(`a click that opens ${type}${framed ? " from another site's frame" : ""} returns, for ${answer}`, async () => {
      const html = `<script>var answers = []</script><button onclick="answers.push(${type}('Sure?'))">Go</button>`;
      await it.open(framed ? `<iframe src="${it.server.cross.html(html)}"></iframe>` : html);
      const click = await it.js(`const frame = page.frames().at(-1); await frame.getByRole("button").click()`);
      assert.equal(click.isError, false, click.text);
      assert.match(click.notices, new RegExp(`${type} dialog "Sure\\?"`));

      const blocked = await it.failure(`frame.getByRole("button").click()`);
      assert.deepEqual([blocked.layer, blocked.code, blocked.outcome], ["page", "dialog-open", "not-sent"]);

      await it.output(`await (await tab.getJsDialog()).${answer}`);
      assert.deepEqual(await it.value(`frame.evaluate(() => answers)`), expected);
    });
  }
}

const GUARDED = `<script>onbeforeunload = (event) => event.preventDefault()</script><a href="/empty/next">Leave</a><p>Text</p>`;

for (const [answer, ending] of [
  ["accept", "/empty/next"],
  ["dismiss", "/page.html"],
]) {
  test(`a link out of a page that guards its leaving waits for ${answer}()`, async () => {
    await it.open(GUARDED);
    assert.match((await it.js(`await page.getByRole("link").click()`)).notices, /beforeunload dialog/);
    await it.output(`await (await tab.getJsDialog()).${answer}(); await page.waitForURL("**${ending}")`);
    assert.ok((await it.value(`page.evaluate(() => location.href)`)).endsWith(ending));
  });
}

test("a link out of another site's frame that guards its leaving asks once", async () => {
  const counting = `<script>var asked = 0; addEventListener("beforeunload", () => void asked++)</script>`;
  await it.open(`<iframe src="${it.server.cross.html(counting + GUARDED)}"></iframe>`);
  const { notices } = await it.js(`const frame = page.frames()[1]; await frame.getByRole("link").click()`);
  // The browser may ask only after the click has been handled, and the next reply then tells.
  const answer = await it.js(`await expect.poll(() => tab.getJsDialog()).toBeDefined()`);
  assert.match(notices + answer.notices, /beforeunload dialog/);
  await it.output(`await (await tab.getJsDialog()).dismiss()`);
  assert.equal(await it.value("frame.evaluate(() => asked)"), 1);
});

test("goto leaves a page that guards its leaving, and one that shows a dialog", async () => {
  await it.open(`${GUARDED}<button onclick="alert(1)">Go</button>`);
  await it.output(`await page.getByRole("button").click(); await tab.goto("${it.server.empty}")`);
  assert.equal(await it.value("tab.url()"), it.server.empty);
});

test("typing that a dialog cuts short fails, with an unknown outcome", async () => {
  await it.open(`<input oninput="if (value.length === 2) alert('Stop')">`);
  const { code, outcome } = await it.failure(`page.locator("input").pressSequentially("abcd")`);
  assert.deepEqual([code, outcome], ["dialog-open", "unknown"]);
  await it.output(`await (await tab.getJsDialog()).dismiss()`);
  assert.equal(await it.value(`page.locator("input").inputValue()`), "ab");
});

test("a click that posts and then blocks the page is unknown, and is not repeated", async () => {
  const [key, { server }] = [it.server.unique(), it];
  const post = server.reply({ hold: key });
  await it.open(
    `<button onclick="const x = new XMLHttpRequest(); x.open('POST', '${post}', false); x.send()">Pay</button>`,
  );
  const { name, outcome } = await it.failure(`page.getByRole("button").click({ timeout: 2000 })`);
  assert.deepEqual([name, outcome], ["TimeoutError", "unknown"]);
  server.releaseNow(key);
  await it.output(`await page.evaluate(() => new Promise(requestAnimationFrame))`);
  assert.equal(server.hitCount(post), 1);
});

async function hang() {
  await it.open(`<title>Stuck</title><button>Go</button>`);
  const begun = it.server.blank(it.server.unique());
  await it.output(`await page.evaluate((url) => void setTimeout(() => {
    const request = new XMLHttpRequest(); request.open("GET", url, false); request.send(); for (;;);
  }), "${begun}")`);
  await it.server.whenRequested(begun);
}

test("a page in an endless loop is a tab error, which other tabs never notice", async () => {
  await hang();
  const { layer, code, outcome } = await it.failure(`page.getByRole("button").click({ timeout: 200 })`);
  assert.deepEqual([layer, code, outcome], ["tab", "tab-hung", "not-sent"]);
  assert.match((await it.js(`await page.evaluate(() => 1)`, { timeout_ms: 2000 })).text, /^\[tab\] .*not responding/);
  await it.output(
    `const other = await browser.tabs.new(); await other.goto("${it.server.cross.html("<title>Fine</title>")}")`,
  );
  assert.equal(await it.value("other.title()"), "Fine");
});

for (const [call, check, expected, notice] of [
  ["page.reload({ timeout: 4000 })", "tab.title()", "Stuck", /still running after 3.2 s, and was terminated/],
  ["page.goto(page.url() + '?away', { timeout: 4000 })", "page.evaluate(() => location.search)", "?away", /terminated/],
  ["tab.close()", "browser.tabs.list()", [], /^/],
]) {
  test(`${call} works on a page in an endless loop, and says what it cut short`, async () => {
    await hang();
    const { isError, text, notices } = await it.js(`await ${call}`);
    assert.equal(isError, false, text);
    assert.match(notices, notice);
    assert.deepEqual(await it.value(check), expected);
  });
}

for (const where of ["page", "frame"]) {
  test(`goto waits for a save that keeps the ${where} busy`, async () => {
    const [begun, saved] = [it.server.unique(), it.server.unique()].map((name) => `/empty/${name}`);
    const html = `<script>function save() {
      const get = (url) => { const request = new XMLHttpRequest(); request.open("GET", url, false); request.send(); };
      get("${begun}");
      for (const end = Date.now() + 1500; Date.now() < end; );
      get("${saved}");
    }</script>`;
    await it.open(where === "page" ? html : `<iframe src="${it.server.cross.html(html)}"></iframe>`);
    await it.output(`await page.frames().at(-1).evaluate("void setTimeout(save)")`);
    await it.server.whenRequested(begun);
    const { notices } = await it.js(`await tab.goto("${it.server.on("a.localhost").empty}")`);
    assert.deepEqual([it.server.hitCount(saved), notices], [1, ""]);
  });
}

test("a fill that timed out on a busy page is not made once the page is free", async () => {
  const key = it.server.unique();
  const held = it.server.reply({ hold: key });
  await it.open(`<input type="date">`);
  await it.output(`await page.locator("input").count(); await page.evaluate((url) => void setTimeout(() => {
    const request = new XMLHttpRequest(); request.open("GET", url, false); request.send();
  }), "${held}")`);
  await it.server.whenRequested(held);
  const { outcome } = await it.failure(`page.locator("input").fill("2027-01-02", { timeout: 200 })`);
  it.server.releaseNow(key);
  const value = await it.value(`page.locator("input").inputValue()`);
  assert.ok(outcome === "unknown" || value === "", `it was ${outcome}, yet the field holds "${value}"`);
});

test("a crashed page is a tab error, and reloads", async () => {
  await it.open(`<title>Fragile</title>`);
  const crash = await it.failure(`page.evaluate(() => { for (const all = []; ; ) all.push([...Array(1e4).keys()]) })`);
  assert.deepEqual([crash.layer, crash.code], ["tab", "tab-crashed"]);
  await it.output(`await tab.reload()`);
  assert.equal(await it.value("tab.title()"), "Fragile");
});

test("a frame that crashes by itself is a tab error at once, and its page works on", async () => {
  await it.open(`<button>Outer</button><iframe src="${it.server.cross.html("<p>Inner")}"></iframe>`);
  const inner = `page.frameLocator("iframe").locator("p")`;
  const during = await it.failure(
    `${inner}.evaluate(() => { for (const all = []; ; ) all.push([...Array(1e4).keys()]) })`,
  );
  const afterwards = await it.failure(`${inner}.click()`);
  assert.deepEqual([during.code, during.outcome], ["tab-crashed", "unknown"]);
  assert.deepEqual([afterwards.code, afterwards.outcome], ["tab-crashed", "not-sent"]);
  assert.match(await it.value("tab.snapshot()"), /Outer[^]*not shown: crashed/);
  await it.output(`await page.getByText("Outer").click(); await tab.reload()`);
  assert.equal(await it.value(`${inner}.textContent()`), "Inner");
});
