import assert from "node:assert/strict";
import { test } from "node:test";
import { failureOf } from "../runtime/support.js";
import { openSession } from "./support.js";

const { server, session, value, show } = await openSession();
const RECORDER = `<body style="height:3000px;user-select:none"><script>seen = [];
  for (const type of ["mousedown", "mouseup", "dblclick"])
    addEventListener(type, (e) => seen.push([type, e.x, e.y, e.button, e.shiftKey ? "shift" : ""].join(" ").trim()));
</script>`;

for (const [call, expected] of [
  ["click({ x: 10, y: 20 })", ["mousedown 10 20 0", "mouseup 10 20 0"]],
  ["click({ x: 10, y: 20, button: 3, keypress: ['SHIFT'] })", ["mousedown 10 20 2 shift", "mouseup 10 20 2 shift"]],
  ["double_click({ x: 5, y: 5 })", [...Array(2).fill(["mousedown 5 5 0", "mouseup 5 5 0"]).flat(), "dblclick 5 5 0"]],
  [
    "drag({ path: [{ x: 5, y: 6 }, { x: 50, y: 60 }], keys: ['Shift'] })",
    ["mousedown 5 6 0 shift", "mouseup 50 60 0 shift"],
  ],
]) {
  test(`tab.cua.${call}`, async () => {
    await show(RECORDER);
    await session.output(`await tab.cua.${call}; await page.mouse.click(1, 1)`);
    assert.deepEqual(await value("await page.evaluate('seen')"), [...expected, "mousedown 1 1 0", "mouseup 1 1 0"]);
  });
}

test("a wrong call sends nothing", async () => {
  await show(RECORDER);
  for (const call of [
    "click({ x: 1 })",
    "click({ x: 1, y: 1, button: 9 })",
    "click({ x: 1, y: 1, keypress: ['Nope'] })",
    "drag({ path: [{ x: 1, y: 1 }, {}] })",
  ]) {
    assert.match(await failureOf(session, `await tab.cua.${call}`), /^\[script\]/);
  }
  assert.deepEqual(await value("await page.evaluate('seen')"), []);
});

test("scroll and move act at their point", async () => {
  await show(
    "<div style='height:100px;overflow:auto' onmousemove='document.title=event.x'><p style='height:900px'></div>",
  );
  await session.output(`
    await tab.cua.scroll({ x: 50, y: 50, scrollX: 0, scrollY: 120 });
    await expect(page.locator("div")).toHaveJSProperty("scrollTop", 120);
    await tab.cua.move({ x: 33, y: 50 });
    await expect(page).toHaveTitle("33")`);
});

test("keys named in capitals are one chord", async () => {
  await show("<input value=old autofocus onkeydown='document.title = event.key'>");
  await session.output("await page.focus('input'); await tab.cua.keypress({ keys: ['ControlOrMeta', 'A'] })");
  assert.equal(await session.output("await tab.title()"), "a");
  assert.equal(await session.output("await tab.cua.type({ text: 'Né' }); await page.inputValue('input')"), "Né");
});

test("a click waits for the navigation that it starts, and returns at a dialog", async () => {
  await show(
    `<a href="${server.empty}" style="display:block;height:50px">Go</a><p style="height:50px" onclick="alert('Hi')">`,
  );
  assert.match((await session.js("await tab.cua.click({ x: 20, y: 100 })")).notices, /alert dialog "Hi"/);
  await session.output("await (await tab.getJsDialog()).dismiss()");
  assert.equal(await session.output("await tab.cua.click({ x: 20, y: 20 }); await tab.url()"), server.empty);
});
