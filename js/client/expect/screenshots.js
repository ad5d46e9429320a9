// `toHaveScreenshot`: compares what a page or an element shows with a PNG file.

import { readFile, toBase64, toPath } from "../bytes.js";
import { send } from "../connection.js";
import { WAITING, checkOptions } from "../options.js";
import { demand, unmetExpectation, withMatcherResult } from "./errors.js";
import { DEFAULT_TIMEOUT_MS, pollUntilMet, timeoutIn } from "./polling.js";

/** @import { Assertion } from "./assertions.js" */
/** @typedef {{ different: number, sizes: [number, number][], diff: string }} Comparison */

const COMPARING = ["threshold", "maxDiffPixels", "maxDiffPixelRatio"];
const CAPTURING = ["animations", "caret", "clip", "fullPage", "mask", "maskColor", "omitBackground", "scale", "style"];
const DEFAULT_THRESHOLD = 0.2;

/** @param {Assertion} assertion @param {string} call */
export async function assertScreenshot({ subject, parameters: [name, options], negated, timeout: usual }, call) {
  const path = String(Array.isArray(name) ? name.join("/") : toPath(name));
  demand(/\.png$/i.test(path), "toHaveScreenshot takes the path of a PNG file first", name);
  checkOptions("toHaveScreenshot", options, [...COMPARING, ...CAPTURING, "stylePath", ...WAITING]);
  const limits = limitsIn(options ?? {});
  const [timeout, signal] = [timeoutIn(options) ?? usual ?? DEFAULT_TIMEOUT_MS, options?.signal];
  const capturing = { ...(await capturingIn(call, options ?? {})), signal };
  const expected = await readFile(call, path).then(
    ({ base64 }) => base64,
    (error) => (isMissing(error) && !negated ? undefined : Promise.reject(error)),
  );

  let actual = "";
  /** @type {Comparison | undefined} */
  let comparison;
  const attempt = async () => {
    // Without a file, it waits for two pictures in a row that are the same.
    const reference = expected ?? (actual || toBase64(await subject.screenshot(capturing)));
    actual = toBase64(await subject.screenshot(capturing));
    const comparePictures = { expected: reference, actual, threshold: limits.threshold };
    comparison = reference === actual ? undefined : await send(call, { comparePictures });
    const complaint = comparison && complaintOf(comparison, limits);
    if (negated) return complaint ? undefined : `it looks like ${path}`;
    return complaint && (expected ? `${complaint} from ${path}` : `it keeps changing: ${complaint}`);
  };
  try {
    await pollUntilMet(attempt, { call, timeout, signal, looksOnce: true });
  } catch (/** @type {any} */ error) {
    if (error.code !== "expectation" || !comparison || negated) throw error;
    const files = await saveBeside(call, path, { actual, diff: comparison.diff });
    error.message += `. See ${files.actual} and ${files.diff}`;
    throw withMatcherResult(error, { expected: path, ...files, timeout });
  }
  if (expected) return;
  await send(call, { writePicture: { path, base64: actual } });
  throw unmetExpectation(`${call}: there was no ${path}, so it has been written. Look at it, and run again`);
}

/** @param {{ message: string, code: string }} error */
function isMissing({ code, message }) {
  return code === "file" && /No such file|does not exist/i.test(message);
}

/** @param {Record<string, any>} options */
function limitsIn({ threshold = DEFAULT_THRESHOLD, maxDiffPixels, maxDiffPixelRatio }) {
  const isWithin = (/** @type {unknown} */ value, /** @type {number} */ most) =>
    value === undefined || (typeof value === "number" && value >= 0 && value <= most);
  demand(isWithin(threshold, 1), "threshold is from 0 to 1", threshold);
  demand(isWithin(maxDiffPixelRatio, 1), "maxDiffPixelRatio is from 0 to 1", maxDiffPixelRatio);
  demand(isWithin(maxDiffPixels, Infinity), "maxDiffPixels is a number of pixels", maxDiffPixels);
  return { threshold, maxDiffPixels, maxDiffPixelRatio };
}

/** @param {string} call @param {Record<string, any>} options */
async function capturingIn(call, options) {
  const sheets = await Promise.all([options.stylePath ?? []].flat().map((path) => readFile(call, path)));
  const given = Object.entries(options).filter(([name, value]) => CAPTURING.includes(name) && value !== undefined);
  const style = [options.style ?? [], sheets.map((sheet) => sheet.text())].flat().join("\n");
  return { animations: "disabled", scale: "css", ...Object.fromEntries(given), style };
}

/** @param {Comparison} comparison @param {ReturnType<typeof limitsIn>} limits */
function complaintOf({ different, sizes }, { maxDiffPixels, maxDiffPixelRatio }) {
  const [expected, actual] = sizes.map((size) => size.join("×"));
  if (expected !== actual) return `the picture is ${actual}, not ${expected}, and so differs`;
  const all = sizes[0][0] * sizes[0][1];
  const allowed = [maxDiffPixels, maxDiffPixelRatio && maxDiffPixelRatio * all].filter((most) => most !== undefined);
  return different > (allowed.length > 0 ? Math.min(...allowed) : 0)
    ? `${different} of ${all} pixels differ`
    : undefined;
}

/**
 * In the session's folder, if the file's own may not be written.
 * @param {string} call
 * @param {string} path
 * @param {{ actual: string, diff: string }} pictures
 */
async function saveBeside(call, path, { actual, diff }) {
  /** @type {(stem: string, kind: string, base64: string) => Promise<string>} */
  const write = (stem, kind, base64) => send(call, { writePicture: { path: `${stem}-${kind}.png`, base64 } });
  const saveAt = async (/** @type {string} */ stem) => ({
    actual: await write(stem, "actual", actual),
    diff: await write(stem, "diff", diff),
  });
  const stem = path.slice(0, -".png".length);
  return saveAt(stem).catch(async () => saveAt(`${await send(call, "makeFolder")}/${stem.split("/").at(-1)}`));
}
