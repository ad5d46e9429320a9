import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { binary, createWorkspace } from "../support/tabshell.js";
import { outputMatching } from "./support.js";

const [UP, CTRL_C, CTRL_D] = ["\x1b[A", "\x03", "\x04"];

/** The REPL on a pseudo-terminal, at its first prompt. */
async function startRepl(workspace) {
  const env = { TERM: "xterm", SHELL: "/bin/sh", DISPLAY: "", WAYLAND_DISPLAY: "", REPL: binary };
  const child = workspace.spawn(["-qefc", 'exec "$REPL"', "/dev/null"], { command: "script", env });
  child.stdout.setMaxListeners(0).on("data", (chunk) => {
    // The editor asks where the cursor is before each prompt.
    if (chunk.includes("\x1b[6n")) child.stdin.write("\x1b[1;1R");
  });
  const type = (keys, pattern) => (child.stdin.write(keys), outputMatching(child.stdout, pattern));
  await outputMatching(child.stdout, /> /);
  return {
    type,
    /** Types, and waits for the pattern and then for the next prompt. */
    enter: (keys, pattern) => type(keys, new RegExp(`${pattern.source}[^]*> `)),
    end: async (keys) => (child.stdin.write(keys), (await once(child, "exit"))[0]),
  };
}

test("the REPL edits, runs, cancels and remembers cells", { timeout: 60_000 }, async (t) => {
  const workspace = await createWorkspace(t);
  const repl = await startRepl(workspace);
  await repl.enter("function twice(n: number) {\rreturn n * 2\r}; twice(21)\r", /\n.*42\r\n/);
  await repl.enter("missing\r", /\[script\] ReferenceError/);
  assert.ok(!(await repl.enter("'\\x1b]0;' + 'title'\r", /0;title/)).includes("\x1b]0;title"));

  await repl.type("console.log('spin' + 'ning'); for (;;);\r", /spinning/);
  await repl.enter(CTRL_C, /\[kernel\] the cell was cancelled/);
  await repl.enter(`half a line${CTRL_C}`, /half a line[^]*\n/);
  await repl.enter("twice(50)\r", /100\r\n/);
  await repl.enter("1000 + 234\r", /1234\r\n/);
  assert.equal(await repl.end(CTRL_D), 0);

  const next = await startRepl(workspace);
  await next.enter(`${UP}\r`, /1234\r\n/);
  assert.equal(await next.end(".exit\r"), 0);
});
