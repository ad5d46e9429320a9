// What a script's last action sets off is finished before its tab closes, or is reported as unknown.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { after, describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { startWithExtension, startWithPort } from "../chrome/users-browser.js";
import { debugLog } from "../support/log.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

const saved = [];
const server = await startServer({
  "/token": async (_, response) => response.end(await delay(200, "token")),
  "/save": async (request, response) => {
    const name = await text(request);
    await delay(100);
    // A server drops the work of a client that has gone.
    if (!request.socket.destroyed) saved.push(name);
    response.end();
  },
  "/poll": async (_, response) => response.end(await delay(20)),
  "/stream": async (_, response) => response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n"),
  "/slow": async (_, response) => response.end(await delay(3500)),
  "/query": async (request, response) => response.end(await delay(request.url.endsWith("3") ? 2500 : 0)),
  "/never": async () => {},
  "/slow-worker.js": async (_, response) =>
    response.writeHead(200, { "content-type": "text/javascript" }).end(await delay(1500, "postMessage(0)")),
});
after(() => server.close());

const HELPERS = `
  const token = () => fetch("/token", { cache: "no-store" }).then((response) => response.text());
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const save = (suffix = "") => fetch("/save", { method: "POST", body: location.hash.slice(1) + suffix });`;
const page = (onClick, onLoad = "") =>
  server.html(`<button>Save</button><script>${HELPERS}
    document.querySelector("button").onclick = async () => { ${onClick} }; ${onLoad}</script>`);
const CHAIN = page("await token(); await pause(300); await save()");
const open = (url, name = "") => `
  const tab = await browser.tabs.new(), page = tab.playwright;
  await tab.goto(${JSON.stringify(url)} + "#" + ${name || '""'});`;
const click = (url, name) => `${open(url, name)} await page.click("button");`;

