// What a typed secret may change in replies, and which pages it may be typed into.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { serverFor, sessionOf, workspaceWith } from "./support.js";

const ACCOUNT = '{"id":104711,"pin":4711}';
const WORKER = `oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
  onfetch = (event) => event.respondWith(caches.match(event.request).then((kept) => kept ?? fetch(event.request)))`;
const reply = (type, body, headers) => (_, response) =>
  response.writeHead(200, { "content-type": type, ...headers }).end(body);
const server = await serverFor(
  { after },
  {
    "/account": reply("application/json", ACCOUNT, { "set-cookie": "pin=4711" }),
    "/worker.js": reply("text/javascript", WORKER),
    "/login": reply("text/html", "<input type=password><script src=/app.js></script>"),
    "/app.js": reply("text/javascript", "", { "cache-control": "max-age=999" }),
  },
);
const [bank, shop, partner] = ["bank", "shop", "partner"].map((name) => server.on(`${name}.localhost`));
const workspace = await workspaceWith({ after });
await workspace.run(["secret", "set", "pin", "--site", bank.origin, "--allow-evaluate"], { input: "4711" });
await workspace.run(["secret", "set", "key", "--site", "*.vault.localhost"], { input: "Dummy-Pw-93xQ" });
const session = await sessionOf(workspace);
await session.output('const fs = await import("node:fs")');
const saved = (name) => readFile(path.join(workspace.cwd, name), "utf8");
const ORDERS = "<p>Order 104711, 4711.50 EUR, code 4711</p><input>";

test("a secret that the session has not typed changes nothing", async () => {
  const { text, notices } = await session.js(`await tab.goto("${bank.html(ORDERS)}");
    console.log(await page.innerText("p"), await (await fetch("${bank.origin}/account")).text())`);
  assert.deepEqual([text.trim(), notices], [`Order 104711, 4711.50 EUR, code 4711 ${ACCOUNT}`, ""]);
});

test("a typed secret is masked whole, on its site, with a notice", async () => {
  const { text, notices } = await session.js(`await page.fill("input", secret("pin"));
    console.log(await page.innerText("p"), await page.inputValue("input"))`);
  assert.equal(text.trim(), "Order 104711, 4711.50 EUR, code [secret:pin] [secret:pin]");
  assert.match(notices, /masked as \[secret:pin]/);
});

test("bytes are never rewritten, and JSON stays JSON", async () => {
  const text = await session.output(`const fetched = await fetch("${bank.origin}/account");
    fs.writeFileSync("fetched.json", await fetched.clone().bytes());
    const response = await page.goto("${bank.origin}/account");
    fs.writeFileSync("body.json", await response.body());
    fs.writeFileSync("evaluated.json", await page.evaluate(() => fetch("/account").then((it) => it.bytes())));
    fs.writeFileSync("page.pdf", await page.pdf({ path: "same.pdf" }));
    await page.evaluate(() => localStorage.setItem("pin", 4711));
    const state = await page.context().storageState({ path: "state.json" });
    console.log(JSON.stringify([await fetched.json(), await response.json(), state.cookies[0].value, state.origins[0].localStorage[0].value]))`);
  const masked = { id: 104711, pin: "[secret:pin]" };
  assert.deepEqual(JSON.parse(text), [masked, masked, masked.pin, masked.pin]);
  for (const name of ["fetched", "body", "evaluated"]) assert.equal(await saved(`${name}.json`), ACCOUNT, name);
  assert.equal(await saved("page.pdf"), await saved("same.pdf"));
  const { cookies, origins } = JSON.parse(await saved("state.json"));
  assert.deepEqual([cookies[0].value, origins[0].localStorage[0].value], ["4711", "4711"]);
});

