import assert from "node:assert/strict";
import { readFile, symlink } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import { after, afterEach, test } from "node:test";
import { findBrowser } from "../support/browser.js";
import { createWorkspace } from "../support/tabshell.js";
import { readSkill } from "./person.js";
import { recordCells, startTracker } from "./tracker.js";

const [workspace, { server, site }] = await Promise.all([createWorkspace(), startTracker()]);
after(() => Promise.all([workspace.dispose(), server.close()]));
afterEach(() => site.reset());

const CREATE = `await (await page.$("[aria-label=Here] a")).click(); await (await ref("Title")).fill("First bug");
  await (await ref("Owner")).fill("ann"); await (await ref("Create")).click(); await page.waitForLoadState("networkidle");`;
const SIGN_IN = `await page.goto("${server.origin}/login"); await page.getByLabel("User").fill("ann");
  await page.getByLabel("Password").fill("walnut-word"); await page.getByRole("button", { name: "Sign in" }).click();`;

test("a form that the browser does not send fails the replay", async () => {
  await recordCells(workspace, "invalid", [`await page.goto("${server.origin}/");`, CREATE]);
  const { status, stderr } = await workspace.run(["run", "./invalid", "title=A", "owner=NOT VALID"]);
  assert.equal(status, 1);
  assert.match(stderr, /POST \/issues was not sent/);
  assert.match(stderr, /Invalid: "Owner"/);
});

test("a renamed target is named, never acted on, and mended on request", async () => {
  await recordCells(workspace, "mend", [`await page.goto("${server.origin}/");`, CREATE]);
  const run = () => workspace.run(["run", "./mend", "title=Mended", "owner=bo"]);
  assert.match((await workspace.run(["skills", "repair", "./mend"])).stderr, /no run of mend as it is now has failed/);
  Object.assign(site, { title: "Subject", create: 'File "it"' });
  for (const [from, to] of [
    ['"Title"', '"Subject"'],
    ['"Create"', '"File \\"it\\""'],
  ]) {
    const failed = await run();
    assert.ok(failed.stderr.includes(`${from} is most likely ${to} now`), failed.stderr);
    const before = await readSkill(workspace, "mend");
    const { stdout } = await workspace.run(["skills", "repair", "./mend"]);
    const [old, mended] = stdout.split("\n").filter((line) => /^[-+] /.test(line));
    assert.equal(mended.slice(1), old.slice(1).replace(from, to));
    assert.deepEqual(await readSkill(workspace, "mend"), before);
    assert.ok(!site.issues.includes("Mended"));
    assert.equal((await workspace.run(["skills", "repair", "./mend", "--apply"])).status, 0);
  }
  assert.equal((await run()).status, 0);
  assert.equal(site.issues.at(-1), "Mended");
});

test("a sign-in is taken only where the browser has no login", async () => {
  site.needsLogin = true;
  await recordCells(workspace, "signed", [SIGN_IN, CREATE]);
  await workspace.run(["secret", "set", "signed-password", "--site", server.origin], { input: "walnut-word" });
  await workspace.run(["skills", "approve", "./signed"]);
  const before = site.signIns;
  for (const title of ["Signed out", "Signed in"]) {
    const { status, stderr } = await workspace.run([
      "run",
      "./signed",
      "--profile",
      "p",
      "user=bo",
      "owner=bo",
      `title=${title}`,
    ]);
    assert.equal(status, 0, stderr);
    assert.deepEqual([site.issues.at(-1), site.signIns], [title, before + 1]);
  }
});

