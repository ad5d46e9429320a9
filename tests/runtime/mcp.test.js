import assert from "node:assert/strict";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { createWorkspace } from "../support/tabshell.js";
import { descendants, failureOf, outputMatching, PNG, sharedSession } from "./support.js";

const { workspace, session } = await sharedSession();

test("the tool list is complete, annotated and short", async () => {
  const { tools } = await session.client.listTools();
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["js", "js_reset", "js_add_node_module_dir", "turn_ended"],
  );
  assert.ok(tools.every(({ annotations }) => annotations.readOnlyHint === false));
  assert.ok(JSON.stringify(tools).length < 4500);
  assert.ok(countTokens(JSON.stringify(tools)) < 1000);
});

test("wrong arguments are an error that the model can read", async () => {
  for (const input of [{}, { code: 1 }, { code: "1", timeout_ms: 0 }, { code: "1", timeout: 5 }]) {
    const { isError, text } = await session.call("js", input);
    assert.ok(isError);
    assert.match(text, /^\[script\] wrong arguments for js: /);
  }
  await assert.rejects(session.call("absent"), /no tool named/);
  assert.equal(await session.output("1", { title: "Count", timeout_ms: Number.MAX_SAFE_INTEGER }), "1");
});

test("calls run in the order in which they were sent", async () => {
  await session.output("const order = []");
  const push = (n) => session.output(`await new Promise((r) => setTimeout(r, ${5 - n})); order.push(${n})`);
  await Promise.all([0, 1, 2, 3, 4].map(push));
  assert.equal(await session.output("order.join('')"), "01234");
});

test("js_reset drops the bindings", async () => {
  await session.output("const gone = 1");
  await session.call("js_reset");
  assert.equal(await session.output("typeof gone + typeof browser"), "undefinedobject");
});

test("images come in every form, and are kept when the cell fails", async () => {
  await workspace.write({ "dot.png": Buffer.from(PNG, "base64") });
  const { isError, images } = await session.js(`
    const bytes = Uint8Array.fromBase64('${PNG}');
    const forms = [bytes, bytes.buffer, { bytes, mimeType: 'image/png' }, 'data:image/png;base64,${PNG}'];
    for (const form of [...forms, 'file://' + nodeRepl.cwd + '/dot.png']) await nodeRepl.emitImage(form);
    throw new Error()`);
  assert.ok(isError);
  assert.deepEqual(images, Array(5).fill({ type: "image", data: PNG, mimeType: "image/png" }));
  assert.match(await failureOf(session, "await nodeRepl.emitImage(new Uint8Array(3))"), /no known image/);
  assert.match(await failureOf(session, `await nodeRepl.emitImage('file://${workspace.root}/a.png')`), /^\[policy\]/);
});

test("output past 40,000 characters goes to a file", async () => {
  assert.equal((await session.js("'😀'.repeat(40_000)")).notices, "");
  const { text, notices } = await session.js("'😀'.repeat(40_000) + 'end'");
  assert.equal(text, "😀".repeat(40_000));
  assert.equal(await readFile(/^notice \(cut\): .* is in (.*)$/.exec(notices)[1], "utf8"), `${text}end`);
});

test("a flood of warnings is bounded", async () => {
  const { notices } = await session.js(
    "for (let n = 0; n < 50; n++) await new Promise((r) => setTimeout(r, Promise.reject(n)))",
  );
  assert.match(notices, /^(.*\n){30}notice \(cut\): 20 more notices/);
});

test("a request's _meta reaches the cell, and the cell's reaches the result", async () => {
  const code = "nodeRepl.setResponseMeta({ echo: nodeRepl.requestMeta.turn })";
  const result = await session.client.callTool({ name: "js", arguments: { code }, _meta: { turn: 7 } });
  assert.deepEqual(result._meta, { echo: 7 });
});

test("fifty unused servers start nothing, and all exit when their input closes", async (t) => {
  const own = await createWorkspace(t);
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "0" } };
  const servers = Array.from({ length: 50 }, () => own.spawn(["mcp"]));
  const greeted = servers.slice(25);
  for (const { stdin } of greeted)
    stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  await Promise.all(greeted.map(({ stdout }) => outputMatching(stdout, /serverInfo/)));
  assert.deepEqual(
    greeted.flatMap(({ pid }) => descendants(pid)),
    [],
  );
  const exits = await Promise.all(servers.map((server) => (server.stdin.end(), once(server, "exit"))));
  assert.deepEqual(exits, Array(50).fill([0, null]));
  assert.deepEqual(await readdir(`${own.home}/scratch`), []);
});
