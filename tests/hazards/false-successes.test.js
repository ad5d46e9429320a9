// Pages on which a call could seem to succeed while it does nothing, or the wrong thing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { usePageSession } from "../support/page-session.js";
import { binary } from "../support/tabshell.js";

const it = usePageSession();

const LOG = `<script>log = []; for (const type of ["dragstart", "drop"]) addEventListener(type, (it) => log.push(it.target.id))</script>`;
const zone = (id, more = "") =>
  `<div id=${id} draggable=true style=height:40px ondragover="return false" ${more}>Row</div>`;
const rows = (count) => Array.from({ length: count }, (_, n) => zone(`row${n}`)).join("");
for (const [name, html] of Object.entries({
  "far below": `${zone("from")}<div style=height:1500px></div>${zone("to")}`,
  "further down a scrolling list": `<div style="height:200px;overflow:auto">${zone("from")}${rows(7)}${zone("to")}${rows(5)}</div>`,
  "that the drag moves":
    zone("from", `ondragstart="setTimeout(() => bin.hidden = false)"`) + zone("bin", "hidden") + zone("to"),
})) {
  test(`a drag reaches a target ${name}`, async () => {
    await it.open(LOG + html);
    await it.output(`await page.dragAndDrop("#from", "#to")`);
    assert.deepEqual(await it.value(`page.evaluate("log")`), ["from", "to"]);
  });
}

test("a drag reaches another site's frame", async () => {
  await it.open(`${zone("from")}<iframe src="${it.server.cross.html(LOG + zone("to"))}"></iframe>`);
  await it.output(`await page.locator("#from").dragTo(page.frameLocator("iframe").locator("#to"))`);
  await it.output(`await expect.poll(() => page.frames()[1].evaluate("log")).toEqual(["to"])`);
});

for (const [name, answer] of Object.entries({
  "moves the caret": "field.setSelectionRange(3, 3)",
  "replaces the field": "field.outerHTML = '<input id=field value=100>'",
})) {
  for (const later of ["setTimeout", "requestAnimationFrame"]) {
    test(`fill replaces the text of a page that ${name} in a ${later} after the focus`, async () => {
      await it.open(`<input id=field value=100 onfocus="${later}(() => { ${answer} })">`);
      await it.output(`await page.fill("input", "25")`);
      assert.equal(await it.value(`page.inputValue("input")`), "25");
    });
  }
}

test("fill does not follow a focus that the page moves a moment later", async () => {
  await it.open(`<input id=field onfocus="setTimeout(() => other.focus())"><input id=other>`);
  assert.equal((await it.failure(`page.fill("#field", "hello", { timeout: 1500 })`)).name, "TimeoutError");
  assert.equal(await it.value(`page.inputValue("#other")`), "");
});

test("a number field is not given what it would turn into another number", async () => {
  await it.open("<input type=number value=7>");
  for (const text of ["0x10", "Infinity"])
    assert.equal((await it.failure(`page.fill("input", "${text}")`)).code, "bad-value");
  assert.equal(await it.value(`page.inputValue("input")`), "7");
});

test("a click fails if the last field's message pushes its button away", async () => {
  await it.open(
    `<input onblur="note.hidden = false"><p id=note hidden>Invalid</p><div><button onclick="value++" value=0>Save`,
  );
  await it.output(`await page.fill("input", "x")`);
  assert.equal((await it.failure(`page.click("button")`)).code, "missed");
  await it.output(`await page.click("button")`);
  assert.equal(await it.value(`page.getAttribute("button", "value")`), "1");
});

test("a picture that is too tall for JPEG is an error", async () => {
  await it.open(`<div style="height:66000px"></div>`);
  const tall = `page.screenshot({ type: "jpeg", fullPage: true, clip: { x: 0, y: 0, width: 20, height: 66000 } })`;
  assert.equal((await it.failure(tall)).code, "too-large");
});

