// What runs when a batch is run again. The server counts it.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdir, readFile, rename, utimes, writeFile } from "node:fs/promises";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { jsonLines } from "./support.js";

const server = await startServer();
after(() => server.close());

const JOB = `export default async ({ id }) => {
  await fetch("${server.url("/empty/order")}?" + id);
  if (id === "bad") throw new Error("no such item");
  return "order " + id;
}`;

/** `run` gives `ran`, the exit status followed by the ids that reached the server. */
async function batch(context, rows) {
  const workspace = await createWorkspace(context);
  await workspace.write({ "job.js": JOB, "a.csv": rows });
  async function run(flags = "", file = "a.csv") {
    const before = server.requests.length;
    const ended = await workspace.run(["run", "job.js", "--each", file, ...(flags.match(/\S+/g) ?? [])]);
    return {
      ...ended,
      ran: [ended.status, ...server.requests.slice(before).map(({ url }) => url.split("?")[1])].join(" "),
    };
  }
  const records = async () =>
    (await readdir(`${workspace.home}/batches`)).map((it) => `${workspace.home}/batches/${it}`);
  return { workspace, run, records, save: (text) => workspace.write({ "a.csv": text }) };
}

test("a run with nothing to do stops, and an earlier result says that it is one", async (context) => {
  const { run } = await batch(context, "id\n1\nbad\n");
  assert.equal((await run()).ran, "1 1 bad");
  const { ran, stdout, stderr } = await run();
  assert.deepEqual([ran, stdout], ["2", ""]);
  assert.match(stderr, /1 ok, 1 failed[^]*--resume[^]*--retry failed[^]*--restart/);
  assert.equal((await run("--retry unknown")).ran, "2");
  assert.match((await run("--retry failed")).stdout, /^1\tok\t"order 1"\tearlier run, \d{4}-.*Z\n2\tfailed\t[^\t]*\n$/);
  const [first] = jsonLines((await run("--resume --json")).stdout);
  assert.deepEqual([first.result, first.resumed, first.kept], ["order 1", true, "whole"]);
  assert.ok(Math.abs(Date.parse(first.ranAt) - Date.now()) < 600_000);
});

const DUE = "id,due,price\n01,2027-01-05,1.50\n02,2027-01-06,1.50\n";
for (const [name, rows, steps] of [
  [
    "sorted, reordered and extended",
    "price,due,id,note\n3,,3,\n1.50,2027-01-06,02,\n1.50,2027-01-05,01,\n",
    { "": "0 3" },
  ],
  ["respelt", "id;due;price\n1;05.01.2027;1,5\n2;06.01.2027;1,5\n3;;\n", { "": "2", "--resume": "0 3" }],
  [
    "given a column",
    "id,due,price,note\n01,2027-01-05,1.50,paid\n02,2027-01-06,1.50,\n3,,,\n",
    { "": "2", "--resume": "0 3" },
  ],
  ["edited", DUE.replace("1.50", "9"), { "--resume": "2", "--key id": "2", "--assume new": "0 01" }],
  ["edited under a key", `${DUE.replace("1.50", "9")}3,,\n`, { "": "2", "--key id": "0 3" }],
  ["given other names", `${DUE.replace("due,price", "day,cost")}3,,\n`, { "--resume": "2", "--assume done": "0 3" }],
  ["due on another day", DUE.replace("01-05", "05-01"), { "--key id,due": "0 01" }],
  ["replaced", "id,due,price\n8,2027-02-08,1.50\n9,2027-02-09,1.50\n", { "": "0 8 9" }],
  ["replaced but for one", "id,due,price\n01,2027-01-05,1.50\n9,2027-02-09,1.50\n", { "": "2", "--restart": "0 01 9" }],
]) {
  test(`rows that were ${name}`, async (context) => {
    const { run, save } = await batch(context, DUE);
    await run();
    await save(rows);
    for (const [flags, expected] of Object.entries(steps)) assert.equal((await run(flags)).ran, expected, flags);
    assert.equal((await run()).ran, "2");
  });
}

test("a renamed or copied file, an edited script and other settings repeat nothing unasked", async (context) => {
  const { workspace, run } = await batch(context, "id\n1\nbad\n");
  await run();
  await rename(`${workspace.cwd}/a.csv`, `${workspace.cwd}/b.csv`);
  await workspace.write({ "a.csv": "id\n1\nbad\n2\n", "other.csv": "id\n7\n" });
  assert.equal((await run("", "other.csv")).ran, "0 7");
  assert.match((await run("", "b.csv")).stderr, /line 2 of b.csv ran from ".*a.csv"/);
  await workspace.write({ "job.js": JOB.replace('"bad"', '"worse"') });
  assert.match((await run()).stderr, /before the script was edited/);
  assert.equal((await run("--retry failed", "b.csv")).ran, "0 bad");
  assert.equal((await run("--retry failed")).ran, "0 2");
  assert.match((await run(`--resume --profile b`)).stderr, /ran without --profile/);
  assert.match((await run("--resume --http-credentials ann:wiki")).stderr, /ran with --browser isolated/);
  assert.equal((await run("--resume env=live")).ran, "2");
  assert.equal((await run("--assume new env=live")).ran, "0 1 bad 2");
  assert.equal((await run("--resume")).ran, "0");
});

