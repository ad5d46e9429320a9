import assert from "node:assert/strict";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";
import { exitOf, kernelOf, outputMatching, PNG } from "./support.js";

const workspace = await createWorkspace({ after });
await workspace.write({
  "args.ts": "#!/usr/bin/env tabshell\nconst list: string[] = args; console.log(list.join('|')); 'unshown'",
  "streams.js": "nodeRepl.write('out'); console.error('err')",
  "unawaited.js": "(async () => { await new Promise((r) => setTimeout(r, 20)); console.log('done') })()",
  "stray.js": "setInterval(() => {}, 1000); Promise.reject(new Error('stray'))",
  "throws.mjs": "console.log('first');\nnull.x",
  "stuck.js": "await new Promise(() => {})",
  "spins.js": "console.log('started'); for (;;);",
  "latin1.js": Buffer.from([0x27, 0xe9, 0x27]),
  "../skill/main.js": "import text from './helper.js'; console.log(text)",
  "../skill/helper.js": "export default 'helped'",
});

for (const [name, args, input, status, stdout, stderr] of [
  ["run passes arguments", ["run", "args.ts", "--", "a b", "--json"], "", 0, "a b|--json\n", /^$/],
  ["run keeps the streams apart", ["run", "streams.js"], "", 0, "out", /^err\n$/],
  ["run waits for un-awaited work", ["run", "unawaited.js"], "", 0, "done\n", /^$/],
  ["run may read the script's folder", ["run", "../skill/main.js"], "", 0, "helped\n", /^$/],
  ["run fails on a stray rejection", ["run", "stray.js"], "", 1, "", /^\[script\] Error: stray/],
  ["run points at the file", ["run", "throws.mjs"], "", 1, "first\n", /throws\.mjs:2:6\n {4}null\.x/],
  ["run notices a promise that cannot settle", ["run", "stuck.js"], "", 1, "", /nothing is left to settle/],
  ["run obeys --timeout", ["run", "--timeout", "0.2", "stuck.js"], "", 1, "", /^\[kernel\] TimeoutError/],
  ["run needs its file", ["run", "absent.js"], "", 2, "", /^\[script\] cannot read the script "absent\.js"/],
  ["run needs UTF-8", ["run", "latin1.js"], "", 2, "", /UTF-8/],
  ["piped input is a script", [], "const a: number =\n 1\nconsole.log(a); a", 0, "1\n", /^$/],
  ["piped input can fail", [], "throw new Error('no')", 1, "", /^\[script\] Error: no/],
  ["eval shows a value", ["eval", "-1"], "", 0, "-1\n", /^$/],
  ["eval reads standard input", ["eval", "-"], "nodeRepl.write('é')", 0, "é", /^$/],
  ["eval keeps notices out of the output", ["eval", "Promise.reject(1); 2"], "", 0, "2\n", /^notice \(warning\)/],
  ["eval keeps output before an error", ["eval", "console.log(1); x"], "", 1, "1\n", /^\[script\] ReferenceError/],
  ["an unknown browser", ["eval", "--browser", "safari", "1"], "", 2, "", /Browser is not available: safari/],
  ["a missing folder", ["run", "--allow-read", "absent", "args.ts"], "", 2, "", /--allow-read "absent"/],
  ["a bad timeout", ["eval", "--timeout", "0", "1"], "", 2, "", /above 0/],
  ["a bad session name", ["eval", "--session", "../x", "1"], "", 2, "", /letters, digits/],
  ["an unknown session", ["sessions", "close", "absent"], "", 2, "", /no session is named absent/],
  ["an unknown command", ["frobnicate"], "", 2, "", /unrecognized subcommand/],
]) {
  test(`command line: ${name}`, async () => {
    const result = await workspace.run(args, { input });
    assert.match(result.stderr, stderr);
    assert.deepEqual([result.status, result.stdout], [status, stdout]);
  });
}

test("--json holds the output, the error and its place", async () => {
  const { status, stdout, stderr } = await workspace.run(["run", "--json", "throws.mjs"]);
  const { ok, output, error } = JSON.parse(stdout);
  assert.deepEqual(
    [status, stderr, ok, output, error.layer, error.code, error.location.line],
    [1, "", false, "first\n", "script", "thrown", 2],
  );
  assert.equal(JSON.parse((await workspace.run(["--json", "run", "absent.js"])).stdout).error.code, "unreadable");
});

test("an image is saved to a file that outlasts the session", async () => {
  const input = `await nodeRepl.emitImage('data:image/png;base64,${PNG}')`;
  const [file] = JSON.parse((await workspace.run(["--json"], { input })).stdout).images;
  assert.equal(await readFile(file, "base64"), PNG);
});

for (const [signal, status] of [
  ["SIGINT", 130],
  ["SIGTERM", 143],
]) {
  test(`${signal} ends a script and leaves nothing behind`, async (t) => {
    const own = await createWorkspace(t);
    const child = own.spawn(["run", `${workspace.cwd}/spins.js`]);
    await outputMatching(child.stdout, /started/);
    const kernel = kernelOf(child.pid);
    assert.equal(await readFile(`/proc/${kernel.pid}/environ`, "utf8"), "");
    child.kill(signal);
    assert.deepEqual(await once(child, "exit"), [status, null]);
    await exitOf(kernel.pid);
    assert.deepEqual(await readdir(`${own.home}/scratch`), []);
  });
}

test("a script ends when its reader goes", async () => {
  const child = workspace.spawn([]);
  child.stdin.end("for (;;) console.log('y')");
  await once(child.stdout, "data");
  child.stdout.destroy();
  assert.deepEqual(await once(child, "exit"), [1, null]);
});
