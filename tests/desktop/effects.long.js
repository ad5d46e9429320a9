// An action that succeeds has had its effect, and one that has not says so.

import assert from "node:assert/strict";
import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { after } from "node:test";
import { workspaceWith } from "../policy/support.js";
import { readSkill } from "../record/person.js";
import { PRELUDE, desktopSession, desktopWorkspace, openWindow, test } from "./support.js";

const place = await desktopWorkspace({ after });
const { workspace, desktop } = place;
const session = await desktopSession(place);
const CONFIRM = 'await app.click({ role: "button", name: "OK" })';
const printed = async (child) => (await child.ended).stdout.trimEnd();

test("a list of any length shows the rows in view, gives the rest, and is scrolled to an item", async (t) => {
  const rows = Array.from({ length: 3000 }, (_, number) => ["FALSE", `Row ${number}`]).flat();
  const list = await session.open(
    t,
    "zenity",
    "--list",
    "--checklist",
    "--height=300",
    "--column=Use",
    "--column=Name",
    ...rows,
  );
  await session.steps(`
    var [, list] = await shown(app, /(\\d+) table.*only \\d+ of 3000 rows shown/);
    expect(await app.getTable(Number(list), { range: "B2999:B3000" })).toEqual([{ Name: "Row 2998" }, { Name: "Row 2999" }]);
    await app.setValue({ role: "checkbox", nth: 1 }, true);
    await app.performSecondaryAction({ role: "cell", name: "Row 150" }, "scroll to visible");
    await app.click(Number((await shown(app, /(\\d+) checkbox.*\\s+\\d+ cell Row 150\\b/))[1]))`);
  for (const [range, message] of [
    ["A0", /expected cells such as/],
    ["A1:C1", /goes past the table's 3000 rows/],
  ]) {
    await session.fails(`app.getTable(Number(list), { range: "${range}" })`, { message });
  }
  await session.fails("app.getTable({ name: 'OK' })", { code: "wrong-element" });
  await session.output(CONFIRM);
  assert.equal(await printed(list), "Row 1|Row 150");
});

test("a combo box names its options, and one that is editable takes any text", async (t) => {
  const form = await session.open(t, "zenity", "--forms", "--add-combo=Size", "--combo-values=S|M");
  await session.output("await indexOf(app, 'combobox')");
  await session.fails("app.setValue({ name: 'Size' }, 'XL')", {
    message: /no option "XL".*"S", "M"/,
    outcome: "not-sent",
  });
  await form.end();
  const entry = await session.open(t, "zenity", "--entry", "--entry-text=One", "Two", "Four");
  await session.output("await app.setValue({ role: 'combobox' }, 'Three'); await app.typeText('!\\n')");
  assert.equal(await printed(entry), "Three!");
});

test("a value that does not stay is an error, and a window that opens is told of", async (t) => {
  await session.open(t, "zenity", "--scale", "--value=100");
  await session.fails("app.performSecondaryAction({ role: 'slider' }, 'increment')", {
    code: "no-effect",
    message: /stayed at 100/,
  });
  await session.open(t, "featherpad", "--standalone");
  const { notices } = await session.js("await app.pressKey('ctrl+o'); await app.click({ name: 'Cancel' })");
  assert.match(notices, /"featherpad" opened the window "Open/);
  await session.output("await app.pressKey('ctrl+j')");
  await session.fails("app.setValue({ role: 'spinbutton' }, 99)", {
    message: /takes a number from/,
    outcome: "not-sent",
  });
});

test("Tk gets every character that the keyboard lacks, however many", async (t) => {
  const window = `import tkinter
field = tkinter.Entry()
field.pack(), field.focus(), field.bind("<Return>", lambda _: (print(field.get()), field.quit()))
field.mainloop()`;
  const child = desktop.open("/usr/bin/python3", "-c", window);
  t.after(() => child.end());
  const text = `${"Привет 東京 ".repeat(5)}абвгдежзиклмнопрстуфхцчшщыэюя`;
  await session.steps(`
    var app; do app = (await cua.listWindows({ emit: false })).find(({ title }) => title === "tk"); while (!app);
    await (await cua.getApp({ windowId: app.id })).typeText("${text}\\n")`);
  assert.equal(await printed(child), text);
});

test("a recording names a dialog's button without counting those behind the dialog", async (t) => {
  await openWindow(t, desktop, "geany", "--new-instance");
  const ran = await workspace.run([
    "eval",
    "--session",
    "saving",
    "--allow-app",
    "geany",
    `${PRELUDE}
    const app = await cua.getApp("geany");
    await app.typeText("Words");
    await app.pressKey("ctrl+s");
    await app.setValue({ role: "textbox", name: "Name:" }, nodeRepl.cwd + "/words.txt");
    await app.click(Number((await shown(app, /dialog Save[^]*\\t(\\d+) button Save$/m))[1]))`,
  ]);
  assert.equal(ran.status, 0, ran.stderr);
  assert.match(await readFile(`${workspace.cwd}/words.txt`, "utf8"), /^Words/);
  await workspace.run(["record", "save", "--session", "saving"]);
  assert.match((await readSkill(workspace, "save")).script, /click\(\{ role: "button", name: "Save" \}\)/);
});

test("a launcher and its program are one application, which a denial of either denies", async (t) => {
  const [beside, apart] = ["beside", "apart"].map((name) => `${desktop.folder}/${name}`);
  await copyFile("/usr/bin/zenity", `${beside}.bin`);
  await mkdir(`${desktop.folder}/applications`);
  for (const [launcher, program] of [
    [beside, `${beside}.bin`],
    [apart, "zenity"],
  ]) {
    await writeFile(launcher, `#!/bin/sh\n${program} --info\n`, { mode: 0o755 });
    const entry = `[Desktop Entry]\nName=${launcher}\nExec=${launcher}\n`;
    await writeFile(`${desktop.folder}/applications/${launcher.split("/").pop()}.desktop`, entry);
  }
  const own = await desktopSession(place, ["--allow-app", beside, "--allow-app", apart]);
  const launch = (app) =>
    `await cua.computer.launch_app({ app: "${app}" }); var app = await cua.getApp("${app}"); app.id`;
  assert.equal(await own.output(launch(apart)), "zenity");
  await own.output(CONFIRM);
  await openWindow(t, desktop, "zenity", "--info");
  await own.fails("cua.getApp('zenity')", { code: "approval-needed" });

  assert.equal(await own.output(launch(beside)), beside);
  const byProgram = await desktopSession(place, ["--allow-app", `${beside}.bin`]);
  assert.equal(await byProgram.output(`(await cua.getApp("${beside}.bin")).id`), beside);
  const config = `[computer_use.apps]\n"${beside}.bin" = "deny"`;
  const strict = await workspaceWith(t, { config });
  Object.assign(strict.env, desktop.env);
  const denied = await desktopSession({ workspace: strict, desktop }, ["--allow-app", beside]);
  await denied.fails(`cua.getApp("${beside}")`, { code: "app-denied" });
  await own.output(CONFIRM);
});
