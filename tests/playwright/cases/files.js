import {
  createTopic,
  during,
  failsWith,
  fetchText,
  iframe,
  isRefused,
  recordEvents,
  result,
  shadow,
  waitsFor,
} from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const chosenFiles = (page) =>
  page
    .locator("input")
    .evaluate((input) =>
      Promise.all(Array.from(input.files, async (file) => `${file.name} ${file.type} ${await file.text()}`)),
    );
const note = (toBytes, name = "note.txt") => ({ name, mimeType: "text/plain", buffer: toBytes("hello") });

for (const [name, html] of [
  ["an input", `<input id="a" type="file">`],
  ["a hidden input", `<input id="a" type="file" hidden>`],
  ["a label", `<label id="a">Pick<input type="file"></label>`],
  ["an input in a shadow root", shadow(`<input id="a" type="file">`)],
]) {
  test(`setInputFiles gives bytes to ${name}`, async ({ page, expect, toBytes }) => {
    await page.setContent(html);
    await page.setInputFiles("#a", note(toBytes));
    expect(await chosenFiles(page)).toEqual(["note.txt text/plain hello"]);
  });
}

test("setInputFiles reads paths, and types them by extension", async ({ page, expect, fs, tmpDir }) => {
  await fs.writeFile(`${tmpDir}/résumé 1.txt`, "first");
  await fs.writeFile(`${tmpDir}/b.json`, "{}");
  await page.setContent(`<input type="file" multiple>`);
  await page.locator("input").setInputFiles([`${tmpDir}/résumé 1.txt`, `${tmpDir}/b.json`]);
  expect(await chosenFiles(page)).toEqual(["résumé 1.txt text/plain first", "b.json application/json {}"]);
});

test("setInputFiles takes a folder for webkitdirectory", async ({ page, expect, fs, tmpDir }) => {
  await fs.mkdir(`${tmpDir}/top/inner`, { recursive: true });
  await fs.writeFile(`${tmpDir}/top/a.txt`, "a");
  await fs.writeFile(`${tmpDir}/top/inner/b.txt`, "b");
  await page.setContent(`<input type="file" webkitdirectory>`);
  await page.setInputFiles("input", `${tmpDir}/top`);
  const paths = await page.$eval("input", (input) => Array.from(input.files, (file) => file.webkitRelativePath));
  expect(paths.sort()).toEqual(["top/a.txt", "top/inner/b.txt"]);
});

test("setInputFiles sends input and change, and an empty list clears", async ({ page, expect, toBytes }) => {
  await page.setContent(`<input type="file">`);
  const events = await recordEvents(page, "input change", "type target.files.length");
  await page.setInputFiles("input", note(toBytes));
  await page.setInputFiles("input", []);
  expect(await events()).toEqual(["input 1", "change 1", "input 0", "change 0"]);
});

test("setInputFiles keeps binary bytes", async ({ page, expect, toBytes }) => {
  await page.setContent(`<input type="file">`);
  await page.setInputFiles("input", { name: "b", mimeType: "image/png", buffer: toBytes([0, 255, 128, 10]) });
  expect(await page.$eval("input", async (input) => [...(await input.files[0].bytes())])).toEqual([0, 255, 128, 10]);
});

test("setInputFiles refuses two files for one, and a missing path", async ({ page, toBytes, tmpDir }) => {
  await page.setContent(`<input type="file">`);
  await isRefused(page.setInputFiles("input", [note(toBytes), note(toBytes, "other.txt")]));
  await isRefused(page.setInputFiles("input", `${tmpDir}/missing.txt`));
});

test("a chosen file is posted with its form", async ({ page, site, expect, fs, tmpDir }) => {
  await fs.writeFile(`${tmpDir}/up.txt`, "posted words");
  await page.goto(
    site.html(`<form method="post" enctype="multipart/form-data" action="${site.echo}">
    <input type="file" name="f"><button>Send</button></form>`),
  );
  await page.setInputFiles("input", `${tmpDir}/up.txt`);
  await page.click("button");
  const { body } = JSON.parse(await page.textContent("pre"));
  expect(body).toContain(`filename="up.txt"\r\nContent-Type: text/plain\r\n\r\nposted words\r\n`);
});

for (const multiple of [false, true]) {
  test(`filechooser describes its input, multiple=${multiple}`, async ({ page, expect, toBytes }) => {
    await page.setContent(`<input id="a" type="file" ${multiple ? "multiple" : ""}>`);
    const chooser = await during(page.waitForEvent("filechooser"), () => page.click("input"));
    expect([chooser.isMultiple(), await chooser.element().getAttribute("id")]).toEqual([multiple, "a"]);
    expect(chooser.page()).toBe(page);
    await chooser.setFiles(note(toBytes));
    expect(await chosenFiles(page)).toEqual(["note.txt text/plain hello"]);
  });
}

