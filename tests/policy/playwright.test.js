// The clock, WebSockets, workers and selector engines, under the policy and beside secrets.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { origin, serverFor, sessionOf, workspaceWith } from "./support.js";

const server = await serverFor({ after });
const [open, readOnly, unapproved, bank] = ["open", "read", "other", "bank"].map((it) => server.on(`${it}.localhost`));
const config = [
  origin("default", { access: "allow" }),
  origin(readOnly.origin, { evaluate: "deny" }),
  origin(unapproved.origin, { access: "ask" }),
];
const workspace = await workspaceWith({ after }, { config: config.join("") });
await workspace.run(["secret", "set", "pin", "--site", open.origin, "--allow-evaluate"], { input: "open-sesame" });
await workspace.run(["secret", "set", "bank", "--site", bank.origin], { input: "hunter2-hunter2" });
const session = await sessionOf(workspace);

const WORKER = `<script>worker = new Worker(URL.createObjectURL(new Blob([""])))</script>`;
/** Sends what is typed, and shows how many messages have come back. */
const CHAT = `<input oninput="socket.send(value)"><p>0</p><script>
  socket = new WebSocket("/socket");
  socket.onmessage = () => document.querySelector("p").textContent++;
</script>`;

async function framesOf(site, value) {
  return session.js(`
    var payloads = [];
    page.once("websocket", (socket) => socket.on("framereceived", ({ payload }) => payloads.push(payload)));
    await tab.goto("${site.html(CHAT)}");
    await expect(page.locator("p")).toHaveText("1");
    await page.fill("input", ${value});
    await expect(page.locator("p")).toHaveText("2");
    payloads.join()`);
}

test("where code is denied, a worker is listed but nothing is run", async () => {
  await session.output(`var [worker] = await Promise.all([page.waitForEvent("worker"), tab.goto("${readOnly.html(WORKER)}")]);
    await selectors.register("any", () => ({ queryAll: (root) => root.querySelectorAll("*") }))`);
  for (const call of [
    `worker.evaluate("1")`,
    `page.routeWebSocket("**", () => {})`,
    `page.localStorage.items()`,
    `page.locator("any=").count()`,
    `page.locator("body").highlight({ style: "background: url(/seen)" })`,
    `page.clock.runFor(1).finally(() => page.clock.uninstall())`,
  ]) {
    await session.refusal(`await ${call}`);
  }
});

test("a refused frame's workers, sockets and elements stay unknown", async () => {
  const done = server.unique();
  const inner = unapproved.html(`${WORKER}<b>PRIVATE</b><script>
    new WebSocket("/socket").onmessage = () => new Image().src = "/empty/${done}"</script>`);
  await session.output(`var sockets = []; page.on("websocket", (socket) => sockets.push(socket));
    await tab.goto("${open.html(`<iframe src="${inner}"></iframe>`)}")`);
  await server.whenRequested(`/empty/${done}`);
  const seen = `[page.workers().length, sockets.length, await page.frameLocator().locator("b").count()].join()`;
  assert.equal(await session.output(seen), "0,0,0");
  assert.doesNotMatch(await session.output(`await page.ariaSnapshot({ mode: "ai" })`), /PRIVATE/);
});

test("frames need the permission that bodies need, and show no secret", async () => {
  const withheld = await framesOf(readOnly, `"tea"`);
  assert.doesNotMatch(withheld.text, /hello|tea/);
  assert.match(`${withheld.notices}`, /frames are not shown/);
  assert.match((await framesOf(open, `secret("pin")`)).text, /^hello,\[secret:pin\]/);
  assert.doesNotMatch((await framesOf(bank, `secret("bank")`)).text, /hunter2|secret:/);
});

test("a secret is not typed into a page whose sockets are routed", async () => {
  const other = await sessionOf(workspace);
  await other.output(`await tab.goto("${bank.html("<input>")}"); await page.routeWebSocket("**", () => {})`);
  await other.refusal(`await page.fill("input", secret("bank"))`);
});
