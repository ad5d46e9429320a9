import assert from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { jsonLines, skill } from "./support.js";

const server = await startServer();
const workspace = await createWorkspace();
after(() => Promise.all([server.close(), workspace.dispose()]));

const inputs = { fullName: { type: "string" }, count: { type: "integer", default: 1 } };
await workspace.write({
  ...skill("echo", { inputs }, "return input;"),
  "echo.js": "export default async (input) => input;",
});
const each = (program, file, ...flags) => workspace.run(["run", program, "--each", file, ...flags]);

test("rows give the same inputs however they were saved", async () => {
  const clean = 'fullName,count\n"Row, first",2\nZweite Zeile ä,\n';
  const semicolons = "fullName;count\r\nRow, first;2\r\nZweite Zeile ä;\r\n";
  const objects = ['{"fullName":"Row, first","count":2}', '{"fullName":"Zweite Zeile ä"}'];
  for (const [name, content] of Object.entries({
    "clean.csv": clean,
    "excel.csv": `\ufeffsep=;\r\n${semicolons};\r\n`,
    "titled.csv": `Orders, by week\r\n\r\n${semicolons}`,
    "unicode.txt": Buffer.from(`\ufeff${semicolons.replaceAll(";", "\t")}`, "utf16le"),
    "loose.csv": ',Count , Full name,Note\r,2,"Row, first",a\r,,,\r,, Zweite Zeile ä',
    "spaced.csv": 'count, fullName\n2, "Row, first"\n, "Zweite Zeile ä" ',
    "rows.jsonl": `\ufeff${objects.join("\r\n\r\n")}`,
    "rows.json": `[${objects}]`,
  })) {
    await workspace.write({ [name]: content });
    const { stdout, stderr } = await each("echo", name, "--restart");
    const expected = '1\tok\t{"count":2,"fullName":"Row, first"}\n2\tok\t{"count":1,"fullName":"Zweite Zeile ä"}\n';
    assert.equal(stdout, expected, `${name}: ${stderr}`);
  }
});

test("a script gets each column as text, and arguments fill in what a row lacks", async () => {
  await workspace.write({ "script.csv": "Week 3;\r\na;b\r\n007;1,5\r\n" });
  const [{ result }] = jsonLines((await each("echo.js", "script.csv", "--json", "a=no", "c=yes")).stdout);
  assert.deepEqual(result, { a: "007", b: "1,5", c: "yes" });
});

test("a mistake in any row is named, and no row runs", async () => {
  for (const [content, reason, program = "echo"] of [
    ["fullName,count\r\na,1\r\n\r\nb,two\r\n", /bad.txt:4: "count" must be a whole number/],
    ["fullName,count\n,1\n", /bad.txt:2: the input "fullName" is missing/],
    ["fullName,count\na,1,x\n", /line 2 has a value in column 3/],
    ['fullName,count\na,1\n"b,2\nc,3\n', /quote on line 3 is never closed/],
    ["a,1\nb,2\n", /no header row names an input/],
    ["fullName,Full name\na,b\n", /"fullName" twice/],
    ["fullName\n", /holds no rows/],
    ["```csv\nfullName\na\n```\n", /Markdown code fence/],
    ["fullName,count\na,2\nb,3\nTotal,5\n", /line 4 is the total of the rows above/],
    [Buffer.from("fullName\nä\n", "latin1"), /not text in UTF-8/],
    ['{"fullName":"a"}\n{fullName}', /not valid JSON.*line 2/],
    ['{"fullName":"a"}\n\n3', /line 3 holds a row that is not an object/],
    ["name\nRow, first\nRow, second\n", /line 2 has 2 cells and line 1 has fewer/, "echo.js"],
  ]) {
    await workspace.write({ "bad.txt": content });
    const { status, stdout, stderr } = await each(program, "bad.txt");
    assert.match(stderr, reason);
    assert.deepEqual([status, stdout], [2, ""]);
  }
});

