// Turns a selector string, such as `nav >> text=Home`, into steps.

import { quote } from "../dom.js";
import { parseCss } from "./css-parser.js";
import { parseRoleSelector } from "./role.js";
import { QUOTED_STRING, Scanner, unquote } from "./scanner.js";

/** @import { Step } from "../protocol.d.ts" */
/** @import { Complex } from "./css-parser.js" */

/**
 * A step, or one of the kinds that only a string can spell.
 * @typedef {Step
 *   | { kind: "css", list: Complex[], pierce: boolean }
 *   | { kind: "xpath", path: string }
 *   | { kind: "registered", name: string, text: string }
 *   | { kind: "ownText", text: string }
 *   | { kind: "light" | "capture", steps: ParsedStep[] }} ParsedStep
 */

const LONGEST_SELECTOR = 1_000_000;
/** The browser evaluates it by recursion, with no limit of its own. */
const LONGEST_XPATH = 20_000;

const ATTRIBUTE_ENGINES = ["id", "data-testid", "data-test-id", "data-test"];
const SELECTOR_ENGINES = ["css", "xpath", "text", "role", "nth", "visible", ...ATTRIBUTE_ENGINES];

/**
 * @param {string} selector
 * @param {string[]} [engines] Those that the script has registered.
 * @returns {ParsedStep[]}
 */
export function parseSelector(selector, engines = []) {
  const steps = [];
  let captured = 0;
  for (const scanner of splitChain(selector)) {
    if (scanner.take(/\*(?=[\w:-]*\s*=)/y)) {
      if (captured) scanner.fail("only one part can be captured with *");
      captured = steps.length + 1;
    }
    steps.push(parseChainPart(scanner, engines));
  }
  if (!captured || captured === steps.length) return steps;
  return [...steps.slice(0, captured), { kind: "capture", steps: steps.slice(captured) }];
}

/**
 * Cuts at each `>>` that is outside quotes, and trims the parts.
 * @param {string} selector
 */
function splitChain(selector) {
  const scanner = new Scanner(selector, 0, selector.length);
  if (selector.length > LONGEST_SELECTOR) scanner.fail(`it is past the limit of ${LONGEST_SELECTOR} characters`);
  const parts = [];
  do {
    scanner.take(/\s+/y);
    const start = scanner.position;
    // In bare text a quote is only a character, as in `text=Don't`.
    const isBareText = scanner.take(/\*?text(?::light)?\s*=\s*(?![\s"'])/y);
    while (!scanner.done && !scanner.peek(/>>/y)) {
      if (isBareText || !scanner.take(QUOTED_STRING)) scanner.take(/[^>"'\\]+|\\?[^]/y);
    }
    parts.push(new Scanner(selector, start, start + selector.slice(start, scanner.position).trimEnd().length));
  } while (scanner.take(/>>/y));
  return parts;
}

/**
 * @param {Scanner} scanner
 * @param {string[]} engines
 * @returns {ParsedStep}
 */
function parseChainPart(scanner, engines) {
  const start = scanner.position;
  const named = scanner.take(/[\w:-]+\s*=\s*/y).replace(/\s*=\s*/, "");
  if (engines.includes(named)) return { kind: "registered", name: named, text: scanner.peek(/[^]*/y) };
  const engine = named.replace(/:light$/, "") || impliedEngine(scanner);
  if (!SELECTOR_ENGINES.includes(engine)) {
    const known = SELECTOR_ENGINES.map((name) => `${name}=`).join(" ");
    scanner.fail(`there is no engine ${quote(named)}, only ${known}; an attribute goes in [brackets]`, start);
  }
  const pierce = !named.endsWith(":light");
  if (engine === "css") return { kind: "css", list: parseCss(scanner), pierce };
  const step = parseEngineBody(scanner, engine);
  return pierce ? step : { kind: "light", steps: [step] };
}

/** @param {Scanner} scanner */
function impliedEngine(scanner) {
  if (scanner.peek(/(["'])[^]*\1$/y)) return "text";
  return scanner.peek(/\(*\.?\/\/|\.\./y) ? "xpath" : "css";
}

/**
 * @param {Scanner} scanner
 * @param {string} engine
 * @returns {ParsedStep}
 */
function parseEngineBody(scanner, engine) {
  const body = scanner.peek(/[^]*/y);
  switch (engine) {
    case "role":
      return parseRoleSelector(scanner);
    case "nth":
      return { kind: "nth", index: Number(scanner.expect(/-?\d+$/y, "a whole number after nth=")) };
    case "visible":
      return {
        kind: "visible",
        visible: scanner.expect(/(?:true|false)$/y, "true or false after visible=") === "true",
      };
    case "xpath":
      if (body.length > LONGEST_XPATH) scanner.fail(`the XPath is past the limit of ${LONGEST_XPATH} characters`);
      try {
        document.createExpression(body);
      } catch {
        scanner.fail(`${quote(body)} is not XPath 1.0`);
      }
      return { kind: "xpath", path: body };
    case "text": {
      const regex = /^\/([^]*)\/([dgimsuvy]*)$/.exec(body);
      if (regex) return { kind: "text", pattern: scanner.regexPattern(regex[1], regex[2]) };
      if (/^(["'])[^]*\1$/.test(body)) return { kind: "ownText", text: unquote(body) };
      return { kind: "text", pattern: { text: body, exact: false } };
    }
    default:
      return { kind: "attribute", name: engine, pattern: { text: body, exact: true } };
  }
}
