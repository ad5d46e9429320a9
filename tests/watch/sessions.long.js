// Each kind of session in the live view, before a view opens and after it has closed.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdir, readFile, readlink } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { origin, REJECTED, serverFor, sessionOf, workspaceWith } from "../policy/support.js";
import { outputMatching } from "../runtime/support.js";
import { binary, createWorkspace } from "../support/tabshell.js";
import { journalOf, launchPersonsBrowser, openView, SIGN_IN, startWatch } from "./support.js";

const [server, browser] = await Promise.all([serverFor({ after }), launchPersonsBrowser({ after })]);
const config = origin("http://localhost:*", { access: "ask" });
const ASKING = `"status " + (await fetch("${server.cross.empty}")).status`;

test("several sessions are listed, and an open view is somebody to ask", async (t) => {
  const workspace = await workspaceWith(t, { config });
  const evaluate = (code) => workspace.run(["eval", "--session", "errand", code]);
  const [unasked] = await Promise.all([evaluate(ASKING), workspace.mcp()]);
  assert.match(unasked.stderr, REJECTED);
  const view = await openView(browser, (await startWatch(workspace)).url);
  await view.getByRole("link", { name: "mcp" }).waitFor();
  await view.getByRole("link", { name: "errand" }).click();
  await view.status("Idle");
  const [{ stdout }] = await Promise.all([evaluate(ASKING), view.press("Allow once")]);
  assert.equal(stdout, "status 200\n");

  await t.test("a paused cell whose view closes is stopped, and goes no further", async () => {
    await view.press("Pause");
    await view.status("Paused");
    const held = evaluate(`await fetch("${server.url("/never")}")`);
    await view.timeline.getByText("/never").waitFor();
    await view.close();
    assert.match((await held).stderr, /the user stopped the cell/);
    assert.equal(server.hitCount("/never"), 0);
  });
});

for (const [name, command] of Object.entries({ repl: "", errand: `eval --session errand "$CODE"` })) {
  test(`the view answers what ${command ? "eval" : "the REPL"} asks at a terminal`, async (t) => {
    const workspace = await workspaceWith(t, { config });
    const env = { TERM: "dumb", SHELL: "/bin/sh", DISPLAY: "", WAYLAND_DISPLAY: "", BINARY: binary, CODE: ASKING };
    const terminal = workspace.spawn(["-qefc", `exec "$BINARY" ${command}`, "/dev/null"], { command: "script", env });
    if (!command) await outputMatching(terminal.stdout, /> /).then(() => terminal.stdin.write(`${ASKING}\n`));
    await outputMatching(terminal.stdout, /\[a\]lways: /);
    const view = await openView(browser, (await startWatch(workspace, [name])).url);
    await Promise.all([outputMatching(terminal.stdout, /status 200/), view.press("Allow once")]);
    await view.timeline.getByText(/^"?status 200"?$/).waitFor();
    await view.close();
  });
}

test("a run is watched to its end, and its journal opens afterwards", async (t) => {
  const workspace = await createWorkspace(t);
  await workspace.write({ "job.js": `console.log("start" + "ed"); await fetch("${server.reply({ hold: "job" })}")` });
  const run = workspace.spawn(["run", "job.js"]);
  await once(run.stdout, "data");
  const view = await openView(browser, (await startWatch(workspace, ["run"])).url);
  await view.status("Running");
  await view.timeline.getByText("started", { exact: true }).waitFor();
  server.releaseNow("job");
  await view.status("Ended");
  await view.timeline.getByText("Done in").waitFor();

  await view.goto((await startWatch(workspace, [await journalOf(workspace)])).url);
  await view.status("Done");
  await view.timeline.getByText("started", { exact: true }).waitFor();
  assert.deepEqual(await view.getByRole("button").allInnerTexts(), ["Export page"]);
  assert.deepEqual(await readdir(path.join(workspace.home, "sockets/live")), []);
  await view.close();
});

test("a session has no port, and draws a tab only while a view shows it", async (t) => {
  const workspace = await createWorkspace(t);
  const session = await sessionOf(workspace);
  await session.output(`await tab.goto("${server.reply({ body: SIGN_IN })}");
    const cdp = await tab.capabilities.get("cdp")`);
  const view = await openView(browser, (await startWatch(workspace)).url);
  await view.showsColour(2);
  assert.match(await session.refusal(`await cdp.send("Page.stopScreencast")`), /live view is using/);

  const descriptors = `/proc/${session.pid}/fd`;
  const open = await Promise.all(
    (await readdir(descriptors)).map((fd) => readlink(`${descriptors}/${fd}`).catch(String)),
  );
  const local = await readFile(`/proc/${session.pid}/net/unix`, "utf8");
  const sockets = open.flatMap((name) => /^socket:\[(\d+)\]$/.exec(name)?.[1] ?? []);
  assert.ok(sockets.length > 0 && sockets.every((inode) => new RegExp(` ${inode}\\b`).test(local)));

  await view.getByRole("link", { name: "all sessions" }).click();
  await session.output(`await expect(() => cdp.send("Page.stopScreencast")).toPass({ timeout: 10_000 })`);
  await view.close();
});

test("what cannot be watched is a wrong call", async (t) => {
  const workspace = await createWorkspace(t);
  await Promise.all([workspace.write({ "notes.jsonl": "{}\n" }), workspace.mcp()]);
  for (const [args, expected] of [
    [["nothing"], /no journal or running session is named "nothing".*mcp \(pid \d+\)/],
    [["notes.jsonl"], /cannot show "notes.jsonl": it is not a journal/],
    [["--port", String(server.port)], /cannot serve the live view on port/],
  ]) {
    const { status, stderr } = await workspace.run(["watch", ...args]);
    assert.match(stderr, expected);
    assert.equal(status, 2);
  }
});