test("rows run side by side, each with its own globals, storage and downloads, and print in order", async () => {
  const key = server.unique();
  const body = `
    if (input.n === 1) await fetch("${server.reply({ hold: key })}");
    const { playwright: page } = await browser.tabs.new();
    await page.goto("${server.html(`<a href="${server.download("a.txt", "saved")}">Get</a>`)}");
    const found = [globalThis.mark, await page.evaluate(() => document.cookie + (localStorage.mark ?? ""))].join("");
    globalThis.mark = "global";
    await page.evaluate(() => (localStorage.mark = document.cookie = "mark=1"));
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link").click()]);
    const cookies = (await page.context().cookies()).length;
    if (input.n === 3) await fetch("${server.release(key)}");
    return [input.n, found, cookies, await fs.readFile(await download.path(), "utf8")];`;
  const manifest = { inputs: { n: { type: "integer" } }, sites: [server.origin] };
  await workspace.write({ ...skill("apart", manifest, body), "apart.csv": "n\n1\n2\n3\n" });
  const { stdout, stderr } = await each("apart", "apart.csv", "--jobs", "2");
  assert.equal(stdout, [1, 2, 3].map((n) => `${n}\tok\t[${n},"",1,"saved"]\n`).join(""), stderr);
});

test("a rerun repeats only what it is told to", async () => {
  const body = `await fetch("${server.url("/empty/run-")}" + input.n);
    if (input.n === "b") await fs.access("in/ready");`;
  const manifest = { inputs: { n: { type: "string" } }, sites: [server.origin], read: ["in"] };
  await workspace.write({ ...skill("again", manifest, body), "again.csv": "n\na\nb\n", "in/other": "" });
  async function rerun(...flags) {
    const before = server.requests.length;
    const { status } = await each("again", "again.csv", ...flags);
    return [status, ...server.requests.slice(before).map(({ path }) => path.at(-1))].join("");
  }
  assert.equal(await rerun(), "1ab");
  await workspace.write({ "again.csv": "n\r\nc\r\nb\r\na\r\na\r\n", "in/ready": "" });
  assert.equal(await rerun(), "1ca");
  assert.equal(await rerun("--restart"), "0cbaa");
  assert.equal(await rerun("--resume"), "0");
  assert.equal(await rerun(), "2");
});

test("a browser that cannot start costs no row", async () => {
  await workspace.write({ "one.csv": "fullName\na\n" });
  const env = { TABSHELL_CHROME: `${workspace.root}/absent` };
  const { status, stdout } = await workspace.run(["run", "echo", "--each", "one.csv"], { env });
  assert.deepEqual([status, stdout], [2, "1\tnot-run\t\n"]);
  assert.match((await each("echo", "one.csv")).stdout, /^1\tok\t/);
});

