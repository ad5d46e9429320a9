// Screenshots and PDFs.

import { fromBase64, toPath } from "../bytes.js";
import { wrongCall } from "../errors.js";
import { WAITING, checkOptions } from "../options.js";

/** @import { Rect } from "../../page/protocol.d.ts" */
/** @import { Frame } from "./frame.js" */
/** @import { Locator, Target } from "./locator.js" */
/**
 * @typedef {import("../connection.js").Timeout & {
 *   path?: string, type?: string, quality?: number, fullPage?: boolean, clip?: Rect, scale?: string, omitBackground?: boolean,
 *   mask?: Locator[], maskColor?: string, style?: string, animations?: string, caret?: string,
 *   labels?: boolean | string[],
 * }} ScreenshotOptions
 */

/** The calls that first wait for what the last action has set off, as a snapshot does. */
const LOOKS = ["tab.screenshot", "ax.get"];

export const ELEMENT_SCREENSHOT_OPTIONS = [
  ...["path", "type", "quality", "scale=css|device", "omitBackground", "mask", "maskColor", "style", "labels"],
  ...["animations=allow|disabled", "caret=hide|initial"],
];
const SCREENSHOT_OPTIONS = [...ELEMENT_SCREENSHOT_OPTIONS, "fullPage", "clip", ...WAITING];
const PDF_OPTIONS = [
  ...["path", "format", "width", "height", "margin", "landscape", "scale", "pageRanges", "preferCSSPageSize"],
  ...["displayHeaderFooter", "headerTemplate", "footerTemplate", "printBackground", "tagged", "outline", ...WAITING],
];

const FORMATS = new Map([
  ["png", "png"],
  ["jpg", "jpeg"],
  ["jpeg", "jpeg"],
  ["webp", "webp"],
]);

/** In inches. */
const PAPERS = new Map(
  Object.entries({
    ...{ letter: [8.5, 11], legal: [8.5, 14], tabloid: [11, 17], ledger: [17, 11] },
    ...{ a0: [33.1, 46.8], a1: [23.4, 33.1], a2: [16.54, 23.4], a3: [11.7, 16.54] },
    ...{ a4: [8.27, 11.7], a5: [5.83, 8.27], a6: [4.13, 5.83] },
  }),
);
const PER_INCH = new Map([
  ["", 96],
  ["px", 96],
  ["in", 1],
  ["cm", 2.54],
  ["mm", 25.4],
]);

/**
 * @param {string} name
 * @param {Frame} frame
 * @param {ScreenshotOptions} options
 * @param {string} usualFormat
 * @param {Target} [element]
 */
export async function screenshot(name, frame, options, usualFormat, element) {
  checkOptions(name, options, SCREENSHOT_OPTIONS);
  const { quality, clip, style = "", maskColor = "#FF00FF" } = options;
  const path = toPath(options.path);
  const asked = options.type ?? (path === undefined ? usualFormat : String(path).split(".").at(-1));
  const format = FORMATS.get(String(asked).toLowerCase());
  if (!format) throw wrongCall(`unsupported image type "${asked}"`, "Use png, jpeg or webp.");
  if (quality !== undefined && format === "png") throw wrongCall("options.quality is unsupported for png screenshots");
  if (quality !== undefined && !(Number.isInteger(quality) && quality >= 0 && quality <= 100)) {
    throw wrongCall(`Expected options.quality to be between 0 and 100 (inclusive), got ${quality}`);
  }
  const request = {
    format,
    quality: format === "png" ? undefined : (quality ?? 80),
    element,
    clip,
    path,
    settles: LOOKS.includes(name),
    fullPage: Boolean(options.fullPage),
    inCssPixels: options.scale === "css",
    transparent: Boolean(options.omitBackground) && format !== "jpeg",
    mask: (options.mask ?? []).map((locator) => [locator._frame._id, locator._target]),
    labels: Array.isArray(options.labels) ? { refs: options.labels } : options.labels ? "controls" : undefined,
    movesThings: style !== "" || options.animations === "disabled",
    dressing: {
      style,
      maskColor,
      stopAnimations: options.animations === "disabled",
      hideCaret: options.caret !== "initial",
    },
  };
  return fromBase64(await frame._send(name, { screenshot: request }, options));
}

/** @param {string | number | undefined} length */
function inches(length) {
  if (length === undefined) return undefined;
  const [, amount, unit] = /^([\d.]+)\s*([a-z]*)$/.exec(String(length).trim().toLowerCase()) ?? [];
  const perInch = PER_INCH.get(unit);
  if (!perInch) throw wrongCall(`"${length}" is not a length`, "Use a number of pixels, or px, in, cm or mm.");
  return Number(amount) / perInch;
}

/** @param {Frame} frame @param {Record<string, any>} options */
export async function pdf(frame, options) {
  checkOptions("page.pdf", options, PDF_OPTIONS);
  const { format, width, height, margin = {}, path, tagged, outline } = options;
  const paper = format === undefined ? [inches(width), inches(height)] : PAPERS.get(String(format).toLowerCase());
  if (!paper) throw wrongCall(`Unknown paper format: ${format}`, `Use one of ${[...PAPERS.keys()].join(", ")}.`);
  const { landscape, displayHeaderFooter, headerTemplate, footerTemplate, printBackground, scale, pageRanges } =
    options;
  const layout = {
    ...{ landscape, displayHeaderFooter, headerTemplate, footerTemplate, printBackground, scale, pageRanges },
    preferCSSPageSize: options.preferCSSPageSize,
    generateTaggedPDF: Boolean(tagged),
    generateDocumentOutline: Boolean(outline),
    paperWidth: paper[0],
    paperHeight: paper[1],
    marginTop: inches(margin.top ?? 0),
    marginRight: inches(margin.right ?? 0),
    marginBottom: inches(margin.bottom ?? 0),
    marginLeft: inches(margin.left ?? 0),
  };
  return fromBase64(await frame._send("page.pdf", { pdf: { layout, path: toPath(path) } }, options));
}
