import assert from "node:assert/strict";
import { appendFile, readdir, readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describeImage } from "../support/images.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { skill } from "./support.js";

const server = await startServer({ "/": "<title>Shop</title><label>Word <input></label><button>Pay</button>" });
const workspace = await createWorkspace();
after(() => Promise.all([server.close(), workspace.dispose()]));

const OPEN = `const tab = await browser.tabs.new(); await tab.goto("${server.origin}");`;
const inputs = {
  firstName: { type: "string" },
  count: { type: "integer", default: 1 },
  price: { type: "number", default: null },
  rush: { type: "boolean", default: false },
};
await workspace.write({
  ...skill("echo", { inputs }, "return { ...input, isGlobal: globalThis.input === input };"),
  ...skill("title", { sites: [server.origin] }, `${OPEN} console.log("opened"); return tab.title();`),
  "skills/prose/SKILL.md": "---\nname: prose\ndescription: Only words.\n---\n",
  "in/a.txt": "given",
  "private.txt": "not declared",
});

async function resultOf(name, ...args) {
  const { status, stdout } = await workspace.run(["run", name, "--json", ...args]);
  assert.equal(status, 0, stdout);
  return JSON.parse(stdout).result;
}

test("inputs are typed, however they are spelt", async () => {
  const defaults = { count: 1, firstName: "007", price: null, rush: false, isGlobal: true };
  assert.deepEqual(await resultOf("skills/echo", "firstName=007"), defaults);
  const given = await resultOf("echo", "--", "--first-name", "a=b", "--rush", "--count", "-3", "--price=2.5");
  assert.deepEqual(given, { count: -3, firstName: "a=b", price: 2.5, rush: true, isGlobal: true });
});

test("a wrong input is a wrong call, which says what the skill takes", async () => {
  for (const [args, reason] of [
    [[], /"firstName" is missing/],
    [["firstName=a", "count=1.5"], /"count" must be a whole number/],
    [["firstName=a", "colour=red"], /no input "colour"/],
    [["firstName=a", "first_name=b"], /given twice/],
    [["--", "--firstName"], /needs a value/],
  ]) {
    const { status, stderr } = await workspace.run(["run", "echo", ...args]);
    assert.equal(status, 2);
    assert.match(stderr, reason);
    assert.match(stderr, /takes \[--count INTEGER\] --firstName STRING/);
  }
});

