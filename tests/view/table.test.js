import assert from "node:assert/strict";
import { test } from "node:test";
import { refOf, useViewSession } from "./support.js";

const view = useViewSession();
const table = (part = "") => view.value(`tab.content.table(${part})`);

/** A list with no ARIA that reuses eight elements, in which rows 5 and 6 read alike. */
const virtualList = (count, draw = "draw()") => `<div id=box style="height:150px;overflow:auto">
  <div id=room style="position:relative;height:${count * 25}px"></div></div><script>
  const items = Array.from({ length: 8 }, () => room.appendChild(document.createElement("div")));
  function draw() {
    const first = Math.min(Math.floor(box.scrollTop / 25), ${count - 8});
    for (let row = first; row < first + 8; row++) {
      items[row % 8].style = "position:absolute;height:25px;top:" + row * 25 + "px";
      items[row % 8].textContent = "Event " + (row === 6 ? 5 : row);
    }
  }
  draw();
  box.onscroll = () => ${draw}</script>`;
const events = (count) => Array.from({ length: count }, (_, row) => ({ text: `Event ${row === 6 ? 5 : row}` }));

test("a table's rows are objects, with spans filled in and names that differ", async () => {
  await view.open(`<table><thead><tr><th rowspan=2>Who<th colspan=2>Sales<th><th>Who<tr><th>Q1<th>Q2</thead>
    <tr><td rowspan=2>Ann<td>1<td hidden>x<td><b>2</b>0<td><input type=checkbox checked><td><input type=password value=pw>
    <tr><td colspan=2>none<td><td>__proto__</table>`);
  assert.deepEqual(await table(), [
    { Who: "Ann", "Sales / Q1": "1", "Sales / Q2": "20", "column 4": "☑", "Who 2": "••••••" },
    { Who: "Ann", "Sales / Q1": "none", "Sales / Q2": "none", "column 4": "", "Who 2": "__proto__" },
  ]);
});

test("a virtual list says that it is long, and is read once through and put back", async () => {
  await view.open(virtualList(60));
  await view.inPage("box.scrollTop = 500; draw()");
  const note = /only 8 of about 60 items drawn\. For all: tab\.content\.table\(/;
  const found = await view.snapshot('{ find: "Event 59" }');
  assert.match(found, /^\(not found in what is drawn\)\n/);
  for (const text of [found, await view.snapshot(), await view.value("tab.content.text()")]) assert.match(text, note);
  assert.deepEqual(await table(`"${refOf(found, "only")}"`), events(60));
  assert.equal(await view.value("page.evaluate(() => box.scrollTop)"), 500);
});

test("rows that come late are waited for", async () => {
  await view.open(virtualList(24, "setTimeout(draw, 100)"));
  assert.deepEqual(await table('"#box"'), events(24));
});

test("a table that loads more at its end is read until it stops", async () => {
  await view.open(`<div id=box style="height:100px;overflow:auto"><table><thead><tr><th>Id<tbody id=rows></table></div><script>
    const more = () => { for (let row = 0; row < 20; row++) rows.insertRow().insertCell().append(rows.rows.length) };
    more();
    box.onscroll = () => box.scrollTop + 101 >= box.scrollHeight && rows.rows.length < 60 && more()</script>`);
  assert.deepEqual(
    await table(),
    Array.from({ length: 60 }, (_, row) => ({ Id: `${row + 1}` })),
  );
});

test("a read that runs out of time stops, and scrolls back", async () => {
  await view.open(virtualList(100_000));
  // On a busy machine, a short time runs out before the scrolling begins.
  let message = "";
  for (let timeout = 400; timeout < 20_000 && !message.includes("still scrolling"); timeout *= 2) {
    ({ message } = await view.failure(`tab.content.table("#box", { timeout: ${timeout} })`));
  }
  assert.match(message, /still scrolling/);
  await view.output("await page.waitForFunction(() => box.scrollTop === 0)");
});

test("rows that no scrolling reaches are reported, and a target must be one table", async () => {
  await view.open("<table aria-rowcount=51><tr><th>Id<tr><td>1</table><table><tr><td>2</table>");
  const { text, notices } = await view.js("JSON.stringify(await tab.content.table('[aria-rowcount]'))");
  assert.equal(text, '[{"Id":"1"}]');
  assert.match(notices, /Only 1 of 50 rows/);
  assert.match((await view.failure("tab.content.table()")).message, /holds 2 tables/);
  await view.open("<p>Words</p>");
  assert.match((await view.failure("tab.content.table()")).message, /holds no table or list/);
});

test("the headers of a group or a total are rows, and name no column", async () => {
  await view.open(`<table><tr><th>Name<th>Qty<tr><td>a<td>1<tr><th colspan=2>Fruit<tfoot><tr><th>Total<th>1</table>`);
  const rows = (await table()).map(({ Name, Qty }) => `${Name} ${Qty}`);
  assert.deepEqual(rows, ["a 1", "Fruit Fruit", "Total 1"]);
});

test("rows that say they are loading are waited for", async () => {
  await view.open(
    virtualList(20, `{ draw(); items.forEach((item) => (item.textContent = "Loading…")); setTimeout(draw, 200) }`),
  );
  assert.deepEqual(await table(`"#box"`), events(20));
});
