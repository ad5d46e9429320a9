// A hosted browser: a real Chromium behind a provider that wants a key, and counts the sessions that it would bill.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { after, test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";
import { startWithPort } from "./users-browser.js";

const KEY = "hidden-key";
const KEYS = [`Bearer ${KEY}`, `Basic ${btoa(`ann:${KEY}`)}`];
const workspace = await createWorkspace({ after });
const chromium = new URL((await startWithPort(workspace)).socket);

/** `end(reason)` closes its sessions as a provider does when their time is up. */
async function startProvider(context, socketPath = "/session") {
  const sessions = [];
  const hasKey = ({ url, headers }) => url.includes(`token=${KEY}`) || KEYS.includes(headers.authorization);
  const refusal = ({ url, headers }) => `Out of credit: ${url} ${headers.authorization ?? ""}`;
  const server = createServer((request, response) => {
    if (!hasKey(request)) return response.writeHead(402).end(refusal(request));
    response.end(JSON.stringify({ webSocketDebuggerUrl: `ws://${request.headers.host}${socketPath}` }));
  });
  server.on("upgrade", (request, client) => {
    const words = refusal(request);
    client.on("error", () => {});
    if (!hasKey(request)) return client.end(`HTTP/1.1 402 No\r\ncontent-length: ${words.length}\r\n\r\n${words}`);
    const browser = connect(chromium.port, "127.0.0.1").on("error", () => {});
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    browser.write(`GET ${chromium.pathname} HTTP/1.1\r\n${headers.join("")}\r\n`);
    client.pipe(browser).pipe(client);
    sessions.push({ client, browser });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  function end(reason) {
    const closeFrame = Buffer.from([0x88, reason.length + 2, 0x03, 0xf0, ...Buffer.from(reason)]);
    for (const { client, browser } of sessions) if (client.writable) (browser.destroy(), client.end(closeFrame));
  }
  context.after(() => (end(""), server.close(), server.closeAllConnections()));
  return { host: `127.0.0.1:${server.address().port}`, sessions, end };
}

const attach = (...args) => workspace.run(["--browser", ...args], { input: "await browser.user.openTabs()" });

test("a header, a password and a token each reach the socket", async (t) => {
  const { host, sessions } = await startProvider(t);
  const header = ["--browser-header", `Authorization: Bearer ${KEY}`];
  const ways = [[`ws://${host}`, ...header], [`http://${host}`, ...header], [`http://ann:${KEY}@${host}`]];
  for (const args of [...ways, [`http://${host}?token=${KEY}`]]) assert.equal((await attach(...args)).stderr, "");
  assert.equal(sessions.length, 4);
});

test("a provider's refusal is quoted, without the key that it repeats", async (t) => {
  const { host } = await startProvider(t);
  for (const scheme of ["ws", "http"]) {
    const { stderr } = await attach(
      `${scheme}://${host}?token=hidden-1`,
      "--browser-header",
      "Authorization: Bearer hidden-2",
    );
    assert.match(stderr, /answered 402 Payment Required: "Out of credit: \S+token=\*\*\* Bearer \*\*\*"/);
  }
});

for (const [scheme, socketPath] of [
  ["ws", "/"],
  ["http", "/devtools/browser/1"],
]) {
  test(`an ended session at a ${scheme} address gives its reason, and only tabs.new() starts another`, async (t) => {
    const { host, sessions, end } = await startProvider(t, socketPath);
    const session = await workspace.mcp(["--browser", `${scheme}://${host}?token=${KEY}`]);
    await session.output("const tab = await browser.tabs.new()");
    end("Time is up");
    const { isError, text, notices } = await session.js("await tab.playwright.evaluate(() => 1)");
    assert.ok(isError);
    assert.match(text + notices, /closed the connection: "Time is up"/);
    assert.match((await session.js("await browser.user.openTabs()")).text, /tabs\.new\(\) starts another/);
    await session.call("turn_ended");
    assert.equal(sessions.length, 1);
    await session.output("await browser.tabs.new()");
    assert.equal(sessions.length, 2);
    await session.close();
  });
}
