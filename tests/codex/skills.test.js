// Scripts in the manner of Codex's skills, run unedited.
import assert from "node:assert/strict";
import { test } from "node:test";
import { failureOf } from "../runtime/support.js";
import { openSession } from "./support.js";

const { server, workspace, session, value } = await openSession({
  "/order":
    "<title>Order</title><label>Name <input id=who></label><button onclick='document.title=who.value'>Send</button>",
  "/second": "<title>Second</title><h1>Two</h1>",
});
const ORDER = server.url("/order");
const CLIENT = `${workspace.root}/plugin/scripts/browser-client.mjs`;
await workspace.run(["plugin", "export", `${workspace.root}/plugin`]);
await workspace.run(["trust", "add", `${workspace.root}/plugin`]);
const titles = async (list) => (await value(`await ${list}`)).map(({ title }) => title).sort();

const BOOTSTRAPS = {
  "setupAtlasRuntime with a backend": `
    const { setupAtlasRuntime } = await import("${CLIENT}");
    await setupAtlasRuntime({ globals: globalThis, backend: "iab" });
    globalThis.browser = agent.browser;`,
  "setupBrowserRuntime with globals, behind a guard": `
    if (globalThis.agent?.browsers == null) {
      const { setupBrowserRuntime } = await import("file://${CLIENT}?v=2");
      await setupBrowserRuntime({ globals: globalThis });
    }
    globalThis.browser = await agent.browsers.get("iab");`,
  "setupBrowserRuntime that returns the agent": `
    const { setupBrowserRuntime } = await import("${CLIENT}");
    const agent = await setupBrowserRuntime();
    const browser = await agent.browsers.getForUrl("${ORDER}");`,
};

for (const [name, bootstrap] of Object.entries(BOOTSTRAPS)) {
  for (const preparation of ["", "delete globalThis.agent; delete globalThis.browser"]) {
    test(`${name}, ${preparation ? "without" : "with"} the ready globals`, async () => {
      await session.call("js_reset");
      await session.output(preparation);
      assert.match(await session.output(`${bootstrap}\nnodeRepl.write(await browser.documentation());`), /Topics: /);
      const { text, images } = await session.js(`
        await browser.nameSession("Order");
        globalThis.tab = await browser.tabs.new();
        await tab.goto("${ORDER}");
        await tab.playwright.waitForLoadState({ state: "domcontentloaded", timeoutMs: 5000 });
        await tab.playwright.getByLabel("Name", { exact: true }).fill("Ada", { timeoutMs: 5000 });
        await tab.playwright.getByRole("button", { name: "Send" }).click({});
        await display(await tab.cua.get_visible_screenshot());
        nodeRepl.write(await tab.title());
        await browser.tabs.finalize({ keep: [] });`);
      assert.equal(text, "Ada");
      assert.equal(images[0].mimeType, "image/jpeg");
    });
  }
}

test("a browser or a capability that is not there says so in Codex's words", async () => {
  await session.call("js_reset");
  assert.match(await failureOf(session, "await agent.browsers.get('safari')"), /Browser is not available: safari/);
  assert.match(
    await failureOf(session, "await browser.capabilities.get('toString')"),
    /Capability is not available: toString/,
  );
});

test("display shows an image in any form, and prints all else", async () => {
  const { text, images } = await session.js(`
    const tab = await browser.tabs.new(), image = await tab.playwright.screenshot();
    for (const shown of [image, "data:image/png;base64," + image.toBase64(), "words", { a: 1 }, null]) await display(shown);
    await tab.close()`);
  assert.equal(text, "words\n{ a: 1 }\nnull\n");
  assert.deepEqual(images, Array(2).fill({ type: "image", mimeType: "image/png", data: images[0].data }));
});

test("turn_ended closes the tabs that are not marked, and a mark lasts one turn", async () => {
  await session.output(`
    const [plain, result, unfinished] = [await browser.tabs.new(), await browser.tabs.new(), await browser.tabs.new()];
    for (const [title, tab] of Object.entries({ plain, result, unfinished })) await tab.goto("data:text/html,<title>" + title + "</title>");
    await result.markDeliverable();
    await unfinished.markHandoff();`);
  const { text } = await session.call("turn_ended", { hook_event_name: "Stop", session_id: "s", turn_id: "1" });
  assert.equal(JSON.parse(text).systemMessage.match(/is kept/g).length, 2);
  assert.deepEqual(await titles("browser.tabs.list()"), []);
  assert.deepEqual(await titles("browser.user.openTabs()"), ["result", "unfinished"]);
  assert.match(await failureOf(session, "await unfinished.title()"), /Tab not found: /);
  assert.equal(await session.output("await (await browser.user.claimTab(unfinished.id)).title()"), "unfinished");
  assert.equal((await session.call("turn_ended")).text, "{}");
});

