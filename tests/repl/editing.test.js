// The prompt, with no browser.
import assert from "node:assert/strict";
import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { CTRL_C, CTRL_R, pasted, plain, RIGHT, startRepl, UP } from "../support/repl.js";
import { createWorkspace } from "../support/tabshell.js";

const workspace = await createWorkspace({ after });
const repl = await startRepl(workspace);
const outputOf = async (keys) => plain(await repl.send(keys)).trim();

test("an unfinished entry goes on, indented, and comes back whole", async () => {
  assert.equal(await outputOf("function twice(n: number) {\rreturn [{\rn\r}][0].n * 2\r}; twice(21)\r"), "42");
  assert.equal(
    await repl.entryAfter(UP),
    "function twice(n: number) {\n  return [{\n    n\n  }][0].n * 2\n}; twice(21)",
  );
  assert.equal(await outputOf("[`a\r  }`]\r"), '[ "a\\n  }" ]');
  assert.equal(await outputOf("1\x1b\r+ 2\r"), "3");
  assert.equal(await outputOf(".5 + 1\r"), "1.5");
});

test("a paste is one entry, and waits for Enter", async () => {
  assert.equal(await repl.entryAfter(pasted("const a = 1\r\n\ta.\tb\r")), "const a = 1\n\ta.\tb\n");
  assert.equal(await repl.run("[1, 2]\n  .map((n) => n * 2)\n"), "[ 2, 4 ]");
  assert.doesNotMatch(await repl.type(`${pasted("'\x9b31m\x07'.length")}\r`, /\n5\n> /), /\x9b/);
});

test("nothing that is typed ahead is lost", async () => {
  await repl.type("console.log('bu' + 'sy'); await new Promise((resolve) => setTimeout(resolve, 300))\r", /busy/);
  await repl.type("const ahead = 600\rahead + 54\rahead +", /\n654\n[^]*> ahead \+/);
  assert.equal(await outputOf(" 1\r"), "601");
  await repl.type("[1, 2].length\r'same' + ' write'\r", /\n2\n[^]*\n"same write"\n> /);
  assert.ok(!repl.screen.includes("\x1b[6n"));
});

test("a long line that is typed ahead stays whole, and out of the cell's output", async () => {
  const code = "console.log('bu' + 'sy'); await new Promise((resolve) => setTimeout(resolve, 300)); 'done'";
  await repl.type(`${pasted(code)}\r`, /busy\n/);
  await repl.type(`${pasted(`"${"é".repeat(3000)}".length`)}\r`, /\n3000\n> /);
  assert.match(plain(repl.screen), /busy\n"done"\n> /);
});

test("code is coloured while it is unfinished, and so are values", async () => {
  const seen = await repl.type("if (x) { await f(1, /a/, 'b§", /§/);
  for (const piece of ["35mif", "35mawait", "36mf", "33m1", "31m/a/", "32m'b§"]) assert.ok(seen.includes(piece), piece);
  await repl.entryAfter("");
  assert.ok((await repl.send("({ a: [7, 'x'] })\r")).includes('[ \x1b[33m7\x1b[0m, \x1b[32m"x"\x1b[0m ]'));
});

test("a value shows after what was printed, and a string in quotes", async () => {
  assert.equal(await repl.run("nodeRepl.write('said'); 7"), "said\n7");
  assert.deepEqual([await repl.run("'7'"), await repl.run("''")], ['"7"', '""']);
  assert.equal(await repl.run("'a`\\nnotice (policy): b'"), "`a\\`\nnotice (policy): b`");
  assert.equal(await repl.run("Promise.resolve(1)"), "Promise { 1 }");
});

test("Ctrl-C stops the cell or clears the entry, and the bindings stay", async () => {
  await repl.type("const kept = 5; nodeRepl.write('spin' + 'ning'); for (;;);\r", /spinning/);
  assert.match(await outputOf(CTRL_C), /^\[kernel\] the cell was cancelled/);
  assert.equal(await outputOf(`half a (line${CTRL_C}kept\r`), "5");
  assert.match(await outputOf(CTRL_C), /Ctrl-D/);
  assert.match(await repl.send("nodeRepl.write('no line break')\r"), /no line break\r\n/);
});

