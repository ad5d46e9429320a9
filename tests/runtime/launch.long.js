// A browser with a temporary folder of its own, as a snap has, and what a browser asks of the network by itself.

import assert from "node:assert/strict";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { findBrowser } from "../support/browser.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

test("a snap gets a profile that it can see, and doctor fails for a browser that is merely like one", async (t) => {
  const workspace = await createWorkspace(t);
  // The workspace stands for /tmp, so the home folder must lie outside it.
  const HOME = await mkdtemp(`${workspace.root}-home-`);
  t.after(() => rm(HOME, { recursive: true }));
  const script = `#!/bin/sh
    exec unshare --map-root-user --mount sh -c 'mount -t tmpfs none "$0" && exec "$@" --no-sandbox' \\
      "${workspace.root}" "${findBrowser()}" "$@"`;
  async function doctor(name) {
    const TABSHELL_CHROME = path.join(HOME, name);
    await mkdir(path.dirname(TABSHELL_CHROME), { recursive: true });
    await writeFile(TABSHELL_CHROME, script, { mode: 0o755 });
    return (await workspace.run(["doctor"], { env: { HOME, TABSHELL_CHROME } })).stdout;
  }
  assert.match(await doctor("snap/bin/chromium"), /^ok +files /m);
  assert.deepEqual(await readdir(`${HOME}/snap/chromium/common/tabshell-scratch`), []);
  assert.match(await doctor("bin/chromium"), /^FAIL files [^]*temporary folder of its own/m);
});

test("the browser asks for nothing but the script's page", async (t) => {
  const [workspace, server] = await Promise.all([createWorkspace(t), startServer()]);
  t.after(() => server.close());
  const log = `${workspace.root}/network.json`;
  // Its services start within a minute, and a lasting profile has it write the log out as it closes.
  const input = `await (await browser.tabs.new()).goto("${server.empty}"); await new Promise((r) => setTimeout(r, 75_000))`;
  const rules = ["--profile", "quiet", "--deny-site", "*", "--allow-site", server.origin];
  assert.equal((await workspace.run([...rules, `--browser-arg=--log-net-log=${log}`], { input })).status, 0);
  const origins = (await readFile(log, "utf8")).match(/(?<="url":")(http|ws)s?:\/\/[^/"]+/g);
  assert.deepEqual([...new Set(origins)], [server.origin]);
});
