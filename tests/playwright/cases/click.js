import {
  append,
  createTopic,
  ids,
  isRefused,
  recordEvents,
  remove,
  result,
  shadow,
  SHORT,
  timesOut,
  waitsFor,
} from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const BUTTON = `<button id="target" onclick="window.result = 'clicked'">Go</button>`;
const clickable = (tag, style, inner = "Go") =>
  `<${tag} id="target" style="${style}" onclick="window.result = 'clicked'">${inner}</${tag}>`;
const COVER = `<div id="cover" style="position: fixed; inset: 0"></div>`;

for (const [name, html] of [
  ["a button", BUTTON],
  ["an SVG shape", `<svg><circle id="target" cx="50" cy="50" r="40" onclick="window.result = 'clicked'"/></svg>`],
  ["a one-pixel box", clickable("div", "width: 1px; height: 1px", "")],
  ["a transparent element", clickable("button", "opacity: 0")],
  ["a rotated button", clickable("button", "margin: 80px; transform: rotate(130deg)")],
  ["a scaled button", clickable("button", "margin: 80px; transform: scale(0.3)")],
  ["a span with only generated content", `<style>span::before { content: "x" }</style>${clickable("span", "", "")}`],
  [
    "a link wrapped over two lines",
    `<p style="width: 20ch; font: 16px/3 monospace">aaaaaaaaaaaaaaaa ${clickable("a", "", "bb cc")}</p>`,
  ],
  ["an element far below", `<div style="height: 5000px"></div>${BUTTON}`],
  ["an element far to the right", clickable("button", "margin-left: 5000px")],
  [
    "an element in nested scrollers",
    `<div style="height: 90px; overflow: auto"><p style="height: 500px"></p>
    <div style="height: 50px; overflow: auto"><p style="height: 500px"></p>${BUTTON}</div></div>`,
  ],
  [
    "an element under smooth scrolling",
    `<style>html { scroll-behavior: smooth }</style>
    <p style="height: 3000px"></p>${BUTTON}`,
  ],
  ["an element larger than the viewport", clickable("div", "width: 4000px; height: 4000px")],
  ["a fixed element half off screen", clickable("div", "position: fixed; left: -150px; width: 200px")],
  [
    "an element that a fixed header covers at first",
    `<p style="height: 900px"></p>${BUTTON}
    <p style="height: 2000px"></p><div style="position: fixed; inset: 0 0 auto; height: 450px"></div>
    <script>scrollTo(0, 800)</script>`,
  ],
  ["an element through its child", clickable("div", "", "<b style='display: block'>Go</b>")],
  [
    "a button's child that takes no pointer events",
    `<button onclick="window.result = 'clicked'">
    <span id="target" style="pointer-events: none">Go</span></button>`,
  ],
  [
    "an element under a cover that takes no pointer events",
    `${BUTTON}
    <div style="position: fixed; inset: 0; pointer-events: none"></div>`,
  ],
  ["an element in a shadow root", shadow(BUTTON)],
  ["a slotted element", shadow("<p><slot></slot></p>", { light: BUTTON })],
  ["a shadow button that shows slotted text", shadow(clickable("button", "", "<slot></slot>"), { light: "<b>Go</b>" })],
  ["a div with a disabled attribute", `<div disabled id="target" onclick="window.result = 'clicked'">Go</div>`],
  ["a button in a disabled fieldset's legend", `<fieldset disabled><legend>${BUTTON}</legend></fieldset>`],
  [
    "a button in a modal dialog",
    `<dialog>${BUTTON}</dialog><script>document.querySelector("dialog").showModal()</script>`,
  ],
  [
    "a button on a page without Node and MouseEvent",
    `${BUTTON}<script>delete window.Node; delete window.MouseEvent</script>`,
  ],
  ["a button on a page with broken timers", `${BUTTON}<script>setTimeout = requestAnimationFrame = () => {}</script>`],
]) {
  test(`clicks ${name}`, async ({ page, expect }) => {
    await page.setContent(html);
    await page.locator("#target").click();
    expect(await result(page)).toBe("clicked");
  });
}