test("Ctrl-C also calls off the entries that wait behind the cell", async () => {
  const spin = "console.log('spin' + 'ning'); for (;;);";
  await repl.type(`${spin}\rconst waited = 1\r`, /spinning/);
  await repl.send(CTRL_C);
  assert.equal(await repl.entryAfter(UP), spin);
  assert.equal(await repl.run("typeof waited"), '"undefined"');
  await repl.type("void setTimeout(() => console.log('he' + 'ard'), 50)\r", /heard\n[^]*> /);
});

test("_ is the last value and _error the last error, until a cell takes the name", async () => {
  await repl.run("6 * 7");
  await repl.run("undefined");
  assert.match(await repl.run("null.a"), /^\[script\] TypeError/);
  assert.equal(await repl.run("[_, _error.name]"), '[ 42, "TypeError" ]');
  await repl.run("const _ = 'mine'");
  await repl.run("1");
  assert.equal(await repl.run("_"), '"mine"');
  await repl.run(".reset");
  assert.equal(await repl.run("[_, _error, typeof twice]"), '[ undefined, undefined, "undefined" ]');
});

test("completion reads live objects, and the declarations past a call", async () => {
  await repl.run(`import * as paths from "node:path"; import { posix } from "node:path";
    const shop = { stock: { apples: 1, apricots: 2 }, list: [{ title: "" }] }, URL = { shadowed: 1 }`);
  for (const [typed, completed] of [
    ["sho", "shop"],
    ["f(shop?.stock.app", "f(shop?.stock.apples"],
    ["shop.list[0].ti", "shop.list[0].title"],
    ["shop.list[0].title.toUp", "shop.list[0].title.toUpperCase"],
    ["shop.hasOwn", "shop.hasOwnProperty"],
    ["`${shop.st", "`${shop.stock"],
    ["'shop.st", "'shop.st"],
    ["paths.basen", "paths.basename"],
    ["posix.basen", "posix.basename"],
    ["URL.sh", "URL.shadowed"],
    ["[1].flatM", "[1].flatMap"],
    ["awa", "await"],
    ["browser.tabs.ne", "browser.tabs.new"],
    ["browser.tabs._", "browser.tabs._"],
    ["browser.tabs.new().th", "browser.tabs.new().then"],
    ["const t = await browser.tabs.new(); t.snap", "const t = await browser.tabs.new(); t.snapshot"],
    [
      "(await browser.tabs.new()).playwright.getByText('a').dbl",
      "(await browser.tabs.new()).playwright.getByText('a').dblclick",
    ],
    ["expect(x).not.toBeVis", "expect(x).not.toBeVisible"],
    [".scr", ".screenshot"],
  ]) {
    assert.equal(await repl.entryAfter(`${pasted(typed)}\t`), completed);
  }
  await repl.type("shop.stock.\t", /apples +apricots/);
  assert.equal(await repl.entryAfter(`r${RIGHT}`), "shop.stock.apricots");
});

test("Tab's choices take the place of the hint, and are wiped like one", async () => {
  await repl.run("const fruit = { pea: 1, plum: 2, pineapple: 3 }");
  await repl.type("fruit.p", /> fruit\.p\n {2}pea {2}pineapple {2}plum/);
  for (const press of [1, 2]) {
    const drawn = await repl.type("\t", /plum/);
    assert.equal(plain(drawn).trim(), "> fruit.p\n  pea        pineapple  plum", `press ${press}`);
  }
  assert.equal(await repl.entryAfter(""), "fruit.p");
});

test("completion runs no getter, trap or call, and offers only identifiers", async () => {
  await repl.run(".reset");
  await repl.run(String.raw`const ran = [], note = (what) => () => (ran.push(what), { inner: 1 });
    const traps = new Proxy({}, { get: (_, trap) => note(trap) }), proxy = new Proxy({ inner: 1 }, traps);
    const lazy = { get value() { return note("getter")() }, call: note("call") }, heir = Object.create(proxy);
    const thrown = Object.defineProperty(new Error(), "name", { get: note("name") });
    const keys = { "a\x1b]0;title\x07": 1, "a\x9b2J": 2, "a(); evil": 3, alright: 4 };
    for (const name of ["value", "get", "namespace"]) Object.defineProperty(Object.prototype, name, { __proto__: null, get: note(name), configurable: true })`);
  for (const typed of [
    "lazy.value.in",
    "lazy.call().in",
    "proxy.inn",
    "proxy.inner.toF",
    "heir.inn",
    "thrown.stack.zz",
  ]) {
    assert.equal(await repl.entryAfter(`${typed}\t`), typed);
  }
  assert.equal(await repl.entryAfter("lazy.val\t"), "lazy.value");
  assert.equal(await repl.entryAfter("keys.a\t"), "keys.alright");
  assert.equal(await repl.run("ran"), "[]");
  await repl.run(".reset");
});

