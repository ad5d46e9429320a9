// The page engine across documents, and what pages open by themselves.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { usePageSession } from "../support/page-session.js";

// With the page cache on, as it is in a person's own browser.
const it = usePageSession({ launcher: 'set -- "${@/--disable-back-forward-cache/--no-first-run}"' });

test("locators work in a page that comes back from the page cache, and in its frames", async () => {
  const { server } = it;
  const frames = [server, server.cross].map((site) => `<iframe src="${site.html("<input>")}"></iframe>`).join("");
  await it.open(`<script>onpageshow = (event) => (document.title = event.persisted)</script><input>${frames}`);
  await it.output(`await page.locator("input").fill("before"); await tab.goto("${server.html("<h1>Next</h1>")}")`);
  assert.equal(await it.value(`page.getByRole("heading").textContent()`), "Next");
  await it.output(`await tab.back(); await expect(page).toHaveTitle("true")`);
  const fillAll = `Promise.all([page, page.frameLocator("iframe >> nth=0"), page.frameLocator("iframe >> nth=1")].map(
    async (scope, index) => (await scope.locator("input").fill("after" + index), scope.locator("input").inputValue())))`;
  assert.deepEqual(await it.value(fillAll), ["after0", "after1", "after2"]);
});

test("an action that is waiting goes on in the next site's document", async () => {
  const next = it.server.cross.html(`<button onclick="textContent = 'Done'">Go</button>`);
  await it.open(`<button disabled>Go</button>`);
  await it.output(
    `await Promise.all([page.getByRole("button").click(), page.evaluate((url) => void (location = url), "${next}")])`,
  );
  assert.equal(await it.value(`page.getByRole("button").textContent()`), "Done");
});

test("a click on a link returns once the next page is parsed, so that reads see all of it", async () => {
  const { server } = it;
  const key = server.unique();
  const script = server.script("", { hold: key });
  await it.open(`<a href="${server.html(`<script src="${script}"></script><p>1</p><p>2</p>`)}">Next</a>`);
  const counting = it.output(`await page.getByRole("link").click(); await page.locator("p").count()`);
  await server.whenRequested(script);
  server.releaseNow(key);
  assert.equal(await counting, "2");
});

test("a frame that goes to another site and back is still the same frame", async () => {
  const { server } = it;
  await it.open(`<iframe src="${server.html("<p>one</p>")}"></iframe>`);
  await it.output(`const frame = page.frames()[1]`);
  for (const [site, text] of [
    [server.cross, "two"],
    [server.on("a.localhost"), "three"],
    [server, "four"],
  ]) {
    await it.output(`await frame.goto("${site.html(`<p>${text}</p>`)}")`);
    assert.deepEqual(await it.value(`[await frame.locator("p").textContent(), page.frames().length]`), [text, 2]);
  }
});

for (const [name, opener] of [
  ["a _blank link", (url) => `<a href="${url}" target="_blank">Open</a>`],
  ["an opener link", (url) => `<a href="${url}" target="_blank" rel="opener">Open</a>`],
  [
    "window.open with noopener",
    (url) => `<a href="#" onclick="window.open('${url}', '', 'noopener'); return false">Open</a>`,
  ],
]) {
  test(`a pop-up from ${name} is mentioned, and the selected tab stays`, async () => {
    await it.open(opener(it.server.cross.blank("popup")));
    const { notices } = await it.js(
      `await Promise.all([page.waitForEvent("popup"), page.getByRole("link").click()]); undefined`,
    );
    assert.match(notices, /opened tab \d+ at ".*\/empty\/popup"/);
    assert.deepEqual(await it.value(`[(await browser.tabs.selected()) === tab, (await browser.tabs.list()).length]`), [
      true,
      2,
    ]);
  });
}

