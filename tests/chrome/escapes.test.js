// Requests and input that must not slip past a rule, a route or a prompt, on each kind of browser.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { callPeer, openSockets, sendOnLeaving, startListener } from "./reach.js";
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

    test("nothing reaches a denied site as a page, its frame or its pop-up goes", async (context) => {
      const denied = await startListener(context);
      const session = await sessionFor(context, ["--deny-site", denied.origin, "--allow", "send_files=*"]);
      const witnesses = [];
      const leaving = (site, html = "") => {
        witnesses.push(site.blank(site.unique()));
        const values = [[denied.origin, site.redirect(`${denied.origin}/redirected`)], witnesses.at(-1)];
        return site.html(`${html}<script>(${sendOnLeaving})(...${JSON.stringify(values)})</script>`);
      };
      const openBoth = async (url, popup) => {
        const { playwright: page } = (globalThis.tab = await open(url));
        [globalThis.popup] = await Promise.all([
          page.waitForEvent("popup"),
          page.evaluate((url) => void open(url), popup),
        ]);
        await globalThis.popup.waitForURL(popup);
      };
      for (const leave of [
        `await tab.goto("${server.cross.empty}"); await popup.evaluate("close()").catch(() => {})`,
        "await tab.close()",
        "await browser.tabs.finalize({ keep: [] })",
        "",
      ]) {
        const frame = `<iframe src="${leaving(server.cross)}"></iframe>`;
        await session.value(openBoth, leaving(server, frame), leaving(server));
        await session.output(leave);
      }
      // The isolated browser is killed with its last tabs.
      if (backend !== "isolated") await session.close();
      await Promise.all(witnesses.slice(0, backend === "isolated" ? -3 : undefined).map(server.whenRequested));
      assert.deepEqual(denied.reached, []);
    });

    test("no WebSocket or WebRTC packet reaches a denied site, even after being offline", async (context) => {
      const [denied, allowed] = [await startListener(context), await startListener(context)];
      const tryAll = async (url, scripts) => {
        const { playwright: page } = await open(url);
        await page.context().setOffline(true);
        await page.context().setOffline(false);
        for (const script of scripts) await page.evaluate(script);
      };
      // Chrome lets an extension neither attach to a shared worker nor block its sockets.
      const unseen = backend === "by extension" ? ["/shared"] : [];
      const named = [server, server.cross, allowed].flatMap((site) => ["--allow-site", site.origin]);
      for (const flags of [denied.origin, "*"].map((sites) => ["--deny-site", sites, ...named])) {
        const session = await startSession(workspace, [...args.slice(0, 2), ...flags]);
        const scripts = [callPeer(denied.stun), ...[denied, allowed].map(({ origin }) => openSockets(server, origin))];
        // Chrome drops a tab's rule for WebRTC a moment before its page stops. The isolated browser needs no such rule.
        if (backend !== "isolated") scripts.push("peer.close()");
        await session.value(tryAll, server.empty, scripts);
        await session.close();
        assert.deepEqual([denied.reached.splice(0), allowed.reached.splice(0).sort()], [unseen, openSockets.paths]);
      }
    });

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
        await page.evaluate((path) => void fetch(path, { method: "POST" }).finally(() => fetch(path + "/over")), path);
        return { page, route: await held.promise };
      }`);
      await session.output(`const { page, route } = await hold("/pay"); await page.unroute("**/pay")`);
      await server.whenRequested("/pay");
      assert.match((await session.js("await route.abort()")).text, /has already been sent/);
      await session.output(`await route.continue(); await hold("/released");
        await browser.tabs.finalize({ keep: (await browser.tabs.list()).map((tab) => ({ tab, status: "handoff" })) });
        await hold("/reset")`);
      await session.call("js_reset", {});
      await Promise.all(["/released/over", "/reset/over"].map(server.whenRequested));
      assert.deepEqual(["/pay", "/released", "/reset"].map(server.hitCount), [1, 0, 0]);
    });

    // The headless isolated browser asks for no passkey.
    if (backend === "isolated") return;
    test("bare input fails behind a passkey prompt, and none is reported as done", async (context) => {
      const session = await sessionFor(context);
      const site = server.on("localhost");
      const url =
        site.html(`<body style="margin:0"><button style="width:200px;height:100px">Count</button><input autofocus>
        <script>heard = 0; for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => heard++)</script>`);
      const prompt = "navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })";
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
