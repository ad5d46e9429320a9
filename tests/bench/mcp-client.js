// The least that speaks MCP over stdio. Every server is measured through it, so that none pays for a heavier client.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { createRequests, stop } from "./processes.js";

export function startMcpServer(file, args, options) {
  const child = spawn(file, args, { ...options, stdio: ["pipe", "pipe", "ignore"] });
  const requests = createRequests(child);
  const write = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = (method, params) => requests.send((id) => write({ id, method, params }));
  createInterface(child.stdout).on("line", (line) => {
    const message = JSON.parse(line);
    if (!message.method) requests.receive(message);
  });

  let handshake;
  const shakeHands = async () => {
    const clientInfo = { name: "tabshell-bench", version: "1" };
    await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    write({ method: "notifications/initialized" });
  };

  return {
    pid: () => child.pid,
    async tools() {
      await (handshake ??= shakeHands());
      const { tools } = await request("tools/list", {});
      if (tools.length === 0) throw new Error("wrong result: no tools");
      return tools;
    },
    /** The reply's first text, and a function that decodes its first image. */
    async call(name, input) {
      await (handshake ??= shakeHands());
      const { content, isError } = await request("tools/call", { name, arguments: input });
      const first = (type) => content.find((item) => item.type === type);
      const text = first("text")?.text ?? "";
      if (isError) throw new Error(text);
      return { text, image: () => Buffer.from(first("image").data, "base64") };
    },
    close: () => stop(child, () => child.stdin.end()),
  };
}
