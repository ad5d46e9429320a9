// Runs the behaviour suite in a browser that is attached to by URL.
import { describeOnTabshell } from "../playwright/tabshell-suite.js";
import { startWithPort } from "./users-browser.js";

async function startSession(workspace, args) {
  const browser = await startWithPort(workspace);
  return workspace.mcp([...args, ...browser.args]);
}

await describeOnTabshell("by URL", startSession);
