// What `./dev package` makes, used outside the checkout with no Rust on the PATH.

import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { findBrowser } from "../support/browser.js";
import { binary, createWorkspace } from "../support/tabshell.js";
import { command } from "./cargo.js";

const workspace = await createWorkspace({ after });
const made = await command("./dev", ["package"], { env: { TABSHELL_BIN: binary, CARGO_TARGET_DIR: workspace.root } });
const [archive, npmPackage] = made.trim().split("\n");
const env = {
  HOME: workspace.root,
  TMPDIR: workspace.root,
  PATH: [path.dirname(process.execPath), "/usr/bin", "/bin"].join(path.delimiter),
  TABSHELL_HOME: workspace.home,
  TABSHELL_CHROME: findBrowser(),
};

test("the archive's binary runs the archive's example", async () => {
  await command("tar", ["-xzf", archive, "--strip-components", "1"], { cwd: workspace.cwd });
  const options = { command: path.join(workspace.cwd, "tabshell"), env };
  const { status, stdout, stderr } = await workspace.run(["run", "examples/first-steps.js"], options);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Ordered/);
});

test("npx serves MCP from the npm package", async (t) => {
  const args = ["--yes", "--offline", `file:${npmPackage}`, "mcp"];
  const client = new Client({ name: "tabshell-tests", version: "0" });
  await client.connect(new StdioClientTransport({ command: "npx", args, cwd: workspace.cwd, env }));
  t.after(() => client.close());
  const code =
    "const tab = await browser.tabs.new(); await tab.goto('data:text/html,<button>Pay'); await tab.snapshot()";
  assert.match((await client.callTool({ name: "js", arguments: { code } })).content[0].text, /button "Pay" e\d+/);
});
