// Controls that libraries build out of ordinary elements. `tests/gallery/` has the real ones; these are the cases
// that must fail, or that no library there shows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { usePageSession } from "../support/page-session.js";

const it = usePageSession();
const SHORT = "{ timeout: 500 }";
const load = (html) => it.run(it.server.html(html), (page) => (globalThis.page = page).locator("body").isVisible());
const read = (expression) => it.value(`page.evaluate(${JSON.stringify(expression)})`);

const editor = (
  onPaste,
) => `<div style="position:relative;height:60px"><textarea id=keys style="opacity:0"></textarea></div>
  <script>
    let all = false; model = "old";
    keys.onkeydown = (event) => (all = event.key === "a" || all);
    keys.onpaste = (event) => { const text = event.clipboardData.getData("text/plain"); ${onPaste}; return false };
    keys.oncopy = (event) => (event.clipboardData.setData("text/plain", all ? model : ""), false);
  </script>`;

test("an editor that reformats its text fails the fill", async () => {
  await load(editor(`model = text.replaceAll("\\n", "\\n  ")`));
  const { code, outcome, message } = await it.failure(`page.fill("textarea", "a\\nb")`);
  assert.deepEqual([code, outcome], ["wrong-state", "unknown"]);
  assert.match(message, /did not end up with exactly this text/);
});

test("an editor that applies a paste late is filled", async () => {
  await load(editor(`setTimeout(() => (model = text), 100)`));
  await it.output(`await page.fill("textarea", "a\\nb")`);
  assert.equal(await read("model"), "a\nb");
});

const DEBOUNCED = `<input id=field oninput="clearTimeout(window.timer); timer = setTimeout(() => (top.copy = value), 300)"
  onkeydown="if (event.key === 'Enter') top.sent = top.copy">`;
const SEND = `<button style="position:fixed;inset:0 0 auto auto;width:50px;height:50px" onclick="sent = window.copy">Send</button>`;
for (const [name, html, steps] of [
  ["a click", DEBOUNCED + SEND, `await page.fill("input", "new"); await page.click("button")`],
  ["Enter", DEBOUNCED, `await page.fill("input", "new"); await page.keyboard.press("Enter")`],
  ["Space on a button", DEBOUNCED + SEND, `await page.fill("input", "new"); await page.press("button", "Space")`],
  [
    "a choice in a select",
    `${DEBOUNCED}<select onchange="sent = window.copy"><option>Draft<option>Publish</select>`,
    `await page.fill("input", "new"); await page.selectOption("select", "Publish")`,
  ],
  ["a click by point", DEBOUNCED + SEND, `await page.type("input", "new"); await page.mouse.click(1260, 20)`],
  [
    "a click outside the field's frame",
    `<iframe srcdoc="${DEBOUNCED.replaceAll('"', "&quot;")}"></iframe>${SEND}`,
    `await page.frameLocator("iframe").locator("input").fill("new"); await page.click("button")`,
  ],
]) {
  test(`${name} lets the timer of the last typing run first`, async () => {
    await load(html);
    await it.output(steps);
    assert.equal(await read("window.sent"), "new");
  });
}

const boxes = (attributes) =>
  `<p oninput="event.target.value = event.target.value.slice(0, 1); event.target.nextSibling?.focus()">${`<input size=1 ${attributes}>`.repeat(4)}</p>`;
const BOX_VALUES = `[...document.querySelectorAll("input")].map((box) => box.value).join()`;
for (const attributes of ["maxlength=1", "maxlength=1 value=9", ""]) {
  test(`a code is spread over boxes with "${attributes}"`, async () => {
    await load(boxes(attributes));
    await it.output(`await page.locator("input").first().fill("4029")`);
    assert.equal(await read(BOX_VALUES), "4,0,2,9");
  });
}

test("a code that is too long for its boxes is not begun, and narrow fields are no boxes", async () => {
  await load(boxes("maxlength=1"));
  const { code, outcome } = await it.failure(`page.locator("input").first().fill("40291")`);
  assert.deepEqual([code, outcome], ["bad-value", "not-sent"]);
  await load("<input size=1>".repeat(4));
  await it.output(`await page.locator("input").first().fill("4029")`);
  assert.equal(await read(BOX_VALUES), "4029,,,");
});

