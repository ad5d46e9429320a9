import { writeFile } from "node:fs/promises";
import { after } from "node:test";
import { findBrowser } from "../support/browser.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

/** One server, session and tab for a file of tests. Its cells have `tab` and `page`. `flag` is for the browser. */
export async function openSession(routes, args, flag) {
  const server = await startServer(routes);
  after(() => server.close());
  const workspace = await createWorkspace({ after });
  const launcher = `${workspace.root}/chrome.sh`;
  if (flag) await writeFile(launcher, `#!/bin/sh\nexec "${findBrowser()}" ${flag} "$@"\n`, { mode: 0o755 });
  const session = await workspace.mcp(args, { env: flag && { TABSHELL_CHROME: launcher } });
  await session.output("const tab = await browser.tabs.new(), page = tab.playwright");
  /** The value of an expression, through JSON. */
  const value = async (expression) => JSON.parse(await session.output(`JSON.stringify(${expression})`));
  const show = (html) => session.output(`await tab.goto("${server.html(html)}")`);
  return { server, workspace, session, value, show };
}
