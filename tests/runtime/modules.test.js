import assert from "node:assert/strict";
import { symlink } from "node:fs/promises";
import { test } from "node:test";
import { failureOf, sharedSession } from "./support.js";

const { workspace, session } = await sharedSession();
const packageFiles = (folder, text) => ({
  [`${folder}/package.json`]: JSON.stringify({ exports: { require: "./no.cjs", import: "./index.js" } }),
  [`${folder}/index.js`]: text,
});
await workspace.write({
  "counter.js": "export let count = 0; export const add = () => ++count; export default 'default'",
  "lib/typed.ts": "import { Shape } from './types.js'; export const area = (s: Shape): number => s.side ** 2",
  "lib/types.ts": "export interface Shape { side: number }",
  "lib/fails.ts": "type A = 1;\n\nexport function fail(a?: A): never {\n  throw new Error('typed');\n}",
  "data.json": '\ufeff{ "a": [1],\r\n "__proto__": 2 }',
  "meta.mjs": "export const { url, dirname } = import.meta",
  "even.js": "import { odd } from './odd.js'; export const even = (n) => n === 0 || odd(n - 1)",
  "odd.js": "import { even } from './even.js'; export const odd = (n) => n !== 0 && even(n - 1)",
  "slow.js": "export default await new Promise((resolve) => setTimeout(resolve, 1, 'slow'))",
  "c# 100%/é.js": "export default 'odd name'",
  "broken.js": "\nexport const = 1",
  "broken.json": "{ nope",
  "wrong-name.js": "import { absent } from './counter.js'",
  "wrong-path.js": "\nimport './absent.js'",
  "notes.txt": "text",
  ".hidden/secret.js": "export default 1",
  "../outside.js": "export default 1",
  ...packageFiles("node_modules/near", "export default Math.random()"),
  ...packageFiles("vendor/node_modules/far", "export default 'far'"),
});
await symlink("../outside.js", `${workspace.cwd}/link.js`);

for (const [name, code, expected] of [
  [
    "every form",
    "import d, { add as plus } from './counter.js'; import * as all from './counter.js'; d + plus() + all.count",
    "default11",
  ],
  ["imports are hoisted and live", "add(); import { add, count } from './counter.js'; count", "1"],
  ["an import can be declared again", "import { count } from './counter.js'; const count = 5; count", "5"],
  [
    "TypeScript",
    "import { area } from './lib/typed.ts'; import type { Shape } from './lib/types.ts'; area({ side: 3 })",
    "9",
  ],
  ["JSON", "import data from './data.json' with { type: 'json' }; Object.keys(data).join()", "a,__proto__"],
  ["an absolute path", "(await import(`${nodeRepl.cwd}/meta.mjs`)).dirname", workspace.cwd],
  [
    "a URL with a query",
    "(await import(`file://${nodeRepl.cwd}/meta.mjs?v=1`)).url",
    `file://${workspace.cwd}/meta.mjs?v=1`,
  ],
  ["one instance in a cell", "(await import('./counter.js')) === (await import('./lib/../counter.js'))", "true"],
  ["a cycle", "(await import('./even.js')).even(4)", "true"],
  ["top-level await", "(await import('./slow.js')).default", "slow"],
  ["an unusual path", "(await import('./c# 100%/é.js')).default", "odd name"],
  ["a data: URL", "(await import('data:text/javascript,export default %22data%22')).default", "data"],
  [
    "the client",
    "import { setupBrowserRuntime } from 'tabshell:browser-client'; typeof setupBrowserRuntime",
    "function",
  ],
]) {
  test(`import: ${name}`, async () => assert.equal(await session.output(code), expected));
}

