import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";
import { readSkill } from "./person.js";
import { recordCells, startTracker } from "./tracker.js";

const [workspace, { server, site }] = await Promise.all([createWorkspace(), startTracker()]);
after(() => Promise.all([workspace.dispose(), server.close()]));
afterEach(() => site.reset());

const recorded = await recordCells(workspace, "issue", [
  `await page.setViewportSize({ width: 900, height: 600 });
   await page.route("**/ads/*", (route) => route.abort());
   await page.setExtraHTTPHeaders({ "x-team": "a" });
   await page.goto("${server.origin}/");`,
  `await (await ref("Title")).fill("Spam"); await (await ref("Create")).click();
   await expect(page.getByText("is taken")).toBeVisible(); await page.waitForLoadState("networkidle");`,
  `await (await ref("Title")).fill("First bug"); await (await ref("Create")).click();
   await page.waitForLoadState("networkidle");`,
  `await expect(page.getByRole("heading")).toHaveText("First bug #1"); expect(1).toBe(1);
   await page.getByRole("heading").innerText()`,
]);
const { script, manifest } = await readSkill(workspace, "issue");
const replay = (...args) => workspace.run(["run", "./issue", ...args]);

test("a recording keeps the session's checks, settings and last read, and lists the rest", async () => {
  assert.match(recorded.stderr, /Not recorded: setExtraHTTPHeaders in cell 1/);
  assert.match(recorded.stderr, /Not recorded: expect\(…\).toBe in cell 4/);
  assert.match(recorded.stderr, /Not recorded: an attempt that the site refused/);
  assert.match(script, /setViewportSize\(\{ width: 900, height: 600 \}\)/);
  assert.match(script, /route\("\*\*\/ads\/\*", \(route\) => route.abort\(\)\)/);
  assert.doesNotMatch(script, /throw|Spam|taken|First bug|presence/);
  const { stdout, stderr } = await replay("title=Second (of 2)");
  assert.equal(stdout, "Second (of 2) #2\n", stderr);
  assert.deepEqual(site.issues, ["First bug", "Second (of 2)"]);
});

for (const [refusal, reason] of Object.entries({
  status: /POST \/issues was answered with status 403/,
  form: /status 200, where the recording had 303. The page says "That title is taken"/,
  flash: /The page says "The disk is full"/,
})) {
  test(`a replay fails at its step when the site refuses: ${refusal}`, async () => {
    site.refusal = refusal;
    const { status, stderr } = await replay("title=Refused");
    assert.equal(status, 1);
    assert.match(stderr, reason);
    assert.match(stderr, /\n {2}at file:.*main\.js:\d+:\d+\n {4}/);
  });
}

test("a recorded value is an example: a missing input or a blank cell runs nothing", async () => {
  assert.match(manifest, /example: "First bug"/);
  await workspace.write({ "rows.csv": "title,note\nOne,a\n,b\n" });
  const before = [...site.issues];
  for (const args of [[], ["--each", "rows.csv"]]) {
    const { status, stderr } = await replay(...args);
    assert.equal(status, 2);
    assert.match(stderr, /"title" is missing/);
  }
  assert.deepEqual(site.issues, before);
});

test("--cells takes a part, which begins where the tab was", async () => {
  await workspace.run(["record", "part", "--session", "issue", "--cells", "2"]);
  const part = await readSkill(workspace, "part");
  assert.ok(part.script.includes(`page.goto("${server.origin}/")`), part.script);
  assert.match(part.script, /setViewportSize/);
  assert.doesNotMatch(part.script + part.manifest, /First bug|heading/);
  for (const args of [
    ["--session", "issue", "--cells", "3-2"],
    [server.origin, "--cells", "1"],
  ]) {
    const { status, stderr } = await workspace.run(["record", "wrong", ...args]);
    assert.equal(status, 2);
    assert.match(stderr, /--cells/);
  }
});
