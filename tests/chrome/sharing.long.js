// A person types while a session works in their browser. Each key must arrive where it was meant.

/* global claim, claimed, own */
import assert from "node:assert/strict";
import { test } from "node:test";
import { BACKENDS, createDesk, skip } from "./desk.js";
import { eventually } from "./users-browser.js";

const SENTENCE = "a note to a colleague, who will read every word of it. ";
const ROUNDS = 2;
const LIMIT = 300_000;

const form = (server, name) =>
  server.html(
    `<body style="height: 2000px"><input id=amount>
    <button id=pay onclick="fetch('/empty/paid?' + amount.value)">Pay</button>
    <a id=link href="/empty/popup" target=_blank>Link</a>
    <button id=sized onclick="window.open('/empty/popup', '', 'width=400,height=300')">Window</button>
    <button id=ask onclick="confirm('Sure?')">Ask</button>
    <script>
      onkeydown = ({ key }) => key === "Enter" || fetch("/empty/paid?key-" + key);
      onbeforeunload = (event) => event.preventDefault();
    </script>`,
    { name },
  );

/** One round of everything that can make the browser take the focus. It pays `amount` once in each tab. */
async function work(amount) {
  for (const { playwright: page } of [claimed, own]) {
    const accept = (dialog) => dialog.accept();
    page.on("dialog", accept);
    await page.fill("#amount", String(amount));
    await page.click("#amount");
    for (const open of [() => page.click("#link"), () => page.click("#sized"), () => page.press("#link", "Enter")]) {
      const [popup] = await Promise.all([page.waitForEvent("popup"), open()]);
      await popup.waitForLoadState();
      await popup.click("html", { position: { x: 5, y: 5 }, force: true });
      await popup.close();
    }
    await page.click("#ask");
    await page.screenshot({ fullPage: true });
    await Promise.all([page.waitForResponse(/paid/), page.click("#pay")]);
    await page.reload();
    page.off("dialog", accept);
  }
}

for (const manager of ["openbox", "metacity"]) {
  for (const [backend, start] of Object.entries(BACKENDS)) {
    test(`${backend}, under ${manager}, every key arrives where it was meant`, { skip }, async (context) => {
      const desk = await createDesk(context, start, manager);
      const { server } = desk;
      const [notes, theirs] = [server.html("<textarea id=notes autofocus></textarea>"), form(server, "theirs")];
      await desk.openTab(notes);
      await desk.openTab(theirs);
      const session = await desk.startSession();
      await session.value(
        async (theirs, ours) => {
          [globalThis.claimed, globalThis.own] = [await claim(theirs), await open(ours)];
          for (const tab of [claimed, own]) tab.playwright.setDefaultTimeout(30_000);
        },
        theirs,
        form(server, "ours"),
      );
      const amounts = [];

      async function typeDuringWork(arrived) {
        let [typed, isWorking] = ["", true];
        const typing = (async () => {
          for (; isWorking; typed += SENTENCE) await desk.type(SENTENCE);
        })();
        try {
          await eventually(arrived);
          for (let round = 0; round < ROUNDS; round++) {
            const amount = String(100 + amounts.length);
            amounts.push(amount, amount);
            const { isError, text, notices } = await session.js(
              `await (${work})(${amount})`,
              { timeout_ms: LIMIT },
              { timeout: LIMIT },
            );
            assert.ok(!isError, text);
            assert.doesNotMatch(notices, /notice \(user\)/);
          }
        } finally {
          isWorking = false;
          await typing;
        }
        await desk.type("$");
        assert.equal(await eventually(async () => (await arrived()).match(/.*\$/s)?.[0]), `${typed}$`);
        const paid = server.requests.filter(({ path }) => path === "/empty/paid").map(({ url }) => url.split("?")[1]);
        assert.deepEqual(paid, amounts);
        context.diagnostic(`${typed.length} keys`);
      }

      const terminal = await desk.openTerminal();
      await typeDuringWork(terminal.heard);
      assert.deepEqual([await desk.activeWindow(), await desk.selected()], [terminal.window, [theirs]]);

      await desk.select(notes);
      await typeDuringWork(() => desk.read(notes, "notes.value"));
      assert.deepEqual([await desk.activeWindow(), await desk.selected()], [desk.window, [notes]]);
    });
  }
}