const STYLED_BOX = `<label><input type=checkbox style="position:absolute;width:0;height:0;margin:0"><span>Gift</span></label>`;
const OWN_COVER = `<div style="position:relative;width:200px" onclick="clicks = 1"><input role=combobox style="width:100%">
  <div style="position:absolute;inset:0">Choose</div></div>`;
const KEYS_ONLY = `<div role=button tabindex=0 style="position:fixed;left:-1px;top:-1px;width:1px;height:1px" onclick="clicks = 1"></div>`;
for (const [name, html, selector, state] of [
  ["of no size in its label", STYLED_BOX, "input", "document.querySelector('input').checked"],
  ["under its own placeholder", OWN_COVER, "input", "window.clicks === 1"],
  ["that is only for screen readers", KEYS_ONLY, "[role=button]", "window.clicks === 1"],
]) {
  test(`a control ${name} is clicked, unless a dialog is over it`, async () => {
    await load(`${html}<div id=cover role=dialog aria-modal=true style="position:fixed;inset:0"></div>`);
    assert.equal((await it.failure(`page.click("${selector}", ${SHORT})`)).outcome, "not-sent");
    assert.equal(await read(`cover.remove(), ${state}`), false);
    await it.output(`await page.click("${selector}")`);
    assert.equal(await read(state), true);
  });
}

test("a hint fits the reason why a control cannot be used", async () => {
  await load(`<button id=flat style="all:unset;display:block"></button><button id=far style="position:fixed;left:-500px">Far</button>
    <input id=plain type=checkbox hidden><label for=plain>Gift</label><input id=list role=combobox readonly>`);
  for (const [call, hint] of [
    [`click("#flat", ${SHORT})`, /no size/],
    [`click("#far", ${SHORT})`, /No scrolling reaches it/],
    [`check("#plain", ${SHORT})`, /label/],
    [`fill("#list", "a", ${SHORT})`, /selectOption/],
  ]) {
    assert.match((await it.failure(`page.${call}`)).hint, hint);
  }
});

test("check() waits for a state that comes late, and clicks once", async () => {
  await load(
    `<p role=checkbox aria-checked=false onclick="title += 'x'; setTimeout(() => (ariaChecked = true), 250)">Gift`,
  );
  await it.output(`await page.check("p")`);
  assert.equal(await it.value(`page.getAttribute("p", "title")`), "x");
});

const combobox = (
  onChoice,
) => `<input id=box role=combobox aria-controls=cities value=Old onclick="cities.hidden = false"
    onkeydown="cities.hidden ||= event.key === 'Escape'">
  <ul id=cities role=listbox hidden onclick="${onChoice}; hidden = true"><li role=option>Oslo<li role=option>Lima</ul>`;

test("a choice that the combobox ignores fails", async () => {
  await load(combobox(""));
  const { code, message } = await it.failure(`page.selectOption("input", "Lima")`);
  assert.equal(code, "wrong-state");
  assert.match(message, /it shows "Old"/);
});

test("a missing option is reported with those there are, and the combobox is left as it was", async () => {
  await load(combobox("box.value = event.target.textContent"));
  assert.match((await it.failure(`page.selectOption("input", "Rome", { timeout: 2000 })`)).message, /"Oslo", "Lima"/);
  assert.deepEqual(await read("[box.value, cities.hidden]"), ["Old", true]);
  assert.deepEqual(await it.value(`page.selectOption("input", { index: 1 })`), ["Lima"]);
});

test("selectOption never clicks a plain button", async () => {
  await load(`<button onclick="clicks = 1">Delete</button>`);
  assert.equal((await it.failure(`page.selectOption("button", "a")`)).code, "wrong-element");
  assert.equal(await read("typeof clicks"), "undefined");
});

test("a slider is set whichever way it runs, and refuses what it cannot reach", async () => {
  await load(`<p role=slider tabindex=0 aria-valuemin=0 aria-valuemax=100 aria-valuenow=50
    onkeydown="ariaValueNow -= { ArrowRight: 5, ArrowLeft: -5 }[event.key] ?? 0">Volume`);
  await it.output(`await page.fill("p", "70")`);
  assert.equal(await it.value(`page.getAttribute("p", "aria-valuenow")`), "70");
  assert.match((await it.failure(`page.fill("p", "81")`)).message, /is now at "80"/);
  assert.match((await it.failure(`page.fill("p", "101")`)).message, /from 0 up to 100/);
});

