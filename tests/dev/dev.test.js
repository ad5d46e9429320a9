// `tab.dev` and `tab.emulate`.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { usePageSession } from "../support/page-session.js";
import { buildShop, serveShop } from "./shop.js";

const it = usePageSession();
const production = await buildShop({ sourcemap: "linked", minify: true });
const click = (name) => `await page.getByRole("button", { name: "${name}" }).click();`;
const report = (before = "") => it.output(`${before} await tab.dev.report()`);
const logs = (query) => it.value(`tab.dev.logs(${JSON.stringify({ sinceNavigation: true, ...query })})`);
const go = (url) =>
  it.output(
    `globalThis.tab ??= await browser.tabs.new(); globalThis.page = tab.playwright; await tab.goto(${JSON.stringify(url)})`,
  );
const show = (html) => go(it.server.html(`<!doctype html>${html}`));

for (const [name, options, serving] of [
  ["a linked map of minified code", { sourcemap: "linked", minify: true }],
  ["a map that nothing links to", { sourcemap: "external", minify: true }],
  ["an inline map", { sourcemap: "inline" }],
  ["a map that a header names", { sourcemap: "external" }, { headers: (sourcemap) => ({ sourcemap }) }],
]) {
  test(`an error has its author's line, with ${name}`, async () => {
    await go(serveShop(it.server, await buildShop(options), serving));
    const { notices } = await it.js(click("total"));
    assert.match(notices, /threw "TypeError: .*"\. At "src\/pricing\.ts:5:21": "return item\.price\.amount;"\.$/);
    const [{ message, source }] = await logs({ filter: "Uncaught" });
    assert.equal(source, "src/pricing.ts:5:21");
    const [, first, second, folded] = message.split("\n");
    assert.equal(first, "    at total (src/pricing.ts:5:21) | return item.price.amount;");
    assert.match(second, /^ {4}at src\/main\.ts:4:31 \| on\("total"/);
    assert.equal(folded, "    … 1 library frame");
    assert.match(await it.output("(await page.pageErrors())[0].stack"), /at total \(src\/pricing\.ts:5:21\)\n/);
  });
}

test("a position whose map is missing or broken says that it is of the built code", async () => {
  for (const [link, reason] of [
    ["/absent.map", "did not load"],
    [it.server.text("{"), "is not valid"],
  ]) {
    await go(serveShop(it.server, production, { link }));
    assert.match(
      await report(click("total")),
      new RegExp(`\\.js:1:\\d+\\) \\[line of the built code: its source map ${reason}\\]`),
    );
  }
});

test("a notice has the line of a page that the cell has left", async () => {
  await go(serveShop(it.server, production));
  assert.match(
    (await it.js(`${click("total")} await tab.goto("${it.server.empty}")`)).notices,
    /At "src\/pricing\.ts:5:21"/,
  );
});

test("a failed request is quoted in its notice, and can be opened with its credentials masked", async () => {
  await go(serveShop(it.server, production));
  const { notices } = await it.js(`const answered = page.waitForResponse(/pay/); ${click("pay")} await answered;`);
  assert.match(notices, /failed with status 422: "{\\"error\\":\\"out of stock\\"}"\. At "src\/main\.ts:7:9"/);
  const [{ id }] = await it.value(`tab.dev.network({ failed: true, sinceNavigation: true })`);
  const request = await it.value(`tab.dev.request(${id})`);
  assert.deepEqual(
    [request.url, request.requestBody, request.responseBody, request.size.body],
    [it.server.url("/pay?token=***"), '{"item":7,"password":"***"}', '{"error":"out of stock"}', 24],
  );
  assert.deepEqual([request.requestHeaders.authorization, request.responseHeaders["set-cookie"]], ["***", "***"]);
  assert.match(request.initiator, /^at src\/main\.ts:7:9 \| await fetch/);
  assert.equal(typeof request.timing.wait, "number");
  const cut = await it.value(`tab.dev.request(${id}, { maxLength: 8 })`);
  assert.deepEqual([cut.responseBody, cut.notes.length], ['{"error"…', 2]);
  assert.equal((await it.failure("tab.dev.request(1e6)")).code, "not-kept");
});

test("the answer to a write outlasts its page, and a form's password is masked", async () => {
  await show("");
  await it.output(`const finished = page.waitForEvent("requestfinished");
    await page.evaluate((url) => fetch(url, { method: "POST", body: new URLSearchParams("password=word&a=1") }).then((it) => it.text()),
      "${it.server.text("Order 7")}");
    await finished;`);
  await go(it.server.cross.empty);
  const request = await it.value(`tab.dev.request((await tab.dev.network({ types: ["fetch"] })).at(-1).id)`);
  assert.deepEqual(
    [request.requestBody, request.responseBody, request.earlierPage],
    ["password=***&a=1", "Order 7", true],
  );
});

test("a blocked request says why", async () => {
  const [other, forbidden] = [it.server.cross.text("a"), it.server.on("b.localhost").empty];
  await show(`<meta http-equiv="content-security-policy" content="connect-src ${it.server.cross.origin}">`);
  const { notices } = await it.js(`const failed = page.waitForEvent("requestfailed");
    await page.evaluate((urls) => Promise.allSettled(urls.map((url) => fetch(url))), ["${forbidden}", "${other}"]); await failed;`);
  assert.match(notices, /blocked by CORS: the answer has no Access-Control-Allow-Origin header/);
  assert.match(notices, /b\.localhost.* was blocked by the page's Content Security Policy/);
  assert.match(await report(), /^2 problems:\n.*violates .*connect-src.*\n.*blocked by CORS.*\nVitals/);
});

test("a HAR of past requests replays without the server, and has no cookies", async () => {
  const url = serveShop(it.server, production);
  await it.output(
    `await page.context().addCookies([{ name: "login", value: "private-cookie", url: "${it.server.origin}" }])`,
  );
  await go(url);
  const text = await readFile(await it.output(`await tab.dev.har("shop.har")`), "utf8");
  assert.doesNotMatch(text, /private-cookie/);
  assert.match(
    await readFile(await it.output(`await tab.dev.har("whole.har", { credentials: true })`), "utf8"),
    /private-cookie/,
  );
  const before = it.server.hitCount(url);
  await it.output(`await page.routeFromHAR("shop.har"); await tab.reload();`);
  assert.deepEqual([await it.value(`page.getByRole("button").count()`), it.server.hitCount(url)], [5, before]);
  await it.output("await page.unrouteAll()");
});

test("logs read as in DevTools", async () => {
  await show("<script>console.log('before')</script>");
  await show(`<script>
    const cart = { total: 1, items: [{ tags: new Set(["new"]), byId: new Map([[1, { a: null }]]) }], get trap() { alert() } };
    console.log("%s has %d%c", "Ann", 2.5, "color: red", new Proxy({ a: { b: 1 } }, {}), cart);
    cart.total = 2;
    for (const n of [1, 1, 1, 2]) console.warn({ deep: { n } });
    const request = new XMLHttpRequest();
    request.open("GET", "/echo", false);
  </script>`);
  const [issue, ...entries] = await logs();
  assert.match(issue.message, /^Deprecation issue: .*synchronous/);
  assert.deepEqual(
    entries.map(({ message, count }) => [message, count]),
    [
      [
        'Ann has 2 {a: {b: 1}} {total: 1, items: [{tags: Set(1) {"new"}, byId: Map(1) {1 => {a: null}}}], trap: (…)}',
        undefined,
      ],
      ["{deep: {n: 1}}", 3],
      ["{deep: {n: 2}}", undefined],
    ],
  );
  assert.match(entries[1].stack, /page\.html:5:\d+ \| for \(const n/);
  assert.equal((await logs({ filter: "before", sinceNavigation: false }))[0].earlierPage, true);
});

test("logs are read while a dialog blocks the page, and a page's debugger statement does not stop it", async () => {
  await show("<script>console.log({ a: { b: 1 } }); setInterval(() => { debugger }, 0)</script>");
  assert.equal((await logs())[0].message, "{a: {b: 1}}");
  await it.output(`await Promise.all([page.waitForEvent("dialog"), page.evaluate(() => void setTimeout(alert))])`);
  assert.equal((await logs())[0].message, "{a: Object}");
  await it.output("await (await tab.getJsDialog()).dismiss()");
});

test("a report names each fault's line once, in place of its notices", async () => {
  await go(serveShop(it.server, production));
  await it.output(`await page.addStyleTag({ url: "${it.server.style("a { color: red }\n.wide {\n  min-width: 1500px;\n}")}" });
    await page.evaluate(() => (document.body.appendChild(document.createElement("hr")).className = "wide"))`);
  const { text, notices } = await it.js(
    `${["total", "total", "wrap", "pay", "show"].map(click).join("")} await tab.dev.report()`,
  );
  assert.match(text, /\n- \(2×\) Uncaught TypeError: .*\n {2}at total \(src\/pricing\.ts:5:21\) \| return/);
  assert.doesNotMatch(text, /\n- .*No total/);
  assert.match(
    text,
    /POST \/pay\?token=\*\*\* failed with status 422: {"error":"out of stock"} \(it sent text\/plain {"item":7,"password":"\*\*\*"}\)\n {2}at src\/main\.ts:7:9/,
  );
  assert.match(text, /Broken image: <img> \/pictures\/lamp\.png \(status 404\)\n {2}see src\/main\.ts:17:/);
  assert.match(text, /Sideways overflow: .*<hr\.wide> with \.wide { min-width: 1500px }\n {2}see .*:3:3 \| min-width/);
  assert.equal(notices, "");
});

test("a report has the code around its lines, and sources are read and searched, unloaded modules too", async () => {
  await go(serveShop(it.server, production));
  assert.match(await report(click("total")), /\nsrc\/pricing\.ts:\n1 interface Item[^]*\n5 {3}return item/);
  const source = (...query) => it.output(`await tab.dev.source(...${JSON.stringify(query)})`);
  assert.match(await source(), /\nsrc\/main\.ts\nsrc\/pricing\.ts$/);
  assert.match(await source("pricing.ts:5:21"), /^src\/pricing\.ts:\n1 interface[^]*\n11 }$/);
  assert.match(await source("Math.sqrt"), /^src\/pricing\.ts:\n7 export[^]*\n9 .*Math\.sqrt/);
  assert.match((await it.failure(`tab.dev.source("main.ts", 99)`)).message, /has 17 lines/);
  it.server.routes["/later.js"] = { type: "text/javascript", body: "export const rate = 19;" };
  await show(`<script src="${it.server.script('window.later = () => import("/later.js")')}"></script>`);
  assert.match(await source("rate ="), /later\.js:\n1 export const rate = 19;$/);
});

test("an element that does not come while a request is open says so", async () => {
  await show(`<script>fetch("${it.server.text("", { hold: it.server.unique() })}")</script>`);
  const { notices } = await it.js(`await page.getByText("Absent").click({ timeout: 200 })`);
  assert.match(notices, /was still loading: GET /);
});

test("errors outlast a flood of logs, and two that one helper throws are told apart", async () => {
  await show(`<script>function must(why) { throw new Error(why) }</script><script>must("no cart")</script>
    <script>must("no address")</script><script>for (let n = 0; n < 1100; n++) console.log(n)</script>`);
  assert.match(await report(), /^2 problems:\n- Uncaught Error: no cart[^]*\n- Uncaught Error: no address/);
});

test("ending an emulated network leaves the context offline", async () => {
  await it.output(
    `await page.context().setOffline(true); await tab.emulate({ network: "offline" }); await tab.emulate(null)`,
  );
  assert.equal(await it.value("page.evaluate(() => navigator.onLine)"), false);
  await it.output("await page.context().setOffline(false)");
});

test("a healthy page's report is one line, and a noisy page's is under 1,000 tokens", async () => {
  await show(
    `<h1>Fine</h1><img src="${it.server.reply({ type: "image/svg+xml", body: '<svg xmlns="http://www.w3.org/2000/svg"/>' })}">`,
  );
  assert.match(await report(), /^No problems found\. .*TTFB \d+ ms$/);
  for (const noise of [
    "crypto.getRandomValues(new Uint8Array(300)).toBase64()",
    "String.fromCodePoint(0x4e00 + n, 0x1f300 + n).repeat(99)",
  ]) {
    await show(`<script>for (let n = 0; n < 200; n++) console.error(${noise})</script>`);
    const text = await report();
    assert.match(text, /^200 problems:[^]*… \d+ more/);
    assert.ok(countTokens(text) < 1000, String(countTokens(text)));
  }
});

test("a profile and the vitals blame a slow click on its function", async () => {
  await go(serveShop(it.server, production));
  const profile = await it.value(`tab.dev.profile(async () => { ${click("sum")} })`);
  assert.match(profile.longTasks[0].mostly, /^slowSum \(src\/pricing\.ts:7:/);
  assert.match(profile.code, /^src\/pricing\.ts:\n7 export function slowSum[^]*\nsrc\/main\.ts:\n16 on/);
  assert.match(profile.hottestFunctions[0].hottestLine, /^src\/pricing\.ts:9:/);
  assert.ok(
    JSON.parse(await readFile(profile.trace, "utf8")).traceEvents.some(
      ({ name }) => name === "TracingStartedInBrowser",
    ),
  );
  const { inp } = await it.value("tab.dev.vitals()");
  assert.deepEqual([inp.value >= 296, inp.element], [true, "<button>sum</button>"]);
  assert.match(inp.script, /node_modules\/events\/index\.ts:4:/);
  assert.equal((await it.failure(`tab.dev.profile(() => { throw new Error("mine") })`)).message, "mine");
  const { blockingRequests } = await it.value(`tab.dev.profile(() => tab.reload())`);
  assert.match(blockingRequests[0].url, /^\/assets\//);
});

test("a profile that its cell leaves running is ended", async () => {
  await show("");
  assert.ok((await it.js("await tab.dev.profile(() => new Promise(() => {}))", { timeout_ms: 300 })).isError);
  assert.deepEqual((await it.value("tab.dev.profile(() => {})")).heaviestRequests, []);
});

test("an error in a worker or in another site's frame has its line", async () => {
  const thrower = (site, name) => site.script(`\nthrow new Error("${name}");`, { name: `${name}.js` });
  const frame = it.server.cross.html(`<script src="${thrower(it.server.cross, "frame")}"></script>`);
  await show(`<iframe src="${frame}"></iframe>`);
  await it.output(`await page.evaluate((url) => new Promise((done) => ((window.kept = new Worker(url)).onerror = () => done())),
    "${thrower(it.server, "worker")}")`);
  const text = await report();
  for (const name of ["frame", "worker"]) assert.match(text, new RegExp(`${name}\\.js:2:\\d+ \\| throw new Error`));
});

test("conditions are changed one at a time, refused whole if one is wrong, and ended", async () => {
  await show(`<meta name="viewport" content="width=device-width">`);
  const seen = () =>
    it.value(`page.evaluate(() => [innerWidth, devicePixelRatio, navigator.maxTouchPoints, /Android/.test(navigator.userAgent),
      navigator.language, (1.5).toLocaleString(), new Date(0).getHours(), navigator.onLine])`);
  const usual = await seen();
  await it.output(`await tab.emulate({ device: "Pixel 7", locale: "de-DE" })`);
  assert.deepEqual(
    Object.keys(await it.value(`tab.emulate({ timezone: "Asia/Tokyo", network: "offline", cpu: 2 })`)).length,
    5,
  );
  for (const wrong of [
    "{ cpu: 0 }",
    "{ device: 'Pixle' }",
    "{ network: '6G' }",
    "{ timezone: 'Mars' }",
    "{ device: { cpu: 1 } }",
    "{ zone: 1 }",
  ]) {
    assert.equal((await it.failure(`tab.emulate(${wrong})`)).layer, "script", wrong);
  }
  assert.deepEqual(await seen(), [412, 2.625, 1, true, "de-DE", "1,5", 9, false]);
  assert.equal((await it.value("page.viewportSize()")).width, 412);
  await it.output("await tab.emulate({ network: { latency: 200 }, cpu: null }); await tab.reload()");
  assert.ok((await it.value("page.evaluate(() => performance.getEntriesByType('navigation')[0].responseEnd)")) >= 200);
  assert.deepEqual(await it.value("tab.emulate(null)"), {});
  assert.deepEqual(await seen(), usual);
});
