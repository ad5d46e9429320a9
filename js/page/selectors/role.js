// Finding elements by role, and the `role=` selector.

import { mayBeNamed } from "../aria/name-filter.js";
import { descriptionOf, nameIncludingHidden, nameOf } from "../aria/names.js";
import { canonicalRole, isKnownRole, roleCandidatesSelector, roleOf } from "../aria/roles.js";
import {
  ROLES_WITH_STATE,
  checkedOf,
  expandedOf,
  isDisabled,
  isHiddenFromAria,
  levelOf,
  pressedOf,
  selectedOf,
} from "../aria/states.js";
import { Failure, normalizeSpace, patternTest, quote } from "../dom.js";
import { QUOTED_STRING, unquote } from "./scanner.js";
import { selectDeep } from "./shadow.js";

/** @import { RoleFilter, TextPattern } from "../protocol.d.ts" */
/** @import { Scanner } from "./scanner.js" */
/** @import { Scope } from "./shadow.js" */

/** @typedef {{ kind: "role", role: string } & RoleFilter} RoleStep */

const ROLE_STATE_READERS = /** @type {const} */ ([
  ["checked", checkedOf],
  ["disabled", isDisabled],
  ["expanded", expandedOf],
  ["level", levelOf],
  ["pressed", pressedOf],
  ["selected", selectedOf],
]);

/** What each operator of `[name*="…"]` allows before and after the text, as regular expressions. */
const ATTRIBUTE_OPERATORS = new Map([
  ["=", ["^", "$"]],
  ["*=", ["", ""]],
  ["^=", ["^", ""]],
  ["$=", ["", "$"]],
  ["|=", ["^", "($|-)"]],
  ["~=", ["(^| )", "($| )"]],
]);

/**
 * @param {RoleStep} step
 * @returns {(scope: Scope) => Element[]}
 */
export function roleSearch(step) {
  const role = canonicalRole(step.role.toLowerCase());
  /** @type {((element: Element) => boolean)[]} The cheapest come first. */
  const tests = [(element) => roleOf(element) === role];
  for (const [state, read] of ROLE_STATE_READERS) {
    if (step[state] === undefined) continue;
    if (state !== "disabled" && !ROLES_WITH_STATE[state].has(role)) {
      const roles = [...ROLES_WITH_STATE[state]].join(", ");
      throw new Failure("bad-selector", `asks for "${state}", which only these roles have: ${roles}`);
    }
    tests.push((element) => read(element) === step[state]);
  }
  if (step.name && "text" in step.name) tests.push(mayBeNamed(step.name.text));
  if (!step.includeHidden) tests.push((element) => !isHiddenFromAria(element));
  if (step.name) tests.push(spokenTextTest(step.name, step.includeHidden ? nameIncludingHidden : nameOf));
  if (step.description) tests.push(spokenTextTest(step.description, descriptionOf));
  if (!isKnownRole(role)) return () => [];
  const css = roleCandidatesSelector(role);
  return (scope) => selectDeep(scope, css).filter((element) => tests.every((test) => test(element)));
}

/**
 * @param {TextPattern} pattern
 * @param {(element: Element) => string} read
 * @returns {(element: Element) => boolean}
 */
function spokenTextTest(pattern, read) {
  const test = patternTest(pattern);
  return (element) => test(normalizeSpace(read(element)));
}

/**
 * Parses the likes of `button[name="Save" i][pressed]`.
 * @param {Scanner} scanner
 * @returns {RoleStep}
 */
export function parseRoleSelector(scanner) {
  /** @type {RoleStep & Record<string, unknown>} */
  const step = { kind: "role", role: scanner.expect(/[\w-]+/y, "a role") };
  while (scanner.take(/\s*\[\s*/y)) {
    const start = scanner.position;
    const name = scanner.expect(/[\w-]+/y, "the name of an attribute");
    const operator = scanner.take(/\s*[*^$|~]?=\s*/y).trim();
    if (name === "name" || name === "description") {
      step[name] = parseRoleText(scanner, operator);
    } else if (name === "include-hidden" || ROLE_STATE_READERS.some(([state]) => state === name)) {
      if (operator.length > 1) scanner.fail(`${name} is compared with = only`, start);
      step[name === "include-hidden" ? "includeHidden" : name] = parseRoleState(scanner, name, operator);
    } else {
      const known = ["name", "description", ...ROLE_STATE_READERS.map(([state]) => state), "include-hidden"];
      scanner.fail(`role= has no attribute ${quote(name)}, only ${known.join(", ")}`, start);
    }
    scanner.expect(/\s*\]/y, "]");
  }
  if (!scanner.done) scanner.unexpected("[ or the end");
  return step;
}

/**
 * @param {Scanner} scanner
 * @param {string} operator
 * @returns {TextPattern}
 */
function parseRoleText(scanner, operator) {
  const [before, after] = ATTRIBUTE_OPERATORS.get(operator) ?? scanner.unexpected("= and a value");
  const regex = scanner.take(/\/(?:\\[^]|\[(?:\\[^]|[^\]\\])*\]|[^/\\[])*\//y);
  if (regex && operator !== "=") scanner.fail("a regular expression is compared with = only");
  if (regex) return scanner.regexPattern(regex.slice(1, -1), scanner.take(/[a-z]*/y));
  const quoted = scanner.take(QUOTED_STRING);
  const text = quoted ? unquote(quoted) : scanner.expect(/[^\s\]"']+/y, "a value");
  const ignoresCase = /i/i.test(scanner.take(/\s*[is]/iy));
  const literal = normalizeSpace(text).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return { regex: before + literal + after, flags: ignoresCase ? "i" : "" };
}

/**
 * @param {Scanner} scanner
 * @param {string} name
 * @param {string} operator
 */
function parseRoleState(scanner, name, operator) {
  if (name === "level") return Number(scanner.expect(/\d+|"\d+"|'\d+'/y, "a number for level").replace(/\D/g, ""));
  if (!operator) return true;
  if ((name === "checked" || name === "pressed") && scanner.take(/mixed|"mixed"|'mixed'/y)) return "mixed";
  return scanner.expect(/true|false/y, `true or false for ${name}`) === "true";
}
