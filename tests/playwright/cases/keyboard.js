import { createTopic, focusedId, isRefused, recordEvents } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

for (const [key, expected] of [
  ["a", "a KeyA 65 0"],
  ["A", "A KeyA 65 0"],
  ["KeyQ", "q KeyQ 81 0"],
  ["Digit5", "5 Digit5 53 0"],
  ["$", "$ Digit4 52 0"],
  ["+", "+ Equal 187 0"],
  ["Backquote", "` Backquote 192 0"],
  ["Space", "  Space 32 0"],
  ["Enter", "Enter Enter 13 0"],
  ["\n", "Enter Enter 13 0"],
  ["NumpadEnter", "Enter NumpadEnter 13 3"],
  ["Escape", "Escape Escape 27 0"],
  ["ArrowLeft", "ArrowLeft ArrowLeft 37 0"],
  ["PageDown", "PageDown PageDown 34 0"],
  ["F2", "F2 F2 113 0"],
  ["Shift", "Shift ShiftLeft 16 1"],
  ["ControlRight", "Control ControlRight 17 2"],
  ["Meta", "Meta MetaLeft 91 1"],
  ["NumpadAdd", "+ NumpadAdd 107 3"],
]) {
  test(`press ${JSON.stringify(key)} has its key, code, keyCode and location`, async ({ page, expect }) => {
    const events = await recordEvents(page, "keydown keyup", "key code keyCode location");
    await page.keyboard.press(key);
    expect(await events()).toEqual([expected, expected]);
  });
}

for (const [keys, expected] of [
  ["Backspace", "one tw"],
  ["Home Delete", "ne two"],
  ["ArrowLeft ArrowLeft x", "one txwo"],
  ["Enter x", "one two\nx"],
  ["Shift+ArrowLeft Shift+ArrowLeft x", "one tx"],
  ["ControlOrMeta+a x", "x"],
  ["ControlOrMeta+A Delete", ""],
  ["Shift+KeyB", "one twoB"],
  ["Shift+Digit1", "one two!"],
  ["Shift++", "one two+"],
  ["Control+q Alt+q", "one two"],
  ["Shift+Enter", "one two\n"],
  ["Shift+Home Backspace", ""],
  ["Space", "one two "],
  ["ControlOrMeta+a ControlOrMeta+x ControlOrMeta+v ControlOrMeta+v", "one twoone two"],
  ["ControlOrMeta+a Delete ControlOrMeta+z", "one two"],
]) {
  test(`editing with ${keys}`, async ({ page, expect }) => {
    await page.setContent("<textarea></textarea>");
    await page.fill("textarea", "one two");
    for (const key of keys.split(" ")) await page.keyboard.press(key);
    expect(await page.inputValue("textarea")).toBe(expected);
  });
}

for (const [name, act, expected, fields = "type"] of [
  ["a character sends four events", (keyboard) => keyboard.type("a"), ["keydown", "keypress", "input", "keyup"]],
  [
    "a character off the keyboard is only inserted",
    (keyboard) => keyboard.type("é🙂"),
    ["input é", "input 🙂"],
    "type data",
  ],
  ["insertText sends one input event", (keyboard) => keyboard.insertText("abc"), ["input abc"], "type data"],
  ["down alone sends no keyup", (keyboard) => keyboard.down("a"), ["keydown", "keypress", "input"]],
  [
    "a chord is released in reverse",
    (keyboard) => keyboard.press("Control+Shift+F2"),
    [
      "Control true false",
      "Shift true true",
      "F2 true true",
      "F2 true true",
      "Shift true false",
      "Control false false",
    ],
    "key ctrlKey shiftKey",
  ],
  [
    "a second down repeats",
    async (keyboard) => {
      for (const method of ["down", "down", "up", "down"]) await keyboard[method]("F2");
    },
    ["keydown false", "keydown true", "keyup false", "keydown false"],
    "type repeat",
  ],
  ["key events are trusted", (keyboard) => keyboard.press("Escape"), ["true", "true"], "isTrusted"],
]) {
  test(name, async ({ page, expect }) => {
    await page.setContent("<input>");
    await page.focus("input");
    const events = await recordEvents(page, "keydown keypress input keyup", fields);
    await act(page.keyboard);
    expect(await events()).toEqual(expected);
  });
}

for (const key of ["NoSuchKey", "ё", "Control+Nope"]) {
  test(`press refuses ${key}`, ({ page }) => isRefused(page.keyboard.press(key)));
}

test("types every printable ASCII character", async ({ page, expect }) => {
  const text = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));
  await page.setContent("<input>");
  await page.locator("input").pressSequentially(text);
  expect(await page.inputValue("input")).toBe(text);
});

test("a prevented keydown types nothing", async ({ page, expect }) => {
  await page.setContent(`<input onkeydown="if (event.key === 'b') event.preventDefault()">`);
  await page.type("input", "abc");
  expect(await page.inputValue("input")).toBe("ac");
});

test("typing into an unfocused input starts at its beginning", async ({ page, expect }) => {
  await page.setContent(`<input value="end">`);
  await page.locator("input").type("start ");
  expect(await page.inputValue("input")).toBe("start end");
});

test("typing into a focused input keeps its selection", async ({ page, expect }) => {
  await page.setContent(`<input id="a" value="abcd"><script>a.focus(); a.setSelectionRange(1, 3)</script>`);
  await page.locator("input").press("X");
  expect(await page.inputValue("input")).toBe("aXd");
});

test("typing follows the focus", async ({ page, expect }) => {
  await page.setContent(`<input id="a" oninput="b.focus()"><input id="b">`);
  await page.locator("#a").pressSequentially("123");
  expect([await page.inputValue("#a"), await page.inputValue("#b")]).toEqual(["1", "23"]);
});

test("delay spaces the keys", async ({ page, expect }) => {
  await page.setContent("<input>");
  const events = await recordEvents(page, "keydown", "timeStamp");
  await page.locator("input").pressSequentially("ab", { delay: 100 });
  const [first, second] = await events();
  expect(second - first).toBeGreaterThan(80);
});

test("Tab and Shift+Tab move the focus", async ({ page, expect }) => {
  await page.setContent(`<input id="a"><input disabled><button id="b">B</button>`);
  await page.press("#a", "Tab");
  expect(await focusedId(page)).toBe("b");
  await page.keyboard.press("Shift+Tab");
  expect(await focusedId(page)).toBe("a");
});

test("Enter submits a form", async ({ page, site, expect }) => {
  await page.goto(site.html(`<form action="${site.empty}"><input name="q" value="a b"></form>`));
  await page.press("input", "Enter");
  await page.waitForURL(/q=/);
  expect(page.url()).toBe(`${site.empty}?q=a+b`);
});

test("Space toggles a checkbox", async ({ page, expect }) => {
  await page.setContent(`<input type="checkbox">`);
  await page.press("input", " ");
  expect(await page.isChecked("input")).toBe(true);
});

test("Escape closes a modal dialog", async ({ page, expect }) => {
  await page.setContent(`<dialog id="box"><input></dialog><button onclick="box.showModal()">Open</button>`);
  await page.click("button");
  await page.keyboard.press("Escape");
  await expect(page.locator("dialog")).toBeHidden();
});