test("another file that shares a row is not taken for a new list", async (context) => {
  const { workspace, run } = await batch(context, "id,due\n1,May\n2,May\n");
  await run();
  for (const [file, rows, flags, expected] of [
    ["one.csv", "id,due\n1,May\n5,May\n", "", "2"],
    ["edited.csv", "id,due\n1,May\n2,June\n", "--resume", "2"],
    ["noted.csv", "id,note\n1,\n3,new\n", "--resume", "2"],
    ["noted.csv", "id,note\n1,\n3,new\n", "--key id --resume", "0 3"],
    ["june.csv", "id,due\n2,June\n", "", "0 2"],
    ["june (1).csv", "id,due\n2,June\n", "", "2"],
    ["once-more.csv", "id,due\n2,June\n", "", "0 2"],
  ]) {
    await workspace.write({ [file]: rows });
    assert.equal((await run(flags, file)).ran, expected, file);
  }
});

test("a key must be there, filled and unique", async (context) => {
  const { run } = await batch(context, "id,name,note\n1,Ann,x\n2,Ann,\n");
  assert.match((await run("--key nr")).stderr, /--key names "nr", and the columns are \["id", "name", "note"\]/);
  assert.match((await run("--key note")).stderr, /line 3 has no value for --key note/);
  assert.match((await run("--key name")).stderr, /lines 2 and 3 have the same --key name/);
  assert.equal((await run("--key Name,ID")).ran, "0 1 2");
});

test("a copy of a running batch waits its turn, and other rows do not", async (context) => {
  const { workspace, run } = await batch(context, "id\nheld\n2\n");
  const key = server.unique();
  const held = server.reply({ hold: key });
  await workspace.write({
    "job.js": `export default async ({ id }) => void (id === "held" && (await fetch("${held}")))`,
    "copy.csv": "id\n2\n",
    "other.csv": "id\n3\n",
  });
  workspace.spawn(["run", "job.js", "--each", "a.csv"]);
  workspace.defer(() => server.releaseNow(key));
  await server.whenRequested(held);
  assert.match((await run("--resume", "copy.csv")).stderr, /in another batch that is running/);
  assert.equal((await run("", "other.csv")).status, 0);
});

test("a record that is damaged, cut or too new is an error", async (context) => {
  const { run, records } = await batch(context, "id\n1\n2\n");
  await run();
  const [record] = await records();
  const whole = await readFile(record, "utf8");
  for (const [text, reason] of [
    ["", /line 1 is damaged/],
    [whole.slice(0, -20), /line 3 is damaged/],
    [`${whole}nonsense\n`, /line 4 is damaged/],
    [whole.replace('"version":2', '"version":3'), /version 3/],
  ]) {
    await writeFile(record, text);
    const { ran, stderr } = await run("--resume");
    assert.match(stderr, reason);
    assert.equal(ran, "2");
  }
  assert.equal((await run("--restart")).ran, "0 1 2");
});

test("results expire, and their rows still do not run again", async (context) => {
  const { workspace, run, records } = await batch(context, "id\n1\n");
  await run();
  const [record] = await records();
  await utimes(record, new Date(), new Date(Date.now() - 15 * 86_400_000));
  await workspace.write({ "other.js": "" });
  await workspace.run(["run", "other.js"]);
  assert.doesNotMatch(await readFile(record, "utf8"), /order 1/);
  assert.equal((await run()).ran, "2");
  assert.match((await run("--resume")).stdout, /^1\tok\t\tearlier run, .*, result expired\n$/);
});

test("a record of version 0.1.0 opens whole", async (context) => {
  const { workspace, run, records, save } = await batch(context, "id\n01\nbad\n");
  const identity = `("${workspace.cwd}/job.js", "${workspace.cwd}/a.csv", [])`;
  const old = `${workspace.home}/batches/${createHash("sha256").update(identity).digest("hex")}.jsonl`;
  await workspace.write({ [old]: `${await readFile(`${import.meta.dirname}/record-0.1.0.jsonl`)}\n{"beg` });
  assert.match((await run("--resume")).stderr, /rows that tabshell 0.1.0 ran have been changed/);
  await save("id\nbad\n1\n1\n2\n");
  const { ran, stdout } = await run("--json");
  assert.equal(ran, "1 2");
  assert.deepEqual(
    jsonLines(stdout).map(({ resumed, result, error, output }) => [resumed, result ?? error.message, output]),
    [
      [true, "Error: no such item", ""],
      [true, { id: "1" }, "sent\n"],
      [true, { id: "1" }, "sent\n"],
      [false, "order 2", ""],
    ],
  );
  assert.ok(!(await records()).includes(old));
  assert.equal((await run("--retry failed")).ran, "1 bad");
});

test("a batch stops once its output is closed, and goes on from there", async (context) => {
  const { workspace, run } = await batch(context, "id\n1\n2\n3\n");
  const child = workspace.spawn(["run", "job.js", "--each", "a.csv"]);
  child.stdout.destroy();
  assert.deepEqual(await once(child, "exit"), [1, null]);
  assert.equal((await run()).ran, "0 2 3");
});
