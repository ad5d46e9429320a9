import assert from "node:assert/strict";
import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { createWorkspace } from "../support/tabshell.js";
import { journalOf, launchPersonsBrowser, openView, startWatch } from "../watch/support.js";
import { PLACES, linesOf, readPicture, serveOrder } from "./support.js";

const server = await serveOrder({ after });
const browser = await launchPersonsBrowser({ after });

const ORDER = `const page = (await browser.tabs.new()).playwright;
await page.goto("${server.origin}/");
await page.getByLabel("User").fill("MMMM");
await page.getByLabel("Security code").pressSequentially("WWWQ7");
await fetch("${server.origin}/answer");
await page.getByRole("button").click();
throw new Error("no receipt");`;

test("a traced run is exported as one page, which steps through it offline", async (t) => {
  const workspace = await createWorkspace(t);
  await workspace.write({ "order.js": ORDER });
  assert.match((await workspace.run(["run", "--trace", "order.js"])).stderr, /To replay it: tabshell watch /);
  assert.equal((await workspace.run(["watch", "--export", "run.html"])).status, 0);
  assert.doesNotMatch(await readFile(`${workspace.cwd}/run.html`, "utf8"), /WWWQ7|typed.W/);

  const view = await openView(browser, pathToFileURL(`${workspace.cwd}/run.html`).href);
  const step = view.getByRole("region", { name: "This step" });
  const picture = view.getByRole("img", { name: "The page at this step" });
  const shown = async () => readPicture(await browser.newPage(), (await picture.getAttribute("src")).split(",")[1]);
  await view.status("Failed");
  await step.getByText("no receipt").waitFor();
  await view.press("Snapshot");
  await step.getByText(/heading "Thank you"/).waitFor();

  await view.getByText("locator.click").click();
  const blanked = { ground: "blue", user: "text", secret: "grey", framed: "grey", stored: "white", go: "text" };
  assert.deepEqual(await shown(), blanked);
  const [whole, mark] = [await picture.boundingBox(), await view.getByLabel("The action's element").boundingBox()];
  const place = [mark.x - whole.x, mark.y - whole.y].map((it) => Math.round((it * 128) / whole.width) * 10);
  assert.deepEqual(place, PLACES.go);
  await step.getByText(`POST ${server.origin}/done`).waitFor();
  await view.getByRole("button", { name: "Logs" }).click();
  await step.getByText("<img src=x onerror=alert(1)></script><!--").waitFor();
  await view.keyboard.press("ArrowRight");
  assert.equal((await shown()).ground, "green");
  assert.deepEqual(view.problems, []);
  assert.deepEqual(await view.evaluate(() => performance.getEntriesByType("resource")), []);
});

test("without a trace only a failure is pictured, and the journal has no cell but the user's", async (t) => {
  const workspace = await createWorkspace(t);
  await workspace.write({ "order.js": ORDER.replace(/.*click.*/, "") });
  await workspace.run(["run", "order.js"]);
  const lines = await linesOf(workspace);
  const [picture, ...others] = lines.filter(({ type }) => ["picture", "request", "log"].includes(type));
  assert.deepEqual([picture.moment, others, lines.filter(({ type }) => type === "cell").length], ["failure", [], 1]);
  assert.match(picture.snapshot, /"User".*MMMM[^]*"Security code".*••••••/);
  const { user, secret, framed } = await readPicture(await browser.newPage(), picture.jpeg);
  assert.deepEqual([user, secret, framed], ["text", "grey", "grey"]);
});

test("a field is blank though the page's style overrules ours", async (t) => {
  const workspace = await createWorkspace(t);
  await workspace.run([], { input: `await (await browser.tabs.new()).goto("${server.origin}/stubborn"); throw 1` });
  const { jpeg } = (await linesOf(workspace)).find(({ type }) => type === "picture");
  assert.equal((await readPicture(await browser.newPage(), jpeg)).secret, "blue");
});

