import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { failureOf, PNG } from "../runtime/support.js";
import { openSession } from "./support.js";

const { server, workspace, session, value, show } = await openSession();
await session.output("const cdp = await tab.capabilities.get('cdp')");
const picture = (name, site = server) => site.reply({ base64: PNG, type: "image/png", name });

test("viewport resizes every tab, now and later, and resets", async () => {
  const sizes = await value(`await (async () => {
    const viewport = await browser.capabilities.get("viewport"), size = (tab) => tab.playwright.evaluate("[innerWidth, innerHeight]");
    await viewport.set({ width: 390, height: 600 });
    const later = await browser.tabs.new(), seen = [await size(tab), await size(later), page.viewportSize()];
    await later.close();
    await viewport.reset();
    return [...seen, await size(tab)];
  })()`);
  assert.deepEqual(sizes, [[390, 600], [390, 600], { width: 390, height: 600 }, [1280, 720]]);
  assert.match(
    await failureOf(session, "await (await browser.capabilities.get('viewport')).set({ width: 0, height: 5 })"),
    /whole number/,
  );
});

test("visibility tells the truth about a headless browser", async () => {
  await session.output("const visibility = await browser.capabilities.get('visibility')");
  const { text, notices } = await session.js("await visibility.set(true); await visibility.get()");
  assert.equal(text, "false");
  assert.match(notices, /headless.*--headed/);
  assert.equal((await session.js("await visibility.set(false)")).notices, "");
});

