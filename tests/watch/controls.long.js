// The live view's less usual paths: pop-ups, frames, two views at once, and its opening by itself.

import assert from "node:assert/strict";
import { chmod, readFile } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startWithPort } from "../chrome/users-browser.js";
import { serverFor, sessionOf } from "../policy/support.js";
import { outputMatching } from "../runtime/support.js";
import { binary, createWorkspace } from "../support/tabshell.js";
import { launchPersonsBrowser, openView, SIGN_IN, startWatch } from "./support.js";

const [server, browser] = await Promise.all([
  serverFor({ after }, { "/in": SIGN_IN }),
  launchPersonsBrowser({ after }),
]);

/** A session whose tab shows `body`, in a view that has control of it. */
async function takenOver(t, body) {
  const workspace = await createWorkspace(t);
  const session = await sessionOf(workspace);
  await session.output(`await tab.goto("${server.reply({ body })}")`);
  const watch = await startWatch(workspace);
  const view = await openView(browser, watch.url);
  t.after(() => view.close());
  await view.takeOver();
  return { session, watch, view };
}

test("a password that is pasted into another site's frame is struck, and seals that site alone", async (t) => {
  const frame = `<iframe src="${server.cross.url("/in")}" style="position: fixed; inset: 0; width: 100%; height: 100%">`;
  const { session, view } = await takenOver(t, frame);
  await view.clickInTab(700, 330);
  await view.keyboard.insertText("pasted phrase");
  await view.press("Hand back");
  await view.getByText(`You typed a secret on ${server.cross.origin},`).waitFor();
  assert.equal(await session.output(`await page.frameLocator("iframe").locator("[name=pw]").inputValue()`), "***");
  await session.refusal("await page.frames()[1].evaluate(() => 1)");
  assert.equal(await session.output("await page.evaluate(() => 1)"), "1");
});

test("a person scrolls, and is taken to a pop-up and back", async (t) => {
  const popup = server.reply({ body: `<title>Pop-up</title><body style="background: red" onkeyup="window.close()">` });
  const body = `<body style="height: 300vh; background: blue" onscroll="document.title = 'Scrolled'">
    <script>onclick = () => open("${popup}")</script>`;
  const { view } = await takenOver(t, body);
  await view.getByRole("img", { name: "The tab, live" }).hover();
  await view.mouse.wheel(0, 300);
  await view.getByRole("tab", { name: "Scrolled" }).waitFor();
  await view.clickInTab(100, 100);
  await view.showsColour(0);
  await view.keyboard.press("x");
  await view.showsColour(2);
});

test("after a take-over the view leaves a pop-up for the script's tab", async (t) => {
  const popup = server.reply({ body: `<body style="background: red">` });
  const { view } = await takenOver(
    t,
    `<body style="background: blue"><script>onclick = () => open("${popup}")</script>`,
  );
  await view.clickInTab(100, 100);
  await view.showsColour(0);
  await view.press("Hand back");
  await view.showsColour(2);
});

test("a view that opens while a navigation commits gets its pictures", async (t) => {
  const workspace = await createWorkspace(t);
  // The isolated browser keeps its frame from one page to the next, and so goes on drawing.
  const session = await sessionOf(workspace, (await startWithPort(workspace)).args);
  const [next, held] = [server.reply({ body: `<body style="background: red">` }), server.reply({ hold: "commit" })];
  // The old page keeps its process from taking the new one.
  const leave = `location = "${next}"; const request = new XMLHttpRequest(); request.open("GET", "${held}", false); request.send()`;
  await session.output(
    `await tab.goto("${server.empty}"); await page.evaluate(() => void setTimeout(() => { ${leave} }))`,
  );
  await Promise.all([next, held].map(server.whenRequested));
  const view = await openView(browser, (await startWatch(workspace)).url);
  t.after(() => view.close());
  await view.getByText("Waiting for the tab to draw").waitFor();
  server.releaseNow("commit");
  await view.showsColour(0);
});

test("a page that hangs does not keep a person from handing back", async (t) => {
  const { view } = await takenOver(t, `<body style="height: 100vh" onmousedown="for (;;);">`);
  await view.clickInTab(100, 100);
  await view.keyboard.type("many keys");
  await view.press("Hand back");
  await view.status("Idle");
});

test("a take-over lasts through a reload, and Done ends it from any view", async (t) => {
  const { session, watch, view } = await takenOver(t, SIGN_IN);
  await view.press("Hand back");
  const second = await openView(browser, watch.url);
  t.after(() => second.close());
  for (const answering of [view, second]) {
    const running = session.output(`await tab.requestManualHandoff("Sign in"); await page.title()`);
    await view.status("Waiting for you");
    await view.takeOver();
    await view.reload();
    await view.status("You have control");
    await answering.press("Done");
    assert.equal(await running, "Sign in");
    await view.status("Idle");
  }
});

test("a pause lasts while the person looks at the list", async (t) => {
  const { session, view } = await takenOver(t, SIGN_IN);
  await view.press("Pause");
  await view.press("Hand back");
  await view.status("Paused");
  const held = session.output("await page.title()");
  await view.timeline.getByText("Held until").waitFor();
  await view.getByRole("link", { name: "all sessions" }).click();
  // Longer than a view that has closed is waited for.
  assert.equal(await Promise.race([held, sleep(7000)]), undefined);
  await view.getByRole("link", { name: "Paused" }).click();
  await view.press("Resume");
  assert.equal(await held, "Sign in");
});

test("one view has control at a time, and each says so when the session is killed", async (t) => {
  const { session, watch, view } = await takenOver(t, SIGN_IN);
  const second = await openView(browser, watch.url);
  await second.status("Another view has control");
  await second.showsColour(2);
  await second.takeOver();
  await view.status("Another view has control");
  await second.close();
  await view.status("Paused");
  process.kill(session.pid, "SIGKILL");
  await view.status("Ended");
});

test("an idle session wakes while a view is open, and not once it has closed", async (t) => {
  const { session, view } = await takenOver(t, SIGN_IN);
  const timeRun = () => readFile(`/proc/${session.pid}/schedstat`, "utf8");
  const isQuiet = async () => (await timeRun()) === (await sleep(2000).then(timeRun));
  await view.press("Hand back");
  await view.status("Idle");
  assert.equal(await isQuiet(), false);
  await view.close();
  assert.ok((await isQuiet()) || (await isQuiet()) || (await isQuiet()));
});

test("at a terminal it opens a browser, with an address that works once", async (t) => {
  const workspace = await createWorkspace(t);
  await workspace.write({
    "bin/xdg-open": `#!${process.execPath}\nfetch("${server.url("/opened")}?" + process.argv[2])\n`,
  });
  const opener = path.join(workspace.cwd, "bin/xdg-open");
  await chmod(opener, 0o755);
  const env = {
    SHELL: "/bin/sh",
    DISPLAY: "unused",
    BINARY: binary,
    PATH: `${path.dirname(opener)}:${process.env.PATH}`,
  };
  const terminal = workspace.spawn(["-qefc", `exec "$BINARY" watch`, "/dev/null"], { command: "script", env });
  await Promise.all([outputMatching(terminal.stdout, /Ctrl-C/), server.whenRequested("/opened")]);
  const address = server.requests.find((request) => request.path === "/opened").url.split("?")[1];
  const first = await fetch(address);
  assert.ok(first.ok && first.url !== address);
  assert.equal((await fetch(address)).status, 403);
});
