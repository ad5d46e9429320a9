import {
  append,
  createTopic,
  focusedId,
  isRefused,
  recordEvents,
  result,
  shadow,
  SHORT,
  timesOut,
  waitsFor,
} from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

for (const [type, value, expected = value] of [
  ["text", "plain words"],
  ["password", "s3cret!"],
  ["email", "a@example.com"],
  ["search", "query"],
  ["tel", "+1 555"],
  ["url", "http://example.com/"],
  ["made-up", "treated as text"],
  ["number", "-12.5"],
  ["number", "1e3"],
  ["number", " 7 ", "7"],
  ["date", "2031-02-28"],
  ["time", "13:45"],
  ["datetime-local", "2031-02-28T05:15"],
  ["month", "2031-07"],
  ["week", "2031-W09"],
  ["range", "42"],
  ["color", "#a1b2c3"],
  ["text", "Привет 世界 👩‍👩‍👧"],
  ["text", "  padded  "],
  ["text", `"quotes" \\ <b>`],
]) {
  test(`fills type=${type} with ${JSON.stringify(value)}`, async ({ page, expect }) => {
    await page.setContent(`<input type="${type}" oninput="window.result = this.value">`);
    await page.locator("input").fill(value);
    expect([await page.inputValue("input"), await result(page)]).toEqual([expected, expected]);
  });
}

for (const [name, html, value = "text"] of [
  ...["checkbox", "radio", "file", "button", "submit", "reset"].map((type) => [
    `type=${type}`,
    `<input id="a" type="${type}">`,
  ]),
  ["letters in a number", `<input id="a" type="number">`, "abc"],
  ["a plain div", `<div id="a">Text</div>`],
  ["a select", `<select id="a"><option>text</option></select>`],
  ["a value that is not a string", `<input id="a">`, 123],
]) {
  test(`refuses ${name}`, async ({ page }) => {
    await page.setContent(html);
    await isRefused(() => page.fill("#a", value));
  });
}

for (const attribute of ["disabled", "readonly", "hidden"]) {
  test(`waits while the input is ${attribute}`, async ({ page, expect }) => {
    await page.setContent(`<input ${attribute}>`);
    await waitsFor(page, page.fill("input", "late"), () =>
      page.$eval("input", (input, attribute) => input.removeAttribute(attribute), attribute),
    );
    expect(await page.inputValue("input")).toBe("late");
  });
}

for (const [name, html] of [
  ["replaces the old value", `<input id="a" value="old">`],
  ["goes through label[for]", `<label id="a" for="b">Name</label><input id="b">`],
  ["goes through a wrapping label", `<label><span id="a">Name</span><input></label>`],
  ["needs no free point to click", `<input id="a"><div style="position: fixed; inset: 0"></div>`],
  ["reaches into a shadow root", shadow(`<input id="a" value="old">`)],
  ["takes focus from another input", `<textarea autofocus></textarea><input id="a">`],
]) {
  test(name, async ({ page, expect }) => {
    await page.setContent(html);
    await page.fill("#a", "new");
    expect(await page.inputValue("input")).toBe("new");
  });
}

for (const [name, html, value, expected = value] of [
  ["an editable div", `<div id="a" contenteditable>old <b>bold</b></div>`, "new"],
  ["a plaintext-only div", `<div id="a" contenteditable="plaintext-only">old</div>`, "new"],
  ["an editable body", `<body id="a" contenteditable>old</body>`, "new"],
  ["a paragraph in an editor", `<div contenteditable><p id="a">old</p><p>kept</p></div>`, "new"],
  ["an editable div with lines", `<div id="a" contenteditable></div>`, "one\ntwo"],
]) {
  test(`fills ${name}`, async ({ page, expect }) => {
    await page.setContent(html);
    await page.fill("#a", value);
    expect(await page.innerText("#a")).toBe(expected);
  });
}

