// Whole programs that must print the same under tabshell as under Node.js, and where tabshell differs on purpose.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { checkUnderBoth } from "../packages/support.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { failureOf, outputMatching, sharedSession } from "./support.js";

const json = JSON.stringify;
const DUAL = {
  "node_modules/dual/package.json": json({
    name: "dual",
    exports: { ".": { browser: "./no.js", node: { import: "./i.mjs", require: "./r.js" } }, "./x/*": "./lib/*.js" },
    imports: { "#own": "./lib/own.js" },
  }),
  "node_modules/dual/i.mjs": `import own from "#own"; export default "imported " + own`,
  "node_modules/dual/r.js": `module.exports = "required " + require("dual/x/own")`,
  "node_modules/dual/lib/own.js": `module.exports = "own"`,
};

for (const [name, files, options] of [
  [
    "the options of files take effect",
    {
      "main.mjs": `import fs from "node:fs"; import { createHmac } from "node:crypto"; import { promisify } from "node:util";
        const { promises: files, constants } = fs, codeOf = (work) => work.then(() => "done", (error) => error.code);
        await files.writeFile("a", ["6162", "0a"], "hex");
        const handle = await files.open("a");
        try { for await (const line of handle.readLines()) console.log(line) } finally { await handle.close() }
        console.log(await codeOf(files.writeFile("a", "new", { signal: AbortSignal.abort() })), await codeOf(files.access("a", constants.X_OK)));
        console.log(await promisify(fs.exists)("a"), (await promisify(fs.read)(fs.openSync("a"), Buffer.alloc(9), 0, 9, 0)).bytesRead);
        fs.writeSync(fs.openSync("b", constants.O_WRONLY | constants.O_CREAT), "made");
        fs.utimesSync("b", 1000, 2000); fs.cpSync("b", "c", { preserveTimestamps: true });
        console.log(fs.statSync("c", { bigint: true }).mtimeMs, fs.readFileSync("c", "utf8"), fs.readFileSync("d", { flag: "a+" }).length);
        console.log(fs.readdirSync(".", "buffer").every(Buffer.isBuffer), createHmac("md5", "6162", { encoding: "hex" }).digest("hex"))`,
    },
  ],
  [
    "require finds files, folders, JSON and packages",
    {
      "main.js": `#!/usr/bin/env node
        console.log(require("./a"), require("./folder"), require("./data"), require("dual"), this === exports);
        console.log(require.resolve("./a"), __filename, __dirname, require.main === module, module.children.length);
        for (const name of ["./absent", "absent"]) try { require(name) } catch (error) { console.log(error.code) }
        import("dual").then((it) => console.log(it.default));
        return;`,
      "a.js": `exports.isMain = require.main === module; sloppy = 010`,
      "folder/index.js": `module.exports = [require("../a") === require("../a.js"), sloppy]`,
      "data.json": `\ufeff{ "a": ["b"] }`,
      ...DUAL,
    },
  ],
  [
    "cycles, the cache, and a module that throws",
    {
      "main.cjs": `console.log(require("./a.cjs").seen);
        delete require.cache[require.resolve("./a.cjs")]; require("./a.cjs");
        for (const n of "12") { require("fs").writeFileSync("made", "exports.n = " + n); console.log(require("./made")); delete require.cache[require.resolve("./made")] }
        for (const _ of "12") try { require("./bad.cjs") } catch (error) { console.log(error.message) }`,
      "a.cjs": `console.log("a"); exports.early = 1; exports.seen = require("./b.cjs"); exports.late = 2`,
      "b.cjs": `module.exports = Object.keys(require("./a.cjs"))`,
      "bad.cjs": `throw new Error("run " + (globalThis.runs = (globalThis.runs ?? 0) + 1))`,
    },
  ],
  [
    "CommonJS is imported by default and by name, in its turn",
    {
      "main.mjs": `import "./first.mjs"; import all, { a, b as c } from "./lib.cjs"; import { a as again } from "./star.mjs";
        import { createRequire } from "node:module"; import data from "./data.json" with { type: "json" };
        const require = createRequire(import.meta.url);
        console.log(all, a, c, again, all === require("./lib.cjs"), data === require("./data.json"));
        console.log((await import("./lib.cjs")).b, import.meta.resolve("dual"));`,
      "first.mjs": `globalThis.setting = "set"`,
      "lib.cjs": `exports.a = globalThis.setting; exports.b = 2`,
      "star.mjs": `import own from "./lib.cjs"; export { own }; export { a } from "./lib.cjs"`,
      "data.json": "[]",
      ...DUAL,
    },
  ],
  [
    "an ES module is required, unless it awaits or is in a cycle",
    {
      "main.mjs": `import "./user.cjs"; import "./sibling.mjs"; export const a = 1`,
      "user.cjs": `const { default: value, __esModule } = require("./plain.mjs"); console.log(value, __esModule);
        for (const name of ["./slow.mjs", "./main.mjs"]) try { require(name) } catch (error) { console.log(error.code) }`,
      "plain.mjs": `export default "plain"`,
      "slow.mjs": `await 1`,
      "sibling.mjs": "",
    },
  ],
  [
    "a package's type makes a module of a file with no import",
    { "main.js": `console.log(typeof module, this)`, "package.json": json({ type: "module" }) },
  ],
  [
    "TypeScript imports its neighbours",
    {
      "main.ts": `import { area, type Shape } from "./shape.ts"; import old from "./old.cts";
        const square: Shape = { side: 2 }; console.log(area(square), old)`,
      "shape.ts": `export interface Shape { side: number }; export const area = (it: Shape) => it.side ** 2`,
      "old.cts": `const name: string = require("path").basename(__filename); module.exports = name`,
    },
  ],
  [
    "ticks, promises and timers run in Node's order",
    {
      "main.cjs": `const queue = (from) => {
          Promise.resolve().then(() => { console.log(from, "promise"); process.nextTick(console.log, from, "late tick") });
          process.nextTick(() => { console.log(from, "tick"); process.nextTick(console.log, from, "inner tick") });
        };
        queue("main");
        setImmediate(() => { queue("immediate"); setTimeout(async () => { await 1; queue("continuation") }) });
        setInterval(() => {}, 1e6).unref();`,
    },
  ],
  [
    "process has its arguments, variables and status",
    {
      "main.js": `process.stdout.write(Buffer.from("é").subarray(0, 1)); process.stdout.write(Buffer.from("é\\n").subarray(1));
        console.log(process.argv.slice(1), process.env.GIVEN, process.cwd(), global === globalThis, { a: "it's" });
        process.once("beforeExit", () => setTimeout(console.log, 1, "more"));
        process.on("exit", (code) => console.log("exit", code)).on("unhandledRejection", console.log);
        process.exitCode = 3; Promise.reject("taken");`,
    },
    { args: ["a", "--b"], env: { GIVEN: "x=y" }, status: 3 },
  ],
  [
    "process.exit stops everything at once",
    {
      "main.mjs": `setInterval(console.log, 1000, "timer"); await 1; Promise.resolve().then(() => console.log("promise"));
        try { console.log("before"); process.exit(7) } catch { console.log("catch") } finally { console.log("finally") }`,
    },
    { status: 7 },
  ],
  ["process.exit(0) as a file loads", { "main.js": `require("./a")`, "a.js": `console.log(1); process.exit(); no` }],
  [
    "the standard input as lines",
    {
      "main.mjs": `import { createInterface } from "readline"; for await (const line of createInterface(process.stdin)) console.log(line.length)`,
    },
    { input: `a\r\n\n${"é".repeat(100_000)}\nlast` },
  ],
  [
    "the standard input at once",
    { "main.js": `console.log(require("fs").readFileSync(0, "utf8").length)` },
    { input: "é".repeat(100_000) },
  ],
]) {
  test(`as under Node.js: ${name}`, (context) => checkUnderBoth(context, files, options));
}

