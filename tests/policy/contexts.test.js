// Contexts, `request` and HARs under the rules for sites and secrets, and the options that a session starts with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { after, test } from "node:test";
import { origin, serverFor, sessionOf, workspaceWith } from "./support.js";

const server = await serverFor({ after });
const [bank, shop, denied, unread] = ["bank", "shop", "denied", "unread"].map((name) => server.on(`${name}.localhost`));
const workspace = await workspaceWith({ after }, { config: origin(unread.origin, { evaluate: "deny" }) });
await workspace.run(["secret", "set", "bank", "--site", bank.origin], { input: "hunter2-bank" });
await workspace.run(["secret", "set", "shop", "--site", shop.origin, "--allow-evaluate"], { input: "open-sesame-42" });
const session = await sessionOf(workspace, ["--deny-site", denied.origin, "--allow", "credentials=*"]);
const valueOf = async (code, where = session) => JSON.parse(await where.output(`JSON.stringify(${code})`));

async function listen(t, listener) {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  t.after(() => listener.close().closeAllConnections());
  return listener.address().port;
}

/** It wants a password, and then answers for every site. */
async function startProxy(t) {
  const answer = ({ headers }, response) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa("ann:p@ss")}`)
      response.writeHead(407, { "proxy-authenticate": "Basic realm=a" });
    response.end(`${response.statusCode} ${headers.cookie}`);
  };
  return `127.0.0.1:${await listen(t, createServer(answer))}`;
}

test("a new context's tabs are ordinary tabs under the same rules", async () => {
  await session.output("const other = await browser.newPage(devices['Pixel 7'])");
  await session.refusal(`await other.goto("${denied.empty}")`);
  await session.output(`await other.goto("${server.html(`<h1>Mobile</h1><img src="${denied.blank("image")}">`)}")`);
  assert.match(await session.output("await (await browser.tabs.get(other)).snapshot()"), /heading "Mobile"/);
  assert.equal(server.hitCount(denied.blank("image")), 0);
  await session.refusal(`await browser.newContext({ proxy: { server: "${server.origin}" } })`);
  await session.refusal(`await browser.newContext({ storageState: { origins: [{ origin: "${denied.origin}" }] } })`);
  assert.match((await session.js("await browser.newContext({ timezone: 'UTC' })")).text, /"timezoneId"/);
  assert.match((await session.js("devices['Pixle 7']")).text, /Did you mean "Pixel 7"/);
  assert.match(await session.output("devices"), /iPhone 15/);
  assert.equal(await session.output("await other.close(); browser.contexts().length"), "1");
});

test("a request needs evaluate on its site, and on each that it is redirected to", async () => {
  for (const url of [denied.blank("api"), unread.blank("api"), server.redirect(unread.blank("api"))]) {
    await session.refusal(`await page.request.get("${url}")`);
  }
  assert.equal(server.hitCount(denied.blank("api")), 0);
});

test("a redirect does not write to another site with its cookies", async () => {
  await session.output(`await page.context().addCookies([{ name: "a", value: "1", url: "${shop.origin}" }])`);
  const cookieAfter = (method) =>
    valueOf(
      `[(await (await page.request.${method}("${server.redirect(shop.echo, { status: 307 })}")).json()).headers.cookie]`,
    );
  assert.deepEqual([await cookieAfter("get"), await cookieAfter("post")], [["a=1"], [null]]);
});

test("a secret as a password goes only to its sites, and only where the script cannot read it", async () => {
  const guarded = (site) => site.html("In", { credentials: "ann:hunter2-bank" });
  await session.output(
    `const teller = await browser.newPage({ httpCredentials: { username: "ann", password: secret("bank") } })`,
  );
  await session.refusal(`await teller.request.get("${guarded(bank)}")`);
  const statusAt = (site) => valueOf(`(await teller.goto("${guarded(site)}")).status()`);
  assert.deepEqual([await statusAt(shop), await statusAt(bank)], [401, 200]);
  await session.refusal("await teller.evaluate('1')");
  await session.output("await teller.close()");
});

test("a HAR and a response's text mask a typed secret, and leave out what is withheld", async () => {
  const form = shop.html(`<form method=post action="${shop.echo}"><input name=pw></form>`);
  await session.output(`await page.context().tracing.startHar("login.har");
    await page.goto("${unread.html("PRIVATE", { name: "unread" })}");
    await page.goto("${form}");
    await page.fill("input", secret("shop"));
    await page.press("input", "Enter");
    await page.waitForLoadState();
    await page.context().tracing.stopHar()`);
  const har = readFileSync(`${workspace.cwd}/login.har`, "utf8");
  assert.doesNotMatch(har, /sesame|PRIVATE/);
  assert.match(har, /pw=\[secret:shop\]/);
  assert.equal(
    await session.output(`await (await page.request.get("${shop.text("open-sesame-42")}")).text()`),
    "[secret:shop]",
  );
});

test("a HAR names no file outside its folder", async () => {
  const entries = [
    { request: { method: "GET", url: server.empty }, response: { status: 200, content: { _file: "../a.txt" } } },
  ];
  await workspace.write({ "a.txt": "PRIVATE", "hars/a.har": JSON.stringify({ log: { entries } }) });
  await session.output(`await page.routeFromHAR("hars/a.har")`);
  assert.equal((await session.js(`await page.goto("${server.empty}")`)).isError, true);
  await session.output("await page.unrouteAll()");
});

test("a client certificate is presented for pages and requests", async (t) => {
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=ann -keyout key.pem -out cert.pem";
  execFileSync("openssl", request.split(" "), { cwd: workspace.cwd, stdio: "ignore" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(`${workspace.cwd}/${name}.pem`));
  const greet = ({ socket, headers }, response) =>
    response.setHeader("set-cookie", "a=1").end(`${socket.getPeerCertificate().subject?.CN} ${headers.cookie}`);
  const url = `https://127.0.0.1:${await listen(t, createSecureServer({ key, cert, requestCert: true, rejectUnauthorized: false }, greet))}`;
  await session.output(`const holder = await browser.newPage({
    ignoreHTTPSErrors: true, clientCertificates: [{ origin: "${url}", certPath: "cert.pem", keyPath: "key.pem" }] });
    await holder.goto("${url}");
    await holder.reload()`);
  const greetings = `[await holder.innerText("body"), await (await holder.request.get("${url}")).text()]`;
  assert.deepEqual(await valueOf(greetings), ["ann a=1", "ann a=1"]);
  assert.match((await session.js(`await holder.close(); await page.goto("${url}")`)).text, /ERR_CERT/);
});

