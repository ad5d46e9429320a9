import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { createServer, get } from "node:http";
import path from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { serverFor, sessionOf } from "../policy/support.js";
import { createWorkspace } from "../support/tabshell.js";
import { startWatch } from "./support.js";

const LOOPBACK = ["127.0.0.1", "localhost", "LOCALHOST.", "a.localhost", "127.1", "0x7f000001", "2130706433"];
LOOPBACK.push("[::ffff:127.0.0.1]", "ann:pw@127.0.0.1");
const UPGRADE = {
  connection: "upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": btoa("sixteen letters!"),
};

const [workspace, server] = await Promise.all([createWorkspace({ after }), serverFor({ after })]);
const session = await sessionOf(workspace, ["--allow-site", "*"]);
await session.output(`await tab.goto("${server.empty}")`);
const watch = await startWatch(workspace);

const socket = `${watch.url}sessions`;
const trySocket = (url = socket) =>
  session.output(`await page.evaluate((url) => new Promise((resolve) => Object.assign(new WebSocket(url),
    { onopen: () => resolve("open"), onerror: () => resolve("refused") })), "${url.replace("http", "ws")}")`);

/** The response's head, whether or not it is an upgrade. */
async function ask(url, headers = {}) {
  const request = get(url, { headers, agent: false });
  const [response] = await Promise.race([once(request, "response"), once(request, "upgrade")]);
  response.socket.destroy();
  return response;
}

test("the server wants its token, its own name and its own origin", async () => {
  const { origin } = new URL(watch.url);
  await workspace.write({ "snapshot.txt": "no evidence" });
  for (const [url, headers, status] of [
    [watch.url, {}, 200],
    [`${watch.url}main.js`, { host: `localhost:${watch.port}` }, 200],
    [socket, { ...UPGRADE, origin }, 101],
    [socket, { ...UPGRADE, host: "localhost:8", origin: "http://localhost:8" }, 101],
    [socket, { ...UPGRADE, host: "localhost:8", origin }, 403],
    [watch.url, { host: "localhost:8.test" }, 403],
    [`${origin}/`, {}, 403],
    [`${origin}/main.js`, {}, 403],
    [watch.url.replace(/.\/$/, "/"), {}, 403],
    [`${origin}/tabshell-view-${"0".repeat(32)}/sessions`, { ...UPGRADE, origin }, 403],
    [watch.url, { host: `rebound.test:${watch.port}` }, 403],
    [socket, UPGRADE, 403],
    [socket, { ...UPGRADE, origin: "null" }, 403],
    [socket, { ...UPGRADE, origin: server.origin }, 403],
    [`${watch.url}journal/..%2Fconfig.toml`, {}, 404],
    [`${watch.url}evidence/snapshot?folder=${workspace.cwd}`, {}, 404],
  ]) {
    const response = await ask(url, headers);
    assert.equal(response.statusCode, status, `${url} with ${JSON.stringify(headers)}`);
    assert.match(response.headers["content-security-policy"], /default-src 'none'.*frame-ancestors 'none'/);
  }
});

test("the token is in no file and no reply, and the sockets are out of reach", async () => {
  const key = watch.url.match(/[0-9a-f]{32}/)[0];
  const search = promisify(execFile)("grep", ["-rls", "--devices=skip", key, workspace.root]);
  assert.equal((await search.catch((failure) => failure)).stdout, "");
  const told = server.reply({ body: `<p>${watch.url}</p>` });
  assert.match(await session.output(`await tab.goto("${told}"); await page.innerText("p")`), /view-\*\*\*\/$/);

  const sockets = path.join(workspace.home, "sockets");
  const [door] = await readdir(path.join(sockets, "live"));
  const granted = await sessionOf(workspace, ["--allow-write", workspace.root]);
  await granted.output(`const fs = await import("node:fs/promises")`);
  for (const code of [
    `fs.readdir("${sockets}/live")`,
    `fs.readFile("${sockets}/live/${door}")`,
    `fs.writeFile("${sockets}/live/${door}", '{"type":"open"}')`,
    `fs.rm("${sockets}/views/${watch.port}")`,
    `tab.goto("file://${sockets}/live/")`,
  ]) {
    assert.match((await granted.js(`await ${code}`)).text, /^\[policy\]/, code);
  }
  assert.match((await granted.js(`require("net").connect()`)).text, /connect of net is not available/);
});

