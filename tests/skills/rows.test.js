// Files of rows as people and other programs save them. Each gives the right values, or a message with the cause.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";
import { jsonLines, skill } from "./support.js";

const workspace = await createWorkspace();
after(() => workspace.dispose());

const optional = (type) => ({ type, default: null });
const inputs = {
  name: { type: "string" },
  count: optional("integer"),
  amount: optional("number"),
  rush: optional("boolean"),
};
await workspace.write({
  ...skill("pay", { inputs }, "return input;"),
  "echo.js": "export default (input) => input;",
  "hail.js": "export default (row) => row.name;",
  "visit.js": `export default ({ city = "" }) => city;`,
  "stock.js": `export default (row) => (row.hasOwnProperty("38") || row["sku"]) && row;`,
  "greet.js": "export default ({ name }) => name;",
});

async function read(program, content, flags = []) {
  await workspace.write({ "rows.txt": content });
  return workspace.run(["run", program, "--each", "rows.txt", "--restart", "--json", ...flags]);
}

test("rows are read with their right values", async () => {
  for (const [program, content, column, expected, ...flags] of [
    ["pay", "name;count;amount\nAnn;1.000;2.500\nBo;1;1.234,50\n", "amount", [2500, 1234.5]],
    ["pay", "name;count\nAnn;1.000\n", "count", [1000], "--decimal", "comma"],
    ["pay", "name,amount\nAnn,1.250\nBo,6.02E+23\n", "amount", [1.25, 6.02e23]],
    ["pay", 'name,amount\nAnn,"1,250"\nBo,"1,250.5"\n', "amount", [1250, 1250.5]],
    ["pay", 'name\n12345678901234567891\n"=""007"""\n12E3\n', "name", ["12345678901234567891", "007", "12E3"]],
    ["pay", "name;rush\nAnn;WAHR\nBo;f\n\x1a", "rush", [true, false]],
    ["pay", "id,name,count\n1,Ann,1\n2,Total,1\n3,Total,5\n", "name", ["Ann", "Total", "Total"]],
    ["pay", ",name,count\n0,Ann,1200.0\n1,Bo,\n", "count", [1200, null]],
    ["pay", 'name,amount\nAnn,"12,34,567.5"\n', "amount", [1234567.5]],
    ["pay", "name,country\nAnn,NZ\n", "name", ["Ann"]],
    ["echo.js", " name | count\n------+------\n Ann  |     2\n(1 row)\n\n", "count", ["2"]],
    ["echo.js", '| name | n |\n|:--|--:|\n| "A" \\| B | 2 |\n', "name", ['"A" | B']],
    ["echo.js", "name|n\nAnn|2\n(1 row)\n", "name", ["Ann"]],
    ["echo.js", "+------+\n| name |\n+------+\n| Ann  |\n+------+\n", "name", ["Ann"]],
    ["echo.js", "Name, first;Amount, EUR\nDoe, Ann;1,50\n", "Name, first", ["Doe, Ann"]],
    ["echo.js", 'id\ttitle\n1\t"Best" tea\n2\t5" disk\n', "title", ['"Best" tea', '5" disk']],
    ["echo.js", "# exported\nid\n1\n", "id", ["1"]],
    ["echo.js", "item,2026,address1\nTea,5,1 High St\n", "2026", ["5"]],
    ["stock.js", "sku,38,40\nshoe,1,2\n", "38", ["1"]],
    ["echo.js", "user,access,seats\nann,read,1\nbob,all,1\n", "user", ["ann", "bob"]],
    ["echo.js", '{"id":1,"items":[{"n":2}]}', "id", [1]],
  ]) {
    const { stdout } = await read(program, content, flags);
    assert.deepEqual(
      jsonLines(stdout).map(({ result }) => result?.[column]),
      expected,
      `${content}: ${stdout}`,
    );
  }
});

