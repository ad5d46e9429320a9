// `tab.ax` and `tab.dom_cua`: Codex's two numbered views. A number is a ref, and each action is a locator's or the mouse's.

import { waitingIn } from "../connection.js";
import { output } from "tabshell:bridge";
import { clipboard } from "../codex/clipboard.js";
import { Coordinates, chordOf } from "../codex/coordinates.js";
import { expectString, wrongCall } from "../errors.js";
import { Printable } from "../members.js";
import { act } from "../playwright/actions.js";
import { screenshot } from "../playwright/capture.js";
import { checkOptions } from "../options.js";
import { locateRef, viewOf } from "./snapshot.js";

/** @import { AxTarget } from "../../api/view.js" */
/** @import { Point, Rect } from "../../page/protocol.d.ts" */
/** @import { Page } from "../playwright/page.js" */

export const AX_BUTTONS = { l: "left", left: "left", r: "right", right: "right", m: "middle", middle: "middle" };
/** A lower element is not what scrolls: something around it does. */
const SMALLEST_SCROLLER = 100;
const DIRECTIONS = {
  u: [0, -1],
  up: [0, -1],
  d: [0, 1],
  down: [0, 1],
  l: [-1, 0],
  left: [-1, 0],
  r: [1, 0],
  right: [1, 0],
};
const CARETS = { text: null, cursor_before: "before", cursor_after: "after" };
/** Each is a locator's method and its arguments. */
const SECONDARY_ACTIONS = {
  press: ["click"],
  showmenu: ["click", { button: "right" }],
  hover: ["hover"],
  focus: ["focus"],
  expand: ["click"],
  collapse: ["click"],
  increment: ["press", "ArrowUp"],
  decrement: ["press", "ArrowDown"],
  scrolltovisible: ["scrollIntoViewIfNeeded"],
};

/** @template T @param {string} name @param {string} given @param {Record<string, T>} choices */
export function choose(name, given, choices) {
  if (Object.hasOwn(choices, given)) return choices[given];
  throw wrongCall(`${name}: expected one of ${Object.keys(choices).join(", ")}, got ${JSON.stringify(given)}`);
}

/** Takes "show menu", "show_menu" and "AXShowMenu" alike. @param {unknown} action */
export function actionName(action) {
  return expectString("action", action)
    .replace(/^AX|[ _-]/g, "")
    .toLowerCase();
}

/** @param {string} key */
export function chordNamed(key) {
  return key.length > 1 && !key.endsWith("+") ? chordOf(key.split("+")) : key;
}

