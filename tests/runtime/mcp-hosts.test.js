// What real hosts do and need, without one. tests/hosts has the hosts themselves.

import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { crc32, deflateSync } from "node:zlib";
import { ElicitRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describeImage } from "../support/images.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { failureOf, PNG, sharedSession } from "./support.js";

const { workspace, session } = await sharedSession();
const server = await startServer();
after(() => server.close());
const rule = (site, access) => `[browser_use.origins."${site}"]\naccess = "${access}"\n`;
const rootsOf = (folders) => ({ roots: folders.map((folder) => ({ uri: pathToFileURL(folder).href })) });

async function withRoots(own, folders, args, cwd) {
  const rooted = await own.mcp(args, { cwd, capabilities: { roots: {} } });
  rooted.client.setRequestHandler(ListRootsRequestSchema, () => rootsOf(folders));
  return rooted;
}

/** A grey PNG of one shade, which `padding` bytes in a chunk that decoders skip make larger. */
function png(width, height, padding = 0) {
  const number = (value) => Buffer.from(new Uint32Array([value]).buffer).reverse();
  function chunk(name, data) {
    const body = Buffer.concat([Buffer.from(name), data]);
    return [number(data.length), body, number(crc32(body))];
  }
  return Buffer.concat([
    Buffer.from(PNG, "base64").subarray(0, 8),
    ...chunk("IHDR", Buffer.concat([number(width), number(height), Buffer.of(8, 0, 0, 0, 0)])),
    ...chunk("IDAT", deflateSync(Buffer.alloc((width + 1) * height))),
    ...chunk("fiLl", Buffer.alloc(padding)),
    ...chunk("IEND", Buffer.alloc(0)),
  ]);
}

async function show(...pictures) {
  await workspace.write(Object.fromEntries(pictures.map((bytes, index) => [`${index}.png`, bytes])));
  const cell = pictures.map((_, index) => `await nodeRepl.emitImage("file://${workspace.cwd}/${index}.png");`);
  const { images, notices } = await session.js(cell.join(""));
  return { notices, shapes: images.map(({ data }) => describeImage(Buffer.from(data, "base64"))) };
}

test("the model is told that this is a browser, and Gemini's argument is taken", async () => {
  assert.match(session.client.getInstructions(), /web browser/);
  assert.deepEqual((await session.client.listTools()).tools[0]._meta, { "anthropic/alwaysLoad": true });
  assert.equal(await session.output("1", { wait_for_previous: true }), "1");
  assert.equal((await session.call("turn_ended")).text, "{}");
});

test("a long image is scaled, heavy ones keep their size, and a damaged one is dropped", async () => {
  const long = await show(png(10, 10), png(100, 5000));
  assert.deepEqual(long.shapes, ["png 10x10", "jpeg 40x2000"]);
  assert.match(long.notices, /^notice \(cut\): Image 2 was scaled from 100x5000 to 40x2000: .* by 2\.500\./);
  const heavy = await show(png(50, 50, 1e6), png(50, 50, 3e6), png(50, 50, 3e6));
  assert.deepEqual(heavy, { notices: "", shapes: ["png 50x50", "jpeg 50x50", "jpeg 50x50"] });
  for (const damaged of [png(100, 5000).subarray(0, 60), png(1, 1).fill(0x7f, 16, 24)]) {
    const { notices, shapes } = await show(Buffer.concat([damaged, Buffer.alloc(4e6)]));
    assert.deepEqual([shapes, /Image 1 was dropped/.test(notices)], [[], true]);
  }
});

