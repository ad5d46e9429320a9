// The isolated browser's flags, and what is said when it does not start.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";

const workspace = await createWorkspace({ after });
const AGENT = "console.log(await (await browser.tabs.new()).playwright.evaluate(() => navigator.userAgent))";

async function failureAfter(commands, args = [], env = {}) {
  const TABSHELL_CHROME = await workspace.launcher(`${commands}\nexit 1`);
  return (await workspace.run(args, { input: AGENT, env: { TABSHELL_CHROME, ...env } })).stderr;
}

test("--browser-arg reaches the browser, and a list of features joins ours", async () => {
  const env = { TABSHELL_CHROME: await workspace.launcher(`printf '%s\\n' "$@" >"${workspace.root}/flags"`) };
  const args = ["--browser-arg", "--user-agent=An agent", "--browser-arg=--disable-features=Mine"];
  assert.equal((await workspace.run(args, { input: AGENT, env })).stdout, "An agent\n");
  const lists = (await readFile(`${workspace.root}/flags`, "utf8")).match(/^--disable-features=.*/gm);
  assert.match(lists.join("\n"), /^--disable-features=Translate,.*,MacAppCodeSignClone,Mine$/);
});

test("an argument that would undo the rules, or that has no effect, is refused", async () => {
  for (const [args, pattern] of [
    [["--browser-arg=--remote-debugging-port=0"], /must set itself/],
    [["--browser-arg=--user-data-dir=x"], /must set itself/],
    [["--browser-arg=--host-resolver-rules=MAP * 127.0.0.1"], /must set itself/],
    [["--browser-arg=--no-proxy-server", "--deny-site", "*"], /would undo the site rules/],
    [["--browser-arg=-proxy-server=x"], /is not one flag/],
    [["--browser-arg=--mute-audio --lang=de"], /is not one flag/],
    [["--browser-arg=--lang=de", "--browser", "chrome"], /is for the isolated browser/],
    [["--browser-header", "a: b"], /is for a browser at a URL/],
    [["--browser-header", "hidden"], /^(?!.*hidden).*takes 'NAME: VALUE'/],
  ]) {
    assert.match(await failureAfter("", args), pattern);
  }
});

test("a failed launch quotes its cause and not the noise around it", async () => {
  const noise = "echo '[1:1:0101/000000.0:ERROR:dbus/bus.cc:408] Failed to connect to the bus' >&2";
  const fatal = "echo '[1:1:0101/000000.0:FATAL:zygote_host_impl_linux.cc:128] No usable sandbox! Update.' >&2";
  const crash = "printf '#0 0x55 base::debug::StackTrace()\\n  r8: 0000\\n[end of stack trace]\\n' >&2";
  const sandbox = await failureAfter([noise, fatal, crash, noise].join("\n"));
  assert.match(sandbox, /as it started\n +"No usable sandbox! Update\."\n[^]*--browser-arg=--no-sandbox/);
  const library = "echo 'chrome: error while loading shared libraries: libnss3.so' >&2";
  assert.match(await failureAfter([library, noise, noise].join("\n")), /libnss3\.so"\n[^]*Install that library/);
});

test("--headed without a display says so", { skip: process.platform !== "linux" }, async () => {
  const { stderr } = await workspace.run(["--headed"], { input: AGENT, env: { DISPLAY: "", WAYLAND_DISPLAY: "" } });
  assert.match(stderr, /^\[connection\] a browser with a window needs a display/);
});
