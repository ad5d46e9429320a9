// Choosing among profiles and backends.

/* global tab */
import assert from "node:assert/strict";
import { test } from "node:test";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { startSession } from "./scene.js";
import { ALLOW_ALL, startWithExtension } from "./users-browser.js";

const urlsOf = async () => (await browser.user.openTabs()).map(({ url }) => url);

async function setUp(context) {
  const [workspace, server] = await Promise.all([createWorkspace(context), startServer()]);
  workspace.defer(() => server.close());
  return { workspace, server };
}

/** A session whose person gives these answers in turn. `asked` has the questions. */
async function attended(workspace, args, answers) {
  const session = await startSession(workspace, args, { capabilities: { elicitation: {} } });
  session.asked = [];
  session.client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    session.asked.push(params.message);
    return { action: answers.shift(), content: { scope: "once", step: "done" } };
  });
  return session;
}

test("a session stays with its profile, and ambiguity is an error that lists them", async (context) => {
  const { workspace, server } = await setUp(context);
  const first = await startWithExtension(workspace);
  const early = await startSession(workspace, first.args);
  await early.value(async (url) => void (await open(url)), server.empty);
  const [{ profileName: firstId }] = await early.value(() => agent.browsers.list());
  await startWithExtension(workspace);
  assert.ok((await early.value(urlsOf)).includes(server.empty));

  const late = await startSession(workspace, first.args);
  const ids = (await late.value(() => agent.browsers.list())).map(({ id }) => id);
  const secondId = ids.find((id) => id.startsWith("chrome:") && !id.endsWith(firstId));
  const { code, message } = await late.failure(urlsOf);
  assert.deepEqual([code, message.includes(firstId), message.includes(secondId)], ["several-profiles", true, true]);
  assert.equal(await late.value(async (id) => (await agent.browsers.get(id)) === browser, secondId), true);
  assert.deepEqual(await late.value(urlsOf), ["about:blank"]);

  const named = await startSession(workspace, ["--browser", `chrome:${firstId}`]);
  assert.ok((await named.value(urlsOf)).includes(server.empty));
  assert.equal((await named.failure((id) => agent.browsers.get(id), secondId)).code, "approval-needed");
  await first.close();
  for (const session of [early, named]) assert.equal((await session.failure(urlsOf)).code, "no-such-browser");
});

test("a second browser needs a person's approval, and then has its own tabs and rules", async (context) => {
  const { workspace, server } = await setUp(context);
  const absent = await (await startSession(workspace, [])).failure(() => agent.browsers.get("extension"));
  assert.match(absent.message, /^Browser is not available: extension: no profile/);
  await startWithExtension(workspace);
  const session = await attended(workspace, [], ["decline", "accept", "accept"]);
  const listed = await session.value(() => agent.browsers.list());
  assert.deepEqual(
    listed.map(({ type, inUse }) => `${type} ${inUse}`),
    ["iab true", "extension false"],
  );
  assert.equal((await session.failure(() => agent.browsers.get("chrome"))).code, "declined");

  const seen = await session.value(
    async (here, there) => {
      const users = await agent.browsers.get("extension");
      const [own, theirs] = [await open(here), await users.tabs.new()];
      await theirs.goto(there);
      return {
        ids: [browser.browserId, users.browserId],
        tabs: [(await browser.tabs.list()).map(({ id }) => id), (await users.tabs.list()).map(({ id }) => id)],
        pages: [own, theirs].map(({ playwright }) => playwright.context().pages().length),
        chosen: [(await agent.browsers.getForUrl(there)) === users, (await agent.browsers.getDefault()) === browser],
        cookies: await theirs.playwright
          .context()
          .cookies()
          .catch(({ code }) => code),
        history: (await browser.history()).map(({ url }) => url),
      };
    },
    server.empty,
    server.cross.empty,
  );
  const expected = {
    tabs: [["1"], ["2"]],
    pages: [1, 1],
    chosen: [true, true],
    cookies: "denied",
    history: [server.empty],
  };
  assert.deepEqual(seen, { ...expected, ids: ["isolated", listed[1].id] });
  assert.deepEqual(
    session.asked.map((question) => /second browser|localhost/.exec(question)[0]),
    ["second browser", "second browser", "localhost"],
  );
});

test("a hand-off ends by the person's word or by the page's address, and is refused with nobody there", async (context) => {
  const { workspace, server } = await setUp(context);
  const session = await attended(workspace, ALLOW_ALL, ["accept", "decline"]);
  await session.value(async () => (globalThis.tab = await browser.tabs.new()).requestManualHandoff("Sign\nin"));
  assert.match(session.asked[0], /"Sign\\nin"/);
  assert.equal((await session.failure(() => tab.requestManualHandoff("Pay"))).code, "declined");
  await session.close();

  const alone = await startSession(workspace, []);
  await alone.value(async (url) => void (globalThis.tab = await open(url)), server.empty);
  assert.equal((await alone.failure(() => tab.requestManualHandoff("Sign in"))).code, "nobody-to-ask");
  const late = await alone.failure(() => tab.requestManualHandoff("Sign in", { until: /never/, timeout: 50 }));
  assert.match(late.message, /Timeout 50ms exceeded/);
  const arrived = await alone.value(async () => {
    const waiting = tab.requestManualHandoff("Sign in", { until: "**/inbox" });
    await tab.playwright.evaluate(() => void (location = "/empty/inbox"));
    return waiting.then(() => tab.url());
  });
  assert.equal(arrived, server.blank("inbox"));
});
