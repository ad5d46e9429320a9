// A short fault run: the moments at which a fault once did harm, and a few seeds. See docs/reliability.md.

import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";
import { runFaults } from "./run.js";
import { checkFlat, crowd, soakCells, soakHeavyTabs } from "./soak.js";

const MOMENTS = [
  "isolated, navigation, kill the renderers, verdict -> tab",
  "isolated, form, kill the renderers, Page.navigate",
  "isolated, form, delay messages past the deadline, Input.insertText -> connection",
  "isolated, navigation, drop a message, globalThis.lower",
  "isolated, download, fill the disk, Input.dispatchMouseEvent -> script",
  "isolated, storing, fill the disk -> policy",
  "isolated, form, rename a field, Page.frameNavigated -> connection",
  "extension, approval, kill the renderers, Network.requestWillBeSent",
  "extension, claim, kill the renderers, Page.getFrameTree",
  "extension, popup, kill the native host, Input.dispatchMouseEvent -> connection",
  "extension, form, garble a message, Page.frameNavigated -> connection",
  "extension, tabs, delay messages past the deadline, tabs.create",
  "url, form, cut the connection, Input.dispatchMouseEvent -> connection",
  "isolated, form, kill the kernel, mouseReleased",
  "url, tabs, kill the kernel, Target.createTarget",
  "url, tabs, hang up on tabshell, Target.createTarget",
];
const SEEDS = ["1", "2", "3"];
const skip = process.platform !== "linux" && "it reads Linux's table of processes";

test("faults do no harm", { skip }, (context) => runFaults(context, [...MOMENTS, ...SEEDS]));

test("a draft that a killed command left goes with the next change", async (context) => {
  const workspace = await createWorkspace(context);
  await workspace.write({ "../home/.tmp-list": "half a list of secrets" });
  const { status } = await workspace.run(["secret", "set", "bank", "--site", "https://example.com"], {
    input: "a password",
  });
  assert.deepEqual([status, (await readdir(workspace.home)).filter((name) => name.startsWith(".tmp"))], [0, []]);
});

test("400 cells", { skip }, async (context) => checkFlat(context, await soakCells(400)));

test("16 heavy tabs", { skip }, async (context) => checkFlat(context, await soakHeavyTabs(16)));

test("3 sessions at once", { skip }, () => crowd("url", 3));
