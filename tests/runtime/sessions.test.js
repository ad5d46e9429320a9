import assert from "node:assert/strict";
import { constants } from "node:fs";
import { copyFile, mkdir, readFile, rename, rm, stat, symlink, utimes } from "node:fs/promises";
import { test } from "node:test";
import { binary, createWorkspace } from "../support/tabshell.js";
import { exitOf, kernelOf } from "./support.js";

async function setUp(t) {
  const workspace = await createWorkspace(t);
  const evaluate = async (code, args = [], options = {}) => {
    const { status, stdout, stderr } = await workspace.run(["eval", ...args, code], options);
    assert.equal(status, 0, stderr);
    return stdout.trimEnd();
  };
  const list = async () => JSON.parse((await workspace.run(["sessions", "--json"])).stdout);
  return { workspace, evaluate, list };
}

test("a session lasts for its folder or its name, until it is closed", async (t) => {
  const { workspace, evaluate, list } = await setUp(t);
  const elsewhere = { cwd: `${workspace.root}/elsewhere` };
  await mkdir(elsewhere.cwd);
  await evaluate("const where = 'folder'");
  await evaluate("const where = 'named'", ["--session", "a"]);
  assert.equal(await evaluate("where"), "folder");
  assert.equal(await evaluate("typeof where", [], elsewhere), "undefined");
  assert.equal(await evaluate("where", ["--session", "a"], elsewhere), "named");
  assert.equal((await stat(`${workspace.home}/sockets`)).mode & 0o777, 0o700);

  const sessions = await list();
  assert.equal(sessions.length, 3);
  assert.equal((await workspace.run(["sessions", "close", "a"])).status, 0);
  assert.equal(await evaluate("typeof where", ["--session", "a"]), "undefined");
  await workspace.run(["sessions", "close", "--all"]);
  assert.deepEqual(await list(), []);
  await exitOf(...sessions.map(({ pid }) => pid));
});

test("calls that race to start a session get one, and all are answered", async (t) => {
  const { evaluate, list } = await setUp(t);
  const counts = await Promise.all(Array.from({ length: 8 }, () => evaluate("globalThis.n = (globalThis.n ?? 0) + 1")));
  assert.equal(counts.sort().join(""), "12345678");
  assert.equal((await list()).length, 1);
});

test("flags that conflict with the running session are a wrong call", async (t) => {
  const { workspace, evaluate } = await setUp(t);
  await evaluate("const ran = 0", ["--allow-read", ".."]);
  for (const flags of [["--headed"], ["--allow-write", ".."]]) {
    const { status, stderr } = await workspace.run(["eval", ...flags, "ran++"]);
    assert.equal(status, 2);
    assert.match(stderr, new RegExp(`without ${flags[0]}[^]*tabshell sessions close`));
  }
  assert.equal(await evaluate("ran", ["--allow-read", workspace.root, "--timeout", "5"]), "0");
});

test("a session ends when it is idle, or when its socket is deleted", async (t) => {
  const { workspace, evaluate, list } = await setUp(t);
  await evaluate("1", ["--session", "lost"]);
  const [{ pid }] = await list();
  await rm(`${workspace.home}/sockets/lost.sock`);
  const slow = "const kept = await new Promise((resolve) => setTimeout(resolve, 400, 'a busy one stays')); kept";
  assert.equal(await evaluate(slow, ["--idle-timeout", "0.1"]), "a busy one stays");
  await exitOf(pid, ...(await list()).map((session) => session.pid));
  assert.equal(await evaluate("typeof kept"), "undefined");
});

test("a killed session takes its kernel along, and is replaced", async (t) => {
  const { evaluate, list } = await setUp(t);
  await evaluate("const lost = 1");
  const [{ pid }] = await list();
  const kernel = kernelOf(pid);
  process.kill(pid, "SIGKILL");
  await exitOf(pid, kernel.pid);
  assert.deepEqual(await list(), []);
  assert.equal(await evaluate("typeof lost"), "undefined");
});

test("a caller's death cancels its cell", async (t) => {
  const { workspace, evaluate, list } = await setUp(t);
  await evaluate("const began = 'no'");
  const kernel = kernelOf((await list())[0].pid);
  const ticksSpent = async () => Number((await readFile(`/proc/${kernel.pid}/stat`, "utf8")).split(" ")[13]);
  const atRest = await ticksSpent();
  const caller = workspace.spawn(["eval", "--timeout", "600", "began = 'yes'; for (;;);"]);
  // The kernel's use of the processor is the only sign that the cell is running.
  while ((await ticksSpent()) < atRest + 10);
  caller.kill("SIGKILL");
  assert.equal(await evaluate("began"), "yes");
});

test("a home too long for a socket's address still works", async (t) => {
  const { workspace, evaluate } = await setUp(t);
  workspace.home = `${workspace.root}/${"long".repeat(40)}`;
  await evaluate("const kept = 1", ["--session", "n".repeat(64)]);
  assert.equal(await evaluate("kept", ["--session", "n".repeat(64)]), "1");
});

test("a moved or linked binary keeps its sessions, and an upgraded one notices them", async (t) => {
  const { workspace, evaluate } = await setUp(t);
  const [first, moved, link] = ["first", "moved", "link"].map((name) => `${workspace.root}/${name}`);
  await copyFile(binary, first, constants.COPYFILE_FICLONE);
  const server = await workspace.mcp([], { command: first });
  await evaluate("const kept = 1", [], { command: first });
  await rename(first, moved);
  await symlink(moved, link);
  assert.equal(await evaluate("kept", [], { command: link }), "1");

  await utimes(moved, 1, 1);
  const { status, stderr } = await workspace.run(["eval", "kept"], { command: link });
  assert.equal(status, 2);
  assert.match(stderr, /older or other build[^]*tabshell sessions close/);
  await rm(moved);
  assert.equal(await server.output("'a kernel still starts'"), "a kernel still starts");
});

test("a session holds none of its first caller's pipes open", { timeout: 20_000 }, async (t) => {
  const { workspace } = await setUp(t);
  const { stdout } = await workspace.run(["-c", '"$0" eval 1 3>&1 | cat', binary], { command: "sh" });
  assert.equal(stdout, "1\n");
});