for (const html of [
  `<input value="old">`,
  `<input type="number" value="5">`,
  `<input type="date" value="2031-01-01">`,
  "<textarea>old</textarea>",
]) {
  test(`clear empties ${html}`, async ({ page, expect }) => {
    await page.setContent(html);
    const events = await recordEvents(page, "input");
    await page.getByRole("textbox").or(page.locator("input")).clear();
    expect([await page.inputValue("input, textarea"), await events()]).toEqual(["", ["input"]]);
  });
}

test("clear empties an editable div", async ({ page, expect }) => {
  await page.setContent("<div contenteditable>old</div>");
  await page.locator("div").clear();
  expect(await page.textContent("div")).toBe("");
});

test("keeps line breaks in a textarea", async ({ page, expect }) => {
  await page.setContent("<textarea>old</textarea>");
  await page.fill("textarea", "one\n\ntwo\n");
  expect(await page.inputValue("textarea")).toBe("one\n\ntwo\n");
});

test("obeys maxlength", async ({ page, expect }) => {
  await page.setContent(`<input maxlength="3">`);
  await page.fill("input", "abcdef");
  expect(await page.inputValue("input")).toBe("abc");
});

test("sends one trusted input event, no keys, and change on blur", async ({ page, expect }) => {
  await page.setContent("<input>");
  const events = await recordEvents(page, "keydown beforeinput input change", "type isTrusted");
  await page.fill("input", "abc");
  expect(await events()).toEqual(["beforeinput true", "input true"]);
  await page.locator("input").blur();
  expect((await events()).slice(2)).toEqual(["change true"]);
});

test("a date sends a composed input, then change", async ({ page, expect }) => {
  await page.setContent(`<input type="date">`);
  const events = await recordEvents(page, "input change", "type composed");
  await page.fill("input", "2031-01-02");
  expect(await events()).toEqual(["input true", "change false"]);
});

test("an editor that handles only beforeinput gets the text", async ({ page, expect }) => {
  await page.setContent(
    `<div contenteditable onbeforeinput="event.preventDefault(); window.result = event.data"></div>`,
  );
  await page.fill("div", "модель");
  expect([await result(page), await page.textContent("div")]).toEqual(["модель", ""]);
});

test("bypasses a value setter that the page put on the element", async ({ page, expect }) => {
  await page.setContent(`<input type="date" id="a">
    <script>Object.defineProperty(a, "value", { set() { window.result = "setter" } })</script>`);
  await page.fill("input", "2031-01-02");
  expect([await page.inputValue("input"), await result(page)]).toEqual(["2031-01-02", undefined]);
});

test("leaves the caret at the end", async ({ page, expect }) => {
  await page.setContent("<input>");
  await page.fill("input", "ab");
  await page.keyboard.type("c");
  expect(await page.inputValue("input")).toBe("abc");
});

test("focus and blur send their events", async ({ page, expect }) => {
  await page.setContent(`<input id="a"><div id="b" tabindex="-1">B</div>`);
  const events = await recordEvents(page, "focus blur", "type target.id");
  await page.focus("#a");
  await page.locator("#b").focus();
  await page.locator("#b").blur();
  expect(await events()).toEqual(["focus a", "blur a", "focus b", "blur b"]);
});

test("focus waits for the element", async ({ page, expect }) => {
  await waitsFor(page, page.focus("input"), () => append(page, `<input id="a">`));
  expect(await focusedId(page)).toBe("a");
});

for (const html of [
  `<input id="a" value="some text">`,
  `<textarea id="a">some text</textarea>`,
  `<p id="a">some <b>text</b></p><p>other</p>`,
]) {
  test(`selectText selects ${html}`, async ({ page, expect }) => {
    await page.setContent(html);
    await page.locator("#a").selectText();
    expect(await page.evaluate(() => getSelection().toString())).toBe("some text");
  });
}

test("selectText waits for a hidden element", async ({ page }) => {
  await page.setContent("<p hidden>text</p>");
  await timesOut(page.locator("p").selectText(SHORT));
});