test("a broken manifest is refused with its cause", async () => {
  const head = "---\nname: broken\ndescription: d\nmetadata:\n";
  for (const [text, reason] of [
    ["# No front matter", /two --- lines/],
    [`${head}  entry: ../echo/scripts/main.js\n---`, /not a file in the skill's folder/],
    [`${head}  entry: a.js\n  sites: [https://a.example/path]\n---`, /not a site pattern.*line 6/],
    [`${head}  entry: a.js\n  inputs: {n: {type: integer, default: x}}\n---`, /default of "n"/],
    [`${head}  entry: a.js\n  read: [/usr]\n---`, /outside the granted folders.*declares that folder/],
  ]) {
    await workspace.write({ "broken/SKILL.md": text, "broken/a.js": "" });
    const { status, stderr } = await workspace.run(["run", "broken"]);
    assert.equal(status, 2);
    assert.match(stderr, reason);
  }
});

test("once a flag allows other sites, a skill's own need its approval", async () => {
  await workspace.write(
    skill("narrowed", { sites: [server.origin] }, `return (await fetch("${server.origin}")).status;`),
  );
  const flag = ["--allow-site", server.cross.origin];
  assert.match((await workspace.run(["run", "narrowed", ...flag])).stderr, /needs a person's approval/);
  await workspace.run(["skills", "approve", "narrowed"]);
  assert.equal(await resultOf("narrowed", ...flag), 200);
});

test("a skill has its declared sites, folders and secrets, and no flag gives it others", async () => {
  for (const name of ["own", "other"]) {
    await workspace.run(["secret", "set", name, "--site", server.origin], { input: `${name}-walnut` });
  }
  const [image, page] = [server.cross.blank("image"), server.cross.blank("page")];
  const rights = { sites: [server.origin], secrets: ["own"], read: ["in"], write: ["out"] };
  const body = `${OPEN}
    const fill = (name) => attempt(() => tab.playwright.getByLabel("Word").fill(secret(name)));
    const secrets = [await fill("other")];
    await tab.goto("${server.html(`<img src="${image}"><label>Word <input></label>`)}");
    return {
      secrets: [...secrets, await fill("own")],
      site: await attempt(() => tab.goto("${page}")),
      read: [await fs.readFile("in/a.txt", "utf8"), await attempt(() => fs.readFile("private.txt"))],
      write: await Promise.all(["out", "in", ".", import.meta.dirname].map((it) => attempt(() => fs.writeFile(it + "/b", "")))),
    };`;
  await workspace.write(skill("rights", rights, body));
  const sites = [server, server.cross].flatMap(({ origin }) => ["--allow-site", origin]);
  const found = await resultOf("rights", ...sites, "--allow-write", ".");
  assert.match(found.secrets.join("|"), /"other" is not among metadata.secrets.*\|done$/);
  assert.match(found.site, /denied by metadata.sites in .*SKILL.md/);
  assert.deepEqual([server.hitCount(image), server.hitCount(page)], [0, 0]);
  assert.match(found.read.join("|"), /^given\|.*outside the granted folders/);
  assert.deepEqual(
    found.write.map((it) => it === "done"),
    [true, false, false, false],
  );
});

test("a browser with logins needs an approval of the exact content", async () => {
  const run = (...flags) => workspace.run(["run", "title", "--profile", "work", ...flags]);
  assert.match((await run()).stderr, /^\[policy\] .*has not been approved[^]*skills approve/);
  assert.match((await workspace.run(["skills", "approve", "title"])).stdout, /gets sites http:/);
  assert.equal((await run()).stdout, "opened\nShop\n");
  assert.match((await run("--deny-site", "*")).stderr, /denied by --deny-site/);
  await workspace.write({ "skills/title/scripts/more.js": "" });
  assert.match((await run()).stderr, /has changed since it was approved/);
  await workspace.run(["skills", "approve", "title"]);
  assert.equal((await workspace.run(["skills", "revoke", "title"])).status, 0);
  assert.equal((await run()).status, 2);
});

test("a failed run leaves its step, snapshot and screenshot where the error says", async () => {
  const body = `${OPEN}
    await tab.playwright.getByLabel("Word").fill(secret("kept"));
    await tab.playwright.getByRole("button", { name: "Refund" }).click({ timeout: 50 });`;
  await workspace.run(["secret", "set", "kept", "--site", server.origin], { input: "kept-walnut" });
  await workspace.write(skill("fails", { sites: [server.origin], secrets: ["kept"] }, body));
  const { status, stderr } = await workspace.run(["run", "fails"]);
  assert.equal(status, 1);
  assert.doesNotMatch(stderr, /cell-/);
  const folder = /screenshot are in (.+)/.exec(stderr)[1];
  assert.deepEqual(await readdir(folder), ["repair.json", "screenshot.jpeg", "snapshot.txt", "step.txt"]);
  assert.doesNotMatch(await readFile(`${folder}/repair.json`, "utf8"), /walnut/);
  assert.match(await readFile(`${folder}/step.txt`, "utf8"), /main\.js:6:[^]*name: "Refund"/);
  const snapshot = await readFile(`${folder}/snapshot.txt`, "utf8");
  assert.match(snapshot, /button "Pay"/);
  assert.doesNotMatch(snapshot, /walnut/);
  assert.equal(describeImage(await readFile(`${folder}/screenshot.jpeg`)), "jpeg 1280x720");
});

test("skills are listed, less those that have nothing to run", async () => {
  const { stdout } = await workspace.run(["skills", "list", "skills"]);
  assert.match(stdout, /^echo\tDoes echo\.\n.*\n {2}takes .*\n {2}gets no sites/);
  assert.doesNotMatch(stdout, /prose/);
  const listed = JSON.parse((await workspace.run(["skills", "--json"])).stdout);
  assert.deepEqual(listed.find(({ name }) => name === "echo").inputs, inputs);
});

test("a cell calls a skill, which has only the rights that both have", async () => {
  await workspace.write({
    ...skill("peek", {}, 'return [typeof mine, await attempt(() => fs.readFile("private.txt"))];'),
    ...skill("overwrite", { write: ["in"] }, 'await fs.writeFile("in/a.txt", "lost");'),
    ...skill("outer", {}, 'return skills.run("title");'),
    ...skill("endless", {}, 'return skills.run("endless");'),
  });
  const session = await workspace.mcp();
  assert.equal(await session.output('(await skills.list()).some((it) => it.name === "echo")'), "true");
  assert.equal(await session.output('(await skills.run("./skills/echo", { firstName: "a", count: "2" })).count'), "2");
  assert.match(await session.output('const mine = 1; (await skills.run("peek")).join()'), /^undefined,.*outside the/);
  assert.equal(await session.output('nodeRepl.write(await skills.run("title"))'), "opened\nShop");
  for (const [name, reason] of [
    ["overwrite", /the skill overwrite failed at .*main\.js:4: .*did not create it/],
    ["outer", /denied by metadata.sites in .*outer/],
    ["endless", /only 4 deep/],
    ["absent", /no skill "absent"/],
  ]) {
    assert.match((await session.js(`await skills.run("${name}")`)).text, reason);
  }
  await session.close();
});

test("a host's form approves a skill that a cell calls, once for each content", async () => {
  await workspace.write(skill("asked", {}, "return 42;"));
  const session = await workspace.mcp(["--browser", server.origin], { capabilities: { elicitation: { form: {} } } });
  const questions = [];
  session.client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    return questions.push(params.message) > 1
      ? { action: "decline" }
      : { action: "accept", content: { scope: "always" } };
  });
  assert.equal(await session.output('await skills.run("asked") + await skills.run("asked")'), "84");
  await appendFile(`${workspace.cwd}/skills/asked/SKILL.md`, "More.");
  assert.match((await session.js('await skills.run("asked")')).text, /declined/);
  assert.match(questions.join("|"), /^[^|]*has not been approved[^|]*\|[^|]*has changed[^|]*$/);
});
