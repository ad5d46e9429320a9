// Runs the cases on Playwright, which proves that they state its behaviour. selection.js says how to narrow the run.
import * as fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { chromium, selectors } from "playwright-core";
import { expect } from "playwright/test";
import { BROWSER_FLAGS, findBrowser } from "../support/browser.js";
import { startServer } from "../support/server.js";
import { resetContext, runCase } from "./run-case.js";
import { selectTopics } from "./selection.js";

const TOPICS_AT_ONCE = 3;

const idlePages = new WeakSet();
const topics = await selectTopics();
const server = await startServer();
const scratch = await fs.mkdtemp(path.join(os.tmpdir(), "tabshell-oracle-"));
const browser = await chromium.launch({
  executablePath: findBrowser(),
  chromiumSandbox: true,
  args: [...BROWSER_FLAGS, "--renderer-process-limit=1"],
});

after(async () => {
  await browser.close();
  await server.close();
  await fs.rm(scratch, { recursive: true });
});

/**
 * Opening a window and starting a renderer would be most of a case's cost. So a context keeps some idle pages, whose
 * renderers the process limit makes later pages of the same site share. Different sites still get different processes.
 */
async function openContext(options) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
  context.setDefaultTimeout(10_000);
  for (const url of ["about:blank", server.empty]) idlePages.add(await openPage(context, url));
  return context;
}

async function openPage(context, url) {
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** False when a page stays open, as one may that is told to close just as it commits a navigation. */
function closePages(context) {
  const used = context.pages().filter((page) => !idlePages.has(page));
  const closing = Promise.all(used.map((page) => page.close()));
  return Promise.race([closing.then(() => true), delay(2000, false, { ref: false })]);
}

describe("Playwright", { concurrency: TOPICS_AT_ONCE }, () => {
  for (const { topic, names, contextOptions, spoilsContext } of topics) {
    describe(topic, { concurrency: 1 }, () => {
      let context;
      after(() => context?.close());

      for (const [index, name] of names.entries()) {
        const run = async (attempt) => {
          context ??= await openContext(contextOptions);
          const tmpDir = path.join(scratch, `${topic}-${index}-${attempt}`);
          try {
            const page = await context.newPage();
            await runCase({
              topic,
              name,
              port: server.port,
              page,
              expect,
              selectors,
              fs,
              tmpDir,
              wrapBytes: Buffer.from,
            });
          } finally {
            if (!spoilsContext && (await closePages(context))) await resetContext(context);
            else context = void (await context.close());
          }
        };
        // Playwright has races of its own, which say nothing about the case. tabshell's run gets no second try.
        test(name, { timeout: 80_000 }, (running) =>
          run(1).catch((error) => {
            running.diagnostic(`Playwright failed once: ${error.message}`);
            return run(2);
          }),
        );
      }
    });
  }
});
