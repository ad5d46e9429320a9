// The user takes their browser back.

/* global chrome, claim, tab */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { exitOf } from "../runtime/support.js";
import { jsonLines } from "../skills/support.js";
import { createScene } from "./scene.js";
import { eventually, startDisplay } from "./users-browser.js";

const display = process.platform === "linux" ? await startDisplay({ after }) : undefined;
// Without this flag, a warning about the others takes the place of the debugging bar.
const scene = await createScene({ after }, { display, flags: ["--test-type"] });
const { server, workspace, asUser } = scene;
const [session, popup] = await Promise.all([scene.startSession(), scene.openPopup()]);
const press = (button) => popup((button) => document.getElementById(button).click(), button);
const isStopped = () => popup(() => !document.querySelector("#resume").hidden);

async function resume() {
  await press("resume");
  await eventually(async () => !(await isStopped()));
}

/** The bar lies just above the page. Where Cancel is depends on the fonts, so the mouse works its way along. */
async function cancelDebuggingBar() {
  let steps = 0;
  await eventually(async () => {
    const { left, top, width, height, tabs } = await asUser(() => chrome.windows.getLastFocused({ populate: true }));
    const x = left + width / 2 + 40 * (steps++ % 8);
    const y = top + height - tabs.find(({ active }) => active).height - 32;
    const click = ["mousemove", x, y, "click", 1].map(String);
    await promisify(execFile)("xdotool", click, { env: { ...process.env, DISPLAY: display } });
    return isStopped();
  });
}

async function assertRefused() {
  for (const attempt of [() => tab.title(), () => browser.user.claimTab(tab), () => browser.tabs.new()]) {
    assert.equal((await session.failure(attempt)).code, "stopped");
  }
}

const STOPS = {
  ...(display && { "cancels the debugging bar": cancelDebuggingBar }),
  "presses Stop": () => press("stop"),
};
for (const [name, stop] of Object.entries(STOPS)) {
  test(`when the user ${name}, nothing attaches again until they resume`, async () => {
    const url = server.html("<title>&lt;i>Orders</title>", { name: server.unique() });
    await session.value(
      async (url) => void ((globalThis.tab = await open(url)), await browser.nameSession("Audit")),
      url,
    );
    await eventually(async () =>
      /1 tab is being controlled.*Audit.*<i>Orders/s.test(await popup(() => document.body.textContent)),
    );
    await stop();
    await eventually(isStopped);
    await assertRefused();
    await eventually(async () => !(await scene.attached()).includes(url) && (await scene.groups()).length === 0);
    await resume();
    assert.equal((await session.failure(() => tab.title())).code, "tab-taken-back");
    assert.equal(await session.value(async (url) => (await claim(url)).title(), url), "<i>Orders");
    await session.value(() => browser.tabs.finalize({}));
  });
}

test("each session's tabs are marked, a claimed one in its place, and one can be released alone", async () => {
  const [theirs, ours, others] = ["Theirs", "Ours", "Others"].map((title) => server.html(`<title>${title}</title>`));
  await scene.openTab(theirs);
  const { index } = await scene.tabAt(theirs);
  const other = await scene.startSession();
  await other.value(async (url) => void (await open(url)), others);
  await session.value(
    async (theirs, ours) => void ([globalThis.tab] = [await claim(theirs), await open(ours)]),
    theirs,
    ours,
  );
  const labelOf = async (url) => {
    const { title, color } = await asUser((id) => chrome.tabGroups.get(id), (await scene.tabAt(url)).groupId);
    return title && `${title} ${color}`;
  };
  const labels = await Promise.all([theirs, ours, others].map((url) => eventually(() => labelOf(url))));
  assert.deepEqual([labels[0], labels[2], (await scene.tabAt(theirs)).index], [labels[1], "tabshell 2 purple", index]);

  await eventually(() =>
    popup(() => {
      const row = [...document.querySelectorAll("li")].find((row) => row.textContent.includes("Theirs"));
      row.querySelector(".release").click();
      return true;
    }),
  );
  await eventually(async () => (await scene.tabAt(theirs)).groupId === -1);
  assert.equal((await session.failure(() => tab.title())).code, "tab-taken-back");
  assert.deepEqual(await session.value(async () => (await browser.tabs.list()).map(({ url }) => url)), [ours]);
  await Promise.all([other.close(), session.value(() => browser.tabs.finalize({}))]);
});

test("a stop ends a batch, costs it no further row, and outlasts the native host", async () => {
  const held = server.html("", { hold: "never" });
  await workspace.write({
    "rows.jsonl": [held, server.empty].map((url) => JSON.stringify({ url })).join("\n"),
    "visit.js": "export default async ({ url }) => (await browser.tabs.new()).goto(url);",
  });
  const statuses = async () => {
    const { stdout } = await workspace.run([
      "run",
      "visit.js",
      "--each",
      "rows.jsonl",
      "--json",
      ...scene.browser.args,
    ]);
    return jsonLines(stdout).map(({ status, error }) => `${status} ${error?.code ?? ""}`.trim());
  };
  const first = statuses();
  await server.whenRequested(held);
  await press("stop");
  assert.deepEqual(await first, ["unknown stopped", "not-run"]);

  process.kill(scene.browser.host, "SIGKILL");
  await exitOf(scene.browser.host);
  assert.equal((await session.failure(() => browser.tabs.new())).code, "stopped");
  await eventually(isStopped);
  await resume();
  assert.deepEqual(await statuses(), ["unknown stopped", "ok"]);
});
