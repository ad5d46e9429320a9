import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { callForMore, refOf, rows, useViewSession } from "./support.js";

const view = useViewSession();
const ARTICLE = `<style>b { color: red }</style><nav hidden>Menu</nav><article class=post><h1>Tea &amp; <i>cake</i></h1>
  <p>See <a href="https://example.com/a(1)">the <b>guide</b></a>, or <code>a_b</code>.<br>2 * 3 &lt;b&gt; __x__</p>
  <ol start=3><li>One<ul><li>Inner</ul><li><p>Two</ol><blockquote>Said</blockquote><pre>if x:\n  y()</pre>
  <table><thead><tr><th>Item<th>Price<tbody><tr><td>A|B<td>$5<tr><td colspan=2>None</table><script>0</script></article>`;

test("a page is read as Markdown, text or plain HTML", async () => {
  await view.open(ARTICLE);
  assert.equal(
    await view.value("tab.content.markdown()"),
    [
      "# Tea & *cake*",
      "See [the **guide**](https://example.com/a%281%29), or `a_b`.\n2 \\* 3 \\<b> \\_\\_x\\_\\_",
      "3. One\n   - Inner\n4. Two",
      "> Said",
      "```\nif x:\n  y()\n```",
      "| Item | Price |\n| --- | --- |\n| A\\|B | $5 |\n| None |  |",
    ].join("\n\n"),
  );
  assert.equal(await view.value('tab.content.text("p >> nth=0")'), "See the guide, or a_b.\n2 * 3 <b> __x__");
  assert.equal(await view.value('tab.content.html(page.getByRole("heading"))'), "<h1>Tea &amp; <em>cake</em></h1>");
  const table = refOf(await view.snapshot(), "table");
  assert.equal(await view.value(`tab.content.text("${table}")`), "Item\tPrice\nA|B\t$5\nNone");
  assert.doesNotMatch(await view.value("tab.content.html()"), /script|style|class|Menu|<b>/);
});

