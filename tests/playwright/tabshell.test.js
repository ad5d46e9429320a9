// Runs the cases on tabshell's isolated browser. selection.js says how to narrow the run.
import { describeOnTabshell } from "./tabshell-suite.js";

await describeOnTabshell("tabshell", (workspace, args) => workspace.mcp(args));
