// The PDF viewer and the print dialog, which are the browser's own pages, in browsers that have a window.

/* global tab */
import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { startSession } from "./scene.js";
import { startDisplay, startWithExtension, startWithPort } from "./users-browser.js";

const DRAWING = "BT /F1 24 Tf 72 700 Td (Amount due 4217 euros) Tj ET";
const BILL = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R
  /Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>> endobj
4 0 obj <</Length ${DRAWING.length}>> stream
${DRAWING}
endstream endobj
trailer <</Root 1 0 R>>`;

for (const [backend, start] of Object.entries({ "by extension": startWithExtension, "by URL": startWithPort })) {
  test(`a PDF is read, and a print dialog is named, ${backend}`, async (context) => {
    const [workspace, server] = await Promise.all([createWorkspace(context), startServer()]);
    workspace.defer(() => server.close());
    const session = await startSession(
      workspace,
      (await start(workspace, { display: await startDisplay(context) })).args,
    );
    const bill = server.reply({ type: "application/pdf", body: BILL });
    assert.match(await session.value(async (url) => (await open(url)).snapshot(), bill), /Amount due 4217 euros/);
    const follow = async (url) => {
      const tab = await open(url);
      await tab.playwright.click("a");
      return [await tab.content.text(), await tab.snapshot({ find: "due" }), await tab.content.export()].join();
    };
    assert.match(await session.value(follow, server.html(`<a href="${bill}">Bill</a>`)), /4217[^]*4217[^]*\.pdf$/);
    await session.value(
      async (url) => void (globalThis.tab = await open(url)),
      server.html("<button onclick=print()>"),
    );
    const { code, message } = await session.failure(() => tab.playwright.click("button"));
    assert.equal(code, "browser-prompt");
    assert.match(message, /print dialog/);
  });
}

test("the isolated browser cancels its print dialog, and the page goes on", async (context) => {
  const workspace = await createWorkspace(context);
  const session = await workspace.mcp(["--headed"], { env: { DISPLAY: await startDisplay(context) } });
  const { text, notices } = await session.js(`const { playwright: page } = await browser.tabs.new();
    await page.setContent("<button onclick='print(); this.textContent = 4217'>Receipt</button>");
    await page.click("button", { timeout: 20_000 });
    await page.innerText("button")`);
  assert.match(text, /^4217/);
  assert.match(notices, /print dialog\. Nothing was printed/);
});
