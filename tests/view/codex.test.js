// Labelled screenshots, and the views that Codex's scripts use.
import assert from "node:assert/strict";
import { test } from "node:test";
import { refOf, useViewSession } from "./support.js";

const view = useViewSession();
const FORM = `<title>Form</title><button onclick="document.title='saved'" oncontextmenu="document.title='menu'">Save &lt;all&gt;</button>
  <input id=words aria-label=Words value="one two one"><input type=checkbox aria-label=Agree>
  <select aria-label=Size><option>S<option>M</select><details><summary>More</summary>Inside</details>
  <div style="height:3000px"></div><a href=#>Far</a>`;
const indexOf = (text, name) => Number(new RegExp(`(\\d+) \\w+ ${name}`).exec(text)[1]);
const untilScrolled = () => view.output("await page.waitForFunction(() => scrollY >= 300)");

test("dom_cua lists the controls on screen, and acts on them", async () => {
  await view.open(FORM);
  const dom = await view.value("tab.dom_cua.get_visible_dom()");
  assert.match(
    dom,
    /^<button node_id=1>Save &lt;all&gt;<\/button>\n<input node_id=2 role="textbox" value="one two one">Words<\/input>\n/,
  );
  assert.doesNotMatch(dom, /Far/);
  await view.output(`await tab.dom_cua.click({ node_id: "1" }); await tab.dom_cua.double_click({ node_id: 2 });
    await tab.dom_cua.keypress({ keys: ["CTRL", "A"] }); await tab.dom_cua.type({ text: "new" }); await tab.dom_cua.scroll({ x: 0, y: 400 })`);
  assert.deepEqual(await view.value("Promise.all([tab.title(), tab.ref('e2').inputValue()])"), ["saved", "new"]);
  await untilScrolled();
});

test("ax numbers the tree, and acts by number", async () => {
  await view.open(FORM);
  const state = await view.value("tab.ax.get()");
  assert.match(
    state,
    /^Browser tab: \d+, Title: "Form", URL: "http[^\n]*\.\n1 button Save <all>\n2 textbox Words, Value: one two one\n/,
  );
  assert.match(state, /\n\t\d+ option M\n/);
  const [agree, size, more] = ["Agree", "Size", "More"].map((name) => indexOf(state, name));
  await view.output(`const { ax } = tab;
    await ax.selectText(2, "one", { prefix: "two " }); await ax.typeText("3"); await ax.pressKey("Home"); await ax.paste(null, "0 ");
    await ax.setValue(${agree}, "true"); await ax.setValue(${size}, "M"); await ax.click(1, { mouseButton: "r" });
    for (const action of ["Expand", "AXExpand"]) await ax.performSecondaryAction(${more}, action)`);
  const after = await view.value("tab.ax.get()");
  assert.match(
    after,
    new RegExp(
      `"menu"[^]*2 textbox Words, Value: 0 one two 3\n${agree} checkbox Agree, checked\n${size} combobox Size, Value: M[^]*Inside`,
    ),
  );
  await view.output(
    'await ax.setValue(2, "x"); await ax.pressKey(2, "ctrl+a"); await ax.typeText("y"); await ax.click([20, 15]); await ax.scroll([600, 400], "d")',
  );
  await untilScrolled();
  const { text, images } = await view.js('await ax.write("both")');
  assert.match(text, /"saved"[^]*Value: y\b/);
  assert.equal(images.length, 1);
  assert.equal((await view.failure('ax.scroll(1, "sideways")')).code, "bad-argument");
});

test("elementInfo describes what is under a point, within frames too", async () => {
  const frame = view.server.cross.html(
    '<body style="margin:0"><button id=pay style="width:80px;height:40px"><b>Pay</b></button>',
  );
  await view.open(`<iframe id=shop src="${frame}" style="position:absolute;left:100px;top:50px;border:0"></iframe>`);
  const [info, ...others] = await view.value("page.elementInfo({ x: 140, y: 70 })");
  assert.deepEqual([info.tagName, info.role, info.ariaName, others], ["button", "button", "Pay", []]);
  assert.deepEqual(info.boundingBox, { x: 100, y: 50, width: 80, height: 40 });
  assert.deepEqual([info.selector.primary, info.selector.frameSelectors], ["#pay", ["#shop"]]);
  assert.equal(info.ref, refOf(await view.snapshot(), "Pay"));
  assert.equal((await view.value("page.elementInfo({ x: 140, y: 70, includeNonInteractable: true })"))[0].tagName, "b");
  assert.deepEqual(await view.value("page.elementInfo({ x: 900, y: 600 })"), []);
});

test("labels are in the picture that asks for them, and in no later one", async () => {
  await view.open(`<iframe src="${view.server.cross.html("<p><button>Pay</button>")}"></iframe>`);
  const sameAsPlain = await view.value(`(async () => {
    const plain = await tab.screenshot();
    const pictures = [await tab.screenshot({ labels: true }), await page.elementScreenshot({ x: 35, y: 30 }), await tab.screenshot()];
    return pictures.map((picture) => picture.equals(plain));
  })()`);
  assert.deepEqual(sameAsPlain, [false, false, true]);
  assert.equal(await view.value('tab.ref("e1").textContent()'), "Pay");
});
