// Workbooks as rows, and results for a spreadsheet. Another library than ours writes and reads them.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import ExcelJS from "exceljs";
import { createWorkspace } from "../support/tabshell.js";
import { jsonLines, skill } from "./support.js";

const workspace = await createWorkspace();
after(() => workspace.dispose());
const pathOf = (name) => join(workspace.cwd, name);

const inputs = { name: { type: "string" }, amount: { type: "number" }, rate: { type: "number", default: 0 } };
await workspace.write({
  ...skill("pay", { inputs }, "return input;"),
  "echo.js": "export default (input) => input;",
  "act.js": `export default ({ id, text }) => {
    if (id === "3") throw new Error("no such order");
    return id === "4" ? text : { text, total: -1.5, paid: true };
  }`,
});

async function save(build) {
  const workbook = new ExcelJS.Workbook();
  build(workbook.addWorksheet("Orders"), workbook);
  await workbook.xlsx.writeFile(pathOf("rows.xlsx"));
}

const run = (program, file, ...flags) => workspace.run(["run", program, "--each", file, ...flags]);

async function results(program, ...flags) {
  const { stdout } = await run(program, "rows.xlsx", "--restart", "--json", ...flags);
  return jsonLines(stdout).map(({ result, error }) => result ?? error.message);
}

test("a script gets each cell as the sheet shows it", async () => {
  const day = new Date(Date.UTC(2027, 0, 5, 14, 30));
  const cells = {
    zip: [7, "00000", "00007"],
    price: [1234.5, '"$"#,##0.00', "$1,234.50"],
    share: [0.155, "0.0%", "15.5%"],
    tie: [1.015, "0.00", "1.02"],
    invoice: [12, '"INV-"General', "INV-12"],
    code: ["abc", '"ID-"@', "ID-abc"],
    sum: [0.1 + 0.2, "General", "0.3"],
    id: [123456789012345, "General", "123456789012345"],
    due: [day, "dd.mm.yyyy", "05.01.2027"],
    local: [day, "mm-dd-yy", "2027-01-05"],
    time: [day, "h:mm AM/PM", "2:30 PM"],
    paid: [true, "General", "TRUE"],
    twice: [{ formula: "B3*2", result: 2469 }, "0.00", "2469.00"],
    note: [{ richText: [{ text: "very " }, { text: "soon", font: { bold: true } }] }, "General", "very soon"],
  };
  await save((sheet, workbook) => {
    workbook.properties.date1904 = true;
    sheet.addRows([["January's orders"], Object.keys(cells), Object.values(cells).map(([value]) => value)]);
    Object.values(cells).forEach(([, format], index) => (sheet.getCell(3, index + 1).numFmt = format));
    workbook.addWorksheet("Sheet2");
    workbook.addWorksheet("Lookup", { state: "hidden" }).addRow(["a"]);
  });
  const shown = Object.fromEntries(Object.entries(cells).map(([name, [, , text]]) => [name, text]));
  assert.deepEqual(await results("echo.js"), [shown]);
});

test("a skill gets the numbers that are shown, and a merged cell in each of its rows", async () => {
  await save((sheet, workbook) => {
    sheet.addRows([["Name", "Amount", "Rate"], ["Ann", -100 / 3, 0.15], [null, 1.234], [], ["Bo", "1.234,50"]]);
    sheet.mergeCells("A2:A3");
    sheet.getCell("B2").numFmt = "#,##0.00 €;(#,##0.00 €)";
    sheet.getCell("C2").numFmt = "0%";
    workbook.addWorksheet("Notes").addRow(["Ask Ann first"]);
  });
  assert.match((await results("pay"))[0], /the sheets \["Orders", "Notes"\]: name one with --sheet/);
  assert.match((await results("pay", "--sheet", "May"))[0], /--sheet names "May", and its sheets are/);
  assert.deepEqual(await results("pay", "--sheet", "orders"), [
    { name: "Ann", amount: -33.33, rate: 0.15 },
    { name: "Ann", amount: 1.234, rate: 0 },
    { name: "Bo", amount: 1234.5, rate: 0 },
  ]);
});

