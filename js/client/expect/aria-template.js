// Reads the template of `toMatchAriaSnapshot`: the part of YAML in which ARIA snapshots are written.

import { misusedExpect } from "./errors.js";

/** @import { AriaTemplate, ExpectedText } from "../../page/expect/matcher.d.ts" */
/** @typedef {{ number: number, indent: number, text: string }} Line */

const DEEPEST_TEMPLATE = 50;

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`;
const REGEX = String.raw`/(?:[^/\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+/`;
const NAME = String.raw`"(?:[^"\\]|\\.)*"|${REGEX}`;
// No two neighbours in these can match the same space, so a long run of spaces is read once.
const KEY = String.raw`${QUOTED}|[\w-]+\s*(?:${NAME})[^:#]*|[^\s:#][^:#]*`;
const ENTRY = new RegExp(String.raw`^-\s+(${KEY})(?:(?<=["'])\s+)?(?::(?:\s+(.*))?|(?<=\s)#.*)?$`, "s");
const HEADER = new RegExp(String.raw`^([a-z][\w-]*)\s*(?:(${NAME})\s*)?((?:\[[^\]]*\]\s*)*)$`, "i");
const QUOTED_SCALAR = new RegExp(String.raw`^(${QUOTED})\s*(?:#.*)?$`);
const STATE_VALUES = new Map([
  ["checked", /^(true|false|mixed)$/],
  ["pressed", /^(true|false|mixed)$/],
  ["disabled", /^(true|false)$/],
  ["expanded", /^(true|false)$/],
  ["selected", /^(true|false)$/],
  ["required", /^(true|false)$/],
  ["invalid", /^(true|false|grammar|spelling)$/],
  ["level", /^[1-9]\d*$/],
]);

/**
 * @param {string} source
 * @returns {AriaTemplate}
 */
export function parseAriaTemplate(source) {
  const lines = source
    .split("\n")
    .map((text, index) => ({ number: index + 1, indent: text.length - text.trimStart().length, text: text.trim() }))
    .filter(({ text }) => text && !text.startsWith("#"));
  if (lines.length === 0)
    throw misusedExpect("toMatchAriaSnapshot: the template is empty", "Start from `ariaSnapshot()`.");
  const fragment = { role: "fragment", states: {}, children: [] };
  addEntries(fragment, lines, 1);
  return fragment;
}

/**
 * @param {AriaTemplate} parent
 * @param {Line[]} lines
 * @param {number} depth
 */
function addEntries(parent, lines, depth) {
  /** @type {{ line: Line, nested: Line[] }[]} */
  const entries = [];
  for (const line of lines) {
    const last = entries.at(-1);
    if (last && line.indent > last.line.indent) last.nested.push(line);
    else entries.push({ line, nested: [] });
  }
  for (const { line, nested } of entries) {
    try {
      if (depth > DEEPEST_TEMPLATE) throw new SyntaxError(`it nests past the limit of ${DEEPEST_TEMPLATE} levels`);
      addEntry(parent, line.text, nested, depth);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      const message = `ARIA template, line ${line.number}, ${JSON.stringify(line.text)}: ${error.message}`;
      throw misusedExpect(message, 'An entry reads `- role "name" [state]: text`, as `ariaSnapshot()` writes it.');
    }
  }
}

/**
 * @param {AriaTemplate} parent
 * @param {string} text
 * @param {Line[]} nested
 * @param {number} depth
 */
function addEntry(parent, text, nested, depth) {
  if (/^-\s+[|>][+-]?$/.test(text)) return void parent.children.push(parseHeader(scalarOf("|", nested)));
  const [, rawKey, rest = ""] = ENTRY.exec(text) ?? [];
  if (!rawKey) throw new SyntaxError('expected "- role"');
  const key = unquoted(rawKey.trimEnd());
  const inline = rest.startsWith("#") ? "" : rest;
  const hasEntries = !inline && nested[0]?.text.startsWith("- ");
  const value = hasEntries ? "" : scalarOf(inline, nested);

  if (key === "/children") {
    if (value !== "contain" && value !== "equal" && value !== "deep-equal")
      throw new SyntaxError("expected contain, equal or deep-equal");
    parent.childMatching = value;
  } else if (key === "/url") parent.url = addressOf(value);
  else if (key === "/placeholder") parent.placeholder = patternOf(value);
  else if (key === "text") parent.children.push(textEntry(value));
  else {
    const entry = parseHeader(key);
    if (hasEntries) addEntries(entry, nested, depth + 1);
    else if (value) entry.children.push(textEntry(value));
    parent.children.push(entry);
  }
}

/**
 * @param {string} inline
 * @param {Line[]} continuation
 */
function scalarOf(inline, continuation) {
  const rest = continuation.map((line) => line.text);
  if (/^[|>][+-]?$/.test(inline)) return rest.join(" ");
  const whole = [inline, ...rest].join(" ").trim();
  const [, quoted] = QUOTED_SCALAR.exec(whole) ?? [];
  return quoted ? unquoted(quoted) : whole.replace(/\s#.*$/s, "").trimEnd();
}

/**
 * @param {string} text
 * @returns {string}
 */
function unquoted(text) {
  if (text.startsWith("'")) return text.slice(1, -1).replaceAll("''", "'");
  if (!text.startsWith('"')) return text;
  const forJson = (/** @type {string} */ escape, /** @type {string} */ letter) =>
    letter === "x" ? "\\u00" : `"\\/bfnrtu`.includes(letter) ? escape : letter;
  return JSON.parse(text.replace(/\\(.)/g, forJson).replaceAll("\t", "\\t"));
}

/**
 * A snapshot writes a text that stands between slashes as it is, so a pattern also matches its own spelling.
 * @param {string} text
 * @returns {ExpectedText}
 */
function patternOf(text) {
  return /^\/.+\/$/.test(text) ? { regex: new RegExp(text.slice(1, -1)).source, flags: "", orText: text } : { text };
}

/**
 * A path such as `/c++/` stands between slashes without being a pattern.
 * @param {string} text
 * @returns {ExpectedText}
 */
function addressOf(text) {
  try {
    return patternOf(text);
  } catch {
    return { text };
  }
}

/**
 * @param {string} text
 * @returns {AriaTemplate}
 */
function textEntry(text) {
  return { role: "text", name: patternOf(text), states: {}, children: [] };
}

/**
 * @param {string} header
 * @returns {AriaTemplate}
 */
function parseHeader(header) {
  const [, role, name, brackets = ""] = HEADER.exec(header) ?? [];
  if (!role) throw new SyntaxError("expected a role, then a name in double quotes or slashes, then states in brackets");
  const states = [...brackets.matchAll(/\[([^\]=]*)(?:=([^\]]*))?\]/g)].map(([, left = "", right = "true"]) => {
    const [state, value] = [left.trim(), right.trim()];
    const allowed = STATE_VALUES.get(state);
    if (!allowed) throw new SyntaxError(`the states are ${[...STATE_VALUES.keys()].join(", ")}`);
    if (!allowed.test(value)) throw new SyntaxError(`${state} cannot be ${value}`);
    return [state, /^(true|false|\d+)$/.test(value) ? JSON.parse(value) : value];
  });
  const pattern = name?.startsWith('"') ? { text: unquoted(name) } : name ? patternOf(name) : undefined;
  return { role, name: pattern, states: Object.fromEntries(states), children: [] };
}
