// Real MCP hosts, from their npm packages. Each scenario runs in namespaces of its own, with only a loopback network and
// none of this machine's environment, so a host can reach no account and leaves no process behind.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { findBrowser } from "../support/browser.js";
import { binary } from "../support/tabshell.js";

const SCENARIOS = path.join(import.meta.dirname, "scenarios");
const AS_ROOT = process.getuid() === 0 ? [] : ["--map-root-user"];
const NAMESPACES = [...AS_ROOT, "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
// The sockets of the user's own sessions are hidden too. The shell stays, to reap orphans.
const PREPARE = 'ip link set lo up && { [ ! -d /run/user ] || mount -t tmpfs none /run/user; } && "$@"; exit';
const PATH = [path.dirname(process.execPath), "/usr/bin", "/bin", "/usr/sbin", "/sbin"].join(path.delimiter);

for (const name of readdirSync(SCENARIOS)) {
  test(path.parse(name).name, { skip: process.platform !== "linux" }, async ({ signal }) => {
    const node = [process.execPath, "--test-reporter=spec", path.join(SCENARIOS, name)];
    const env = { PATH, LANG: "C.UTF-8", TABSHELL_BIN: binary, TABSHELL_CHROME: findBrowser() };
    const { promise, resolve } = Promise.withResolvers();
    const options = { env, signal, killSignal: "SIGKILL" };
    execFile("unshare", [...NAMESPACES, "sh", "-c", PREPARE, "sh", ...node], options, (...ended) => resolve(ended));
    const [error, stdout, stderr] = await promise;
    assert.ok(!error && /^ℹ pass [1-9]/m.test(stdout), stdout + stderr);
  });
}
