// `tab.cua`: Codex's calls by viewport coordinates, as the mouse and the keyboard carry them out.

import { waitingIn } from "../connection.js";
import { wrongCall } from "../errors.js";
import { Printable } from "../members.js";
import { screenshot } from "../playwright/capture.js";

/** @import { Timeout } from "../connection.js" */
/** @import { Page } from "../playwright/page.js" */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ keys?: string[], keypress?: string[] }} Holding */

const BUTTONS = ["left", "middle", "right", "back", "forward"];

/** @param {Point} point @returns {Point} */
function pointOf(point) {
  if (Number.isFinite(point?.x) && Number.isFinite(point.y)) return { x: point.x, y: point.y };
  throw wrongCall("expected a point { x, y } of the viewport, in CSS pixels");
}

/** Models name keys in capitals, as in `["CTRL", "A"]`, and mean no Shift by it. @param {string[]} keys */
export function chordOf(keys) {
  if (!Array.isArray(keys) || keys.length === 0) throw wrongCall('expected { keys }, such as ["Control", "a"]');
  const isShifted = keys.some((key) => /^shift/i.test(key));
  return keys.map((key) => (keys.length > 1 && /^[a-z]$/i.test(key) ? inCase(key, isShifted) : key)).join("+");
}

/** @param {string} letter @param {boolean} isUpper */
function inCase(letter, isUpper) {
  return isUpper ? letter.toUpperCase() : letter.toLowerCase();
}

/**
 * The innermost element at a point of a frame's viewport, through shadow roots and frames.
 * @param {import("../playwright/frame.js").Frame} frame @param {Point} point @returns {Promise<any>}
 */
async function elementAt(frame, { x, y }) {
  const found = await frame.evaluateHandle(`{
    let found = document.elementFromPoint(${x}, ${y});
    for (let inner; (inner = found?.shadowRoot?.elementFromPoint(${x}, ${y})) && inner !== found; ) found = inner;
    found;
  }`);
  const inner = await found.asElement()?.contentFrame();
  if (!inner) return found;
  try {
    const within = await found.evaluate(
      `(owner, { x, y }) => {
        const box = owner.getBoundingClientRect(), style = getComputedStyle(owner);
        return {
          x: ((x - box.x) * owner.offsetWidth) / box.width - owner.clientLeft - parseFloat(style.paddingLeft),
          y: ((y - box.y) * owner.offsetHeight) / box.height - owner.clientTop - parseFloat(style.paddingTop),
        };
      }`,
      { x, y },
    );
    return await elementAt(inner, pointOf(within));
  } finally {
    await found.dispose();
  }
}

export class Coordinates extends Printable {
  #page;

  /** @param {Page} page */
  constructor(page) {
    super();
    this.#page = page;
  }

  /** @param {string} method @param {Holding} holding @param {unknown[]} actions */
  async #gesture(method, { keys, keypress }, ...actions) {
    const gesture = { keys: keys ?? keypress ?? [], actions };
    await this.#page.mainFrame()._send(`cua.${method}`, { gesture }, undefined, undefined, "none");
  }

  /** @param {Point & Holding & { button?: number | string }} options */
  async click(options) {
    const at = pointOf(options);
    const stray = ["mouseButton", "clickCount", "modifiers"].find((name) => name in options);
    if (stray) throw wrongCall(`cua.click has no option "${stray}"`, "Use button, keypress or double_click().");
    const button = typeof options.button === "string" ? options.button : BUTTONS[(options.button ?? 1) - 1];
    if (!button) throw wrongCall("button is 1 (left), 2 (middle), 3 (right), 4 (back) or 5 (forward)");
    await this.#gesture("click", options, { click: { at, clicks: { button } } });
  }

  /** @param {Point & Holding} options */
  async double_click(options) {
    await this.#gesture("double_click", options, { click: { at: pointOf(options), clicks: { clickCount: 2 } } });
  }

  /** @param {Point & Holding} options */
  async move(options) {
    await this.#gesture("move", options, { move: { to: pointOf(options) } });
  }

  /** @param {Holding & { path: Point[] }} options */
  async drag(options) {
    if (!Array.isArray(options?.path) || options.path.length < 2)
      throw wrongCall("a drag needs a path of two points or more");
    const [start, ...rest] = options.path.map(pointOf);
    // Pages take the first move to begin a drag, and only a later one to carry it.
    const moves = rest.map((to) => ({ move: { to, steps: rest.length === 1 ? 5 : 1 } }));
    await this.#gesture("drag", options, { move: { to: start } }, { down: {} }, ...moves, { up: {} });
  }

  /** @param {Point & Holding & { scrollX?: number, scrollY?: number }} options */
  async scroll(options) {
    const to = pointOf(options);
    const { scrollX, scrollY } = options;
    if ((scrollX ?? scrollY) === undefined) throw wrongCall("scroll needs scrollX or scrollY, in pixels");
    await this.#gesture("scroll", options, { move: { to } }, { wheel: { x: scrollX ?? 0, y: scrollY ?? 0 } });
  }

  /** @param {{ keys: string[] }} options */
  async keypress(options) {
    await this.#page.keyboard.press(chordOf(options?.keys));
  }

  /** @param {{ text: string }} options */
  async type(options) {
    await this.#page.keyboard.type(options?.text);
  }

  get_visible_screenshot() {
    return screenshot("cua.get_visible_screenshot", this.#page.mainFrame(), { scale: "css" }, "jpeg");
  }

  /** @param {Point & Timeout} options */
  async downloadMedia(options) {
    const { x, y } = pointOf(options);
    const found = await elementAt(this.#page.mainFrame(), { x, y });
    try {
      if (!found.asElement()) throw wrongCall(`(${x}, ${y}) is outside the viewport`);
      return await found._scope().downloadMedia(waitingIn(options));
    } finally {
      await found.dispose();
    }
  }
}