test("each write of a step, its dialog, its message and its new page are checked", async () => {
  let fault;
  const refusing = (name) => (_, response) => response.writeHead(fault === name ? 500 : 200).end("{}");
  const desk = () => `<input aria-label="Item"> <p role="status" id="said"></p>
    <button onclick="add()">Add</button>
    <button onclick="${fault === "dialog" ? "" : "confirm() &&"} fetch('/time-tracking/5', { method: 'DELETE' })">Drop</button>
    <script>async function add() {
      for (const body of ["query", document.querySelector("input").value]) await fetch("/graphql", { method: "POST", body });
      said.textContent = "${fault === "message" ? "Not saved" : "Saved"}";
    }</script>`;
  Object.assign(server.routes, {
    "/desk": (_, response) => response.writeHead(200, { "content-type": "text/html" }).end(desk()),
    "/graphql": async (request, response) => refusing((await text(request)) === "query" || "second")(request, response),
    "/time-tracking/5": refusing("delete"),
    "/posts/new": `<form method="post" action="/posts"><input aria-label="Slug" name="slug"><button>Post</button></form>`,
    "/posts/hello": "",
    "/posts": (_, response) =>
      response.writeHead(303, { location: fault === "back" ? "/posts/new" : "/posts/hello" }).end(),
  });
  await recordCells(workspace, "desk", [
    `await page.goto("${server.origin}/desk"); await page.getByLabel("Item").fill("Green tea");
     await page.getByText("Add").click(); await tab.snapshot();`,
    `await page.waitForLoadState("networkidle"); page.once("dialog", (dialog) => dialog.accept());
     await Promise.all([page.waitForResponse("**/5"), page.getByText("Drop").click()]);`,
    `await page.goto("${server.origin}/posts/new"); await page.getByLabel("Slug").fill("hello"); await page.getByText("Post").click();`,
  ]);
  for (const [name, reason] of Object.entries({
    none: /^(?!\[)/,
    second: /POST \/graphql was answered with status 500/,
    message: /does not say "Saved"/,
    dialog: /Timeout.*dialog/,
    delete: /DELETE \/time-tracking\/:number was answered with status 500/,
    back: /the page is at \/posts\/new/,
  })) {
    fault = name;
    const { status, stderr } = await workspace.run(["run", "./desk", "item=Jam jar", "slug=hello"]);
    assert.equal(status, name === "none" ? 0 : 1, `${name}: ${stderr}`);
    assert.match(stderr, reason);
  }
});

const posted = [];
server.routes["/post"] = async (request, response) => (posted.push(await text(request)), response.end());
server.routes["/report.txt"] = { body: "figures", headers: { "content-disposition": "attachment" } };
server.routes["/work"] = `<script>const post = (body) => fetch("/post", { method: "POST", body })</script>
  ${["Tea", "Jam"].map((name) => `<li>${name} <button onclick="post('${name}')">Remove</button></li>`).join("")}
  <p draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
  <p ondragover="return false" ondrop="post('dropped')">Done</p>
  <button onclick="const field = Object.assign(document.createElement('input'), { type: 'file' });
    field.onchange = () => post(field.files[0].name); field.click()">Attach</button>
  <canvas width="200" height="80" onpointerdown="from = event.offsetX" onpointerup="post(Math.round(event.offsetX - from))"></canvas>
  <iframe title="Inner" srcdoc="<button onclick=&quot;parent.eval('post(1)')&quot;>Deep</button>"></iframe>
  <a href="/report.txt">Report</a>`;
const WORK = `await page.goto("${server.origin}/work");
  const posting = (work) => Promise.all([page.waitForEvent("response"), work()]);
  await posting(async () => (await page.$$("button"))[1].click());
  await posting(() => page.getByText("Card").dragTo(page.getByText("Done")));
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), (await ref("Attach")).click()]);
  await posting(() => chooser.setFiles("in/a.txt"));
  const { x, y } = await page.locator("canvas").boundingBox();
  await page.mouse.move(x + 10, y + 10), await page.mouse.down(), await page.mouse.move(x + 110, y + 20);
  await posting(() => page.mouse.up());
  await posting(async () => (await ref("Deep")).click());
  await Promise.all([page.waitForEvent("download"), (await ref("Report")).click()]);`;

test("handles, drags, choosers, coordinates, refs in frames and downloads need no hand", async () => {
  await workspace.write({ "in/a.txt": "a", "in/b.txt": "b" });
  await recordCells(workspace, "work", [WORK]);
  assert.doesNotMatch((await readSkill(workspace, "work")).script, /throw|nth\(|mouse/);
  posted.length = 0;
  const { stdout, stderr } = await workspace.run(["run", "./work", "file=in/b.txt"]);
  assert.deepEqual(posted, ["Jam", "dropped", "b.txt", "100", "1"], stderr);
  assert.equal(await readFile(path.join(workspace.cwd, JSON.parse(stdout).files[0]), "utf8"), "figures");
});

test("--as playwright writes a test that passes under @playwright/test, and fails when the site refuses", async () => {
  site.needsLogin = true;
  const check = `await expect(page.getByRole("heading")).toContainText("First bug");`;
  await workspace.write({ "in/a.txt": "a" });
  const { stdout } = await recordCells(workspace, "spec", [WORK, SIGN_IN, CREATE, check], ["--as", "playwright"]);
  assert.match(stdout, /SPEC_PASSWORD=VALUE npx playwright test spec/);
  const modules = path.join(import.meta.dirname, "../node_modules");
  await symlink(modules, path.join(workspace.cwd, "node_modules"));
  const use = { launchOptions: { executablePath: findBrowser() } };
  await workspace.write({ "playwright.config.js": `export default ${JSON.stringify({ use })};` });
  const options = { command: process.execPath, env: { SPEC_PASSWORD: "hazel", NODE_TEST_CONTEXT: undefined } };
  const runTest = () => workspace.run([path.join(modules, "@playwright/test/cli.js"), "test", "spec"], options);
  const before = site.issues.length;
  assert.match((await runTest()).stdout, /1 passed/);
  assert.equal(site.issues.length, before + 1);
  site.refusal = "form";
  assert.match((await runTest()).stdout, /where the recording had 303[^]*1 failed/);
});