describe("the last action", { concurrency: 3 }, () => {
  test("a row is ok only once it has been saved, and unknown if the server never answers", async (t) => {
    const workspace = await createWorkspace(t);
    const never = page(`await token(); fetch("/never", { method: "POST" })`);
    await workspace.write({
      "job.js": `export default async ({ id }) => {
        if (id === "lost") { ${click(never)} } else if (id === "closed") { ${click(never)} await tab.close(); }
        else { ${click(CHAIN, "id")} } }`,
      "rows.csv": "id\nlost\nclosed\nfirst\nsecond\n",
    });
    const { stdout } = await workspace.run(["run", "job.js", "--each", "rows.csv", "--jobs", "3"]);
    const unknown = String.raw`unknown\t.*may not have taken effect: POST ".*/never" has not finished`;
    assert.match(stdout, new RegExp(`^1\t${unknown}\n2\t${unknown}\n3\tok\t\n4\tok\t\n$`));
    assert.ok(saved.includes("first") && saved.includes("second"));
  });

  for (const [backend, start] of Object.entries({
    isolated: () => ({ args: [] }),
    extension: startWithExtension,
    url: startWithPort,
  })) {
    test(`${backend}: it finishes before networkidle, close, goto, finalize and the session's end`, async (t) => {
      const workspace = await createWorkspace(t);
      const session = await workspace.mcp((await start(workspace)).args);
      for (const [name, code] of Object.entries({
        idle: `await page.waitForLoadState("networkidle"); await page.click("button");
          await page.waitForLoadState("networkidle")`,
        close: `await page.click("button"); await tab.close()`,
        goto: `await page.click("button"); await tab.goto("about:blank")`,
        finalize: `await page.press("button", "Enter"); await browser.tabs.finalize({})`,
      })) {
        await session.output(`${open(CHAIN, `"${backend}-${name}"`)} ${code}`);
        assert.ok(saved.includes(`${backend}-${name}`), name);
      }
      const popup = `${page("", "token().then(() => save())")}#${backend}-popup`;
      await session.output(`${click(page(`open("${popup}")`))} await browser.tabs.finalize({})`);
      assert.ok(saved.includes(`${backend}-popup`));
      // The route needs the script to be there still.
      await session.output(`${open(CHAIN, `"${backend}-end"`)}
        await page.route("**/save", (route) => route.continue()); await page.click("button")`);
      await session.close();
      assert.ok(saved.includes(`${backend}-end`));
    });
  }

  test("a request that a dialog holds up is not passed off as done", async (t) => {
    const input = click(page(`fetch("/never", { method: "POST" }); alert("Sent")`));
    const { status, stderr } = await (await createWorkspace(t)).run([], { input });
    assert.equal(status, 1);
    assert.match(stderr, /may not have taken effect: POST/);
  });

  test("a script can cut a request off on purpose", async (t) => {
    const input = `${click(page(`fetch("/never", { method: "POST" }).catch(() => {})`))} await page.evaluate("stop()")`;
    assert.deepEqual(await (await createWorkspace(t)).run([], { input }), { status: 0, stdout: "", stderr: "" });
  });

  /** Runs each case in a tab of its own, side by side. */
  const together = (cases) => `await Promise.all([${cases.map((code) => `(async () => { ${code} })()`)}])`;

  test("a save is not lost behind analytics, similar reads or a timer", async (t) => {
    const session = await (await createWorkspace(t)).mcp();
    const cases = Object.entries({
      analytics: `fetch("/poll", { method: "POST" }); await fetch("/slow"); save()`,
      queries: `for (const n of [1, 2, 3]) { await pause(100); await fetch("/query?" + n); } save()`,
      autosave: "await pause(1500); save()",
      items: `for (let n = 0; n < 7; n++) { await token(); await save(crypto.randomUUID()); } save()`,
    });
    await session.output(together(cases.map(([name, code]) => `${click(page(code), `"${name}"`)} await tab.close()`)));
    await session.output(`${click(page("await pause(300); save()"), `"next"`)} await tab.goto("about:blank")`);
    for (const [name] of [...cases, ["next"]]) assert.ok(saved.includes(name), name);
  });

  test("a heartbeat neither fails a script nor keeps the page from being idle", async (t) => {
    const beating = (beat) => page("pause(100); save()", `setInterval(() => ${beat}, 500)`);
    const post = `fetch("/poll", { method: "POST", body: crypto.randomUUID() })`;
    const beats = [post, `navigator.sendBeacon("/poll?" + Math.random().toString(36))`];
    const idle = `await page.waitForLoadState("networkidle", { timeout: 7000 })`;
    const segments = page("pause(100); save()", "let n = 0; setInterval(() => fetch(`/seg${n++}.ts`), 900)");
    const input = together([
      ...[...beats.map(beating), segments].map((url) => click(url)),
      `${open(page(`save(); setInterval(() => ${post}, 500)`))} ${idle}; await page.click("button"); ${idle}`,
      `${open(beating(post))} await page.evaluate("pause(700)")`,
    ]);
    const { status, stderr } = await (await createWorkspace(t)).run([], { input });
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stderr, /still loading/);
  });

  test("a long poll gives only a notice after a write, or once the script has stopped it", async (t) => {
    const chat = (name) => `for (;;) await fetch("/never?${name}").catch(() => pause(100))`;
    const input = together([
      click(page(`await save(); ${chat("sent")}`)),
      `${click(page(chat("stopped")))} await page.evaluate("stop()")`,
    ]);
    const { status, stderr } = await (await createWorkspace(t)).run([], { input });
    assert.equal(status, 0, stderr);
    assert.match(stderr, /GET ".*never\?sent" had no answer/);
  });

  test("chains are followed through debouncing, loops, busy pages and frames", async (t) => {
    const session = await (await createWorkspace(t)).mcp();
    for (const [name, onClick] of Object.entries({
      debounced: "await pause(1000); save()",
      loop: "for (const n of [1, 2, 3, 4]) { await token(); await save(n); } save()",
      busy: "await pause(0); for (const end = Date.now() + 1500; Date.now() < end; ); await token(); save()",
    })) {
      await session.output(`${click(page(onClick), `"${name}"`)} await tab.close()`);
      assert.ok(saved.includes(name), name);
    }
    const frame = page("await pause(300); save()").replace("127.0.0.1", "localhost");
    await session.output(`${open(server.html(`<iframe src="${frame}#framed"></iframe>`))}
      await page.frameLocator("iframe").locator("button").click(); await tab.close()`);
    assert.ok(saved.includes("framed"));
  });

  test("timers are not waited out once the page is idle, and are whenever it may not be", async (t) => {
    const workspace = await createWorkspace(t);
    const log = debugLog(workspace);
    const session = await workspace.mcp([], { env: log.env });
    await session.output(`${click(page("await pause(10); clearTimeout(setTimeout(save, 900)); setTimeout(save, 9e3)"))}
      await tab.close()`);
    assert.doesNotMatch(await log.read(), /waited out timers/);
    const worker = `new Worker(URL.createObjectURL(new Blob(["setTimeout(postMessage, 500, 0)"])))`;
    const cases = Object.entries({
      "old-interval": [
        "await pause(0); window.isDue = true",
        "setInterval(() => window.isDue && (isDue = !save()), 700)",
      ],
      "css-animation": ["await pause(0); await document.body.animate({ opacity: 0 }, 600).finished; save()"],
      drawing: ["await pause(0); for (let n = 0; n < 20; n++) await new Promise(requestAnimationFrame); save()"],
      worker: [`await pause(0); ${worker}.onmessage = () => save()`],
      "borrowed-timer": [
        "borrowed.call(window, () => save(), 600)",
        "f = document.body.appendChild(document.createElement('iframe')); borrowed = f.contentWindow.setTimeout",
      ],
      "odd-length": ["setTimeout(() => save(), { valueOf: () => 600 })"],
    });
    await session.output(together(cases.map(([name, it]) => `${click(page(...it), `"${name}"`)} await tab.close()`)));
    for (const [name] of cases) assert.ok(saved.includes(name), name);
  });

  test("a shared worker's script is not taken for unanswered, and a slow worker's is still waited for", async (t) => {
    const workspace = await createWorkspace(t);
    const log = debugLog(workspace);
    const session = await workspace.mcp([], { env: log.env });
    const script = server.reply({ type: "text/javascript", body: "", headers: { "cache-control": "max-age=600" } });
    const quick = server.reply({ type: "text/javascript", body: "postMessage(0)" });
    const start = `new SharedWorker("${script}", String(Math.random()))`;
    const onNextPage = await session.output(`${click(page(`location = "${page("", start)}"`))}
      await page.waitForLoadState(); await tab.close()`);
    assert.doesNotMatch(await log.read(), /waited out requests ms=\d{4}/);
    const others = await session.output(
      together([
        `${click(page(start))} await tab.close()`,
        `${open(page("", start))} await page.waitForLoadState("networkidle")`,
        `${click(page('new Worker("/slow-worker.js").onmessage = () => save()'), '"slow-worker"')} await tab.close()`,
        `${open(page(`new Worker("${quick}").onmessage = () => save()`), '"held-worker"')}
          await page.route("${quick}", (route) => setTimeout(() => route.continue(), 1500));
          await page.click("button"); await tab.close()`,
      ]),
    );
    assert.doesNotMatch(onNextPage + others, /no answer|may not have taken effect/);
    assert.ok(saved.includes("slow-worker") && saved.includes("held-worker"));
  });

  test("nothing is waited for when nothing is pending, nor are streams, polling and animations", async (t) => {
    const workspace = await createWorkspace(t);
    const log = debugLog(workspace);
    const session = await workspace.mcp([], { env: log.env });
    const poll = `fetch("/poll?" + performance.now())`;
    // The time that is set aside for the page, and how many of its requests may be taken for steps of the action.
    for (const [name, url, mostMs, mostSteps] of [
      ["nothing", page("", "setTimeout(() => {}, 60000)"), 0, 0],
      ["animation", page("(function draw() { requestAnimationFrame(draw); })()"), 0, 0],
      ["streams", page(`new EventSource("/stream"); fetch("/stream")`), 50, 1],
      ["earlier long poll", page("", `fetch("/never")`), 0, 0],
      ["polling", page(`(function next() { setTimeout(() => ${poll}.then(next), 200) })()`), 2100, 5],
      ["heartbeat", page(`setInterval(() => fetch("/poll", { method: "POST", body: Date.now() }), 100)`), 2100, 5],
    ]) {
      const { isError, text, notices } = await session.js(`${click(url)} await tab.close()`);
      assert.deepEqual([isError, notices], [false, ""], `${name}: ${text}`);
      const logged = await log.read();
      const waits = [...logged.matchAll(/waited out .* ms=(\d+)/g)].map(([, ms]) => Number(ms));
      const steps = logged.match(/role=(Write|EarlyRead|Read)/g) ?? [];
      assert.ok(Math.max(0, ...waits) <= mostMs && steps.length <= mostSteps, `${name}: ${logged}`);
      assert.equal(steps.length > 0, mostSteps > 0, name);
    }
  });
});
