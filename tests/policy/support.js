import assert from "node:assert/strict";
import path from "node:path";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

export const REJECTED = /^\[policy\] Browser Use rejected this action due to browser security policy\. Reason: /;

/** A loopback server that ends with the test. */
export async function serverFor(context, routes) {
  const server = await startServer(routes);
  context.after(() => server.close());
  return server;
}

/** A workspace with the user's `config`, the administrator's `requirements` and a `project` file, as given. */
export async function workspaceWith(context, { config, requirements, project } = {}) {
  const workspace = await createWorkspace(context);
  const files = { "../home/config.toml": config, "../requirements.toml": requirements, "tabshell.toml": project };
  await workspace.write(Object.fromEntries(Object.entries(files).filter(([, text]) => text !== undefined)));
  const env =
    requirements === undefined ? {} : { TABSHELL_REQUIREMENTS: path.join(workspace.root, "requirements.toml") };
  return Object.defineProperty(workspace, "env", { value: { ...workspace.env, ...env } });
}

/** The rules for one origin, as a policy file has them. */
export function origin(pattern, rules) {
  const table = pattern === "default" ? "default_origin_policy" : `origins."${pattern}"`;
  const lines = Object.entries(rules).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  return `[browser_use.${table}]\n${lines.join("")}`;
}

/** An MCP session with a `tab` and its `page`. `refusal(code)` gives the text of a cell that the policy must stop. */
export async function sessionOf(workspace, args = [], options = {}) {
  const session = await workspace.mcp(args, options);
  await session.output("const tab = await browser.tabs.new(), page = tab.playwright");
  session.refusal = async (code) => {
    const { text } = await session.js(code);
    assert.match(text, REJECTED, `${code} gave: ${text}`);
    return text;
  };
  return session;
}

/** A session whose host asks a person. They give each of `answers` in turn: a scope, "no", or a function for one. */
export async function attendedSession(workspace, args = []) {
  const session = await sessionOf(workspace, args, { capabilities: { elicitation: { form: {} } } });
  Object.assign(session, { questions: [], answers: [] });
  session.client.setRequestHandler(ElicitRequestSchema, async ({ params }, { signal }) => {
    session.questions.push(params);
    const next = session.answers.shift() ?? "no";
    const scope = typeof next === "function" ? await next(signal) : next;
    return scope === "no" ? { action: "decline" } : { action: "accept", content: { scope } };
  });
  return session;
}
