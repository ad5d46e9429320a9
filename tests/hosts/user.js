// A new user of a host: an empty home, a project, and tabshell and the hosts on the PATH.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFile, mkdir, mkdtemp, readFile, rm, symlink } from "node:fs/promises";
import { networkInterfaces, tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { binary } from "../support/tabshell.js";
import { startModel } from "./model.js";

const PACKAGES = path.join(import.meta.dirname, "node_modules");
/** Install scripts are off, so two of the hosts are taken from the packages that those would copy them from. */
const PROGRAMS = {
  tabshell: binary,
  chrome: process.env.TABSHELL_CHROME,
  claude: `${PACKAGES}/@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  codex: `${PACKAGES}/.bin/codex`,
  gemini: `${PACKAGES}/.bin/gemini`,
  opencode: `${PACKAGES}/opencode-linux-${process.arch}/bin/opencode`,
};
/** A test that waits for a host which will never answer fails by this. */
export const LIMIT = { timeout: 300_000 };

export async function createUser(context) {
  assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "hosts run only through hosts.long.js");
  const user = new User(await mkdtemp(path.join(tmpdir(), "tabshell-host-")), await startModel(context));
  context.after(() => user.dispose());
  await Promise.all(
    [user.project, `${user.home}/bin`, user.env.TMPDIR].map((folder) => mkdir(folder, { recursive: true })),
  );
  await Promise.all(Object.entries(PROGRAMS).map(([name, file]) => symlink(file, `${user.home}/bin/${name}`)));
  // So the manual's lines need no flag to have the person asked.
  await user.add("~/.config/tabshell/config.toml", '[browser_use.default_origin_policy]\naccess = "ask"\n');
  return user;
}

class User {
  #root;
  #running = [];

  constructor(root, model) {
    this.#root = root;
    this.model = model;
    this.home = `${root}/home`;
    this.project = `${this.home}/project`;
    const PATH = `${this.home}/bin:${process.env.PATH}`;
    this.env = { HOME: this.home, TMPDIR: `${root}/tmp`, PATH, LANG: "C.UTF-8", TERM: "xterm-256color" };
  }

  /** Adds to a file, by its path from the project or from `~`. */
  async add(name, content) {
    const file = path.resolve(this.project, name.replace(/^~/, this.home));
    await mkdir(path.dirname(file), { recursive: true });
    await appendFile(file, typeof content === "string" ? content : JSON.stringify(content));
  }

  /** Runs shell lines that must succeed, and gives their output. */
  async shell(lines) {
    const running = promisify(execFile)("bash", ["-ec", lines], { cwd: this.project, env: this.env });
    running.child.stdin.end();
    return (await running).stdout;
  }

  /** Does what a section of the manual says: runs its `sh` blocks, and adds the others to the files named before them. */
  async follow(page, heading, languages = ["sh", "json", "toml"]) {
    const manual = await readFile(path.join(import.meta.dirname, "../../docs", page), "utf8");
    const section = manual.split(/^(?=##+ )/m).find((it) => it.split("\n")[0].endsWith(`# ${heading}`));
    const blocks = [...section.matchAll(/(?:`(~\S+)`:\n\n)?```(\w+)\n([^]*?)```/g)];
    const wanted = blocks.filter(([, , language]) => languages.includes(language));
    assert.notEqual(wanted.length, 0);
    for (const [, file, , text] of wanted) await (file ? this.add(file, text) : this.shell(text));
  }

  spawn(args, { command = "tabshell" } = {}) {
    const child = spawn(command, args, { cwd: this.project, env: this.env });
    const exited = once(child, "exit");
    this.#running.push(() => (child.kill(), exited));
    return child;
  }

  /** Starts a host. `ended` gives its status and all that it printed, and `hear` gets each line of its output. */
  startHost(command, args, hear = () => {}) {
    const child = this.spawn(args, { command });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    createInterface(child.stdout).on("line", hear);
    const ended = once(child, "exit").then(([status]) => ({ status, output }));
    ended.then(() => this.model.abandon(new Error(`${command} has exited:\n${output}`)));
    return {
      ended,
      send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`),
      close: () => child.stdin.end(),
    };
  }

  /** Starts a host that does one turn and exits. */
  startTurn(command, args) {
    const host = this.startHost(command, args);
    host.close();
    return host;
  }

  async dispose() {
    await Promise.all(this.#running.map((stop) => stop()));
    await rm(this.#root, { recursive: true, force: true, maxRetries: 5 });
  }
}
