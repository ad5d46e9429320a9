// A batch in the live view.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { serverFor } from "../policy/support.js";
import { jsonLines } from "../skills/support.js";
import { createWorkspace } from "../support/tabshell.js";
import { launchPersonsBrowser, openView, SIGN_IN, startWatch } from "./support.js";

const [server, browser] = await Promise.all([
  serverFor({ after }, { "/in": SIGN_IN }),
  launchPersonsBrowser({ after }),
]);

/** Opens a view, and then runs `body` for each row of `table`. */
async function watchedBatch(t, body, table, args = []) {
  const workspace = await createWorkspace(t);
  await workspace.write({ "row.js": `export default async (row) => { ${body} }`, "rows.csv": table });
  const view = await openView(browser, (await startWatch(workspace)).url);
  t.after(() => view.close());
  await view.getByText("No session is running").waitFor();
  const ran = workspace.run(["run", "row.js", "--each", "rows.csv", "--json", ...args]);
  return { view, workspace, statuses: ran.then(({ stdout }) => jsonLines(stdout).map(({ status }) => status)) };
}

test("it has its progress, its running row, and each failure with input and evidence, also once it has ended", async (t) => {
  const body = `const tab = await browser.tabs.new();
    await tab.goto("${server.url("/in")}");
    if (row.name === "<b>Bo</b>") throw new Error("no such customer " + row.name + row.password.length);
    if (row.name === "Cy") await fetch("${server.reply({ hold: "third" })}");`;
  const { view, statuses } = await watchedBatch(
    t,
    body,
    "name,password\nAl,first-word\n<b>Bo</b>,second-word\nCy,third-word\n",
  );
  await view.getByRole("heading", { name: "row.js for each row of rows.csv" }).waitFor();
  const progress = view.getByRole("region", { name: "Batch" });
  await view.getByRole("button", { name: "Row 3 name=Cy password=***", pressed: true }).waitFor();
  assert.match(await progress.innerText(), /2 of 3 rows\s+1 ok\s+1 failed\s+About \d+ s left/);
  await view.showsColour(2);
  await view.timeline.getByRole("heading", { name: "Row 3" }).waitFor();
  assert.doesNotMatch(await view.content(), /-word|setResponseMeta/);

  server.releaseNow("third");
  assert.deepEqual(await statuses, ["ok", "failed", "ok"]);
  await view.status("Finished");
  assert.match(await progress.innerText(), /3 of 3 rows\s+2 ok\s+1 failed\s*$/);
  const failure = view.getByRole("region", { name: "Failed rows" }).getByRole("listitem");
  assert.match(
    await failure.innerText(),
    /Row 2\s+failed\s+name\s+<b>Bo<\/b>\s+password\s+\*\*\*\s+.*no such customer/,
  );
  assert.ok(await failure.getByRole("img").evaluate((image) => image.decode().then(() => image.naturalWidth > 100)));
  const snapshot = await failure.getByRole("link", { name: "Snapshot" }).evaluate((link) => link.href);
  assert.match(await (await fetch(snapshot)).text(), /button "Go"/);
  await view.getByRole("link", { name: "Open the journal" }).click();
  await view.getByText("Row 3").first().waitFor();
  assert.deepEqual(view.problems, []);
});

test("a stop ends every running row, and no other begins", async (t) => {
  const body = `await fetch("${server.reply({ hold: "row" })}")`;
  const { view, statuses } = await watchedBatch(t, body, "n\n1\n2\n3\n", ["--jobs", "2"]);
  for (const name of ["Row 1 n=1", "Row 2 n=2"]) await view.press(name);
  await view.timeline.getByRole("heading", { name: "Row 2" }).waitFor();
  await view.press("Stop");
  assert.deepEqual(await statuses, ["unknown", "unknown", "not-run"]);
  await view.status("Stopped");
  await view.getByText("1 not done").waitFor();
});

test("rows that end faster than they can be shown still pause and stop", async (t) => {
  const table = `n\n${Array.from({ length: 20_000 }, (_, n) => n).join("\n")}\n`;
  const { view, statuses } = await watchedBatch(t, `await fetch("${server.empty}")`, table);
  await view.getByText(/^\d\d+ ok$/).waitFor();
  await view.press("Pause");
  await view.status("Paused");
  await view.press("Resume");
  await view.status("Running");
  await view.press("Stop");
  assert.equal((await statuses).at(-1), "not-run");
  await view.status("Stopped");
});

test("no row begins in a pause, so a stop then leaves none in doubt", async (t) => {
  // A timer is not held, so the row that is running ends.
  const body = "await new Promise((resolve) => setTimeout(resolve, 1000))";
  const { view, statuses } = await watchedBatch(t, body, `n\n${Array.from({ length: 100 }, (_, n) => n).join("\n")}`);
  await view.getByRole("button", { name: "Row" }).waitFor();
  await view.press("Pause");
  await view.status("Paused");
  await view.getByRole("button", { name: "Row" }).waitFor({ state: "hidden" });
  await view.press("Stop");
  assert.deepEqual([...new Set(await statuses)], ["ok", "not-run"]);
});

test("the view goes to the row that hands a step off", async (t) => {
  const body = `const tab = await browser.tabs.new();
    if (row.n === "1") return void (await fetch("${server.reply({ hold: "first" })}"));
    await tab.goto("${server.url("/in")}");
    await tab.requestManualHandoff("Say who you are");
    if (await tab.playwright.getByLabel("User").inputValue() !== "ann") throw new Error("not signed in");`;
  const { view, statuses } = await watchedBatch(t, body, "n\n1\n2\n", ["--jobs", "2"]);
  await view.getByRole("region", { name: "Question" }).getByText("Row 2").waitFor();
  await view.showsColour(2);
  await view.takeOver();
  await view.clickInTab(700, 130);
  await view.keyboard.type("ann");
  await view.press("Done");
  server.releaseNow("first");
  assert.deepEqual(await statuses, ["ok", "ok"]);
});

test("rows ask side by side, and one's Done leaves the take-over of another", async (t) => {
  const body = `const tab = await browser.tabs.new(); await tab.requestManualHandoff("Do step " + row.n)`;
  const { view, statuses } = await watchedBatch(t, body, "n\n1\n2\n", ["--jobs", "2"]);
  const [first, second] = [1, 2].map((n) =>
    view.getByRole("region", { name: "Question" }).filter({ hasText: `Do step ${n}` }),
  );
  await Promise.all([first.waitFor(), second.waitFor()]);
  await view.press("Row 2 n=2");
  await view.timeline.getByRole("heading", { name: "Row 2" }).waitFor();
  await view.takeOver();
  await first.getByRole("button", { name: "Done" }).click();
  await first.waitFor({ state: "hidden" });
  await view.reload();
  await view.status("You have control");
  await view.press("Row 2 n=2");
  await view.timeline.getByRole("heading", { name: "Row 2" }).waitFor();
  await second.getByRole("button", { name: "Done" }).click();
  assert.deepEqual(await statuses, ["ok", "ok"]);
});
