import path from "node:path";
import { after, before, describe, test } from "node:test";
import { IS_LONG_RUN } from "../support/long-run.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { selectTopics } from "./selection.js";

const TESTS_FOLDER = path.dirname(import.meta.dirname);
const RUN_CASE_URL = new URL("run-case.js", import.meta.url).href;
const TOPICS_ABOUT_TABS = [
  "bodies",
  "clock",
  "context",
  "events",
  "injection",
  "mouse",
  "navigation",
  "network",
  "route",
  "sockets",
  "touch",
];
const OUTLASTS_DOCUMENT = new RegExp(
  [
    /\b(context|cookie|request|routeFromHAR|history|open|close|_blank|on|once|collect|route|mouse|keyboard\.down|download)\b/,
    /LocatorHandler|InitScript|expose|setDefault|setViewport|setExtra|emulateMedia|goBack|waitForEvent|Storage|hold:/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

/**
 * Makes a test of each case, run as one cell of one MCP session. `startSession(workspace, args)` starts that session
 * with `args` and whatever its browser backend needs.
 */
export async function describeOnTabshell(title, startSession, { hasContexts = true } = {}) {
  const topics = (await selectTopics()).filter(({ makesContexts }) => hasContexts || !makesContexts);

  describe(title, () => {
    let server, workspace, session;

    before(async () => {
      [server, workspace] = await Promise.all([startServer(), createWorkspace()]);
      session = await startSession(workspace, ["--allow-read", TESTS_FOLDER]);
    });
    after(() => Promise.all([server?.close(), workspace?.dispose()]));

    for (const { topic, names, cases } of topics) {
      describe(topic, () => {
        for (const [index, name] of names.entries()) {
          test(name, async () => {
            const cell = caseCell({ topic, name, port: server.port }, index, sharesTab(topic, cases.get(name)));
            const { isError, text } = await session.js(cell);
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

/** A new tab costs more than most cases do, so in a quick run those that change only a document take turns in one. */
function sharesTab(topic, body) {
  return !IS_LONG_RUN && !TOPICS_ABOUT_TABS.includes(topic) && !OUTLASTS_DOCUMENT.test(String(body));
}

const CLEAN_UP_CELL = `
  const { resetContext } = await import(${JSON.stringify(RUN_CASE_URL)});
  await resetContext(caseContext).finally(() => browser.tabs.finalize({}));
`;

function caseCell(identity, index, isShared) {
  return `
    const { runCase } = await import(${JSON.stringify(RUN_CASE_URL)});
    if (${!isShared}) await browser.tabs.finalize({});
    const tab = (await browser.tabs.selected()) ?? (await browser.tabs.new());
    const caseContext = tab.playwright.context();
    await runCase({
      ...${JSON.stringify(identity)},
      page: tab.playwright,
      expect,
      selectors,
      fs: await import("node:fs/promises"),
      tmpDir: nodeRepl.tmpDir + "/${identity.topic}-${index}",
      wrapBytes: (bytes) => bytes,
    });
    ${isShared ? 'await tab.goto("about:blank");' : CLEAN_UP_CELL}
  `;
}
