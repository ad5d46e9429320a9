// `tab.playwright.elementInfo()` and `elementScreenshot()`.

import { wrongCall } from "../errors.js";
import { act } from "../playwright/actions.js";
import { screenshot } from "../playwright/capture.js";
import { locateRef } from "./snapshot.js";

/** @import { ElementInfo, Probe } from "../../api/view.js" */
/** @import { Rect } from "../../page/protocol.d.ts" */
/** @import { Page } from "../playwright/page.js" */

/**
 * @param {string} call
 * @param {Page} page
 * @param {Probe} probe
 * @returns {Promise<{ frames: string[], elements: [number, ElementInfo][] }>}
 */
function elementsAt(call, page, probe) {
  const { x, y, includeNonInteractable } = probe ?? {};
  if (!Number.isFinite(x) || !Number.isFinite(y)) throw wrongCall(`${call}: expected { x, y } as numbers`);
  return page.mainFrame()._send(call, { elementsAt: { x, y, all: Boolean(includeNonInteractable) } });
}

/** @param {Page} page @param {Probe} probe @returns {Promise<ElementInfo[]>} */
export async function elementInfo(page, probe) {
  const { frames, elements } = await elementsAt("page.elementInfo", page, probe);
  const describe = async (/** @type {[number, ElementInfo]} */ [nodeId, info]) => ({
    ...info,
    ref: `e${nodeId}`,
    nodeId,
    boundingBox: /** @type {Rect | null} */ (await act(locateRef(page, nodeId), "boundingBox", [])),
    selector: frames.length > 0 ? { ...info.selector, frameSelectors: frames } : info.selector,
  });
  return Promise.all(elements.map(describe));
}

/** @param {Page} page @param {Probe} probe */
export async function elementScreenshot(page, probe) {
  const { elements } = await elementsAt("page.elementScreenshot", page, probe);
  const labels = elements.map(([number]) => `e${number}`);
  return screenshot("page.elementScreenshot", page.mainFrame(), { scale: "css", labels }, "jpeg");
}
