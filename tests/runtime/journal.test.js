import assert from "node:assert/strict";
import { mkdir, readdir, readFile, stat, truncate, utimes, writeFile } from "node:fs/promises";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { attendedSession, origin, workspaceWith } from "../policy/support.js";
import { startServer } from "../support/server.js";
import { binary, createWorkspace } from "../support/tabshell.js";
import { skill } from "../skills/support.js";
import { failureOf } from "./support.js";

const FORM = `
  <form action="/done">
    <input aria-label="Name" name="name"> <input aria-label="First" name="first" type="password">
    <input aria-label="Second" type="password"> <input aria-label="Third" autocomplete="one-time-code">
    <input aria-label="CVC"> <input aria-label="Notes"> <input aria-label="Stored"> <button>Send</button>
  </form>
  ${'<input class="box" autocomplete="one-time-code">'.repeat(6)}
  <iframe srcdoc="<input type=password>"></iframe>`;
const server = await startServer({ "/": FORM, "/done": "<title>Done</title>" });
const denied = await startServer({});
after(() => Promise.all([server.close(), denied.close()]));

const filesOf = async ({ home }) =>
  (await readdir(`${home}/journal`).catch(() => [])).sort().map((name) => `${home}/journal/${name}`);
const textOf = async (workspace) =>
  (await Promise.all((await filesOf(workspace)).map((file) => readFile(file, "utf8")))).join("");
/** Whether a cell's start is written depends on how long it runs. */
const parse = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type !== "cell-started");

/** The journal is written a moment after a cell ends, and nothing announces that. */
async function untilWritten(workspace, words) {
  const signal = AbortSignal.timeout(20_000);
  while (!(await textOf(workspace).catch(() => "")).includes(words)) await sleep(20, undefined, { signal });
}

test("cells, actions and decisions are recorded in order, in a private file", async (context) => {
  const workspace = await createWorkspace(context);
  const session = await workspace.mcp(["--deny-site", denied.origin]);
  const code = `
    const page = (await browser.tabs.new()).playwright;
    await page.goto("${server.origin}/");
    await page.getByLabel("Name").fill("Ann");
    await page.keyboard.type("e");
    await page.getByRole("button").click();
    await page.title()`;
  await session.output(code, { title: "Send the form" });
  await failureOf(session, `await page.getByText("Absent").click({ timeout: 50 })`);
  await failureOf(session, `await page.evaluate(() => new Promise(() => {}))`, { timeout_ms: 200 });
  await failureOf(session, `await page.goto("${denied.origin}/")`);
  await failureOf(session, `(await import("fs")).readFileSync(".env")`);
  await session.close();

  const [file, ...others] = await filesOf(workspace);
  const modes = await Promise.all([file, `${workspace.home}/journal`].map(async (at) => (await stat(at)).mode & 0o777));
  assert.deepEqual([others, modes], [[], [0o600, 0o700]]);
  const [header, ...entries] = parse(await textOf(workspace)).filter(({ type }) => type !== "note");
  assert.deepEqual([header.type, header.version, header.folder], ["session", 2, workspace.cwd]);
  assert.deepEqual(
    entries.map(
      ({ cell, type, call, outcome, answer, moment }) => `${cell} ${call ?? type} ${outcome ?? answer ?? moment}`,
    ),
    [
      ...["tabs.new", "page.goto", "locator.fill", "keyboard.type", "locator.click", "cell"].map(
        (it) => `1 ${it} done`,
      ),
      ...[
        "2 locator.click not-sent",
        "2 picture failure",
        "2 cell failed",
        "3 page.evaluate unknown",
        "3 picture failure",
        "3 cell failed",
      ],
      ...[
        "4 page.goto failed",
        "4 decision refused",
        "4 picture failure",
        "4 cell failed",
        "5 decision refused",
        "5 cell failed",
      ],
    ],
  );
  const [opened, , fill, type, click, cell, missed] = entries;
  assert.deepEqual([fill.tab, fill.url, fill.target], [opened.tab, `${server.origin}/`, "getByLabel('Name')"]);
  assert.deepEqual(fill.steps, [{ kind: "label", pattern: { text: "Name", exact: false } }]);
  assert.deepEqual([fill.request, type.request.text], [{ kind: "fill", text: "Ann" }, "e"]);
  assert.equal(click.urlAfter, `${server.origin}/done?name=Anne&first=`);
  assert.deepEqual([cell.title, cell.code, cell.output, cell.ms > 0], ["Send the form", code, "Done", true]);
  assert.equal(missed.error.layer, "page");
  assert.match(entries.find((entry) => entry.type === "decision").reason, /--deny-site/);
});

