// The client's picture of each tab, kept true by events, which go on from here to the script's listeners.

import { makeError } from "tabshell:bridge";
import { setStopped } from "../clock.js";
import { receive, senderTo } from "../connection.js";
import { answerBinding } from "./bindings.js";
import { Context } from "./context.js";
import { Frame } from "./frame.js";
import { makeHandle } from "./handles.js";
import { ConsoleMessage, Dialog, Download, FileChooser, pageError } from "./event-objects.js";
import { requestOf } from "./network.js";
import { Page } from "./page.js";
import { routeRequest } from "./routes.js";

/** @typedef {{ id: string, parent: string | null, name: string, url: string }} FrameView */

/** @type {Map<string, Page>} */
const pages = new Map();
/** By their browsers' places. @type {Context[]} */
const contexts = [];

/** @param {number} browser */
export function contextIn(browser) {
  return (contexts[browser] ??= new Context(pages, senderTo(browser)));
}

/** @param {string} tab */
export function pageOf(tab) {
  return contextIn(0)._pageOf(tab);
}

/** @param {Page} page @param {FrameView} view */
function placeFrame(page, view) {
  const frame = page._frames.get(view.id) ?? new Frame(page, view.id, page._frames.get(view.parent ?? "") ?? null);
  page._frames.set(view.id, frame);
  frame._view = view;
  page.context()._visited(view.url);
  return frame;
}

/** @param {Page} page @param {string} event @param {unknown} value */
function emitOnBoth(page, event, value) {
  page._events.emit(event, value);
  page.context()._events.emit(event, value);
}

/** @type {Record<string, (page: Page, detail: any) => void>} */
const HANDLERS = {
  opened(page) {
    page.context()._events.emit("page", page);
    page._opener?._events.emit("popup", page);
  },
  close(page, ending) {
    pages.delete(page._tab);
    page._ending = ending;
    page._events.emit("close", page);
    page._events.end(makeError(ending));
  },
  crash(page) {
    page._events.emit("crash", page);
    const fields = { layer: "tab", code: "tab-crashed", hint: "Call tab.reload(), tab.goto() or tab.close()." };
    page._events.emit("_failed", makeError({ ...fields, message: `the page in tab ${page._tab} has crashed` }));
  },
  interrupted: (page, cause) => page._events.emit("_failed", makeError(cause)),
  frameattached: (page, view) => page._events.emit("frameattached", placeFrame(page, view)),
  framenavigated(page, view) {
    const frame = placeFrame(page, view);
    page._events.emit("framenavigated", frame);
    page._events.emit("_moved", { frame, ...view });
  },
  framedetached(page, id) {
    const frame = page._frames.get(id);
    if (!page._frames.delete(id)) return;
    page._events.emit("framedetached", frame);
    page._events.emit("_moved", { frame });
  },
  domcontentloaded: (page) => page._events.emit("domcontentloaded", page),
  load: (page) => page._events.emit("load", page),
  console: (page, message) => emitOnBoth(page, "console", new ConsoleMessage(page, message)),
  pageerror: (page, thrown) => page._events.emit("pageerror", pageError(thrown)),
  dialog: (page, dialog) => emitOnBoth(page, "dialog", new Dialog(page, dialog)),
  download: (page, download) => page._events.emit("download", new Download(page, download)),
  filechooser(page, [input, isMultiple]) {
    page._events.emit("filechooser", new FileChooser(page, makeHandle(page, input), isMultiple));
  },
  request: (page, chain) => emitOnBoth(page, "request", requestOf(page, chain)),
  response: (page, chain) => emitOnBoth(page, "response", requestOf(page, chain)?._response()),
  requestfinished: (page, chain) => emitOnBoth(page, "requestfinished", requestOf(page, chain)),
  requestfailed: (page, chain) => emitOnBoth(page, "requestfailed", requestOf(page, chain)),
  route: (page, [chain, headers]) => void routeRequest(page, chain, headers),
  binding: (page, call) => void answerBinding(page, call),
};

receive((tab, topic, detail) => {
  if (topic === "held") {
    setStopped(detail);
  } else if (topic === "tab") {
    const page = pages.get(tab) ?? new Page(tab, contextIn(detail.browser), pages.get(detail.opener));
    pages.set(tab, page);
    page._browser = detail.browser;
    page._viewport = detail.viewport;
    for (const view of detail.frames) placeFrame(page, view);
  } else {
    const page = pages.get(tab);
    if (page) HANDLERS[topic]?.(page, detail);
  }
});
