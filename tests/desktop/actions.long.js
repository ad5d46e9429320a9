// Reading and driving GTK and Qt applications. What they print or save is the proof.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { after } from "node:test";
import { checkEditing } from "./editing.js";
import { desktopSession, desktopWorkspace, openWindow, test } from "./support.js";

const place = await desktopWorkspace({ after });
const { desktop } = place;
const session = await desktopSession(place);
const CONFIRM = 'await app.click({ role: "button", name: "OK" })';
const printed = async (child) => (await child.ended).stdout.trimEnd();

test("a form reads in order, with labels for names, lasting indices and then only its changes", async (t) => {
  const fields = ["--add-entry=Name", "--add-entry=City", "--add-combo=Size", "--combo-values=S|M|L"];
  const form = await session.open(t, "zenity", "--forms", "--title=Order", ...fields);
  const first = await session.output("void (await app.getAXState())");
  assert.match(first, /^App: "zenity", Window: \d+, Title: "Order"\./);
  const controls = ["textbox Name", "textbox City", "combobox Size", "button Cancel", "button OK"];
  assert.deepEqual(first.match(/(textbox|combobox|button) \w+/g), controls);

  const [city, size] = ["textbox City", "combobox"].map((words) => new RegExp(`(\\d+) ${words}`).exec(first)[1]);
  const changes = await session.output(`await app.setValue(${city}, "Tromsø\\u202e"); void (await app.getAXState())`);
  assert.match(changes, new RegExp(`~ ${city} textbox City, Value: Tromsø`));
  assert.doesNotMatch(changes, /button|\u202e/);
  assert.match(await session.output("void (await app.getAXState())"), /\(no changes\)/);

  await session.steps(`
    await app.setValue(${city}, "Tromsø");
    await app.setValue(${size}, "L");
    await app.click({ name: "Name" });
    await app.typeText("Zoë ✓ 日本 😀!");
    ${CONFIRM}`);
  assert.equal(await printed(form), "Zoë ✓ 日本 😀!|Tromsø|L");
});