test("documents in <object> and <embed> are read", async () => {
  const inner = (word) => it.server.html(`<button>${word}</button>`);
  await it.open(`<object data="${inner("First")}"></object><embed type="text/html" src="${inner("Second")}">`);
  for (const read of ["tab.snapshot()", "tab.content.text()"]) assert.match(await it.value(read), /First.*Second/s);
});

test("a download whose name is too long for a disk keeps its extension", async () => {
  const headers = {
    "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent("報告".repeat(43))}.txt`,
  };
  await it.open(`<a href="${it.server.reply({ headers, body: "whole" })}">Get</a>`);
  await it.output(`const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")])`);
  assert.match(await it.value("download.path()"), /報告\.txt$/);
});

test("the dialog of a frame that is removed goes with it, and the browser lives", async () => {
  const [key, asking] = [it.server.unique(), it.server.cross.html(`<button onclick="alert('Soon gone')">Ask</button>`)];
  const remove = `fetch("${it.server.reply({ hold: key })}").then(() => frame.remove())`;
  await it.open(`<iframe id=frame src="${asking}"></iframe><input><script>${remove}</script>`);
  await it.output(
    `await page.frameLocator("iframe").locator("button").click(); const gone = page.waitForEvent("framedetached")`,
  );
  it.server.releaseNow(key);
  await it.output(`await gone; await page.press("input", "k")`);
  assert.deepEqual(await it.value(`[await page.inputValue("input"), !(await tab.getJsDialog())]`), ["k", true]);
  await it.output(`await tab.goto("${it.server.empty}")`);
});

test("a page that its pop-up's dialog stops is not said to hang", async () => {
  await it.open(
    `<button onclick="window.open('${it.server.html("<button onclick=alert(1)>Ask</button>")}')">Open</button>`,
  );
  await it.output(
    `const [popup] = await Promise.all([page.waitForEvent("popup"), page.click("button")]); await popup.click("button")`,
  );
  const { code, message } = await it.failure(`page.click("button", { timeout: 200 })`);
  assert.deepEqual([code, /waits for tab \d+, where .* alert/.test(message)], ["dialog-open", true]);
});

test(
  "a result that cannot be written is a failure",
  { skip: process.platform !== "linux" && "it needs /dev/full" },
  async () => {
    await it.workspace.write({ "answer.js": "console.log(42)" });
    const { status, stderr } = await it.workspace.run(["-c", '"$0" run --json answer.js >/dev/full', binary], {
      command: "sh",
    });
    assert.deepEqual([status, /cannot write to standard output/.test(stderr)], [1, true]);
  },
);

test("clear() empties a field that lets only Backspace through", async () => {
  await it.open(`<input value=123 onkeydown="return /^(\\d|Backspace)$/.test(event.key)">`);
  await it.output(`await page.locator("input").clear()`);
  assert.equal(await it.value(`page.inputValue("input")`), "");
});

for (const field of [
  "<input value=7 HANDLER>",
  "<input type=number value=7 HANDLER>",
  "<textarea HANDLER>7</textarea>",
]) {
  test(`fill fails if the page cancels the change of ${field}`, async () => {
    await it.open(field.replace("HANDLER", `id=field onbeforeinput="return false"`));
    for (const text of ["", "12"])
      assert.equal((await it.failure(`page.fill("#field", "${text}")`)).code, "wrong-state");
    await it.output(`await page.fill("#field", "7"); await page.fill("#field", "12", { force: true })`);
  });
}

for (const [name, [handler, left]] of Object.entries({
  "makes the change itself, later": [`onbeforeinput="setTimeout(() => value = '(12)'); return false"`, "(12)"],
  "finds its mask filled already": [`onbeforeinput="setSelectionRange(3, 3); return false"`, "1-2"],
  "puts the old text back": [`oninput="value = '1-2'; select()"`, "1-2"],
})) {
  test(`fill succeeds if the page ${name}`, async () => {
    await it.open(`<input value=1-2 ${handler}>`);
    await it.output(`await page.fill("input", "12")`);
    assert.equal(await it.value(`page.inputValue("input")`), left);
  });
}

