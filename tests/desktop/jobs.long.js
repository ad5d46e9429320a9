// Does the jobs of jobs.js, each on a desktop of its own and with only its application approved. No step waits for the
// one before it: an action that has returned has had its effect.

import { mkdir, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { Folder, JOBS } from "./jobs.js";
import { desktopSession, desktopWorkspace, test } from "./support.js";

/** The tip of the day comes at a time of its own choosing. */
const NO_TIPS = `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
  <item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>`;

/** Each is an application, the files to open in it, and the steps. */
const SOLUTIONS = {
  stock: [
    "soffice",
    ["stock.ods"],
    `var sheet = (await shown(app, /(\\d+) table .*only A1:.*getTable[^]*row 2, Value: A: P-1 \\| B: 37/))[1];
    var rows = await app.getTable(Number(sheet));
    expect(rows).toHaveLength(501);
    await app.setValue(await indexOf(app, "textbox, Value: A1"), "D1");
    await app.pressKey("Return");
    expect(await app.typeText(rows.find(({ A }) => A === "P-417").B + "\\n")).toMatch(/^Typed into the table/);
    await app.paste("=SUM(B2:B501)");
    await app.click({ role: "cell", name: "D2" });
    expect(await stateOf(app)).toContain("Input line, Value: =SUM(B2:B501)");
    await app.click({ role: "cell", name: "A418" });
    await shown(app, /Input line, Value: P-417/);
    await app.click({ role: "button", name: "Save" })`,
  ],
  orders: [
    "soffice",
    ["orders.csv"],
    `await app.setValue({ role: "combobox", name: "Character set:" }, "Unicode (UTF-8)");
    await app.click({ name: "OK" });
    await shown(app, /row 3, Value: A: Cake/);
    await expect(app.setValue({ role: "cell", name: "A4" }, "teh tea")).rejects.toThrow(/has "the tea" in A4/i);
    await expect(app.setValue({ role: "cell", name: "A4" }, "007")).rejects.toThrow(/has "7" in A4/);
    await app.setValue({ role: "cell", name: "A4" }, "Tea\\t7\\nПирог 東京\\t2");
    await app.pressKey("ctrl+shift+s");
    await app.setValue({ role: "textbox", name: "Name:" }, nodeRepl.cwd + "/orders.ods");
    await app.click({ role: "button", name: "Save" })`,
  ],
  prices: [
    "soffice",
    ["prices.ods"],
    `await shown(app, /row 5, Value: A: Pie/);
    await app.click({ role: "menuitem", name: "Data" });
    await app.click({ name: "Sort..." });
    await app.setValue({ role: "combobox", name: "Column", nth: 0 }, "Price");
    await app.setValue({ role: "radio", name: "Descending", nth: 0 }, true);
    await app.click({ name: "OK" });
    await app.pressKey("ctrl+s")`,
  ],
  letter: [
    "soffice",
    ["letter.txt"],
    `var line = await indexOf(app, "textbox, Value: We meet");
    await app.selectText(line, "Monday");
    await app.paste("Friday");
    await app.selectText(line, "Friday");
    await app.setValue({ role: "switch", name: "Bold" }, true);
    await app.pressKey("ctrl+shift+s");
    await app.setValue({ role: "textbox", name: "Name:" }, nodeRepl.cwd + "/letter.odt");
    await app.pressKey("Return")`,
  ],
  menu: [
    "gnumeric",
    ["menu.gnumeric"],
    `await shown(app, /canvas.*its content is not in the tree/);
    await app.setValue(await indexOf(app, "textbox, Value: A1"), "A6");
    await app.pressKey("Return");
    await app.paste("Te\\t3\\nTotal\\t=sum(B2:B6)");
    await app.pressKey("ctrl+s")`,
  ],
  replace: [
    "geany",
    ["notes.txt"],
    `var editor = await indexOf(app, "textbox, Value: DRAFT");
    await app.pressKey("ctrl+h");
    await app.setValue({ role: "combobox", name: "Search for:" }, "cat");
    await app.setValue({ name: "Replace with:" }, "dog");
    await app.setValue({ name: "Match only a whole word" }, true);
    await app.click({ name: "Replace All" });
    await app.performSecondaryAction({ name: "Replace All" }, "toggle");
    expect(await app.getAXState({ find: "switch Replace All, collapsed", emit: false })).not.toMatch(/no matches/);
    await app.performSecondaryAction({ name: "Replace All" }, "expand");
    await app.setValue({ name: "Close dialog" }, false);
    await app.click({ name: "In Document" });
    await app.selectText(editor, "DRAFT");
    expect(await app.typeText("FINAL")).toContain("(index " + editor + ') in the window "*notes.txt');
    await app.pressKey("ctrl+s")`,
  ],
  copies: [
    "geany",
    ["first.txt"],
    `await app.click({ role: "menuitem", name: "File" });
    await app.click({ name: "Save As..." });
    await app.setValue({ role: "textbox", name: "Name:" }, "second.txt");
    await app.click({ name: "Save" }); await app.pressKey("ctrl+a");
    await app.typeText("Grüße 東京");
    await app.pressKey("ctrl+s")`,
  ],
  scans: [
    "thunar",
    ["scans"],
    `await shown(app, /canvas.*not in the tree/);
    await app.pressKey("ctrl+2");
    var list = await indexOf(app, "table.* of 300 rows");
    expect((await app.getTable(list, { range: "A250" }))).toEqual([{ Name: "scan-250.txt" }]);
    await app.click({ role: "cell", name: "scan-250.txt" }, { mouseButton: "right" });
    await app.click({ name: "Rename..." });
    await app.setValue(await indexOf(app, "textbox.*scan-250"), "invoice.txt");
    await app.pressKey("Return")`,
  ],
  filing: [
    "pcmanfm-qt",
    ["desk"],
    `await app.click({ name: "memo.txt" }, { mouseButton: "right" });
    await app.click(await indexOf(app, "menuitem Rename"));
    await app.setValue(await indexOf(app, "textbox.*memo"), "plan.txt");
    await app.pressKey("Return");
    await app.click([500, 350]); await shown(app, /2 item/);
    await app.click({ name: "plan.txt" }); await app.pressKey("ctrl+x");
    await app.setValue({ role: "combobox" }, "Directory Tree");
    await shown(app, /cell desk.*selected/);
    await app.performSecondaryAction({ role: "cell", name: "archive" }, "scroll to visible");
    var archive = await indexOf(app, "cell archive, collapsed");
    expect(await indexOf(app, "cell archive")).toBe(archive);
    await app.performSecondaryAction(archive, "expand");
    await app.click({ role: "cell", name: "2026" });
    await shown(app, /\\d+ list\\s+\\d+ listitem old.txt/);
    await app.click({ name: "old.txt" });
    await app.pressKey("ctrl+v");
    await shown(app, /listitem plan.txt/)`,
  ],
  people: [
    "sqlitebrowser",
    ["people.db"],
    `await app.click({ role: "tab", name: "Browse Data" });
    await app.click({ role: "cell", name: "Person 250" });
    await app.pressKey("Right");
    await app.setValue(await indexOf(app, "cell Town 5, focused"), "Tromsø");
    await app.pressKey("ctrl+s")`,
  ],
  merge: [
    "meld",
    ["ours.ini", "theirs.ini"],
    `var port = (await shown(app, /name=theirs.*port=(\\d+)/))[1];
    await app.selectText(await indexOf(app, "textbox.*name=ours"), "80");
    await app.typeText(port);
    await app.pressKey("ctrl+s")`,
  ],
  greeting: [
    "idle",
    ["greeting.py"],
    `expect((await app.getAXStateAndScreenshot({ emit: false })).state).toMatch(/no accessibility tree/);
    await app.pressKey("ctrl+End");
    expect(await app.typeText("# Привет 東京")).toMatch(/^Typed into the window ".*greeting.py/);
    await app.pressKey("ctrl+s")`,
  ],
};

for (const [name, { prepare, check }] of Object.entries(JOBS)) {
  const [app, files, steps] = SOLUTIONS[name];
  test(`${name}, in ${app}`, async (t) => {
    const place = await desktopWorkspace(t);
    const [folder, settings] = [new Folder(place.workspace.cwd), `${place.desktop.folder}/libreoffice/4/user`];
    prepare(folder);
    // A tree of folders then starts here, and not in the temporary folder, where other tests' folders come and go.
    place.workspace.env.HOME = place.workspace.root;
    // So many that the job's own folder has to be scrolled to.
    for (let count = 0; count < 60; count++) await mkdir(`${place.workspace.root}/another-${count}`);
    await mkdir(settings, { recursive: true });
    await writeFile(`${settings}/registrymodifications.xcu`, NO_TIPS);
    const session = await desktopSession(place, ["--allow-app", app]);
    await session.steps(`
      await cua.computer.launch_app(${JSON.stringify({ app, files })});
      var app = await cua.getApp("${app}");
      ${steps}`);
    await eventually(() => check(folder));
  });
}

/** An application may write a file on another thread, after it has dealt with the key. */
async function eventually(check) {
  for (const end = Date.now() + 20_000; ; await sleep(250)) {
    try {
      return check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}
