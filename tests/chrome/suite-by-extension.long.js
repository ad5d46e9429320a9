// Runs the behaviour suite through the extension, in a browser with no debugging port.
import { describeOnTabshell } from "../playwright/tabshell-suite.js";
import { startWithExtension } from "./users-browser.js";

async function startSession(workspace, args) {
  const browser = await startWithExtension(workspace);
  return workspace.mcp([...args, ...browser.args]);
}

await describeOnTabshell("through the extension", startSession, { hasContexts: false });
