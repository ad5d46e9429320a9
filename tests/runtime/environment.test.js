// Sessions that start with no UTF-8 locale or with relative folders, or whose scratch folder is cleaned away.

import assert from "node:assert/strict";
import { rm } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

const server = await startServer();
after(() => server.close());

const BILL = server.download("", "bill", {
  headers: { "content-disposition": "attachment; filename*=UTF-8''Rechnung%20M%C3%A4rz.txt" },
});
const PAGE = server.html(`<a href="${BILL}">Get</a> <input id=one type=file> <input id=all type=file webkitdirectory>
  <button onclick="chosen.click()">Choose</button>
  <script>
    var got = [], chosen = Object.assign(document.createElement("input"), { type: "file" });
    for (const input of [one, all, chosen]) input.onchange = () => {
      got.push(Promise.all([...input.files].map(async (it) => (it.webkitRelativePath || it.name) + "=" + await it.text())));
      input.value = "";
    };
  </script>`);
const TRANSFERS = `const page = (await browser.tabs.new()).playwright;
  await page.goto("${PAGE}");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
  const saved = (await import("node:fs")).readFileSync(await download.path(), "utf8");
  await page.setInputFiles("#one", "Müller.txt");
  await page.setInputFiles("#all", "Büro");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("button")]);
  await chooser.setFiles("Büro/履歴.txt");
  console.log(JSON.stringify([download.suggestedFilename(), saved, ...await page.evaluate("Promise.all(got)")]))`;
const UPLOADED = [["Müller.txt=a"], ["Büro/履歴.txt=bc"], ["履歴.txt=bc"]];
const NO_LOCALE = { LANG: undefined, LANGUAGE: undefined, LC_ALL: undefined, LC_CTYPE: undefined };

async function transfer(workspace, env) {
  await workspace.write({ "Müller.txt": "a", "Büro/履歴.txt": "bc" });
  const { stdout, stderr } = await workspace.run([], { input: TRANSFERS, env: { ...NO_LOCALE, ...env } });
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}

for (const env of [
  { TABSHELL_HOME: "../Zuhause für alle", TMPDIR: ".." },
  { LANG: "C.UTF-8", LC_ALL: "POSIX" },
  { LANG: "C.UTF-8", LC_TIME: "xx_XX.UTF-8" },
]) {
  test(`files keep their names and bytes under ${JSON.stringify(env)}`, async (t) => {
    assert.deepEqual(await transfer(await createWorkspace(t), env), ["Rechnung März.txt", "bill", ...UPLOADED]);
  });
}

test("a browser that cannot find the files is sent their bytes, and the page hears of them once", async (t) => {
  const workspace = await createWorkspace(t);
  const env = { TABSHELL_CHROME: await workspace.launcher("export LC_ALL=C") };
  assert.deepEqual((await transfer(workspace, env)).slice(2), UPLOADED);
});

test("a session whose scratch folder was removed goes on saving files", async (t) => {
  const workspace = await createWorkspace(t);
  const session = await workspace.mcp();
  await session.output(`const tab = await browser.tabs.new(), page = tab.playwright; await tab.goto("${PAGE}")`);
  await rm(path.join(workspace.home, "scratch"), { recursive: true, maxRetries: 5 });
  const read = (file) => session.output(`(await import("node:fs")).readFileSync(await ${file}, "utf8")`);
  assert.match(await read("tab.content.export()"), /Get/);
  await session.output(`const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")])`);
  assert.equal(await read("download.path()"), "bill");
});
