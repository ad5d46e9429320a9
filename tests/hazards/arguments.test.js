// Arguments that could be taken for something else, and settings that could be lost on the way.

import assert from "node:assert/strict";
import { test } from "node:test";
import { usePageSession } from "../support/page-session.js";

const it = usePageSession();

test("setStorageState takes a file's URL, and keeps the logins if it is given no state", async () => {
  await it.open("<script>document.cookie = 'login=1'</script>");
  await it.output(`const context = page.context(), file = new URL("file://" + nodeRepl.tmpDir + "/state.json");
    await context.storageState({ path: file });
    await context.setStorageState(file)`);
  assert.match((await it.failure(`context.setStorageState({ path: "state.json" })`)).message, /neither cookies/);
  assert.equal(await it.value(`page.evaluate("document.cookie")`), "login=1");
});

test("ax types into the ref that it is given, and pastes HTML into a plain field as its text", async () => {
  await it.open("<input aria-label=Other autofocus><textarea aria-label=Note></textarea>");
  await it.output(`const ref = /"Note".*?(e\\d+)/.exec(await tab.snapshot())[1];
    await tab.ax.typeText(ref, "hello ");
    await tab.ax.paste("<p>a &amp; b</p><p>c</p>", { format: "html" })`);
  const values = await it.value(`Promise.all([page.inputValue("input"), page.inputValue("textarea")])`);
  assert.deepEqual(values, ["", "hello a & b\nc"]);
});

test("data whose keys are named like a locator's is data", async () => {
  await it.open("");
  const data = [{ _target: "blank" }, { _handle: "bob" }];
  assert.deepEqual(await it.value(`page.evaluate((it) => it, ${JSON.stringify(data)})`), data);
});

test("a bad pattern fails route(), and no request", async () => {
  await it.open("");
  await it.failure(`page.route("**/*.{png,jpg", (route) => route.continue())`);
  await it.output(`await page.reload()`);
});

test("an ARIA snapshot is a template that its page matches", async () => {
  await it.open(`<input aria-label=Name required aria-invalid=spelling><a href="/c++/">Docs</a>`);
  await it.output(
    `const body = page.locator("body"); await expect(body).toMatchAriaSnapshot(await body.ariaSnapshot())`,
  );
  await it.output(`await expect(body).not.toMatchAriaSnapshot('- textbox [required=false]')`);
});

test("extra headers reach workers, and outlast a set that the browser refuses", async () => {
  const echo = `fetch("${it.server.origin}/echo").then((it) => it.json()).then((it) => it.headers["x-team"])`;
  const worker = it.server.reply({ type: "text/javascript", body: `${echo}.then(postMessage)` });
  await it.open("");
  await it.output(`await page.context().setExtraHTTPHeaders({ "x-team": "night" })`);
  await it.failure(`page.context().setExtraHTTPHeaders({ "bad name": "1" })`);
  await it.open("");
  const fromWorker = `new Promise((done) => new Worker("${worker}").onmessage = (it) => done(it.data))`;
  for (const script of [echo, fromWorker])
    assert.equal(await it.value(`page.evaluate(${JSON.stringify(script)})`), "night");
});

test("an argument that would be ignored is refused", async () => {
  await it.open("<input type=checkbox checked data-x=1>");
  for (const call of [
    `page.screenshot("shot.png")`,
    `page.pdf("page.pdf")`,
    `page.context().storageState("state.json")`,
    `page.context().clearCookies({ url: "http://localhost" })`,
    `page.locator("input").filter("a")`,
    `page.route(new URL("http://localhost"), () => {})`,
    `expect(page.locator("input")).toBeChecked(false)`,
    `expect(page.locator("input")).toHaveAttribute("data-x", null)`,
    `expect(page.locator("b").isVisible()).toBeTruthy()`,
  ]) {
    assert.equal((await it.failure(call)).layer, "script", call);
  }
});

test("a route takes fetch's Headers and URLSearchParams, and may abort after it has been removed", async () => {
  await it.open("");
  const post = (path) =>
    `page.evaluate(() => fetch("${path}", { method: "POST" }).then((it) => it.json(), () => "failed"))`;
  await it.output(`await page.route("**/order", async (route) => { await page.unrouteAll(); await route.abort() })`);
  assert.deepEqual([await it.value(post("/order")), it.server.hitCount("/order")], ["failed", 0]);
  await it.output(`await page.route("**/echo", (route) =>
    route.continue({ headers: new Headers({ "x-a": "1" }), postData: new URLSearchParams({ a: 2 }) }))`);
  const { headers, body } = await it.value(post("/echo"));
  assert.deepEqual([headers["x-a"], body], ["1", "a=2"]);
});

test("fetch gives an empty body its length, and takes a Latin-1 header", async () => {
  const echo = `fetch("${it.server.origin}/echo", { method: "POST", headers: { "x-a": "café" } }).then((it) => it.json())`;
  const { headers } = await it.value(echo);
  assert.deepEqual([headers["content-length"], headers["x-a"]], ["0", "café"]);
});

test("fill takes a value that the browser only respells or drops", async () => {
  await it.open("<input type=range step=0.1 max=1><input type=datetime-local><input>");
  await it.output(
    `for (const [n, text] of ["0.30", "2031-02-28T13:45:00", "\\n"].entries()) await page.fill("input >> nth=" + n, text)`,
  );
  assert.deepEqual(await it.value(`page.$$eval("input", (all) => all.map((it) => it.value))`), [
    "0.3",
    "2031-02-28T13:45",
    "",
  ]);
});

test("ax refuses what it would misread, and scrolls on from an element that it has passed", async () => {
  await it.open("<button>Top</button><div style=height:9000px></div>");
  await it.output(`const top = /"Top".*?(e\\d+)/.exec(await tab.snapshot())[1]`);
  for (const call of [
    `tab.ax.click(top, { button: "right" })`,
    "tab.ax.setValue(top)",
    "tab.cua.click({ x: 1, y: 1, clickCount: 2 })",
  ]) {
    assert.equal((await it.failure(call)).code, "bad-argument", call);
  }
  await it.output(`for (const screens of [1, 2]) {
    await tab.ax.scroll(top, "down");
    await page.waitForFunction((screens) => scrollY >= screens * innerHeight, screens, { timeout: 5000 });
  }`);
});

test("back() returns when only a frame goes back", async () => {
  await it.open(`<iframe src="${it.server.html(`<a href="${it.server.html("Second")}">First</a>`)}"></iframe>`);
  await it.output(`const inner = page.frameLocator("iframe").locator("body");
    await inner.locator("a").click();
    await expect(inner).toHaveText("Second");
    await tab.back();
    await expect(inner).toHaveText("First")`);
});
