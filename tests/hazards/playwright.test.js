// What `tab.playwright` must get right where Playwright cannot be asked: it fails too, or needs its test runner.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeImage } from "../support/images.js";
import { usePageSession } from "../support/page-session.js";

const it = usePageSession();

test("an unknown option, or value of one, is refused before anything happens", async () => {
  await it.open(`<button onclick="document.title = 'paid'">Pay</button>`);
  for (const [call, expected] of [
    [`page.getByRole("button").click({ trail: true })`, /click has no option "trail"/],
    [`page.click("button", { scroll: "never" })`, /scroll: expected one of/],
    [`page.getByRole("button", { nmae: "Cancel" }).click()`, /getByRole has no option "nmae"/],
    [`page.goto("about:blank", "load")`, /goto takes an object of options/],
    [`page.screenshot({ fullpage: true })`, /has no option "fullpage"/],
    [`expect(page.locator("button")).toBeVisible({ visibile: false })`, /has no option "visibile"/],
    [`page.click("button", { signal: true })`, /expected an AbortSignal/],
  ]) {
    assert.match((await it.failure(`(async () => ${call})()`)).message, expected);
  }
  assert.equal(await it.value("page.title()"), "");
});

test("an aborted action says whether it was sent", async () => {
  await it.open(`<button disabled>Pay</button>`);
  const { name, outcome } = await it.failure(`page.click("button", { signal: AbortSignal.timeout(50) })`);
  assert.deepEqual([name, outcome], ["AbortError", "not-sent"]);
});

test("evaluate works on a page that has replaced eval", async () => {
  await it.open("<title>Stock</title><script>window.eval = () => {}</script>");
  const texts = ["document.title", "const a = 2; a + 1", "const a = 4; a", "(n) => n + 1", "function (n) { return n }"];
  const results = await it.value(`Promise.all(${JSON.stringify(texts)}.map((text) => page.evaluate(text, 5)))`);
  assert.deepEqual(results, ["Stock", 3, 4, 6, 5]);
  assert.equal(await it.value(`page.locator("title").evaluate((title, end) => title.text + end, "!")`), "Stock!");
});

test("a body is the bytes that were sent, and its text is read in its charset", async () => {
  await it.open("");
  for (const [type, bytes, text] of [
    ["text/event-stream", Buffer.from("data: héllo 世界\n\n"), "data: héllo 世界\n\n"],
    ["text/csv; charset=iso-8859-1", Buffer.from("café", "latin1"), "café"],
    ["text/plain; charset=shift_jis", Buffer.from([0x93, 0xfa, 0x96, 0x7b]), "日本"],
    ["text/plain; charset=utf-16le", Buffer.from("\ufeffé1", "utf16le"), "é1"],
    ["text/csv; charset=utf-8", Buffer.from("\ufeffa,é"), "\ufeffa,é"],
  ]) {
    const url = JSON.stringify(it.server.reply({ type, base64: bytes.toString("base64") }));
    await it.output(`var [response] = await Promise.all([
      page.waitForResponse(${url}),
      page.evaluate((url) => fetch(url).then((it) => it.arrayBuffer()).then(() => {}), ${url}),
    ])`);
    const read = await it.value(`[(await response.body()).toString("hex"), await response.text()]`);
    assert.deepEqual(read, [bytes.toString("hex"), text], type);
  }
});

test("a blob's bytes are in a request that no route has held", async () => {
  await it.open("");
  await it.output(`var [request] = await Promise.all([
    page.waitForRequest("**/echo"),
    page.evaluate(() => fetch("/echo", { method: "POST", body: new Blob(["hello"]) }).then(() => {})),
  ])`);
  assert.equal(await it.value("request.postData()"), "hello");
});

test("screenshots go on through reloads", async () => {
  await it.open("<p>Text");
  await it.output(
    `for (let round = 0; round < 4; round++) await Promise.all([page.reload(), page.screenshot({ fullPage: round % 2 })])`,
  );
  assert.ok((await it.value("(await page.screenshot()).length")) > 0);
});

