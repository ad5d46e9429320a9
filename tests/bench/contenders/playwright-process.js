import { chromium } from "playwright-core";
import { WORK } from "../batch.js";
import { time } from "../sampling.js";

let browser;
let page;

async function newPage() {
  browser ??= await chromium.launch({ executablePath: process.argv[2] });
  return (browser.contexts()[0] ?? (await browser.newContext())).newPage();
}

async function open(url) {
  page ??= await newPage();
  await page.goto(url);
  return page.title();
}

async function sampleScenario(name, port) {
  // Loaded late, so that the start-up rows do not pay for the test library.
  const [inScript, { expect }] = await Promise.all([import("../in-script.js"), import("playwright/test")]);
  return inScript.sampleScenario(name, await newPage(), expect, port);
}

async function batch(rows, jobs) {
  browser ??= await chromium.launch({ executablePath: process.argv[2] });
  const results = [];
  const waiting = rows.entries();
  async function work() {
    for (const [index, row] of waiting) {
      const context = await browser.newContext();
      results[index] = await WORK[row.work](await context.newPage(), row);
      await context.close();
    }
  }
  await Promise.all(Array.from({ length: jobs }, work));
  return results;
}

process.on("message", async ({ id, expression }) => {
  try {
    const body = new Function("page", "open", "sampleScenario", "batch", `return ${expression}`);
    process.send({ id, result: await time(() => body(page, open, sampleScenario, batch)) });
  } catch (error) {
    process.send({ id, error: { message: error.message } });
  }
});
process.on("disconnect", () => browser?.close());