test("a long text keeps to the budget, and can be searched and read on", async (t) => {
  const lines = Array.from({ length: 600 }, (_, number) => `Line ${number} of the report.`);
  await writeFile(`${desktop.folder}/long.txt`, lines.join("\n"));
  await session.open(t, "zenity", "--text-info", "--filename=long.txt");
  const read = (options) => session.output(`await app.getAXState({ emit: false, disableDiffing: true, ${options} })`);
  await session.output("await shown(app, /Line 0 of/)");
  const start = await read("budget: 2000");
  assert.ok(start.length <= 2000 && !start.includes("Line 599"), start);
  assert.match(start, /button OK/);
  assert.match(await read(/app\.getAXState\(\{ (from: "[^"]+")/.exec(start)[1]), /Line 300 of/);
  assert.match(await read("find: 'Line 599'"), /Line 599 of/);
  await session.fails("app.setValue({ role: 'textbox' }, 'a')", { message: /is read-only/, outcome: "not-sent" });
});

test("a slider is set, stepped and dragged", async (t) => {
  const scale = await session.open(t, "zenity", "--scale", "--value=10");
  const valueAfter = async (code) =>
    Number(await session.output(`${code}; (await shown(app, /slider.*Value: (\\d+)/))[1]`));
  assert.equal(await valueAfter("const slider = { role: 'slider' }; await app.setValue(slider, 49)"), 49);
  assert.equal(await valueAfter("await app.performSecondaryAction(slider, 'increment')"), 50);
  await session.fails("app.setValue(slider, 101)", { message: /from 0 to 100/, outcome: "not-sent" });
  await session.output(`await app.drag(slider, { name: "OK" }); ${CONFIRM}`);
  assert.ok(Number(await printed(scale)) > 55);
});

test("a list is scrolled, and its rows are chosen with a key held or by a double click", async (t) => {
  const rows = Array.from({ length: 30 }, (_, number) => `Row ${number}`);
  const several = await session.open(t, "zenity", "--list", "--multiple", "--height=300", "--column=Rows", ...rows);
  await session.steps(`
    const top = await indexOf(app, "cell Row 1\\\\b");
    await app.click(top);
    await app.scroll({ role: "table" }, "down", { pixels: 3000 });
    await app.click({ name: "Row 29" }, { key: "ctrl" })`);
  await session.fails("app.click(top)", { code: "stale-index", outcome: "not-sent" });
  await session.output(CONFIRM);
  assert.equal(await printed(several), "Row 1|Row 29");

  const one = await session.open(t, "zenity", "--list", "--column=Rows", "First", "Second");
  await session.output("await app.click({ name: 'Second' }, { clickCount: 2 })");
  assert.equal(await printed(one), "Second");
});

test("a point counts in the screenshot's pixels, and a held key does not repeat", async (t) => {
  const dialog = await session.open(t, "zenity", "--entry");
  const { width, height } = await session.picture();
  assert.match(await desktop.run("xdotool", "getwindowgeometry", dialog.window), new RegExp(` ${width}x${height}$`));
  await session.output(
    `await app.pressKey("a", { durationMs: 900 }); await app.click([${width - 30}, ${height - 20}])`,
  );
  assert.equal(await printed(dialog), "a");
});

test("a wrong call says what is wrong, and sends nothing", async (t) => {
  await writeFile(`${desktop.folder}/terms.txt`, "Terms");
  const dialog = await session.open(t, "zenity", "--text-info", "--filename=terms.txt", "--checkbox=Agree");
  await session.output("await indexOf(app, 'button OK')");
  for (const [call, code, message] of [
    ["click(9999)", "stale-index", /index 9999/],
    ["click({ role: 'button' })", "ambiguous", /2 elements match/],
    ["setValue({ name: 'Cancel' }, 'a')", "wrong-element", /has no value/],
    ["setValue({ name: 'Agree' }, 'yes')", /./, /"true" or "false"/],
    ["selectText({ role: 'textbox' }, 'Absent')", "missing", /does not hold "Absent"/],
    ["performSecondaryAction({ name: 'Cancel' }, 'fly')", /./, /expected press/],
    ["pressKey('ctrl+Nonsense')", /./, /Nonsense/],
    ["typeText('a\\0')", /./, /control character/],
    ["scroll([5, 5], 'down', 1e9)", /./, /one scroll goes/],
  ]) {
    await session.fails(`app.${call}`, { code, message, outcome: "not-sent" });
  }
  await session.fails("app.click('OK')", { message: /expected an index/ });
  await session.waitsInVain("app.click({ name: 'Absent' }, { timeout })", { code: "missing", outcome: "not-sent" });
  await session.waitsInVain("app.click({ name: 'OK' }, { timeout })", { message: /the button "OK" is disabled/ });
  await session.waitsInVain("cua.getApp('absent', { timeout })", { layer: "desktop", code: "app-not-found" });
  await session.output(`for (const _ of [1, 2]) await app.setValue({ name: "Agree" }, true); ${CONFIRM}`);
  assert.equal((await dialog.ended).status, 0);
});

test("a window's id picks one of two runs", async (t) => {
  const back = await openWindow(t, desktop, "zenity", "--entry", "--title=Back");
  const front = await session.open(t, "zenity", "--entry", "--title=Front");
  await session.steps(`
    const { id } = (await cua.listWindows()).find(({ title }) => title === "Back");
    await (await cua.getApp({ windowId: id })).typeText("back\\n");
    await app.performSecondaryAction({ role: "dialog" }, "close")`);
  assert.deepEqual([await printed(back), await front.ended], ["back", { status: 1, stdout: "" }]);
});

test("text is edited and saved in Qt", (t) => checkEditing(t, desktop, session, "featherpad", "--standalone"));