test("a script gets a column in its own spelling", async () => {
  assert.equal(jsonLines((await read("greet.js", "NAME,n\nAnn,1\n")).stdout)[0].result, "Ann");
});

test("what may be misread is refused, with its line and its value", async () => {
  for (const [program, content, reason] of [
    [
      "pay",
      "name;count;amount\nAnn;1.000;2.500\n",
      /line 2 has "1.000" for "count", which is 1 with --decimal point and 1000/,
    ],
    ["pay", "name,count\nAnn,1.23457E+11\n", /line 2 has "1.23457E\+11".*shortens a long number/],
    ["echo.js", "id;n\n1,23457E+11;1\n", /line 2 has "1,23457E\+11".*shortens a long number/],
    ["pay", "name,amount\nAnn,12345678901234567891\n", /:2: "amount" would not keep all the digits/],
    ["pay", '{"name":"Ann","amount":12345678901234567891}', /:1: "amount" would not keep all the digits/],
    ["pay", "name,count\nAnn,12E3\n", /:2: "count" must be a whole number/],
    ["pay", "name\n#N/A\n", /line 2 has "#N\/A".*spreadsheet's error/],
    ["pay", "name,count\nAnn,2\nBo", /line 3 ends before its "count"/],
    ["pay", "name,ammount\nAnn,5\n", /"ammount" is no input.*rename it to "amount"/],
    ["pay", "name,Amount (EUR)\nAnn,5\n", /"Amount \(EUR\)" is no input/],
    ["pay", "name,amount\nAnn,5\nBob,6\nTotal,11\nCy,1\n", /line 4 is the total/],
    ["pay", "name,amount\nAnn,5\nSubtotal,5\nCy,1\n", /line 3 is the total/],
    ["echo.js", "name,amount\nAnn,5\nBob,6\n,11\n", /line 4 is the total/],
    ["pay", "name,amount\nAnn,5\nExported 2027-01-02,\n", /line 3 is a footer/],
    ["echo.js", "https://a.example/1\nhttps://a.example/2\n", /line 1 is no header, since "https:/],
    ["echo.js", "name,weight\n,kg\nAnn,5\nBob,7\n", /line 2 holds the columns' units/],
    ["visit.js", "Berlin\nParis\n", /the script reads "city"/],
    ["stock.js", "Berlin\nParis\n", /the script reads "sku"/],
    ["pay", "name,amount\nAnn,5\nBob,6\nTOTAL,\n", /line 4 is a footer/],
    ["hail.js", "Ann,Rome\nBob,Oslo\n", /the script reads "name"/],
    ["echo.js", "id\n1.2345678901234568e+16\n", /line 2 has .*shortens a long number/],
    ["echo.js", '{"id":{"0":1,"1":2},"name":{"0":"Ann","1":"Bo"}}', /holds whole columns/],
    ["greet.js", "Ann\nBob\n", /the script reads "name", and the header names only \["Ann"\]/],
    ["echo.js", "INV-9,Ann\nINV-10,Bob\n", /line 1 is no header, since "INV-9"/],
    ["echo.js", "Orders,2027-01-02\nid,mail\n1,a@a.example\n", /line 1 is no header/],
    ["echo.js", 'id,title\n1,"Best" tea\n', /line 2 has a quote that does not end/],
    ["echo.js", " a | b\n---+---\n 1 | x+\n   | y\n(1 row)\n", /line 5 counts 1 rows/],
    ["echo.js", '{"rows":[{"name":"Ann"}]}', /list under "rows"/],
    ["pay", '[\n{"name":"Ann"},\n{"name":"Cy","count":"x"}\n]', /:3: "count" must be/],
    ["pay", Buffer.from("name\nAnn\nZo\xeb\n", "latin1"), /line 3 is in another encoding/],
  ]) {
    const { status, stdout } = await read(program, content);
    assert.match(jsonLines(stdout)[0].error?.message ?? stdout, reason);
    assert.equal(status, 2);
  }
});
