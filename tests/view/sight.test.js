// What a person can see, a snapshot shows, or it says what is missing.
import assert from "node:assert/strict";
import { test } from "node:test";
import { rows, useViewSession } from "./support.js";

const view = useViewSession();

/** The snapshot of some HTML, less its first line and its refs. */
async function lookAt(html, options) {
  await view.output(`var tab = (await browser.tabs.selected()) ?? (await browser.tabs.new()), page = tab.playwright;
    await tab.goto("${view.server.html(html)}")`);
  return withoutRefs(await view.snapshot(options)).replace(/^page .*\n/, "");
}
const withoutRefs = (snapshot) => snapshot.replace(/ e\d+\b/g, "").replace(/"e\d+"/g, "REF");

const BOX = "display:inline-block;width:30px;height:30px";
const SPOKEN_ONLY = "position:absolute;width:1px;height:1px;overflow:hidden";
const BACKDROP = "position:fixed;inset:0;background:#0008";
const CENTRED = "position:fixed;top:40%;left:40%;background:white";

for (const [name, html, expected, options] of [
  [
    "visible content that is aria-hidden",
    "<div aria-hidden=true><h1>Basket</h1><button>Pay</button></div>",
    'heading "Basket" h1\nbutton "Pay" aria-hidden',
  ],
  [
    "aria-hidden decoration, echoes and what is out of sight",
    `<button><span aria-hidden=true>×</span><span style="${SPOKEN_ONLY}">Close</span></button>
     <p><span aria-hidden=true>$5</span><span style="${SPOKEN_ONLY}">5 dollars</span></p><p aria-hidden=true>/</p>
     <p aria-hidden=true style="opacity:0">Faded</p><p aria-hidden=true style="position:fixed;left:100%">Drawer</p>`,
    'button "Close"\n"5 dollars"',
  ],
  [
    "line breaks and indentation",
    `<textarea aria-label=Yaml>a:\n  b: 1</textarea><pre>\n0 0\n\t<b>1</b>  2\n</pre><p>one\n  two</p>
     <div contenteditable aria-label=Note>x<br>y</div>`,
    'textbox "Yaml": "a:\\n  b: 1"\n"0 0\\n\\t1  2"\n"one two"\ntextbox "Note": "x\\ny"',
  ],
  [
    "a placeholder that is drawn",
    '<style>p::before{content:"Write"}</style><div role=textbox contenteditable><p><br></p></div>',
    'textbox placeholder="Write"',
  ],
  [
    "an editor that draws its lines in any order",
    `<div style="position:relative;height:60px;font:12px/20px monospace"><textarea aria-label=Source style="opacity:0"></textarea>
     <div aria-hidden=true><div style="position:absolute;top:40px">&nbsp;&nbsp;b</div><div style="position:absolute;top:0">a</div></div></div>`,
    'textbox "Source": "a\\n\\n  b"',
  ],
  [
    "inert content",
    "<button>Keep</button><div inert><button>Remove</button></div>",
    'button "Keep"\nbutton "Remove" inert',
  ],
  [
    "what is behind a modal, but not a message above it",
    `<button>Back</button><div style="${BACKDROP}"></div><div role=dialog style="${CENTRED}"><button>Yes</button></div>
     <p role=status style="position:fixed;right:0;bottom:0;pointer-events:none">Saved</p>`,
    'button "Back" behind-modal\ndialog modal\n button "Yes"\nstatus: "Saved"',
  ],
  [
    "a page that a dialog does not block",
    `<button>Back</button><div role=dialog style="${CENTRED}"><button>Yes</button></div>`,
    'button "Back"\ndialog\n button "Yes"',
  ],
  [
    "a field's error among the controls",
    `<input aria-label=Bio aria-invalid=true aria-describedby=m><p id=m>Too long</p>
     <div><input aria-label=Age aria-invalid=true><p style="color:#d32f2f">Too young</p></div>`,
    'textbox "Bio" invalid error="Too long"\ntextbox "Age" invalid error="Too young"',
    "{ interactive: true }",
  ],
  [
    "ElementInternals",
    `<script>customElements.define("x-switch", class extends HTMLElement {
       internals = Object.assign(this.attachInternals(), { role: "switch", ariaChecked: "true" }) })</script><x-switch tabindex=0>Alerts</x-switch>`,
    'switch "Alerts" checked',
  ],
  [
    "a custom select's choice, and its placeholder",
    ["black>Apple", "#999>Choose"]
      .map(
        (shown) =>
          `<div style="display:flex"><span style=color:${shown}</span><input role=combobox aria-label=Fruit style="border:0"></div>`,
      )
      .join(""),
    'combobox "Fruit": "Apple"\ncombobox "Fruit" placeholder="Choose"',
  ],
  [
    "a custom select with no roles",
    "<div tabindex=0><span>Blue</span><ul hidden><li>Red</ul></div>",
    'clickable "Blue"',
  ],
  [
    "a radio button that its label draws",
    `<label style="${BOX};background:green"><input type=radio style="opacity:0"></label>`,
    'radio color="green #008000"',
  ],
  [
    "a customizable select",
    `<style>select,::picker(select){appearance:base-select}</style><select aria-label=Pet>
     <button><selectedcontent></selectedcontent></button><option><b>Cat</b><option><b>Fish</b></select>`,
    'combobox "Pet": "Cat"\n option "Cat" selected\n option "Fish"',
  ],
  [
    "controls that show on hover, but no permalink or other hidden one",
    `<style>li *{visibility:hidden} li:hover :is(a,.a){visibility:visible} li .b{display:none;visibility:visible;li:hover &{display:inline}}</style>
     <p style="height:50px"></p><li>Spring <button class=a>Pause</button><button class=b>Stop</button><button>Never</button><a href=#spring>¶</a></li>`,
    'listitem: "Spring"\n button "Pause" on-hover\n button "Stop" on-hover',
  ],
  [
    "items that can be dragged",
    `<div style="cursor:grab">Plan</div><ul id=list><li>Build</ul>
     <script>for (const type of ["pointerdown", "dragover"]) list.addEventListener(type, () => {})</script>`,
    'clickable "Plan" draggable\nlistitem "Build" draggable',
  ],
  [
    "text that is covered, clipped, transparent or facing away",
    `<div style="position:relative"><p>Under</p><div style="position:absolute;inset:0;background:white">Over</div></div>
     <div style="height:0;overflow:hidden"><p>Folded</p><p style="position:fixed;bottom:0">Escaped</p></div><p style="opacity:0">Faded</p>
     <div style="max-height:0;overflow:hidden">Shut</div><p style="backface-visibility:hidden;transform:rotateY(180deg)">Answer</p>`,
    '"Under" covered\n"Over"\n"Folded" clipped\n"Escaped"\n"Faded" transparent\n"Shut" clipped\n"Answer" facing-away',
  ],
  [
    "icons",
    `<style>.fa-trash::before,.fa-check::before{content:"\\f1f8"}</style><button id=delete><i class="fa fa-trash"></i></button>
     <button><i class="fa fa-trash"></i> Empty</button><table><tr><td>Paid<td><i class="fa fa-check"></i></table>`,
    'button hint="delete fa-trash"\nbutton "Empty"\ntable\n row: "Paid"\n  img hint="fa-check"',
  ],
  [
    "swatches, shapes and a slider with no role",
    `<span onclick=0 style="${BOX};background:#e53935"></span><svg onclick=0><circle cx=20 cy=20 r=20 fill=blue /><polygon points="50,0 90,0 70,40" fill=green /></svg>
     <div style="position:relative;width:300px;height:9px"><span tabindex=0 style="${BOX};position:absolute;left:40%"></span></div>`,
    'clickable color="red #e53935"\nimg clickable\n clickable color="blue #0000ff" shape="circle"\n clickable color="green #008000" shape="triangle"\nclickable at="40%"',
  ],
  [
    "a box that scrolls",
    `<div style="height:60px;overflow:auto"><p>One</p><p>Two</p><p>Three</p></div>`,
    'group scrolls\n "One"\n "Two"\n "Three"',
  ],
  [
    "a grid's counts, headers and order",
    `<div role=grid aria-rowcount=2001 aria-colcount=12><div role=row><div role=columnheader aria-sort=none><span onclick=0>Id</span></div>
     <div role=columnheader aria-sort=ascending>Total</div></div><div role=row><div role=gridcell>1</div><div role=gridcell>9.50</div></div></div>`,
    `grid (only 1 of 2000 rows and 2 of 12 columns drawn. For all: tab.content.table(REF))
 row\n  columnheader "Id" clickable\n  columnheader sorted-ascending: "Total"\n row: "1" | "9.50"`,
  ],
]) {
  test(`a snapshot tells of ${name}`, async () => assert.equal(await lookAt(html, options), expected));
}

