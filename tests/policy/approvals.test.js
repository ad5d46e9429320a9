import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { outputMatching } from "../runtime/support.js";
import { binary } from "../support/tabshell.js";
import { attendedSession, origin, serverFor, sessionOf, workspaceWith } from "./support.js";

const server = await serverFor({ after });
const requirements = origin("http://*.brief.localhost:*", {
  persistent_approval: false,
  access_approval_lifetime: "turn",
});
const workspace = await workspaceWith({ after }, { requirements });
const session = await attendedSession(workspace, ["--profile", "asked"]);

/** A site of its own, and the cell that goes there and reads it. */
function freshSite(parent = "localhost") {
  const site = server.on(`${server.unique()}.${parent}`);
  session.questions.length = 0;
  return { site, read: `await tab.goto("${site.html("<title>Inbox</title>")}"); await tab.title()` };
}

test("once lasts for the cell, and the session for every cell", async () => {
  const { site, read } = freshSite();
  session.answers.push("once", "session");
  assert.equal(await session.output(read), "Inbox");
  assert.deepEqual(
    session.questions.map(({ message }) => message),
    [`tabshell: Let the script open, read and act on ${site.origin}?`],
  );
  for (const code of ["await tab.title()", read]) assert.equal(await session.output(code), "Inbox");
  assert.equal(session.questions.length, 2);
});

test("a no sends nothing, and is not asked for again in the same cell", async () => {
  const { site, read } = freshSite();
  assert.match(
    await session.refusal(`await tab.goto("${site.empty}").catch(() => {}); ${read}`),
    /the user.* declined/,
  );
  assert.equal(session.questions.length, 1);
  assert.ok(!server.requests.some(({ host }) => site.origin.endsWith(host)));
});

test("always is stored privately, listed, and revoked in a running session", async () => {
  const { site, read } = freshSite();
  session.answers.push("always");
  await session.output(read);
  const file = path.join(workspace.home, "approvals.json");
  const approvals = [{ permission: "access", site: site.origin }];
  assert.deepEqual(JSON.parse(await readFile(file, "utf8")), { version: 1, approvals });
  assert.equal((await stat(file)).mode & 0o777, 0o600);
  assert.equal((await workspace.run(["approvals", "list"])).stdout, `access\t${site.origin}\n`);
  assert.match(
    (await workspace.run(["policy", "explain", site.origin, "--profile", "other"])).stdout,
    /^access +allow +a stored approval/,
  );
  await session.output(read);
  assert.deepEqual(JSON.parse((await workspace.run(["approvals", "revoke", site.origin, "--json"])).stdout), approvals);
  assert.equal((await workspace.run(["approvals", "revoke", site.origin])).status, 2);
  await session.refusal("await tab.title()");
  assert.equal(session.questions.length, 2);
});

test("the administrator can withhold always, and end an approval with the turn", async () => {
  const { read } = freshSite("brief.localhost");
  session.answers.push("session");
  for (const code of [read, read]) await session.output(code);
  assert.deepEqual(
    session.questions.map((it) => it.requestedSchema.properties.scope.enum),
    [["once", "session"]],
  );
  await session.call("turn_ended");
  await session.refusal(`const tab = await browser.tabs.new(), page = tab.playwright; ${read}`);
});

test("calls at the same time share a question, and no clock runs while it is open", async () => {
  const { site } = freshSite();
  await session.output("const second = await browser.tabs.new()");
  // Longer than the limits of the calls and of the cell.
  session.answers.push(() => sleep(5500, "once"));
  const code = `const limit = { timeout: 4000 };
    const visits = [tab, second].map((each) => each.playwright.goto("${site.empty}", limit));
    await Promise.all([...visits, tab.playwright.waitForEvent("load", limit)]);
    await second.close();
    "there"`;
  assert.equal(await session.output(code, { timeout_ms: 5000 }), "there");
  assert.equal(session.questions.length, 1);
});

test("cancelling the cell withdraws its question", async () => {
  const { read } = freshSite();
  const [cancel, withdrawn] = [new AbortController(), Promise.withResolvers()];
  session.answers.push(
    (signal) => (cancel.abort(), once(signal, "abort").then(() => (withdrawn.resolve(), "session"))),
  );
  await assert.rejects(session.js(read, {}, { signal: cancel.signal }));
  await withdrawn.promise;
  await session.refusal(read);
});

test("a redirect to another site is asked about, and is not sent twice", async () => {
  const [{ site }, { site: next }] = [freshSite(), freshSite()];
  const redirect = site.redirect(next.html("<title>Next</title>"));
  session.answers.push("session", "session");
  assert.equal(await session.output(`await tab.goto("${redirect}"); await tab.title()`), "Next");
  assert.deepEqual([session.questions.length, server.hitCount(redirect)], [2, 1]);
});