for (const [name, html] of [
  ["a missing element", "<p>Nothing</p>"],
  ["display: none", clickable("button", "display: none")],
  ["visibility: hidden", clickable("button", "visibility: hidden")],
  ["an empty box", clickable("div", "height: 0", "")],
  ["a covered element", BUTTON + COVER],
  ["a button in a disabled fieldset", `<fieldset disabled>${BUTTON}</fieldset>`],
  ["a button under aria-disabled", `<div role="group" aria-disabled="true">${BUTTON}</div>`],
  ["pointer-events: none", clickable("button", "pointer-events: none")],
  ["an element fixed outside the viewport", clickable("button", "position: fixed; top: -500px")],
  ["an inert element", `<div inert>${BUTTON}</div>`],
  ["an element in closed details", `<details><summary>More</summary>${BUTTON}</details>`],
  [
    "an element that never stops moving",
    `<style>@keyframes slide { to { margin-left: 900px } }</style>
    ${clickable("button", "animation: slide 3s linear infinite")}`,
  ],
]) {
  test(`does not click ${name}`, async ({ page, expect }) => {
    await page.setContent(html);
    await timesOut(page.locator("#target").click(SHORT));
    expect(await result(page)).toBe(undefined);
  });
}

for (const [name, html, change] of [
  ["the element to appear", "<p></p>", (page) => append(page, BUTTON)],
  ["the element to show", clickable("button", "display: none"), (page) => page.evaluate("target.style = ''")],
  ["the button to be enabled", BUTTON.replace(" ", " disabled "), (page) => page.evaluate("target.disabled = false")],
  ["a cover to go", BUTTON + COVER, (page) => remove(page, "#cover")],
  [
    "a style sheet rule to go",
    `<style>button { display: none }</style>${BUTTON}`,
    (page) => page.evaluate("document.styleSheets[0].deleteRule(0)"),
  ],
  [
    "a hidden element's replacement",
    `<button id="target" hidden></button>`,
    (page) => page.evaluate((html) => (document.body.innerHTML = html), BUTTON),
  ],
  ["the next document", "<p></p>", (page, site) => page.goto(site.html(BUTTON))],
]) {
  test(`waits for ${name}`, async ({ page, site, expect }) => {
    await page.setContent(html);
    await waitsFor(page, page.locator("#target").click(), () => change(page, site));
    expect(await result(page)).toBe("clicked");
  });
}

for (const [name, act, types, fields, expected] of [
  [
    "sends trusted events in order",
    (target) => target.click(),
    "pointerdown mousedown focus pointerup mouseup click",
    "type isTrusted",
    ["pointerdown", "mousedown", "focus", "pointerup", "mouseup", "click"].map((type) => `${type} true`),
  ],
  ["aims at the centre", (target) => target.click(), "click", "clientX clientY", ["150 130"]],
  [
    "position counts from the padding box",
    (target) => target.click({ position: { x: 7, y: 9 } }),
    "click",
    "offsetX offsetY clientX",
    ["7 9 117"],
  ],
  [
    "right button",
    (target) => target.click({ button: "right" }),
    "mousedown contextmenu click",
    "type button buttons",
    ["mousedown 2 2", "contextmenu 2 2"],
  ],
  ["middle button", (target) => target.click({ button: "middle" }), "click auxclick", "type button", ["auxclick 1"]],
  ["clickCount", (target) => target.click({ clickCount: 3 }), "click", "detail", ["1", "2", "3"]],
  ["dblclick", (target) => target.dblclick(), "click dblclick", "type detail", ["click 1", "click 2", "dblclick 2"]],
  ["dblclick with a modifier", (target) => target.dblclick({ modifiers: ["Alt"] }), "dblclick", "altKey", ["true"]],
  [
    "modifiers last for one click",
    (target) => target.click({ modifiers: ["Shift", "Alt"] }).then(() => target.click()),
    "click",
    "shiftKey altKey ctrlKey",
    ["true true false", "false false false"],
  ],
  [
    "hover moves without pressing",
    (target) => target.hover(),
    "mousemove mousedown",
    "type clientX",
    ["mousemove 150"],
  ],
  [
    "hover takes a position and modifiers",
    (target) => target.hover({ position: { x: 1, y: 2 }, modifiers: ["Shift"] }),
    "mousemove",
    "offsetX offsetY shiftKey",
    ["1 2 true"],
  ],
  [
    "the event bubbles and is composed",
    (target) => target.click(),
    "click",
    "bubbles cancelable composed pointerType",
    ["true true true mouse"],
  ],
]) {
  test(name, async ({ page, expect }) => {
    await page.setContent(`<button style="position: fixed; left: 100px; top: 100px; width: 100px; height: 60px;
      border: 10px solid"></button>`);
    const events = await recordEvents(page, types, fields);
    await act(page.locator("button"));
    expect(await events()).toEqual(expected);
  });
}