for (const [specifier, pattern] of [
  ["./broken.js", /^\[script\] SyntaxError.*\n {2}at file:.*broken\.js:2:14\n {4}export const = 1\n/],
  ["./broken.json", /^\[script\] SyntaxError: Invalid JSON/],
  ["./wrong-name.js", /^\[script\] SyntaxError: .*'absent'\n {2}at file:.*wrong-name\.js:1:10/],
  ["./wrong-path.js", /^\[script\] .*absent\.js.*\n {2}at file:.*wrong-path\.js:2:8/],
  ["./notes.txt", /^\[script\] .*not named as a module/],
  ["absent-package", /^\[script\] cannot import "absent-package"/],
  ["http://127.0.0.1/a.js", /^\[script\] .*is not available/],
  ["../outside.js", /^\[policy\] /],
  ["./link.js", /^\[policy\] /],
  ["./.hidden/secret.js", /^\[policy\] /],
  ["near/../../../outside.js", /^\[(policy|script)\] /],
]) {
  test(`import: ${specifier} is refused`, async () => {
    assert.match(await failureOf(session, `await import(${JSON.stringify(specifier)})`), pattern);
  });
}

test("import: a cell that takes a built-in's name hides it from cells, and not from modules", async () => {
  await workspace.write({ "host.js": "export default () => new URL('http://a.test/').host + new Map().size" });
  await session.output("import host from './host.js'; import Map from './counter.js'; const URL = 'old'");
  await session.output("const read = () => URL + Map");
  await session.output("'use strict'; const URL = 'new'");
  assert.equal(await session.output("read() + host()"), "newdefaulta.test0");
  await session.call("js_reset");
});

test("import: a missing export is named, with those that exist", async () => {
  assert.match(await failureOf(session, "import { sub } from './counter.js'"), /no export named "sub"[^]*add, count/);
});

test("import: an error in TypeScript points at the file's own line", async () => {
  const text = await failureOf(session, "import { fail } from './lib/fails.ts'; fail()");
  assert.match(text, /fails\.ts:4:9\n {4}throw new Error\('typed'\);\n.*\n {2}at cell-\d+:1:40/);
});

test("import: local files are read again for each cell, and packages are not", async () => {
  const cell = "import { n } from './outer.js'; import random from 'near'; `${n} ${random}`";
  await workspace.write({ "outer.js": "export * from './inner.js'", "inner.js": "export const n = 1" });
  const first = await session.output(cell);
  await workspace.write({ "inner.js": "export const n = 2" });
  assert.equal(await session.output(cell), first.replace(/^1/, "2"));
});

test("import: js_add_node_module_dir adds a readable folder, and no other", async () => {
  await failureOf(session, "import 'far'");
  assert.equal(
    (await session.call("js_add_node_module_dir", { path: `${workspace.cwd}/vendor/node_modules` })).isError,
    false,
  );
  assert.equal(await session.output("import far from 'far'; far"), "far");
  assert.match((await session.call("js_add_node_module_dir", { path: workspace.root })).text, /^\[policy\] /);
  assert.match((await session.call("js_add_node_module_dir", { path: "absent" })).text, /is not a folder/);
});

test("a script in the home folder, or above it, imports its modules and reads nothing there", async () => {
  const above = `${workspace.root}/users`;
  const refused = [
    "import('./ann/key.json')",
    "import('./ann/.tool/config.js')",
    "fs.readFile(`${above}/ann/tax.txt`)",
  ];
  await workspace.write({
    [`${above}/job.js`]: `import fs from "node:fs/promises"; import { own } from "./ann/lib.js";
      const above = import.meta.dirname, codes = await Promise.all([${refused}].map((it) => it.then(() => "read", (error) => error.message)));
      console.log(own, codes.filter((it) => /outside the granted folders/.test(it)).length);`,
    [`${above}/ann/job.js`]: `import fs from "node:fs"; import { own } from "./lib.js";
      export default () => [own, fs.existsSync(import.meta.dirname + "/tax.txt")].join();`,
    [`${above}/ann/lib.ts`]: "import name from 'package'; export const own: string = name",
    ...packageFiles(`${above}/ann/node_modules/package`, "export default 'packaged'"),
    [`${above}/ann/key.json`]: "{}",
    [`${above}/ann/.tool/config.js`]: "",
    [`${above}/ann/tax.txt`]: "",
    "one-row.csv": "id\n1\n",
  });
  const run = (...args) => workspace.run(["run", ...args], { env: { HOME: `${above}/ann` } });
  assert.equal((await run(`${above}/job.js`)).stdout, "packaged 3\n");
  assert.match((await run(`${above}/ann/job.js`, "--each", "one-row.csv")).stdout, /packaged,false/);
});
