// One MCP session and one server for a whole test file.

import { after, before } from "node:test";
import { findBrowser } from "./browser.js";
import { startServer } from "./server.js";
import { createWorkspace } from "./tabshell.js";

/**
 * `launcher` is shell text that runs before the browser does, with its arguments in "$@".
 * The result has `server`, `workspace` and `session` once the tests run.
 */
export function usePageSession({ launcher, needsFullBrowser } = {}) {
  const fixture = {
    /** Opens `html`, or an address, as `tab` and `page`. */
    async open(html) {
      const url = html.startsWith("http") ? html : fixture.server.html(html);
      await fixture.output(`
        await browser.tabs.finalize({});
        const tab = await browser.tabs.new(), page = tab.playwright;
        await tab.goto(${JSON.stringify(url)});`);
    },
    /**
     * Calls `body(page, argument)` in the kernel, so `body` can use nothing from around it, and gives its result by way
     * of JSON. A throw comes back with its message. A new tab is slow, so each call loads `url` in the last one's.
     */
    async run(url, body, argument) {
      const { value, failure } = JSON.parse(
        await fixture.output(`
          const tab = (await browser.tabs.selected()) ?? (await browser.tabs.new());
          await tab.goto(${JSON.stringify(url)});
          try {
            nodeRepl.write(JSON.stringify({ value: await (${body})(tab.playwright, ${JSON.stringify(argument)}) }));
          } catch (error) {
            nodeRepl.write(JSON.stringify({ failure: error.message }));
          }`),
      );
      if (failure !== undefined) throw new Error(failure);
      return value;
    },
    js: (code, input) => fixture.session.js(code, input),
    output: (code) => fixture.session.output(code),
    /** The value of an expression, by way of JSON. */
    value: async (expression) => JSON.parse(await fixture.output(`JSON.stringify(await (${expression}))`)),
    /** The fields of the error that an expression must throw. */
    failure: (expression) =>
      fixture.value(`(async () => { await (${expression}) })().then(
        () => Promise.reject(new Error("it did not fail")),
        ({ name, layer, code, message, hint, outcome }) => ({ name, layer, code, message, hint, outcome }))`),
  };
  before(async () => {
    [fixture.server, fixture.workspace] = await Promise.all([startServer(), createWorkspace()]);
    const env = needsFullBrowser ? { TABSHELL_CHROME: findBrowser() } : {};
    if (launcher) env.TABSHELL_CHROME = await fixture.workspace.launcher(launcher, findBrowser());
    fixture.session = await fixture.workspace.mcp([], { env });
  });
  after(() => Promise.all([fixture.server.close(), fixture.workspace.dispose()]));
  return fixture;
}
