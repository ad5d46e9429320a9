// The limits that take hundreds of tabs or megabytes to reach.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createScene } from "../chrome/scene.js";
import { usePageSession } from "../support/page-session.js";

const it = usePageSession();
const PATIENT = 600_000;
const run = (code) => it.session.js(code, { timeout_ms: PATIENT }, { timeout: PATIENT });

test("a download of 100 MB arrives whole", async () => {
  it.server.routes["/large"] = (_, response) =>
    response.writeHead(200, { "content-disposition": "attachment" }).end(Buffer.alloc(1e8, "a"));
  await it.open(`<a href="/large">Get</a>`);
  const { text } = await run(`import fs from "node:fs";
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link").click()]);
    fs.statSync(await download.path()).size`);
  assert.equal(text, "100000000");
});

test("events are dropped, with a notice, once listeners are 64 MiB behind", async () => {
  // The kernel spins until a file appears. A worker asks for it, since it runs only once the session has caught up.
  it.server.routes["/flooded"] = (_, response) => it.workspace.write({ flooded: "" }).then(() => response.end());
  await it.open("<h1>Alive</h1>");
  await run(`let heard = 0; await page.exposeFunction("hear", () => void heard++)`);
  const { text, notices } = await run(`
    const flood = page.evaluate(async () => {
      for (let count = 0; count < 150; count++) hear("a".repeat(1e6)), await fetch("/empty");
      window.last = new Worker("${it.server.script('fetch("/flooded")')}");
    });
    while (!fs.existsSync("flooded"));
    await flood;
    heard`);
  assert.ok(text > 60 && text < 150, text);
  assert.match(notices, /Listeners fell behind the page by the limit of 64 MiB/);
});

test("the network log forgets its oldest requests once they have posted 32 MiB", async () => {
  await it.open("<h1>Alive</h1>");
  const { text } = await run(`for (let count = 0; count < 80; count++) {
      await page.evaluate(() => fetch("/empty", { method: "POST", body: "a".repeat(1e6) }).then((it) => it.text()));
    }
    (await tab.dev.network({ limit: 1000 })).length`);
  assert.ok(text >= 25 && text <= 52, text);
});

test("a session holds 250 tabs; past that a new one is refused, and a pop-up is closed", async () => {
  await it.open("<h1>Alive</h1>");
  const opened = await run(`
    for (let count = 1; count < 245; count++) await browser.tabs.new();
    const attempts = await Promise.all(Array.from({ length: 9 }, () => browser.tabs.new().then(() => "", String)));
    [(await browser.tabs.list()).length, ...attempts.filter(Boolean)].join()`);
  assert.equal(opened.text, `250${",Error: the session holds the limit of 250 tabs".repeat(4)}`);
  const { text, notices } = await run(`await page.evaluate(() => void (window.extra = open()));
    await page.waitForFunction(() => extra.closed, null, { polling: 50 });
    (await browser.tabs.list()).length`);
  assert.equal(text, "250");
  assert.match(notices, /A pop-up of tab \d+ was closed: the session holds the limit of 250 tabs/);
  assert.equal((await run(`await tab.close(); await (await browser.tabs.new()).url()`)).text, "about:blank");
});

test("a reply of over 256 MiB is refused, and the tab goes on", async () => {
  await it.open("<h1>Alive</h1>");
  const { text } = await run(`const cdp = await tab.capabilities.get("cdp");
    await cdp.send("Runtime.evaluate", { expression: "'a'.repeat(3e8)" }, { timeout: 0 })`);
  assert.match(text, /limit of 256 MiB/);
  assert.equal(await it.value(`page.textContent("h1")`), "Alive");
});

test("a message that takes long to pass the extension is not taken for a hang", async (context) => {
  const { server, startSession } = await createScene(context);
  const code = `const { playwright: page } = await open("${server.empty}"), large = '"я😀'.repeat(8e6);
    (await page.evaluate((text) => text + text, large)) === large + large`;
  assert.equal((await (await startSession()).js(code, { timeout_ms: PATIENT }, { timeout: PATIENT })).text, "true");
});
