// Runs the tabshell binary as a user would, with a home and a working folder that go when the test does.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { findHeadlessBrowser } from "./browser.js";

export const binary = path.resolve(process.env.TABSHELL_BIN ?? `${import.meta.dirname}/../../target/debug/tabshell`);

/**
 * A fresh TABSHELL_HOME (`home`) and working folder (`cwd`), both below `root`.
 * Pass a test's context to have it cleaned up afterwards; otherwise call `dispose()`.
 */
export async function createWorkspace(context) {
  const root = await realpath(await mkdtemp(path.join(tmpdir(), "tabshell-test-")));
  const workspace = new Workspace(root);
  await mkdir(workspace.cwd);
  context?.after(() => workspace.dispose());
  return workspace;
}

class Workspace {
  #cleanUps = [];

  constructor(root) {
    this.root = root;
    this.home = path.join(root, "home");
    this.cwd = path.join(root, "work");
  }

  get env() {
    return {
      ...process.env,
      TABSHELL_HOME: this.home,
      TMPDIR: this.root,
      XDG_CONFIG_HOME: path.join(this.root, "config"),
    };
  }

  /** Writes files, by their paths relative to the working folder. */
  async write(files) {
    for (const [name, content] of Object.entries(files)) {
      const file = path.resolve(this.cwd, name);
      await mkdir(path.dirname(file), { recursive: true });
      await writeFile(file, content);
    }
  }

  /** Gives a browser's executable that first runs `commands`, shell text that has its arguments in "$@". */
  async launcher(commands, browser = findHeadlessBrowser()) {
    const file = path.join(this.root, "launcher");
    await writeFile(file, `#!/bin/bash\n${commands}\nexec "${browser}" "$@"\n`, { mode: 0o755 });
    return file;
  }

  /** Has `cleanUp` awaited before the workspace's files go. */
  defer(cleanUp) {
    this.#cleanUps.push(cleanUp);
  }

  /** Starts the binary, and returns its ChildProcess. */
  spawn(args, { env, cwd = this.cwd, command = binary } = {}) {
    const child = spawn(command, args, { cwd, env: { ...this.env, ...env } });
    const exited = once(child, "exit");
    this.#cleanUps.push(() => (child.kill(), exited));
    return child;
  }

  /** Runs the binary to its end: `{ status, stdout, stderr }`. */
  async run(args, { input = "", ...options } = {}) {
    const child = this.spawn(args, options);
    // A wrong call exits without reading its input.
    child.stdin.on("error", () => {}).end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { status, stdout, stderr };
  }

  /** Starts `tabshell mcp` under the official SDK's client. */
  async mcp(args = [], { env, cwd = this.cwd, command = binary, capabilities } = {}) {
    const transport = new StdioClientTransport({ command, args: ["mcp", ...args], cwd, env: { ...this.env, ...env } });
    const client = new Client({ name: "tabshell-tests", version: "0" }, { capabilities });
    await client.connect(transport);
    this.#cleanUps.push(() => client.close());
    return new McpSession(client, transport.pid);
  }

  async dispose() {
    await this.run(["sessions", "close", "--all"]);
    await Promise.all(this.#cleanUps.map((cleanUp) => cleanUp()));
    await rm(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

class McpSession {
  constructor(client, pid) {
    this.client = client;
    this.pid = pid;
  }

  /** Calls a tool: its result, with `text` (the first item), `notices` (the later text) and `images`. */
  async call(name, input = {}, options = undefined) {
    const result = await this.client.callTool({ name, arguments: input }, undefined, options);
    const [first, ...notices] = result.content.filter((item) => item.type === "text").map((item) => item.text);
    const images = result.content.filter((item) => item.type === "image");
    return { ...result, isError: result.isError === true, text: first, notices: notices.join("\n"), images };
  }

  /** Runs a cell, which may fail. `input` holds more arguments, such as `timeout_ms`. */
  js(code, input = {}, options = undefined) {
    return this.call("js", { code, ...input }, options);
  }

  /** Runs a cell that must succeed, and returns its output. */
  async output(code, input = {}) {
    const { isError, text } = await this.js(code, input);
    if (isError) throw new Error(text);
    return text;
  }

  close() {
    return this.client.close();
  }
}
