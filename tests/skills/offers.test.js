import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { skill } from "./support.js";

const [server, workspace] = await Promise.all([startServer({ "/": "<title>Shop</title>" }), createWorkspace()]);
after(() => Promise.all([server.close(), workspace.dispose()]));
const otherSite = server.origin.replace("127.0.0.1", "localhost");

const inputs = { order: { type: "integer" }, rush: { type: "boolean", default: false } };
const RENEW = `const page = (await browser.tabs.new()).playwright;
  await page.goto("${server.origin}/");
  const seen = await page.locator("body").innerText();
  await page.goto("${server.origin}/renew");
  return [seen, await page.goto("${otherSite}/").then(() => "reached", () => "refused")];`;
await workspace.write({
  ...skill("renew", { inputs, sites: [server.origin] }, RENEW),
  ...skill("anywhere", { sites: ["*"] }, ""),
});
const SHOW = `<body><script>document.write(document.cookie.split("; ").sort(), " ", localStorage.token)</script>`;
const setting = (script) => `<script>${script}</script>`;
Object.assign(server.routes, {
  "/": SHOW,
  "/login": setting(`document.cookie = "id=old"; document.cookie = "once=1"; localStorage.token = "first"`),
  "/renew": setting(`document.cookie = "id=new"; document.cookie = "once=; max-age=0"; localStorage.token = "second"`),
});

test("a skill is offered once on its site, and runs with a profile's logins, which get its changes", async () => {
  const allow = ["--profile", "work", "--allow-site", server.origin, "--allow-site", otherSite];
  const cell = (code) => workspace.run(["eval", "--session", "agent", ...allow, code]);
  const away = await cell(`const tab = await browser.tabs.new(); await tab.goto("${otherSite}/")`);
  assert.doesNotMatch(away.stderr, /skill/);
  const { stderr } = await cell(`await tab.goto("${server.origin}/login")`);
  assert.equal(stderr.match(/^notice \(skill\)/gm).length, 1);
  assert.ok(stderr.includes('await skills.run("renew", { order: integer, rush?: boolean }) "Does renew."'), stderr);
  assert.doesNotMatch(stderr, /anywhere/);

  const call = `JSON.stringify(await skills.run("renew", { order: 1 }))`;
  assert.match((await cell(call)).stderr, /has not been approved/);
  await workspace.run(["skills", "approve", "renew"]);
  const ran = await cell(call);
  assert.match(ran.stdout, /\["id=old,once=1 first","refused"\]/, ran.stderr);
  const again = await cell(`await tab.goto("${server.origin}/"); await tab.playwright.locator("body").innerText()`);
  assert.match(again.stdout, /id=new second/);
  assert.doesNotMatch(again.stderr, /skill/);
});
