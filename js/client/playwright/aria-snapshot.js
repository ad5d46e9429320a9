import { makeError } from "tabshell:bridge";
import { wrongCall } from "../errors.js";
import { WAITING, checkOptions } from "../options.js";

/** @import { Locator } from "./locator.js" */
/** @typedef {import("../connection.js").Timeout & { mode?: string, depth?: number, boxes?: boolean }} AriaOptions */

export const ARIA_OPTIONS = ["mode=ai|default", "depth", "boxes"];

/**
 * @param {"ariaSnapshot" | "ariaSnapshotJSON"} method
 * @param {Locator} root Without steps, the whole page.
 * @param {AriaOptions} [options]
 */
export async function ariaSnapshot(method, root, options) {
  checkOptions(method, options, [...ARIA_OPTIONS, ...WAITING]);
  const { mode, depth = 0, boxes } = options ?? {};
  if (!Number.isInteger(depth) || depth < 0) throw wrongCall(`${method}: depth: expected a whole number, got ${depth}`);
  const [forAi, target] = [mode === "ai", root._target.steps.length > 0 ? root._target : undefined];
  if (forAi && target && (await root.count()) === 0) {
    const hint = 'With mode: "ai" it does not wait. Call locator.waitFor() first.';
    throw makeError({ layer: "page", code: "missing", message: `${root} does not match any element`, hint });
  }
  const format = { forAi, boxes: Boolean(boxes), depth, asJson: method === "ariaSnapshotJSON" };
  return root._send(method, { ariaSnapshot: { target, withFrames: forAi, format } }, options);
}
