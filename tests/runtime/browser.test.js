// What becomes of the browser when a cell, the kernel or tabshell itself fails, and the other way round.

import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { descendants, exitOf, failureOf, kernelOf } from "./support.js";

const server = await startServer({
  "/form": "<title>Form</title><button disabled onclick='document.title += `!`'>Pay</button>",
  "/shop": "<label>Email <input id=email></label><button onclick='document.title = email.value'>Pay</button>",
});
after(() => server.close());
const FORM = `${server.origin}/form`;

async function openForm(t) {
  const workspace = await createWorkspace(t);
  const session = await workspace.mcp();
  await session.output(`const tab = await browser.tabs.new(), page = tab.playwright; await tab.goto('${FORM}')`);
  return { workspace, session };
}

test("a cell that times out names its obstacle, and none of its actions happens later", async (t) => {
  const { session } = await openForm(t);
  const click = "await page.getByRole('button').click({ timeout: 60_000 })";
  const text = await failureOf(session, `try { ${click} } finally { await tab.goto('about:blank') }`, {
    timeout_ms: 1500,
  });
  assert.match(text, /^\[kernel\] TimeoutError: .* waiting for .*click.*(disabled|not enabled)[^]*outcome: not-sent/);
  await failureOf(session, "page.getByRole('button').click({ timeout: 60_000 }); console.log('sent'); for (;;);", {
    timeout_ms: 200,
  });

  // A click that was still waiting would land along with this one.
  await session.output(`await page.evaluate(() => { document.querySelector('button').disabled = false }); ${click}`);
  await session.output("await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 300)))");
  assert.equal(await session.output("await tab.title()"), "Form!");
});

test("an action that a cell did not await outlives that cell's deadline", async (t) => {
  const { session } = await openForm(t);
  await session.output("const click = page.getByRole('button').click({ timeout: 60_000 })", { timeout_ms: 500 });
  await session.output("await new Promise((resolve) => setTimeout(resolve, 700))");
  await session.output("await page.evaluate(() => { document.querySelector('button').disabled = false }); await click");
  assert.equal(await session.output("await tab.title()"), "Form!");
});

test("tabs outlive a reset and an allocation that aborts V8", async (t) => {
  const { session } = await openForm(t);
  const titles = "typeof tab + ' ' + (await browser.tabs.list()).map(({ title }) => title)";
  const text = await failureOf(session, "console.log('last words'); 'x'.repeat(2e8).split('')");
  assert.match(text, /^\[kernel\] .*bindings are gone[^]*last words/);
  assert.equal(await session.output(titles), "undefined Form");
  await session.call("js_reset");
  assert.equal(await session.output(titles), "undefined Form");
  assert.equal((await session.call("turn_ended")).isError, false);
  assert.equal(await session.output("(await browser.tabs.list()).length"), "0");
});

test("SIGKILL takes the browser and a spinning kernel along, and the next start removes the profile", async (t) => {
  const { workspace, session } = await openForm(t);
  const family = descendants(session.pid).map(({ pid }) => pid);
  assert.ok(family.length > 2 && kernelOf(session.pid));
  const spinning = assert.rejects(session.js("for (;;);"));
  await session.client.ping();
  process.kill(session.pid, "SIGKILL");
  await Promise.all([spinning, exitOf(...family)]);
  assert.equal((await readdir(`${workspace.home}/scratch`)).length, 1);
  await workspace.run([], { input: "1" });
  assert.deepEqual(await readdir(`${workspace.home}/scratch`), []);
});

test("a browser killed in mid-call gives one short error, and its relaunch is announced", async (t) => {
  const { session } = await openForm(t);
  const waiting = failureOf(session, "await page.evaluate(() => new Promise(() => fetch('/empty')))");
  await server.whenRequested("/empty");
  const isBrowser = ({ parent, pid }) => parent === session.pid && pid !== kernelOf(session.pid).pid;
  // Its whole group, since the child may be only a script that has started the browser.
  process.kill(-descendants(session.pid).find(isBrowser).pid, "SIGKILL");
  const text = await waiting;
  assert.match(text, /^\[connection\] /);
  assert.ok(text.split("\n").length <= 7, text);
  const { isError, notices } = await session.js("void (await browser.tabs.new())");
  assert.ok(!isError);
  assert.match(notices, /notice \(restart\)/);
});

test("a cell's own `URL` and `name` do not disturb the client", async (t) => {
  const { session } = await openForm(t);
  await session.output(`const URL = '${FORM}', name = 'Pay'; await tab.goto(URL); await page.waitForURL(URL)`);
  assert.equal(await session.output("await page.getByRole('button', { name }).count()"), "1");
});

test("the example in the description of `js` runs as it stands", async (t) => {
  const session = await (await createWorkspace(t)).mcp();
  const [{ description }] = (await session.client.listTools()).tools;
  const [, first, , second] = description.replace("https://example.com", `${server.origin}/shop`).split("\n\n");
  assert.match(await session.output(first), /button "Pay" e2/);
  assert.match(await session.output(second), /^~ textbox "Email".*a@example\.com/m);
  assert.equal(await session.output("await tab.title()"), "a@example.com");
});

test("doctor passes, and names the layer that does not", async (t) => {
  const workspace = await createWorkspace(t);
  const healthy = await workspace.run(["doctor"]);
  assert.equal(healthy.status, 0, healthy.stdout);
  assert.ok(healthy.stdout.includes(`${workspace.home}/sockets`));
  assert.match(healthy.stdout, /^ok +page .*\nok +files /m);
  assert.doesNotMatch(healthy.stdout, /Browser Use/);
  assert.equal(/^note sandbox +as root/m.test(healthy.stdout), process.getuid() === 0);

  const broken = await workspace.run(["doctor", "--json"], { env: { TABSHELL_CHROME: `${workspace.root}/absent` } });
  const { name, error } = JSON.parse(broken.stdout).checks.find(({ ok }) => !ok);
  assert.deepEqual([broken.status, name, error.layer], [1, "browser", "connection"]);
  assert.match(error.hint, /TABSHELL_CHROME/);
});
