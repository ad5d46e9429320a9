// What all contenders share: the pages, the headless shell with one set of flags, and scratch folders.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { BROWSER_FLAGS, findHeadlessBrowser } from "../support/browser.js";
import { startServer } from "../support/server.js";
import manifest from "./package.json" with { type: "json" };
import { ROUTES } from "./pages.js";

export async function createField() {
  const executable = findHeadlessBrowser();
  const scratch = mkdtempSync(path.join(os.tmpdir(), "bench-"));
  const browser = path.join(scratch, path.basename(executable));
  const flags = BROWSER_FLAGS.map((flag) => `'${flag}'`).join(" ");
  writeFileSync(browser, `#!/bin/sh\nexec "$BENCH_BROWSER" ${flags} "$@"\n`, { mode: 0o755 });
  const server = await startServer(ROUTES);
  const env = { ...process.env, BENCH_BROWSER: executable, NO_UPDATE_NOTIFIER: "1" };
  const version = execFileSync(executable, ["--version"], { encoding: "utf8", stdio: "pipe" });
  const running = new Map();
  let folders = 0;

  function newPlace() {
    const cwd = path.join(scratch, String(folders++));
    mkdirSync(cwd);
    return { browser, cwd, env };
  }
  const start = (contender) => contender.start(newPlace());

  return {
    server,
    newPlace,
    machine: {
      processor: os.cpus()[0]?.model,
      cores: os.availableParallelism(),
      load: os.loadavg()[0],
      browser: `${/headless.shell/.test(executable) ? "the headless shell of " : ""}Chromium ${/\d+/.exec(version)}`,
      node: process.version,
      packages: manifest.devDependencies,
    },

    /** Gives `use` a driver in new processes, and ends them. */
    async withFresh(contender, use) {
      const driver = start(contender);
      try {
        return await use(driver);
      } finally {
        await driver.close();
      }
    },

    /** A driver that lasts from row to row. */
    warm(contender) {
      if (!running.has(contender)) running.set(contender, start(contender));
      return running.get(contender);
    },

    async close() {
      await Promise.allSettled([...running.values()].map((driver) => driver.close()));
      await server.close();
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
