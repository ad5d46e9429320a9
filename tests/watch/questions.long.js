// One view is somebody to ask for every session, whatever it shows, and never says what it does not know.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { attendedSession, origin, REJECTED, serverFor, sessionOf, workspaceWith } from "../policy/support.js";
import { skill } from "../skills/support.js";
import { forwardPort, launchPersonsBrowser, openView, SIGN_IN, startWatch } from "./support.js";

const [server, browser] = await Promise.all([
  serverFor({ after }, { "/in": SIGN_IN }),
  launchPersonsBrowser({ after }),
]);
const config = origin("http://localhost:*", { access: "ask" });
const ASKING = `console.log("status " + (await fetch("${server.cross.empty}")).status)`;

async function viewOf(t, url) {
  const view = await openView(browser, url);
  t.after(() => view.close());
  return view;
}

test("each new session is asked at once, and takes the place of one that has ended", async (t) => {
  const workspace = await workspaceWith(t, { config });
  await workspace.write({ "first.js": ASKING, "second.js": `console.log("the" + " second"); ${ASKING}` });
  const view = await viewOf(t, (await startWatch(workspace)).url);
  await view.getByText("No session is running").waitFor();
  const [first] = await Promise.all([workspace.run(["run", "first.js"]), view.press("Allow once")]);
  assert.equal(first.stdout, "status 200\n");
  await view.status("Ended");
  await view.timeline.getByText("status 200", { exact: true }).waitFor();

  await view.reload();
  await view.getByText("status 200", { exact: true }).waitFor();
  const second = workspace.run(["run", "second.js"]);
  await view.timeline.getByText("the second", { exact: true }).waitFor();
  await view.press("Deny");
  assert.match((await second).stderr, /declined/);

  const third = workspace.run(["run", "first.js"]);
  await view.status("Waiting for you");
  assert.deepEqual(view.problems, []);
  await view.close();
  assert.match((await third).stderr, REJECTED);
  assert.match((await third).stderr, /keep `tabshell watch` open/);
});

test("the questions of other sessions show over the one that is watched, beside their own host's form", async (t) => {
  const workspace = await workspaceWith(t, { config });
  const watched = await sessionOf(workspace);
  await watched.output(`await browser.nameSession("Watched")`);
  const view = await viewOf(t, (await startWatch(workspace)).url);
  await view.status("Idle");
  const other = await attendedSession(workspace);
  await other.output(`await browser.nameSession("Other"); await tab.goto("${server.url("/in")}")`);

  other.answers.push((signal) => once(signal, "abort").then(() => "no"));
  const asked = [other.output(ASKING), workspace.run(["eval", "--session", "errand", ASKING])];
  const question = (name) => view.getByRole("region", { name: `Question from ${name}` });
  await Promise.all([question("Other").waitFor(), question("errand").waitFor()]);
  assert.equal(await view.title(), "● Waiting for you · Watched · tabshell");
  await question("errand").getByRole("button", { name: "Deny" }).click();
  await question("Other").getByRole("button", { name: "Allow once" }).click();
  assert.match(await asked[0], /status 200/);
  assert.match((await asked[1]).stderr, /declined/);

  // The host's answer ends the view's take-over too.
  other.client.setRequestHandler(ElicitRequestSchema, async () => {
    await view.status("You have control");
    return { action: "accept", content: { step: "done" } };
  });
  const handedOff = other.output(`await tab.requestManualHandoff("Sign in"); await page.title()`);
  await question("Other").getByRole("link").click();
  await view.getByRole("tab", { name: "Sign in" }).waitFor();
  await view.press("Take over");
  assert.equal(await handedOff, "Sign in");
  await view.status("Idle");
});

test("a skill is approved in the view, before its session has begun", async (t) => {
  const workspace = await workspaceWith(t);
  await workspace.write(skill("greet", {}, `return "hello"`));
  const view = await viewOf(t, (await startWatch(workspace)).url);
  await view.getByText("No session is running").waitFor();
  const run = () => workspace.run(["run", "skills/greet", "--profile", "profile"]);
  const [stopped] = await Promise.all([run(), view.status("Waiting for you").then(() => view.press("Stop"))]);
  assert.match(stopped.stderr, /declined to run the skill greet/);
  await view.status("Ended");
  const approved = run();
  await view.getByRole("alert").getByText("the skill greet").waitFor();
  await view.press("Allow once");
  assert.equal((await approved).stdout, "hello\n");
});

test("a skill that a cell calls is shown while it runs, and its caller afterwards", async (t) => {
  const workspace = await workspaceWith(t);
  const body = `const tab = await browser.tabs.new();
    await tab.goto("${server.url("/in")}");
    await fetch("${server.reply({ hold: "skill" })}");`;
  await workspace.write(skill("sign-in", { sites: [server.origin], inputs: { user: { type: "string" } } }, body));
  const session = await workspace.mcp();
  const view = await viewOf(t, (await startWatch(workspace)).url);
  await view.status("Idle");
  const running = session.output(`await skills.run("skills/sign-in", { user: "ann" })`, { title: "The caller" });
  await view.getByRole("button", { name: "Skill sign-in user=ann", pressed: true }).waitFor();
  await view.showsColour(2);
  await view.timeline.getByText(server.url("/in"), { exact: true }).waitFor();
  await view.press("mcp");
  await view.getByRole("list", { name: "Waiting calls" }).getByText("skills.run").waitFor();
  server.releaseNow("skill");
  await running;
  await view.status("Idle");
  await view.timeline.getByText("The script called the skill sign-in").waitFor();
});

test("through a tunnel that drops, a session is never said to have ended", async (t) => {
  const workspace = await workspaceWith(t, { config });
  const session = await sessionOf(workspace);
  await session.output(`await tab.goto("${server.url("/in")}")`);
  const watch = await startWatch(workspace);
  const tunnel = await forwardPort(t, watch);
  const view = await viewOf(t, tunnel.url);
  await view.showsColour(2);
  tunnel.drop();
  await view.status("Disconnected");
  tunnel.restore();
  await view.status("Idle");
  await view.showsColour(2);
  assert.match((await Promise.all([session.output(ASKING), view.press("Allow once")]))[0], /status 200/);

  await watch.close();
  await view.status("Disconnected");
  await view.getByRole("alert").getByText("may still be running").waitFor();
  assert.equal(await view.getByRole("button", { name: "Stop" }).count(), 0);
});
