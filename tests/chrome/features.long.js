// Codex's calls, batches and the recorder, through the extension.

/* global chrome, cua, tab */
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { readSkill } from "../record/person.js";
import { PNG } from "../runtime/support.js";
import { jsonLines, skill } from "../skills/support.js";
import { createScene, runnerIn } from "./scene.js";
import { eventually } from "./users-browser.js";

const scene = await createScene({ after });
const { server, workspace, asUser, tabAt, browser: users } = scene;
const session = await scene.startSession();
const page = (body = "") => server.html(body, { name: server.unique() });
const FORM =
  "<title>Order</title><label>Name <input id=who></label><button onclick='document.title=who.value'>Send</button>";

test("a Codex script finds the browser, and acts by the numbers of a state", async () => {
  const url = page(FORM);
  const { text, images } = await session.run(async (url) => {
    globalThis.tab = await cua.createBrowserTab("extension", url, { sessionName: "Order" });
    await tab.getAXStateAndScreenshot();
  }, url);
  const numbers = ["Name", "Send"].map((name) =>
    Number(new RegExp(`(\\d+) (?:button|text ?\\w*) ${name}`).exec(text)[1]),
  );
  const title = await session.value(
    async (field, button) => {
      await tab.setValue(field, "Ada");
      await tab.typeText(" L");
      await tab.click(button);
      return tab.title();
    },
    ...numbers,
  );
  assert.deepEqual([title, images.length, await scene.groups()], ["Ada L", 1, ["Order"]]);
  await session.call("turn_ended");
  await eventually(async () => !(await tabAt(url)));
});

test("the clipboard, a picture, the content of pages and a user's tab can be had", async () => {
  const theirs = page("<p>Inbox");
  await scene.openTab(theirs);
  const picture = server.cross.reply({ base64: PNG, type: "image/png", name: "cat.png" });
  const [saved, ...read] = await session.value(
    async (url, theirs) => {
      const tab = await open(url);
      await tab.clipboard.writeText("pasted");
      await tab.playwright.press("input", "ControlOrMeta+v");
      const listed = (await browser.user.openTabs()).find(({ url }) => url === theirs);
      return [
        await tab.playwright.locator("img").downloadMedia(),
        await tab.playwright.inputValue("input"),
        (await browser.user.getTabContext(listed)).text,
        (await browser.tabs.content({ urls: [theirs], contentType: "text" }))[0].content,
      ];
    },
    page(`<input><img width=50 height=50 src="${picture}">`),
    theirs,
  );
  assert.deepEqual([await readFile(saved, "base64"), ...read], [PNG, "pasted", "Inbox", "Inbox"]);
  await session.call("turn_ended");
  assert.deepEqual([Boolean(await tabAt(theirs)), await scene.attached()], [true, []]);
});

test("a batch's rows share the login, each gets its own download of one address, and nothing is left", async () => {
  await scene.openTab(page("<script>document.cookie = 'login=ann; path=/'</script>"));
  const tabs = async () => (await asUser(() => chrome.tabs.query({}))).map(({ id }) => id);
  const before = await tabs();
  // Both rows of a pair download at once, and from one address. The browser would queue two that are no posts.
  const waiting = [];
  server.routes["/export"] = (request, response) => {
    waiting.push(() => response.writeHead(200, { "content-disposition": "attachment" }).end(request.headers.referer));
    if (waiting.length === 2)
      waiting
        .splice(0)
        .reverse()
        .forEach((answer) => answer());
  };
  const body = `
    const { playwright: page } = await browser.tabs.new();
    await page.goto("${page("<form method=post action=/export><button>Get</button></form>")}?row=" + input.n);
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("button")]);
    return [await page.evaluate("document.cookie"), (await fs.readFile(await download.path(), "utf8")).split("=").pop()];`;
  const manifest = { inputs: { n: { type: "string" } }, sites: [server.origin] };
  const rows = [..."123456"];
  await workspace.write({ ...skill("export", manifest, body), "rows.csv": ["n", ...rows].join("\n") });
  await workspace.run(["skills", "approve", "export"]);
  const { stdout, stderr } = await workspace.run([
    "run",
    "export",
    "--each",
    "rows.csv",
    "--jobs",
    "2",
    "--json",
    ...users.args,
  ]);
  assert.deepEqual(
    jsonLines(stdout).map(({ result }) => result),
    rows.map((n) => ["login=ann", n]),
    stderr,
  );
  await eventually(async () => String(await tabs()) === String(before));
  assert.deepEqual([await readdir(users.downloads), await scene.groups(), await scene.attached()], [[], [], []]);
});

test("a recording goes on after a password manager's menu, and says what it missed", async () => {
  const url = page("<button style='position: fixed; inset: 0'>Save</button><input name=managed>");
  const child = workspace.spawn(["record", "save", url, "--browser", "chrome"]);
  let terminal = "";
  child.stderr.setEncoding("utf8").on("data", (chunk) => (terminal += chunk));
  await eventually(() => terminal.includes(".goto("));
  const { id, active } = await tabAt(url);
  assert.ok(active);
  const inPage = await runnerIn(users, url);
  await eventually(() => inPage(() => document.readyState === "complete" && document.querySelector("input") !== null));
  await inPage(() => document.querySelector("input").focus());
  await eventually(() => /Not recorded: .*another extension's frame/.test(terminal));
  await asUser((id) => chrome.tabs.sendMessage(id, "dismiss"), id);
  await eventually(async () => {
    for (const type of ["mousePressed", "mouseReleased"]) {
      await users.send(
        "Input.dispatchMouseEvent",
        { type, x: 10, y: 10, button: "left", clickCount: 1 },
        inPage.sessionId,
      );
    }
    return terminal.includes('"Save"');
  });
  child.kill("SIGINT");
  await once(child, "close");
  assert.match((await readSkill(workspace, "save")).script, /\.goto\(.*throw .*"Save"/s);
});
