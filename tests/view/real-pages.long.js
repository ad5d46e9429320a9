// The default snapshot of pages that were not written for these tests.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { countTokens } from "gpt-tokenizer";
import { ROUTES } from "../apps/routes.js";
import { startServer } from "../support/server.js";
import { callForMore, refOf, useViewSession } from "./support.js";

const view = useViewSession();
const server = await startServer(ROUTES);
after(() => server.close());

for (const [path, shown, far] of [
  ["/python/library/json.html", 'heading "Command Line Interface"', "object_pairs_hook"],
  ["/python/library/stdtypes.html", 'heading "Mapping Types — dict"', "str.zfill"],
  ["/python/genindex-all.html", 'heading "Z"', "zscore()"],
]) {
  test(`${path} is under 4,000 tokens, with its outline and a way to the rest`, async (context) => {
    await view.open(server.origin + path);
    const snapshot = await view.snapshot();
    const texts = [snapshot, await view.value(callForMore(snapshot)), await view.snapshot("{ interactive: true }")];
    context.diagnostic(`tokens: ${texts.map((text) => countTokens(text))}`);
    for (const text of texts) assert.ok(text.length <= 12_000 && countTokens(text) < 4000);
    assert.ok(snapshot.includes(shown), snapshot);
    const found = await view.snapshot(JSON.stringify({ find: far }));
    assert.ok((await view.value(`tab.ref("${refOf(found, far)}").textContent()`)).includes(far));
    assert.equal(await view.snapshot("{ diff: true }"), "(no changes)");
  });
}

test("TodoMVC is worked by refs alone", async () => {
  await view.open(`${server.origin}/npm/todomvc/examples/react/`);
  await view.output('await page.getByRole("textbox").waitFor()');
  const field = refOf(await view.snapshot(), "What needs to be done?");
  await view.output(
    `for (const todo of ["Milk", "Eggs"]) await tab.ref("${field}").fill(todo), await tab.ref("${field}").press("Enter")`,
  );
  const box = refOf(await view.snapshot('{ find: "Eggs" }'), "checkbox");
  await view.snapshot();
  await view.output(`await tab.ref("${box}").check()`);
  assert.match(
    await view.snapshot("{ diff: true }"),
    new RegExp(`~ checkbox[^\n]* checked [^\n]*${box}[^]*1 item left`),
  );
  assert.ok(countTokens(await view.snapshot()) < 1000);
});

test("Swagger UI is worked by refs alone", async () => {
  await view.open(`${server.origin}/swagger-ui`);
  const use = async (text, action) => {
    await view.output(`await expect.poll(() => tab.snapshot()).toContain(${JSON.stringify(text)})`);
    await view.output(`await tab.ref("${refOf(await view.snapshot(), text)}").${action}`);
  };
  await use("Place an order", "click()");
  await use("Try it out", "click()");
  await use('textbox "shop"', 'fill("north")');
  await use("combobox", 'selectOption("fast")');
  await use("Execute", "click()");
  await view.output('await expect.poll(() => tab.snapshot({ find: "method" })).toContain("north?speed=fast")');
  assert.ok(countTokens(await view.snapshot()) < 1500);
});