test("a pop-up that closes itself is mentioned", async () => {
  await it.open(`<button onclick="window.open('${it.server.html("<script>close()</script>")}')">Open</button>`);
  const { notices } = await it.js(`
    const closed = new Promise((resolve) => page.once("popup", (popup) => popup.once("close", resolve)));
    await page.getByRole("button").click();
    await closed; undefined`);
  assert.match(notices, /opened a tab, which has closed again/);
});

test("the reply to a click mentions its pop-up or download, though the cell did not wait for it", async () => {
  const { server } = it;
  const slow = server.reply({ hold: server.unique() });
  await it.open(`
    <a href="${slow}" target="_blank">tab</a> <a href="${server.download("a.txt", "a")}">attachment</a>
    <button onclick="Object.assign(document.createElement('a'), { href: 'data:,b', download: 'b.txt' }).click()">made</button>`);
  for (const [label, expected] of [
    ["attachment", /download.*a\.txt/],
    ["made", /download.*b\.txt/],
    ["tab", /opened tab \d+/],
  ]) {
    assert.match((await it.js(`await page.getByText("${label}", { exact: true }).click()`)).notices, expected);
  }
});

test("a download that fails says what is known of the cause", async () => {
  const headers = { "content-disposition": "attachment", "content-length": 9000 };
  it.server.routes["/cut"] = { headers, body: "x".repeat(5000), drop: "body" };
  await it.open(`<a href="${it.server.url("/cut")}">cut</a> <a href="${it.server.url("/absent")}" download>absent</a>`);
  for (const [label, cause] of [
    ["cut", /after 5000 bytes: the connection broke/],
    ["absent", /the server (gave an error|has no such file)/],
  ]) {
    const failure = `Promise.all([page.waitForEvent("download"), page.getByText("${label}").click()])
      .then(([download]) => download.failure())`;
    assert.match(await it.value(failure), cause);
  }
});

test("downloads of every kind are mentioned, and two of one name keep their bytes", async () => {
  const { server } = it;
  await it.open(`
    <a href="${server.download("same.txt", "attached")}">1</a>
    <a download="same.txt" onclick="href = window.URL.createObjectURL(new Blob(['blob']))" href="#">2</a>
    <form method="post" action="${server.download("same.txt", "posted")}"><button>3</button></form>`);
  for (const [label, content] of [
    ["1", "attached"],
    ["2", "blob"],
    ["3", "posted"],
  ]) {
    const { text, notices } = await it.js(`
      const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("${label}").click()]);
      await download.path()`);
    assert.ok(notices.includes(text), notices);
    assert.equal(await readFile(text, "utf8"), content);
  }
});

test("a link for another application leaves the tab taking input, however it is followed", async () => {
  const links = ["tel:1", it.server.redirect("nothing-opens:a")].map((url) => `<a href="${url}">Call</a>`);
  await it.open(`${links.join("")}<button onclick="value++" value=0>Count</button><input>`);
  // The browser's offer would come a moment after the link, so the clicks go on for a while.
  await it.output(`for (const link of await page.locator("a").all()) {
    await link.click();
    for (let n = 0; n < 25; n++) await page.click("button", { delay: 10 });
  }
  await page.press("input", "k")`);
  assert.deepEqual(await it.value(`[await page.getAttribute("button", "value"), await page.inputValue("input")]`), [
    "50",
    "k",
  ]);
});

test("a file picker that has no input element spoils no later error", async () => {
  await it.open(`<button onclick="showOpenFilePicker().catch(() => (document.title = 'Closed'))">Pick</button>`);
  await it.output(
    `page.on("filechooser", (it) => it.setFiles([])); await page.click("button"); await expect(page).toHaveTitle("Closed")`,
  );
  assert.equal((await it.failure("page.waitForFunction(() => false, null, { timeout: 200 })")).layer, "page");
});

test("a listener that is added in the same turn as an action hears what the action causes", async () => {
  await it.open("");
  const heard = await it.output(`await page.evaluate("0");
    page.evaluate("console.log('early')");
    for (const end = Date.now() + 300; Date.now() < end; );
    (await page.waitForEvent("console")).text()`);
  assert.equal(heard, "early");
});
