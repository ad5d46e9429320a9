// Which browser is started for headless work, and that the headless shell does what the full one does.

import assert from "node:assert/strict";
import { chmod, readFile, rm, symlink } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { findBrowser, findHeadlessShell } from "../support/browser.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

const shell = findHeadlessShell();
const options = { skip: !shell && "there is no headless shell" };
const [workspace, server] = await Promise.all([createWorkspace({ after }), startServer()]);
after(() => server.close());

const IS_SHELL = "console.log(await (await browser.tabs.new()).playwright.evaluate(() => !navigator.pdfViewerEnabled))";
const STARTED = path.join(workspace.root, "started");

/** A machine whose PATH has only the full browser, and whose home has these programs. Each notes that it was started. */
async function machineWith(name, programs) {
  const HOME = path.join(workspace.root, name);
  const launcher = (program, last) => `#!/bin/sh\necho ${program} >>${STARTED}\nPATH=${process.env.PATH}\n${last}\n`;
  for (const [program, last] of Object.entries({ "bin/chromium": `exec "${findBrowser()}" "$@"`, ...programs })) {
    await workspace.write({ [path.join(HOME, program)]: launcher(program, last) });
    await chmod(path.join(HOME, program), 0o755);
  }
  await symlink("/bin/sh", path.join(HOME, "bin/sh"));
  const env = { HOME, PATH: `${HOME}/bin`, TABSHELL_CHROME: "", PUPPETEER_CACHE_DIR: "" };
  return async (...args) => {
    await rm(STARTED, { force: true });
    const { stdout, stderr } = await workspace.run(args, {
      input: IS_SHELL,
      env: { ...env, PLAYWRIGHT_BROWSERS_PATH: `${HOME}/playwright` },
    });
    return [stdout.trim() || stderr, ...(await readFile(STARTED, "utf8")).trim().split("\n")];
  };
}

const WORKS = `exec "${shell}" "$@"`;
const playwrights = (revision) => `playwright/chromium_headless_shell-${revision}/chrome-linux/chrome-headless-shell`;
const puppeteers = (version) => `.cache/puppeteer/chrome-headless-shell/linux-${version}/linux64/chrome-headless-shell`;

test("the newest of Playwright's shells is used, unless an option needs the full browser", options, async () => {
  const run = await machineWith("a", { [playwrights(1200)]: WORKS, [playwrights(10000)]: WORKS });
  assert.deepEqual(await run(), ["true", playwrights(10000)]);
  assert.deepEqual(await run("--browser-arg=--lang=de"), ["false", "bin/chromium"]);
});

test("an old shell is passed over, and one that does not start gives way to the full browser", options, async () => {
  const programs = { [playwrights(1100)]: WORKS, [puppeteers("99.0.1.2")]: WORKS, [puppeteers("150.0.1.2")]: "exit 1" };
  assert.deepEqual(await (await machineWith("b", programs))(), ["false", puppeteers("150.0.1.2"), "bin/chromium"]);
});

test("a shell that the user names is refused where it could not keep the site rules", options, async () => {
  const args = ["--proxy", server.origin, "--deny-site", "denied.localhost"];
  const { stderr } = await workspace.run(args, { input: IS_SHELL, env: { TABSHELL_CHROME: shell } });
  assert.match(stderr, /cannot keep the site rules behind a proxy[^]*TABSHELL_CHROME/);
});

test("in the shell, sites get a language, pages may copy, and no page of ours is a tab", options, async () => {
  const input = `
    const tab = await browser.tabs.new(), page = tab.playwright, context = page.context(), opened = [];
    context.on("page", (other) => opened.push(other.url()));
    await tab.goto("${server.echo}");
    const { headers } = JSON.parse(await page.innerText("body"));
    await context.clearPermissions();
    await page.evaluate(() => navigator.clipboard.writeText("copied"));
    await tab.goto("${server.cross.empty}");
    await context.storageState();
    const found = [headers["accept-language"], await tab.clipboard.readText()];
    console.log(JSON.stringify([...found, opened, context.pages().length, (await browser.user.openTabs()).length]))`;
  const { stdout, stderr } = await workspace.run([], { input, env: { TABSHELL_CHROME: shell, LANGUAGE: "de_AT" } });
  assert.equal(stdout.replace(/;q=[\d.]+/g, ""), '["de-AT,de,en-US,en","copied",[],1,1]\n', stderr);
});

test("in the shell, a notice tells of a permission that is refused, and not once it is granted", options, async () => {
  const session = await workspace.mcp([], { env: { TABSHELL_CHROME: shell } });
  await session.output("const tab = await browser.tabs.new(), page = tab.playwright");
  await session.output("await page.context().setGeolocation({ latitude: 1, longitude: 2 })");
  for (const [name, request] of Object.entries({
    geolocation: "new Promise((done) => navigator.geolocation.getCurrentPosition(done, done))",
    notifications: "Notification.requestPermission()",
    "clipboard-read": "navigator.clipboard.readText()",
  })) {
    const url = server.html(`<button onclick="Promise.allSettled([${request}]).then(() => this.remove())">Go</button>`);
    const ask = `await tab.goto("${url}"); await page.click("button");
      await page.waitForSelector("button", { state: "detached" }); await tab.snapshot()`;
    assert.match((await session.js(ask)).notices, new RegExp(`was refused the permission "${name}"`));
    assert.equal((await session.js(`await page.context().grantPermissions(["${name}"]); ${ask}`)).notices, "");
  }
  await session.close();
});

test("in the shell, a page that wants a password gets the hint for it", options, async () => {
  const input = `await (await browser.tabs.new()).goto("${server.reply({ credentials: "ann:pw" })}")`;
  const { stderr } = await workspace.run([], { input, env: { TABSHELL_CHROME: shell } });
  assert.match(stderr, /status 401\. The site wants a user name and password .*origin \}\)\.$/m);
});

test("a large argument arrives whole, by a file or else in the call", async () => {
  const input = `
    const page = (await browser.tabs.new()).playwright;
    await page.goto("${server.reply({ headers: { "content-security-policy": "default-src 'none'" } })}");
    const text = 'a "line"\\n\\0é😀\\ud83d\\ufeff'.repeat(40_000), given = { text, more: [-0, new Date(5)] };
    const check = async () => expect(await page.evaluate((it) => it, given)).toEqual(given);
    await check();
    await page.evaluate(() => void (JSON.parse = () => ["wrong"]));
    await check();
    await page.reload();
    await page.evaluate(() => void (document.createElementNS = Blob.prototype.text = null));
    await check();
    console.log("whole")`;
  const { stdout, stderr } = await workspace.run([], { input, env: { TABSHELL_LOG: "trace" } });
  assert.equal(stdout, "whole\n", stderr.slice(-2000));
  assert.match(stderr, /DOM\.setFileInputFiles/);
});
