// The debug log of a session, which shows what was waited for without timing anything.

import { readFile } from "node:fs/promises";
import path from "node:path";

/** `env` turns the log on. Each `read` gives what has been logged since the last. */
export function debugLog(workspace, level = "debug") {
  const file = path.join(workspace.root, "log");
  let seen = 0;
  return {
    env: { TABSHELL_LOG: level, TABSHELL_LOG_FILE: file },
    async read() {
      const fresh = (await readFile(file, "utf8")).slice(seen);
      seen += fresh.length;
      return fresh;
    },
  };
}
