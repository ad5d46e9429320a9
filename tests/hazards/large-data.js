// The tests of large results and arguments, for any kind of browser.
import assert from "node:assert/strict";
import { serverFor } from "../policy/support.js";

/** As in js/page/pieces.js. */
const PIECE = 1 << 17;
const PASSWORD = "Dummy-Pw-93xQ";

/** `keepsHalves` is whether the browser passes on half a surrogate pair, which the extension API replaces. */
export async function testLargeData({ after, test }, workspace, startSession, { keepsHalves = true } = {}) {
  const server = await serverFor({ after });
  await workspace.run(["secret", "set", "key", "--site", server.origin, "--allow-evaluate"], { input: PASSWORD });
  const session = await startSession();
  await session.output(`
    const long = ('a "line"\\n\\0é😀\\\\u\\ufeff' + (${keepsHalves} ? "\\ud83d" : "")).repeat(20_000);
    const rows = Array.from({ length: 4000 }, (_, id) => ({ id, odd: [-0, NaN], note: long.slice(0, 30) }));
    const echo = async (place, given) => expect(await place.evaluate((it) => it, given)).toEqual(given)`);
  const run = (url, code) => session.output(`await tab.goto("${url}"); { ${code} }`);

  test("long texts, bytes and long lists go there and back, each to its own call", () =>
    run(
      server.empty,
      `const pairs = [-2, -1, 0].map((shift) => "a".repeat(${PIECE} + shift) + "😀");
      const bytes = Uint8Array.from({ length: ${PIECE} }, (_, index) => index * 7);
      const values = [long, pairs, { [long]: bytes, short: "" }, rows, [rows, long, bytes]];
      await Promise.all(values.map((value) => echo(page, value)))`,
    ));

  test("so they do under a strict CSP, in an opaque origin, in another site's frame and in a worker", async () => {
    await run(
      server.reply({ headers: { "content-security-policy": "default-src 'none'; sandbox allow-scripts" } }),
      "await echo(page, long)",
    );
    await run(
      server.html(`<iframe src="${server.cross.empty}"></iframe>`),
      `await echo(page.frames()[1], long);
      const started = page.waitForEvent("worker");
      await page.evaluate(() => void (window.kept = new Worker(URL.createObjectURL(new Blob(["1"])))));
      await echo(await started, long)`,
    );
  });

  test("a page that has replaced JSON's functions changes nothing, and sees no function of ours", () =>
    run(
      server.empty,
      `await page.evaluate(() => void (Array.prototype.toJSON = () => "wrong"));
      await echo(page, rows);
      await page.evaluate(() => void (delete Array.prototype.toJSON, (JSON.stringify = JSON.parse = () => "[0]")));
      await echo(page, [rows, long]);
      expect(await page.evaluate(() => Object.getOwnPropertyNames(window).join())).not.toContain("tabshellPiece")`,
    ));

  test("a long result arrives although the page then leaves", () =>
    run(
      server.empty,
      `const leave = (url) => ((location.href = url), "a".repeat(3e6));
      expect((await page.evaluate(leave, "${server.cross.empty}")).length).toBe(3e6);
      await page.waitForURL("${server.cross.empty}")`,
    ));

  test("a long page's content and text are whole", () =>
    run(
      server.empty,
      `await page.evaluate((text) => document.body.append(Object.assign(document.createElement("p"), { hidden: true, textContent: text })), long);
      expect(await page.textContent("p")).toBe(long);
      expect(await page.content()).toContain(long)`,
    ));

  test("a secret that lies across two pieces is redacted, and raw CDP sees no piece", async () => {
    const text = await run(
      server.html("<input>"),
      `await page.fill("input", secret("key"));
      const cdp = await tab.capabilities.get("cdp"), { cursor } = await cdp.readEvents();
      const text = await page.evaluate(() => " ".repeat(${PIECE} - 5) + document.querySelector("input").value);
      const list = await page.evaluate(() => Array(2000).fill(document.querySelector("input").value));
      const { events } = await cdp.readEvents({ afterSequence: cursor });
      console.log(text.trim(), ...new Set(list), JSON.stringify(events).includes("tabshellPiece"))`,
    );
    assert.equal(text.trim(), "[secret:key] [secret:key] false");
  });
}
