// Reads pages that the session does not go on to hold.

import { onCancel } from "tabshell:bridge";
import { ignore, timeoutOf } from "../connection.js";
import { wrongCall } from "../errors.js";
import { mapAbreast } from "./abreast.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Tab } from "../tab.js" */

const AT_ONCE = 4;
const CONTEXT_LENGTH = 20_000;

/** @type {Record<string, (tab: Tab) => Promise<string>>} */
const READERS = {
  html: (tab) => tab.playwright.mainFrame().content(),
  text: (tab) => tab.playwright.locator(":root")._read("innerText"),
  domSnapshot: (tab) => tab.playwright.domSnapshot(),
};

/** @param {() => Promise<Tab>} open @param {Timeout & { urls?: string[], contentType?: string }} [options] */
export async function readAddresses(open, { urls, contentType = "text", ...options } = {}) {
  if (!Array.isArray(urls)) throw wrongCall("tabs.content needs { urls }, an array of addresses");
  if (!Object.hasOwn(READERS, contentType)) throw wrongCall(`contentType is one of ${Object.keys(READERS).join(", ")}`);
  return mapAbreast(urls, AT_ONCE, async (url) => {
    const tab = await open();
    const close = () => tab.close().catch(ignore);
    const withdraw = onCancel(close);
    try {
      await tab.goto(url, { timeout: timeoutOf(options) });
      return { url, title: await tab.title(), content: await READERS[contentType](tab) };
    } catch (error) {
      return { url, title: null, content: null, error: /** @type {Error} */ (error).message };
    } finally {
      withdraw();
      await close();
    }
  });
}

/** @param {Tab} tab */
export async function contextOf(tab) {
  const [url, title, text] = await Promise.all([tab.url(), tab.title(), READERS.text(tab)]);
  return { kind: "text", url, title, text: text.slice(0, CONTEXT_LENGTH), truncated: text.length > CONTEXT_LENGTH };
}