for (const loss of ["outerHTML = '<input>'", "disabled = true", "hidden = true"]) {
  test(`typing fails if its field goes midway, by ${loss}`, async () => {
    for (const text of ["hello", "привет"]) {
      await it.open(`<input id=lost oninput="${loss}">`);
      const { code, outcome } = await it.failure(`page.locator("#lost").pressSequentially("${text}")`);
      assert.deepEqual([code, outcome], ["detached", "unknown"]);
    }
  });
}

test("typing succeeds if the focus is handed on, or the field goes with the last key", async () => {
  await it.open(`<input id=code oninput="next.focus(); this.remove()">
    <input id=next onkeydown="if (event.key === 'Enter') hidden = true">`);
  await it.output(`await page.locator("#code").pressSequentially("12я\\n")`);
  assert.equal(await it.value(`page.inputValue("#next")`), "2я");
});

test("typing into a disabled field fails while nothing has the focus", async () => {
  await it.open("<input disabled>");
  assert.equal((await it.failure(`page.type("input", "abc", { timeout: 200 })`)).outcome, "not-sent");
});

for (const type of ["date", "color"]) {
  test(`no key for another field is lost to an open ${type} picker`, async () => {
    await it.open(`<input id=picked type=${type} onclick="showPicker()"><p style=height:400px></p><input id=field>`);
    await it.output(`await page.click("#picked"); await page.waitForSelector("#picked:open")`);
    assert.equal((await it.failure(`page.locator("#field").pressSequentially("abc")`)).code, "missed");
    await it.output(`await page.click("#field"); await page.locator("#field").pressSequentially("abc")`);
    assert.equal(await it.value(`page.inputValue("#field")`), "abc");
  });
}

test("check() does not vouch for a box whose dialog is still open", async () => {
  await it.open(`<input type=checkbox onclick="return confirm('Sure?')">`);
  const { code, outcome } = await it.failure(`page.check("input")`);
  assert.deepEqual([code, outcome], ["dialog-open", "unknown"]);
  await it.output(`await (await tab.getJsDialog()).dismiss()`);
  await it.output(`const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.check("input")])`);
  await it.output(`await dialog.accept()`);
  assert.equal(await it.value(`page.isChecked("input")`), true);
});

test("a loop on getJsDialog() meets each dialog of a row", async () => {
  await it.open(`<button onclick="for (let n = 0; n < 15; n++) confirm(n)">Ask</button>`);
  await it.output(`await page.click("button");
    let answered = 0;
    for (let dialog; (dialog = await tab.getJsDialog()); answered++) await dialog.accept()`);
  assert.equal(await it.value("answered"), 15);
});

test("a lazy frame far below is reached", async () => {
  const inner = it.server.cross.html(`<button onclick="textContent = 'Done'">Go</button>`);
  await it.open(`<iframe loading=lazy style="margin-top:12000px" src="${inner}"></iframe>`);
  await it.output(`const button = page.frameLocator("iframe").locator("button"); await button.click()`);
  assert.equal(await it.value("button.textContent()"), "Done");
});

test("keys for a paragraph of an editor go there, and not to the last field", async () => {
  await it.open("<input autofocus><div contenteditable><p>1</p><p id=second>2</p></div>");
  await it.output(`await page.focus("input"); await page.locator("#second").pressSequentially("hey")`);
  assert.deepEqual(await it.value(`Promise.all([page.inputValue("input"), page.innerText("#second")])`), ["", "hey2"]);
});

test("a picture's element and masks are found after its style has moved them", async () => {
  await it.open(`<div id=ad style=height:100px></div><div id=card style="height:50px;background:red"></div>`);
  await it.output(`const card = page.locator("#card"), style = "#ad { display: none }";
    const both = async (more) => [await card.screenshot(more), await page.screenshot({ ...more, mask: [card] })]
      .map((it) => it.toString("base64"));
    const styled = await both({ style });
    await page.evaluate("ad.remove()")`);
  assert.equal(await it.value(`String(styled) === String(await both({}))`), true);
});
