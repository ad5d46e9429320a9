// Runs the cases on Playwright, which proves that they state its behaviour. selection.js says how to narrow the run.
import * as fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { chromium } from "playwright-core";
import { expect } from "playwright/test";
import { BROWSER_FLAGS, findBrowser } from "../support/browser.js";
import { startServer } from "../support/server.js";
import { resetContext, runCase } from "./run-case.js";
import { selectTopics } from "./selection.js";

const TOPICS_AT_ONCE = 3;

const topics = await selectTopics();
const server = await startServer();
const scratch = await fs.mkdtemp(path.join(os.tmpdir(), "tabshell-oracle-"));
const browser = await chromium.launch({
  executablePath: findBrowser(),
  chromiumSandbox: true,
  args: BROWSER_FLAGS,
});

after(async () => {
  await browser.close();
  await server.close();
  await fs.rm(scratch, { recursive: true });
});

/** False when a page stays open, as one does that is told to close just as it commits a navigation. */
function closePages(context) {
  const closing = Promise.all(context.pages().map((page) => page.close()));
  return Promise.race([closing.then(() => true), delay(2000, false, { ref: false })]);
}

describe("Playwright", { concurrency: TOPICS_AT_ONCE }, () => {
  for (const { topic, names, contextOptions } of topics) {
    describe(topic, { concurrency: 1 }, () => {
      let context;
      after(() => context?.close());

      for (const [index, name] of names.entries()) {
        test(name, { timeout: 40_000 }, async (running) => {
          context ??= await browser.newContext({ viewport: { width: 1280, height: 720 }, ...contextOptions });
          context.setDefaultTimeout(10_000);
          running.after(async () => {
            if (await closePages(context)) return resetContext(context);
            await context.close();
            context = undefined;
          });
          const page = await context.newPage();
          const tmpDir = path.join(scratch, `${topic}-${index}`);
          await runCase({ topic, name, port: server.port, page, expect, fs, tmpDir, wrapBytes: Buffer.from });
        });
      }
    });
  }
});
