import { append, createTopic, frames, recordEvents, result, SHORT, timesOut, waitsFor } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

for (const [name, act, types, fields, expected] of [
  ["click", (mouse) => mouse.click(50, 60), "click", "clientX clientY detail isTrusted", ["50 60 1 true"]],
  [
    "dblclick",
    (mouse) => mouse.dblclick(50, 60),
    "click dblclick",
    "type detail",
    ["click 1", "click 2", "dblclick 2"],
  ],
  ["right click", (mouse) => mouse.click(5, 5, { button: "right" }), "contextmenu", "button", ["2"]],
  ["fractional points", (mouse) => mouse.click(10.5, 20.25), "pointerdown", "clientX clientY", ["10.5 20.25"]],
  ["down starts at the origin", (mouse) => mouse.down(), "mousedown", "clientX clientY", ["0 0"]],
  ["pressure while pressed", (mouse) => mouse.click(5, 5), "pointerdown pointerup", "pressure", ["0.5", "0"]],
  [
    "move in steps",
    (mouse) => mouse.move(100, 200, { steps: 4 }),
    "mousemove",
    "clientX clientY",
    ["25 50", "50 100", "75 150", "100 200"],
  ],
  [
    "buttons add up",
    async (mouse) => {
      await mouse.down();
      await mouse.down({ button: "middle" });
      await mouse.up();
      await mouse.up({ button: "middle" });
    },
    "mousedown mouseup",
    "button buttons",
    ["0 1", "1 5", "0 4", "1 0"],
  ],
  [
    "a move carries the held button",
    (mouse) => mouse.down().then(() => mouse.move(9, 9)),
    "mousemove",
    "buttons",
    ["1"],
  ],
  [
    "clickCount on down and up",
    (mouse) => mouse.down({ clickCount: 2 }).then(() => mouse.up({ clickCount: 2 })),
    "dblclick",
    "detail",
    ["2"],
  ],
  [
    "wheel at the pointer",
    (mouse) => mouse.move(30, 40).then(() => mouse.wheel(10, 120)),
    "wheel",
    "deltaX deltaY clientX clientY",
    ["10 120 30 40"],
  ],
]) {
  test(name, async ({ page, expect }) => {
    await page.setContent(`<body style="height: 600px">`);
    const events = await recordEvents(page, types, fields);
    await frames(page);
    await act(page.mouse);
    await expect.poll(events).toEqual(expected);
  });
}

test("held keys show in mouse events", async ({ page, expect }) => {
  const events = await recordEvents(page, "mousedown", "altKey metaKey");
  await page.keyboard.down("Alt");
  await page.mouse.click(5, 5);
  await page.keyboard.up("Alt");
  await page.mouse.click(5, 5);
  expect(await events()).toEqual(["true false", "false false"]);
});

test("wheel scrolls the element under the pointer", async ({ page, expect }) => {
  await page.setContent(`<div style="height: 100px; overflow: auto"><p style="height: 900px"></p></div>`);
  await page.hover("div");
  await page.mouse.wheel(0, 150);
  await expect(page.locator("div")).toHaveJSProperty("scrollTop", 150);
});

test("dragging selects text", async ({ page, expect }) => {
  await page.setContent(`<p style="position: fixed; top: 0; left: 10px; margin: 0; width: 500px">some words</p>`);
  await page.mouse.move(10, 8);
  await page.mouse.down();
  await page.mouse.move(400, 8, { steps: 2 });
  await page.mouse.up();
  expect(await page.evaluate(() => getSelection().toString())).toBe("some words");
});

const BOARD = `<style>div { position: absolute; top: 0; width: 100px; height: 100px }</style>
  <div id="source" draggable="true" style="left: 0"
    ondragstart="event.dataTransfer.setData('text/plain', 'cargo')"></div>
  <div id="target" style="left: 300px" ondragover="event.preventDefault()"
    ondrop="event.preventDefault(); window.result = event.dataTransfer.getData('text/plain')"></div>`;

async function dragByHand(page) {
  await page.hover("#source");
  await page.mouse.down();
  await page.mouse.move(350, 50, { steps: 3 });
}

