// Long use of one session, and many sessions at once. See docs/reliability.md.

import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { startWithExtension, startWithPort } from "../chrome/users-browser.js";
import { IS_LONG_RUN } from "../support/long-run.js";
import { createWorkspace } from "../support/tabshell.js";
import { settles } from "./checks.js";
import { familyOf, isAlive, kernelsOf, naming, usageOf } from "./processes.js";
import { startShop } from "./shop.js";

const SAMPLES = 40;
/** What the allocators and V8's heap may still gain once they are warm. */
const SLACK_MEBIBYTES = 6;
const PATIENT = { timeout_ms: 240_000 };

export const BACKENDS = {
  isolated: async () => ({ args: [] }),
  extension: startWithExtension,
  url: startWithPort,
};

/** Each takes its number, and gives its code and what must come of it. */
const CELLS = [
  (n) => [`const list = Array(100).fill(${n}); let sum = list[0]; sum`, `${n}`],
  (n) => [`function give(): number { return ${n} } class Box { value = give() } new Box().value`, `${n}`],
  (n) => [`throw new Error("thrown ${n}")`, new RegExp(`^\\[script\\] .*thrown ${n}`)],
  (n) => [`const broken${n} = ;`, /^\[script\]/],
  (n) => [`const { double } = await import("./double.mjs"); double(${n})`, `${2 * n}`],
  (n) => [`import { join } from "node:path"; console.log(join("a", "${n}"))`, new RegExp(`^a/${n}`)],
  (n) => [`Promise.reject(new Error("unhandled")); await new Promise((done) => setTimeout(done)); ${n}`, `${n}`],
  (n) => [`const locator = page.getByRole("button").filter({ hasText: "Buy" }).or(page.locator("#n${n}")); 1`, "1"],
  (n) => [`const hear = () => ${n}; page.on("close", hear).off("close", hear); 1`, "1"],
];
/** These cost the browser's time or the clock's, so they come less often. */
const SLOW_CELLS = [
  () => ["await locator.count()", "1"],
  (n) => [`const handle = await page.evaluateHandle(() => ({ n: ${n} })); (await handle.jsonValue()).n`, `${n}`],
  () => ["const element = await locator.elementHandle(); await element.dispose(); 1", "1"],
  (n) => [
    `const heard = page.waitForEvent("console"); await page.evaluate("console.log(${n})"); (await heard).text()`,
    `${n}`,
  ],
  () => ["setInterval(() => list, 1000); await new Promise(() => {})", /timed out/, { timeout_ms: 5 }],
  () => ['await page.waitForEvent("popup")', /timed out/, { timeout_ms: 5 }],
  () => ['await page.locator("#missing").click()', /timed out/, { timeout_ms: 5 }],
  () => ["for (;;);", /timed out/, { timeout_ms: 2 }],
];

const show = ({ mebibytes, descriptors }) => `${mebibytes.toFixed(1)} MiB and ${descriptors} descriptors`;

async function using(backend, work) {
  const [workspace, shop] = await Promise.all([createWorkspace(), startShop()]);
  try {
    return await work({ workspace, shop, browser: await BACKENDS[backend](workspace) });
  } finally {
    await Promise.all([workspace.dispose(), shop.close()]);
  }
}

/** Takes `count` steps. Gives the least that each process used in the second quarter of them, and in the last. */
async function measure(count, processes, step) {
  const samples = [];
  for (let n = 1; n <= count; n++) {
    await step(n);
    if (n % Math.ceil(count / SAMPLES)) continue;
    samples.push(Object.values(processes).map(usageOf));
    if (IS_LONG_RUN) console.log(`${n} of ${count}: ${samples.at(-1).map(show).join("; ")}`);
  }
  const least = (quarter, index) => {
    const part = samples.slice((samples.length * (quarter - 1)) / 4, (samples.length * quarter) / 4);
    const fields = Object.keys(part[0][index]);
    return Object.fromEntries(fields.map((field) => [field, Math.min(...part.map((it) => it[index][field]))]));
  };
  return Object.keys(processes).map((name, index) => ({ name, early: least(2, index), late: least(4, index) }));
}

