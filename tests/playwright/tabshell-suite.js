import path from "node:path";
import { after, before, describe, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { selectTopics } from "./selection.js";

const TESTS_FOLDER = path.dirname(import.meta.dirname);
const RUN_CASE_URL = new URL("run-case.js", import.meta.url).href;

/**
 * Makes a test of each case, run as one cell of one MCP session. `startSession(workspace, args)` starts that session
 * with `args` and whatever its browser backend needs. `usualTopics` stands in for CASE_TOPIC where that is not set.
 */
export async function describeOnTabshell(title, startSession, usualTopics) {
  const topics = await selectTopics({ CASE_TOPIC: usualTopics, ...process.env });

  describe(title, () => {
    let server, workspace, session;

    before(async () => {
      [server, workspace] = await Promise.all([startServer(), createWorkspace()]);
      session = await startSession(workspace, ["--allow-read", TESTS_FOLDER]);
    });
    after(() => Promise.all([server?.close(), workspace?.dispose()]));

    for (const { topic, names } of topics) {
      describe(topic, () => {
        for (const [index, name] of names.entries()) {
          test(name, async () => {
            const { isError, text } = await session.js(caseCell({ topic, name, port: server.port }, index));
            if (!isError) return;
            // A cell that failed never reached its own clean-up.
            await session.js(CLEAN_UP_CELL);
            throw new Error(text);
          });
        }
      });
    }
  });
}

const CLEAN_UP_CELL = `
  const { resetContext } = await import(${JSON.stringify(RUN_CASE_URL)});
  await resetContext(caseContext).finally(() => browser.tabs.finalize({}));
`;

function caseCell(identity, index) {
  return `
    const { runCase } = await import(${JSON.stringify(RUN_CASE_URL)});
    const tab = await browser.tabs.new();
    const caseContext = tab.playwright.context();
    await runCase({
      ...${JSON.stringify(identity)},
      page: tab.playwright,
      expect,
      fs: await import("node:fs/promises"),
      tmpDir: nodeRepl.tmpDir + "/${identity.topic}-${index}",
      wrapBytes: (bytes) => bytes,
    });
    ${CLEAN_UP_CELL}
  `;
}
