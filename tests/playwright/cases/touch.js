import { createTopic, frames, recordEvents, SHORT, timesOut } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

export const contextOptions = { hasTouch: true };

const PAD = `<div id="pad" style="position: fixed; left: 0; top: 0; width: 100px; height: 100px"></div>`;

for (const [name, act, types, fields, expected] of [
  [
    "tap sends touch events, then a click",
    (page) => page.tap("#pad"),
    "touchstart touchend click",
    "type isTrusted",
    ["touchstart true", "touchend true", "click true"],
  ],
  [
    "tap is a touch pointer at the centre",
    (page) => page.locator("#pad").tap(),
    "pointerdown",
    "pointerType clientX clientY",
    ["touch 50 50"],
  ],
  [
    "tap takes a position and modifiers",
    (page) => page.tap("#pad", { position: { x: 3, y: 4 }, modifiers: ["Alt"] }),
    "touchstart",
    "touches.0.clientX touches.0.clientY altKey",
    ["3 4 true"],
  ],
  ["touchscreen.tap", (page) => page.touchscreen.tap(20, 30), "touchstart", "touches.0.clientX target.id", ["20 pad"]],
]) {
  test(name, async ({ page, expect }) => {
    await page.setContent(PAD);
    const events = await recordEvents(page, types, fields);
    await frames(page);
    await act(page);
    await expect.poll(events).toEqual(expected);
  });
}

test("tap waits for a cover to go", async ({ page }) => {
  await page.setContent(`${PAD}<p style="position: fixed; inset: 0"></p>`);
  await timesOut(page.tap("#pad", SHORT));
});
