import { makeError } from "tabshell:bridge";
import { fromBase64 } from "../bytes.js";
import { PagePart } from "./page-part.js";

/** @import { Bytes } from "../bytes.js" */
/** @import { Page } from "./page.js" */

const TOPICS = { framesent: null, framereceived: null, socketerror: null };

/** A page's socket, as the "websocket" event gives it. */
export class WebSocket extends PagePart {
  /** @param {Page} page @param {string} url */
  constructor(page, url) {
    super(page, url, TOPICS);
  }

  isClosed() {
    return this._isClosed;
  }

  /** @param {boolean} isSent @param {string | Bytes} content */
  _frame(isSent, content) {
    const payload = typeof content === "string" ? content : bytesOf(content);
    this._events.emit(isSent ? "framesent" : "framereceived", { payload });
  }

  /** @param {string} reason Empty in a browser in which an extension may block requests. */
  _fail(reason) {
    const message = reason || "the socket failed, and the browser gives no reason";
    this._events.emit("socketerror", message);
    const hint = "Check that the socket's server is running.";
    this._events.emit(
      "_failed",
      makeError({ layer: "page", code: "closed", message: `Socket error: ${message}`, hint }),
    );
  }
}

/** A frame is not on its way to a file, so it need not be exact where it holds a secret. @param {Bytes} bytes */
function bytesOf({ base64, redactedText }) {
  return redactedText === undefined ? fromBase64(base64) : Buffer.from(redactedText);
}
