// A look waits for what the last action or load has set off, is never dropped, and comes with an error.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { refOf, useViewSession } from "./support.js";

const view = useViewSession();
const { open, js, output, snapshot } = view;

const HELPERS = `
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const get = (url, method) => fetch(url, { method, cache: "no-store" }).then((response) => response.text());
  const show = (text) => void (document.querySelector("p").textContent = text);`;
const app = (onClick, onLoad = "") => `<input aria-label=Search><button>Go</button><p>Before</p><script>${HELPERS}
  document.querySelector("button").onclick = async () => { ${onClick} }; (async () => { ${onLoad} })()</script>`;
const CLICK_AND_DIFF = `await page.click("button"); await tab.snapshot({ diff: true })`;

/** An address that answers only once it has been asked for and the page has had its turn. */
function late(text) {
  const hold = view.server.unique();
  const url = view.server.text(text, { hold });
  const release = () => fetch(view.server.release(hold));
  return { url, release, releaseOnArrival: () => fetch(view.server.arrived(url)).then(release) };
}

describe("a look settles", () => {
  test("on a write that follows a read", async () => {
    const [token, save] = [late("token"), late("Email is not valid")];
    await open(app(`await get("${token.url}"); show(await get("${save.url}", "POST"))`));
    await snapshot();
    const [diff] = await Promise.all([output(CLICK_AND_DIFF), token.releaseOnArrival(), save.releaseOnArrival()]);
    assert.match(diff, /Email is not valid/);
    assert.doesNotMatch(diff, /still loading/);
  });

  test("on a debounced search", async () => {
    const search = `document.querySelector("input").oninput = async () => {
      await pause(300); show(await get("${view.server.text("3 results")}")) }`;
    await open(app("", search));
    assert.match(await output(`await page.fill("input", "a"); await tab.content.text()`), /3 results/);
  });

  test("on a timer, if nothing else has changed", async () => {
    await open(app(`await pause(700); show("After")`));
    await snapshot();
    assert.match(await output(CLICK_AND_DIFF), /After/);
  });

  test("on frames that a script has left running", async () => {
    await open(app(""));
    await snapshot();
    await view.inPage(`let left = 4; (function step() { left-- ? requestAnimationFrame(step) : show("Drawn") })()`);
    assert.match(await snapshot("{ diff: true }"), /Drawn/);
  });

  test("on a short transition", async () => {
    const fade = `const { style } = document.querySelector("p"); style.transition = "opacity .2s"; style.opacity = 0.5;
      ontransitionend = () => show("Faded")`;
    await open(app(fade));
    assert.match(await output(`await page.click("button"); await tab.snapshot()`), /Faded/);
  });

  test("on the requests of a load, and on a page that says that it is loading", async () => {
    const data = late("Orders");
    const load = `show("Loading…"); const text = await get("${data.url}"); await pause(600); show(text)`;
    const opening = open(app("", load)).then(() => snapshot());
    assert.match((await Promise.all([opening, data.releaseOnArrival()]))[0], /"Orders"/);
  });

  test("and names what is still open, until it has ended", async () => {
    const save = late("Saved");
    await open(app(`show(await get("${save.url}", "POST"))`));
    await snapshot();
    const diff = await output(`await page.click("button"); await tab.snapshot({ diff: true, timeout: 3000 })`);
    assert.match(diff, /^\(still loading: POST "[^"]+text\.txt" has not finished\)\n\(no changes\)$/);
    const { notices } = await js("await tab.content.text({ timeout: 2000 })");
    assert.match(notices, /^notice \(loading\): Tab \d+ was still loading: POST /);
    const [later] = await Promise.all([snapshot("{ diff: true }"), save.release()]);
    assert.match(later, /Saved/);
    assert.doesNotMatch(later, /still loading/);
  });

  test("but not on a shared worker's script, or a body that the page does not read", async () => {
    const saved = view.server.reply({ body: "Saved", headers: { "cache-control": "no-store" } });
    const worker = view.server.reply({ type: "text/javascript", body: "" });
    await open(
      app(`window.kept = await fetch("${saved}", { method: "POST" }); show("After")`, `new SharedWorker("${worker}")`),
    );
    const text = await output(`await page.click("button"); await tab.snapshot()`);
    assert.match(text, /After/);
    assert.doesNotMatch(text, /still loading/);
  });

  test("nor on streams, polling, clocks or animations", async () => {
    const stream = view.server.reply({ type: "text/event-stream", body: ":\n\n", holdEnd: view.server.unique() });
    const restless = `new EventSource("${stream}"); fetch("${stream}");
      document.body.animate({ opacity: [1, 0.9] }, { duration: 300, iterations: Infinity });
      const clock = document.body.appendChild(document.createElement("time"));
      (function tick() { clock.textContent = performance.now(); requestAnimationFrame(tick) })();
      for (;;) { await get("${view.server.empty}"); await pause(60) }`;
    await open(app(`show("After")`, restless));
    const text = await output(`await page.click("button"); await tab.snapshot()`);
    assert.match(text, /After/);
    assert.doesNotMatch(text, /still loading/);
  });
});

test("a cell's last look is shown, unless the cell has printed it or kept it for itself", async () => {
  await open("<h1>Orders</h1>");
  const look = await snapshot();
  for (const [code, expected] of [
    ["console.log(1); await tab.snapshot()", `1\n${look}`],
    ["console.log(1); await tab.content.text()", "1\nOrders"],
    ["console.log(1); (await tab.snapshot()).slice(0, 4)", "1\npage"],
    ["await tab.snapshot(); console.log(1)", `1\n${look}`],
    ["const seen = await tab.snapshot(); console.log(seen); seen", `${look}\n`],
    ["const kept = await tab.snapshot(); console.log(1)", "1\n"],
    ["console.log(1); 2", "1\n"],
  ]) {
    assert.equal(await output(code), expected, code);
  }
  assert.ok((await js("await tab.snapshot(); throw new Error('no')")).text.endsWith(`Output so far:\n${look}`));
});

describe("an error shows the page", () => {
  const FORM = `<h1>Account</h1><div role=alert>The session is old</div><input aria-label=Mail aria-invalid=true>
    <button onclick="out.textContent = 'Mail is taken'">Save</button><p id=out></p>`;
  const MISS = `await page.getByText("Saved").waitFor({ timeout: 100 })`;

  test("what has changed, and the alerts and invalid fields that have not", async () => {
    await open(FORM);
    await snapshot();
    const { isError, text } = await js(`await page.click("button"); ${MISS}`);
    assert.ok(isError);
    assert.match(text, /\nthe page now:\n[^]*\+ "Mail is taken"[^]*The session is old[^]*"Mail" invalid[^]*\nhint: /);
    assert.doesNotMatch(text, /Account/);
  });

  test("all of a page that has not been looked at, with refs that work", async () => {
    await open(FORM);
    const { text } = await js(`await expect(page.locator("h1")).toHaveText("Done", { timeout: 100 })`);
    await output(`await tab.ref("${refOf(text, 'button "Save"')}").click()`);
    assert.match(await snapshot("{ diff: true }"), /Mail is taken/);
  });

  test("when the cell runs out of time", async () => {
    await open(FORM);
    const { text } = await js(`await page.getByText("Saved").click()`, { timeout_ms: 1500 });
    assert.match(text, /the cell timed out[^]*The session is old/);
  });

  test("not if the cell has caught it, or if the page has no part in it", async () => {
    await open(FORM);
    await snapshot();
    const { text } = await js(`await page.click("button"); try { ${MISS} } catch {} null.x`);
    assert.doesNotMatch(text, /the page now/);
    assert.match(await snapshot("{ diff: true }"), /Mail is taken/);
  });
});

test("a form that the browser refuses is told with its fields, and a silent check is not", async () => {
  await open(`<form oninput="this.checkValidity()"><label>Mail <input type=email></label>
    <input name=terms required hidden><button>Send</button>
    <button type=button onclick="form.reportValidity()">Next</button><button type=button onclick="form.checkValidity()">Check`);
  assert.equal((await js(`await page.getByLabel("Mail").fill("ann"); await page.click("text=Check")`)).notices, "");
  for (const action of [`page.click("text=Send")`, `page.click("text=Next")`, `page.keyboard.press("Enter")`]) {
    const { notices } = await js(`await ${action}`);
    assert.match(notices, /^notice \(form\): .*Invalid: "Mail": "[^"]*'@'[^"]*"; "terms" \(hidden\): "/, action);
  }
});

test("so is one in a shadow root", async () => {
  await open(`<div><template shadowrootmode=open><form><input aria-label=Name required><button>Send</button></form>`);
  assert.match((await js(`await page.click("button")`)).notices, /Invalid: "Name": /);
});
