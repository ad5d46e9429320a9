// Runs the cases on tabshell's isolated browser. playwright/selection.js says how to narrow the run.
// Files start in the order of their paths, and this one takes longest.
import { findHeadlessShell } from "./support/browser.js";
import { describeOnTabshell } from "./playwright/tabshell-suite.js";

const shell = findHeadlessShell();
const env = shell && { TABSHELL_CHROME: shell };
await describeOnTabshell("tabshell", (workspace, args) => workspace.mcp(args, { env }));
