import { createTopic, ids, isRefused, recordEvents, SHORT, timesOut, waitsFor } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const ariaToggle = (role) =>
  `<div id="a" role="${role}" aria-checked="false" onclick="this.ariaChecked = this.ariaChecked !== 'true'">A</div>`;

for (const [name, html] of [
  ["a checkbox", `<input id="a" type="checkbox">`],
  ["through label[for]", `<label id="a" for="b">B</label><input id="b" type="checkbox">`],
  ["a hidden checkbox through its label", `<label><b id="a">B</b><input type="checkbox" hidden></label>`],
  ...["checkbox", "switch", "menuitemcheckbox"].map((role) => [`role=${role}`, ariaToggle(role)]),
]) {
  test(`checks and unchecks ${name}`, async ({ page, expect }) => {
    await page.setContent(html);
    await page.check("#a");
    expect(await page.isChecked("#a")).toBe(true);
    await page.uncheck("#a");
    expect(await page.isChecked("#a")).toBe(false);
  });
}

test("setChecked clicks only when the state differs", async ({ page, expect }) => {
  await page.setContent(`<input type="checkbox">`);
  const events = await recordEvents(page, "change", "target.checked");
  for (const state of [false, true, true, false]) await page.locator("input").setChecked(state);
  expect(await events()).toEqual(["true", "false"]);
});

test("checking a radio clears its group", async ({ page, expect }) => {
  await page.setContent(`<input id="a" type="radio" name="g" checked><input id="b" type="radio" name="g">`);
  await page.check("#b");
  expect(await ids(page.locator(":checked"))).toBe("b");
});

test("a trial check changes nothing", async ({ page, expect }) => {
  await page.setContent(`<input type="checkbox">`);
  await page.check("input", { trial: true });
  expect(await page.isChecked("input")).toBe(false);
});

test("check waits while the box is disabled", async ({ page }) => {
  await page.setContent(`<input type="checkbox" disabled>`);
  await timesOut(page.check("input", SHORT));
});

for (const [name, html, method, argument] of [
  ["check refuses a plain div", `<div id="a">A</div>`, "check"],
  ["check refuses a text input", `<input id="a">`, "check"],
  ["check fails when the click changes nothing", `<input id="a" type="checkbox" onclick="return false">`, "check"],
  ["uncheck refuses a checked radio", `<input id="a" type="radio" checked>`, "uncheck"],
  ["selectOption refuses a div", `<div id="a">A</div>`, "selectOption", "a"],
  ["selectOption refuses a number", `<select id="a"><option>1</option></select>`, "selectOption", 1],
  ["setInputFiles refuses a div", `<div id="a">A</div>`, "setInputFiles", []],
]) {
  test(name, async ({ page }) => {
    await page.setContent(html);
    await isRefused(() => page.locator("#a")[method](argument));
  });
}

const select = (attributes = "") => `<select id="s" ${attributes}><option value="r">Red</option>
  <option value="g">  Dark   green </option><optgroup label="More"><option value="b" label="Blue">ignored</option>
  </optgroup><option value="">None</option><option>Plain</option></select>`;
const selected = (page) => page.$eval("select", (select) => Array.from(select.selectedOptions, ({ value }) => value));

for (const [choice, expected, attributes = ""] of [
  ["g", ["g"]],
  ["Dark green", ["g"]],
  ["Plain", ["Plain"]],
  ["", [""]],
  [{ value: "b" }, ["b"]],
  [{ label: "Blue" }, ["b"]],
  [{ index: 1 }, ["g"]],
  [{ index: 0 }, ["r"]],
  [{ value: "g", label: "Dark green" }, ["g"]],
  [["b", "g"], ["g"]],
  [null, []],
  [[], []],
  [["b", "r"], ["r", "b"], "multiple"],
  [[{ index: 1 }, { label: "Blue" }], ["g", "b"], "multiple"],
]) {
  test(`selectOption ${JSON.stringify(choice)} ${attributes}`.trim(), async ({ page, expect }) => {
    await page.setContent(select(attributes));
    expect(await page.selectOption("select", choice)).toEqual(expected);
    expect(await selected(page)).toEqual(expected);
  });
}

for (const [name, html, choice] of [
  ["a missing option", select(), "purple"],
  ["a value and a label of different options", select(), { value: "r", label: "Blue" }],
  ["one missing option of several", select("multiple"), ["r", "purple"]],
  ["a disabled select", select("disabled"), "g"],
  ["a hidden select", select("hidden"), "g"],
  ["a disabled option", "<select><option>a</option><option disabled>b</option></select>", "b"],
]) {
  test(`selectOption times out on ${name}`, async ({ page }) => {
    await page.setContent(html);
    await timesOut(page.selectOption("select", choice, SHORT));
  });
}

test("selectOption sends input, then change", async ({ page, expect }) => {
  await page.setContent(select());
  const events = await recordEvents(page, "input change", "type target.value bubbles");
  await page.locator("select").selectOption("b");
  expect(await events()).toEqual(["input b true", "change b true"]);
});

test("selectOption replaces an earlier multiple choice", async ({ page, expect }) => {
  await page.setContent(select("multiple"));
  await page.selectOption("select", ["r", "g"]);
  await page.selectOption("select", "b");
  expect(await selected(page)).toEqual(["b"]);
});

test("selectOption takes an element handle, through a label", async ({ page, expect }) => {
  await page.setContent(`<label for="s">Colour</label>${select()}`);
  expect(await page.selectOption("label", await page.$("[value=b]"))).toEqual(["b"]);
});

test("selectOption waits for the option", async ({ page, expect }) => {
  await page.setContent(select());
  const choosing = page.selectOption("select", "late");
  expect(await waitsFor(page, choosing, () => page.evaluate("s.add(new Option('late'))"))).toEqual(["late"]);
});

test("selectOption with force reaches a hidden select", async ({ page, expect }) => {
  await page.setContent(select("hidden"));
  expect(await page.selectOption("select", "g", { force: true })).toEqual(["g"]);
});

test("an ARIA radio button can be unchecked", async ({ page, expect }) => {
  await page.setContent(`<p role=radio aria-checked=true onclick="ariaChecked = false">Yes</p>`);
  await page.uncheck("p");
  expect(await page.isChecked("p")).toBe(false);
});
