// Requests and input that must not slip past a rule, a route or a prompt, on each kind of browser.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { startSession } from "./scene.js";
import { startWithExtension, startWithPort } from "./users-browser.js";

const BACKENDS = {
  isolated: async () => ({ args: [] }),
  "by extension": startWithExtension,
  "by URL": startWithPort,
};

for (const [backend, start] of Object.entries(BACKENDS)) {
  describe(backend, () => {
    let workspace, server, args;
    before(async () => {
      [workspace, server] = await Promise.all([createWorkspace(), startServer()]);
      ({ args } = await start(workspace));
    });
    after(() => Promise.all([server.close(), workspace.dispose()]));

    async function sessionFor(context, flags = []) {
      const session = await startSession(workspace, [...args, ...flags]);
      context.after(() => session.close());
      return session;
    }

    test("a request that looks like an icon's meets the routes", async (context) => {
      const attempt = async (url) => {
        const { playwright: page } = await open(url);
        await page.route("**", (route) => route.abort());
        const send = ([url, method]) => fetch(url, { method }).then(String, () => "aborted");
        const requests = [
          ["/order?x=/favicon.ico", "POST"],
          ["/a/favicon.ico"],
          ["/favicon.ico", "DELETE"],
          ["/favicon.ico"],
        ];
        return Promise.all(requests.map((request) => page.evaluate(send, request)));
      };
      const session = await sessionFor(context);
      assert.deepEqual(await session.value(attempt, server.empty), Array(4).fill("aborted"));
    });

    test("a stored route never claims to have stopped a request that was sent", async (context) => {
      const session = await sessionFor(context);
      await session.output(`globalThis.hold = async (path) => {
        const [{ playwright: page }, held] = [await open("${server.empty}"), Promise.withResolvers()];
        await page.route("**" + path, (route) => void held.resolve(route));
        await page.evaluate((path) => void fetch(path, { method: "POST", keepalive: true }), path);
        return { page, route: await held.promise };
      }`);
      await session.output(`const { page, route } = await hold("/pay"); await page.unroute("**/pay")`);
      await server.whenRequested("/pay");
      assert.match((await session.js("await route.abort()")).text, /has already been sent/);
      await session.output(`await route.continue(); await (await hold("/closed")).page.close(); await hold("/ended")`);
      await session.close();
      await (await sessionFor(context)).output(`await open("${server.empty}")`);
      assert.deepEqual(["/pay", "/closed", "/ended"].map(server.hitCount), [1, 0, 0]);
    });

    test("bare input fails behind a prompt of the browser's, and none is reported as done", async (context) => {
      const session = await sessionFor(context);
      const site = server.on("localhost");
      const url =
        site.html(`<body style="margin:0"><button style="width:200px;height:100px">Count</button><input autofocus>
        <script>heard = 0; for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => heard++)</script>`);
      const prompt =
        backend === "isolated"
          ? `fetch("${site.reply({ status: 401, headers: { "www-authenticate": "Basic" } })}")`
          : "navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })";
      const sendUntilRefused = async (url, prompt, input) => {
        const tab = await open(url);
        const send = (0, eval)(`(tab, page) => ${input}`);
        await tab.playwright.evaluate(`void ${prompt}`);
        let [done, error] = [0, undefined];
        try {
          for (; done < 300; done++) await send(tab, tab.playwright).then(() => tab.playwright.waitForTimeout(10));
        } catch (refusal) {
          error = refusal;
        }
        const unheard = done - (await tab.playwright.evaluate("heard"));
        await tab.close();
        return [error?.code, error?.outcome, unheard];
      };
      for (const input of [
        "page.keyboard.type('k')",
        "page.mouse.click(50, 50)",
        "tab.cua.click({ x: 50, y: 50 })",
        "page.click('button', { force: true })",
      ]) {
        assert.deepEqual(
          await session.value(sendUntilRefused, url, prompt, input),
          ["browser-prompt", "not-sent", 0],
          input,
        );
      }
    });
  });
}
