// `tab.dev` under site rules.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { origin, serverFor, sessionOf, workspaceWith } from "../policy/support.js";
import { buildShop, serveShop } from "./shop.js";

const server = await serverFor({ after });
const [refused, readOnly] = [server.cross, server.on("a.localhost")];
const config =
  origin("default", { access: "ask" }) +
  origin(server.origin, { access: "allow", evaluate: "allow" }) +
  origin(readOnly.origin, { access: "allow", evaluate: "deny" });
const session = await sessionOf(await workspaceWith({ after }, { config }));
const shop = await buildShop({ sourcemap: "linked", minify: true });
const reportOn = (url) =>
  session.output(`await tab.goto("${url}"); await page.getByText("total").click(); await tab.dev.report()`);

test("a map is fetched from an allowed site, outside the page's log, and from no other", async () => {
  assert.match(await reportOn(serveShop(server, shop)), /src\/pricing\.ts:5:21/);
  assert.doesNotMatch(await session.output("await tab.dev.network()"), /\.map/);
  const elsewhere = refused.text(shop.map, { headers: { "access-control-allow-origin": "*" } });
  assert.match(await reportOn(serveShop(server, shop, { link: elsewhere })), /the policy refuses its source map/);
  assert.match(
    await reportOn(serveShop(server, shop, { link: server.redirect(elsewhere) })),
    /its source map did not load/,
  );
  assert.equal(server.hitCount(elsewhere), 0);
});

test("nothing of a refused frame or file is in a report, the logs, a HAR or a trace", async () => {
  const busy = "function PRIVATE() { for (const end = Date.now() + 80; Date.now() < end; ); } PRIVATE();";
  const frame = refused.html(`<script>${busy} console.error("PRIVATE"); fetch("/PRIVATE"); throw "PRIVATE"</script>`);
  const url = server.html(
    `<iframe src="${frame}"></iframe><script src="${refused.script(busy, { name: "PRIVATE.js" })}"></script>`,
  );
  const profile = JSON.parse(await session.output(`JSON.stringify(await tab.dev.profile(() => tab.goto("${url}")))`));
  const { text, notices } = await session.js(
    "JSON.stringify([await tab.dev.report(), await tab.dev.logs(), await tab.dev.vitals()])",
  );
  const [trace, har] = [
    await readFile(profile.trace, "utf8"),
    JSON.parse(await readFile(await session.output(`await tab.dev.har("a.har")`))),
  ];
  assert.match(trace, /ProfileChunk/);
  const lines = [text, notices, JSON.stringify(profile), ...trace.split("\n")];
  assert.deepEqual(
    lines.filter((line) => line.includes("PRIVATE") || line.includes(refused.origin)),
    [],
  );
  assert.deepEqual(
    har.log.entries.map(({ request }) => request.url),
    [url],
  );
});

test("a HAR does not say where a redirect to a refused site leads", async () => {
  const url = server.html(`<img src="${server.redirect(refused.url("/PRIVATE"))}">`);
  const har = await readFile(await session.output(`await tab.goto("${url}"); await tab.dev.har("b.har")`), "utf8");
  assert.match(har, /"status": 302/);
  assert.doesNotMatch(har, /PRIVATE/);
});

test("where evaluate is denied, no body is read and no object is opened", async () => {
  const failing = readOnly.text("PRIVATE", { status: 500 });
  const url = readOnly.html(`<script>console.error({ a: { b: "PRI" + "VATE" } }); fetch("${failing}")</script>`);
  const { text, notices } = await session.js(`await tab.goto("${url}"); await tab.dev.report()`);
  assert.match(text, /{a: Object}[^]*failed with status 500\n/);
  assert.doesNotMatch(text + notices, /PRIVATE/);
  await session.refusal("await tab.dev.request((await tab.dev.network()).at(-1).id)");
  await session.refusal("await tab.dev.profile(() => {})");
});
