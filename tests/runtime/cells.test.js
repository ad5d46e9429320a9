import assert from "node:assert/strict";
import { test } from "node:test";
import vm from "node:vm";
import { sharedSession } from "./support.js";

const { session } = await sharedSession();

// Each row is a name, some cells, and the output of the last.
for (const [name, ...cells] of [
  ["a string is shown raw", "'a\\nb'", "a\nb"],
  ["undefined is not shown", "void 0", ""],
  ["an empty cell", " // nothing", ""],
  ["a declaration has no value", "const quiet = 1", ""],
  [
    "a long string in a list stays on one line",
    "console.log('100', ['line\\n'.repeat(30)])",
    `100 [\n  "${"line\\n".repeat(30)}"\n]\n`,
  ],
  ["a format string still formats", "console.log('%d%%', 5, [1])", "5% [ 1 ]\n"],
  ["printing hides the value", "console.log('a'); 1", "a\n"],
  ["write adds no newline", "nodeRepl.write('a'); nodeRepl.write({ b: 1 })", "a{ b: 1 }"],
  ["console formats", "console.error('%s=%d', 'a', 1, new Map([[1, 2]]))", "a=1 Map(1) { 1 => 2 }\n"],
  ["a trailing comment", "1 + 1 // two", "2"],
  ["the value of if", "if (false) 1; else(2)", "2"],
  ["the value of try", "try { null.x } catch (error) { error.name }", "TypeError"],
  ["return", "if (true) return 7; 8", "7"],
  ["top-level await", "await new Promise((resolve) => setTimeout(resolve, 1, 'late'))", "late"],
  ["a promise is not awaited unasked", "globalThis.open = new Promise(() => {})", "Promise { <pending> }"],
  ["an object literal", "{ a: 1, b: [2] };", "{ a: 1, b: [ 2 ] }"],
  ["an object literal runs once", "let runs = 0", "{ a: ++runs }", "runs", "1"],
  ["a block", "{ const inner = 1; inner + 1 }", "2"],
  ["a block's bindings are its own", "{ const hidden = 1 }", "typeof hidden", "undefined"],
  ["const, then a global", "const tab = 'a'", "globalThis.tab = 'b'", "tab", "b"],
  ["a global, then const", "globalThis.one = 1", "const one = 2", "globalThis.one", "2"],
  ["any kind again", "const k = 1", "let k = 2", "class k {}", "function k() {}", "var k = 5", "k", "5"],
  ["let resets, var does not", "let l = 1; var v = 1", "let l; var v", "[l, v]", "[ undefined, 1 ]"],
  ["an old value feeds its declaration", "const grow = 1", "const grow = grow + 1; grow", "2"],
  ["closures see a new value", "const c = 1; const get = () => c", "const c = 2", "get()", "2"],
  [
    "callers see a new function",
    "function f() { return 1 } function g() { return f() }",
    "const f = () => 2",
    "g()",
    "2",
  ],
  ["functions are hoisted", "const early = late(); function late() { return 3 }", "early", "3"],
  [
    "a function keeps its text",
    "async function t( a ) { var b; return a }",
    "`${t}`",
    "async function t( a ) { var b; return a }",
  ],
  ["names are inferred", "const arrow = () => {}; class Named {}", "arrow.name + Named.name", "arrowNamed"],
  ["classes", "class A { static #n = 4; static n() { return A.#n } }", "class B extends A {}", "B.n()", "4"],
  [
    "destructuring",
    "const { p, q: [r = 2, ...s], ...u } = { p: 1, q: [, 3], w: 4 }",
    "[p, r, s, u].flat()",
    "[ 1, 2, 3, { w: 4 } ]",
  ],
  [
    "var in blocks",
    "for (var i = 0; i < 2; i++) if (i) var j = 5\nfor (var [e] of [[6]]);",
    "[i, j, e]",
    "[ 2, 5, 6 ]",
  ],
  ["var in a function stays there", "(() => { var local = 1 })()", "typeof local", "undefined"],
  [
    "loops keep their own let",
    "const fns = []; for (let n = 0; n < 2; n++) fns.push(() => n)",
    "fns.map((x) => x())",
    "[ 0, 1 ]",
  ],
  ["no semicolons", "const x1 = [1]\nconst [x2] = x1\nfunction x3() {}\n[x2].length", "1"],
  ["assignment without a declaration", "loose = 1", "loose", "1"],
  [
    "use strict",
    "'use strict'; const strict = 1; try { undeclared = 1 } catch (error) { error.name }",
    "ReferenceError",
  ],
  ["export", "export const out = 1; export function put() { return 2 } export default 3", "out + put()", "3"],
  ["using", "using held = { [Symbol.dispose]() { nodeRepl.write('b') } }; nodeRepl.write('a')", "ab"],
  ["a BOM, a hashbang and CRLF", "\ufeff#!/usr/bin/env tabshell\r\nconst crlf = 1\r\ncrlf", "1"],
  ["types", "interface P { x: number }\nconst typed: P = { x: 1 as number }", "typed.x!", "1"],
  ["an enum", "enum Colour { Red, Blue }", "Colour[Colour.Blue]", "Blue"],
  ["type arguments", "const id = <T,>(x: T) => x", "id<string>('generic')", "generic"],
  ["parameter properties", "class Point { constructor(public x: number) {} }", "new Point(3).x", "3"],
  ["comparisons stay comparisons", "const lo = 1, hi = 2; [lo < hi, hi > lo]", "[ true, true ]"],
  ["import.meta", "import.meta.dirname === nodeRepl.cwd && import.meta.url.startsWith('file:')", "true"],
  ["URL", "new URL('../b?x=1', 'http://a.test/c/d/').searchParams.get('x')", "1"],
  ["encodings", "new TextDecoder().decode(new TextEncoder().encode('é😀')) + atob(btoa('a'))", "é😀a"],
  ["structuredClone", "structuredClone(new Set([1n]))", "Set(1) { 1n }"],
  ["performance", "performance.now() > 0 && Math.abs(performance.timeOrigin - Date.now()) < 6e5", "true"],
  ["randomness is not frozen", "new Set([Math.random(), Math.random()]).size", "2"],
  [
    "blobs and streams",
    "await Array.fromAsync(new Blob(['ab']).stream().pipeThrough(new TextDecoderStream()))",
    '[ "ab" ]',
  ],
  [
    "AbortSignal.timeout",
    "const signal = AbortSignal.timeout(1); await new Promise((r) => (signal.onabort = r)); signal.reason.name",
    "TimeoutError",
  ],
  [
    "WebAssembly",
    "await WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])) instanceof WebAssembly.Module",
    "true",
  ],
  [
    "timers keep their order",
    `const order = []; clearTimeout(setTimeout(() => order.push('never')));
     setTimeout(() => order.push('timer')); queueMicrotask(() => order.push('microtask'));
     await new Promise((done) => { const id = setInterval(() => order.push('tick') > 3 && done(clearInterval(id))) });
     order.join()`,
    "microtask,timer,tick,tick",
  ],
  ["a built-in global can be shadowed", "const display = 1, browser = 2", "display + browser", "3"],
]) {
  test(`cells: ${name}`, async () => {
    const expected = cells.pop();
    let output;
    for (const cell of cells) output = await session.output(cell);
    assert.equal(output, expected);
  });
}