test("a held key counts unless modifiers are given", async ({ page, expect }) => {
  await page.setContent(BUTTON);
  const events = await recordEvents(page, "click", "shiftKey");
  await page.keyboard.down("Shift");
  await page.click("button");
  await page.click("button", { modifiers: [] });
  await page.click("button");
  expect(await events()).toEqual(["true", "false", "true"]);
});

test("delay holds the button down", async ({ page, expect }) => {
  await page.setContent(BUTTON);
  const events = await recordEvents(page, "mousedown mouseup", "timeStamp");
  await page.click("button", { delay: 100 });
  const [down, up] = await events();
  expect(up - down).toBeGreaterThan(80);
});

test("force clicks whatever is on top", async ({ page, expect }) => {
  await page.setContent(BUTTON + COVER);
  const events = await recordEvents(page, "click", "target.id");
  await page.click("button", { force: true });
  expect(await events()).toEqual(["cover"]);
});

test("force refuses an element with no box", async ({ page }) => {
  await page.setContent(clickable("button", "display: none"));
  await isRefused(page.click("button", { force: true }));
});

test("trial does not click", async ({ page, expect }) => {
  await page.setContent(BUTTON);
  await page.click("button", { trial: true });
  expect(await result(page)).toBe(undefined);
});

test("trial still checks for a cover", async ({ page }) => {
  await page.setContent(BUTTON + COVER);
  await timesOut(page.click("button", { trial: true, ...SHORT }));
});

test("a cover that appears on hover gets no click", async ({ page, expect }) => {
  await page.setContent(`<button onmousemove="cover.hidden = false" onclick="window.result = 'button'">Go</button>
    <div id="cover" hidden style="position: fixed; inset: 0" onclick="window.result = 'cover'"></div>`);
  await timesOut(page.click("button", SHORT));
  expect(await result(page)).toBe(undefined);
});

test("follows an element that jumps on hover", async ({ page, expect }) => {
  await page.setContent(`<button id="target" onmouseover="this.style.marginLeft = '400px'">Go</button>`);
  await page.evaluate(() => document.addEventListener("click", (event) => (window.result ??= event.target.id)));
  await page.click("button");
  expect(await result(page)).toBe("target");
});

test("waits for an animation to end", async ({ page, expect }) => {
  await page.setContent(`<button onclick="window.result = this.offsetLeft" style="position: absolute">Go</button>`);
  await page.$eval(
    "button",
    (button) => button.animate({ left: ["0px", "400px"] }, { duration: 400, fill: "both" }).ready,
  );
  await page.click("button");
  expect(await result(page)).toBe(400);
});

test("an element may remove itself on mousedown", async ({ page, expect }) => {
  await page.setContent(`<button onmousedown="this.remove()">Go</button>`);
  await page.click("button");
  expect(await page.locator("button").count()).toBe(0);
});