test("a picture whose line is damaged is not stood in for by another", async (t) => {
  const workspace = await createWorkspace(t);
  const [time, viewport] = ["2026-01-01T00:00:00.000Z", [9, 9]];
  const step = (fields) => [
    { type: "action", call: "page.goto", tab: "1", outcome: "done", ms: 1 },
    { type: "picture", tab: "1", moment: "after", viewport, ...fields },
  ];
  const header = { type: "session", version: 2, tabshell: "0.1.0", folder: "/srv" };
  const lines = [
    header,
    ...step({ hash: "a", jpeg: "AAAA" }),
    ...step({ hash: "b", jpeg: "BBBB" }),
    ...step({ hash: "b" }),
  ];
  const text = lines.map((line) => `${JSON.stringify({ ...line, time, cell: 1 })}\n`).join("");
  await workspace.write({ "torn.jsonl": text.replace('BBBB"', "") });
  await workspace.run(["watch", "torn.jsonl", "--export", "run.html"]);
  const view = await openView(browser, pathToFileURL(`${workspace.cwd}/run.html`).href);
  await view.getByText("Step 3 of 3").waitFor();
  await view.getByText("There is no picture from after this step.").waitFor();
});

test("every past run is listed with its name and outcome, and opens though it is old, damaged or killed", async (t) => {
  const workspace = await createWorkspace(t);
  const killed = workspace.spawn([]);
  killed.stdin.end(`await browser.nameSession("Sort the post"); await new Promise((it) => setTimeout(it, 1e6))`);
  while (
    !/cell-started[^]*named/.test(
      await journalOf(workspace).then(
        (it) => readFile(it, "utf8"),
        () => "",
      ),
    )
  );
  killed.kill("SIGKILL");

  const line = (fields) => `${JSON.stringify({ time: "2026-01-01T00:00:00.000Z", ...fields })}\n`;
  const cell = (number, fields) => line({ type: "cell", cell: number, code: "1", outcome: "done", ms: 1, ...fields });
  const header = line({ type: "session", version: 2, tabshell: "0.1.0", folder: "/srv" });
  const error = { layer: "script", code: "thrown", message: "<b>out of tea</b>" };
  const write = (name, ...lines) => writeFile(`${workspace.home}/journal/${name}.jsonl`, lines.join(""));
  await mkdir(`${workspace.home}/journal`, { recursive: true });
  for (let number = 0; number < 120; number++) await write(number, header, cell(1, { title: `Task ${number}` }));
  await write("damaged", header, cell(1, { title: "Tea" }), '{"type":"act\0\n', cell(2, { outcome: "failed", error }));
  await copyFile(`${import.meta.dirname}/../record/journal-0.1.0.jsonl`, `${workspace.home}/journal/old.jsonl`);

  const view = await openView(browser, (await startWatch(workspace)).url);
  const runs = view.getByRole("list", { name: "Past runs" }).getByRole("link");
  await runs.nth(122).waitFor();
  await view.getByLabel("Failures").check();
  await runs.filter({ hasText: /Unfinished.*Sort the post/ }).click();
  await view.getByText("1e6").waitFor();
  await view.goBack();
  await view.getByRole("searchbox").fill("of tea");
  await runs.filter({ hasText: "Failed" }).click();
  await view.getByText("1 entry is missing here.").waitFor();
  await view.getByText("[script] <b>out of tea</b>").waitFor();

  await view.goto(`${view.url().split("#")[0]}#journal=old.jsonl`);
  const actions = (await readFile(`${workspace.home}/journal/old.jsonl`, "utf8")).match(/"type":"action"/g).length;
  await view
    .locator(".action")
    .nth(actions - 1)
    .waitFor();
  assert.equal(await view.getByText("missing here").count(), 0);
  assert.deepEqual(view.problems, []);
  assert.match((await workspace.run(["watch", "--list"])).stdout, /failed +\S+damaged.jsonl +Tea: <b>out of tea/);
});

test("a wrong export or trace is explained", async (t) => {
  const workspace = await createWorkspace(t);
  const errorOf = async (...args) => (await workspace.run(args)).stderr;
  assert.match(await errorOf("watch", "--export", "run.html"), /no run has left a journal/);
  await workspace.run([], { input: "1" });
  assert.match(await errorOf("watch", "--export", "run.gif"), /ends in .html or .webm/);
  assert.match(await errorOf("watch", "--export", "run.webm"), /has no pictures[^]*--trace/);
  assert.match(await errorOf("watch", "other", "--export", "run.html"), /no journal or run is named "other"/);
  assert.match(await errorOf("--trace", "--no-journal"), /cannot be used with/);
});
