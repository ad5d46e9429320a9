// The client's picture of each tab, kept true by events, which go on from here to the script's listeners.

import { makeError } from "tabshell:bridge";
import { setStopped } from "../clock.js";
import { receive } from "../connection.js";
import { answerBinding } from "./bindings.js";
import { Context } from "./context.js";
import { Frame } from "./frame.js";
import { makeHandle } from "./handles.js";
import { ConsoleMessage, Dialog, Download, FileChooser, WebError, pageError } from "./event-objects.js";
import { requestOf } from "./network.js";
import { Page } from "./page.js";
import { routeRequest } from "./routes.js";

/** @import { ContextId } from "./context.js" */
/** @typedef {{ id: string, parent: string | null, name: string, url: string }} FrameView */

/** What a context calls these events of its pages. @type {Record<string, string>} */
const CONTEXT_EVENTS = { close: "pageclose", load: "pageload", pageerror: "weberror" };

/** @type {Map<string, Page>} */
const pages = new Map();
/** The open ones, by browser and number. @type {Map<string, Context>} */
const contexts = new Map();
/** The browsers in use, by their places. @type {any[]} */
export const browsers = [];

/** @param {ContextId} id */
const keyOf = ({ browser, number }) => `${browser}/${number}`;

/** @param {ContextId} id */
export function contextById(id) {
  const context = contexts.get(keyOf(id)) ?? new Context(id, pages, () => browsers[id.browser] ?? null);
  contexts.set(keyOf(id), context);
  return context;
}

/** The session's own first. @param {number} browser */
export function contextsIn(browser) {
  const made = [...contexts.values()].filter(({ _id: id }) => id.browser === browser && id.number > 0);
  return [contextById({ browser, number: 0 }), ...made];
}

/** @param {string} tab */
export function pageOf(tab) {
  return contextById({ browser: 0, number: 0 })._pageOf(tab);
}

/** @param {Page} page @param {FrameView} view */
function placeFrame(page, view) {
  const frame = page._frames.get(view.id) ?? new Frame(page, view.id, page._frames.get(view.parent ?? "") ?? null);
  page._frames.set(view.id, frame);
  frame._view = view;
  return frame;
}

/** @param {Page} page @param {string} event @param {unknown} value */
function emitOnBoth(page, event, value) {
  page._events.emit(event, value);
  page
    .context()
    ._events.emit(CONTEXT_EVENTS[event] ?? event, event === "pageerror" ? new WebError(page, value) : value);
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
    emitOnBoth(page, "close", page);
    page._events.end(makeError(ending));
  },
  crash(page) {
    page._events.emit("crash", page);
    const fields = { layer: "tab", code: "tab-crashed", hint: "Call tab.reload(), tab.goto() or tab.close()." };
    page._events.emit("_failed", makeError({ ...fields, message: `the page in tab ${page._tab} has crashed` }));
  },
  interrupted: (page, cause) => page._events.emit("_failed", makeError(cause)),
  frameattached: (page, view) => emitOnBoth(page, "frameattached", placeFrame(page, view)),
  framenavigated(page, view) {
    const frame = placeFrame(page, view);
    emitOnBoth(page, "framenavigated", frame);
    page._events.emit("_moved", { frame, ...view });
  },
  framedetached(page, id) {
    const frame = page._frames.get(id);
    if (!page._frames.delete(id)) return;
    emitOnBoth(page, "framedetached", frame);
    page._events.emit("_moved", { frame });
  },
  domcontentloaded: (page) => page._events.emit("domcontentloaded", page),
  load: (page) => emitOnBoth(page, "load", page),
  console: (page, message) => emitOnBoth(page, "console", new ConsoleMessage(page, message)),
  pageerror: (page, thrown) => emitOnBoth(page, "pageerror", pageError(thrown)),
  dialog: (page, dialog) => emitOnBoth(page, "dialog", new Dialog(page, dialog)),
  download: (page, download) => emitOnBoth(page, "download", new Download(page, download)),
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
  } else if (topic === "contextclosed") {
    contexts.get(keyOf(detail))?._closed();
    contexts.delete(keyOf(detail));
  } else if (topic === "tab") {
    const page = pages.get(tab) ?? new Page(tab, contextById(detail.context), pages.get(detail.opener));
    pages.set(tab, page);
    page._viewport = detail.viewport;
    for (const view of detail.frames) placeFrame(page, view);
  } else {
    const page = pages.get(tab);
    if (page) HANDLERS[topic]?.(page, detail);
  }
});
