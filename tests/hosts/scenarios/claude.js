import assert from "node:assert/strict";
import { test } from "node:test";
import { personAtForms, runErrand, runUnattended, startShop } from "../errand.js";
import { createUser, LIMIT } from "../user.js";

async function setUp(context) {
  const [user, shop] = await Promise.all([createUser(context), startShop(context)]);
  Object.assign(user.env, {
    ANTHROPIC_BASE_URL: user.model.origin,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // As with its maker's own endpoint, tools are hidden until the model searches for them.
    ENABLE_TOOL_SEARCH: "true",
    // A test types faster than a server connects.
    CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "120000",
  });
  await user.follow("mcp.md", "Claude Code");
  return { user, shop };
}

test("a person approves and does a step in its forms, and the hook closes the tab", LIMIT, async (context) => {
  const { user, shop } = await setUp(context);
  const person = personAtForms();
  const asJson = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
  const host = user.startHost("claude", ["-p", ...asJson, "--permission-prompt-tool", "stdio"], async (line) => {
    const { request, request_id } = JSON.parse(line);
    if (request?.subtype !== "elicitation") return;
    const response = await person.show(request.message, request.requested_schema);
    host.send({ type: "control_response", response: { subtype: "success", request_id, response } });
  });
  const say = (content) => (host.send({ type: "user", message: { role: "user", content } }), user.model.prompted());
  assert.match(await say("Order tea"), /tabshell is a real web browser/);
  await runErrand(user, shop, person);
  await shop.tabClosed;

  await say("Where were we?");
  assert.match(await user.model.js("`${typeof tab}, ${(await browser.tabs.list()).length} tabs`"), /object, 0 tabs/);
  user.model.endTurn();
  host.close();
  assert.equal((await host.ended).status, 0);
});

test("claude -p approves nothing and does no step", LIMIT, async (context) => {
  const { user, shop } = await setUp(context);
  const host = user.startTurn("claude", ["-p", "Order tea"]);
  await user.model.prompted();
  await runUnattended(user, shop);
  assert.equal((await host.ended).status, 0);
});
