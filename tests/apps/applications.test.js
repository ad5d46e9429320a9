import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { APPLICATIONS } from "./applications.js";
import { ROUTES } from "./routes.js";

const server = await startServer(ROUTES);
const workspace = await createWorkspace();
after(() => Promise.all([server.close(), workspace.dispose()]));
const session = await workspace.mcp();

for (const [name, { path, use, input, expected }] of Object.entries(APPLICATIONS)) {
  test(`${name} works through tab.playwright`, async (context) => {
    context.after(() => session.output("await browser.tabs.finalize({})"));
    const output = await session.output(`
      const tab = await browser.tabs.new();
      await tab.goto("${server.url(path)}");
      JSON.stringify(await (${use})(tab.playwright, expect, ${JSON.stringify(input)}))`);
    assert.deepEqual(JSON.parse(output), expected);
  });
}