test("a form whose fields hide its members is read in any place", async () => {
  const names = "children closest contains matches parentElement querySelector querySelectorAll style textContent";
  const fields = names
    .split(" ")
    .map((name) => `<input type=hidden name=${name}>`)
    .join("");
  const form = (attributes, inner) => `<form ${attributes}>${fields}${inner}</form>`;
  const snapshot = await lookAt(`${form("", "Fruit <input role=combobox aria-invalid=true>")}
    ${form('style="height:40px;overflow:auto"', '<div style="height:900px"><p>Far</p></div>')}
    ${form('style="height:0;overflow:hidden"', "<p>Folded</p>")}${form("aria-hidden=true", "Seen")}
    ${form('style="font-family:monospace"', '<textarea style="opacity:0"></textarea><div>code</div>')}
    ${form('style="position:absolute;top:0;left:0;background:white" role=dialog', "Loose <button>Send</button>")}`);
  for (const text of ["Fruit", "Far", "Folded", "Seen", "code", "Send"]) assert.ok(snapshot.includes(text), snapshot);
  assert.match(await view.value("tab.content.text()"), /Far[^]*Send/);
});

test("a component and the button in it are one line", async () => {
  assert.equal(await lookAt('<span title=Run style="cursor:pointer"><button>Run</button></span>'), 'button "Run"');
});

