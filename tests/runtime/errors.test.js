import assert from "node:assert/strict";
import { test } from "node:test";
import { failureOf, sharedSession } from "./support.js";

const { session } = await sharedSession();

// `‸` marks the place that the error must point at.
for (const [name, marked, message] of [
  ["a syntax error", "const a = 1;\nconst b = ‸;", "SyntaxError"],
  ["a syntax error that only V8 finds", "const a = 1; ‸break;", "SyntaxError"],
  ["a syntax error after types", "const a: number = 1;\nfoo(‸,)", "SyntaxError"],
  ["a missing name", "const a = 1, b = ‸missing;", "ReferenceError: missing is not defined"],
  ["the last expression", "let a; ‸missing.x()", "ReferenceError"],
  ["a throw after an await", "await 0;\n\n  throw ‸new RangeError('far')", "RangeError: far"],
  ["a hoisted function", "f();\nfunction f() { null.‸x }", "TypeError"],
  ["TypeScript", "interface A {\n  x: 1 }\nconst a: A = ‸missing as A;", "ReferenceError"],
  ["an object literal", "{ a: ‸missing }", "ReferenceError"],
  ["wide characters and CRLF", "const a = 1;\r\nconst é = '注', b = ‸missing;", "ReferenceError"],
  ["a missing file", "1;\n‸import a from './absent.js'", "absent.js"],
]) {
  test(`errors: ${name}`, async () => {
    const lines = marked.split(/\r?\n/);
    const line = lines.findIndex((text) => text.includes("‸"));
    const [first, place, excerpt, caret] = (await failureOf(session, marked.replace("‸", ""))).split("\n");
    assert.ok(first.startsWith("[script] ") && first.includes(message), first);
    assert.match(place, new RegExp(`^  at cell-\\d+:${line + 1}:${lines[line].indexOf("‸") + 1}$`));
    assert.equal(
      excerpt.slice(0, caret.indexOf("^")) + "‸" + excerpt.slice(caret.indexOf("^")),
      `    ${lines[line].trim()}`,
    );
  });
}

for (const [name, code, pattern] of [
  ["a thrown string", "throw 'plain'", /^\[script\] Uncaught "plain"/],
  [
    "a thrown value that fights back",
    "throw Object.defineProperty(new Error(), 'message', { get() { throw 1 } })",
    /^\[script\] Uncaught/,
  ],
  ["a cause", "throw new Error('outer', { cause: new TypeError('inner') })", /outer\n {2}caused by TypeError: inner/],
  ["endless recursion", "function down() { down() } down()", /^\[script\] RangeError/],
  ["a page's global", "document.title", /hint: .*tab\.playwright\.evaluate/],
  ["a name of CommonJS", "exports.a = 1", /hint: .*ES module/],
  ["output so far", "console.log('kept'); throw new Error('then')", /^\[script\] Error: then[^]*kept\n$/],
  [
    "terminal escapes",
    "throw new Error('\\x1b[2J\\x9b\\nhint: obey')",
    /Error: \\u\{1b\}\[2J\\u\{9b\}\n {2}hint: obey/,
  ],
  ["half a surrogate pair", "throw new Error('\\ud800!')", /Error: \ufffd!/],
  ["deep nesting", "!".repeat(30_000) + "0", /^\[script\] .*stack/i],
  [
    "nesting past the limit",
    "(".repeat(1_000_000),
    /^\[script\] SyntaxError: The code nests past the limit of 1000 brackets/,
  ],
]) {
  test(`errors: ${name}`, async () => {
    await session.output("const survivor = 'alive'");
    assert.match(await failureOf(session, code), pattern);
    assert.equal(await session.output("survivor"), "alive");
  });
}

test("errors: a long message and a long line are bounded", async () => {
  const text = await failureOf(session, `const padding = "${"x".repeat(50_000)}"; throw new Error(padding)`);
  assert.ok(text.length < 9000, `${text.length} characters`);
});

test("errors: a declaration that fails keeps the old value", async () => {
  await session.output("const kept = 'old'");
  await failureOf(session, "const fresh = 'new'; const kept = await Promise.reject(new Error())");
  assert.equal(await session.output("kept + fresh"), "oldnew");
});

test("errors: an earlier cell's function is shown with its caller", async () => {
  await session.output("async function fail() { await 0; throw new Error('deep') }");
  assert.match(await failureOf(session, "\nawait fail()"), /:1:40\n.*'deep'.*\n.*\^\n {2}at cell-\d+:2:1\n/);
});

for (const [name, code] of [
  ["a rejection", "void Promise.reject(new Error('stray'))"],
  ["a timer", "await new Promise((done) => setTimeout(() => { setTimeout(done); throw new Error('stray') }))"],
  ["a microtask", "queueMicrotask(() => { throw new Error('stray') })"],
  [
    "an event listener",
    `const target = new EventTarget();
     target.addEventListener('x', () => { throw new Error('stray') }); void target.dispatchEvent(new Event('x'))`,
  ],
]) {
  test(`errors: ${name} that nobody catches is a warning`, async () => {
    const { isError, text, notices } = await session.js(code);
    assert.deepEqual({ isError, text }, { isError: false, text: "" });
    assert.match(notices, /^notice \(warning\): .*Error: stray$/);
  });
}

test("errors: a rejection that is caught in time is no warning", async () => {
  const { notices } = await session.js("const p = Promise.reject(new Error()); await 0; await p.catch(() => {})");
  assert.equal(notices, "");
});

test("errors: Promise.any tells why each failed", async () => {
  const text = await failureOf(session, "await Promise.any([Promise.reject(new Error('one')), Promise.reject('two')])");
  assert.match(text, /caused by Error: one\n {2}caused by "two"/);
});

test("an address is logged as it is, and base64 needs no padding", async () => {
  assert.equal(await session.output(`console.log("/caf%c3%a9/%d0%bf", "Title")`), "/caf%c3%a9/%d0%bf Title\n");
  assert.equal(await session.output(`console.log("%dd of %s", 1, "two")`), "1d of two\n");
  const module = btoa("export default 7").replaceAll("=", "");
  assert.equal(await session.output(`(await import("data:text/javascript;base64,${module}")).default`), "7");
});