test("a template takes block scalars, and a snapshot is a template for itself", async () => {
  await it.open(`<h1>Tea \\ "cups"</h1><a href="/login?next=/">Log in</a><p>/a+b/</p>`);
  const template = `- |\n  heading "Tea \\\\ \\"cups\\"" [\n    level = 1 ]`;
  await it.output(`await expect(page).toMatchAriaSnapshot(${JSON.stringify(template)})`);
  await it.output(`await expect(page).toMatchAriaSnapshot(await page.ariaSnapshot())`);
});

test("toHaveScreenshot writes a missing file, and then shows what differs from it", async () => {
  await it.open(
    `<div style="width: 40px; height: 30px; background: white"><p style="width: 4px; height: 5px; margin: 0">`,
  );
  await it.output(`var file = nodeRepl.tmpDir + "/shots/box.png", box = page.locator("div")`);
  assert.match((await it.failure("expect(box).toHaveScreenshot(file)")).message, /has been written/);
  await it.output("await expect(box).toHaveScreenshot(file)");
  await it.output(`await page.locator("p").evaluate((mark) => { mark.style.background = "black" })`);
  const { message } = await it.failure("expect(box).toHaveScreenshot(file, { timeout: 1 })");
  assert.match(message, /20 of 1200 pixels differ.*box-actual\.png and .*box-diff\.png/);
  const diff = await it.value(
    `(await import("node:fs")).readFileSync(file.replace(".png", "-diff.png")).toString("hex")`,
  );
  assert.equal(describeImage(Buffer.from(diff, "hex")), "png 40x30");
  await it.output(`await expect(box).not.toHaveScreenshot(file);
    await expect(box).toHaveScreenshot(file, { maxDiffPixels: 20 });
    await expect(box).toHaveScreenshot(file, { style: "p { display: none }" })`);
  assert.match(
    (await it.failure("expect(page).toHaveScreenshot(file, { timeout: 1 })")).message,
    /1280×720, not 40×30/,
  );
});

test("an uninstalled clock lets the page's timers go on", async () => {
  await it.open("");
  await it.output(`await page.clock.install({ time: 0 });
    await page.clock.pauseAt(86_400_000);
    await page.evaluate(() => void (window.fired = new Promise((resolve) => setTimeout(resolve, 10))));
    await page.clock.uninstall()`);
  assert.ok(await it.value("page.evaluate(() => fired.then(() => Date.now() > 1e12))"));
  assert.match(await it.value("page.reload().then(() => page.evaluate('`${setTimeout}`'))"), /native code/);
});

test("requestGC collects, and a pick can be cancelled", async () => {
  await it.open("<script>window.weak = new WeakRef({})</script>");
  assert.equal(await it.value("page.requestGC().then(() => page.evaluate(() => !weak.deref()))"), true);
  assert.match((await it.failure("Promise.all([page.pickLocator(), page.cancelPickLocator()])")).message, /cancelled/);
});

test("what a route sends while a dialog is open arrives afterwards", async () => {
  await it.open("<p>");
  await it.output(`const routed = Promise.withResolvers();
    await page.routeWebSocket("**", routed.resolve);
    await page.evaluate(() => void (new WebSocket("/socket").onmessage = ({ data }) => document.body.append(data)));
    const route = await routed.promise;
    const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.evaluate("void setTimeout(alert)")]);
    route.send("late");
    await route.close();
    await dialog.dismiss();
    await expect(page.locator("body")).toHaveText("late")`);
});

test("a tab that is let go of gets its time and its server back", async () => {
  await it.open(`<script>
    function connect() {
      const socket = new WebSocket("/socket");
      socket.onclose = connect;
      socket.onmessage = () => setTimeout(() => fetch("/empty/freed-" + (Date.now() > 1e12)), 10);
    }
  </script>`);
  await it.output(`await page.clock.install({ time: 0 });
    await page.clock.pauseAt(86_400_000);
    await new Promise((routed) => page.routeWebSocket("**", routed).then(() => page.evaluate("connect()")));
    await browser.tabs.finalize({ keep: [{ tab, status: "deliverable" }] });
    await page.clock.uninstall()`);
  await it.server.whenRequested("/empty/freed-true");
});