for (const [name, drag] of [
  ["dragTo", (page) => page.locator("#source").dragTo(page.locator("#target"))],
  ["dragAndDrop", (page) => page.dragAndDrop("#source", "#target")],
  ["the bare mouse", (page) => dragByHand(page).then(() => page.mouse.up())],
]) {
  test(`${name} carries drag data`, async ({ page, expect }) => {
    await page.setContent(BOARD);
    const events = await recordEvents(page, "dragstart drop dragend", "type target.id");
    await drag(page);
    await expect.poll(events).toEqual(["dragstart source", "drop target", "dragend source"]);
    expect(await result(page)).toBe("cargo");
  });
}

test("Escape cancels a drag", async ({ page, expect }) => {
  await page.setContent(BOARD);
  const events = await recordEvents(page, "dragstart drop dragend");
  await dragByHand(page);
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await expect.poll(events).toEqual(["dragstart", "dragend"]);
});

test("a prevented dragstart leaves plain mouse events", async ({ page, expect }) => {
  await page.setContent(BOARD);
  await page.evaluate(() => document.addEventListener("dragstart", (event) => event.preventDefault()));
  const events = await recordEvents(page, "drop mouseup", "type target.id");
  await page.dragAndDrop("#source", "#target");
  expect(await events()).toEqual(["mouseup target"]);
});

test("dragTo takes positions, on elements that are not draggable", async ({ page, expect }) => {
  await page.setContent(BOARD.replace(`draggable="true"`, ""));
  const events = await recordEvents(page, "mousedown mouseup", "type clientX clientY");
  const positions = { sourcePosition: { x: 5, y: 6 }, targetPosition: { x: 7, y: 8 } };
  await page.locator("#source").dragTo(page.locator("#target"), positions);
  expect(await events()).toEqual(["mousedown 5 6", "mouseup 307 8"]);
});

test("the mouse clicks again after a drop", async ({ page, expect }) => {
  await page.setContent(BOARD);
  await page.dragAndDrop("#source", "#target");
  const events = await recordEvents(page, "click", "target.id");
  await page.click("#target");
  expect(await events()).toEqual(["target"]);
});

test("dragTo waits for its target", async ({ page }) => {
  await page.setContent(BOARD);
  await timesOut(page.locator("#source").dragTo(page.locator("#missing"), SHORT));
});

for (const [type, init, fields, expected] of [
  ["click", undefined, "constructor.name bubbles cancelable composed isTrusted", "MouseEvent true true true false"],
  ["mousedown", { clientX: 4, button: 2 }, "clientX button", "4 2"],
  ["keydown", { key: "x", ctrlKey: true }, "constructor.name key ctrlKey", "KeyboardEvent x true"],
  ["pointerdown", { pointerId: 7 }, "constructor.name pointerId", "PointerEvent 7"],
  ["wheel", { deltaY: 30 }, "constructor.name deltaY", "WheelEvent 30"],
  ["focus", undefined, "constructor.name", "FocusEvent"],
  ["dragstart", undefined, "constructor.name", "DragEvent"],
  ["made-up", { bubbles: false }, "constructor.name bubbles", "Event false"],
]) {
  test(`dispatchEvent ${type}, on a hidden element`, async ({ page, expect }) => {
    await page.setContent("<p hidden></p>");
    const events = await recordEvents(page, type, fields);
    await page.locator("p").dispatchEvent(type, init);
    expect(await events()).toEqual([expected]);
  });
}

test("dispatchEvent takes handles in its init", async ({ page, expect }) => {
  await page.setContent(BOARD);
  const dataTransfer = await page.evaluateHandle(() => new DataTransfer());
  await page.dispatchEvent("#source", "dragstart", { dataTransfer });
  await page.dispatchEvent("#target", "drop", { dataTransfer });
  expect(await result(page)).toBe("cargo");
});

test("dispatchEvent waits for the element, and a click has its default action", async ({ page, expect }) => {
  await waitsFor(page, page.dispatchEvent("input", "click"), () => append(page, `<input type="checkbox">`));
  expect(await page.isChecked("input")).toBe(true);
});