test("a long text is cut with the call for the rest, and exported whole", async () => {
  const frame = view.server.cross.html("<h2>Framed</h2>");
  await view.open(
    `<main>${rows(2000, (row) => `<p>Line ${row} 😀 of the text</p>`)}<iframe src="${frame}"></iframe></main>`,
  );
  let [text, whole] = [await view.value('tab.content.markdown(page.locator("main"))'), ""];
  for (; callForMore(text); text = await view.value(callForMore(text))) {
    assert.ok(text.length <= 20_000);
    whole += text.slice(0, text.lastIndexOf("\n[Cut"));
  }
  assert.notEqual(whole, "");
  assert.match(text, /Line 2000 [^]*## Framed$/);
  const [first, second] = [
    await view.value("tab.content.export()"),
    await view.value('tab.content.export({ format: "html" })'),
  ];
  assert.equal(await readFile(first, "utf8"), whole + text);
  assert.match(await readFile(second, "utf8"), /<h2>Framed<\/h2>/);
});

test("a very deep page loses no text", async () => {
  await view.open(`${"<blockquote>a".repeat(400)}<button>End</button>`);
  assert.equal(
    await view.value('tab.content.text().then((text) => text.replace(/\\s/g, ""))'),
    `${"a".repeat(400)}End`,
  );
  assert.match(await view.snapshot('{ find: "End" }'), /button "End"/);
});

test("cells, numbers and words keep their places", async () => {
  await view.open(`<table><thead><tr><th rowspan=9>Region<th>City<th>Sales<tbody>
    <tr><td rowspan=2>North<td>Oslo<td>10<tr hidden><td>Gone<td>0<tr><td>Bergen<td>20<tr><td>South<td>Rome<td>30</table>
    <ol><li>First<li><li>Third</ol><pre>a[Cutoff]</pre>`);
  const markdown = await view.value("tab.content.markdown()");
  assert.match(markdown, /^\| North \| Oslo \| 10 \|\n\| {2}\| Bergen \| 20 \|\n\| South \| Rome/m);
  assert.match(markdown, /^1\. First\n3\. Third\n\n```\na\[Cutoff]/m);
  assert.match(await view.value("tab.content.html()"), /<td rowspan="2">North/);
});

test("a snapshot keeps a bullet that is a cell's whole content", async () => {
  await view.open(`<table><tr><th>Who<th>Read<th>Edit<tr><td><a href=#a>Ann</a><td>•<td><a href=#b>edit</a></table>`);
  assert.match(await view.snapshot(), /•/);
});

const SPANS = `<table><tr><th>R<th>C<th>N<tr><td rowspan=2>EU<td>FR<td>1<tr><td>DE<td>2<tr><td colspan=2>Sum<td>3</table>`;
const flex = (...parts) => `<div style="display:flex;gap:9px">${parts.join("")}</div>`;
for (const [name, html, read, expected] of [
  ["a row by itself", SPANS, 'content.text("tr >> nth=1")', /^EU\tFR\t1$/],
  ["spanned cells", SPANS, "snapshot()", /"" \| "DE" \| "2"[^]*"Sum" \| "" \| "3"/],
  ["links side by side", flex("<a href=#1>1</a>", "<a href=#2>2</a>"), "content.text()", /^1 2$/],
  ["raised digits", "$19<sup>99</sup>, 1<sup>st</sup>", "content.text()", /^\$19\^99, 1st$/],
  ["raised digits", "$19<sup>99</sup>, 1<sup>st</sup>", "snapshot()", /\$19\^99, 1st/],
  ["a struck price", "<del>$20</del><ins>$15</ins>", "snapshot()", /deletion[^]*\$20[^$]+\$15/],
  ["a number in pieces", flex(..."(5)".split("").map((it) => `<span>${it}</span>`)), "snapshot()", /\([^]*5[^]*\)/],
  ["a block of code", "<pre><code style=display:block>a\n b</code></pre>", "content.markdown()", /^```\na\n b\n```$/],
  ["a gauge", "<progress value=30 max=100></progress>", "snapshot()", /progressbar.*30 of 100/],
  [
    "drawn signs",
    "<b role=switch aria-checked=true>On</b><svg role=img aria-label=Yes></svg>",
    "content.text()",
    /☑ On Yes/,
  ],
  ["a list in a list", "<ol><li>a</li><ul><li>b</ul><li>c</ol>", "content.text()", /^1\. a\n {3}- b\n2\. c$/],
  ["a list's own numbers", "<ol reversed><li>a<li>b<li value=7>c</ol>", "content.text()", /^3\. a\n2\. b\n7\. c$/],
]) {
  test(`${name}, as ${read} gives it`, async () => {
    await view.open(html);
    assert.match(await view.value(`tab.${read}`), expected);
  });
}

const LEDGERS = {
  table: (hidden) => `<table><tr><th><th>Debit<th>Credit<tr><td>Salary<td ${hidden}</td><td>900</table>`,
  grid: (hidden) => `<style>[role=row] { display: flex }</style><div role=grid>
    <div role=row><div role=columnheader></div><div role=columnheader>Debit</div><div role=columnheader>Credit</div></div>
    <div role=row><div role=gridcell>Salary</div><div role=gridcell ${hidden}</div><div role=gridcell>900</div></div></div>`,
};
for (const [kind, ledger] of Object.entries(LEDGERS)) {
  test(`a hidden cell of a ${kind} keeps later cells under their headers, in every reading`, async () => {
    const read = async (page) => {
      const tab = await browser.tabs.selected();
      const looks = [tab.snapshot(), page.domSnapshot(), tab.content.markdown(), tab.content.text()];
      return [...(await Promise.all(looks)), await page.locator("body").ariaSnapshot()];
    };
    for (const cell of ["style=visibility:hidden>0", "style=visibility:collapse><b>0</b>", "aria-hidden=true>", ">"]) {
      const [snapshot, dom, markdown, text, aria] = await view.run(view.server.html(ledger(cell)), read);
      assert.match(snapshot, /"Salary" \| "" \| "900"/, cell);
      assert.match(dom, /cell "Salary"\n +- (grid)?cell\n +- (grid)?cell "900"/, cell);
      assert.equal(markdown, "|  | Debit | Credit |\n| --- | --- | --- |\n| Salary |  | 900 |", cell);
      assert.equal(text, "\tDebit\tCredit\nSalary\t\t900", cell);
      assert.equal(aria.match(/cell/g).length, cell === ">" ? 3 : 2, "ariaSnapshot() stays as Playwright's");
    }
    const [snapshot] = await view.run(view.server.html(ledger("style=display:none>0")), read);
    assert.match(snapshot, /"Salary" \| "900"/);
  });
}

test("a hidden cell keeps its column between links, and holds what is visible again", async () => {
  await view.open(`<table><tr><td><a href=/a>Rent</a><td style=visibility:hidden>0<td><a href=/b>500</a>
    <tr><td>Salary<td style=visibility:hidden>0<b style=visibility:visible>due</b><td>900</table>`);
  assert.match(await view.snapshot(), /link "Rent".*\n.*""\n.*link "500"[^]*"Salary" \| "due" \| "900"/);
});

test("every look tells of a lazy frame that has not loaded", async () => {
  const inner = view.server.html("<p>Inner words");
  await view.open(`<iframe loading=lazy sandbox style="margin-top:12000px" src="${inner}"></iframe>`);
  for (const look of [
    "tab.snapshot()",
    "page.domSnapshot()",
    "tab.content.text()",
    'tab.snapshot({ find: "not shown" })',
  ]) {
    assert.match(await view.value(look), /not shown: loads once it is scrolled to/, look);
  }
  assert.match(await view.snapshot('{ find: "Inner" }'), /frames not searched: 1/);
  await view.output(
    'await page.locator("iframe").scrollIntoViewIfNeeded(); await page.frameLocator("iframe").locator("p").waitFor()',
  );
  assert.equal(await view.value("tab.content.text()"), "Inner words");
});
