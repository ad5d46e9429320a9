// What a service worker requests for a page keeps to that page's routes and to its being offline.

/* global tab */
import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { startSession } from "./scene.js";
import { startWithExtension, startWithPort } from "./users-browser.js";

const WORKER = `onactivate = (event) => event.waitUntil(clients.claim());
  onfetch = (event) => event.respondWith(fetch(event.request).catch(() => new Response("the worker's fallback")))`;

async function openServed(url) {
  const { playwright: page } = (globalThis.tab = await open(url));
  // A route must not hold up the worker's own script.
  await page.route("**/never", (route) => route.abort());
  await page.evaluate("navigator.serviceWorker.register('/worker.js').then(() => {})");
  await page.evaluate("navigator.serviceWorker.ready.then(() => {})");
  await page.unrouteAll();
  await page.reload();
}

async function orderUnderEachRule() {
  const page = tab.playwright;
  const post = "fetch('/order', { method: 'POST' }).then((it) => it.text(), () => 'failed')";
  const answers = {};
  await page.context().setOffline(true);
  answers.offline = await page.evaluate(post);
  await page.context().setOffline(false);
  await page.route("**/order", (route) => route.abort());
  answers.aborted = await page.evaluate(post);
  await page.unrouteAll();
  await page.context().route("**/order", (route) => route.fulfill({ body: "made up" }));
  await page.reload();
  answers.fulfilled = await page.evaluate(post);
  await page.context().unrouteAll();
  await page.reload();
  const [response, free] = await Promise.all([page.waitForResponse("**/order"), page.evaluate(post)]);
  return { ...answers, free, isServedAgain: response.fromServiceWorker() };
}

const BACKENDS = { isolated: () => ({ args: [] }), "by extension": startWithExtension, "by URL": startWithPort };
for (const [backend, start] of Object.entries(BACKENDS)) {
  test(`no request gets past a route or setOffline by way of a service worker, ${backend}`, async (context) => {
    const routes = { "/worker.js": { type: "text/javascript", body: WORKER }, "/order": "ordered" };
    const [workspace, server] = await Promise.all([createWorkspace(context), startServer(routes)]);
    workspace.defer(() => server.close());
    const session = await startSession(workspace, (await start(workspace)).args);
    await session.value(openServed, server.empty);
    const refused = backend === "isolated" ? "the worker's fallback" : "failed";
    assert.deepEqual(await session.value(orderUnderEachRule), {
      offline: refused,
      aborted: refused,
      fulfilled: "made up",
      free: "ordered",
      isServedAgain: true,
    });
    assert.equal(server.hitCount("/order"), 1);
  });
}
