import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { after, test } from "node:test";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

const server = await startServer();
const workspace = await createWorkspace();
const [denied, asked] = ["denied.localhost", "asked.localhost"].map(server.on);
await workspace.write({ "tabshell.toml": '[browser_use.origins."asked.localhost"]\naccess = "ask"\n' });
const session = await workspace.mcp(["--deny-site", denied.origin], { capabilities: { elicitation: { form: {} } } });
after(() => Promise.all([server.close(), workspace.dispose()]));

const valueOf = async (code) => JSON.parse(await session.output(`JSON.stringify(await (async () => { ${code} })())`));
const echoOf = (url, options) => valueOf(`return (await fetch("${url}", ${options})).json()`);
const failureOf = async (code) => (await session.js(code)).text;

test("a response has its status, headers and exact bytes", async () => {
  const url = server.reply({ status: 404, base64: "AP+A", headers: { "set-cookie": ["a=1", "b=2"], "X-Kind": "k" } });
  const found = await valueOf(`const response = await fetch(new URL("${url}#part"));
    const { ok, status, statusText, url, headers } = response;
    const streamed = Buffer.concat(await Array.fromAsync(response.clone().body)).toString("hex");
    const bytes = Buffer.from(await response.arrayBuffer()).toString("hex");
    const again = await response.text().catch((error) => error.name);
    return [ok, status, statusText, url, headers.get("x-KIND"), headers.getSetCookie(), streamed, bytes, again];`);
  assert.deepEqual(found, [false, 404, "Not Found", url, "k", ["a=1", "b=2"], "00ff80", "00ff80", "TypeError"]);
  assert.deepEqual(await valueOf(`return (await fetch("${server.text('\ufeff["ä"]')}")).json()`), ["ä"]);
});

test("each kind of body is sent with its type", async () => {
  for (const [body, sent, type] of [
    ['"ä"', "ä", "text/plain;charset=UTF-8"],
    ['new URLSearchParams({ a: "b c" })', "a=b+c", "application/x-www-form-urlencoded;charset=UTF-8"],
    ['Buffer.from("whole").subarray(1)', "hole", undefined],
    ['new Blob(["a,b"], { type: "text/csv" })', "a,b", "text/csv"],
  ]) {
    const echo = await valueOf(`const headers = new Headers([["x-a", "1"], ["X-A", "2"], ["host", "other"]]);
      return (await fetch(new Request("${server.echo}", { method: "put", headers, body: ${body} }))).json();`);
    const { host, "content-type": found, "x-a": joined } = echo.headers;
    assert.deepEqual([echo.method, echo.body, found, joined], ["PUT", sent, type, "1, 2"]);
    assert.equal(host, `127.0.0.1:${server.port}`);
  }
  assert.match(await failureOf(`await fetch("${server.echo}", { headers: { a: "b\\r\\nc: d" } })`), /line break/);
});

test("a form arrives as Node's own parser reads it", async () => {
  const echo = await valueOf(`const body = new FormData();
    for (const value of [1, 2, 3]) body.append(value === 2 ? 'a "b"' : "note", value);
    body.set("note", "ä\\nb");
    body.append("file", new Blob([Uint8Array.of(0, 255)], { type: "image/png" }), "é\\r\\n.png");
    return (await fetch("${server.echo}", { method: "POST", body })).json();`);
  const form = await new Response(Buffer.from(echo.base64, "base64"), { headers: echo.headers }).formData();
  const file = form.get("file");
  assert.deepEqual([...form].slice(0, 2), [
    ["note", "ä\r\nb"],
    ['a "b"', "2"],
  ]);
  assert.deepEqual([file.name, file.type, [...(await file.bytes())]], ["é\r\n.png", "image/png", [0, 255]]);
});

test("redirects change the method as on the web, and keep credentials from other origins", async () => {
  const options = '{ method: "POST", body: "b", headers: { authorization: "key" } }';
  for (const [target, status, expected] of [
    [server.echo, 302, ["GET", "", "key"]],
    [server.cross.echo, 307, ["POST", "b", undefined]],
  ]) {
    const { method, body, headers } = await echoOf(server.redirect(target, { status }), options);
    assert.deepEqual([method, body, headers.authorization], expected);
  }
  const moved = server.redirect(server.echo);
  assert.equal(await valueOf(`return (await fetch("${moved}", { redirect: "manual" })).status`), 302);
  assert.match(await failureOf(`await fetch("${moved}", { redirect: "error" })`), /it redirects/);
  server.routes["/loop"] = { status: 302, headers: { location: "/loop" } };
  assert.match(await failureOf(`await fetch("${server.url("/loop")}")`), /more than 20 redirects/);
});

