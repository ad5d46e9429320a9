import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { glob } from "node:fs/promises";
import { test } from "node:test";
import { personAtForms, personAtLiveView, runErrand, runUnattended, startShop } from "../errand.js";
import { createUser, LIMIT } from "../user.js";

const EXEC = ["exec", "--skip-git-repo-check", "Order tea"];

async function setUp(context) {
  const [user, shop] = await Promise.all([createUser(context), startShop(context)]);
  await user.add(
    "~/.codex/config.toml",
    `model_provider = "scripted"
    check_for_update_on_startup = false
    analytics.enabled = false
    model_providers.scripted = { name = "scripted", base_url = "${user.model.origin}/v1", wire_api = "responses" }\n`,
  );
  return { user, shop };
}

/** What Codex's terminal and editors talk to. `news` emits each of its notifications, by its method. */
async function startAppServer(user, person) {
  const news = new EventEmitter();
  const host = user.startHost("codex", ["app-server"], async (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method !== "mcpServer/elicitation/request") return news.emit(method ?? `reply ${id}`, params ?? result, error);
    // Codex's own question, whether the tool may be called, has no fields.
    const isOwn = params._meta?.codex_approval_kind;
    host.send({ id, result: isOwn ? { action: "accept" } : await person.show(params.message, params.requestedSchema) });
  });
  let lastId = 0;
  async function call(method, params) {
    host.send({ id: ++lastId, method, params });
    const [result, error] = await once(news, `reply ${lastId}`);
    assert.ifError(error);
    return result;
  }
  await call("initialize", { clientInfo: { name: "tests", version: "0" } });
  host.send({ method: "initialized" });
  async function startThread() {
    const { thread } = await call("thread/start", { cwd: user.project });
    return async (text) => {
      await call("turn/start", { threadId: thread.id, input: [{ type: "text", text }] });
      return user.model.prompted();
    };
  }
  return { call, news, startThread };
}

test("with the plugin, a person answers in its forms, and the hook closes the tab", LIMIT, async (context) => {
  const { user, shop } = await setUp(context);
  await user.follow("codex.md", "The plugin");
  const person = personAtForms();
  const { call, news, startThread } = await startAppServer(user, person);
  // As the person does under /hooks.
  const [{ hooks }] = (await call("hooks/list", { cwds: [user.project] })).data;
  const value = Object.fromEntries(hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
  await call("config/value/write", { keyPath: "hooks.state", value, mergeStrategy: "upsert" });

  const say = await startThread();
  assert.match(await say("Order tea"), /tabshell is a real web browser/);
  const [client] = await Array.fromAsync(glob(`${user.home}/.codex/plugins/cache/**/browser-client.mjs`));
  const imported = await user.model.js(
    `typeof (await import("${client}")).setupBrowserRuntime + " in " + nodeRepl.cwd`,
  );
  assert.ok(imported.includes(`function in ${user.project}`), imported);
  const ends = Promise.all([once(news, "hook/completed"), once(news, "turn/completed")]);
  await runErrand(user, shop, person);
  const [[{ run }]] = await ends;
  assert.equal(run.status, "completed", JSON.stringify(run));
  await shop.tabClosed;

  await say("Where were we?");
  assert.match(await user.model.js("`${typeof tab}, ${(await browser.tabs.list()).length} tabs`"), /object, 0 tabs/);
});

test("with the tools alone, a person answers in its forms", LIMIT, async (context) => {
  const { user, shop } = await setUp(context);
  await user.follow("mcp.md", "Codex", ["sh"]);
  const person = personAtForms();
  const say = await (await startAppServer(user, person)).startThread();
  await say("Order tea");
  await runErrand(user, shop, person);
});

test("under codex exec, a person answers in the live view", LIMIT, async (context) => {
  const { user, shop } = await setUp(context);
  // Codex does not pass it on, and the view must find the session all the same.
  user.env.XDG_RUNTIME_DIR = user.env.TMPDIR;
  await user.follow("mcp.md", "Codex", ["toml"]);
  const host = user.startTurn("codex", EXEC);
  await user.model.prompted();
  await runErrand(user, shop, await personAtLiveView(context, user));
  assert.equal((await host.ended).status, 0);
});

for (const flags of [[], ["--dangerously-bypass-approvals-and-sandbox"]]) {
  test(`codex exec ${flags} approves nothing and does no step`, LIMIT, async (context) => {
    const { user, shop } = await setUp(context);
    await user.follow("codex.md", "The plugin");
    const host = user.startTurn("codex", [...EXEC, ...flags]);
    await user.model.prompted();
    await runUnattended(user, shop);
    assert.equal((await host.ended).status, 0);
  });
}

test("in its sandbox, each command fails at once with the cause", LIMIT, async (context) => {
  const { user } = await setUp(context);
  await user.add("script.js", "console.log(1)");
  for (const command of ["run script.js", "eval 1", "doctor", "mcp"]) {
    const output = await user.shell(`! codex sandbox -- tabshell ${command} 2>&1`);
    assert.match(output, /a sandbox forbids this process to use local sockets/, command);
  }
  assert.match(await user.shell("codex sandbox -- tabshell docs"), /browser\.tabs/);
});
