import assert from "node:assert/strict";
import { once } from "node:events";
import { constants, watch } from "node:fs";
import { copyFile, mkdir, readFile, rename, rm, stat, symlink, utimes } from "node:fs/promises";
import { text } from "node:stream/consumers";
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

test("a session that has ended comes back only with its restrictions, until it is closed", async (t) => {
  const { workspace, evaluate, list } = await setUp(t);
  await mkdir(`${workspace.root}/project`);
  await workspace.write({ "../project/tabshell.toml": "" });
  for (const [flags, options, lacking] of [
    [["--deny-site", "*", "--allow-site", "a.test"], {}, /--allow-site a\.test, --deny-site \*/],
    [["--profile", "bank"], {}, /--profile bank/],
    [["--proxy", "proxy.test:3128"], {}, /--proxy/],
    [[], { cwd: `${workspace.root}/project` }, /the rules in .*tabshell\.toml/],
  ]) {
    const start = (...more) => evaluate("1", ["--session", "a", ...flags, ...more], options);
    const checkRefused = async () => {
      const { status, stderr } = await workspace.run(["eval", "--session", "a", "1"]);
      assert.equal(status, 2);
      assert.match(stderr, new RegExp(`has ended.*${lacking.source}[^]*tabshell sessions close a`));
    };
    await start("--idle-timeout", "0.1");
    await exitOf(...(await list()).map((session) => session.pid));
    await checkRefused();
    await start();
    const [{ pid }] = await list();
    process.kill(pid, "SIGKILL");
    await exitOf(pid);
    await checkRefused();
    await checkRefused();
    assert.equal((await workspace.run(["sessions", "close", "a"])).stdout, "Closed a\n");
    assert.equal(await evaluate("2", ["--session", "a"]), "2");
    await workspace.run(["sessions", "close", "a"]);
  }
});

test("agents do not share a folder's session, unless they name it", async (t) => {
  const { workspace, evaluate, list } = await setUp(t);
  const [ann, bob] = [{ env: { CODEX_THREAD_ID: "ann" } }, { env: { CODEX_THREAD_ID: "bob" } }];
  await evaluate("const owner = 'ann'", [], ann);
  for (const other of [bob, { env: { CLAUDE_CODE_SESSION_ID: "ann" } }, {}]) {
    const { status, stderr } = await workspace.run(["eval", "owner = 'other'"], other);
    assert.equal(status, 2);
    assert.match(stderr, /another caller's[^]*--session NAME/);
  }
  assert.equal(await evaluate("owner", [], ann), "ann");
  assert.equal(await evaluate("owner", ["--session", (await list())[0].name], bob), "ann");

  const named = { env: { ...bob.env, TABSHELL_SESSION: "bobs" } };
  await evaluate("const owner = 'bob'", [], named);
  assert.equal(await evaluate("owner", ["--session", "bobs"]), "bob");
  assert.equal(await evaluate("typeof owner", ["--session", "third"], named), "undefined");
  assert.match((await workspace.run(["eval", "1"], { env: { TABSHELL_SESSION: "../x" } })).stderr, /TABSHELL_SESSION/);
});

test("a terminal has its folder's session for as long as it is open", async (t) => {
  const { workspace } = await setUp(t);
  const hostIds = Object.keys(process.env).filter((name) => /(SESSION|THREAD|CONVERSATION)_ID$/.test(name));
  const env = { ...Object.fromEntries(hostIds.map((name) => [name, ""])), SHELL: "/bin/sh", BINARY: binary };
  const inTerminal = (line) => [["-qefc", line, "/dev/null"], { command: "script", env }];
  const first = workspace.spawn(...inTerminal(`"$BINARY" eval 'const n = 41'; "$BINARY" eval n; read line`));
  for (let output = ""; !output.includes("41");) output += await once(first.stdout, "data");
  const second = async () => text(workspace.spawn(...inTerminal(`"$BINARY" eval 'n + 1'`)).stdout);
  assert.match(await second(), /another caller's: the terminal/);
  first.stdin.write("\n");
  await once(first, "exit");
  assert.match(await second(), /42/);
});

test("a session ends with its folder, and the next one works in the folder that is there now", async (t) => {
  const { workspace, evaluate } = await setUp(t);
  const read = "(await import('node:fs')).readFileSync('data.txt', 'utf8')";
  await evaluate("1");
  for (const [content, takeAway] of [
    ["renamed", () => rename(workspace.cwd, `${workspace.cwd}.old`)],
    ["removed", () => rm(workspace.cwd, { recursive: true })],
  ]) {
    await takeAway();
    await workspace.write({ "data.txt": content });
    const { stdout, stderr } = await workspace.run(["eval", read]);
    assert.equal(stdout, `${content}\n`);
    assert.match(stderr, /notice \(restart\).*moved or replaced/);
  }
});

test("a cell that waits behind another for longer than its time limit does not run", async (t) => {
  const { workspace, evaluate } = await setUp(t);
  await workspace.write({ state: "" });
  const watcher = watch(workspace.cwd);
  t.after(() => watcher.close());
  const busy = workspace.spawn(["eval", "(await import('node:fs')).rmSync('state'); await new Promise(() => {})"]);
  await once(watcher, "change");
  const { status, stderr } = await workspace.run(["eval", "--timeout", "0.2", "globalThis.ran = true"]);
  assert.equal(status, 1);
  assert.match(stderr, /did not run: the session .* was busy/);
  busy.kill();
  assert.equal(await evaluate("typeof ran"), "undefined");
});

test("a call for a throwaway browser does not get a profile, and the list shows what calls inherit", async (t) => {
  const { workspace, evaluate } = await setUp(t);
  await evaluate("1", ["--profile", "bank", "--allow-site", "a.test"]);
  assert.match((await workspace.run(["eval", "--browser", "isolated", "1"])).stderr, /started with --profile bank/);
  assert.match((await workspace.run(["sessions"])).stdout, /\t--profile bank --allow-site a\.test\n/);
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
