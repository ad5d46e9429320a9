// Videos of a tab: `page.video()` for a context's `recordVideo`, and `page.screencast`.

import { fromBase64, toPath } from "../bytes.js";
import { ignore, send } from "../connection.js";
import { wrongCall } from "../errors.js";
import { Printable } from "../members.js";
import { checkOptions } from "../options.js";
import { Disposable } from "./disposable.js";

/** @import { Page } from "./page.js" */
/** @typedef {{ width: number, height: number }} Size */
/** @typedef {{ dir?: string, size?: Size, fps?: number, showActions?: Record<string, any> }} VideoOptions */
/** @typedef {{ data: Uint8Array, timestamp: number, viewportWidth: number, viewportHeight: number }} ScreencastFrame */

const USUAL_SIDE = 800;
const USUAL_VIEWPORT = { width: 1280, height: 720 };
const USUAL_FPS = 25;
const USUAL_QUALITY = 90;
const ACTION_MS = 500;
const CHAPTER_MS = 2000;
const POSITION = "position=top-left|top|top-right|bottom-left|bottom|bottom-right";

/** @param {VideoOptions | undefined} options */
export function checkVideoOptions(options) {
  checkOptions("recordVideo", options, ["dir", "size", "fps", "showActions"]);
  checkActionOptions(options?.showActions);
}

/** @param {Record<string, any> | undefined} options */
function checkActionOptions(options) {
  checkOptions("showActions", options, ["cursor=none|pointer", "duration", "fontSize", POSITION, "style"]);
  checkOptions("showActions: style", options?.style, ["point", "highlight", "title"]);
}

/** @param {string} name @param {unknown} video A `VideoRequest` of ops/src/session/videos. */
const ask = (name, video) => send(name, { video });

/**
 * Gives the video's id and its whole path.
 * @param {string} name
 * @param {Page} page
 * @param {{ path?: string | URL, size?: Size, fps?: number, frameQuality?: number }} options
 * @returns {Promise<[number, string]>}
 */
function startVideo(name, page, { path, size, fps = USUAL_FPS, frameQuality }) {
  page.context()._filmed.add(page);
  const { width, height } = page._viewport ?? USUAL_VIEWPORT;
  const even = (/** @type {number} */ side) =>
    Math.max(2, (side * Math.min(1, USUAL_SIDE / Math.max(width, height))) & ~1);
  size ??= { width: even(width), height: even(height) };
  return ask(name, { start: { tab: page._tab, path, size, fps, frameQuality } });
}

/** The video of a page's whole life. */
export class Video extends Printable {
  /** @param {Page} page @param {VideoOptions} options */
  constructor(page, { dir, size, fps, showActions }) {
    super();
    page.context()._filmed.add(page);
    this._started = (async () => {
      const folder = toPath(dir) ?? (await send("recordVideo", "makeFolder"));
      const path = `${folder}/${crypto.randomUUID().replaceAll("-", "")}.webm`;
      if (showActions) await page.screencast.showActions(showActions);
      return startVideo("recordVideo", page, { path, size, fps });
    })();
    // Whoever opens the page or asks for the video is told.
    this._started.catch(ignore);
  }

  async path() {
    return (await this._started)[1];
  }

  /** @param {string | URL} path */
  async saveAs(path) {
    const [id] = await this._started;
    await ask("video.saveAs", { saveAs: { id, path: toPath(path) } });
  }

  async delete() {
    await ask("video.delete", { delete: (await this._started)[0] });
  }

  /** Ends it with the page as it now is, and waits for the file. */
  async _stop() {
    const started = await this._started.catch(ignore);
    if (started) await ask("video.stop", { stop: started[0] });
  }
}

export class Screencast extends Printable {
  #page;
  /** @type {Promise<[number, string]> | undefined} */
  #started;
  /** @type {((frame: ScreencastFrame) => unknown) | undefined} */
  #onFrame;
  /** @type {Set<object>} */
  #layers = new Set();
  #areHidden = false;
  /** @type {object | null} */
  #actions = null;