test("the site rules hold at every redirect, and an approval sends nothing twice", async () => {
  const page = denied.blank("never");
  for (const url of [page, server.redirect(page)]) {
    assert.match(await failureOf(`await fetch("${url}")`), /^\[policy\] .*denied by --deny-site/);
  }
  assert.equal(server.hitCount(page), 0);
  const toFile = server.redirect(`file://${workspace.cwd}/tabshell.toml`);
  assert.match(await failureOf(`await fetch("${toFile}")`), /not an http: or https: URL/);

  let questions = 0;
  session.client.setRequestHandler(
    ElicitRequestSchema,
    () => (questions++, { action: "accept", content: { scope: "once" } }),
  );
  const first = server.redirect(asked.echo);
  assert.equal((await echoOf(first, "{}")).headers.host, `asked.localhost:${server.port}`);
  assert.deepEqual([questions, server.hitCount(first)], [1, 1]);
});

test("it shares no cookie with the browser, and keeps none", async () => {
  const setting = server.reply({ headers: { "set-cookie": "a=1; path=/" } });
  await session.output(`await (await browser.tabs.new()).goto("${setting}"); await fetch("${setting}")`);
  assert.equal((await echoOf(server.echo, '{ credentials: "include" }')).headers.cookie, undefined);
});

test("it goes by the environment's proxy, except to this machine's own names", async (t) => {
  const proxy = await startServer();
  t.after(() => proxy.close());
  const [far, near] = [server.on("0.0.0.0").blank("far"), server.on("a.localhost").blank("near")];
  const env = { http_proxy: proxy.origin, HTTP_PROXY: proxy.origin, no_proxy: "", NO_PROXY: "" };
  const { stderr } = await workspace.run([], { input: `await fetch("${far}"); await fetch("${near}")`, env });
  const carried = proxy.requests.map(({ host }) => host);
  assert.deepEqual([stderr, carried, server.hitCount(far), server.hitCount(near)], ["", [new URL(far).host], 0, 1]);
});

test("the browser's endpoint is closed by every name, before the session has connected to it", async (t) => {
  const own = await createWorkspace(t);
  await own.write({ "profile/DevToolsActivePort": `${server.port}\n/devtools/browser/a` });
  const page = server.on("a.localhost").blank("tabs");
  for (const browser of [server.origin, `${own.cwd}/profile`]) {
    const { stderr } = await own.run(["--browser", browser, "--allow-site", "*"], { input: `await fetch("${page}")` });
    assert.match(stderr, /DevTools port/);
  }
  assert.equal(server.hitCount(page), 0);
});

test("a failure says whether the request may have acted, and a signal aborts one", async () => {
  const lost = await failureOf(`await fetch("${server.dropped}", { method: "POST" })`);
  assert.match(lost, /^\[connection\] TypeError: fetch failed[^]*outcome: unknown/);
  const held = server.reply({ hold: server.unique() });
  const script = `await fetch("${held}", { signal: AbortSignal.timeout(20) }).catch((it) => console.log(it.name))`;
  assert.equal((await workspace.run([], { input: script })).stdout, "TimeoutError\n");
});

test("https needs a certificate that the system trusts", async (t) => {
  const [key, certificate] = ["key.pem", "certificate.pem"].map((name) => `${workspace.root}/${name}`);
  const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost -days 1";
  const extensions = "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE";
  const args = [...`${request} ${extensions}`.split(" "), "-keyout", key, "-out", certificate];
  execFileSync("openssl", args, { stdio: "ignore" });
  const secure = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (_, it) => it.end("safe"));
  await once(secure.listen(0, "127.0.0.1"), "listening");
  t.after(() => secure.close());
  const input = `console.log(await (await fetch("https://localhost:${secure.address().port}")).text())`;
  assert.match((await workspace.run([], { input })).stderr, /fetch failed.*certificate/);
  // macOS asks its keychain, whatever the environment says.
  if (process.platform !== "linux") return;
  assert.equal((await workspace.run([], { input, env: { SSL_CERT_FILE: certificate } })).stdout, "safe\n");
});