export function checkFlat(context, usages) {
  for (const { name, early, late } of usages) context.diagnostic(`${name}: ${show(early)}, then ${show(late)}`);
  for (const { name, early, late } of usages) {
    assert.ok(late.descriptors <= early.descriptors, `the ${name} gains descriptors`);
    assert.ok(late.mebibytes <= early.mebibytes + SLACK_MEBIBYTES, `the ${name} gains memory`);
  }
}

const processesOf = (session) => ({ session: session.pid, kernel: kernelsOf(session.pid)[0].pid });

export const soakCells = (count) =>
  using("isolated", async ({ workspace, shop }) => {
    await workspace.write({ "double.mjs": "export const double = (n) => 2 * n;" });
    const session = await workspace.mcp();
    await session.output(`const page = (await browser.tabs.new()).playwright; await page.goto("${shop.origin}/shop")`);
    return measure(count, processesOf(session), async (n) => {
      const kinds = n % 10 ? CELLS : SLOW_CELLS;
      const [code, expected, input] = kinds[(n % 10 ? (n % 10) - 1 : n / 10) % kinds.length](n);
      const { text } = await session.js(code, input);
      assert[expected instanceof RegExp ? "match" : "equal"](text, expected);
    });
  });

/** Each tab is used, and then closed in one of the three ways. */
export const soakTabs = (backend, count) =>
  using(backend, async ({ workspace, shop, browser }) => {
    const session = await workspace.mcp(browser.args);
    await session.output("await browser.user.openTabs()");
    const endings = ["await tab.close()", "await browser.tabs.finalize({})", "await page.close()"];
    const processes = { ...processesOf(session), ...(browser.host && { host: browser.host }) };
    return measure(count, processes, async (n) => {
      const code = `const tab = await browser.tabs.new(), page = tab.playwright;
        page.on("request", () => {}).setDefaultTimeout(60_000);
        await tab.goto("${shop.origin}/shop?${n}");
        await page.evaluateHandle(() => document.body);
        await tab.snapshot();
        await page.getByText("Buy").click();
        ${endings[n % endings.length]}`;
      await session.output(code, PATIENT);
      assert.equal(shop.ordersOf(`${n}`), 1);
    });
  });

/** A tab's log keeps what it posts, so a few tabs show whether the session lets go of them. */
export const soakHeavyTabs = (count) =>
  using("isolated", async ({ workspace, shop }) => {
    const session = await workspace.mcp();
    const code = `const tab = await browser.tabs.new();
      await tab.goto("${shop.origin}/shop");
      await tab.playwright.evaluate(() => fetch("/order", { method: "POST", body: "a".repeat(1e6) }).then(() => {}));
      await tab.close()`;
    return measure(count, { session: session.pid }, () => session.output(code, PATIENT));
  });

/** All the sessions hold a tab at the same moment. Each then places one order, and sees only its own tab. */
export const crowd = (backend, count) =>
  using(backend, async ({ workspace, shop, browser }) => {
    const sessions = [];
    const run = (session, code) => session.js(code, PATIENT, { timeout: 2 * PATIENT.timeout_ms });
    // One after another, since no small machine starts fifty browsers within a call's limit.
    for (let n = 0; n < count; n++) {
      sessions.push(await workspace.mcp(browser.args));
      await sessions[n].output(
        "const page = (await browser.tabs.new()).playwright; page.setDefaultTimeout(0)",
        PATIENT,
      );
    }
    const order = (session, n) => {
      const code = `await page.goto("${shop.origin}/shop?${n}"); await page.getByText("Buy").click();
        (await browser.tabs.list()).map(({ url }) => url).join()`;
      return run(session, code).then(({ text }) => [text, shop.ordersOf(`${n}`)]);
    };
    const expected = sessions.map((_, n) => [`${shop.origin}/shop?${n}`, 1]);
    assert.deepEqual(await Promise.all(sessions.map(order)), expected);

    const started = sessions.flatMap(({ pid }) => familyOf(pid));
    await Promise.all(sessions.map((session) => session.close()));
    await settles(async () => {
      assert.deepEqual([...started.filter(isAlive), ...naming(path.join(workspace.home, "scratch"))], []);
      assert.deepEqual(await readdir(path.join(workspace.home, "scratch")), []);
    });
  });
