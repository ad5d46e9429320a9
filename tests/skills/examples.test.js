// The skills in examples/skills, and the one in the exported plugin.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { after, test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

const prices = (rows, turner) => `<table><caption>Menu</caption><tr><th>Dish<tr><td>Soup</table>
  <table><caption>Prices</caption><tr><th>Item<th>Cost${rows}</table>${turner}`;
const server = await startServer({
  "/": await readFile(path.join(import.meta.dirname, "../../examples/first-steps.html"), "utf8"),
  "/prices": prices("<tr><td>Tea<td>2<tr><td>Jam<td>3", '<a href="/prices/2">Next</a>'),
  "/prices/2": prices("<tr><td>Bread<td>4", "<button disabled>Next</button>"),
  "/links": `<title>Links</title><a href="/prices#a">1</a><a href="/prices">2</a><a href="http://other.localhost/">3</a>
    <script>document.write('<a href="/gone">4</a>')</script>`,
});
const workspace = await createWorkspace();
after(() => Promise.all([server.close(), workspace.dispose()]));

async function run(name, ...args) {
  const folder = path.join(import.meta.dirname, "../../examples/skills", name);
  const { status, stdout, stderr } = await workspace.run(["run", folder, ...args]);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

test("save-pdf", async () => {
  const { title, file } = await run("save-pdf", `url=${server.url("/links")}`);
  assert.equal(title, "Links");
  assert.match(await readFile(path.join(workspace.cwd, file), "latin1"), /^%PDF-/);
});

test("read-table", async () => {
  assert.deepEqual(await run("read-table", `url=${server.url("/prices")}`, "name=Prices"), [
    { Item: "Tea", Cost: "2" },
    { Item: "Jam", Cost: "3" },
    { Item: "Bread", Cost: "4" },
  ]);
});

test("check-links", async () => {
  const broken = [{ url: server.url("/gone"), problem: "status 404" }];
  assert.deepEqual(await run("check-links", `url=${server.url("/links")}`), { working: 1, skipped: 1, broken });
});

test("the plugin's server runs its skill's examples, and its hooks end the turn", async () => {
  await workspace.run(["plugin", "export", "plugin"]);
  const read = (...parts) => readFile(path.join(workspace.cwd, "plugin", ...parts), "utf8");
  const manifest = JSON.parse(await read(".codex-plugin/plugin.json"));
  const { mcpServers } = JSON.parse(await read(manifest.mcpServers));
  const { hooks } = JSON.parse(await read(manifest.hooks));
  const guide = await read(manifest.skills, "tabshell/SKILL.md");
  assert.match(guide, /^---\nname: tabshell\ndescription: .{1,1024}\n---\n/);

  const [{ type, server: name, tool, input }] = hooks.Stop[0].hooks;
  assert.equal(type, "mcp_tool");
  const session = await workspace.mcp([], { command: mcpServers[name].command });
  const [healthCheck, ...examples] = guide.matchAll(/```js\n(.*?)```/gs).map((match) => match[1]);
  assert.equal(await session.output(healthCheck), "Ready");
  for (const code of examples) await session.output(code.replace("http://localhost:3000", server.origin));
  await session.output("await browser.tabs.new()");
  assert.equal((await session.call(tool, input)).isError, false);
  assert.equal(await session.output("(await browser.tabs.list()).length"), "0");
});