test("an init script reaches a site once it is approved", async () => {
  const { site } = freshSite();
  session.answers.push("once");
  const code = `const scripted = (await browser.tabs.new()).playwright; await scripted.addInitScript("globalThis.runs = (globalThis.runs ?? 0) + 1");
    await scripted.goto("${site.empty}"); console.log(await scripted.evaluate("runs")); await scripted.close()`;
  assert.equal(await session.output(code), "1\n");
});

test("with logins, each upload and download is asked about, and cookies and files are denied", async () => {
  const { site } = freshSite();
  await workspace.write({ "a.txt": "mine" });
  session.answers.push("session", "once", "no", "no", "once");
  await session.output(
    `await tab.goto("${site.html(`<input type=file><a href="${site.download("b.txt", "theirs")}">Get</a>`)}")`,
  );
  const upload = "await page.locator('input').setInputFiles('a.txt');";
  assert.match(
    await session.refusal(`${upload} console.log("first"); ${upload}`),
    /declined to let the script upload to.*first/s,
  );
  await session.refusal(
    "const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link').click()]); await download.path()",
  );
  await session.output("await download.saveAs('b.txt')");
  assert.equal(await readFile(path.join(workspace.cwd, "b.txt"), "utf8"), "theirs");
  assert.match(await session.refusal("await page.context().cookies()"), /--allow cookies='\*'/);
  await session.refusal(`await tab.goto("file://${workspace.cwd}/a.txt")`);
});

test("a profile serves one session at a time, and keeps its logins", async (t) => {
  const busy = await workspace.run(["--profile", "asked"], { input: "console.log('ran')" });
  assert.deepEqual([busy.status, busy.stdout], [2, ""]);
  assert.match(busy.stderr, /the profile "asked" is in use by another session/);
  await session.close();

  const own = await workspaceWith(t);
  const login = server.html("<script>localStorage.name = 'Ann'</script>", {
    headers: { "set-cookie": ["kept=1; Max-Age=999; Path=/", "passing=2; HttpOnly; Path=/"] },
  });
  const flags = (profile) => ["--profile", profile, "--allow-site", server.origin];
  const first = await own.run(flags("work"), { input: `await (await browser.tabs.new()).goto("${login}")` });
  assert.deepEqual([first.status, first.stderr], [0, ""]);
  const input = `const tab = await browser.tabs.new(); await tab.goto("${server.echo}");
    console.log(await tab.playwright.evaluate(() => [JSON.parse(document.body.innerText).headers.cookie, localStorage.name].join()))`;
  assert.equal((await own.run(flags("work"), { input })).stdout, "kept=1; passing=2,Ann\n");
  assert.equal((await own.run(flags("other"), { input })).stdout, ",\n");
  assert.equal((await own.run(flags("../work"), { input })).status, 2);
});

test("with nobody to ask, the refusal comes at once and names the flag", async (t) => {
  const unattended = await sessionOf(await workspaceWith(t), ["--profile", "alone"]);
  assert.ok(
    (await unattended.refusal(`await tab.goto("${server.empty}")`)).includes(`--allow-site ${server.origin} would`),
  );
});

for (const [name, command] of [
  ["run", "run ask.js"],
  ["eval", 'eval "$CODE"'],
  ["the REPL", ""],
]) {
  test(`${name} asks at the terminal`, async (t) => {
    const own = await workspaceWith(t, { config: origin("default", { access: "ask" }) });
    const attempt = (site) => `await tab.goto("${site.empty}").then(() => "went", (error) => error.code)`;
    const code = `const tab = await browser.tabs.new(); console.log([${attempt(server)}, ${attempt(server.cross)}].join("+"))`;
    await own.write({ "ask.js": code });
    const env = { TERM: "dumb", SHELL: "/bin/sh", DISPLAY: "", WAYLAND_DISPLAY: "", BINARY: binary, CODE: code };
    const child = own.spawn(["-qefc", `exec "$BINARY" ${command}`, "/dev/null"], { command: "script", env });
    const type = (keys, pattern) => (child.stdin.write(keys), outputMatching(child.stdout, pattern));
    if (!command) await outputMatching(child.stdout, /> /);
    await type(
      command ? "a\n" : `${code}\n`,
      /act on http:\/\/127.0.0.1:\d+\?\s+\[n\]o, \[o\]nce, \[s\]ession, \[a\]lways: /,
    );
    await type("what\n", /\[a\]lways: /);
    await type("s\n", /localhost:\d+\?\s.*: /s);
    await type("\n", /went\+declined/);
    assert.equal((await own.run(["approvals", "list"])).stdout, "");
  });
}
