// Whole tasks: from the browser to an editor, and from a session to a skill.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after } from "node:test";
import { serverFor } from "../policy/support.js";
import { readSkill } from "../record/person.js";
import { skill } from "../skills/support.js";
import { PRELUDE, desktopSession, desktopWorkspace, openWindow, test } from "./support.js";

const place = await desktopWorkspace({ after });
const { workspace, desktop } = place;

test("a download is opened in an editor, changed, and saved through its dialog", async (t) => {
  const server = await serverFor(t);
  const session = await desktopSession(place, ["--allow-app", "mousepad"]);
  const link = `<a href="${server.download("order.txt", "Tea: pending\nCake: pending\n")}">Order</a>`;
  await session.steps(`
    const page = (await browser.tabs.new()).playwright;
    await page.goto("${server.html(link)}");
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link").click()]);
    await cua.computer.launch_app({ app: "mousepad", files: [await download.path()] });
    const app = await cua.getApp("Mousepad");
    await app.selectText(await indexOf(app, "textbox.*Tea"), "pending", { prefix: "Cake: " });
    await app.typeText("paid");
    await app.click({ role: "menuitem", name: "File" });
    await app.click({ role: "menuitem", name: "Save As..." });`);
  await session.steps(`
    await app.setValue(await indexOf(app, "textbox Name:"), nodeRepl.cwd + "/paid.txt");
    await app.click({ role: "button", name: "Save" });
    await shown(app, /Title: "[^*]*paid.txt/);
    await app.pressKey("ctrl+q");`);
  assert.equal(await readFile(`${workspace.cwd}/paid.txt`, "utf8"), "Tea: pending\nCake: paid\n");
});

test("a skill uses the applications that it declares, once they are approved, and no others", async (t) => {
  await openWindow(t, desktop, "zenity", "--info");
  const body = "return (await cua.getApp('zenity')).id";
  await workspace.write({ ...skill("with", { apps: ["zenity"] }, body), ...skill("without", {}, body) });
  const run = async (...args) => Object.values(await workspace.run(["run", ...args])).join(" ");
  assert.match(await run("with"), /^1 .*desktop control is off/s);
  assert.match(await run("with", "--allow-app", "mousepad"), /^1 .*needs a person's approval/s);
  assert.match(await run("with", "--allow-app", "zenity"), /^0 zenity/);
  assert.match(await run("without", "--allow-app", "zenity"), /^1 .*denied by metadata.apps/s);
  assert.match(Object.values(await workspace.run(["skills", "approve", "with"])).join(), /applications.*zenity/);
  assert.match(await run("with", "--allow-app", "mousepad"), /^0 zenity/);
});

test("a journal with desktop steps becomes a skill, which runs on a new run of the application", async (t) => {
  const FORM = ["zenity", "--forms", "--add-entry=City", "--add-password=Word"];
  const first = await openWindow(t, desktop, ...FORM);
  const ran = await workspace.run([
    "eval",
    "--session",
    "work",
    "--allow-app",
    "zenity",
    `${PRELUDE}
    const app = await cua.getApp("zenity");
    await app.setValue(await indexOf(app, "textbox City"), "Bergen");
    await app.click(await indexOf(app, "textbox Word"));
    await app.typeText("walnut-word");
    await app.click(await indexOf(app, "button OK"));`,
  ]);
  assert.equal(ran.status, 0, ran.stderr);
  assert.equal((await first.ended).stdout, "Bergen|walnut-word\n");

  const { commands, omissions } = JSON.parse(
    (await workspace.run(["record", "fill", "--session", "work", "--json"])).stdout,
  );
  assert.deepEqual(omissions, []);
  const { script, manifest } = await readSkill(workspace, "fill");
  assert.doesNotMatch(script + manifest, /walnut/);
  assert.match(manifest, /apps:\n +- "zenity"/);

  const [store, replay] = commands.map((command) => command.split(" ").slice(1));
  await workspace.run(store, { input: "hazel-nut" });
  const second = await openWindow(t, desktop, ...FORM);
  const replayed = await workspace.run([...replay.slice(0, replay.indexOf("--city")), "--city", "Oslo"]);
  assert.equal(replayed.status, 0, replayed.stderr + script);
  assert.equal((await second.ended).stdout, "Oslo|hazel-nut\n");
});