test("no spelling of its address is open to goto or fetch, in an older session or a newer", async () => {
  for (const each of [session, await sessionOf(workspace)]) {
    for (const url of [...LOOPBACK.map((host) => `http://${host}:${watch.port}/`), watch.url]) {
      assert.match(await each.refusal(`await tab.goto("${url}")`), /is the live view/);
      assert.match(await each.refusal(`await fetch("${url}")`), /is the live view/);
    }
    await each.output(`await tab.goto("${server.empty}")`);
    const tried = await each.output(
      `await page.evaluate((url) => fetch(url, { mode: "no-cors" }).catch(String), "${watch.url}")`,
    );
    assert.match(tried, /Failed to fetch/);
    assert.match(await each.output(`(await tab.dev.logs()).map((it) => it.message).join()`), /BLOCKED_BY_CLIENT/);
  }
  const { stdout } = await workspace.run(["policy", "explain", `http://localhost:${watch.port}`]);
  assert.match(stdout, /access +deny.*live view/);
});

test("a page that has the whole address gets neither the view nor its socket", async (t) => {
  const other = createServer().on("upgrade", ({ headers }, stream) => {
    const accept = hash("sha1", `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`, "base64");
    stream.end(
      `HTTP/1.1 101 OK\r\nupgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
    );
    stream.resume();
  });
  await once(other.listen(0, "127.0.0.1"), "listening");
  t.after(() => other.close());
  assert.equal(await trySocket(`http://127.0.0.1:${other.address().port}/`), "open");
  assert.equal(await trySocket(), "refused");
  await session.output(`await page.setExtraHTTPHeaders({ origin: "${new URL(watch.url).origin}" })`);
  assert.equal(await trySocket(), "refused");
  await session.output(`await page.setExtraHTTPHeaders({})`);

  await session.output(`await page.setContent('<iframe src="${watch.url}"></iframe>')`);
  await session.refusal(`await page.frameLocator("iframe").locator("body").textContent()`);

  const redirect = server.reply({ status: 302, headers: { location: watch.url } });
  await session.refusal(`await fetch("${redirect}")`);
  await session.refusal(`await tab.goto("${redirect}")`);
  await session.refusal("await page.title()");
  assert.doesNotMatch(await session.output("await tab.url() + page.url()"), /view-[0-9a-f]/);
  await session.output(`await tab.goto("${server.empty}")`);
});

test("a route neither leads to the view nor makes a page of its origin", async () => {
  const rerouted = await session.output(`const outcome = Promise.withResolvers();
    await page.route("**/innocent", (route) =>
      route.fetch({ url: "${watch.url}" }).catch((error) => route.abort().then(() => error.message)).then(outcome.resolve));
    await page.evaluate(() => void fetch("/innocent").catch(() => {}));
    await outcome.promise`);
  assert.match(rerouted, /is the live view/);

  await session.output(`await page.context().route("**/forged", (route) => route.fulfill({ body: "forged" }))`);
  const open = `const [popup] = await Promise.all([page.waitForEvent("popup"),
    page.evaluate(() => void window.open("http://127.0.0.1:${watch.port}/forged"))])`;
  await session.refusal(`${open}; await popup.locator("body", { hasText: "forged" }).textContent()`);
  await session.output(`await page.context().unrouteAll(); await page.unrouteAll()`);
});

test("raw CDP does not reach it", async () => {
  await session.output(`const cdp = await tab.capabilities.get("cdp")`);
  const send = (method, params = {}) => `await cdp.send("${method}", ${JSON.stringify(params)})`;
  assert.match(await session.refusal(send("Page.navigate", { url: watch.url })), /is the live view/);
  await session.refusal(send("Target.createTarget", { url: watch.url }));
  await session.refusal(send("Network.loadNetworkResource", { url: watch.url, options: {} }));
  await session.refusal(send("Fetch.disable"));

  const expression = `fetch("${watch.url}", { mode: "no-cors" }).then(() => "reached", String)`;
  const evaluated = send("Runtime.evaluate", { expression, awaitPromise: true });
  assert.match(await session.output(`(${evaluated}).result.value`), /Failed to fetch/);

  await session.js(send("Page.navigate", { url: server.reply({ status: 302, headers: { location: watch.url } }) }));
  await session.refusal(send("DOM.getDocument"));
  await session.output(`await tab.goto("${server.empty}")`);
});

test("the port is free again once the view has gone, even if it was killed", async (t) => {
  await watch.close("SIGKILL");
  const next = createServer((_, response) => response.end("another server"));
  await once(next.listen(watch.port, "127.0.0.1"), "listening");
  t.after(() => (next.close(), next.closeAllConnections()));
  const read = `await tab.goto("http://127.0.0.1:${watch.port}/"); await page.innerText("body")`;
  assert.equal(await session.output(read), "another server");
});
