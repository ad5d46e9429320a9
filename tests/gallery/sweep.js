// Does each field's task by ref, and compares the page's own state with what was asked for.
// `node tests/gallery/sweep.js [--playwright] [LIBRARY[:FIELD]…]` prints the figures.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { BROWSER_FLAGS, findBrowser } from "../support/browser.js";
import { createWorkspace } from "../support/tabshell.js";
import { LIBRARIES, startGallery } from "./gallery.js";
import { TASKS } from "./tasks.js";

const ACTION_TIMEOUT_MS = Number(process.env.SWEEP_TIMEOUT ?? 30_000);

// These three run where the contender's `page` is, so they use nothing from around them.

async function load({ page }, url) {
  await page.goto(url, { timeout: 60_000 });
  await page.waitForFunction(() => Object.keys(globalThis.state ?? {}).length > 0, null, { timeout: 60_000 });
  // Custom elements and editors draw themselves a few frames later.
  return page.evaluate(async () => {
    for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
    return Object.keys(globalThis.state);
  });
}

async function perform({ page, snapshot, byRef }, { field, value, timeout }, act) {
  const all = String(await snapshot()).split("\n");
  const start = all.findIndex((line) => line.includes(`group "${field} field"`));
  const end = all.findIndex((line, index) => index > start && line.search(/\S/) <= all[start]?.search(/\S/));
  const lines = all.slice(start + 1, end === -1 ? undefined : end).map((line) => line.replace(/^[\s-]*'?/, ""));
  const refOf = (line) => /(?: |\[ref=)((?:f\d+)?e\d+)\b/.exec(line)?.[1];
  const find = (...patterns) => {
    for (const [pattern, index = 0] of patterns.map((each) => [each].flat())) {
      const line = lines.filter((line) => refOf(line) && new RegExp(pattern).test(line))[index];
      if (line) return Object.assign(byRef(refOf(line)), { line });
    }
    throw new Error(`unlisted: no ref for ${patterns.join(" or ")} in\n${lines.join("\n")}`);
  };
  page.setDefaultTimeout(timeout);
  try {
    await act(find, value, page);
    return null;
  } catch (error) {
    return `${error.message}${error.hint ? `\nhint: ${error.hint}` : ""}`;
  }
}

/** A library may report a change once its animation has ended, so a state that differs gets some time. */
function stateOf({ page }, { field, wanted, timeout }) {
  const read = async ([field, wanted, deadline]) => {
    const end = performance.now() + deadline;
    while (JSON.stringify(globalThis.state[field]) !== wanted && performance.now() < end) {
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return JSON.parse(JSON.stringify(globalThis.state[field] ?? null));
  };
  return page.evaluate(read, [field, JSON.stringify(wanted), timeout]);
}

/** A contender has `call(step, argument, act)`, for the steps above, and `close()`. */
async function startTabshell() {
  const workspace = await createWorkspace();
  const session = await workspace.mcp();
  const setUp = `const tab = await browser.tabs.new();
    const tools = { page: tab.playwright, byRef: (ref) => tab.ref(ref), snapshot: () => tab.snapshot({ budget: Infinity }) };`;
  await session.output(setUp, { timeout_ms: 120_000 });
  return {
    async call(step, argument, act) {
      const code = `nodeRepl.write(JSON.stringify(await (${step})(tools, ${JSON.stringify(argument)}, ${act})))`;
      return JSON.parse(await session.output(code, { timeout_ms: 180_000 }));
    },
    close: () => workspace.dispose(),
  };
}

async function startPlaywright() {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({ executablePath: findBrowser(), args: BROWSER_FLAGS });
  const page = await browser.newPage();
  const tools = {
    page,
    byRef: (ref) => page.locator(`aria-ref=${ref}`),
    snapshot: () => page.ariaSnapshot({ mode: "ai" }),
  };
  return { call: (step, argument, act) => step(tools, argument, act && (0, eval)(act)), close: () => browser.close() };
}

/** Gives `{ field, outcome, detail }` for each field. An outcome is `done`, `failed`, `unlisted` or `false success`. */
async function sweep(contender, url, only) {
  const results = [];
  for (const field of await contender.call(load, url)) {
    if (only && !only.includes(field)) continue;
    // What went wrong may have left a list open.
    if (results.at(-1)?.detail) await contender.call(load, url);
    const { wanted, value, act } = TASKS[field];
    const failure = await contender.call(perform, { field, value, timeout: ACTION_TIMEOUT_MS }, act);
    const state = await contender.call(stateOf, { field, wanted, timeout: failure ? 0 : ACTION_TIMEOUT_MS / 3 });
    if (failure)
      results.push({ field, outcome: failure.startsWith("unlisted") ? "unlisted" : "failed", detail: failure });
    else if (isDeepStrictEqual(state, wanted)) results.push({ field, outcome: "done" });
    else results.push({ field, outcome: "false success", detail: `the state is ${JSON.stringify(state)}` });
  }
  return results;
}

/** Declares a test for each library. `only` has the fields to try, for those that are not swept whole. */
export function testLibraries(libraries, only = {}) {
  let gallery, contender;
  before(async () => ([gallery, contender] = await Promise.all([startGallery(libraries), startTabshell()])));
  after(() => Promise.all([contender?.close(), gallery?.close()]));
  for (const library of libraries) {
    test(`each control of ${library} takes its action by ref`, async () => {
      const results = await sweep(contender, gallery.pageOf(library), only[library]);
      assert.ok(results.length > 0);
      assert.deepEqual(
        results.filter(({ outcome }) => outcome !== "done"),
        [],
      );
    });
  }
}

if (process.argv[1] === import.meta.filename) {
  const { values, positionals } = parseArgs({ options: { playwright: { type: "boolean" } }, allowPositionals: true });
  const chosen = (positionals.length > 0 ? positionals : LIBRARIES).map((name) => name.split(":"));
  const gallery = await startGallery(chosen.map(([library]) => library));
  const contender = await (values.playwright ? startPlaywright() : startTabshell());
  const totals = {};
  try {
    for (const [library, fields] of chosen) {
      const results = await sweep(contender, gallery.pageOf(library), fields?.split(","));
      console.log(`${library}: ${results.filter(({ detail }) => !detail).length} of ${results.length}`);
      for (const { field, outcome, detail } of results) {
        totals[outcome] = (totals[outcome] ?? 0) + 1;
        if (detail) console.log(`  ${field}, ${outcome}: ${detail.replace(/\s*\n\s*/g, " / ").slice(0, 400)}`);
      }
    }
    console.log(totals);
  } finally {
    await Promise.all([contender.close(), gallery.close()]);
  }
}
