import { createTopic, isRefused, SHORT, timesOut } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

for (const [method, html, expected, argument] of [
  ["textContent", `<p id="a"> one  <b hidden>two</b></p>`, " one  two"],
  ["innerText", `<p id="a"> one  <b hidden>two</b><br>three</p>`, "one\nthree"],
  ["innerHTML", `<p id="a">a &amp; <b>b</b></p>`, "a &amp; <b>b</b>"],
  ["getAttribute", `<p id="a" data-x="é 1"></p>`, "é 1", "data-x"],
  ["getAttribute", `<p id="a" hidden></p>`, "", "hidden"],
  ["getAttribute", `<p id="a"></p>`, null, "title"],
  ["inputValue", `<select id="a"><option>x<option selected value="v">y</select>`, "v"],
  ["inputValue", `<label id="a">L<input value="v"></label>`, "v"],
  ["isVisible", `<p id="a" style="opacity: 0">x</p>`, true],
  ["isVisible", `<p id="a" style="position: fixed; left: -999px">x</p>`, true],
  ["isVisible", `<p id="a" aria-hidden="true">x</p>`, true],
  ["isVisible", `<p id="a" style="display: contents">x</p>`, true],
  ["isVisible", `<p id="a" style="display: contents"><b hidden>x</b></p>`, false],
  ["isVisible", `<p style="visibility: hidden"><b id="a" style="visibility: visible">x</b></p>`, true],
  ["isVisible", `<p id="a"></p>`, false],
  ["isVisible", `<details><p id="a">x</p></details>`, false],
  ["isVisible", `<div style="content-visibility: hidden"><p id="a">x</p></div>`, false],
  ["isVisible", "<p>no match</p>", false],
  ["isHidden", "<p>no match</p>", true],
  ["isHidden", `<p id="a">x</p>`, false],
  ["isEnabled", `<p id="a" disabled>x</p>`, true],
  ["isEnabled", `<button disabled><b id="a">x</b></button>`, false],
  ["isDisabled", `<fieldset disabled><input id="a"></fieldset>`, true],
  ["isDisabled", `<select><optgroup disabled><option id="a">x</select>`, true],
  ["isDisabled", `<p id="a" role="button" aria-disabled="true">x</p>`, true],
  ["isDisabled", `<label id="a">L<input disabled></label>`, true],
  ["isEditable", `<input id="a">`, true],
  ["isEditable", `<input id="a" disabled>`, false],
  ["isEditable", `<textarea id="a" readonly></textarea>`, false],
  ["isEditable", `<p id="a" contenteditable>x</p>`, true],
  ["isEditable", `<p id="a" role="textbox" aria-readonly="true">x</p>`, false],
  ["isChecked", `<p id="a" role="radio" aria-checked="true">x</p>`, true],
  ["isChecked", `<p id="a" role="checkbox" aria-checked="mixed">x</p>`, false],
  ["boundingBox", `<p id="a" hidden>x</p>`, null],
  [
    "boundingBox",
    `<div id="a" style="margin: 12px; width: 10.5px; height: 20px; padding: 1px; border: 2px solid"></div>`,
    { x: 20, y: 12, width: 16.5, height: 26 },
  ],
  [
    "boundingBox",
    `<div id="a" style="width: 20px; height: 10px; scale: 2; transform-origin: 0 0"></div>`,
    { x: 8, y: 8, width: 40, height: 20 },
  ],
  [
    "boundingBox",
    `<svg><rect id="a" x="2" y="3" width="30" height="40"/></svg>`,
    { x: 10, y: 11, width: 30, height: 40 },
  ],
]) {
  test(`${method} of ${html}`, async ({ page, expect }) => {
    await page.setContent(html);
    expect(await page.locator("#a")[method](argument)).toEqual(expected);
  });
}

for (const [method, html] of [
  ["inputValue", `<p id="a">x</p>`],
  ["isChecked", `<p id="a">x</p>`],
  ["isEditable", `<p id="a">x</p>`],
  ["innerText", `<svg id="a"></svg>`],
]) {
  test(`${method} refuses ${html}`, async ({ page }) => {
    await page.setContent(html);
    await isRefused(page.locator("#a")[method]());
  });
}

test("reads wait for their element", async ({ page }) => {
  const methods = ["textContent", "innerText", "innerHTML", "inputValue", "isEnabled", "isChecked", "boundingBox"];
  await Promise.all(methods.map((method) => timesOut(page.locator("#missing")[method](SHORT))));
});

test("the page's shorthands read the first match", async ({ page, expect }) => {
  await page.setContent(`<button name="n"><b>A</b></button><button disabled hidden>B</button>`);
  const methods = ["textContent", "innerText", "innerHTML", "isVisible", "isHidden", "isEnabled", "isDisabled"];
  const values = await Promise.all(methods.map((method) => page[method]("button")));
  expect(values).toEqual(["A", "A", "<b>A</b>", true, false, true, false]);
  expect(await page.getAttribute("button", "name")).toBe("n");
});

test("allTextContents and allInnerTexts", async ({ page, expect }) => {
  await page.setContent("<p> a <b hidden>x</b></p><p>b</p>");
  expect(await page.locator("p").allTextContents()).toEqual([" a x", "b"]);
  expect(await page.locator("p").allInnerTexts()).toEqual(["a", "b"]);
  expect(await page.locator("i").allInnerTexts()).toEqual([]);
});

test("scrollIntoViewIfNeeded moves the box into the viewport", async ({ page, expect }) => {
  await page.setContent(`<body style="margin: 2000px 0"><div style="height: 20px"></div>`);
  expect((await page.locator("div").boundingBox()).y).toBe(2000);
  await page.locator("div").scrollIntoViewIfNeeded();
  expect((await page.locator("div").boundingBox()).y).toBe(350);
});
