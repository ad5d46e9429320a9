// Each kind of browser carries large data in its own way.
import { after, describe, test } from "node:test";
import { testLargeData } from "../hazards/large-data.js";
import { sessionOf, workspaceWith } from "../policy/support.js";
import { startWithExtension, startWithPort } from "./users-browser.js";

for (const [name, start, keepsHalves] of [
  ["through the extension", startWithExtension, false],
  ["by URL", startWithPort, true],
]) {
  describe(name, async () => {
    const workspace = await workspaceWith({ after });
    const startSession = async () => sessionOf(workspace, (await start(workspace)).args);
    await testLargeData({ after, test }, workspace, startSession, { keepsHalves });
  });
}