test("a script that has had its answer ends, though its input stays open", async (context) => {
  const workspace = await createWorkspace(context);
  await workspace.write({
    "ask.mjs": `import { createInterface } from "node:readline/promises";
      const lines = createInterface({ input: process.stdin, output: process.stdout });
      console.log("Hello", await lines.question("Name? ")); lines.close();`,
  });
  const child = workspace.spawn(["run", "ask.mjs"]);
  await outputMatching(child.stdout, /Name\? $/);
  child.stdin.write("Ann\n");
  const [, [status]] = await Promise.all([outputMatching(child.stdout, /Hello Ann/), once(child, "exit")]);
  assert.equal(status, 0);
});

test("a script that is blocked on its input can be stopped", async (context) => {
  const workspace = await createWorkspace(context);
  await workspace.write({ "wait.js": `console.log("waiting"); require("fs").readFileSync(0)` });
  const child = workspace.spawn(["run", "wait.js"]);
  await outputMatching(child.stdout, /waiting/);
  child.kill("SIGINT");
  assert.doesNotMatch(await outputMatching(child.stderr, /hint/), /killed/);
});

test("process.env holds only what --env gives", async (context) => {
  const workspace = await createWorkspace(context);
  await workspace.write({ "env.js": `await (async () => console.log(JSON.stringify(process.env)))()` });
  const run = (...flags) => workspace.run(["run", ...flags, "env.js"], { env: { OWN: "1", OTHER: "2" } });
  assert.equal((await run("--env", "OWN", "--env", "B=")).stdout, `{"B":"","OWN":"1"}\n`);
  assert.match((await run("--env", "ABSENT")).stderr, /ABSENT.*not found/);
});

