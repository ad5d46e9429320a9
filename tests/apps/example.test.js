import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { describeImage } from "../support/images.js";
import { createWorkspace } from "../support/tabshell.js";

const EXAMPLE = path.resolve(import.meta.dirname, "../../examples/first-steps.js");

test("the first example reads its page, orders and saves a screenshot", async (context) => {
  const workspace = await createWorkspace(context);
  const { status, stdout, stderr } = await workspace.run(["run", EXAMPLE]);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^Opened "Tea shop":\n/);
  assert.match(stdout, /- row "Smoky Pine wood \$8"/);
  assert.match(stdout, /\nOrdered Smoky tea for Night shift, gift wrapped\.\nSaved first-steps\.png\n$/);
  assert.equal(describeImage(await readFile(path.join(workspace.cwd, "first-steps.png"))), "png 1280x720");
});
