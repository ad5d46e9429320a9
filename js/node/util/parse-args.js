// `util.parseArgs`. With no `args` of its own, it reads those of `tabshell run`.

import { library, nodeError, system } from "../../kernel/internals.js";

/**
 * @typedef {{ type: "string" | "boolean", short?: string, multiple?: boolean, default?: unknown }} Option
 * @typedef {object} Config
 * @property {string[]} [args]
 * @property {Record<string, Option>} [options]
 * @property {boolean} [strict]
 * @property {boolean} [allowPositionals]
 * @property {boolean} [allowNegative]
 * @property {boolean} [tokens]
 */

/** @param {Config} [config] */
export function parseArgs({
  args,
  options = {},
  strict = true,
  allowPositionals = !strict,
  allowNegative,
  tokens,
} = {}) {
  if (tokens) library("lacking").lacking("the option tokens of util.parseArgs", "Read `values` and `positionals`.")();
  const words = [...(args ?? system.args)];
  const known = new Map(Object.entries(options));
  /** @type {Record<string, any>} */
  const values = Object.create(null);
  const positionals = [];
  for (let word; (word = words.shift()) !== undefined;) {
    if (word === "--") positionals.push(...words.splice(0));
    else if (!isOption(word)) positionals.push(word);
    else {
      const [written, attached] = word.startsWith("--") ? word.slice(2).split(/=(.*)/s) : readShort(word, known, words);
      const isNegated = allowNegative && written.startsWith("no-") && !known.has(written);
      const name = isNegated ? written.slice(3) : written;
      const option = known.get(name);
      const value = attached ?? (option?.type === "string" ? words.shift() : undefined);
      if (strict) checkOption(word, option, value, attached !== undefined);
      values[name] = option?.multiple ? [...(values[name] ?? []), value ?? !isNegated] : (value ?? !isNegated);
    }
  }
  if (!allowPositionals && positionals.length > 0) {
    throw wrong("UNEXPECTED_POSITIONAL", `Unexpected argument '${positionals[0]}'`);
  }
  for (const [name, option] of known) if (option.default !== undefined) values[name] ??= option.default;
  return { values, positionals };
}

/** @param {string} word */
function isOption(word) {
  return word.startsWith("-") && word !== "-";
}

/**
 * The name and the value in `-ovalue`. The rest of a group such as `-abc` is put back.
 * @param {string} word
 * @param {Map<string, Option>} known
 * @param {string[]} words
 */
function readShort(word, known, words) {
  const [name = word[1], option] = [...known].find(([, { short }]) => short === word[1]) ?? [];
  if (word.length > 2 && option?.type === "string") return [name, word.slice(2)];
  if (word.length > 2) words.unshift(`-${word.slice(2)}`);
  return [name];
}

/**
 * @param {string} word
 * @param {Option | undefined} option
 * @param {string | undefined} value
 * @param {boolean} isAttached
 */
function checkOption(word, option, value, isAttached) {
  if (!option) throw wrong("UNKNOWN_OPTION", `Unknown option '${word}'`);
  if (option.type === "boolean" && isAttached) throw wrong("INVALID_OPTION_VALUE", `Option '${word}' takes no value`);
  if (option.type === "string" && (value === undefined || (!isAttached && isOption(value)))) {
    throw wrong("INVALID_OPTION_VALUE", `Option '${word}' needs a value`);
  }
}

/** @param {string} code @param {string} message */
function wrong(code, message) {
  return nodeError(TypeError, `ERR_PARSE_ARGS_${code}`, message);
}