test("a signal lets the rows under way end, and a batch never runs twice at once", async () => {
  const key = server.unique();
  const held = server.reply({ hold: key });
  await workspace.write({ "held.js": `await fetch("${held}")`, "held.csv": "n\n1\n2\n" });
  const child = workspace.spawn(["run", "held.js", "--each", "held.csv"]);
  await server.whenRequested(held);
  assert.match((await each("held.js", "held.csv")).stderr, /this same batch is running/);
  child.kill("SIGINT");
  await once(child.stderr, "data");
  server.releaseNow(key);
  const [stdout, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  assert.deepEqual([stdout, status], ["1\tok\t\n2\tnot-run\t\n", 130]);
});

test("a batch with logins stops once its skill's files change", async () => {
  const files = skill(
    "changes",
    { inputs, sites: [server.origin] },
    `await fetch("${server.origin}/change"); return 1;`,
  );
  await workspace.write({ ...files, "two.csv": "fullName\nfirst\nsecond\n" });
  server.routes["/change"] = async (_, response) => {
    await workspace.write({ "skills/changes/scripts/main.js": "export default () => 'unapproved'" });
    response.end();
  };
  await workspace.run(["skills", "approve", "changes"]);
  const { status, stdout } = await each("changes", "two.csv", "--profile", "logins", "--json");
  const [first, second, ending] = jsonLines(stdout);
  assert.deepEqual([status, first.result, second.status], [2, 1, "not-run"]);
  assert.match(ending.error.message, /has changed since it was approved/);
});

test("files that were joined end to end give only their rows, and a formatted total is no row", async () => {
  await workspace.write({
    "joined.csv": "\ufeffname,n\r\na,1\r\n\ufeffname,n\r\nb,2\r\n",
    "total.csv": 'name,price\na,"$1,200.00"\nb,$300.50\nTotal,"$1,500.50"\n',
  });
  assert.equal(jsonLines((await each("echo.js", "joined.csv", "--json")).stdout).length, 2);
  assert.match((await each("echo.js", "total.csv")).stderr, /line 4 is the total/);
});

test("--retry repeats no row that has succeeded, and a result keeps its maps and sets", async () => {
  await workspace.write({
    "once.csv": "n\n1\n",
    "collections.js": "export default async () => [new Map([['a', new Set([1])]])];",
  });
  const run = (...flags) => each("collections.js", "once.csv", "--json", ...flags);
  assert.match((await run("--retry", "failed")).stdout, /nothing to retry/);
  const [[first], [second]] = [
    jsonLines((await run()).stdout),
    jsonLines((await run("--retry", "failed", "--resume")).stdout),
  ];
  assert.deepEqual([first.result, first.resumed, second.resumed], [[{ a: [1] }], false, true]);
});

test("each row finds the clipboard empty, and reads what it has copied", async () => {
  await workspace.write({
    "copies.csv": "text\none\ntwo\n",
    "copy.js": `export default async ({ text }) => {
      const tab = await browser.tabs.new(), found = text === "one" ? "" : await tab.clipboard.readText();
      await tab.playwright.setContent("<input>");
      await tab.playwright.fill("input", text);
      for (const key of ["a", "c"]) await tab.playwright.press("input", "ControlOrMeta+" + key);
      return found + (await tab.clipboard.readText());
    }`,
  });
  const rows = jsonLines((await each("copy.js", "copies.csv", "--json")).stdout);
  assert.deepEqual(
    rows.map(({ result }) => result),
    ["one", "two"],
  );
});

test("a row cannot paste what the one before it copied by keys alone", async () => {
  await workspace.write({
    "pastes.csv": "text\none\ntwo\n",
    "paste.js": `export default async ({ text }) => {
      const { playwright: page } = await browser.tabs.new();
      await page.setContent("<input>");
      await page.press("input", "ControlOrMeta+v");
      const pasted = await page.inputValue("input");
      await page.fill("input", text);
      for (const key of ["a", "c"]) await page.press("input", "ControlOrMeta+" + key);
      return pasted;
    }`,
  });
  assert.equal((await each("paste.js", "pastes.csv")).stdout, '1\tok\t""\n2\tok\t""\n');
});

test("a row that a spreadsheet has only respelled is the same row", async () => {
  await workspace.write({ "resaved.csv": "fullName,count\nAnn,02\n" });
  await each("echo", "resaved.csv");
  await workspace.write({ "resaved.csv": "fullName,count\nAnn,2\n" });
  assert.equal(jsonLines((await each("echo", "resaved.csv", "--json", "--resume")).stdout)[0].resumed, true);
});

test("what would run with other values than it holds is refused", async () => {
  for (const [program, name, content, reason] of [
    ["echo", "turned.csv", "fullName,count\nAnn,1\ncount,fullName\n2,Bo\n", /line 3 is another header/],
    ["echo.js", "kilos.csv", "name;kg\na;0,125\nb;0,5\nTotal;0,625\n", /line 4 is the total/],
    ["echo", "version.jsonl", '{"fullName":1.10}', /text in quotes/],
    ["echo.js", "long.jsonl", '{"id":1234567890123456789}', /too long/],
  ]) {
    await workspace.write({ [name]: content });
    assert.match((await each(program, name)).stderr, reason);
  }
});

test("a script's bare flag is an input like the others", async () => {
  await workspace.write({ "flagged.csv": "a\n1\n" });
  const [{ result }] = jsonLines(
    (await each("echo.js", "flagged.csv", "--restart", "--json", "--", "--env", "test", "--dry")).stdout,
  );
  assert.deepEqual(result, { a: "1", env: "test", dry: "true" });
});

test("a broken skill is not passed over for a shared one of its name", async () => {
  const shared = Object.entries(skill("twin", {}, "return 1;")).map(([path, text]) => [`.agents/${path}`, text]);
  await workspace.write({
    ...Object.fromEntries(shared),
    "skills/twin/SKILL.md": "---\nname: twin\ndescription: a: b\n---",
  });
  assert.equal((await workspace.run(["run", "twin"])).status, 2);
});
