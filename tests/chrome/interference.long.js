// A person acts in a session's tabs, with a real keyboard and pointer.

/* global chrome, claim, tab */
import assert from "node:assert/strict";
import { test } from "node:test";
import { BACKENDS, createDesk, skip } from "./desk.js";
import { eventually } from "./users-browser.js";

for (const [backend, start] of Object.entries(BACKENDS)) {
  test(backend, { skip }, async (context) => {
    const desk = await createDesk(context, start, "openbox");
    const { server, xdotool } = desk;
    const session = await desk.startSession("--deny-site", server.cross.origin);
    const page = (body = "") => server.html(body, { name: server.unique() });
    const hold = (url) => session.value(async (url) => void (globalThis.tab = await open(url)), url);
    const finalize = () => session.value(() => browser.tabs.finalize({}));
    const heldAddresses = () => session.value(async () => (await browser.tabs.list()).map(({ url }) => url));
    const isTold = (words) => eventually(async () => words.test((await session.js("1")).notices));

    async function claimNew(body) {
      const url = page(body);
      await desk.openTab(url);
      await session.value(async (url) => void (globalThis.tab = await claim(url)), url);
      return url;
    }

    async function goTo(url) {
      // A shortcut goes to the page first, and the next keys could overtake it.
      await xdotool("mousemove", "--window", desk.window, 500, 64, "click", 1);
      await desk.type(`${url}\n`, 15);
    }

    await context.test("a click in the middle of typed text fails the call, and says how far it got", async () => {
      const url = await claimNew(`<input id=first oninput="fetch('/empty/begun')"><p><input id=second>`);
      const typing = session.run(() =>
        tab.playwright.locator("#first").pressSequentially("x".repeat(900), { delay: 50 }),
      );
      await server.whenRequested("/empty/begun");
      await desk.click(url, "#second");
      const { text, notices } = await typing;
      const sent = Number(/the user clicked in tab \d+ during the action, after (\d+) of its 900/.exec(text)?.[1]);
      assert.match(text, /outcome: unknown/);
      assert.match(notices, /notice \(user\): The user clicked in tab/);
      const [first, second] = await desk.read(url, "[first.value.length, second.value.length]");
      assert.ok(first + second === sent && second <= 1, `${first} + ${second} of ${sent}`);
      await finalize();
    });

    await context.test("a form that the person has typed into is not sent before the script is told", async () => {
      const url = await claimNew(`<input id=amount><button onclick="fetch('/empty/sent')">Send</button>`);
      await session.value(() => tab.playwright.fill("input", "100"));
      await desk.type("e");
      await eventually(() => desk.read(url, "amount.value === '100e'"));
      const { code, outcome } = await session.failure(() => tab.playwright.click("button"));
      assert.deepEqual([code, outcome, server.hitCount("/empty/sent")], ["user-acted", "not-sent", 0]);
      await session.value(() => tab.playwright.click("button"));
      await server.whenRequested("/empty/sent");
      await finalize();
    });

    await context.test("tabs that the person opens are not the session's, nor under its rules", async () => {
      const [front, behind, denied] = [page(), page(), server.cross.blank("opened")];
      const links = Object.entries({ front, behind, denied }).map(
        ([id, to]) => `<p><a id=${id} href="${to}" target=_blank>Link</a>`,
      );
      const url = await claimNew(`<input>${links.join("")}`);
      for (const [link, button] of [
        ["#behind", 2],
        ["#denied", 1],
        ["#front", 1],
      ]) {
        const before = (await desk.addresses()).length;
        await desk.select(url);
        await session.js(`await tab.playwright.fill("input", "at work")`);
        await desk.click(url, link, button);
        await eventually(async () => (await desk.addresses()).length > before);
      }
      await server.whenRequested(denied);
      await eventually(async () => String(await desk.selected()) === front);
      assert.deepEqual(await heldAddresses(), [url]);
      await finalize();
      for (const opened of [front, behind, denied]) assert.equal(await desk.read(opened, "location.href"), opened);
    });

    await context.test("a tab of the session's becomes the person's once they type in it or navigate it", async () => {
      const [drafted, navigated, looked] = [page("<textarea></textarea>"), page(), page("<p>Text")];
      await hold(looked);
      await desk.select(looked);
      await desk.click(looked, "p");
      await hold(navigated);
      await desk.select(navigated);
      await goTo(server.blank("elsewhere"));
      await isTold(/The user navigated tab \d+, which is now theirs/);
      await hold(drafted);
      await desk.select(drafted);
      await desk.click(drafted, "textarea");
      await desk.type("draft");
      await isTold(/The user typed in tab \d+, which is now theirs/);
      assert.equal((await session.failure(() => tab.close())).code, "user-acted");
      await finalize();
      await eventually(async () => !(await desk.addresses()).includes(looked));
      assert.equal(await desk.read(drafted, "document.querySelector('textarea').value"), "draft");
      assert.ok((await desk.addresses()).includes(server.blank("elsewhere")));
    });

    await context.test(
      "the person's own way to a denied site releases the tab, and a link there says why it is blocked",
      async () => {
        const [linked, typed] = [server.cross.blank("linked"), server.cross.blank("typed")];
        const url = await claimNew(`<a href="${linked}">Link</a>`);
        await desk.click(url, "a");
        await eventually(async () =>
          /^tabshell blocked this page/.test(await desk.read(linked, "document.body.innerText")),
        );
        await goTo(typed);
        await server.whenRequested(typed);
        assert.deepEqual(
          [(await session.failure(() => tab.title())).code, server.hitCount(linked)],
          ["tab-taken-back", 0],
        );
      },
    );

    await context.test("a full-page screenshot leaves every scrollbar", async () => {
      const box = `<div id=box style="overflow: auto; height: 50px"><p style="height: 300px"></div>`;
      const url = await claimNew(`<!doctype html><body style="height: 3000px">${box}`);
      const widths = () =>
        desk.read(url, "[innerWidth - document.documentElement.clientWidth, box.offsetWidth - box.clientWidth]");
      const before = await widths();
      await session.value(async () => void (await tab.playwright.screenshot({ fullPage: true })));
      await finalize();
      assert.ok(before.every(Boolean));
      assert.deepEqual(await widths(), before);
    });

    await context.test("a minimised browser stays so", async () => {
      await claimNew(`<button onclick="textContent = 'Done'">Go</button>`);
      const terminal = await desk.openTerminal();
      await xdotool("windowminimize", "--sync", desk.window);
      await desk.type("before ");
      await session.value(() => tab.playwright.click("button"));
      await desk.type("after");
      await eventually(async () => (await terminal.heard()) === "before after");
      const isShown = () => xdotool("search", "--onlyvisible", "--class", "chromium|chrome").then(Boolean, () => false);
      await eventually(async () => !(await isShown()));
      await finalize();
    });

    await context.test("a tab that the person moves to another window stays open", async () => {
      const [moved, left] = [page(), page()];
      await hold(left);
      await hold(moved);
      await desk.select(moved);
      const { targetId } = (await desk.browser.send("Target.getTargets")).targetInfos.find(({ url }) => url === moved);
      const windowOf = async () => (await desk.browser.send("Browser.getWindowForTarget", { targetId })).windowId;
      const first = await windowOf();
      await desk.asUser(
        async (url) =>
          void (await chrome.windows.create({
            tabId: (await chrome.tabs.query({})).find((tab) => tab.url === url).id,
          })),
        moved,
      );
      await eventually(async () => (await windowOf()) !== first);
      await finalize();
      await eventually(async () => !(await desk.addresses()).includes(left));
      assert.ok((await desk.addresses()).includes(moved));
    });
  });
}