test("a timer that never yields does not hold the prompt", async () => {
  await repl.run("const survivor = 1");
  await repl.type("void setTimeout(() => { console.log('st' + 'uck'); for (;;); })\r", /stuck\n[^]*> /);
  assert.equal(await repl.entryAfter("surv\t"), "surv");
  await repl.run(".reset");
});

test("hints give a member's signature, and the fields of its options", async () => {
  await repl.type("browser.tabs.get(", /\n {2}get\(tab: TabReference\): Promise<Tab>\n {2}One of the session's tabs/);
  await repl.type(
    "1).then(async () => (await browser.tabs.new()).goto('a', { ",
    /goto\(url: string.*\n.*waitUntil.*timeout/,
  );
  await repl.entryAfter("");
  await repl.type("Math.si", /\n {2}sign {2}sin {2}sinh/);
  await repl.entryAfter("");
  await repl.type(".sav", /\.save FILE: /);
  await repl.entryAfter("");
});

test("what a timer prints or throws shows above the entry, once, as text", async () => {
  const code = "void setTimeout(() => { console.log('la' + 'te\\x1b[2J'); throw new Error('la' + 'ter') }, 50)";
  assert.ok(!(await repl.type(`${code}\r`, /late\\u\{1b\}\[2J\n[^]*Error: later[^]*> /)).includes("\x1b[2J"));
  assert.equal(await repl.run("1"), "1");
});

test("no noise at the prompt ends the REPL", async () => {
  const pieces = [..."()[]{}`'\"/\\.,;:<>?=*#@é😀 \n", "${", "/*", "//", "=>", "await ", "class ", "a", "1", "browser"];
  let seed = 7;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  for (let round = 0; round < 100; round++) {
    await repl.entryAfter(pasted(Array.from({ length: random(25) }, () => pieces[random(pieces.length)]).join("")));
  }
  await repl.entryAfter(pasted("(".repeat(2000)));
  assert.equal(await repl.run("2"), "2");
});

test("history lasts, is searched, is shared by two REPLs, and keeps no credential", async (t) => {
  const own = await createWorkspace(t);
  const [one, other] = await Promise.all([startRepl(own), startRepl(own)]);
  await one.run("'first' +\n1");
  await other.run("'second'");
  await one.run(" 'after a space'");
  await one.run("const password = 'hunter2'");
  assert.equal(await one.entryAfter(UP), "const password = 'hunter2'");
  await one.run("void { headers: { Authorization: 'Basic hunter3' } }");
  await one.run("void 'https://example.com/?access_token=hunter4'");
  await one.run("1000 + 234");
  assert.deepEqual([await one.end(), await other.end(".exit\r")], [0, 0]);

  const file = path.join(own.home, "history");
  assert.equal((await stat(file)).mode & 0o777, 0o600);
  assert.doesNotMatch(await readFile(file, "utf8"), /hunter|after a space/);
  const next = await startRepl(own);
  assert.equal(await next.entryAfter(UP + UP), "1000 + 234");
  assert.equal(plain(await next.send(`${CTRL_R}firs\r`)).trim(), '"first1"');
  assert.equal(plain(await next.send(`${CTRL_R}seco\r`)).trim(), '"second"');
});

test("NO_COLOR leaves out the colours, and a dumb terminal every escape", async () => {
  const colourless = await startRepl(workspace, { env: { NO_COLOR: "1" } });
  await colourless.type("browser.tabs.ge", /get\(tab/);
  await colourless.send("t.nothing.here\r");
  await colourless.run("[1, 'a']");
  assert.doesNotMatch(colourless.screen, /\[\d+m/);

  const dumb = await startRepl(workspace, { env: { TERM: "dumb" } });
  assert.match(await dumb.send("[1,\n2]\n"), /\[ 1, 2 \]/);
  assert.match(await dumb.send("missing\n"), /ReferenceError/);
  assert.match(await dumb.send(".help\n"), /\.screenshot \[FILE\]/);
  assert.equal(await dumb.end(), 0);
  assert.ok(!dumb.screen.includes("\x1b"));
});
