// Runs the cases on tabshell's isolated browser. playwright/selection.js says how to narrow the run.
// Files start in the order of their paths, and this one takes longest.
import { findBrowser } from "./support/browser.js";
import { IS_LONG_RUN } from "./support/long-run.js";
import { describeOnTabshell } from "./playwright/tabshell-suite.js";

// A long run uses the full browser, where tabshell would take the headless shell.
const env = IS_LONG_RUN ? { TABSHELL_CHROME: findBrowser() } : {};
await describeOnTabshell("tabshell", (workspace, args) => workspace.mcp(args, { env }));