test("cdp sends commands, and pages through events by a cursor", async () => {
  await show("");
  await session.output(`
    const { cursor } = await cdp.readEvents(), methods = ["Runtime.consoleAPICalled"];
    const { result } = await cdp.send("Runtime.evaluate", { expression: "[1, 2, 3].map((n) => console.log(n)).length" });
    const first = await cdp.readEvents({ afterSequence: cursor, methods, limit: 2 });
    const rest = await cdp.readEvents({ afterSequence: first.cursor, methods });
    const brief = ({ events, hasMore, truncated }) => [events.map(({ params }) => params.args[0].value), hasMore, truncated];`);
  assert.deepEqual(await value("[result.value, brief(first), brief(rest)]"), [
    3,
    [[1, 2], true, false],
    [[3], false, false],
  ]);
  const awaited =
    "(await Promise.all([cdp.readEvents({ methods, timeoutMs: 20000 }), page.evaluate('console.log(4)')]))[0]";
  assert.deepEqual(await value(`brief(${awaited})`), [[4], false, false]);
  await session.output("await page.evaluate('for (let n = 0; n < 5100; n++) console.log(n)')");
  assert.deepEqual((await value("brief(await cdp.readEvents({ afterSequence: cursor }))")).slice(1), [true, true]);
  assert.match(await failureOf(session, "await cdp.readEvents({ limit: 1001 })"), /from 1 to 1000/);
  assert.match(await failureOf(session, "await cdp.send('Page.absent')"), /wasn't found/);
});

test("cdp reaches a cross-site frame, but no other target", async () => {
  await session.output("const before = await cdp.readEvents()");
  await show(`<iframe src="${server.cross.empty}"></iframe>`);
  const { events } = await value(
    "await cdp.readEvents({ afterSequence: before.cursor, methods: ['Target.attachedToTarget'] })",
  );
  const { sessionId, targetInfo } = events[0].params;
  const ask = (target) =>
    `await cdp.send("Runtime.evaluate", { expression: "location.href" }, ${JSON.stringify({ target })})`;
  for (const target of [{ sessionId }, { targetId: targetInfo.targetId }]) {
    assert.equal((await value(ask(target))).result.value, server.cross.empty);
  }
  assert.match(await failureOf(session, ask({ sessionId: "" })), /not a frame or a worker of this tab/);
});

test("disabling a domain through cdp does not blind the tab", async () => {
  await session.output("for (const domain of ['Page', 'Runtime', 'Network']) await cdp.send(domain + '.disable')");
  await session.output("const quiet = await cdp.readEvents()");
  await show("<title>Still here</title>");
  assert.equal(await session.output("await tab.title()"), "Still here");
  assert.deepEqual(
    await value("(await cdp.readEvents({ afterSequence: quiet.cursor, methods: ['Page.loadEventFired'] })).events"),
    [],
  );
});

test("cdp is no way round the rules for files, schemes and the whole browser", async () => {
  await workspace.write({
    "../outside.html": "<title>Outside</title>",
    "inside.html": "<iframe src='../outside.html'></iframe>",
  });
  const outside = `${workspace.root}/outside.html`;
  for (const command of [
    ["Page.navigate", { url: `file://${outside}` }],
    ["Page.navigate", { url: "chrome://version" }],
    ["Page.navigate", { url: `view-source:file://${outside}` }],
    ["Page.createIsolatedWorld", { frameId: "1", grantUniveralAccess: true }],
    ["DOM.setFileInputFiles", { files: [outside], nodeId: 1 }],
    ["Input.dispatchDragEvent", { data: { files: [outside] } }],
    ["Page.setDownloadBehavior", { behavior: "allow", downloadPath: workspace.root }],
    ["Network.loadNetworkResource", { url: `file://${outside}` }],
    ...["Target.getTargets", "Browser.getVersion", "Storage.getCookies", "Network.getAllCookies", "Fetch.enable"].map(
      (method) => [method],
    ),
  ]) {
    const failure = await failureOf(session, `await cdp.send(...${JSON.stringify(command)})`);
    assert.match(failure, /^\[policy\] .*browser security policy/, command[0]);
  }
  const { notices } = await session.js(`
    await page.expectNavigation(() => cdp.send("Page.navigate", { url: "file://${workspace.cwd}/inside.html" }))`);
  assert.match(notices, /outside\.html" is outside the granted folders/);
});

test("pageAssets lists what a page uses, and saves it", async () => {
  const [own, foreign, background] = [picture("own.png"), picture("own.png", server.cross), picture("back")];
  await show(`<link rel=stylesheet href="${server.style(`p { background: url(${background}) }`)}"><p>Text</p>
    <img src="${own}"><img src="${foreign}"><img src="/absent.png"><script src="${server.script("")}"></script>
    <svg aria-label=Logo><circle r="4"/></svg>`);
  await session.output(
    "const pageAssets = await tab.capabilities.get('pageAssets'), inventory = await pageAssets.list()",
  );
  const { assets, inlineSvgs, summary } = await value("inventory");
  assert.deepEqual([summary.byKind.stylesheet, summary.byKind.script, inlineSvgs[0].name], [1, 1, "Logo"]);
  assert.equal(assets.find(({ url }) => url === background).sources[0].property, "background-image");

  const bundle = await value("await pageAssets.bundle({ inventoryId: inventory.id, kinds: ['image'] })");
  assert.deepEqual(bundle.assets.map((asset) => path.basename(asset.path)).sort(), [
    "2-own.png",
    "back.png",
    "own.png",
  ]);
  for (const asset of bundle.assets) assert.equal(await readFile(asset.path, "base64"), PNG);
  assert.match(bundle.failures.find(({ name }) => name === "absent.png").reason, /404/);
  assert.deepEqual(JSON.parse(await readFile(bundle.manifestPath, "utf8")).assets, bundle.assets);
  assert.match(await failureOf(session, "await pageAssets.bundle({ inventoryId: 'other' })"), /no inventory/);
});

test("downloadMedia saves what an element shows or links to, from any origin", async () => {
  await show(`<img width=50 height=50 src="${picture("cat.png", server.cross)}"><button>Pay</button>
    <a id=far href="${server.cross.download("../report.csv", "a,b")}"><b>Far</b></a>
    <a id=made download=made.txt href="data:text/plain,made">Made</a><a id=disk href="file://${workspace.root}/outside.html">Disk</a>`);
  for (const [call, name, content] of [
    ["page.locator('img').downloadMedia()", "cat.png", Buffer.from(PNG, "base64")],
    ["tab.cua.downloadMedia({ x: 20, y: 20 })", "2-cat.png", Buffer.from(PNG, "base64")],
    ["page.locator('#far b').downloadMedia()", "_report.csv", Buffer.from("a,b")],
    ["page.locator('#made').downloadMedia()", "made.txt", Buffer.from("made")],
  ]) {
    const saved = await value(`await ${call}`);
    assert.deepEqual([path.basename(saved), await readFile(saved)], [name, content]);
  }
  assert.match(await failureOf(session, "await page.locator('button').downloadMedia()"), /neither shows nor links/);
  assert.match(await failureOf(session, "await page.locator('#disk').downloadMedia()"), /^\[policy\]/);
});

test("downloadMedia by point finds a picture inside another site's frame", async () => {
  const inner = server.cross.html(
    `<body style="margin:0"><img width=20 height=20 src="${picture("dog.png", server.cross)}">`,
  );
  await show(
    `<iframe style="position:absolute; left:100px; top:50px; border:30px solid; padding:30px" src="${inner}"></iframe>`,
  );
  assert.match(await value("await tab.cua.downloadMedia({ x: 170, y: 120 })"), /dog\.png$/);
});

test("webmcp calls a page's tools, until the page goes", async () => {
  await show(`<script>document.modelContext.registerTool({ name: "add", description: "Adds", inputSchema: { type: "object" },
    execute: async ({ a, b }) => ({ sum: a.valueOf() + b }) })</script>`);
  await session.output("const webmcp = await tab.capabilities.get('webmcp'), tools = await webmcp.fetchTools()");
  assert.deepEqual(JSON.parse(await session.output("tools.description()")), {
    name: "add",
    description: "Adds",
    inputSchema: { type: "object" },
  });
  assert.deepEqual(await value("await tools.call('add', { a: 1, b: 2 })"), { sum: 3 });
  const byPage = "[(await page.webmcp.tools())[0].name, await page.webmcp.callTool('add', { a: 2, b: 2 })]";
  assert.deepEqual(await value(byPage), ["add", { sum: 4 }]);
  assert.match(await failureOf(session, "await tools.call('add', {})"), /^\[page\]/);
  assert.match(await failureOf(session, "await tools.call('subtract', {})"), /does not offer a tool "subtract"/);
  await show("");
  assert.match(await failureOf(session, "await tools.call('add', { a: 1, b: 2 })"), /fetchTools\(\) again/);
  assert.equal(await session.output("(await webmcp.fetchTools()).description()"), "The page declares no tools.");
});

test("the network log is filtered, bounded and free of credentials", async () => {
  await show("");
  await session.output(`await page.evaluate(async () => {
    for (let n = 0; n < 60; n++) await (await fetch("/echo/" + n)).text();
    for (const url of ["/absent?token=abc123&q=1", "${server.dropped}", "/echo/long?" + "x".repeat(2000)]) await fetch(url).catch(() => {});
  })`);
  const log = (query) => value(`await tab.dev.network(${JSON.stringify(query)})`);
  const all = await log({});
  assert.deepEqual([all.length, all.at(-1).url.length], [50, 301]);
  const [missing, dropped] = await log({ failed: true, types: ["fetch"], limit: 2 });
  assert.deepEqual([missing.url, missing.status, missing.method], [server.url("/absent?token=***&q=1"), 404, "GET"]);
  assert.match(dropped.failure, /^net::ERR_/);
  assert.deepEqual(await log({ filter: "abc123" }), []);
  assert.equal((await log({ filter: "/echo/5" })).length, 11);
});
