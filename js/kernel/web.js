// The web platform's globals. Every script that one of them could load later is loaded now, into the snapshot.

import { core } from "ext:core/mod.js";
import { op_kernel_report_uncaught } from "ext:core/ops";
import { defineGlobal } from "./intrinsics.js";
import { system } from "./node/system.js";

/** @param {string} name */
const load = (name) => core.loadExtScript(`ext:deno_web/${name}.js`);

const GLOBALS_BY_SCRIPT = {
  "00_url": ["URL", "URLSearchParams"],
  "01_dom_exception": ["DOMException"],
  "02_event": ["CustomEvent", "Event", "EventTarget", "MessageEvent"],
  "03_abort_signal": ["AbortController", "AbortSignal"],
  "05_base64": ["atob", "btoa"],
  "06_streams": [
    "ByteLengthQueuingStrategy",
    "CountQueuingStrategy",
    "ReadableStream",
    "TransformStream",
    "WritableStream",
  ],
  "08_text_encoding": ["TextDecoder", "TextDecoderStream", "TextEncoder", "TextEncoderStream"],
  "09_file": ["Blob", "File"],
  "13_message_port": ["MessageChannel", "MessagePort", "structuredClone"],
  "14_compression": ["CompressionStream", "DecompressionStream"],
  "15_performance": ["performance"],
};

for (const [script, names] of Object.entries(GLOBALS_BY_SCRIPT)) {
  for (const name of names) defineGlobal(name, load(script)[name]);
}

const formatting = load("01_console");
formatting.setNoColorFns(
  () => true,
  () => true,
);

export const { Console, stripVTControlCharacters } = formatting;
/** @type {(value: unknown, options: object) => string} */
export const inspectWith = formatting.inspect;
export const { setTimeOrigin } = load("15_performance");

/** The formatter gives each line of a nested string a line of its own, which for a page's text is mostly noise. */
const STRING_CONTINUATION = /(?<=\\n)["'`] \+\n +["'`]/g;

/** A file's script prints its strings in the quotes that Node.js uses. @param {unknown} value @returns {string} */
export function inspect(value) {
  const quotes = system.main ? ["'", '"', "`"] : ['"', "'", "`"];
  const options = { __proto__: null, depth: 6, strAbbreviateSize: 1e6, quotes };
  return formatting.inspect(value, options).replace(STRING_CONTINUATION, "");
}

// An event listener's exception is sent to the window as an event, and would end all execution if nobody took it.
const events = load("02_event");
const window = new events.EventTarget();
window.addEventListener("error", (/** @type {{ error: unknown, preventDefault(): void }} */ event) => {
  event.preventDefault();
  op_kernel_report_uncaught(event.error);
});
events.saveGlobalThisReference(window);
core.setReportExceptionCallback((error) => op_kernel_report_uncaught(error));