test("a triple click selects a line", async ({ page, expect }) => {
  await page.setContent(`<input value="one two three">`);
  await page.click("input", { clickCount: 3 });
  expect(await page.$eval("input", (input) => [input.selectionStart, input.selectionEnd])).toEqual([0, 13]);
});

test("a label toggles its hidden checkbox", async ({ page, expect }) => {
  await page.setContent(`<label><input type="checkbox" hidden>Agree</label>`);
  await page.getByText("Agree").click();
  expect(await page.isChecked("input")).toBe(true);
});

test("an element in view is not scrolled", async ({ page, expect }) => {
  await page.setContent(`<p style="height: 600px"></p>${BUTTON}<p style="height: 3000px"></p>`);
  await page.click("button");
  expect(await page.evaluate(() => scrollY)).toBe(0);
});

test("a far position in a large element is scrolled to", async ({ page, expect }) => {
  await page.setContent(`<div style="width: 3000px; height: 3000px"></div>`);
  const events = await recordEvents(page, "click", "offsetX offsetY");
  await page.click("div", { position: { x: 2900, y: 2800 } });
  expect(await events()).toEqual(["2900 2800"]);
});

test("hover applies :hover and works on a disabled button", async ({ page, expect }) => {
  await page.setContent(`<button id="a">A</button><p style="height: 2000px"></p><button id="b" disabled>B</button>`);
  await page.hover("#a");
  expect(await ids(page.locator("button:hover"))).toBe("a");
  await page.hover("#b");
  expect(await ids(page.locator("button:hover"))).toBe("b");
});

for (const [name, html] of [
  ["a link", (url) => `<a id="go" href="${url}">Go</a>`],
  ["a POST form", (url) => `<form method="post" action="${url}"><button id="go">Go</button></form>`],
  ["a script that sets location", (url) => `<button id="go" onclick="location.href = '${url}'">Go</button>`],
]) {
  test(`returns once the navigation of ${name} has committed`, async ({ page, site, expect }) => {
    await page.goto(site.html(html(site.cross.empty)));
    await page.click("#go");
    expect(page.url()).toBe(site.cross.empty);
  });
}

test("a link that answers 204 leaves the page in place", async ({ page, site, expect }) => {
  const url = site.html(`<a href="${site.reply({ status: 204 })}">Go</a>`);
  await page.goto(url);
  await page.click("a");
  expect(page.url()).toBe(url);
});

test("noWaitAfter returns while the navigation is held", async ({ page, site, expect }) => {
  const hold = site.unique();
  const url = site.html(`<a href="${site.html("", { hold })}">Go</a>`);
  await page.goto(url);
  await page.click("a", { noWaitAfter: true });
  expect(page.url()).toBe(url);
  await fetch(site.release(hold));
});

test("a locator handler clears a cover", async ({ page, expect }) => {
  await page.setContent(BUTTON + COVER);
  const seen = [];
  await page.addLocatorHandler(page.locator("#cover"), async (cover) => {
    seen.push(await cover.getAttribute("id"));
    await remove(page, "#cover");
  });
  await page.click("button");
  expect([seen, await result(page)]).toEqual([["cover"], "clicked"]);
});

test("a removed locator handler no longer runs", async ({ page }) => {
  await page.setContent(BUTTON + COVER);
  await page.addLocatorHandler(page.locator("#cover"), () => remove(page, "#cover"));
  await page.removeLocatorHandler(page.locator("#cover"));
  await timesOut(page.click("button", SHORT));
});

test("a locator handler runs only as many times as asked", async ({ page }) => {
  await page.setContent(BUTTON + COVER);
  await page.addLocatorHandler(page.locator("#cover"), () => remove(page, "#cover"), { times: 1 });
  await page.click("button");
  await append(page, COVER);
  await timesOut(page.click("button", SHORT));
});