test("each sheet is a list of its own", async () => {
  await save((sheet, workbook) => {
    sheet.addRows([
      ["name", "amount"],
      ["Cy", 10],
    ]);
    workbook.addWorksheet("May").addRows([
      ["name", "amount"],
      ["Cy", 30],
    ]);
  });
  await results("echo.js", "--sheet", "Orders");
  assert.match(
    (await run("echo.js", "rows.xlsx", "--sheet", "May", "--key", "name")).stderr,
    /ran from the sheet "Orders"/,
  );
  await results("echo.js", "--sheet", "May");
  assert.match((await run("echo.js", "rows.xlsx", "--sheet", "Orders")).stderr, /every row has run before/);
});

test("a sheet that may be misread is refused, with its row", async () => {
  for (const [spoil, reason] of [
    [(sheet) => (sheet.getRow(3).hidden = true), /row 3 is hidden or filtered out/],
    [(sheet) => (sheet.getCell("C3").value = { formula: "B3/10" }), /row 3 has a formula that was never calculated/],
    [(sheet) => (sheet.getCell("B3").value = { error: "#N/A" }), /line 3 has "#N\/A" for "amount"/],
    [(sheet) => (sheet.getCell("A3").value = 4111111111111111), /line 3 .* shortens a long number/],
    [(sheet) => sheet.addRow(["Total", 12]), /line 4 is the total of the rows above/],
  ]) {
    await save((sheet) => {
      sheet.addRows([
        ["name", "amount", "rate"],
        ["Ann", 5],
        ["Bo", 7],
      ]);
      spoil(sheet);
    });
    assert.match((await results("pay"))[0], reason);
  }
  await workspace.write({ "rows.xlsx": "name,amount\nAnn,5\n" });
  assert.match((await results("pay"))[0], /not a readable .xlsx workbook/);
});

const ORDERS = 'id,text,status\n001,"=HYPERLINK(""x"")",open\n3,-2,x;=1\n4,@é,open\n';

test("--out writes each row beside its result, and text stays text", async () => {
  await workspace.write({ "orders.csv": ORDERS });
  const { stdout } = await run("act.js", "orders.csv", "--restart", "--out", "results.csv");
  assert.equal(stdout.split("\n")[2], '3\tok\t"\\u0040é"');
  assert.deepEqual((await readFile(pathOf("results.csv"), "utf8")).split("\n"), [
    "\ufeffid,text,status,status 2,result,result.text,result.total,result.paid,error",
    `001,"'=HYPERLINK(""x"")",open,ok,,"'=HYPERLINK(""x"")",-1.5,true,`,
    "3,-2,x;'=1,failed,,,,,[script] Error: no such order",
    "4,'@é,open,ok,'@é,,,,",
    "",
  ]);

  await run("act.js", "orders.csv", "--resume", "--out", "results.xlsx");
  const [sheet] = (await new ExcelJS.Workbook().xlsx.readFile(pathOf("results.xlsx"))).worksheets;
  const [header, first] = [1, 2].map((row) => Array.from(sheet.getRow(row).values.slice(1), (it) => it ?? null));
  assert.equal(header.at(-1), "earlier run");
  assert.deepEqual(first.slice(0, -2), ["001", '=HYPERLINK("x")', "open", "ok", null, '=HYPERLINK("x")', -1.5, true]);
  assert.equal(sheet.rowCount, 4);
});

test("an --out that cannot be written is refused before any row runs", async () => {
  await workspace.write({ "orders.csv": ORDERS });
  for (const [out, reason] of [
    ["./orders.csv", /it is the file of rows/],
    ["results.txt", /must end in .csv, .tsv or .xlsx/],
    ["missing/results.csv", /No such file/],
  ]) {
    const { stdout, stderr, status } = await run("act.js", "orders.csv", "--restart", "--out", out);
    assert.match(stderr, reason);
    assert.deepEqual([status, stdout], [2, ""]);
  }
  assert.equal(await readFile(pathOf("orders.csv"), "utf8"), ORDERS);
});
