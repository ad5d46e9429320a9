// The client's picture of each tab, kept true by events, which go on from here to the script's listeners.

import { makeError } from "tabshell:bridge";
import { setStopped } from "../clock.js";
import { ignore, receive } from "../connection.js";
import { answerBinding } from "./bindings.js";
import { Context } from "./context.js";
import { Frame } from "./frame.js";
import { makeHandle } from "./handles.js";
import { ConsoleMessage, Dialog, Download, FileChooser, WebError, pageError } from "./event-objects.js";
import { requestOf } from "./network.js";
import { Page } from "./page.js";
import { routeRequest } from "./routes.js";
import { endSockets } from "./socket-routes.js";
import { Video } from "./video.js";
import { WebSocket } from "./web-socket.js";
import { Worker } from "./worker.js";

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

/** @param {Page} page @param {ConstructorParameters<typeof Worker>[1]} view */
function placeWorker(page, view) {
  const worker = page._workers.get(view.place.frame) ?? new Worker(page, view);
  page._workers.set(view.place.frame, worker);
  return worker;
}

/** @param {Map<string, Worker | WebSocket>} parts @param {string} id @param {Error} [reason] */
function closePart(parts, id, reason) {
  const part = parts.get(id);
  parts.delete(id);
  part?._close(reason);
}

/** @param {Page} page @param {string} event @param {unknown} value */
function emitOnBoth(page, event, value) {
  page._events.emit(event, value);
  page
    .context()
    ._events.emit(CONTEXT_EVENTS[event] ?? event, event === "pageerror" ? new WebError(page, value) : value);
}

/** @param {string} event @returns {(page: Page, chain: any[]) => void} */
function traffic(event) {
  return (page, chain) => {
    const request = requestOf(page, chain);
    request?._whenWhole(() => emitOnBoth(page, event, event === "response" ? request._response() : request));
  };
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
    page.frames().forEach(endSockets);
    for (const parts of [page._workers, page._sockets])
      for (const id of parts.keys()) closePart(parts, id, makeError(ending));
    emitOnBoth(page, "close", page);
    page._events.end(page._withCloseReason(makeError(ending)));
    if (page._ownsContext) page.context().close().catch(ignore);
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
    if (view.isNewDocument) endSockets(frame);
    emitOnBoth(page, "framenavigated", frame);
    page._events.emit("_moved", { frame, ...view });
  },
  framedetached(page, id) {
    const frame = page._frames.get(id);
    if (!frame) return;
    page._frames.delete(id);
    endSockets(frame);
    emitOnBoth(page, "framedetached", frame);
    page._events.emit("_moved", { frame });
  },
  domcontentloaded: (page) => page._events.emit("domcontentloaded", page),
  load: (page) => emitOnBoth(page, "load", page),
  console(page, detail) {
    const message = new ConsoleMessage(page, detail);
    message.worker()?._events.emit("console", message);
    emitOnBoth(page, "console", message);
  },
  worker: (page, view) => page._events.emit("worker", placeWorker(page, view)),
  workerclosed: (page, id) => closePart(page._workers, id),
  websocket(page, [id, url]) {
    page._sockets.set(id, new WebSocket(page, url));
    page._events.emit("websocket", page._sockets.get(id));
  },
  socketframe: (page, [id, isSent, content]) => page._sockets.get(id)?._frame(isSent, content),
  socketerror: (page, [id, message]) => page._sockets.get(id)?._fail(message),
  socketclosed: (page, id) => closePart(page._sockets, id),
  pageerror: (page, thrown) => emitOnBoth(page, "pageerror", pageError(thrown)),
  dialog: (page, dialog) => emitOnBoth(page, "dialog", (page._dialog = new Dialog(page, dialog))),
  dialogclosed(page, dialog) {
    emitOnBoth(page, "dialogclosed", page._dialog?._detail.id === dialog.id ? page._dialog : new Dialog(page, dialog));
  },
  download: (page, download) => emitOnBoth(page, "download", new Download(page, download)),
  filechooser(page, [input, isMultiple]) {
    page._events.emit("filechooser", new FileChooser(page, makeHandle(page, input), isMultiple));
  },
  request: traffic("request"),
  response: traffic("response"),
  requestfinished: traffic("requestfinished"),
  requestfailed: traffic("requestfailed"),
  videoframe: (page, frame) => page.screencast._frameDrawn(frame),
  exchange: requestOf,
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
    for (const view of detail.workers) placeWorker(page, view);
    const { recordVideo } = page.context()._options;
    if (recordVideo) page._video ??= new Video(page, recordVideo);
  } else {
    const page = pages.get(tab);
    if (page) HANDLERS[topic]?.(page, detail);
  }
});
