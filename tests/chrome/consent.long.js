// Chrome's own remote-debugging mode, in which a dialog asks the user about each connection.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { outputMatching } from "../runtime/support.js";
import { createWorkspace } from "../support/tabshell.js";
import { createProfile, socketOf, startBrowser, startDisplay } from "./users-browser.js";

const [workspace, display] = await Promise.all([createWorkspace({ after }), startDisplay({ after })]);
const profile = await createProfile(workspace);
await workspace.write({
  [`${profile.folder}/Local State`]: JSON.stringify({ devtools: { remote_debugging: { "user-enabled": true } } }),
  // Chrome uses the port of its last run again, and with 0 picks any.
  [`${profile.folder}/DevToolsActivePort`]: "0\n",
  "script.js": "console.log(`${(await browser.user.openTabs()).length} tab`)",
});
await socketOf(startBrowser(workspace, profile, { display }));

/** Runs the script, and presses keys in the dialog once the script's whole time limit has passed. */
async function answer(...keys) {
  const child = workspace.spawn(["run", "script.js", "--timeout", "5", "--browser", profile.folder], {
    env: { TABSHELL_LOG: "info" },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const closed = once(child, "close");
  await outputMatching(child.stderr, /waits for Chrome's dialog/);
  await sleep(5000);
  execFileSync("xdotool", ["mousemove", "500", "250", "key", ...keys], { env: { ...process.env, DISPLAY: display } });
  return closed.then(() => output);
}

test("the dialog is named, and its wait is not counted", async () => {
  const output = await answer("Tab", "space");
  assert.match(output, /^1 tab$/m);
  assert.match(output, /presses Allow in Chrome's dialog "Allow remote debugging\?"/);
});

test("a refusal is told as one", async () => {
  assert.match(await answer("Escape"), /not allowed in Chrome's dialog/);
});
