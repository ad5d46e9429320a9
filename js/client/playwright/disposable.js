import { Printable, disposeBy } from "../members.js";

/** Takes back what a call has set up, by `dispose()` or at the end of an `await using` block. */
export class Disposable extends Printable {
  /** @type {(() => unknown) | undefined} */
  #undo;

  /** @param {() => unknown} undo */
  constructor(undo) {
    super();
    this.#undo = undo;
  }

  async dispose() {
    const undo = this.#undo;
    this.#undo = undefined;
    try {
      await undo?.();
    } catch (/** @type {any} */ error) {
      // What a tab had has gone with it.
      if (error.layer !== "tab") throw error;
    }
  }
}

disposeBy(Disposable, "dispose");
