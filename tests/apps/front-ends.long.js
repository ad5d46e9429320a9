import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { describeImage } from "../support/images.js";
import { startServer } from "../support/server.js";
import { binary, createWorkspace } from "../support/tabshell.js";
import { ROUTES } from "./routes.js";
import { VISITS } from "./visits.js";

// The line editor turns bracketed paste on each time that it starts to read.
const READING = "\x1b[?2004h";
const CTRL_D = "\x04";

async function succeed(workspace, args) {
  const { status, stdout, stderr } = await workspace.run(args);
  assert.equal(status, 0, stderr);
  return stdout;
}

async function inTurn(cells, run) {
  let output = "";
  for (const cell of cells) output += `${await run(cell)}\n`;
  return output;
}

/** Each runs the cells in one session, and gives all that they printed. */
const FRONT_ENDS = {
  async "the REPL on a terminal"(workspace, cells) {
    const env = { TERM: "xterm", SHELL: "/bin/sh", DISPLAY: "", WAYLAND_DISPLAY: "", REPL: binary };
    const terminal = workspace.spawn(["-qefc", 'exec "$REPL"', "/dev/null"], { command: "script", env });
    const keys = [...cells.map((cell) => `${cell}\r`), CTRL_D];
    let screen = "";
    let typed = 0;
    terminal.stdout.setEncoding("utf8").on("data", (chunk) => {
      screen += chunk;
      if (screen.split(READING)[typed + 1]?.includes("> ")) terminal.stdin.write(keys[typed++]);
    });
    const [status] = await once(terminal, "close");
    const output = stripVTControlCharacters(screen);
    assert.equal(status, 0, output);
    assert.doesNotMatch(output, /^\[\w+\] /m);
    return output;
  },

  eval: (workspace, cells) => inTurn(cells, (cell) => succeed(workspace, ["eval", cell])),

  async run(workspace, cells) {
    await workspace.write({ "visit.js": cells.join(";\n") });
    return succeed(workspace, ["run", "visit.js"]);
  },

  async "mcp under the official client"(workspace, cells) {
    const session = await workspace.mcp();
    return inTurn(cells, (cell) => session.output(cell));
  },
};

const server = await startServer(ROUTES);
after(() => server.close());

for (const [frontEnd, runCells] of Object.entries(FRONT_ENDS)) {
  for (const { name, cells, expected } of VISITS) {
    test(`${name} through ${frontEnd}`, { timeout: 120_000 }, async (context) => {
      const workspace = await createWorkspace(context);
      const output = await runCells(workspace, cells(server.origin));
      const seen = JSON.parse(/^seen: (.*)/m.exec(output)?.[1] ?? assert.fail(output));
      assert.match(seen.title, expected.title);
      assert.match(seen.heading, expected.heading);
      assert.equal(seen.after, expected.after);
      assert.equal(seen.tabsLeft, 0);
      assert.equal(describeImage(await readFile(path.join(workspace.cwd, "visit.jpg"))), "jpeg 1280x720");
    });
  }
}
