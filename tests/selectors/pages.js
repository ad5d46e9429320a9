// A page in tabshell and one in Playwright, to give the same work to both.
import { chromium } from "playwright-core";
import { BROWSER_FLAGS, findBrowser } from "../support/browser.js";
import { createWorkspace } from "../support/tabshell.js";

/** `onTabshell(expression)` gives the value of an expression over `page`; `oracle` is Playwright's page. */
export async function openPages(context) {
  const session = await (await createWorkspace(context)).mcp();
  const browser = await chromium.launch({ executablePath: findBrowser(), chromiumSandbox: true, args: BROWSER_FLAGS });
  context.after(() => browser.close());
  await session.output("const page = (await browser.tabs.new()).playwright;");
  const onTabshell = async (expression) => {
    return JSON.parse(await session.output(`nodeRepl.write(JSON.stringify((await (${expression})) ?? null))`));
  };
  return { onTabshell, oracle: await browser.newPage() };
}
