// What the browser does beside the page is reported, and a picture shows what it was asked to.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeImage } from "../support/images.js";
import { useViewSession } from "./support.js";

// The headless shell shows the page that asks for a password, where the full browser fails to load it.
const view = useViewSession({ needsFullBrowser: true });
const { open, js, output, value, failure } = view;

for (const [code, expected] of [
  ["Object.assign(document.createElement('input'), { type: 'file' }).click()", /file chooser, which was cancelled/],
  ["showSaveFilePicker()", /File System Access picker/],
  ["print()", /print dialog\. Nothing was printed/],
  ["new Promise((done) => navigator.geolocation.getCurrentPosition(done, done))", /refused the permission "geoloc/],
]) {
  test(`a notice tells of ${code}`, async () => {
    await open(`<button onclick="Promise.allSettled([${code}]).then(() => (this.textContent = 'Done'))">Go</button>`);
    const { notices } = await js(
      `await page.click("button"); await page.getByText("Done").waitFor(); await tab.snapshot()`,
    );
    assert.match(notices, /^notice \(prompt\): Tab \d+: /);
    assert.match(notices, expected);
  });
}

test("but not of a chooser that is awaited, or of the script's own print", async () => {
  await open("<input type=file>");
  const choose = `await Promise.all([page.waitForEvent("filechooser"), page.click("input")])`;
  assert.equal((await js(`${choose}; await page.pdf(); await tab.snapshot()`)).notices, "");
});

test("a download fails with its cause", async () => {
  for (const [status, cause] of [
    [403, "refused access"],
    [404, "no such file"],
    [500, "error status"],
  ]) {
    await open(`<a download href="${view.server.reply({ status, body: "No" })}">Get</a>`);
    await output(`const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")])`);
    assert.match(await value("download.failure()"), new RegExp(cause));
  }
});

test("a page that cannot be loaded gets the hint for its cause, also after a click", async () => {
  const [locked, plain] = [view.server.reply({ credentials: "ann:pw" }), view.server.empty.replace("http", "https")];
  for (const [url, hint] of [
    [locked, /wants a user name and password/],
    [plain, /No secure connection/],
  ]) {
    await open(`<a href="${url}">Go</a>`);
    assert.match((await js(`await page.click("a")`)).notices, hint);
    assert.match((await failure(`tab.goto("${url}")`)).hint, hint);
  }
});

/** The colour near the bottom left corner of the picture that `call` takes. */
const cornerOf = (call) =>
  value(`${call}.then((png) => page.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(image, -5, 5 - image.height);
    return canvas.getImageData(0, 0, 1, 1).data.slice(0, 3).join();
  }, png.toString("base64")))`);

for (const flow of ["direction: rtl", "writing-mode: vertical-rl", "writing-mode: vertical-lr; direction: rtl"]) {
  test(`pictures are of the right place with ${flow}`, async () => {
    await open(`<body style="${flow}; margin: 0"><div style="width: 2600px; height: 1500px; position: relative">
      <p style="position: absolute; margin: 0; left: 900px; top: 500px; width: 99px; height: 60px; background: red">`);
    assert.equal(await cornerOf(`page.locator("p").screenshot()`), "255,0,0");
    assert.equal(await cornerOf(`page.screenshot({ clip: await page.locator("p").boundingBox() })`), "255,0,0");
  });
}

const application = (height) => `<body style="margin: 0; height: 100vh; display: flex; flex-direction: column">
  <header style="flex: 0 0 50px">Top</header><main style="overflow: auto; ${height}">
  <div style="height: 2980px"></div><div style="height: 20px; background: red"></div></main>`;
const FULL_PAGE = "page.screenshot({ fullPage: true })";

test("a full page takes in the pane that an application scrolls in, and leaves it as it was", async () => {
  await open(application("flex: 1"));
  await view.inPage(`document.querySelector("main").scrollTop = 700`);
  assert.equal(await value(`${FULL_PAGE}.then(${describeImage})`), "png 1280x3050");
  assert.deepEqual(
    await value(`page.evaluate(() => [innerHeight, document.querySelector("main").scrollTop])`),
    [720, 700],
  );
  assert.equal(await cornerOf(FULL_PAGE), "255,0,0");
});

test("or says that it has left out part of a pane that does not grow", async () => {
  await open(application("height: 600px"));
  const { text, notices } = await js(`await ${FULL_PAGE}.then(${describeImage})`);
  assert.match(text, /png 1280x720/);
  assert.match(notices, /leaves out 2400 pixels of a pane/);
});
