// A pop-up starts before tabshell can attach to it, and must still get what the context has.

/* global page */
import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { startSession } from "./scene.js";
import { startWithExtension, startWithPort } from "./users-browser.js";

async function prepare(url) {
  globalThis.page = (await open(url)).playwright;
  const context = page.context();
  await context.setExtraHTTPHeaders({ "x-extra": "1" });
  await context.route("**/empty/routed", (route) =>
    route.fulfill({
      contentType: "text/html",
      body: `<script>document.write("<p>${route.request().headers()["x-extra"]} " + window.early)</script>`,
    }),
  );
}

async function readPopup(name) {
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.getByText(name).click()]);
  return popup.textContent("p").finally(() => popup.close());
}

for (const [name, start] of Object.entries({ "by URL": startWithPort, "through the extension": startWithExtension })) {
  test(`${name}, a pop-up's first page has the context's routes, headers and scripts`, async (context) => {
    const [workspace, server] = await Promise.all([createWorkspace(context), startServer()]);
    workspace.defer(() => server.close());
    const session = await startSession(workspace, (await start(workspace)).args);
    const [near, far] = [server, server.cross].map((site) => site.blank("routed"));
    const url = server.html(`<a href="${far}" target=_blank>Link</a>
      <a onclick="window.open('${near}')">Near</a> <a onclick="window.open('${far}')">Far</a>`);
    async function assertEachShows(text) {
      for (const name of ["Link", "Near", "Far"]) assert.equal(await session.value(readPopup, name), text, name);
    }
    await session.value(prepare, url);
    await assertEachShows("1 undefined");
    await session.value(() => page.context().addInitScript("window.early = 'early'"));
    await assertEachShows("1 early");
  });
}