test("filechooser serves an input that is not in the document", async ({ page, expect, toBytes }) => {
  await page.setContent(`<button onclick="window.picker = document.createElement('input'); picker.type = 'file';
    picker.onchange = () => window.result = picker.files[0].name; picker.click()">Pick</button>`);
  const chooser = await during(page.waitForEvent("filechooser"), () => page.click("button"));
  await chooser.setFiles(note(toBytes));
  expect(await result(page)).toBe("note.txt");
});

test("filechooser comes from a cross-site frame", async ({ page, site, expect, toBytes }) => {
  await page.goto(site.html(iframe(site.cross.html(`<input type="file">`))));
  const frame = page.frames()[1];
  const chooser = await during(page.waitForEvent("filechooser"), () => frame.press("input", "Enter"));
  await chooser.setFiles(note(toBytes));
  expect(await chosenFiles(frame)).toEqual(["note.txt text/plain hello"]);
});

async function startDownload(page, site, html) {
  await page.goto(site.html(html));
  return during(page.waitForEvent("download"), () => page.click("#go"));
}
const link = (url, attributes = "") => `<a id="go" href="${url}" ${attributes}>Get</a>`;

for (const [name, html] of [
  ["an attachment", (site) => link(site.download("report.txt", "content"))],
  ["a download attribute", (site) => link(site.text("content"), `download="report.txt"`)],
  ["a redirect", (site) => link(site.redirect(site.cross.download("report.txt", "content")))],
  ["a new window", (site) => link(site.download("report.txt", "content"), `target="_blank"`)],
  ["a data URL", () => link("data:text/plain,content", `download="report.txt"`)],
  [
    "a blob",
    () => `${link("", `download="report.txt"`)}<script>go.href = URL.createObjectURL(new Blob(["content"]))</script>`,
  ],
  [
    "a POST",
    (site) => `<form method="post" action="${site.download("report.txt", "content")}"><button id="go">Get</button>`,
  ],
]) {
  test(`downloads ${name}`, async ({ page, site, expect, fs }) => {
    const download = await startDownload(page, site, html(site));
    expect(download.suggestedFilename()).toBe("report.txt");
    expect(await fs.readFile(await download.path(), "utf8")).toBe("content");
    expect(await download.failure()).toBe(null);
  });
}

test("a download knows its URL and page, and saves into new folders", async ({ page, site, expect, fs, tmpDir }) => {
  const url = site.download("a.bin", "", { base64: "AP+ACg==" });
  const download = await startDownload(page, site, link(url));
  expect(download.url()).toBe(url);
  expect(download.page()).toBe(page);
  for (const target of [`${tmpDir}/one.bin`, `${tmpDir}/deep/er/two.bin`]) {
    await download.saveAs(target);
    expect([...(await fs.readFile(target))]).toEqual([0, 255, 128, 10]);
  }
});

test("two downloads of one name keep their own bytes", async ({ page, site, expect, fs }) => {
  const first = await startDownload(page, site, link(site.download("same.txt", "first")));
  const second = await startDownload(page, site, link(site.download("same.txt", "second")));
  expect(await fs.readFile(await second.path(), "utf8")).toBe("second");
  expect(await fs.readFile(await first.path(), "utf8")).toBe("first");
});

test("path waits for the download to end", async ({ page, site, expect, fs }) => {
  const key = site.unique();
  const download = await startDownload(page, site, link(site.download("a.txt", "x".repeat(2000), { holdEnd: key })));
  const path = await waitsFor(page, download.path(), () => fetchText(page, site.release(key)));
  expect((await fs.readFile(path)).length).toBe(2000);
});

test("a cancelled download has a failure and no file", async ({ page, site, expect, tmpDir }) => {
  const url = site.download("a.txt", "x".repeat(2000), { holdEnd: site.unique() });
  const download = await startDownload(page, site, link(url));
  await download.cancel();
  expect(await download.failure()).toBe("canceled");
  await isRefused(download.saveAs(`${tmpDir}/a.txt`));
});

test("delete removes the downloaded file", async ({ page, site, fs }) => {
  const download = await startDownload(page, site, link(site.download("a.txt", "content")));
  const path = await download.path();
  await download.delete();
  await failsWith(fs.readFile(path), "ENOENT");
});

test("goto a download fails, and the download goes on", async ({ page, site, expect }) => {
  const url = site.download("a.txt", "content");
  const download = await during(page.waitForEvent("download"), () => isRefused(page.goto(url)));
  expect([download.suggestedFilename(), page.url()]).toEqual(["a.txt", "about:blank"]);
});
