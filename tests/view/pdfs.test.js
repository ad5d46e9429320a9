// A tab or a frame that shows a PDF is read like a page.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { createRandom, rounds } from "../selectors/random.js";
import { callForMore, refOf, rows, useViewSession } from "./support.js";

const view = useViewSession();
const { open, output, snapshot, value } = view;

const PRINTED = `<h1>Invoice</h1><p>The final office fee</p><p dir=rtl>שלום עולם</p>
  <table cellspacing=0><tr><td width=200>Tea<td>4.50<tr><td>Crème brûlée<td>12.00</table>
  <p style="break-before: page">Amount due 4217 euros</p>${rows(40, (number) => `<p>Term ${number} of the contract`)}
  <div style="break-before: page; height: 9px; border: solid"></div>`;
let file;

/** An address that gives its file only once. */
function servedOnce(bytes = file) {
  const path = `/${view.server.unique()}`;
  view.server.routes[path] = (_, response) => {
    delete view.server.routes[path];
    response.writeHead(200, { "content-type": "application/pdf", "cache-control": "no-store" }).end(bytes);
  };
  return view.server.url(path);
}

async function printed(html = PRINTED) {
  await open(html);
  await output(`const path = nodeRepl.tmpDir + "/${view.server.unique()}.pdf"; await page.pdf({ path })`);
  return readFile(await value("path"));
}

test("a PDF gives its text by page, and its file, with no second request", async () => {
  file = await printed();
  await open(`<form method=post action="${servedOnce()}"><button>Bill`);
  await output(`const [response] = await Promise.all([page.waitForResponse(() => true), page.click("button")])`);
  const look = await snapshot();
  assert.match(look, /^PDF "http.*export\(\).*\nregion "Page 1 of 4" e\d+[^]*"Page 2 of 4"[^]*Amount due 4217 euros/);
  assert.match(look, /"Page 4 of 4" e\d+ \(no text/);
  const first = await value(`tab.content.text("${refOf(look, "Page 1")}")`);
  assert.match(first, /^Page 1 of 4\s+Invoice\s+The final office fee\s+שלום עולם\s+Tea\t4.50\nCrème brûlée\t12.00$/);
  assert.match(await snapshot(`{ find: "4217" }`), /^region "Page 2 of 4"/);
  assert.match(await value(callForMore(await snapshot("{ budget: 600 }"))), /Term 40 of/);
  assert.deepEqual(await readFile(await value("tab.content.export()")), file);
  assert.match(await readFile(await value(`tab.content.export({ format: "markdown" })`), "utf8"), /## Page 2 of 4/);
  assert.equal(await value("response.body().then((bytes) => bytes.toString('base64'))"), file.toString("base64"));
});

test("so does one in a frame, an embed or an object", async () => {
  file ??= await printed();
  await open(`<iframe src="${servedOnce()}"></iframe><embed src="${servedOnce()}"><object data="${servedOnce()}">`);
  assert.equal((await snapshot(`{ find: "4217" }`)).match(/4217/g)?.length, 3);
  assert.equal((await value("tab.content.text()")).match(/4217/g)?.length, 3);
});

test("a file that is no PDF is said to be damaged", async () => {
  await open(view.server.reply({ type: "application/pdf", body: "%PDF-1.4 and no more" }));
  assert.match(await snapshot(), /the file is damaged/);
});

test("random text comes back word for word, in any font, size and spacing", async () => {
  const random = createRandom(6);
  const WORDS = ["office", "AVATAR", "Wave", "1,204.50", "(net)", "fjord", "I", "naïve", "Ωμέγα", "да"];
  const paragraphs = Array.from({ length: rounds(60) }, () => random.several(40, () => random.pick(WORDS)).join(" "));
  const style = () => `font: ${random.pick(["", "bold", "italic"])} ${8 + random.below(24)}px
    ${random.pick(["serif", "sans-serif", "monospace"])}; text-align: ${random.pick(["left", "right", "justify"])}`;
  await open(servedOnce(await printed(paragraphs.map((text) => `<p style="${style()}">${text}`).join(""))));
  const text = await value("tab.content.text({ budget: Infinity })");
  assert.deepEqual(text.replace(/^Page \d+ of \d+$/gm, "").match(/\S+/g), paragraphs.join(" ").split(" "));
});
