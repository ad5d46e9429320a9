import { collect, createTopic, during, iframe, isRefused, result } from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

for (const [call, answer, described, returned] of [
  ["alert('Hi é')", ["accept"], ["alert", "Hi é", ""], undefined],
  ["confirm('Sure?')", ["accept"], ["confirm", "Sure?", ""], true],
  ["confirm('Sure?')", ["dismiss"], ["confirm", "Sure?", ""], false],
  ["prompt('Name', 'Ada')", ["accept", "Bo"], ["prompt", "Name", "Ada"], "Bo"],
  ["prompt('Name')", ["dismiss"], ["prompt", "Name", ""], null],
]) {
  test(`${answer.join(" ")} ${call}`, async ({ page, expect }) => {
    const dialogs = collect(page, "dialog", (dialog) => [dialog.type(), dialog.message(), dialog.defaultValue()]);
    page.on("dialog", (dialog) => dialog[answer[0]](answer[1]));
    expect([await page.evaluate(call), dialogs]).toEqual([returned, [described]]);
  });
}

test("a key opens two dialogs from a cross-site frame", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.cross.html(`<input onkeydown="window.result = [confirm(1), confirm(2)]">`))));
  page.on("dialog", (dialog) => (dialog.message() === "1" ? dialog.accept() : dialog.dismiss()));
  await page.frames()[1].press("input", "a");
  await expect.poll(() => result(page.frames()[1])).toEqual([true, false]);
});

test("a dialog knows its page, and is answered only once", async ({ page, expect }) => {
  const opened = page.waitForEvent("dialog");
  const asking = page.evaluate("confirm()");
  const dialog = await opened;
  expect(dialog.page()).toBe(page);
  await dialog.accept();
  await isRefused(dialog.dismiss());
  expect(await asking).toBe(true);
});

test("a dialog during the load is answered", async ({ page, site, expect }) => {
  page.once("dialog", (dialog) => dialog.accept("early"));
  await page.goto(site.html("<script>window.result = prompt()</script>"));
  expect(await result(page)).toBe("early");
});

const GUARDED = `<button onclick="window.onbeforeunload = (event) => event.preventDefault()">Edit</button>`;

test("accepting beforeunload lets a navigation go", async ({ page, site, expect }) => {
  await page.goto(site.html(GUARDED));
  await page.click("button");
  const types = collect(page, "dialog", (dialog) => dialog.type());
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(site.empty);
  expect([types, page.url()]).toEqual([["beforeunload"], site.empty]);
});

test("close asks only with runBeforeUnload", async ({ page, site, expect }) => {
  await page.goto(site.html(GUARDED));
  await page.click("button");
  await (await during(page.waitForEvent("dialog"), () => page.close({ runBeforeUnload: true }))).dismiss();
  expect(await page.textContent("button")).toBe("Edit");
  await page.close();
  expect(page.isClosed()).toBe(true);
});

for (const [name, html, hasOpener] of [
  ["window.open", (url) => `<a onclick="window.open('${url}')">Open</a>`, true],
  ["window.open with features", (url) => `<a onclick="window.open('${url}', 'w', 'width=300')">Open</a>`, true],
  ["noopener", (url) => `<a onclick="window.open('${url}', '', 'noopener')">Open</a>`, false],
  ["a _blank link", (url) => `<a href="${url}" target="_blank">Open</a>`, false],
]) {
  test(`a pop-up from ${name}`, async ({ page, site, expect }) => {
    const url = site.cross.html("<title>Popup</title><input>");
    await page.goto(site.html(html(url)));
    const popup = await during(page.waitForEvent("popup"), () => page.click("a"));
    await popup.waitForLoadState();
    await popup.fill("input", "typed");
    expect([popup.url(), await popup.title(), await popup.evaluate("!!opener")]).toEqual([url, "Popup", hasOpener]);
    expect([(await popup.opener()) === page, await page.opener()]).toEqual([true, null]);
  });
}

test("a blank pop-up shows what its opener wrote", async ({ page, expect }) => {
  const popup = await during(page.waitForEvent("popup"), () =>
    page.evaluate("void (open().document.body.innerHTML = '<p>Hi')"),
  );
  expect([popup.url(), await popup.textContent("p")]).toEqual(["about:blank", "Hi"]);
});

test("a pop-up joins the context, and leaves when it closes itself", async ({ page, context, site, expect }) => {
  await page.goto(site.empty);
  const popup = await during(context.waitForEvent("page"), () =>
    page.evaluate("void (window.child = open(location.href))"),
  );
  expect([context.pages().includes(popup), popup.context() === context]).toEqual([true, true]);
  await popup.waitForLoadState();
  await during(popup.waitForEvent("close"), () => page.evaluate("child.close()"));
  expect([popup.isClosed(), context.pages().includes(popup)]).toEqual([true, false]);
});

test("a closed page tells once, and refuses calls", async ({ page, expect }) => {
  const closings = collect(page, "close", (source) => source === page);
  expect(page.isClosed()).toBe(false);
  await page.close();
  await page.close();
  expect(closings).toEqual([true]);
  await isRefused(page.evaluate("1"));
});

