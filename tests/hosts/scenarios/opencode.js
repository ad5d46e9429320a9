import assert from "node:assert/strict";
import { test } from "node:test";
import { personAtLiveView, runErrand, startShop } from "../errand.js";
import { createUser, LIMIT } from "../user.js";

test("a person approves and does a step in the live view, and the tab closes at the end", LIMIT, async (context) => {
  const [user, shop] = await Promise.all([createUser(context), startShop(context)]);
  Object.assign(user.env, { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1" });
  const options = { baseURL: `${user.model.origin}/v1`, apiKey: "dummy" };
  await user.add("~/.config/opencode/opencode.json", {
    provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { only: {} } } },
    model: "scripted/only",
    autoupdate: false,
  });
  await user.follow("mcp.md", "opencode");

  const host = user.startTurn("opencode", ["run", "Order tea"]);
  assert.match(await user.model.prompted(), /tabshell is a real web browser/);
  await runErrand(user, shop, await personAtLiveView(context, user));
  await shop.tabClosed;
  assert.equal((await host.ended).status, 0);
});
