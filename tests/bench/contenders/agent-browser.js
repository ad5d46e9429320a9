import { chmodSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { startMcpServer } from "../mcp-client.js";
import { runCommand, timedCommands } from "../processes.js";
import { checkIncludes } from "../sampling.js";

// The native program, without the Node launcher in front of it, as its own installer would arrange.
const BINARY = path.resolve(
  import.meta.dirname,
  `../node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`,
);
chmodSync(BINARY, 0o755);

export const agentBrowser = {
  name: "agent-browser",
  start({ browser, cwd, env }) {
    const options = { cwd, env: { ...env, AGENT_BROWSER_SOCKET_DIR: cwd, AGENT_BROWSER_EXECUTABLE_PATH: browser } };
    const driver = {};
    const run = timedCommands(BINARY, options, driver);
    const data = async (...args) => JSON.parse(await run(...args, "--json")).data;
    const clickCommand = (name) => ["find", "role", "button", "click", "--name", name];
    const fillCommand = (label, value) => ["find", "label", label, "fill", value];
    const asLine = (words) => words.map((word) => JSON.stringify(word)).join(" ");
    let opened = false;
    return Object.assign(driver, {
      // It runs no script without a browser.
      answerWithoutBrowser: async () =>
        checkIncludes(await runCommand(BINARY, ["--version"], options), ["agent-browser"]),
      async open(url) {
        opened = true;
        return (await data("open", url)).title;
      },
      fixViewport: () => run("set", "viewport", "1280", "720"),
      evaluate: async (expression) => (await data("eval", expression)).result,
      click: (name) => run(...clickCommand(name)),
      fill: (label, value) => run(...fillCommand(label, value)),
      submit: (fields, name) =>
        run("batch", "--bail", ...[...fields.map((field) => fillCommand(...field)), clickCommand(name)].map(asLine)),
      linkText: async (name) => (await data("find", "role", "link", "text", "--name", name)).text,
      snapshot: () => run("snapshot"),
      async screenshot() {
        const file = path.join(cwd, "screenshot.jpg");
        await run("screenshot", file, "--screenshot-format", "jpeg", "--screenshot-quality", "80");
        return () => readFile(file);
      },
      tools() {
        const server = startMcpServer(BINARY, ["mcp"], options);
        return server.tools().finally(server.close);
      },
      pid: () => Number(readFileSync(path.join(cwd, "default.pid"), "utf8")),
      close: async () => opened && run("close"),
    });
  },
};