for (const [call, type, text] of [
  ["log('a', 1, true, null, undefined)", "log", "a 1 true null undefined"],
  ["warn('w')", "warning", "w"],
  ["error('e')", "error", "e"],
  ["info('i')", "info", "i"],
  ["debug('d')", "debug", "d"],
  ["assert(false, 'no')", "assert", "no"],
  ["log({ a: 1, b: 'x' }, [1, 2])", "log", "{a: 1, b: x} [1, 2]"],
]) {
  test(`console.${call}`, async ({ page, expect }) => {
    const message = await during(page.waitForEvent("console"), () => page.evaluate(`console.${call}`));
    expect([message.type(), message.text()]).toEqual([type, text]);
  });
}

test("a console message has handles, a place and a page", async ({ page, site, expect }) => {
  const url = site.html("<script>\n\nconsole.log('a', { deep: [1] })</script>");
  const message = await during(page.waitForEvent("console"), () => page.goto(url));
  expect(await Promise.all(message.args().map((handle) => handle.jsonValue()))).toEqual(["a", { deep: [1] }]);
  expect(message.location()).toMatchObject({ url, lineNumber: 2, columnNumber: 8 });
  expect(message.page()).toBe(page);
});

for (const [name, html, text] of [
  ["a cross-site frame", (site) => iframe(site.cross.html("<script>console.log('framed')</script>")), /^framed$/],
  ["a worker", (site) => `<script>new Worker("${site.script("console.log('working')")}")</script>`, /^working$/],
  ["the browser", () => `<img src="/missing.png">`, /404/],
]) {
  test(`console messages come from ${name}`, async ({ page, site, expect }) => {
    expect((await during(page.waitForEvent("console"), () => page.goto(site.html(html(site))))).text()).toMatch(text);
  });
}

test("on, once and off", async ({ page, expect }) => {
  const seen = [];
  const listener = (message) => seen.push(`on ${message.text()}`);
  const log = (text) => during(page.waitForEvent("console"), () => page.evaluate((text) => console.log(text), text));
  expect(page.on("console", listener)).toBe(page);
  page.once("console", (message) => seen.push(`once ${message.text()}`));
  await log("a");
  await log("b");
  page.off("console", listener);
  await log("c");
  expect(seen).toEqual(["on a", "once a", "on b"]);
});

for (const [script, name, message] of [
  ["throw new TypeError('bad: thing')", "TypeError", "bad: thing"],
  ["throw Object.assign(new Error('one\\ntwo'), { name: 'Mine' })", "Mine", "one\ntwo"],
  ["Promise.reject(new RangeError('late'))", "RangeError", "late"],
  ["throw 'text'", "", "text"],
]) {
  test(`pageerror for ${script}`, async ({ page, site, expect }) => {
    const error = await during(page.waitForEvent("pageerror"), () =>
      page.goto(site.html(`<script>${script}</script>`)),
    );
    expect([error instanceof Error, error.name, error.message]).toEqual([true, name, message]);
  });
}

test("pageerror has the stack of a cross-site frame", async ({ page, site, expect }) => {
  const inner = site.cross.html("<script>(function culprit() { throw new Error('x') })()</script>");
  const error = await during(page.waitForEvent("pageerror"), () => page.goto(site.html(iframe(inner))));
  expect(error.stack).toContain("at culprit");
});

test("past messages and errors can be listed", async ({ page, site, expect }) => {
  await page.goto(site.html("<script>console.log('said'); throw new Error('thrown')</script>"));
  expect((await page.consoleMessages()).map((message) => message.text())).toEqual(["said"]);
  expect((await page.pageErrors()).map((error) => error.message)).toEqual(["thrown"]);
});

test("a pop-up that closes at once is announced", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const popup = await during(page.waitForEvent("popup"), () => page.evaluate(() => open(location.href).close()));
  await expect.poll(() => popup.isClosed()).toBe(true);
});

test("errors that evaluated code throws later keep their name and message", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const throwers = [
    () => void setTimeout(() => null.size),
    () => void Promise.reject(Object.assign(new Error("full: 2 of 2"), { name: "QuotaError" })),
    () => void setTimeout(() => eval("throw 'text'")),
    () => void setTimeout(() => eval("throw {}")),
  ];
  const errors = [];
  for (const thrower of throwers)
    errors.push(await during(page.waitForEvent("pageerror"), () => page.evaluate(thrower)));
  const expected = [
    ["TypeError", expect.stringMatching(/^Cannot read/)],
    ["QuotaError", "full: 2 of 2"],
    ["", "text"],
    ["", "Object"],
  ];
  for (const all of [errors, await page.pageErrors()]) expect(all.map((it) => [it.name, it.message])).toEqual(expected);
  await page.clearPageErrors();
  expect(await page.pageErrors()).toEqual([]);
});

test("console messages can be filtered by navigation, and cleared", async ({ page, site, expect }) => {
  const texts = async (options) => (await page.consoleMessages(options)).map((message) => message.text());
  await page.evaluate(() => console.log("before"));
  await page.goto(site.html("<script>console.log('after')</script>"));
  expect(await texts({ filter: "all" })).toEqual(["before", "after"]);
  expect(await texts({ filter: "since-navigation" })).toEqual(["after"]);
  expect(await texts()).toEqual(["after"]);
  await page.clearConsoleMessages();
  expect(await texts({ filter: "all" })).toEqual([]);
});

test("dialogclosed tells of the same dialog", async ({ page, expect }) => {
  let opened;
  page.once("dialog", (dialog) => (opened = dialog).accept());
  const closed = await during(page.waitForEvent("dialogclosed"), () => page.evaluate(() => confirm("Sure?")));
  expect(closed === opened).toBe(true);
});
