import { createSite } from "../support/site.js";

/**
 * Runs one case, in Node or in the kernel. A runner gives `page` (fresh, 1280x720), `expect`, `selectors`, `tmpDir` (the case's own
 * folder, made here), `fs` (`node:fs/promises`) and `wrapBytes`, which turns a Uint8Array into what its API takes.
 */
export async function runCase({ topic, name, port, wrapBytes, ...fixtures }) {
  const { cases } = await import(`./cases/${topic}.js`);
  const toBytes = (data) =>
    wrapBytes(typeof data === "string" ? new TextEncoder().encode(data) : Uint8Array.from(data));
  const context = fixtures.page.context();
  await fixtures.fs.mkdir(fixtures.tmpDir, { recursive: true });
  await cases.get(name)({ ...fixtures, context, toBytes, site: createSite(port) });
}

/** Undoes what a case may have done to the whole context. Storage needs nothing: such cases use a host of their own. */
export async function resetContext(context) {
  await Promise.all([
    context.clearCookies(),
    context.clearPermissions(),
    context.unrouteAll({ behavior: "ignoreErrors" }),
    context.setExtraHTTPHeaders({}),
    context.setOffline(false),
    context.clock.uninstall?.(),
  ]);
}
