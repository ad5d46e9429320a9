import path from "node:path";
import { startMcpServer } from "../mcp-client.js";
import { scriptedCalls } from "./scripted.js";

const CLI = path.resolve(import.meta.dirname, "../node_modules/@playwright/mcp/cli.js");
// By default it waits 500 ms after each action and adds a snapshot to each reply.
const FLAGS = ["--timeout-settle", "0", "--snapshot-mode", "none", "--headless", "--isolated"];

export const playwrightMcp = {
  name: "playwright-mcp",
  start({ browser, cwd, env }) {
    const args = [CLI, ...FLAGS, "--viewport-size", "1280x720", "--executable-path", browser];
    const server = startMcpServer(process.execPath, args, { cwd, env });
    const text = async (tool, input) => (await server.call(`browser_${tool}`, input)).text;
    const value = async (tool, input) => JSON.parse(/^### Result\n(.*)/m.exec(await text(tool, input))?.[1] ?? "null");
    return {
      ...server,
      // Its own tools serve where one call does the job, and its script tool elsewhere.
      ...scriptedCalls((expression) => value("run_code_unsafe", { code: `async (page) => ${expression}` })),
      answerWithoutBrowser: server.tools,
      open: async (url) => /Page Title: (.*)/.exec(await text("navigate", { url }))?.[1],
      evaluate: (expression) => value("evaluate", { function: `() => ${expression}` }),
      click: (name) => text("click", { target: `getByRole("button", { name: ${JSON.stringify(name)} })` }),
      fill: (label, input) => text("type", { target: `getByLabel(${JSON.stringify(label)})`, text: input }),
      snapshot: () => text("snapshot", {}),
      screenshot: async () => (await server.call("browser_take_screenshot", { type: "jpeg", scale: "css" })).image,
    };
  },
};