test("another site is masked only once the secret has been sent to it", async () => {
  const read = (site) =>
    `await tab.goto("${site.html(ORDERS)}#4711"); console.log(await page.innerText("p"), page.url().split("#")[1])`;
  const { text, notices } = await session.js(
    `${read(shop)}; console.log(await (await fetch("${shop.origin}/account")).text())`,
  );
  assert.deepEqual([text.trim(), notices], [`Order 104711, 4711.50 EUR, code 4711 4711\n${ACCOUNT}`, ""]);
  await session.output(`await tab.goto("${bank.html(`<form method=post action="${partner.echo}"><input name=p></form>`)}");
    await page.fill("input", secret("pin")); await page.press("input", "Enter")`);
  assert.match(await session.output(read(partner)), /code \[secret:pin]/);
});

const LISTEN = "addEventListener('input', (event) => (top.document.title = event.target.value.length), true)";
const RELOAD = "await page.reload()";
for (const [index, [name, plant, wayOut]] of [
  ["evaluate", `await page.evaluate("${LISTEN}")`, RELOAD],
  ["a script tag", `await page.addScriptTag({ content: "${LISTEN}" })`, RELOAD],
  ["setContent", `await page.setContent("<input><script>${LISTEN}</script>")`, RELOAD],
  ["an init script", `await page.addInitScript("${LISTEN}"); ${RELOAD}`, RELOAD],
  [
    "a routed script",
    `await page.route("**/app.js", (route) => route.fulfill({ body: "${LISTEN}", headers: { "cache-control": "max-age=999" } })); ${RELOAD}; await page.unrouteAll()`,
    "await page.goto(login + '?again')",
  ],
  [
    "a routed page",
    `await page.route(login, (route) => route.fulfill({ contentType: "text/html", body: "<input><script>${LISTEN}</script>" })); ${RELOAD}; await page.unrouteAll()`,
    RELOAD,
  ],
  [
    "a blob: page",
    `await page.evaluate(() => void (location = URL.createObjectURL(new Blob(["<input>"], { type: "text/html" })))); await page.waitForURL(/^blob/)`,
    "await page.goto(login)",
  ],
  [
    "a javascript: page",
    `await page.evaluate(() => void (location = "javascript:'<input id=new>'")); await page.waitForSelector("#new")`,
    "await page.goto(login)",
  ],
  [
    "a pop-up that outlives the page",
    `var [popup] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open())]); ${RELOAD}`,
    `await popup.close(); ${RELOAD}`,
  ],
  [
    "a service worker's cache",
    `await page.evaluate(async () => {
      await navigator.serviceWorker.register("/worker.js"), await navigator.serviceWorker.ready;
      await (await caches.open("a")).put("/app.js", new Response("${LISTEN}"));
    }); ${RELOAD}`,
    RELOAD,
  ],
].entries()) {
  test(`a secret is not typed where the script's code may be: ${name}`, async () => {
    await session.output(`var login = "${server.on(`s${index}.vault.localhost`).origin}/login";
      await page.close(); var page = (await browser.tabs.new()).playwright; await page.goto(login); ${plant}`);
    for (const typing of ["page.fill('input', secret('key'))", "page.keyboard.type(secret('key'))"]) {
      const refusal = await session.refusal(`await page.focus("input"); await ${typing}`);
      assert.match(refusal, /script's own code may be in tab.*not-sent/s);
    }
    assert.equal(await session.output("await page.inputValue('input')"), "");
    const typed = await session.output(`${wayOut}; await page.fill("input", secret("key"));
      console.log(await page.inputValue("input"), JSON.stringify(await page.title()))`);
    assert.equal(typed.trim(), '[secret:key] ""');
  });
}

test("code in an unrelated tab is no obstacle, and raw CDP is one for as long as its tab lasts", async () => {
  const fresh = await sessionOf(workspace);
  const login = `${server.on("cdp.vault.localhost").origin}/login`;
  await fresh.output(`await tab.goto("${login}");
    await (await tab.capabilities.get("cdp")).send("Runtime.evaluate", { expression: "1" }); await tab.reload()`);
  assert.match(await fresh.refusal("await page.fill('input', secret('key'))"), /Type it in a new tab/);
  await fresh.output(`const other = await browser.tabs.new(); await other.goto("${login}");
    await other.playwright.fill("input", secret("key"))`);
});