test("what a person answers is a decision", async (context) => {
  const workspace = await workspaceWith(context, { config: origin("default", { access: "ask" }) });
  const session = await attendedSession(workspace);
  session.answers.push("no", "session");
  const visit = `await tab.goto("${server.origin}/done")`;
  await failureOf(session, visit);
  await session.output(visit);
  await session.close();
  const decisions = parse(await textOf(workspace)).filter(({ type }) => type === "decision");
  assert.deepEqual(
    decisions.map(({ cell, answer, reason }) => [cell, answer, reason.includes(server.origin)]),
    [
      [2, "refused", true],
      [3, "approved", true],
    ],
  );
  const approved = parse(await textOf(workspace)).filter(({ cell, type }) => cell === 3 && type === "action");
  assert.deepEqual(
    approved.map(({ outcome }) => outcome),
    ["done"],
  );
});

test("no secret is left anywhere, even in a cell that was written before it was typed", async (context) => {
  const workspace = await createWorkspace(context);
  const stored = await workspace.run(["secret", "set", "login", "--site", server.origin], { input: "walnut-stored" });
  assert.equal(stored.status, 0, stored.stderr);
  const session = await workspace.mcp();
  await session.output(String.raw`const early = "walnut \"é&early", digits = "907531", later = "walnut-keys"; early`);
  await untilWritten(workspace, "walnut");
  await session.output(`
    const page = (await browser.tabs.new()).playwright;
    await page.goto("${server.origin}/?access_token=walnut-url");
    await page.getByLabel("Nmae").fill("Ann", { timeout: 50 }).catch(() => {});
    await page.getByLabel("Name").fill("Ann");
    await page.getByLabel("First").fill(early);
    await page.getByLabel("Second").focus();
    await page.keyboard.type(later);
    const [third, cvc, framed] = ["walnut-third", "8264", "walnut-framed"];
    await page.getByLabel("Third").pressSequentially(third);
    await page.getByLabel("CVC").fill(cvc);
    await page.getByLabel("Notes").fill("4111 1111 1111 1111");
    for (const [index, digit] of [...digits].entries()) await page.locator(".box").nth(index).press(digit);
    await page.frameLocator("iframe").locator("input").focus();
    await page.keyboard.insertText(framed);
    console.log(early, later, digits, "walnut-stored");
    await page.getByLabel("Stored").fill(secret("login"));
    await page.getByRole("button").click();`);
  await failureOf(session, `const lost = "walnut-lost"; await page.locator("#no").fill(lost, { timeout: 50 })`);
  await failureOf(session, `throw 1; await page.fill("#a", 'walnut-unreached'); const password = "walnut-named"`);
  await session.close();

  const text = await textOf(workspace);
  assert.doesNotMatch(text, /walnut|907531|"8264|4111.1111/);
  const typed = parse(text).filter(({ call }) => call === "locator.press");
  assert.deepEqual(new Set(typed.map(({ request }) => request.key)), new Set(["***"]));
  for (const kept of ['fill(\\"Ann\\")', "name=Ann", "getByLabel('CVC')", '"secret":"login"', 'fill(\\"#a\\"']) {
    assert.ok(text.includes(kept), `${kept} is not in ${text}`);
  }
});

test("a session that ran nothing leaves no file, and neither does doctor, which names the folder", async (context) => {
  const workspace = await createWorkspace(context);
  await (await workspace.mcp()).close();
  const { stdout } = await workspace.run(["doctor"], { env: { TABSHELL_CHROME: `${workspace.root}/absent` } });
  assert.match(stdout, new RegExp(`^ok +journal +kept in ${workspace.home}/journal$`, "m"));
  assert.deepEqual(await filesOf(workspace), []);
});

test("a script's journal is whole when it exits, and old and surplus files go", async (context) => {
  const workspace = await createWorkspace(context);
  const at = (name) => `${workspace.home}/journal/${name}`;
  const age = (name, days) => utimes(at(name), new Date(), new Date(Date.now() - days * 86_400_000));
  const names = async () => (await readdir(at(""))).filter((name) => !/^\d{4}-/.test(name)).sort();
  await workspace.write({ "script.js": "6 * 7", [at("old.jsonl")]: "", [at("large.jsonl")]: "", [at("notes")]: "" });
  await workspace.write({ [at("recent.jsonl")]: "" });
  await Promise.all([age("old.jsonl", 15), age("notes", 15), age("recent.jsonl", 1)]);
  await workspace.run(["run", "script.js"]);
  assert.deepEqual(await names(), ["large.jsonl", "notes", "recent.jsonl"]);
  assert.match(await textOf(workspace), /"file":".*script.js","code":"6 \* 7","outcome":"done"/);

  await truncate(at("large.jsonl"), 2 ** 29);
  await age("large.jsonl", 2);
  await workspace.run(["run", "script.js"]);
  assert.deepEqual(await names(), ["notes", "recent.jsonl"]);

  await workspace.write(Object.fromEntries(Array.from({ length: 210 }, (_, index) => [at(`n${index}.jsonl`), ""])));
  await workspace.run(["run", "script.js"]);
  assert.equal((await filesOf(workspace)).filter((file) => file.endsWith(".jsonl")).length, 200);
});

test("a long session keeps only its last two parts, each with a header", async (context) => {
  const workspace = await createWorkspace(context);
  const session = await workspace.mcp();
  for (let cell = 1; cell <= 220; cell++) await session.output(`// ${"x".repeat(70_000)}`);
  await untilWritten(workspace, '"cell":220');
  await session.close();
  const parts = await Promise.all((await filesOf(workspace)).map((file) => readFile(file, "utf8")));
  assert.equal(parts.length, 2);
  for (const part of parts) assert.ok(part.length <= 2 ** 22 && parse(part)[0].version === 2);
  assert.equal(parse(parts[1]).at(-1).cell, 220);
});

test("a disk that fills up fails no cell and tears no line, and the journal owns up to the gap", async (context) => {
  const workspace = await createWorkspace(context);
  // A limit on the size of files makes a write stop midway, as a full disk does.
  const limited = `${workspace.cwd}/limited`;
  await writeFile(limited, `#!/bin/sh\ntrap "" XFSZ; ulimit -f 8; exec "${binary}" "$@"`, { mode: 0o700 });
  const session = await workspace.mcp([], { command: limited });
  assert.equal(await session.output(`"fits"`), "fits");
  assert.equal(await session.output(`1 // ${"x".repeat(20_000)}`), "1");
  assert.equal(await session.output(`"fits too"`), "fits too");
  await session.close();
  const entries = parse(await textOf(workspace));
  assert.deepEqual(
    entries.slice(1).map(({ type, output, entries }) => [type, output ?? entries]),
    [
      ["cell", "fits"],
      ["gap", 1],
      ["cell", "fits too"],
    ],
  );
});

test("a journal that cannot be written fails no script, and doctor says so", async (context) => {
  const workspace = await createWorkspace(context);
  await mkdir(workspace.home);
  await workspace.write({ [`${workspace.home}/journal`]: "" });
  assert.deepEqual(await workspace.run([], { input: "console.log(1)" }), { status: 0, stdout: "1\n", stderr: "" });
  const { stdout } = await workspace.run(["doctor"], { env: { TABSHELL_CHROME: `${workspace.root}/absent` } });
  assert.match(stdout, /^FAIL journal /m);
});

test("what code calls a password is in neither its code nor its output", async (context) => {
  const workspace = await createWorkspace(context);
  const session = await workspace.mcp([]);
  await session.output(`const password: string = "walnut-1", SECRET_KEY = "walnut-2", headers = {};
    headers["Authorization"] = "walnut-3"`);
  await session.output(`headers.token ??= "walnut-4"; [password, SECRET_KEY, headers, "last" + "-cell"]`);
  await untilWritten(workspace, "last-cell");
  assert.doesNotMatch(await textOf(workspace), /walnut/);
});

test("a batch has one journal, and a running session's is never removed", async (context) => {
  const workspace = await createWorkspace(context);
  const session = await workspace.mcp();
  await session.output(`"the agent did this"`);
  await untilWritten(workspace, "the agent did this");
  const [running] = await filesOf(workspace);
  await utimes(running, new Date(), new Date(Date.now() - 15 * 86_400_000));
  await workspace.write({
    ...skill("inner", {}, "return 1;"),
    "job.js": `export default ({ id }) => (id === "1" ? skills.run("inner") : id)`,
    "rows.csv": "id\n1\n2\n3\n",
  });
  assert.equal((await workspace.run(["run", "job.js", "--each", "rows.csv", "--jobs", "2"])).status, 0);
  const [first, batch, ...others] = await filesOf(workspace);
  assert.deepEqual([first, others], [running, []]);
  const [header, ...cells] = parse(await readFile(batch, "utf8")).filter(({ type }) => type !== "decision");
  assert.deepEqual([header.version, cells.map(({ cell }) => cell)], [2, [1, 2, 3, 4]]);
  assert.deepEqual(cells.flatMap(({ title }) => title ?? []).sort(), ["Row 1", "Row 2", "Row 3", "Skill inner"]);
});

test("fetches and changes to files are recorded, without their contents", async (context) => {
  const workspace = await createWorkspace(context);
  const input = `const fs = await import("node:fs"), content = "wal" + "nut";
    await fetch("${server.origin}/done?q=1", { method: "POST", body: content, headers: { "x-note": content } });
    for (let line = 0; line < 3; line++) fs.appendFileSync("a.txt", content);
    fs.readFileSync("a.txt"), fs.renameSync("a.txt", "b.txt"), fs.rmSync("b.txt");`;
  assert.equal((await workspace.run([], { input })).stderr, "");
  const text = await textOf(workspace);
  const actions = parse(text).filter(({ type }) => type === "action");
  assert.deepEqual(
    actions.map(({ call, request }) => [call, request]),
    [
      ["fetch", { kind: "fetch", method: "POST", url: `${server.origin}/done?q=1` }],
      ["fs.writeFile", { kind: "file", path: "a.txt" }],
      ["fs.rename", { kind: "file", path: "a.txt", dest: "b.txt" }],
      ["fs.rm", { kind: "file", path: "b.txt" }],
    ],
  );
  assert.doesNotMatch(text, /walnut|d2FsbnV0/);
});

test("cookies, tokens and keys are in no journal, batch record or evidence, which expires", async (context) => {
  const workspace = await createWorkspace(context);
  const labels = ["API key", "Access token", "Client secret", "IBAN"];
  server.routes["/keys"] = {
    headers: { "set-cookie": ["sid=walnut-sid; HttpOnly", "seen=walnut-seen", "cart=walnut-0123456789abcdef"] },
    body: `${labels.map((label) => `<label>${label} <input></label>`).join("")}<label>Token name <input></label>
      <p>Your API key: walnut-12345</p><script>localStorage.jwt = "walnut-jwt"</script>`,
  };
  await workspace.write({
    "rows.csv": "id,password\n1,walnut-row\n2,walnut-row\n",
    "job.js": `export default async ({ id, password }) => {
      const { playwright: page } = await browser.tabs.new();
      await page.setExtraHTTPHeaders({ "X-Api-Key": "walnut-header" });
      const response = await page.goto("${server.origin}/keys");
      if (id === "1") console.log(await page.evaluate(() => document.cookie), (await response.allHeaders())["set-cookie"]);
      for (const label of ${JSON.stringify(labels)}) await page.getByLabel(label).fill("walnut " + label);
      await page.getByLabel("Token name").fill("plain name");
      await page.evaluate((token) => localStorage.setItem("token", token), "walnut-argument");
      const { cookies, origins } = await page.context().storageState();
      console.log(cookies.map(({ value }) => value), origins[0].localStorage.map(({ value }) => value), "walnut-header");
      await fetch("${server.origin}/done?c=" + cookies.find(({ name }) => name === "cart").value);
      if (id === "2") throw new Error("stopped with " + cookies[0].value);
      return { id, password, cookies };
    }`,
  });
  const run = (...flags) => workspace.run(["run", "job.js", "--each", "rows.csv", ...flags]);
  const { stdout, stderr } = await run();
  assert.match(stdout, /^1\tok\t.*walnut-sid/, stderr);
  const evidence = /screenshot are in (.+)/.exec(stderr)[1];
  for (const folder of [`${workspace.home}/journal`, `${workspace.home}/batches`, evidence]) {
    for (const name of await readdir(folder))
      assert.doesNotMatch(await readFile(`${folder}/${name}`, "latin1"), /walnut/);
  }
  assert.match(await readFile(`${evidence}/snapshot.txt`, "utf8"), /plain name/);
  await utimes(evidence, new Date(), new Date(Date.now() - 15 * 86_400_000));
  assert.match((await run("--resume")).stdout, /^1\tok\t\{"id":"1","password":"\*\*\*".*, redacted\n/);
  await assert.rejects(stat(evidence), { code: "ENOENT" });
});

test("--no-journal leaves none, whatever starts the session", async (context) => {
  const workspace = await createWorkspace(context);
  await workspace.write({ "job.js": "export default () => 1", "rows.csv": "id\n1\n" });
  for (const command of [[], ["run", "job.js"], ["run", "job.js", "--each", "rows.csv"], ["eval", "1"]]) {
    assert.equal((await workspace.run([...command, "--no-journal"], { input: "1" })).status, 0);
  }
  await workspace.run(["eval", "2"]);
  const session = await workspace.mcp(["--no-journal"]);
  await session.output("1");
  await Promise.all([session.close(), workspace.run(["sessions", "close", "--all"])]);
  assert.deepEqual(await filesOf(workspace), []);
  await workspace.run(["eval", "1"]);
  assert.match((await workspace.run(["eval", "--no-journal", "1"])).stderr, /--no-journal/);
});
