// Waiting for an element happens in the page. The debug log counts what it costs.

/* global expect */
import assert from "node:assert/strict";
import { test } from "node:test";
import { createScene, startSession } from "./chrome/scene.js";
import { debugLog } from "./support/log.js";

const TALL = `<p style="height: 3000px">`;

/** A page, what changes in it after three seconds, and a call that waits for that. */
const WAITS = {
  missing: ["<p>", "document.body.innerHTML = '<button>Go</button>'", (page) => page.click("button")],
  covered: [
    `<button>Go</button><div id=it style="position: fixed; inset: 0"></div>${TALL}`,
    "it.remove()",
    (page) => page.hover("button"),
  ],
  modal: [
    "<input><dialog id=it></dialog><script>it.showModal()</script>",
    "it.close()",
    (page) => page.fill("input", "a"),
  ],
  option: ["<select id=it></select>", "it.add(new Option('a'))", (page) => page.selectOption("select", "a")],
  shadow: [
    "<p id=it></p><script>it.attachShadow({ mode: 'open' })</script>",
    "it.shadowRoot.innerHTML = '<b>a</b>'",
    (page) => page.locator("b").waitFor(),
  ],
  style: [
    "<style>b { display: none }</style><b>a</b>",
    "document.styleSheets[0].deleteRule(0)",
    (page) => expect(page.locator("b")).toBeVisible(),
  ],
  ticking: [
    "<b id=it></b><script>tick = setInterval(() => (it.textContent = Date.now()), 50)</script>",
    "clearInterval(tick); it.textContent = 'done'",
    (page) => expect(page.locator("b")).toHaveText("done"),
  ],
};

const byCall = (lines) => Object.values(Object.groupBy(lines, (line) => line.split(" ")[0]));

/** A wait that misses its change ends by itself, and is the last thing that holds its call up. */
function missedChanges(logged) {
  const lastWaits = byCall(logged.match(/id=\d+ call=.*(will try again|still blocked)/g)).map((lines) => lines.at(-1));
  return lastWaits.filter((line) => line.endsWith("still blocked"));
}

for (const backend of ["isolated", "extension"]) {
  test(`a wait of three seconds in a background tab takes under ten commands (${backend})`, async (context) => {
    const { workspace, server, browser, openTab } = await createScene(context);
    await openTab(server.blank("users"), true);
    const log = debugLog(workspace, "trace");
    const session = await startSession(workspace, backend === "isolated" ? [] : browser.args, { env: log.env });
    const waits = Object.values(WAITS).map(([html, change, call]) => {
      return `{ page: (await open("${server.html(html)}")).playwright, change: ${JSON.stringify(change)}, call: ${call} }`;
    });
    await session.output(`const waits = [${waits}]; for (const { page } of waits) await page.locator("b").count()`);
    await log.read();
    await session.output(`await Promise.all(waits.map(async ({ page, change, call }) => {
      await page.evaluate(\`void setTimeout(() => { \${change} }, 3000)\`);
      await call(page);
    }))`);
    const logged = await log.read();
    assert.deepEqual(missedChanges(logged), []);
    // A pointer action on a slow machine also starts and stops a screencast, however long or short its wait was.
    const sent = logged.match(/id=\d+ call="(?!.*evaluate").*: sent (?!.*Screencast)/g);
    const counts = byCall(sent).map((lines) => lines.length);
    assert.equal(counts.length, waits.length);
    assert.ok(Math.max(...counts) < 10, `the calls sent ${counts} commands`);
  });
}

test("a wait follows its frame, reports the latest value, and does nothing once it is over", async (context) => {
  const { workspace, server } = await createScene(context);
  const log = debugLog(workspace);
  const session = await startSession(workspace, [], { env: log.env });
  const url = server.html(
    `<iframe class=on srcdoc="<p>"></iframe><iframe srcdoc="<b>second</b>"></iframe><i id=it>old</i>`,
  );
  const [text, message, value] = await session.value(async (url) => {
    const page = (await open(url)).playwright;
    const soon = (change) => page.evaluate(`void setTimeout(() => { ${change} }, 200)`);
    await soon("for (const frame of document.querySelectorAll('iframe')) frame.classList.toggle('on')");
    const text = await page.frameLocator(".on").locator("b").textContent();
    await soon("it.textContent = 'new'");
    const { message } = await expect(page.locator("i"))
      .toHaveText("other", { timeout: 1000 })
      .catch((error) => error);
    await page.fill("input", "late", { timeout: 100 }).catch(() => {});
    await soon("document.body.innerHTML = '<input>'");
    return [text, message, await page.inputValue("input")];
  }, url);
  assert.deepEqual([text, value], ["second", ""]);
  assert.deepEqual(missedChanges(await log.read()), []);
  assert.match(message, /received "new"/);
});