test("a CommonJS script is a skill, whose own check for being the main module holds", async (context) => {
  const workspace = await createWorkspace(context);
  await workspace.write({
    "rows.csv": "id\n1\n",
    "job.cjs": `if (require.main === module) console.log("row", input.id)`,
  });
  const { status, stdout, stderr } = await workspace.run(["run", "job.cjs", "--each", "rows.csv", "--json"]);
  assert.equal(status, 0, stderr);
  assert.match(stdout + stderr, /row 1/);
});

const { workspace, session } = await sharedSession();
await workspace.write({
  "node_modules/outer/index.js": `require("https"); exports.run = () => require("inner")(); exports.id = Math.random()`,
  "node_modules/inner/index.js": `const { execSync } = require("child_process"); module.exports = () => execSync("ls")`,
  "node_modules/native/index.js": `require("./build/addon")`,
  "node_modules/native/build/addon.node": "",
  "loops.cjs": "for (;;);",
  "evaluating.mjs": `import "./requires-sibling.cjs"; import "./sibling.mjs"`,
  "requires-sibling.cjs": `require("./sibling.mjs")`,
  "sibling.mjs": `import "./evaluating.mjs"`,
  "typo.cjs": "\nconst = 1",
  "../outside.js": "",
});

for (const [name, code, expected] of [
  [
    "a package needs a process",
    `require("outer").run()`,
    /execSync of child_process is not available.*"inner", which "outer" uses[^]*no processes/,
  ],
  ["a package needs an add-on", `require("native")`, /native\/build\/addon\.node" is a native add-on[^]*WebAssembly/],
  ["a file outside", `require("../outside")`, /^\[policy\] .*outside the granted/],
  ["no file outside", `require.resolve("../absent")`, /^\[policy\] .*outside the granted/],
  ["a file outside, by way of a package", `require("outer/../../../outside")`, /Cannot find module/],
  ["our own files", `require("library:/kernel/internals.js")`, /is not available/],
  ["our own files, imported", `await import("library:/kernel/internals.js")`, /is not available/],
  ["a cycle through a sibling", `await import("./evaluating.mjs")`, /in a cycle/],
  ["a syntax error", `require("./typo.cjs")`, /SyntaxError[^]*typo\.cjs:2:7/],
  ["bytes that are no text", `process.stdout.write(Buffer.from([255]))`, /not UTF-8[^]*to a file/],
  ["an exit status", `process.exit(2)`, /exited with status 2/],
  [
    "the test runner",
    `import { test } from "@playwright/test"; test.describe.serial("a")`,
    /test runner[^]*chromium\.launch/,
  ],
]) {
  test(`in a cell, the error is clear: ${name}`, async () => assert.match(await failureOf(session, code), expected));
}

test("a required file is read again for each cell, and a package lasts through an exit and a timeout", async () => {
  const cell = `require("./count.cjs") + " " + require("outer").id`;
  await workspace.write({ "count.cjs": "module.exports = 1" });
  const first = await session.output(cell);
  await workspace.write({ "count.cjs": "module.exports = 2" });
  assert.equal(await session.output(`console.log("left"); process.exit(); console.log("not")`), "left\n");
  for (const loop of [
    `require("./loops.cjs")`,
    `(function again() { process.nextTick(again) })(); await new Promise(() => {})`,
  ]) {
    assert.match(await failureOf(session, loop, { timeout_ms: 300 }), /^\[kernel\] Timeout/);
  }
  assert.equal(await session.output(cell), first.replace(/^1/, "2"));
});

test("closing the session's own context saves its HAR, and undoes what was set through it", async (t) => {
  const [workspace, server] = [await createWorkspace(t), await startServer()];
  t.after(() => server.close());
  await workspace.write({
    "main.mjs": `import fs from "node:fs"; import { chromium } from "playwright";
      const first = await chromium.launchPersistentContext("one");
      first.on("close", (it) => console.log("closed", it.isClosed()));
      await first.routeFromHAR("run.har", { update: true });
      await first.addInitScript("window.isMarked = true");
      await first.route("**/*", (route) => route.fulfill({ body: "mock" }));
      await first.close();
      const [page] = (await chromium.launchPersistentContext("two")).pages();
      await page.goto(${json(server.html("real"))});
      console.log(fs.existsSync("run.har"), await page.evaluate("[document.body.innerText, window.isMarked].join()"))`,
  });
  assert.equal((await workspace.run(["run", "main.mjs"])).stdout, "closed true\ntrue real,\n");
});