test("the first root is the working folder, and the rules of every root and of the start bind", async (t) => {
  const own = await createWorkspace(t);
  await own.write({
    "tabshell.toml": rule("start.localhost", "deny"),
    "../my app/tabshell.toml": rule("first.localhost", "deny"),
    "../second/tabshell.toml": rule("second.localhost", "deny"),
  });
  const [first, second] = [`${own.root}/my app`, `${own.root}/second`];
  const rooted = await withRoots(own, [`${own.root}/absent`, first, second], []);
  const cells = ["const order = [nodeRepl.cwd]", "order.push(2)", "order.join()"];
  assert.equal((await Promise.all(cells.map((code) => rooted.output(code)))).at(-1), `${first},2`);
  for (const name of ["start", "first", "second"]) {
    assert.match(
      await failureOf(rooted, `await fetch("${server.on(`${name}.localhost`).empty}")`),
      /^\[policy\].*tabshell\.toml/,
    );
  }
  assert.equal(await (await withRoots(own, [first, own.root], [])).output("nodeRepl.cwd"), own.cwd);
  assert.equal(await (await withRoots(own, [first], ["--cwd", "../second"])).output("nodeRepl.cwd"), second);
  assert.equal((await own.run(["mcp", "--cwd", "absent"])).status, 2);
});

test("nothing runs while a root's rules cannot be read", async (t) => {
  const own = await createWorkspace(t);
  await own.write({ "../app/tabshell.toml": "[" });
  const rooted = await withRoots(own, [`${own.root}/app`], []);
  assert.match(await failureOf(rooted, "1"), /^\[policy\].*tabshell\.toml/);
  await own.write({ "../app/tabshell.toml": "" });
  assert.equal(await rooted.output("nodeRepl.cwd"), `${own.root}/app`);
});

test("a host that fails to list its roots is asked again, and nothing runs until it does", async (t) => {
  const rooted = await (await createWorkspace(t)).mcp([], { capabilities: { roots: {} } });
  rooted.client.setRequestHandler(ListRootsRequestSchema, () => Promise.reject(new Error("busy")));
  assert.match((await rooted.js("1 + 1")).text, /has not listed them/);
  rooted.client.setRequestHandler(ListRootsRequestSchema, () => rootsOf([]));
  assert.equal(await rooted.output("1 + 1"), "2");
});

test("under MCP 2026-07-28, the roots come when the host repeats the first call", async () => {
  const { stdin, stdout } = workspace.spawn(["mcp"], { cwd: "/" });
  const replies = createInterface(stdout)[Symbol.asyncIterator]();
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { roots: {} },
  };
  async function call(id, more) {
    const params = { name: "js", arguments: { code: "nodeRepl.cwd" }, _meta, ...more };
    stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\n`);
    return JSON.parse((await replies.next()).value).result;
  }
  const { inputRequests, requestState } = await call(1);
  const [[name, { method }]] = Object.entries(inputRequests);
  assert.equal(method, "roots/list");
  const repeated = await call(2, { requestState, inputResponses: { [name]: rootsOf([workspace.cwd]) } });
  assert.deepEqual([repeated.content[0].text, (await call(3)).content[0].text], [workspace.cwd, workspace.cwd]);
});

test("only a choice answers a form, and each other outcome names the flag", async (t) => {
  const own = await createWorkspace(t);
  const attended = await own.mcp(["--profile", "logins"], { capabilities: { elicitation: { form: {} } } });
  let answer;
  attended.client.setRequestHandler(ElicitRequestSchema, () => answer);
  await attended.output("const tab = await browser.tabs.new()");
  for (const [given, approval, step] of [
    [{ action: "accept", content: {} }, /nobody answered/, /nobody to ask/],
    [{ action: "cancel" }, /nobody answered/, /nobody to ask/],
    [{ action: "decline" }, /or their host for them, declined/, /or their host for them, declined/],
    [{ action: "accept", content: { scope: "ever", step: "not done" } }, /declined/, /declined/],
  ]) {
    answer = given;
    const refusal = await failureOf(attended, `await tab.goto("${server.empty}")`);
    assert.match(refusal, approval);
    assert.ok(refusal.includes(`--allow-site ${server.origin} would allow it`), refusal);
    assert.match(await failureOf(attended, `await tab.requestManualHandoff("Sign in")`), step);
  }
});
