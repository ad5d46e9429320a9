// Rows take turns with one renderer, and each must start as the first did.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CLEARED, checkCarryOver } from "./carry-over.js";

test("a row finds nothing of the last one's, though it has the same context", async (t) => {
  assert.deepEqual((await checkCarryOver(t, CLEARED)).reasons, []);
});

test("an application's public files are loaded once", async (t) => {
  assert.equal((await checkCarryOver(t, ["nothing", "storage"])).loadsOfApp, 1);
});
