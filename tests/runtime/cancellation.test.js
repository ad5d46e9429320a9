import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";
import { failureOf, kernelOf, sharedSession } from "./support.js";

const { session } = await sharedSession();
const SHORT = { timeout_ms: 200 };
const pause = (milliseconds) => `await new Promise((resolve) => setTimeout(resolve, ${milliseconds}));`;

for (const [name, code, waitedOn] of [
  ["an endless loop", "for (;;);", /never yielded/],
  ["a loop that catches", "for (;;) try { for (;;); } catch {} finally { continue }", /never yielded/],
  ["an endless microtask chain", "for (;;) await 0", /never yielded/],
  ["a loop after a timer", `${pause(1)} for (;;);`, /never yielded/],
  ["a loop after the engine's own work", "await new Blob(['a']).text(); for (;;);", /never yielded/],
  ["a loop that prints", "for (;;) console.log('x'.repeat(1000))", /never yielded/],
  ["a loop of file calls that fail", "import fs from 'node:fs'; while (!fs.existsSync('absent'));", /never yielded/],
  ["a backtracking pattern", "/(a+)+b/.test('a'.repeat(60))", /never yielded/],
  [
    "a loop in a thrown value",
    "throw Object.defineProperty(new Error(), 'cause', { get() { for (;;); } })",
    /never yielded/,
  ],
  ["a loop in a module", "await import('data:text/javascript,for(;;);')", /never yielded/],
  ["a loop that rejects", "for (;;) Promise.reject(1)", /never yielded/],
  ["endless imports", "for (;;) await import('data:text/javascript,')", /waiting for/],
  ["a promise that never settles", "await new Promise(() => {})", /promise that never settled/],
  ["a long timer", pause(1e6), /a timer/],
]) {
  test(`timeout: ${name}`, async () => {
    await session.output("const survivor = 'alive'");
    const { text, notices } = await session.js(code, SHORT);
    assert.doesNotMatch(notices, /warning/);
    assert.match(text, /^\[kernel\] TimeoutError: the cell timed out after 200 ms/);
    assert.match(text, waitedOn);
    assert.equal(await session.output(`${pause(1)} await new Blob([survivor]).text()`), "alive");
  });
}

test("timeout: the cell's timers and continuations do nothing later", async () => {
  await session.output("const trace = []; let open; const gate = new Promise((resolve) => (open = resolve))");
  await failureOf(
    session,
    `setTimeout(() => trace.push('timer'), 1000);
     gate.then(() => { console.log('late'); setTimeout(() => trace.push('second timer')) });
     try { ${pause(1000)} trace.push('after') } finally { trace.push('finally') }`,
    SHORT,
  );
  assert.equal(await session.output(`open(); ${pause(1100)} trace`), "[]");
});

test("timeout: work that earlier cells left goes on", async () => {
  await session.output("let ticks = 0; const ticker = setInterval(() => ticks++, 1)");
  await session.output("const slow = new Promise((resolve) => setTimeout(resolve, 600, 'arrived'))");
  await failureOf(session, "await slow; await new Promise(() => {})", SHORT);
  assert.equal(
    await session.output(`const before = ticks; ${pause(20)} clearInterval(ticker); ticks > before`),
    "true",
  );
  assert.equal(await session.output("await slow"), "arrived");
});

test("timeout: a promise that the cell left fails at once when awaited", async () => {
  await failureOf(session, "const left = new Promise((resolve) => setTimeout(resolve, 1e6)); await left", SHORT);
  assert.match(await failureOf(session, "await left"), /^\[kernel\] the promise in "left" will never settle/);
});

test("timeout: an earlier cell's runaway interval is stopped, once", async () => {
  await session.output("let spin = false; void setInterval(() => { while (spin); }, 1)");
  assert.match(await failureOf(session, `spin = true; ${pause(50)}`, SHORT), /earlier cell's callback/);
  assert.equal(await session.output(`${pause(20)} 'free'`), "free");
});

test("what an ended cell prints goes to the next one, and does not hide its value", async () => {
  await session.output("const said = new Promise((resolve) => setTimeout(() => resolve(console.log('old'))))");
  assert.equal(await session.output("await said; 'new'"), "old\nnew");
});

test("MCP answers a ping and a cancellation while a cell spins", async () => {
  await session.output("const survivor = 'alive'");
  const cancellation = new AbortController();
  const spinning = session.js("for (;;);", { timeout_ms: 600_000 }, { signal: cancellation.signal });
  const queued = session.js("survivor = 'overwritten'", {}, { signal: cancellation.signal });
  await session.client.ping();
  cancellation.abort();
  await Promise.all([assert.rejects(spinning), assert.rejects(queued)]);
  assert.equal(await session.output("survivor"), "alive");
});

test("a timeout that comes while the kernel starts leaves it whole", async (t) => {
  const fresh = await (await createWorkspace(t)).mcp();
  await failureOf(fresh, "for (;;);", { timeout_ms: 1 });
  assert.equal(await fresh.output("typeof browser"), "object");
});

test("a kernel that dies between cells is announced", async () => {
  await session.output("const lost = 1");
  const { pid } = kernelOf(session.pid);
  process.kill(pid, "SIGKILL");
  // The session reaps the process once it has noticed.
  while (existsSync(`/proc/${pid}`)) await session.client.ping();
  const { text, notices } = await session.js("typeof lost");
  assert.equal(text, "undefined");
  assert.match(notices, /^notice \(restart\): .*bindings are gone/);
});