test("getTabContext reads a tab and leaves it as it was held", async () => {
  const context = await value("await browser.user.getTabContext(result.id)");
  assert.deepEqual([context.kind, context.title, context.truncated], ["text", "result", false]);
  assert.deepEqual(await titles("browser.tabs.list()"), []);
  await session.output(
    "const held = await browser.user.claimTab(result.id); await held.playwright.setContent('x '.repeat(15000))",
  );
  const long = await value("await browser.user.getTabContext(held)");
  assert.deepEqual([long.text.length, long.truncated], [20_000, true]);
  await session.output("await held.close(); await (await browser.user.claimTab(unfinished.id)).close()");
});

test("tabs.content reads pages in order, and leaves no tab behind", async () => {
  const urls = [server.url("/second"), server.dropped, "chrome://settings", ORDER];
  const read = (contentType) => value(`await browser.tabs.content(${JSON.stringify({ urls, contentType })})`);
  const [first, dropped, refused, last] = await read("text");
  assert.deepEqual(first, { url: urls[0], title: "Second", content: "Two" });
  assert.deepEqual([dropped.content, refused.content, last.title], [null, null, "Order"]);
  assert.match(refused.error, /security policy/);
  urls.length = 1;
  assert.match((await read("html"))[0].content, /<h1>Two<\/h1>/);
  assert.match((await read("domSnapshot"))[0].content, /- heading "Two"/);
  const held = server.html("", { hold: "never" });
  await failureOf(session, `await browser.tabs.content({ urls: ["${held}"] })`, { timeout_ms: 2000 });
  await session.output("await expect.poll(() => browser.tabs.list()).toEqual([])");
});

test("the cua global opens, lists and finds tabs, and prints what it reads", async () => {
  const making = `const made = await cua.createBrowserTab("iab", "${ORDER}", { sessionName: "Order" })`;
  for (const code of [making, "await cua.getTab(made.id)"]) {
    assert.match(await session.output(code), /^Browser tab: \d+, Title: "Order"/);
  }
  assert.match(await session.output("await cua.getBrowser({ id: 'iab' })"), /createBrowserTab/);
  const [listed] = JSON.parse(await session.output("await cua.listTabs(); 'printed'"));
  assert.deepEqual([listed.url, listed.browserId], [ORDER, "isolated"]);
  assert.equal(await session.output("await cua.getState({ emit: false }); 'silent'"), "silent");
  assert.deepEqual((await value("await cua.getState({ emit: false })")).browsers[0].tabs[0].id, listed.id);
  for (const reference of [listed.id, { url: ORDER }, { mention: "Order" }]) {
    assert.equal(
      await session.output(`(await cua.getTab(${JSON.stringify(reference)}, { emit: false })).id`),
      listed.id,
    );
  }
  assert.match(await failureOf(session, "await cua.getTab({ url: 'http://localhost/absent' })"), /Tab not found/);
  assert.equal((await session.js("await made.getScreenshot()")).images.length, 1);
  for (const call of ["listApps()", "getApp('Notes')", "computer.launch_app({ app: 'Notes' })"]) {
    assert.match(await failureOf(session, `await cua.${call}`), /desktop control is (off|not available)/i);
  }
});

test("a tab from cua acts by the numbers of its state", async () => {
  const { text, images } = await session.js("await made.getAXStateAndScreenshot(); 'printed'");
  assert.match(text, /^Browser tab: \d+, Title: "Order"/);
  assert.equal(images.length, 1);
  const indexOf = (name) => new RegExp(`(\\d+) (?:button|text ?\\w*) ${name}`, "g").exec(text)[1];
  const title = await session.output(`
    await made.setValue(${indexOf("Name")}, "Ada");
    await made.typeText(" L");
    await made.click(${indexOf("Send")});
    await made.title()`);
  assert.equal(title, "Ada L");
});
