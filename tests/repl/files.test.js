// .load and .save.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { startRepl } from "../support/repl.js";
import { createWorkspace } from "../support/tabshell.js";

const workspace = await createWorkspace({ after });
await workspace.write({
  "one.js": "export const name = 'one'; export default 1",
  "two.js": "export const name = 'two'",
  "my helpers.ts": "\ufeffconst base: number = 40\r\nfunction add(n: number) {\r\n  return base + n\r\n}\r\n",
  "scripts/other.js": "mine",
});
const repl = await startRepl(workspace);
const read = (file) => readFile(path.join(workspace.cwd, file), "utf8");

/** The script must print what the cells that succeeded did. */
async function assertReplays(cells, file = "saved.js") {
  await repl.run(".reset");
  const outputs = [];
  for (const cell of cells) outputs.push(await repl.run(cell));
  assert.match(await repl.run(`.save ${file}`), /^Saved/);
  const { status, stdout, stderr } = await workspace.run(["run", file]);
  const shown = outputs.filter((output) => output && !output.startsWith("[script]"));
  const expected = shown
    .map((output) => output.replace(/^"(.*)"$/, "$1"))
    .join("\n")
    // A script quotes strings as Node.js does.
    .replace(/(?<=[[,] )"(\w*)"/g, "'$1'");
  assert.notEqual(expected, "");
  assert.deepEqual([status, stdout.trim(), stderr], [0, expected, ""], `${stdout}${stderr}\n${await read(file)}`);
}

test("plain cells are saved as they were typed", async () => {
  await assertReplays(["const a = 1 // one", "oops", "let b = 2", "for (const n of [a]) { b += n }", "a + b"]);
  assert.equal(
    await read("saved.js"),
    "const a = 1; // one\nlet b = 2;\nfor (const n of [a]) { b += n }\nconsole.log(a + b);\n",
  );
});

for (const [name, ...cells] of [
  [
    "names declared again",
    "const a = 1, c = 3",
    "a",
    "const { a, b } = { a: a + 1, b: 2 }",
    "let c",
    "[a, b, c]",
    "var b = 4; b",
  ],
  [
    "functions and classes declared again",
    "function f() { return 1 }",
    "class C { n = f() }",
    "new C().n",
    "const early = f(); function f() { return 2 }",
    "class C extends Map {}",
    "[early, new C().size]",
  ],
  [
    "constants assigned, and names never declared",
    "const n = 1",
    "n++, n",
    "loose = 5; loose",
    "for (i of [1]) console.log(i)",
  ],
  [
    "built-ins used and then hidden",
    "new URL('a:b').href",
    "const URL = 'mine'",
    "const expect = typeof expect; [URL, expect]",
  ],
  [
    "imports",
    "import one, { name } from './one.js'",
    "name",
    "import { name } from './two.js'",
    "import * as one from './one.js'",
    "[name, one.name]",
  ],
  [
    "TypeScript",
    "enum E { A }",
    "interface I { a: E }",
    "const a: I = { a: E.A }",
    "const a = new Set<number>([1]); a",
  ],
  [
    "cells that would run together",
    "const f = 1",
    "[f]",
    "(2)",
    "`3`",
    "{ a: 1 }",
    "'text'",
    "if (f) console.log(4)",
    "-5",
  ],
  ["_ and _error", "20", "const x = _ + 1", "[].pop()", "[_, x]", "oops", "void _error.message", "_.length"],
  [
    "return and using",
    "const a = 1; if (a) return a + 1; oops",
    "using r = { [Symbol.dispose]() { console.log('gone') } }",
    "a",
  ],
  [
    "a cell that failed after binding",
    "const a = oops",
    "const a = 1; const b = 2; (() => oops)(); const c = 3",
    "const a = oops",
    "a + b",
    "const )",
  ],
  [
    "imports in a cell that returns",
    "import './two.js'; import first, { name as n, name } from './one.js'; let a = first, b; return [n, name, a, b]",
    "const a = 2; const a = 3; if (a) void {}",
    "[1].forEach(() => console.log(a, b))",
  ],
  ["values of branches", "if (0) 1; else[2]", "try { oops } catch { _.length }", "_ + 1"],
  ["_ as a name of the user's", "1", "const _ = [2]", "3", "_"],
  [
    "exports",
    "export const a = 1",
    "export const a = 2; export default a",
    "export default function f() { return a }",
    "f()",
  ],
]) {
  test(`.save: ${name}`, () => assertReplays(cells));
}

test("a script in another folder finds the same imports", () =>
  assertReplays(["import { name } from './one.js'", "name + (await import('./two.js')).name"], "scripts/saved.js"));

test(".load runs a file as a cell, and .save includes it", async () => {
  assert.equal(await repl.entryAfter(".load my\t"), ".load my\\ helpers.ts");
  await assertReplays([".load my\\ helpers.ts", '.load "my helpers.ts"', "add(2)"]);
});

test("a wrong command says why, and no file is lost", async () => {
  assert.match(await repl.run(".save scripts/other.js"), /cannot write.*exists/);
  assert.equal(await read("scripts/other.js"), "mine");
  assert.match(await repl.run(".load absent.js"), /cannot read "absent.js"/);
  assert.match(await repl.run(".save"), /hint: \.save FILE/);
  assert.match(await repl.run(".nonsense"), /not a command\nhint: Type \.help/);
  assert.match(await repl.run(".snapshot"), /no tab is open/);
  assert.match(await repl.run(".docs tab.goto"), /Tab\.goto\(url/);
  await repl.run(".reset");
  assert.match(await repl.run(".save empty.js"), /no cell has succeeded/);
});
