import assert from "node:assert/strict";
import { once } from "node:events";
import { startServer } from "../support/server.js";
import { jsonLines, skill } from "./support.js";

const ROWS = 200;
const KILLED_AT = 90;
const JOBS = 2;

/** Ways for a row to order its `id`, and to give the server's answer. */
export const ORDER = {
  byFetch: (origin) => `return (await fetch("${origin}/order?id=" + input.id, { method: "POST" })).text();`,
  byForm: (origin) => `const { playwright: page } = await browser.tabs.new();
    await page.goto("${origin}");
    await page.getByLabel("Id").fill(String(input.id));
    await page.getByRole("button").click();
    return page.locator("output").textContent();`,
};

/** Kills a batch just as an order arrives, runs it again, and checks that nothing is lost or doubled. */
export async function killAndResume(workspace, order, flags = []) {
  const orders = [];
  const server = await startServer({
    "/": '<link rel="icon" href="data:,"><form action="/order"><label>Id <input name="id"></label><button>Order</button>',
    "/order"(request, response) {
      const id = Number(request.url.split("=")[1]);
      if (orders.push(id) === KILLED_AT) return child.kill("SIGKILL");
      response.writeHead(200, { "content-type": "text/html" }).end(`<output>order ${id}</output>`);
    },
  });
  workspace.defer(() => server.close());
  const ids = Array.from({ length: ROWS }, (_, index) => index + 1);
  const manifest = { inputs: { id: { type: "integer" } }, sites: [server.origin] };
  await workspace.write({ ...skill("order", manifest, order(server.origin)), "ids.csv": `id\n${ids.join("\n")}\n` });
  await workspace.run(["skills", "approve", "order"]);
  const command = ["run", "order", "--each", "ids.csv", "--jobs", String(JOBS), "--json", ...flags];

  const child = workspace.spawn(command);
  child.stdout.resume();
  assert.deepEqual(await once(child, "exit"), [null, "SIGKILL"]);
  const { status, stdout, stderr } = await workspace.run(command);
  assert.equal(status, 1, stderr);
  const rows = jsonLines(stdout);
  assert.deepEqual(
    rows.map(({ input }) => input.id),
    ids,
  );
  const { ok, unknown, ...others } = Object.groupBy(rows, (row) => row.status);
  assert.deepEqual(others, {});
  assert.ok(unknown.length <= JOBS && unknown.some(({ row }) => row === orders[KILLED_AT - 1]), stderr);
  assert.equal(new Set(orders).size, orders.length, "an order was doubled");
  for (const { row, result } of ok) assert.ok(orders.includes(row) && result.includes(`order ${row}`), `row ${row}`);

  const before = orders.length;
  assert.equal((await workspace.run(command)).status, 2);
  assert.equal(orders.length, before);
  assert.equal((await workspace.run([...command, "--retry", "unknown"])).status, 0);
  assert.deepEqual(orders.slice(before).toSorted(), unknown.map(({ row }) => row).toSorted());
}
