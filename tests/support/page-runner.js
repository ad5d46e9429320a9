// Runs functions as cells, each on a fresh tab of one `tabshell mcp` that lasts as long as the test file.

import { after } from "node:test";
import { createWorkspace } from "./tabshell.js";

/**
 * Gives `runOnPage(url, body, argument)`. It calls `body(page, argument)` in the kernel, so `body` can use nothing from
 * around it, and resolves with its result, which must be JSON. A throw comes back with its message.
 */
export async function pageRunner() {
  const workspace = await createWorkspace();
  after(() => workspace.dispose());
  const session = await workspace.mcp();

  return async (url, body, argument) => {
    const output = await session.output(`
      const tab = await browser.tabs.new();
      try {
        await tab.goto(${JSON.stringify(url)});
        nodeRepl.write(JSON.stringify({ value: await (${body})(tab.playwright, ${JSON.stringify(argument)}) }));
      } catch (error) {
        nodeRepl.write(JSON.stringify({ failure: error.message }));
      } finally {
        await tab.close();
      }`);
    const { value, failure } = JSON.parse(output);
    if (failure !== undefined) throw new Error(failure);
    return value;
  };
}