/** What is left of pasted text where only plain text is taken. @param {string} text @param {string} format */
export function plainText(text, format) {
  if (!choose("format", format, { text: false, md: false, html: true })) return text;
  /** @type {Record<string, string>} */
  const characters = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", "#39": "'", nbsp: " " };
  const lines = text.replace(/<br\s*\/?>|<\/(?:p|div|li|tr|h[1-6])>/gi, "\n").replace(/<[^<>]*>/g, "");
  return lines.trimEnd().replace(/&(amp|lt|gt|quot|apos|#39|nbsp);/g, (_, name) => characters[name]);
}

/** @param {Page} page @param {unknown} index @param {string} method @param {unknown[]} parameters @returns {Promise<any>} */
function actOn(page, index, method, ...parameters) {
  return act(locateRef(page, index), method, parameters);
}

/**
 * The middle of what is on screen of an element, or of the viewport, and how large that is.
 * @param {Page} page
 * @param {AxTarget | string | undefined} target
 * @returns {Promise<Rect>}
 */
async function spotOf(page, target) {
  const { width, height } = page.viewportSize() ?? (await windowSizeOf(page));
  if (Array.isArray(target)) return { x: target[0], y: target[1], width, height };
  if (target === undefined) return { x: width / 2, y: height / 2, width, height };
  await actOn(page, target, "scrollIntoViewIfNeeded");
  /** @type {Rect} */
  const box = await actOn(page, target, "boundingBox");
  const [left, top] = [Math.max(box.x, 0), Math.max(box.y, 0)];
  const [right, bottom] = [Math.min(box.x + box.width, width), Math.min(box.y + box.height, height)];
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

/** The size of a window that the session has not set. @param {Page} page @returns {Promise<Rect>} */
function windowSizeOf(page) {
  return page.mainFrame()._send("ax.scroll", "windowSize");
}

/** The leading index is optional. @param {any[]} parameters @returns {[number | null, string, any]} */
function withIndex(parameters) {
  const lacksIndex = typeof parameters[0] === "string" && typeof parameters[1] !== "string";
  const [index, text, options] = lacksIndex ? [null, ...parameters] : parameters;
  return [index ?? null, expectString("text", text), options ?? {}];
}

export class Ax extends Printable {
  #page;

  /** @param {Page} page */
  constructor(page) {
    super();
    this.#page = page;
  }

  /** @param {string} [mode] @returns {Promise<any>} */
  async get(mode = "state") {
    const state = () => viewOf("ax.get", this.#page, { style: "ax" });
    const image = () => screenshot("ax.get", this.#page.mainFrame(), { scale: "css" }, "jpeg");
    const both = async () => ({ state: await state(), screenshot: await image() });
    return choose("mode", mode, /** @type {Record<string, () => unknown>} */ ({ state, screenshot: image, both }))();
  }

  /** @param {string} [mode] */
  async write(mode = "state") {
    const got = await this.get(mode);
    if (mode !== "screenshot") output.write(`${mode === "both" ? got.state : got}\n`);
    if (mode !== "state") await output.emitImage(mode === "both" ? got.screenshot : got);
  }

  /** @param {AxTarget} target @param {{ mouseButton?: string, clickCount?: number, key?: string, durationMs?: number }} [options] */
  async click(target, options = {}) {
    checkOptions("ax.click", options, ["mouseButton", "clickCount", "key", "durationMs"]);
    const { mouseButton = "left", clickCount, key, durationMs } = options;
    const clicks = { button: choose("mouseButton", mouseButton, AX_BUTTONS), clickCount, delay: durationMs };
    const keys = key?.split("+") ?? [];
    if (!Array.isArray(target)) return void (await actOn(this.#page, target, "click", { ...clicks, modifiers: keys }));
    const gesture = { keys, actions: [{ click: { at: { x: target[0], y: target[1] }, clicks } }] };
    await this.#page.mainFrame()._send("ax.click", { gesture });
  }

  /** @param {AxTarget} from @param {AxTarget} to */
  async drag(from, to) {
    if (!Array.isArray(from) && !Array.isArray(to))
      return void (await actOn(this.#page, from, "dragTo", locateRef(this.#page, to)));
    await new Coordinates(this.#page).drag({ path: [await spotOf(this.#page, from), await spotOf(this.#page, to)] });
  }

  /** @param {AxTarget} target @param {string} direction @param {number} [pages] */
  async scroll(target, direction, pages = 1) {
    const [across, down] = choose("direction", direction, DIRECTIONS);
    const viewport = await spotOf(this.#page, undefined);
    /** @type {Rect | null} */
    const box = Array.isArray(target) || target === undefined ? null : await actOn(this.#page, target, "boundingBox");
    // To bring back what an earlier scroll has passed would undo that scroll.
    const isPassed = box && (down > 0 ? box.y + box.height <= 0 : down < 0 && box.y >= viewport.height);
    const isOverViewport = target === undefined || (isPassed && box.height < SMALLEST_SCROLLER);
    const { x, y, ...size } = isOverViewport ? viewport : await spotOf(this.#page, target);
    const page = size.height < SMALLEST_SCROLLER ? viewport : size;
    const distance = { scrollX: across * pages * page.width, scrollY: down * pages * page.height };
    await new Coordinates(this.#page).scroll({ x, y, ...distance });
  }

  /** @param {number} index @param {string} value */
  async setValue(index, value) {
    if (!["number", "boolean"].includes(typeof value)) expectString("value", value);
    const [, role, rest] = /^(\w+)([^]*)/.exec(await viewOf("ax.setValue", this.#page, { ref: String(index) })) ?? [];
    if (["checkbox", "radio", "switch"].includes(role)) {
      await actOn(
        this.#page,
        index,
        "setChecked",
        choose("value", String(value), { true: true, false: false, 1: true, 0: false }),
      );
    } else {
      await actOn(this.#page, index, /^ +option /m.test(rest) ? "selectOption" : "fill", String(value));
    }
  }

  /** @param {number} index @param {string} text @param {{ prefix?: string, suffix?: string, selectionType?: string }} [options] */
  async selectText(index, text, { prefix = "", suffix = "", selectionType = "text" } = {}) {
    const selectStretch = {
      text: expectString("text", text),
      prefix,
      suffix,
      caret: choose("selectionType", selectionType, CARETS),
    };
    const locator = locateRef(this.#page, index);
    await locator._send("selectText", { control: { target: locator._target, action: { selectStretch } } });
  }

  /** @param {number} index @param {string} action */
  async performSecondaryAction(index, action) {
    const name = actionName(action);
    const [method, ...parameters] = choose("action", name, /** @type {Record<string, any[]>} */ (SECONDARY_ACTIONS));
    if (name === "expand" || name === "collapse") {
      const [line] = (await viewOf("ax.performSecondaryAction", this.#page, { ref: String(index) })).split("\n");
      if (/ expanded\b/.test(line.replace(/"(?:[^"\\]|\\.)*"/g, "")) === (name === "expand")) return;
    }
    await actOn(this.#page, index, method, ...parameters);
  }

  /** @param {unknown[]} parameters */
  async pressKey(...parameters) {
    const [index, key, { durationMs: delay }] = withIndex(parameters);
    const chord = chordNamed(key);
    await (index === null
      ? this.#page.keyboard.press(chord, { delay })
      : actOn(this.#page, index, "press", chord, { delay }));
  }

  /** @param {unknown[]} parameters */
  async typeText(...parameters) {
    const [index, text] = withIndex(parameters);
    await (index === null ? this.#page.keyboard.type(text) : actOn(this.#page, index, "pressSequentially", text));
  }

  /** @param {unknown[]} parameters */
  async paste(...parameters) {
    const [index, text, { format = "text" }] = withIndex(parameters);
    const entries = [{ mimeType: "text/plain", text: plainText(text, format) }];
    if (format === "html") entries.push({ mimeType: "text/html", text });
    const earlier = await clipboard.read();
    await clipboard.write([{ entries }]);
    try {
      await this.pressKey(index, "ControlOrMeta+v");
    } finally {
      await clipboard.write(earlier);
    }
  }
}

export class NodeInput extends Printable {
  #page;

  /** @param {Page} page */
  constructor(page) {
    super();
    this.#page = page;
  }

  get_visible_dom() {
    return viewOf("dom_cua.get_visible_dom", this.#page, { style: "dom", budget: 20_000 });
  }

  /** @param {{ node_id: string }} options */
  async click(options) {
    checkOptions("dom_cua.click", options, ["node_id", "timeoutMs"]);
    await actOn(this.#page, options.node_id, "click");
  }

  /** @param {{ node_id: string }} options */
  async double_click(options) {
    await actOn(this.#page, options?.node_id, "dblclick");
  }

  /** @param {Partial<Point> & { node_id?: string }} options */
  async scroll(options) {
    const { x, y } = await spotOf(this.#page, options?.node_id);
    await new Coordinates(this.#page).scroll({ x, y, scrollX: options?.x, scrollY: options?.y });
  }

  /** @param {{ keys: string[] }} options */
  keypress(options) {
    return new Coordinates(this.#page).keypress(options);
  }

  /** @param {{ text: string }} options */
  type(options) {
    return new Coordinates(this.#page).type(options);
  }

  /** @param {import("../connection.js").Timeout & { node_id: string }} options */
  downloadMedia(options) {
    return locateRef(this.#page, options?.node_id).downloadMedia(waitingIn(options));
  }
}