  /** @param {Page} page */
  constructor(page) {
    super();
    this.#page = page;
  }

  /** @param {{ onFrame?: (frame: ScreencastFrame) => unknown, path?: string, size?: Size, quality?: number, fps?: number }} [options] */
  async start(options = {}) {
    const name = "screencast.start";
    checkOptions(name, options, ["onFrame", "path", "size", "quality", "fps"]);
    const { onFrame, path, size, quality = USUAL_QUALITY, fps } = options;
    if (this.#started) throw wrongCall("Screencast is already started", "Call screencast.stop() first.");
    if (!path && typeof onFrame !== "function") throw wrongCall(`${name} needs a path, or a function as onFrame`);
    if (!(quality >= 0 && quality <= 100)) throw wrongCall(`${name}: quality: expected a number from 0 to 100`);
    this.#onFrame = onFrame;
    const frameQuality = onFrame && Math.round(quality);
    const started = (this.#started = startVideo(name, this.#page, { path: toPath(path), size, fps, frameQuality }));
    await started.catch((error) => ((this.#started = undefined), Promise.reject(error)));
    return new Disposable(() => this.#started === started && this.stop());
  }

  async stop() {
    const started = this.#started;
    this.#started = undefined;
    if (started) await ask("screencast.stop", { stop: (await started)[0] });
  }

  /** @param {Record<string, any>} [options] */
  async showActions(options = {}) {
    checkActionOptions(options);
    this.#actions = { ...options, duration: Math.round(options.duration ?? ACTION_MS) };
    await this.#decorate("screencast.showActions");
    return new Disposable(() => this.hideActions());
  }

  async hideActions() {
    this.#actions = null;
    await this.#decorate("screencast.hideActions");
  }

  /** @param {string} title @param {{ description?: string, duration?: number }} [options] */
  async showChapter(title, options = {}) {
    checkOptions("showChapter", options, ["description", "duration"]);
    const layer = { kind: "chapter", title: String(title), description: String(options.description ?? "") };
    await this.#show("screencast.showChapter", layer, options.duration ?? CHAPTER_MS);
  }

  /** @param {string} html @param {{ duration?: number }} [options] */
  async showOverlay(html, options = {}) {
    checkOptions("showOverlay", options, ["duration"]);
    return this.#show("screencast.showOverlay", { kind: "html", html: String(html) }, options.duration);
  }

  async showOverlays() {
    this.#areHidden = false;
    await this.#decorate("screencast.showOverlays");
  }

  async hideOverlays() {
    this.#areHidden = true;
    await this.#decorate("screencast.hideOverlays");
  }

  /** @param {[base64: string, timestamp: number, viewport: [number, number]]} frame */
  _frameDrawn([base64, timestamp, [viewportWidth, viewportHeight]]) {
    this.#onFrame?.({ data: fromBase64(base64), timestamp, viewportWidth, viewportHeight });
  }

  /** With a duration, it returns once the layer has gone. @param {string} name @param {object} layer @param {number} [duration] */
  async #show(name, layer, duration) {
    const shown = new Disposable(() => (this.#layers.delete(layer), this.#decorate(name)));
    this.#layers.add(layer);
    await this.#decorate(name);
    if (duration === undefined) return shown;
    await this.#page.mainFrame().waitForTimeout(duration);
    await shown.dispose();
    return shown;
  }

  /** @param {string} name */
  #decorate(name) {
    const decoration = { layers: this.#areHidden ? [] : [...this.#layers], actions: this.#actions };
    return ask(name, { decorate: { tab: this.#page._tab, decoration } });
  }
}

/** Saves a page's videos. Call before it closes, so that each ends with the page as it was left. @param {Page} page */
export async function stopVideos(page) {
  await Promise.all([page._video?._stop(), page.screencast.stop()]);
}
