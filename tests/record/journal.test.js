import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { readSkill } from "./person.js";

const server = await startServer({
  "/": `<form action="/done" onsubmit="return confirm('Send?')">
    <input aria-label="Name" name="name"> <input aria-label="Password" type="password" name="pw">
    <select aria-label="Size" name="size"><option>S<option>L</select> <button>Send</button></form>`,
  "/done": `<a href="/slip" target="_blank">It's "done"</a>`,
  "/slip": `<title>Slip</title><button onclick="fetch('/kept')">Keep</button>`,
});
after(() => server.close());

test("a session's journal becomes a skill, by the session's name or by its path", async (context) => {
  const workspace = await createWorkspace(context);
  const cell = `
    const tab = await browser.tabs.new(), page = tab.playwright;
    await page.goto("${server.origin}/");
    await page.getByText("Absent").click({ timeout: 1 }).catch(() => {});
    await tab.ref(/"Name".*?(e[0-9]+)/.exec(await tab.snapshot())[1]).fill("Ann");
    await page.getByLabel("Password").fill("walnut-word");
    await page.getByLabel(/size/i).selectOption("L");
    await page.evaluate(() => 1);
    page.once("dialog", (dialog) => dialog.accept());
    await page.getByRole("button", { name: "Send" }).click();
    const [slip] = await Promise.all([page.waitForEvent("popup"), page.getByText("It's \\"done\\"").click()]);
    await Promise.all([slip.waitForResponse("**/kept"), slip.getByText("Keep").click()]);`;
  const ran = await workspace.run(["eval", "--session", "work", cell]);
  assert.equal(ran.status, 0, ran.stderr);
  const named = await workspace.run(["record", "order", "--session", "work"]);
  assert.equal(named.status, 0, named.stderr);
  assert.match(named.stderr, /Not recorded: page.evaluate/);
  const { script, manifest } = await readSkill(workspace, "order");
  assert.doesNotMatch(script + manifest, /walnut|Absent/);
  await workspace.run(["sessions", "close", "work"]);

  const [journal] = await readdir(`${workspace.home}/journal`);
  const lines = await readFile(`${workspace.home}/journal/${journal}`, "utf8");
  await workspace.write({ "saved.jsonl": `\ufeff${lines.replaceAll("\n", "\r\n")}` });
  const { stdout } = await workspace.run(["record", "again/order", "saved.jsonl", "--json"]);
  assert.equal(JSON.parse(stdout).steps, 7);
  assert.equal((await readSkill(workspace, "again/order")).script, script);

  await workspace.run(["secret", "set", "order-password", "--site", server.origin], { input: "hazel" });
  const replayed = await workspace.run(["run", "./order", "--", "--name", "Bo"]);
  assert.equal(replayed.status, 0, replayed.stderr);
  assert.equal(server.requests.findLast(({ path }) => path === "/done").url, "/done?name=Bo&pw=hazel&size=L");
  assert.equal(server.hitCount("/kept"), 2);
});