test("[imports] lets a script that names another host's client run unedited", async (t) => {
  const own = await createWorkspace(t);
  const client = `${own.root}/.codex/plugins/browser/1.2/scripts/browser-client.mjs`;
  await own.write({
    "skill.mjs": `const { setupBrowserRuntime } = await import("file://${client}?v=2");
      const { default: word } = await import("words");
      console.log(await setupBrowserRuntime() === agent, word);`,
    "local.js": 'export default "mapped"',
  });
  assert.match((await own.run(["run", "skill.mjs"])).stderr, /browser-client is not trusted/);
  const table = `"**/scripts/browser-client.mjs" = "tabshell:browser-client"\r\nwords = "${own.cwd}/local.js"`;
  await own.write({ [`${own.home}/config.toml`]: `\ufeff[imports]\r\n${table}` });
  assert.equal((await own.run(["run", "skill.mjs"])).stdout, "true mapped\n");
  await own.write({ [`${own.home}/config.toml`]: "[imports]\nwords = 1" });
  assert.match((await own.run(["run", "skill.mjs"])).stderr, /config.toml: in \[imports\], /);
});

/** Runs in Node and in a cell. */
async function readEach(urls) {
  const read = async (url) => {
    const response = await fetch(url);
    const { status, statusText, type, body, headers } = response;
    const content = /form/.test(headers.get("content-type")) ? response.formData() : response.text();
    const show = ([name, value]) => [name, value.name ?? value, value.size, value.type];
    const shown = await content.then((it) => (typeof it === "string" ? it : [...it].map(show)));
    return [status, statusText, type, body === null, headers.get("content-type"), shown];
  };
  return JSON.stringify(await Promise.all(urls.map((url) => read(url).catch((error) => error instanceof TypeError))));
}

test("compressed bodies, forms and data: URLs are read as Node reads them", async () => {
  const encoded = (encoding, bytes) =>
    server.reply({ base64: bytes.toString("base64"), headers: { "content-encoding": encoding } });
  const form = new FormData();
  form.append('a "ä"', "one\r\ntwo");
  form.append("file", new Blob([Uint8Array.of(0, 255, 13, 10)], { type: "image/png" }), "é.png");
  const multipart = new Response(form);
  const text = "ä".repeat(5000);
  const urls = [
    ...[
      encoded("gzip", gzipSync(text)),
      encoded("br", brotliCompressSync(text)),
      encoded("gzip", Buffer.from("not gzip at all")),
    ],
    ...[encoded("deflate", deflateSync(text)), encoded("deflate", deflateRawSync(text)), encoded("gzip", Buffer.of())],
    ...[server.reply({ status: 204 }), server.reply({ status: 400, statusText: "Bad Token" }), server.dropped],
    server.reply({ body: "a=1&b=%C3%A4", type: "application/x-www-form-urlencoded" }),
    server.reply({
      base64: Buffer.from(await multipart.bytes()).toString("base64"),
      type: multipart.headers.get("content-type"),
    }),
    server.reply({ body: "--a\r\n", type: "multipart/form-data; boundary=a" }),
    ...["data:,a%20ä#b", "data:Text/HTML;base64,w6 Q=", "data:;charset=utf-8,%zz", "data:;base64,*", "data:no-comma"],
  ];
  assert.deepEqual(
    await valueOf(`return JSON.parse(await (${readEach})(${JSON.stringify(urls)}))`),
    JSON.parse(await readEach(urls)),
  );
});

test("a body streams as it arrives, and cancelling it ends the connection", async () => {
  const closed = Promise.withResolvers();
  server.routes["/events"] = (_, response) => response.on("close", closed.resolve).write("data: 1\n\n");
  const first = await valueOf(`const reader = (await fetch("${server.url("/events")}")).body.getReader();
    const { value } = await reader.read();
    return await reader.cancel(), new TextDecoder().decode(value);`);
  assert.equal(first, "data: 1\n\n");
  await closed.promise;
});
