import assert from "node:assert/strict";
import { test } from "node:test";
import { sharedSession } from "../runtime/support.js";

const { session } = await sharedSession();

test("a long cell reports rising progress under its title, and can be cancelled from there", async () => {
  const reports = [];
  const cancellation = new AbortController();
  const onprogress = (report) => reports.push(report) === 2 && cancellation.abort();
  const call = session.js(
    "const kept = 1; for (;;);",
    { title: "Counting" },
    { onprogress, signal: cancellation.signal },
  );
  await assert.rejects(call, /abort/i);
  assert.ok(reports[0].progress < reports[1].progress);
  assert.match(reports[1].message, /^Counting \(\d+ s\)$/);
  assert.equal(await session.output("kept"), "1");
});
