// The clipboard, pickers, zoom and pointing, on each kind of browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startDisplay, startWithExtension } from "../chrome/users-browser.js";
import { serverFor, sessionOf } from "../policy/support.js";
import { createWorkspace } from "../support/tabshell.js";
import { forwardPort, launchPersonsBrowser, openView, startWatch } from "./support.js";

const PLACES = `<style>body { margin: 0; background: blue } body > * { position: fixed; left: 20px; width: 200px; height: 30px;
  box-sizing: border-box; border: 0 }</style>`;
const FRAMED = `${PLACES}<select aria-label="Size" style="top: 0" onchange="parent.postMessage(value, '*')">
  <option>Small<option>Large</select>`;
const form = (frame) => `<title>Form</title>${PLACES}
  <input id="from" value="copied here" style="top: 20px"><input id="to" style="top: 60px" oninput="document.title = value">
  <select style="top: 100px" onmousedown="event.stopPropagation()" onchange="document.title = value"><option>Ash
    <optgroup label="Later"><option disabled>Beech<option hidden>Box<option>&lt;i>Cedar</optgroup></select>
  <input type="date" style="top: 140px" value="2020-01-02" onchange="document.title = value">
  <iframe src="${frame}" style="top: 180px"></iframe>
  <button style="top: 220px" onclick="navigator.clipboard.writeText('by the button').then(() => document.title = 'Copied')">Copy</button>
  <input style="top: 260px" onpaste="event.preventDefault(); document.title = 'Took ' + event.clipboardData.getData('text')">
  <button style="top: 300px" onclick="document.querySelector('[type=date]').showPicker()">Calendar</button>
  <script>onmessage = ({ data }) => document.title = data</script>`;

const SESSIONS = {
  "a headless browser": (workspace) => sessionOf(workspace),
  "a browser with a window": async (workspace, t) =>
    sessionOf(workspace, ["--headed"], { env: { DISPLAY: await startDisplay(t) } }),
  "the user's browser": async (workspace) => sessionOf(workspace, (await startWithExtension(workspace)).args),
};

for (const [kind, start] of Object.entries(SESSIONS)) {
  const isHidden = kind === "the user's browser";
  const skip = kind.endsWith("window") && process.platform !== "linux" && "Xvfb is for Linux";
  test(`${kind}, through a forwarded port`, { skip }, async (t) => {
    const [workspace, server] = await Promise.all([createWorkspace(t), serverFor(t, { "/framed": FRAMED })]);
    server.routes["/form"] = form(server.cross.url("/framed"));
    const session = await start(workspace, t);
    await session.output(`await tab.goto("${server.url("/form")}")`);
    const view = await openView(await launchPersonsBrowser(t), (await forwardPort(t, await startWatch(workspace))).url);
    await view.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    const title = (name) => view.getByRole("tab", { name }).waitFor();
    const keys = async (...chords) => {
      for (const chord of chords) await view.keyboard.press(chord);
    };
    const clipboardHolds = (text) =>
      view.evaluate(async (text) => {
        while ((await navigator.clipboard.readText()) !== text) await new Promise(requestAnimationFrame);
      }, text);
    await view.showsColour(2);
    await view.takeOver();

    await t.test("what is copied in the tab is pasted at once, and is on the person's clipboard", async () => {
      await view.evaluate(() => navigator.clipboard.writeText("the person's own"));
      await view.clickInTab(100, 275);
      await keys("ControlOrMeta+v");
      await title("Took the person's own");
      await view.clickInTab(200, 35);
      await keys("ControlOrMeta+a", "ControlOrMeta+x", "Tab", "ControlOrMeta+v");
      await title("copied here");
      await clipboardHolds("copied here");
    });

    await t.test(
      "so is what a page's button copies",
      { skip: kind !== "a headless browser" && "it has the system's clipboard" },
      async () => {
        await view.clickInTab(100, 235);
        await title("Copied");
        await keys("Control");
        await clipboardHolds("by the button");
        await view.evaluate(() => navigator.clipboard.writeText("from elsewhere"));
        await view.clickInTab(100, 235);
        await keys("Control");
        await clipboardHolds("by the button");
      },
    );

    await t.test("a select opens its list in the view, by mouse or by key, and in a frame", async () => {
      const list = view.getByRole("listbox", { name: "Options" });
      await view.clickInTab(100, 115);
      await list.waitFor();
      assert.deepEqual(await list.getByRole("option").allTextContents(), ["Ash", "Beech", "<i>Cedar"]);
      await list.getByRole("option", { name: "Cedar" }).click();
      await title("<i>Cedar");
      await keys("Space");
      await list.waitFor();
      await keys("ArrowUp", "Enter");
      await title("Ash");
      await view.clickInTab(100, 195);
      await list.getByRole("option", { name: "Large" }).click();
      await title("Large");
    });

    await t.test("a date is picked in the view", async () => {
      await view.clickInTab(100, 155);
      const date = view.getByLabel("The date");
      assert.equal(await date.inputValue(), "2020-01-02");
      await date.fill("2031-05-06");
      await view.press("Set");
      await title("2031-05-06");
    });

    await t.test(
      "so is one whose calendar the page opens",
      { skip: isHidden && "a hidden tab opens none" },
      async () => {
        await view.clickInTab(100, 315);
        await view.getByLabel("The date").fill("2032-01-01");
        await title("2032-01-01");
        await view.keyboard.press("Escape");
      },
    );

    await t.test("a small window zooms, and clicks still land", async () => {
      await view.setViewportSize({ width: 420, height: 640 });
      const fitted = (await view.picture.boundingBox()).width;
      for (const name of ["Zoom in", "Zoom in"]) await view.press(name);
      assert.ok((await view.picture.boundingBox()).width > 2 * fitted);
      await view.clickInTab(200, 75);
      await view.keyboard.type("!");
      await title("copied here!");
      await view.press("Fit to the window");
      assert.equal((await view.picture.boundingBox()).width, fitted);
      await view.setViewportSize({ width: 1280, height: 720 });
    });

    await t.test("an element in another site's frame is pointed at", async () => {
      await view.press("Hand back");
      await view.press("Point");
      await view.clickInTab(100, 195);
      await view.keyboard.type("This one\n");
      await view.getByText("Your message goes").waitFor();
      const { notices, images } = await session.js("1");
      const [, ref, locator] = /said "This one". It is combobox "Size".*: (tab.ref\(.*?\)) or (.*)\. Image/.exec(
        notices,
      );
      assert.equal(await session.output(`await ${ref}.inputValue() + await ${locator}.inputValue()`), "LargeLarge");
      assert.equal(images.length, 1);
    });
    if (kind === "a headless browser")
      assert.equal(await session.output("await tab.clipboard.readText()"), "by the button");
    assert.deepEqual(view.problems, []);
  });
}
