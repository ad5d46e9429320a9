// A cursor over part of a selector, whose errors say where in the whole they are.

import { Failure, quote } from "../dom.js";

/** A string in either kind of quotes. */
export const QUOTED_STRING = /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'/y;

/**
 * Outside CSS, a backslash in quotes only makes the next character plain.
 * @param {string} quoted
 */
export function unquote(quoted) {
  return quoted.slice(1, -1).replace(/\\([^])/g, "$1");
}

export class Scanner {
  /**
   * @param {string} source
   * @param {number} position
   * @param {number} end
   */
  constructor(source, position, end) {
    this.source = source.slice(0, end);
    this.position = position;
  }

  get done() {
    return this.position >= this.source.length;
  }

  /**
   * Moves past what a sticky pattern matches here, and gives it; or gives "".
   * @param {RegExp} pattern
   */
  take(pattern) {
    const text = this.peek(pattern);
    this.position += text.length;
    return text;
  }

  /** @param {RegExp} pattern */
  peek(pattern) {
    pattern.lastIndex = this.position;
    return pattern.exec(this.source)?.[0] ?? "";
  }

  /**
   * @param {RegExp} pattern
   * @param {string} description
   */
  expect(pattern, description) {
    return this.take(pattern) || this.unexpected(description);
  }

  /**
   * @param {string} expected
   * @returns {never}
   */
  unexpected(expected) {
    return this.fail(
      `expected ${expected}, found ${this.done ? "the end" : quote(this.source.slice(this.position), 20)}`,
    );
  }

  /**
   * @param {string} reason
   * @returns {never}
   */
  fail(reason, position = this.position) {
    throw new Failure("bad-selector", `is not a valid selector: ${reason} (at character ${position + 1})`);
  }

  /**
   * A pattern from a regular expression that the selector spells out.
   * @param {string} regex
   * @param {string} flags
   */
  regexPattern(regex, flags) {
    try {
      new RegExp(regex, flags);
    } catch (error) {
      this.fail(/** @type {Error} */ (error).message);
    }
    return { regex, flags };
  }
}