test("cells: random declarations of every kind agree with plain variables", async () => {
  let seed = 7;
  const pick = (choices) => choices[(seed = (seed * 48271) % 0x7fffffff) % choices.length];
  const names = ["r1", "r2", "r3"];
  const oracle = vm.createContext({ r1: 1, r2: 2, r3: 3 });
  await session.output("const r1 = 1, r2 = 2, r3 = 3");
  for (let round = 0; round < 150; round++) {
    const statements = [0, 1, 2].map(() => {
      const [kind, a, b] = [pick(["const", "let", "var"]), pick(names), pick(names)];
      const value = `(${pick(names)} * 3 + ${round}) % 101`;
      return pick([
        `${kind} ${a} = ${value}`,
        `${kind} ${a} = ${value}, ${b} = ${a} + 1`,
        `${kind} [${a}, { x: ${b} = 9 }] = [${value}, {}]`,
        `globalThis.${a} = ${value}`,
        `if (${b} % 2) { var ${a} = ${value} } else ${a}++`,
        `for (var ${a} of [${value}]) ${b} += 1`,
      ]);
    });
    const cell = statements.join(pick(["; ", "\n", "\r\n"]));
    vm.runInContext(cell.replace(/const|let/g, "var"), oracle);
    await session.output(pick(["", "type T = number\n"]) + cell);
    assert.equal(await session.output("[r1, r2, r3].join()"), names.map((name) => oracle[name]).join(), cell);
  }
});

test("clearing a timer has no value", async () => {
  assert.equal(
    await session.output("[clearTimeout(setTimeout(() => {})), clearInterval()]"),
    "[ undefined, undefined ]",
  );
});
