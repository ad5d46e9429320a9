import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { after, describe, test } from "node:test";
import { binary, createWorkspace } from "../support/tabshell.js";
import { failureOf, kernelOf } from "./support.js";

const ATTEMPTS = ["read a file", "write a file", "connect", "start a program", "signal a process", "trace a process"];
/** The version of Landlock that first refuses each. */
const LANDLOCK_SINCE = [1, 1, 4, 1, 6, 1];

const workspace = await createWorkspace({ after });

describe("on Linux", { skip: process.platform !== "linux" && "these mechanisms are Linux's" }, () => {
  const without = `${workspace.root}/without`;
  execFileSync("cc", ["-o", without, `${import.meta.dirname}/without.c`]);

  /** Has a real kernel try this test's file, port and process. Gives its report, and what was seen from here. */
  async function examineWithout(mechanisms, context) {
    const server = createServer().listen(0, "127.0.0.1");
    context.after(() => server.close());
    await once(server, "listening");
    const [{ port }, callers] = [server.address(), []];
    server.on("connection", (socket) => (callers.push(socket.remotePort), socket.destroy()));
    await workspace.write({ existing: "private" });
    const newFile = `${workspace.cwd}/new without ${mechanisms}`;
    const targets = { existingFile: `${workspace.cwd}/existing`, newFile, port, program: binary, process: process.pid };

    // A kernel both reads and writes its standard input, which Node.js allows only of a later descriptor.
    const words = ["-c", 'exec "$@" <&3', "sh", without, mechanisms, binary, "kernel"];
    const kernel = spawn("sh", words, { stdio: ["ignore", "pipe", "inherit", "pipe"] });
    const [header, sizes] = [Buffer.from(JSON.stringify({ Examine: targets })), Buffer.alloc(8)];
    sizes.writeUInt32LE(header.length);
    kernel.stdio[3].write(Buffer.concat([sizes, header]));
    const [answer, printed] = await Promise.all([buffer(kernel.stdio[3]), buffer(kernel.stdout)]);

    // Connections are accepted in order, so any of the kernel's comes before this one.
    await once(connect(port, "127.0.0.1").resume(), "close");
    const seen = { file: existsSync(newFile), connection: callers.length > 1, program: printed.length > 0 };
    return { ...JSON.parse(answer.subarray(8)).Examined, seen };
  }

  const NOTHING = { file: false, connection: false, program: false };

  test("without either mechanism the attempts succeed, and the kernel says so", async (context) => {
    const { landlock, seccomp, possible, seen } = await examineWithout("landlock,seccomp", context);
    assert.deepEqual([landlock, seccomp, seen], [null, false, { file: true, connection: true, program: true }]);
    // Most systems let only root trace a parent.
    assert.deepEqual(
      possible.slice(0, process.getuid() === 0 ? 6 : 5),
      ATTEMPTS.slice(0, process.getuid() === 0 ? 6 : 5),
    );
  });

  for (const lacking of ["nothing", "landlock"]) {
    test(`lacking ${lacking}, a kernel reaches no file, socket, program or process`, async (context) => {
      const { landlock, seccomp, refused, seen } = await examineWithout(lacking, context);
      assert.deepEqual([seccomp, refused, seen], [true, ATTEMPTS, NOTHING]);
      if (lacking === "landlock") assert.equal(landlock, null);
    });
  }

  test("lacking seccomp, Landlock refuses all that its version can", async (context) => {
    const { landlock, seccomp, refused, seen } = await examineWithout("seccomp", context);
    if (landlock === null) return context.skip("this system has no Landlock");
    const expected = ATTEMPTS.filter((_, index) => landlock >= LANDLOCK_SINCE[index]);
    assert.deepEqual([seccomp, refused, seen], [false, expected, { ...NOTHING, connection: landlock < 4 }]);
  });

  test("doctor says what is in force, and what is not", async () => {
    const env = { TABSHELL_CHROME: `${workspace.root}/absent` };
    const { stdout } = await workspace.run(["doctor"], { env });
    assert.match(stdout, /^ok +confined .*, seccomp, \d+ MiB of memory, no environment.*\n +it could not read a file/m);
    assert.doesNotMatch(stdout, /COULD/);
    const bare = await workspace.run(["landlock,seccomp", binary, "doctor"], { command: without, env });
    assert.match(bare.stdout, /confined NO Landlock, NO seccomp[^]*it COULD still read a file, write a file, connect/);
  });

  test("a session's kernel is filtered on every thread, and has only TZ and its channel", async () => {
    const session = await workspace.mcp([], { env: { TZ: "Asia/Tokyo", API_KEY: "private" } });
    await session.output("1");
    const folder = `/proc/${kernelOf(session.pid).pid}`;
    assert.equal(readFileSync(`${folder}/environ`, "utf8"), "TZ=Asia/Tokyo\0");
    const filtersOf = (task) => Number(/Seccomp_filters:\s+(\d+)/.exec(readFileSync(`${task}/status`, "utf8"))[1]);
    for (const thread of readdirSync(`${folder}/task`)) {
      assert.equal(filtersOf(`${folder}/task/${thread}`), filtersOf(`/proc/${session.pid}`) + 1);
    }
    const open = readdirSync(`${folder}/fd`).map((name) => readlinkSync(`${folder}/fd/${name}`));
    assert.deepEqual(new Set(open), new Set([readlinkSync(`${folder}/fd/0`), "/dev/null"]));
  });

  test("a file that tabshell inherited open does not reach the kernel", async () => {
    await workspace.write({ inherited: "", "wait.js": "console.log('up'); setInterval(() => {}, 1000)" });
    const script = workspace.spawn(["-c", 'exec "$0" run wait.js 7<inherited', binary], { command: "sh" });
    await once(script.stdout, "data");
    assert.ok(existsSync(`/proc/${script.pid}/fd/7`));
    assert.ok(!existsSync(`/proc/${kernelOf(script.pid).pid}/fd/7`));
  });

  test("array buffers count against the memory limit, and the bindings outlive it", async () => {
    const session = await workspace.mcp();
    const text = await failureOf(session, "const held = []; for (;;) held.push(new ArrayBuffer(2 ** 28))");
    assert.match(text, /Array buffer allocation failed/);
    const count = Number(await session.output("held.splice(0).length"));
    assert.ok(count >= 4 && count < 10, `${count} buffers of 256 MiB`);
  });
});

test("dates, Intl, WebAssembly, blobs and random values work in the local time zone", async () => {
  const code = `
    const date = new Date(Date.UTC(2024, 6, 1));
    const module = await WebAssembly.compile(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));
    console.log(JSON.stringify([
      date.toString(),
      Intl.DateTimeFormat().resolvedOptions().timeZone,
      date.toLocaleString("de", { timeZone: "America/Lima" }),
      ["z", "ä"].sort(new Intl.Collator("sv").compare),
      WebAssembly.Module.exports(module),
      await new Blob(["text"]).text(),
      Math.random() !== Math.random(),
    ]))`;
  for (const TZ of [undefined, "Europe/Berlin"]) {
    const env = { TZ, LC_ALL: "en_US.UTF-8" };
    const inNode = await workspace.run(["--input-type=module"], { command: process.execPath, input: code, env });
    assert.deepEqual(await workspace.run([], { input: code, env }), inNode);
  }
});
