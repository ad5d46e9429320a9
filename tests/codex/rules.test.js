// The capabilities under site rules.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { failureOf, PNG } from "../runtime/support.js";
import { startServer } from "../support/server.js";
import { openSession } from "./support.js";

const closed = await startServer();
after(() => closed.close());
const { server, session, value, show } = await openSession({}, ["--deny-site", closed.origin]);

test("raw CDP is off while a site is denied", async () => {
  await show("");
  for (const call of ["send('Runtime.evaluate', { expression: '1' })", "readEvents()"]) {
    assert.match(await failureOf(session, `await (await tab.capabilities.get('cdp')).${call}`), /^\[policy\].*raw CDP/);
  }
});

test("no reader or saver reaches a denied site, even by a redirect", async () => {
  const file = closed.download("a.txt", "a");
  await show(`<a id=direct href="${file}">A</a><a id=indirect href="${server.cross.redirect(file)}">B</a>
    <img src="${server.cross.reply({ base64: PNG, type: "image/png", name: "open.png" })}">`);
  assert.match(await failureOf(session, "await page.locator('#direct').downloadMedia()"), /^\[policy\]/);
  assert.match(await failureOf(session, "await page.locator('#indirect').downloadMedia()"), /cannot save/);
  assert.match(await value("await page.locator('img').downloadMedia()"), /open\.png$/);
  assert.equal((await value(`await browser.tabs.content({ urls: ["${closed.empty}"] })`))[0].content, null);
  assert.deepEqual(await value(`await tab.dev.network({ filter: "${closed.origin}" })`), []);
  assert.deepEqual(closed.requests, []);
});
