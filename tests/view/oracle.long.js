// Snapshots of software that was not written for these tests, against the text that it draws and Chromium's own tree.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { ROUTES } from "../apps/routes.js";
import { LIBRARIES, startGallery } from "../gallery/gallery.js";
import { startServer } from "../support/server.js";
import { refOf, useViewSession } from "./support.js";

const view = useViewSession();
const [gallery, server] = await Promise.all([startGallery(), startServer(ROUTES)]);
after(() => Promise.all([gallery.close(), server.close()]));

/** The evidence is too long for a cell's output, so the oracle runs in the cell. `forged` replaces some of it. */
async function omissions(forged = {}) {
  await view.workspace.write({ "oracle.js": await readFile(`${import.meta.dirname}/oracle.js`) });
  return view.value(`import("./oracle.js").then(async ({ gatherEvidence, omissionsIn }) =>
    omissionsIn({ ...(await gatherEvidence(tab)), ...${JSON.stringify(forged)} }))`);
}

async function openReady(url) {
  await view.open(url);
  await view.output('await expect.poll(() => tab.snapshot(), { timeout: 20_000 }).toMatch(/" .*e\\d[^]*" .*e\\d/)');
}

for (const library of LIBRARIES) {
  test(`nothing of ${library} is missing, also with a list open`, async () => {
    await openReady(gallery.pageOf(library));
    assert.deepEqual(await omissions(), []);
    const field = 'page.getByRole("group", { name: "Fruit field" })';
    if ((await view.value(`${field}.locator("select:visible").count()`)) > 0) return;
    const control = `${field}.getByRole("combobox").or(${field}.getByRole("button")).first()`;
    if ((await view.value(`${control}.count()`)) === 0) return;
    await view.output(`await ${control}.click(); await expect.poll(() => tab.snapshot()).toContain("Damson");
      await page.waitForFunction(() => document.getAnimations().every((it) => it.playState !== "running"))`);
    assert.deepEqual(await omissions(), []);
  });
}

for (const path of [
  "/python/index.html",
  "/python/library/json.html",
  "/python/tutorial/controlflow.html",
  "/swagger-ui",
  "/npm/todomvc/examples/react/",
]) {
  test(`nothing of ${path} is missing`, async () => {
    await openReady(server.origin + path);
    assert.deepEqual(await omissions(), []);
  });
}

test("the oracle notices a missing text, control and state, and a false mark", async () => {
  await view.open("<p>Total</p><p>Due</p><button>Pay</button><label><input type=checkbox checked>Save</label>");
  const snapshot = '"Due" covered\n"Pay"\ncheckbox "Save" e1';
  assert.deepEqual(await omissions({ snapshot }), [
    'text "Total"',
    "in view: Due",
    'button "Pay"',
    'checkbox "Save" checked',
  ]);
});

for (const library of ["ace", "codemirror", "codemirror5"]) {
  test(`all 1,500 lines in ${library} can be read`, async () => {
    await openReady(gallery.pageOf(library));
    const ref = refOf(await view.snapshot(), "For all: tab.content.text");
    const text = await view.value(`tab.content.text("${ref}", { timeout: 25_000 })`);
    assert.equal(text, (await view.value("page.evaluate(() => state.Listing)")).trimEnd());
  });
}

test("all 1,000 rows in AG Grid can be read", async () => {
  await openReady(gallery.pageOf("ag-grid"));
  const ref = refOf(await view.snapshot(), "of 1000 rows");
  const rows = await view.value(`tab.content.table("${ref}").then((all) => all.map((row) => [row.Order, row.Total]))`);
  const expected = Array.from({ length: 1000 }, (_, row) => [`Order ${row + 1}`, `${(row * 37) % 500}`]);
  assert.deepEqual(rows, expected);
});
