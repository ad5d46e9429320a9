// `node:readline`, as it is when the input is no terminal.

import { nodeError } from "../kernel/internals.js";
import { callable, SET_UP } from "./callable.js";
import { onAbort } from "./errors.js";
import { EventEmitter, listen, on } from "./events.js";
import { StringDecoder } from "./string-decoder.js";

/** @typedef {{ signal?: AbortSignal }} Options */

const LINES_AHEAD = 1024;

class Interface extends EventEmitter {
  /** @param {any[]} values Options, or an input and an output. */
  [SET_UP](...values) {
    super[SET_UP]();
    const {
      input,
      output,
      prompt = "> ",
      signal,
    } = values[0]?.input ? values[0] : { input: values[0], output: values[1] };
    Object.assign(this, { terminal: false, line: "" });
    /** @type {any} */
    this.input = input;
    /** @type {any} */
    this.output = output;
    this._prompt = prompt;
    /** Takes the next line, in place of the listeners. @type {((line: string) => void) | undefined} */
    this._answer = undefined;
    const decoder = new StringDecoder();
    let [rest, endedInReturn] = ["", false];
    const stop = listen(input, {
      data: (part) => {
        const text = decoder.write(part);
        const lines = text.slice(endedInReturn && text.startsWith("\n") ? 1 : 0).split(/\r\n|[\r\n]/);
        endedInReturn = text.endsWith("\r");
        lines[0] = rest + lines[0];
        rest = lines.pop() ?? "";
        for (const line of lines) this._deliver(line);
      },
      end: () => {
        if (rest) this.emit("line", rest);
        this.close();
      },
      error: (error) => this.emit("error", error),
    });
    this.once("close", stop);
    input.resume();
    this.once(
      "close",
      onAbort(signal, () => queueMicrotask(() => this.close())),
    );
  }

  /** @param {string} line */
  _deliver(line) {
    const answer = this._answer;
    this._answer = undefined;
    if (answer) answer(line);
    else this.emit("line", line);
  }

  /** @param {string} query @param {any[]} rest Options, which may be left out, and a callback. */
  question(query, ...rest) {
    if (this.closed) throw nodeError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
    this.resume();
    this.output?.write(query);
    this._answer = rest.at(-1);
    onAbort(rest[0]?.signal, () => (this._answer = undefined));
  }

  prompt() {
    this.resume();
    this.output?.write(this._prompt);
  }

  /** @param {string} prompt */
  setPrompt(prompt) {
    this._prompt = prompt;
  }

  getPrompt() {
    return this._prompt;
  }

  pause() {
    if (this.paused) return this;
    this.paused = true;
    this.input.pause();
    this.emit("pause");
    return this;
  }

  resume() {
    if (!this.paused) return this;
    this.paused = false;
    this.input.resume();
    this.emit("resume");
    return this;
  }

  close() {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.emit("close");
  }

  [Symbol.asyncIterator]() {
    const events = on(this, "line", { close: ["close"], highWaterMark: LINES_AHEAD });
    return (async function* () {
      for await (const [line] of events) yield line;
    })();
  }
}

class PromisingInterface extends Interface {
  /** @param {string} query @param {Options} [options] */
  question(query, options = {}) {
    return new Promise((resolve, reject) => {
      super.question(query, options, resolve);
      onAbort(options.signal, reject);
    });
  }
}

/** @param {typeof Interface} Kind */
const membersFor = (Kind) => ({
  createInterface: (/** @type {any[]} */ ...values) => new Kind(...values),
  Interface: callable(Kind),
});

/** There is no cursor to move. @param {unknown[]} values */
function skip(...values) {
  const callback = values.at(-1);
  if (typeof callback === "function") queueMicrotask(() => callback(null));
  return true;
}

export default {
  ...membersFor(Interface),
  clearLine: skip,
  clearScreenDown: skip,
  cursorTo: skip,
  moveCursor: skip,
  promises: membersFor(PromisingInterface),
};
