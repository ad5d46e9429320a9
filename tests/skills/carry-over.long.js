// What cannot be cleared costs the next row a new context. carry-over.test.js has what can.
import assert from "node:assert/strict";
import { test } from "node:test";
import { findBrowser, findHeadlessBrowser } from "../support/browser.js";
import { CLEARED, DOUBTFUL, checkCarryOver } from "./carry-over.js";

for (const TABSHELL_CHROME of new Set([findHeadlessBrowser(), findBrowser()])) {
  test(`a row finds nothing of the last one's, in ${TABSHELL_CHROME}`, async (t) => {
    const { reasons } = await checkCarryOver(t, [...CLEARED, ...DOUBTFUL], { env: { TABSHELL_CHROME } });
    assert.ok(reasons.length >= DOUBTFUL.length, reasons.join("\n"));
  });
}

test("so it is on a site with an opener policy, for which an empty page stays open", async (t) => {
  const headers = { "cross-origin-opener-policy": "same-origin" };
  assert.deepEqual(
    (await checkCarryOver(t, ["storage", "a private script", "storage"], { headers, isOneOrigin: true })).reasons,
    [],
  );
});