const HEADER = { type: "session", version: 1 };
const jsonLines = (...entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

test("an old journal's ref becomes a step that stops the replay, and text that is not whole has no example", async (context) => {
  const workspace = await createWorkspace(context);
  const action = { type: "action", tab: "1", url: server.origin, outcome: "done", call: "locator.hover" };
  const targets = ["ref('e1')", "locator('a'); console.log('out'); locator('b')"];
  const actions = targets.map((target) => ({ ...action, target, request: { point: { action: "hover" } } }));
  for (const value of [`${"a".repeat(3997)}…`, "My card is ***."]) {
    actions.push({ ...action, target: "locator('a')", request: { control: { action: { fill: { value } } } } });
  }
  await workspace.write({ "odd.jsonl": jsonLines(HEADER, ...actions) });
  assert.match((await workspace.run(["record", "odd", "odd.jsonl"])).stderr, /a replay stops there/);
  const { steps, examples } = await readSkill(workspace, "odd");
  assert.deepEqual(
    steps.map((line) => /^throw new Error\("Write this step by hand: [^"]*"\);$/.test(line)),
    [false, true, true, false, false],
  );
  assert.deepEqual([steps.at(-1), examples], ['await page.locator("a").fill(input.a2);', {}]);
});

test("a wrong call names its cause and writes nothing", async (context) => {
  const workspace = await createWorkspace(context);
  const files = { "full/notes": "mine", "idle.jsonl": jsonLines(HEADER), "other.jsonl": "{}\n", "torn.jsonl": "{" };
  await workspace.write(files);
  for (const [args, cause] of [
    [["full", server.origin], /is not empty/],
    [["full/notes", server.origin], /cannot write a skill/],
    [["new", "idle.jsonl"], /no step to record/],
    [["new", "other.jsonl"], /not a journal of version 1 to 2/],
    [["new", "torn.jsonl"], /not a journal of version 1 to 2/],
    [["new", "absent.jsonl"], /cannot record from/],
    [["new", "--session", "absent"], /no session is named absent/],
    [["new", "not an address"], /invalid URL/],
    [["new", server.origin, "--deny-site", server.origin], /--deny-site/],
  ]) {
    const { status, stderr } = await workspace.run(["record", ...args]);
    assert.equal(status, 2, stderr);
    assert.match(stderr, cause);
  }
  assert.deepEqual((await readdir(workspace.cwd, { recursive: true })).sort(), ["full", ...Object.keys(files)].sort());
});

test("each secret field keeps its step and its own secret, and a click its options", async (context) => {
  const workspace = await createWorkspace(context);
  const fields = ["Старый", "Новый"].map((label) => `<input type=password aria-label="${label}">`).join("");
  const cell = `
    const page = (await browser.tabs.new()).playwright;
    await page.goto("${server.html(`${fields}<button>Save</button>`)}");
    await page.getByLabel("Старый").pressSequentially("walnut");
    await page.getByLabel("Новый").pressSequentially("hazelnut");
    await page.getByRole("button").click({ steps: 2, modifiers: ["Shift"] });`;
  await workspace.run(["eval", "--session", "work", cell]);
  await workspace.run(["record", "change", "--session", "work"]);
  const { script } = await readSkill(workspace, "change");
  assert.equal(new Set(script.match(/secret\(".*?"\)/g)).size, 2, script);
  assert.match(script, /Shift/);
});

const EVERY_STEP = `<label>Name <input></label> <input type=checkbox title=Rush> <input type=file data-testid=cv>
  <select><option>S<option>L</select> <input type=password placeholder=PIN> <iframe srcdoc="<button>In</button>"></iframe>
  <ul><li>Tea <button onclick="confirm()">Add</button><li>Milk <button>Add</button></ul>`;

test("every kind of step is recorded as from the journal of version 1, even with a described locator", async (context) => {
  const workspace = await createWorkspace(context);
  server.routes["/steps"] = EVERY_STEP;
  await workspace.write({ "cv.txt": "" });
  await workspace.run(["secret", "set", "pin", "--site", server.origin, "--allow-evaluate"], { input: "walnut" });
  const cell = `
    const tab = await browser.tabs.new(), page = tab.playwright, name = page.getByLabel("Name").describe("the name");
    await page.goto("${server.origin}/steps");
    await tab.ref(/"Name".*?(e[0-9]+)/.exec(await tab.snapshot())[1]).fill("Ann");
    await name.press("End"), await name.pressSequentially("e"), await page.keyboard.insertText("!");
    await name.selectText(), await name.blur(), await name.focus(), await name.click({ trial: true });
    await page.getByTitle("Rush", { exact: true }).check();
    await page.getByTestId("cv").setInputFiles("cv.txt");
    await page.locator("select").or(page.getByAltText(/s\\/m/i)).selectOption({ label: "L" });
    await page.getByPlaceholder("PIN").and(page.locator("input")).fill(secret("pin"));
    await page.frameLocator("iframe").getByRole("button", { name: "In", exact: true, disabled: false }).hover();
    page.once("dialog", (dialog) => dialog.accept());
    await page.getByRole("listitem").filter({ has: page.getByText("Tea") }).locator(page.locator("button")).click();
    const milk = page.locator("li").filter({ hasNotText: "Tea" }).filter({ visible: true }).last();
    await milk.dblclick({ button: "right", modifiers: ["Shift"], position: { x: 1, y: 2 } });
    await page.mouse.click(1, 1), await (await milk.elementHandle()).hover(), await page.evaluate(() => 1);
    await page.reload(), await page.goBack(), await page.goForward();`;
  const ran = await workspace.run(["eval", "--session", "work", cell]);
  assert.equal(ran.status, 0, ran.stderr);
  await workspace.run(["record", "new/steps", "--session", "work"]);
  // 0.1.0 wrote this journal for the same cell without describe(), and these steps from it.
  const fixture = async (name) =>
    (await readFile(`${import.meta.dirname}/${name}`, "utf8")).replaceAll("http://127.0.0.1:1", server.origin);
  await workspace.write({ "old.jsonl": await fixture("journal-0.1.0.jsonl") });
  await workspace.run(["record", "old/steps", "old.jsonl"]);
  const old = (await fixture("steps-0.1.0.txt")).trimEnd();
  const oldSteps = old.split("\n").map((line) => line.trim());
  assert.deepEqual((await readSkill(workspace, "old/steps")).steps, oldSteps.slice(2));
  // Its coordinates and its handle had no locator then.
  const located = [
    'await page.getByRole("document").click({ position: { x: 1, y: 1 } });',
    'await page.getByText("Milk Add", { exact: true }).hover();',
  ];
  const expected = oldSteps.slice(2).map((line) => (line.includes("throw") ? located.shift() : line));
  assert.deepEqual((await readSkill(workspace, "new/steps")).steps, expected);
});