test("a drag follows a destination that moves away, and says when nothing changed", async () => {
  await load(`<p id=card style="user-select:none">Card</p><p id=still>Still</p>
    <div id=bin style="position:relative;height:40px" onpointerenter="style.top = '200px'" onpointerup="this.append('Card')"></div>`);
  assert.match((await it.js(`await page.dragAndDrop("#card", "#still")`)).notices, /Nothing changed when/);
  assert.doesNotMatch((await it.js(`await page.dragAndDrop("#card", "#bin")`)).notices, /Nothing changed/);
  assert.equal(await read("bin.textContent"), "Card");
});

test("drop() gives files and text to a zone, and fails elsewhere", async () => {
  await load(`<h1>Title</h1><p ondragover="return false"
    ondrop="got = [event.dataTransfer.files[0].name, event.dataTransfer.getData('text/plain')]">Zone`);
  const payload = `{ files: { name: "a.txt", buffer: "hello" }, data: { "text/plain": "words" } }`;
  await it.output(`await page.locator("p").drop(${payload})`);
  assert.deepEqual(await read("got"), ["a.txt", "words"]);
  assert.match((await it.failure(`page.locator("h1").drop(${payload})`)).message, /does not accept the drop/);
  assert.match((await it.failure(`page.locator("p").drop({})`)).message, /expected \{ files \} or \{ data \}/);
  assert.equal((await it.failure(`page.locator("p").drop({ files: "/etc/hostname" })`)).layer, "policy");
});

test("a script answers File System Access pickers, and gets what is saved as a download", async () => {
  await load(`<button onclick="edit()">Open</button><script>
    async function edit() {
      const [handle] = await showOpenFilePicker();
      const writable = await handle.createWritable();
      await writable.write((await (await handle.getFile()).text()).toUpperCase());
      await writable.close();
    }</script>`);
  const saved = await it.value(`(async () => {
    const [choosing, saving] = [page.waitForEvent("filechooser"), page.waitForEvent("download")];
    await page.click("button");
    await (await choosing).setFiles({ name: "a.txt", buffer: "hello" });
    const download = await saving;
    return [download.suggestedFilename(), await (await import("node:fs/promises")).readFile(await download.path(), "utf8")];
  })()`);
  assert.deepEqual(saved, ["a.txt", "HELLO"]);
});

const chooser = (control, options, onPick, list = "") => `<div>${control}<span id=note></span></div>
  <ul id=list role=listbox ${list} hidden>${options.map((label) => `<li role=option>${label}`).join("")}</ul>
  <script>
    const show = (isOpen) => ((list.hidden = !isOpen), (box.ariaExpanded = isOpen));
    box.onclick = () => show(true);
    box.onkeydown = (event) => event.key === "Escape" && show(false);
    list.onclick = (event) => { ${onPick} };
  </script>`;
const COMBOBOX = "id=box role=combobox tabindex=0 aria-expanded=false aria-controls=list";
const closed = (text) => `<div ${COMBOBOX} style="width:200px">${text}</div>`;
for (const [name, html, step] of [
  ["another option", chooser(closed("S"), ["S", "M", "L"], "show(false); box.textContent = 'M'"), `selectOption("L")`],
  ["a refusal", chooser(closed("Size"), ["L"], "show(false); note.textContent = 'Sold out'"), `selectOption("L")`],
  ["the text that was searched for", chooser(`<input ${COMBOBOX} value=Peru>`, ["Peru"], ""), `selectOption("Peru")`],
  [
    "a longer label",
    chooser(closed("Paris, Texas"), ["Paris", "Paris, Texas"], "", "aria-multiselectable=true"),
    `selectOption(["Paris"])`,
  ],
  [
    "a number with the same digits",
    `<input id=box role=spinbutton oninput="value = value.replace('.', '')">`,
    `fill("1.5")`,
  ],
  [
    "a text that was there",
    `<div contenteditable><p id=box>not approved</div><script>addEventListener("beforeinput", (event) => event.preventDefault())</script>`,
    `fill("approved")`,
  ],
]) {
  test(`${name} does not pass for the result`, async () => {
    await load(html);
    assert.equal((await it.failure(`page.locator("#box").${step}`)).code, "wrong-state");
  });
}

