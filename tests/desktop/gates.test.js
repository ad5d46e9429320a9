// The system, the application's approval and file rights: each refuses by itself, and says that it did.

import assert from "node:assert/strict";
import { access, readFile } from "node:fs/promises";
import { after } from "node:test";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { workspaceWith } from "../policy/support.js";
import { desktopSession, desktopWorkspace, openWindow, test } from "./support.js";

const place = await desktopWorkspace({ after });
const { workspace, desktop } = place;
const ALLOW = ["--allow-app", "zenity"];
const rules = (fallback, apps = {}) =>
  `[computer_use]\n${fallback ? `default_app_access = "${fallback}"` : ""}\n[computer_use.apps]\n` +
  Object.entries(apps)
    .map(([app, answer]) => `${app} = "${answer}"\n`)
    .join("");

/** A session with policy files of its own, on the shared desktop. */
async function sessionWith(context, files, args, options) {
  const own = await workspaceWith(context, files);
  Object.assign(own.env, desktop.env);
  return Object.assign(await desktopSession({ workspace: own, desktop }, args, options), { workspace: own });
}

test("an application's approval", async (t) => {
  await openWindow(t, desktop, "zenity", "--info", "--title=Private words");
  await openWindow(t, desktop, "xterm");
  const GET = "cua.getApp('zenity')";

  for (const [name, files, args, code, message] of [
    ["is off by default", {}, [], "desktop-off", /off until the user turns it on/],
    ["cannot be turned on by a project", { project: rules("allow") }, [], "desktop-off", /off until/],
    ["is not that of another", {}, ["--allow-app", "mousepad"], "approval-needed", /--allow-app zenity would allow/],
    ["can be given by a path", {}, ["--allow-app", "/usr/bin/zenity"], "none"],
    ["can stand in the user's file", { config: rules("deny", { zenity: "allow" }) }, [], "none"],
    ["lifts the user's default", { config: rules("deny") }, ALLOW, "none"],
    ["lifts no named denial", { config: rules("ask", { zenity: "deny" }) }, ALLOW, "app-denied", /config\.toml:4/],
    ["is narrowed by a project", { project: rules("deny") }, ALLOW, "app-denied", /tabshell\.toml:2/],
    ["yields to the administrator's denial", { requirements: rules("deny") }, ALLOW, "app-denied", /requirements/],
    ["yields to the administrator's ask", { requirements: rules("ask") }, ALLOW, "approval-needed", /cannot lift/],
    ["can be switched off", { requirements: "features.computer_use = false" }, ALLOW, "switched-off", /computer_use/],
    ["outlasts the browser's switch", { requirements: "features.browser_use = false" }, ALLOW, "none"],
    [
      "does not stand where the administrator forbids that",
      { requirements: "computer_use.allow_persistent_approval = false", config: rules("allow") },
      [],
      "approval-needed",
      /see and control the application "zenity"/,
    ],
  ]) {
    await t.test(name, async (t) => {
      const session = await sessionWith(t, files, args);
      await session.fails(GET, message ? { layer: "policy", code, message } : { code });
    });
  }

  await t.test("is refused in words that name no browser and no page", async (t) => {
    const { stderr } = await workspace.run([
      "eval",
      "--allow-app",
      "a",
      "await cua.computer.launch_app({ app: 'mousepad' })",
    ]);
    t.after(() => workspace.run(["sessions", "close", "--all"]));
    assert.match(stderr, /approval to see and control the application "mousepad".*outcome: not-sent/s);
    assert.doesNotMatch(stderr, /browser|page/i);
  });

  await t.test("is needed for a window's title", async (t) => {
    const session = await sessionWith(t, {}, ["--allow-app", "xterm"]);
    const { apps } = JSON.parse(await session.output("void (await cua.getState())"));
    const titled = apps.filter((app) => app.isRunning).map(({ id, windows }) => [id, "title" in windows[0]]);
    assert.deepEqual(titled, [
      ["xterm", true],
      ["zenity", false],
    ]);
    const byWindow = `cua.getApp({ windowId: ${apps[1].windows[0].id} })`;
    await session.fails(byWindow, { code: "approval-needed", message: /^(?!.*Private)/s });
  });

  await t.test("must name a terminal", async (t) => {
    const session = await sessionWith(t, {}, ["--allow-app", "*"]);
    await session.fails("cua.getApp('xterm')", {
      code: "app-denied",
      message: /a terminal/,
      hint: /--allow-app xterm/,
    });
    await session.fails("cua.computer.launch_app({ app: 'xterm' })", { code: "app-denied" });
  });

  await t.test("is asked of a person, and holds only until it is revoked", async (t) => {
    const session = await sessionWith(t, { config: rules("ask") }, [], { capabilities: { elicitation: { form: {} } } });
    const [questions, answers] = [[], [undefined, "once", "always", undefined]];
    session.client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      questions.push(params.message);
      const scope = answers.shift();
      return scope ? { action: "accept", content: { scope } } : { action: "decline" };
    });
    await session.fails(GET, { code: "declined" });
    await session.output(`const app = await ${GET}; await stateOf(app)`);
    for (let cell = 0; cell < 2; cell++) await session.output("await stateOf(app)");
    assert.deepEqual(questions, Array(3).fill('tabshell: Let the script see and control the application "zenity"?'));
    assert.equal((await session.workspace.run(["approvals", "list"])).stdout, "desktop\tzenity\n");
    assert.equal((await session.workspace.run(["approvals", "revoke", "--app", "zenity"])).status, 0);
    await session.fails("app.pressKey('Return')", { code: "declined", outcome: "not-sent" });
  });

  await t.test("does not widen file rights", async (t) => {
    const session = await sessionWith(t, {}, ["--allow-app", "*"]);
    await session.output(`const app = await ${GET}; await app.getScreenshot({ path: "inside.png", emit: false })`);
    assert.equal((await readFile(`${session.workspace.cwd}/inside.png`)).toString("latin1", 1, 4), "PNG");
    const refusal = { layer: "policy", code: "file-denied" };
    await session.fails("app.getScreenshot({ path: '../outside.png' })", refusal);
    await assert.rejects(access(`${session.workspace.root}/outside.png`));
    await session.workspace.write({ "../outside.txt": "" });
    await session.fails("cua.computer.launch_app({ app: 'mousepad', files: ['../outside.txt'] })", refusal);
  });
});

test("the system's refusal is told from the policy's, by a call and by doctor", async () => {
  const absent = { TABSHELL_CHROME: `${workspace.root}/absent` };
  for (const [env, code] of [
    [{ DISPLAY: "" }, "no-display"],
    [{ WAYLAND_DISPLAY: "wayland-of-the-test" }, "no-display"],
    [{ DBUS_SESSION_BUS_ADDRESS: `unix:path=${workspace.root}/absent` }, "no-accessibility-bus"],
  ]) {
    const { stdout } = await workspace.run(["doctor", "--json", ...ALLOW], { env: { ...absent, ...env } });
    const { error } = JSON.parse(stdout).checks.find(({ name }) => name === "desktop");
    assert.deepEqual([error.layer, error.code], ["desktop", code]);
  }
  assert.match((await workspace.run(["doctor", ...ALLOW], { env: absent })).stdout, /^ok +desktop +reached/m);
  assert.match((await workspace.run(["doctor"], { env: absent })).stdout, /^note desktop .*is off/m);
});
