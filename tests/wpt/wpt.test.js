// Roles and names against the web platform tests, when a copy lies in ../shared/wpt.
import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { expect } from "playwright/test";
import { openPages } from "../selectors/pages.js";
import { startServer } from "../support/server.js";
import { checkPage, recordChecks } from "./cases.js";

const REQUIRED_SHARE = 0.97;
const folder = path.resolve(import.meta.dirname, "../../../shared/wpt");
const skip = !existsSync(folder) && "there is no ../shared/wpt";

test("roles and names pass the web platform tests, no less often than Playwright's", { skip }, async (context) => {
  const server = await startServer({ "/wpt/": { folder } });
  context.after(() => server.close());
  const { oracle, onTabshell } = await openPages(context);
  await oracle.addInitScript(recordChecks);
  await onTabshell(`page.addInitScript(${recordChecks})`);

  let total = 0;
  let oracleFailures = 0;
  const failures = [];
  for (const file of globSync("**/*.html", { cwd: folder }).filter((name) => !name.includes("tentative"))) {
    const url = server.url(`/wpt/${file}`);
    const [ours, theirs] = await Promise.all([
      onTabshell(`(${checkPage})(page, expect, ${JSON.stringify(url)})`),
      checkPage(oracle, expect, url),
    ]);
    assert.ok(ours.count > 0, `${file} has no cases`);
    assert.equal(ours.count, theirs.count, file);
    total += ours.count;
    oracleFailures += theirs.failed.length;
    failures.push(...ours.failed.map((name) => `${file}: ${name}`));
  }

  const summary = `of ${total} cases, tabshell fails ${failures.length} and Playwright ${oracleFailures}`;
  context.diagnostic(summary);
  const report = [summary, ...failures].join("\n");
  assert.ok(1 - failures.length / total >= REQUIRED_SHARE, report);
  assert.ok(failures.length <= oracleFailures, report);
});