test("flags come before a skill's manifest, and a proxy gets the password in its address", async (t) => {
  const env = { http_proxy: `http://ann:p%40ss@${await startProxy(t)}`, no_proxy: "" };
  const site = "http://behind.test";
  const cookies = [{ name: "a", value: "1", domain: "behind.test", path: "/" }];
  await workspace.write({
    "state.json": JSON.stringify({ cookies, origins: [{ origin: site, localStorage: [{ name: "k", value: "v" }] }] }),
    "probe/SKILL.md": `---\nname: probe\ndescription: Probes.\nmetadata:\n  entry: main.js\n  sites: ["${site}"]
  context: { device: Pixel 7, locale: fr-FR, timezoneId: Asia/Tokyo }\n---\n`,
    "probe/main.js": `export default async () => {
      const { playwright: page } = await browser.tabs.new();
      await page.goto("${site}");
      const seen = () => [document.body.innerText, localStorage.k, screen.width, navigator.language, new Date(0).getHours()];
      return [...(await page.evaluate(seen)), (await fetch("${site}")).status];
    }`,
  });
  const { stdout, stderr } = await workspace.run(
    ["run", "./probe", "--locale", "de-DE", "--storage-state", "state.json"],
    { env },
  );
  assert.deepEqual(JSON.parse(stdout || JSON.stringify(stderr)), ["200 a=1", "v", 412, "de-DE", 9, 200]);
  assert.match((await workspace.run(["eval", "--device", "Pixle 7", "1"])).stderr, /nearest is "Pixel 7"/);
});

test("a context's own proxy carries its pages and requests, with its password", async (t) => {
  const proxy = { server: await startProxy(t), username: "ann", password: "p@ss" };
  await workspace.write({
    "proxied.js": `const page = await browser.newPage({ proxy: ${JSON.stringify(proxy)} });
      await page.goto("http://behind.test/");
      console.log(await page.innerText("body"), await (await page.request.get("${server.empty}")).text());`,
  });
  const { stdout, stderr } = await workspace.run(["run", "proxied.js"], {
    env: { TABSHELL_HOME: `${workspace.root}/open` },
  });
  assert.equal(stdout, "200 undefined 200 undefined\n", stderr);
});

test("a CDP session sends commands and hears events", async (t) => {
  const open = await sessionOf(await workspaceWith(t));
  const heard = await valueOf(
    `await (async () => {
    const cdp = await page.context().newCDPSession(page);
    const logged = new Promise((resolve) => cdp.once("Runtime.consoleAPICalled", resolve));
    await cdp.send("Runtime.evaluate", { expression: "console.log(7)" });
    return (await logged).args[0].value;
  })()`,
    open,
  );
  assert.equal(heard, 7);
  for (const url of [server.empty, server.dropped]) {
    await session.refusal(`await page.goto("${url}").catch(() => {}); await page.context().newCDPSession(page)`);
  }
});