test("a code goes into its own row of boxes, is masked there, and spills into no other field", async () => {
  const row = `<div>${`<input style="width:30px" oninput="value = value[0] ?? ''">`.repeat(4)}</div>`;
  const narrow = ["Initial", "Age", "Qty"].map((name) => `<label>${name} <input maxlength=1></label>`).join("");
  await load(`<form>${row}${row}</form><form>${narrow}</form>`);
  await it.output(`await page.locator("input").first().fill("12-34"); await page.getByLabel("Initial").fill("Ann")`);
  assert.equal(
    await read(`[...document.querySelectorAll("input")].map((box) => box.value || "_").join("")`),
    "1234____A__",
  );
  assert.doesNotMatch(await it.value(`page.locator("form").first().ariaSnapshot()`), /\d/);
});

test("a drag does not chase an item that has made way, though the press gave its source a class", async () => {
  const library = readFileSync(new URL(import.meta.resolve("sortablejs/Sortable.min.js")), "utf8");
  await load("<ul id=list><li>One<li>Two<li>Three</ul>");
  await read(`${library}; new Sortable(list, { forceFallback: true, onChange: () => moves++ }); moves = 0`);
  await it.output(`await page.getByText("One").dragTo(page.getByText("Two"))`);
  assert.deepEqual(await read("[list.textContent, moves]"), ["TwoOneThree", 1]);
});

test("a drag follows a bin that slides away, though neither it nor the card had a class", async () => {
  await load(`<section><div id=card style="width:80px;height:40px" onpointerdown="className = 'dragging'">Card</div></section>
    <aside><div id=bin style="position:absolute;left:400px;top:100px;width:80px;height:60px"
      onpointerenter="style.top = '300px'" onpointerup="textContent = 'Dropped'">Bin</div></aside>`);
  await it.output(`await page.locator("#card").dragTo(page.locator("#bin"))`);
  assert.equal(await read("bin.textContent"), "Dropped");
});

test("a long list is scrolled to its end, where it loads the option", async () => {
  await load(`<p role=combobox aria-controls=list onclick="list.hidden = false" id=box>None</p>
    <div role=listbox id=list hidden style="height:100px;overflow:auto"
      onclick="box.textContent = event.target.textContent; hidden = true">${"<div role=option>Early</div>".repeat(200)}</div>
    <script>
      scrolls = 0;
      list.onscroll = () => {
        scrolls++;
        if (list.children.length === 200 && list.scrollTop + 110 > list.scrollHeight)
          list.insertAdjacentHTML("beforeend", "<div role=option>Late</div>");
      };
    </script>`);
  await it.output(`await page.selectOption("#box", "Late")`);
  assert.deepEqual(await read("[box.textContent, scrolls < 10]"), ["Late", true]);
});

for (const [name, columns, first, all, wanted] of [
  ["grows once its few first options are scrolled", 1, 15, 115, 50],
  ["has columns", 8, 640, 640, 300],
]) {
  test(`no option is skipped in a virtual list that ${name}`, async () => {
    await load(`<p role=combobox aria-controls=list onclick="list.hidden = false" id=box>None</p>
      <div role=listbox id=list hidden style="height:300px;overflow:auto"
        onclick="box.textContent = event.target.textContent; hidden = true"><div id=rows style="position:relative"></div></div>
      <script>
        let count = ${first};
        (list.onscroll = () => {
          if (list.scrollTop > 0) count = ${all};
          rows.style.height = (count / ${columns}) * 30 + "px";
          const start = Math.floor(list.scrollTop / 30) * ${columns};
          rows.innerHTML = Array.from({ length: Math.min(11 * ${columns}, count - start) }, (_, n) => start + n)
            .map((n) => \`<div role=option style="position:absolute;height:30px;left:\${(n % ${columns}) * 90}px;
              top:\${Math.floor(n / ${columns}) * 30}px">Item \${n}</div>\`)
            .join("");
        })();
      </script>`);
    await it.output(`await page.selectOption("#box", "Item ${wanted}")`);
    assert.equal(await read("box.textContent"), `Item ${wanted}`);
  });
}