test("an event has its day and hour", async () => {
  const days = ["Mon", "Tue", "Wed"].map((day) => `<div style="width:100px;text-align:center">${day}</div>`).join("");
  const snapshot = await lookAt(`<div style="display:flex;margin-left:50px">${days}</div><div style="position:relative">
    ${rows(4, (hour) => `<div style="height:40px;width:50px">${hour + 8}:00</div>`)}
    <div onclick=0 style="position:absolute;top:40px;left:152px;width:96px">Dentist</div></div>`);
  assert.match(snapshot, /clickable "Dentist" at="Tue, 10:00"/);
});

test("a long page behind a modal is one line, and closing the modal brings it back", async () => {
  const snapshot = await lookAt(`${rows(30, (row) => `<button>Row ${row}</button>`)}
    <dialog id=ask><button>Yes</button></dialog><script>ask.showModal()</script>`);
  assert.match(snapshot, /^… 30 more buttons behind the modal from\ndialog modal\n button "Yes"/);
  await view.inPage("ask.close()");
  assert.match(await view.snapshot("{ diff: true }"), /button "Row 30" e/);
});

test("a diff has a line for a removed subtree and the row of a changed cell, and is never the longer", async () => {
  await lookAt(`<nav id=gone>${rows(9, (row) => `<a href=#>Link ${row}</a> `)}</nav>
    <table>${rows(20, (row) => `<tr><td><a href=#>Order ${row}</a><td id=c${row}>Open<td><button>Refund</button>`)}</table>`);
  await view.inPage("gone.remove(); c7.textContent = 'Paid'");
  assert.equal(
    withoutRefs(await view.snapshot("{ diff: true }")),
    '- navigation: "Link 1" (and 9 in it)\ntable\n row\n  link "Order 7"\n  ~ "Paid"',
  );
  await view.inPage("document.body.innerHTML = '<h1>Done</h1>'");
  assert.ok((await view.snapshot("{ diff: true }")).length <= (await view.snapshot()).length);
});
