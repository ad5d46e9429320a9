import assert from "node:assert/strict";
import { test } from "node:test";
import { audit, scripts } from "./playwright-scripts.js";
import { checkPlaywrightScript } from "./support.js";

for (const [index, [name, script]] of Object.entries(scripts).entries()) {
  test(`as on Playwright: ${name}`, (context) =>
    checkPlaywrightScript(context, import.meta.dirname, script, index % 2 ? "cjs" : "mjs"));
}

test("@axe-core/playwright audits a page and its frame", async (context) => {
  const { stdout } = await checkPlaywrightScript(context, import.meta.dirname, audit, "mjs");
  assert.match(stdout, /"image-alt",\[\["iframe","img"\]\]/);
});
