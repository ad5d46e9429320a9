// Long, since a session gets 20 seconds to answer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";

test("a session that is stopped does not keep the others from closing", async (context) => {
  const workspace = await createWorkspace(context);
  for (const name of ["a", "b", "c"]) await workspace.run(["eval", "--session", name, "0"]);
  const { pid } = JSON.parse((await workspace.run(["sessions", "--json"])).stdout).find(({ name }) => name === "b");
  process.kill(pid, "SIGSTOP");
  const closing = workspace.run(["sessions", "close", "--all"]);
  const { status, stdout } = await closing.finally(() => process.kill(pid, "SIGCONT"));
  assert.deepEqual([status, stdout], [1, "Closed a\nClosed c\n"]);
});
