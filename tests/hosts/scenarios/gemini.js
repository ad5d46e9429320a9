import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "../../runtime/support.js";
import { personAtLiveView, runErrand, startShop } from "../errand.js";
import { createUser, LIMIT } from "../user.js";

test("a person approves and does a step in the live view, and the tab closes at the end", LIMIT, async (context) => {
  const [user, shop] = await Promise.all([createUser(context), startShop(context)]);
  Object.assign(user.env, { GOOGLE_GEMINI_BASE_URL: user.model.origin, GEMINI_API_KEY: "dummy" });
  await user.add("~/.gemini/settings.json", {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
  });
  await user.add("~/.gemini/trustedFolders.json", { [user.project]: "TRUST_FOLDER" });
  await user.follow("mcp.md", "Gemini CLI");

  const host = user.startTurn("gemini", ["-p", "Order tea", "-m", "gemini-2.5-pro"]);
  assert.match(await user.model.prompted(), /tabshell is a real web browser/);
  assert.match(await user.model.js("6 * 7", { wait_for_previous: true }), /^42$/m);
  const failed = await user.model.js(`await display(Uint8Array.fromBase64("${PNG}")); throw new Error("Too late")`);
  assert.match(failed, /^\[script\] .*Too late[^]*^image\/png$/m);
  await runErrand(user, shop, await personAtLiveView(context, user));
  await shop.tabClosed;
  assert.equal((await host.ended).status, 0);
});
