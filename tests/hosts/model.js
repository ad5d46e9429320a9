// A model on loopback that a test speaks for. It holds each request of the host's until the test says what to answer.

import { on, once, EventEmitter } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const typed = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const bare = (value) => `data: ${JSON.stringify(value)}\n\n`;

/**
 * Each maker's wire format. `offered` lists a request's tools, `said` gives what the host has added since the model last
 * spoke, and `stream` writes an answer: a call of a tool or, without one, the end of the turn.
 */
const DIALECTS = [
  {
    path: /\/v1\/messages(\?|$)/,
    offered: ({ tools }) => tools,
    said: ({ messages }) => after(messages, ({ role }) => role === "assistant"),
    stream: (id, call) => [
      typed("message_start", { message: { id, role: "assistant", content: [], usage: { input_tokens: 1 } } }),
      typed("content_block_start", {
        index: 0,
        content_block: call ? { type: "tool_use", id, name: call.tool.name, input: {} } : { type: "text", text: "" },
      }),
      typed("content_block_delta", {
        index: 0,
        delta: call
          ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
          : { type: "text_delta", text: LAST_WORDS },
      }),
      typed("content_block_stop", { index: 0 }),
      typed("message_delta", { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage: { output_tokens: 1 } }),
      typed("message_stop"),
    ],
  },
  {
    path: /\/v1\/responses$/,
    offered: ({ tools, input }) => (tools ?? input.flatMap((item) => item.tools ?? [])).flatMap((it) => it.tools ?? it),
    said: ({ input }) => after(input, ({ role, type }) => role === "assistant" || type === "custom_tool_call"),
    // Codex shows its model one tool, which runs JavaScript that calls the others.
    gateway: "exec",
    stream: (id, call) => [
      typed("response.created", { response: { id } }),
      typed("response.output_item.done", {
        item: call
          ? { type: "custom_tool_call", call_id: id, name: "exec", input: throughGateway(call) }
          : { type: "message", id, role: "assistant", content: [{ type: "output_text", text: LAST_WORDS }] },
      }),
      typed("response.completed", { response: { id } }),
    ],
  },
  {
    path: /\/v1\/chat\/completions$/,
    offered: ({ tools }) => tools?.map((tool) => tool.function),
    said: ({ messages }) => after(messages, ({ role }) => role === "assistant"),
    stream(id, call) {
      const wanted = call && { name: call.tool.name, arguments: JSON.stringify(call.input) };
      const delta = call
        ? { tool_calls: [{ index: 0, id, type: "function", function: wanted }] }
        : { content: LAST_WORDS };
      const choice = { index: 0, delta, finish_reason: call ? "tool_calls" : "stop" };
      return [bare({ id, choices: [choice] }), "data: [DONE]\n\n"];
    },
  },
  {
    path: /:streamGenerateContent/,
    offered: ({ tools }) => tools?.flatMap((group) => group.functionDeclarations ?? []),
    said: ({ contents }) => after(contents, ({ role }) => role === "model"),
    stream(_, call) {
      const part = call ? { functionCall: { name: call.tool.name, args: call.input } } : { text: LAST_WORDS };
      return [bare({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] })];
    },
  },
];

export const LAST_WORDS = "That is all.";

function after(items, isModels) {
  return items.slice(items.findLastIndex(isModels) + 1);
}

function throughGateway({ name, input }) {
  return `// @exec: { "yield_time_ms": 600000 }
    const { content } = await tools.mcp__tabshell__${name}(${JSON.stringify(input)});
    for (const part of content) (part.type === "image" ? image : text)(part.text ?? part);`;
}

/** Every string in a value, one a line. */
function wordsOf(value) {
  return typeof value === "string"
    ? value
    : Object.values(value ?? {})
        .map(wordsOf)
        .join("\n");
}

export async function startModel(context) {
  const model = new Model();
  const server = createServer(async (request, response) => model.receive(request.url, await text(request), response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => (server.close(), server.closeAllConnections()));
  return Object.assign(model, { origin: `http://127.0.0.1:${server.address().port}` });
}

class Model {
  #events = new EventEmitter();
  #requests = on(this.#events, "request");
  #held;
  #answers = 0;

  receive(url, content, response) {
    const dialect = DIALECTS.find(({ path }) => path.test(url));
    if (!dialect) return response.writeHead(404).end();
    const body = JSON.parse(content);
    const answer = (call) =>
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .end(dialect.stream(`answer_${++this.#answers}`, call).join(""));
    const tools = dialect.offered(body) ?? [];
    // Hosts also ask for titles and summaries, with no tools.
    if (tools.length === 0) answer();
    else this.#events.emit("request", { dialect, body, tools, answer });
  }

  /** Ends the wait for a host that has gone. */
  abandon(error) {
    if (this.#events.listenerCount("error")) this.#events.emit("error", error);
  }

  /** Waits for the host's next request, and gives all of its text. */
  async prompted() {
    [this.#held] = (await this.#requests.next()).value;
    return wordsOf(this.#held.body);
  }

  /** The tools that the model can call without searching for them. */
  get tools() {
    return this.#held.tools.filter((tool) => !tool.defer_loading);
  }

  /** Calls a tool of tabshell's, and gives what the host then tells the model. */
  async call(name, input) {
    const { dialect, answer } = this.#held;
    const tool = this.tools.find(
      (it) =>
        it.name === dialect.gateway || it.name?.endsWith(`tabshell_${name}`) || it.name?.endsWith(`tabshell__${name}`),
    );
    if (!tool) throw new Error(`the model was not offered ${name}, only ${this.tools.map((it) => it.name)}`);
    answer({ tool, name, input });
    await this.prompted();
    return wordsOf(this.#held.dialect.said(this.#held.body));
  }

  js(code, more) {
    return this.call("js", { code, timeout_ms: 120_000, ...more });
  }

  endTurn() {
    this.#held.answer();
  }
}
