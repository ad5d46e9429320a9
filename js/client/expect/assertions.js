// Runs one matcher on one subject.

import { WAITING, checkOptions } from "../options.js";
import { urlMatches } from "../patterns.js";
import { demand, misusedExpect, unmetExpectation, withMatcherResult } from "./errors.js";
import { LOCATOR_QUESTIONS, MATCHER_OPTIONS, PAGE_QUESTIONS } from "./page-matchers.js";
import { DEFAULT_TIMEOUT_MS, pollUntilMet, timeoutIn } from "./polling.js";
import { assertScreenshot } from "./screenshots.js";
import { show } from "./show.js";
import { VALUE_MATCHERS } from "./value-matchers.js";

/** @import { PollOptions } from "./polling.js" */

/**
 * @typedef {object} Assertion
 * @property {any} subject
 * @property {string} name
 * @property {any[]} parameters
 * @property {boolean} negated
 * @property {number} [timeout] From `expect.configure`.
 */

const ASK_PAGE = Symbol.for("tabshell.expect");

/** What to use in place of matchers that other libraries have. */
const SUBSTITUTES = new Map([
  ["toMatchSnapshot", "toEqual, toHaveScreenshot or toMatchAriaSnapshot"],
  ["toBeInTheDocument", "toBeAttached"],
  ["toExist", "toBeAttached"],
  ["toBeDisplayed", "toBeVisible"],
  ["toHaveTextContent", "toHaveText or toContainText"],
  ["toHaveFocus", "toBeFocused"],
  ["toHaveStyle", "toHaveCSS"],
  ["toHaveUrl", "toHaveURL"],
  ["toInclude", "toContain"],
  ["to", "toBe, toEqual or another matcher, called directly on expect(value)"],
]);

/**
 * @param {Assertion} assertion
 * @returns {void | Promise<void>}
 */
export function assertOnce(assertion) {
  const { subject, name } = assertion;
  const kind = subject?.[ASK_PAGE] ? subject[Symbol.toStringTag] : undefined;
  if (name === "toPass") return assertPasses(assertion);
  if (kind && name === "toHaveScreenshot")
    return assertScreenshot(assertion, callOf(kind === "Page" ? "page" : String(subject), assertion));
  if (kind === "Locator" && name === "toHaveJSProperty") return assertProperty(assertion);
  if (kind === "Page" && name === "toHaveURL") {
    if (isUrlTest(assertion.parameters[0])) return assertUrl(assertion);
    assertion.parameters[0] = assertion.subject._own.resolve(assertion.parameters[0]);
  }
  const questions = kind === "Locator" ? LOCATOR_QUESTIONS : kind === "Page" ? PAGE_QUESTIONS : {};
  if (Object.hasOwn(questions, name)) return askPage(assertion, questions);
  if (!Object.hasOwn(VALUE_MATCHERS, name)) throw wrongSubject(assertion, kind);
  const complaint = complaintOf(assertion);
  if (!complaint) return;
  const error = unmetExpectation(`${callOf("received", assertion)}: ${complaint}`);
  throw withMatcherResult(error, { actual: subject, expected: assertion.parameters[0] });
}

/**
 * `resolves` and `rejects`.
 * @param {Assertion} assertion
 * @param {"resolves" | "rejects"} ending
 */
export async function assertSettled(assertion, ending) {
  const promise = typeof assertion.subject === "function" ? assertion.subject() : assertion.subject;
  demand(typeof promise?.then === "function", `${ending} needs a promise`, promise);
  const [outcome] = await Promise.allSettled([promise]);
  const rejected = outcome.status === "rejected";
  const value = rejected ? outcome.reason : outcome.value;
  if (rejected !== (ending === "rejects")) {
    throw unmetExpectation(
      `expect(received).${ending}: the promise ${rejected ? "rejected with" : "resolved to"} ${show(value)}`,
    );
  }
  const rethrow = () => {
    throw value;
  };
  await assertOnce({ ...assertion, subject: rejected && assertion.name.startsWith("toThrow") ? rethrow : value });
}

/**
 * `expect.poll`: the subject is a function that gives the value.
 * @param {Assertion} assertion
 * @param {PollOptions} options
 */
export async function assertPolled(assertion, options) {
  if (!Object.hasOwn(VALUE_MATCHERS, assertion.name)) {
    throw misusedExpect(
      `expect.poll() does not support ${assertion.name}`,
      "It retries by itself: call it on expect(...).",
    );
  }
  const attempt = async () => {
    const subject = await assertion.subject();
    try {
      return complaintOf({ ...assertion, subject });
    } catch (error) {
      // Such as a list that is still `undefined`.
      return messageOf(error);
    }
  };
  const timeout = timeoutIn(options) ?? assertion.timeout ?? DEFAULT_TIMEOUT_MS;
  await pollUntilMet(attempt, { ...options, call: callOf("received", assertion), timeout });
}

/** @param {string} name */
export function requireKnownMatcher(name) {
  const known = [
    ...Object.keys({ ...VALUE_MATCHERS, ...LOCATOR_QUESTIONS, ...PAGE_QUESTIONS }),
    "toHaveJSProperty",
    "toHaveScreenshot",
    "toPass",
  ];
  if (known.includes(name)) return;
  const substitute = SUBSTITUTES.get(name) ?? known.find((each) => each.toLowerCase() === name.toLowerCase());
  throw misusedExpect(`expect: there is no matcher ${name}. Use ${substitute ?? `one of ${known.join(", ")}`}`);
}

/**
 * @param {Assertion} assertion
 * @returns {string | undefined}
 */
function complaintOf({ subject, name, parameters, negated }) {
  const matcher = /** @type {import("./value-matchers.js").ValueMatcher} */ (VALUE_MATCHERS[name]);
  const { pass, expected, received = () => show(subject) } = matcher(subject, ...parameters);
  const meansPromise = name === "toBeInstanceOf" || parameters[0] instanceof Promise || parameters[0]?.asymmetricMatch;
  const isUnawaited = subject instanceof Promise && !meansPromise;
  const advice = isUnawaited ? " (is an await missing?)" : "";
  if (pass !== negated) return isUnawaited ? `expected a value, received a promise${advice}` : undefined;
  return `expected ${negated ? "not " : ""}${expected()}, received ${received()}${advice}`;
}

/**
 * @param {Assertion} assertion
 * @param {typeof LOCATOR_QUESTIONS} questions
 */
async function askPage({ subject, name, parameters, negated, timeout: usual }, questions) {
  const { options, ...question } = questions[name]?.(...parameters) ?? {};
  demand(options === undefined || typeof options === "object", `${name} takes an object of options`, options);
  checkOptions(name, options, [...(MATCHER_OPTIONS[name] ?? []), ...WAITING]);
  const [matcher, timeout] = [{ name, negated, ...question }, timeoutIn(options) ?? usual];
  try {
    await subject[ASK_PAGE](matcher, { timeout, signal: options?.signal });
  } catch (/** @type {any} */ error) {
    if (error.code !== "expectation" && error.code !== "missing") throw error;
    // The page may have moved on, and the failure stands without this.
    const found = await subject[ASK_PAGE]({ ...matcher, onlyReports: true }).catch(() => ({}));
    const expected = parameters[question.property && parameters[1] !== options ? 1 : 0];
    throw withMatcherResult(error, { ...(expected !== options && { expected }), ...found, timeout });
  }
}

/** @param {Assertion} assertion */
async function assertPasses(assertion) {
  const { subject, parameters, negated } = assertion;
  demand(typeof subject === "function", "toPass needs a function", subject);
  const attempt = async () => {
    try {
      await subject();
      return negated ? "the function did not throw" : undefined;
    } catch (error) {
      return negated ? undefined : messageOf(error);
    }
  };
  const [options] = parameters;
  checkOptions("toPass", options, ["intervals", ...WAITING]);
  await pollUntilMet(attempt, {
    signal: options?.signal,
    call: callOf("function", assertion),
    timeout: timeoutIn(options) ?? 0,
    intervals: options?.intervals,
  });
}

/**
 * Properties that a page's scripts set exist only in the page's own world, where the engine cannot read them.
 * @param {Assertion} assertion
 */
async function assertProperty(assertion) {
  const { subject: locator, negated } = assertion;
  const [path, expected, options] = assertion.parameters;
  demand(typeof path === "string", "toHaveJSProperty takes the property's name first", path);
  checkOptions("toHaveJSProperty", options, WAITING);
  const [timeout, signal] = [timeoutIn(options) ?? assertion.timeout ?? DEFAULT_TIMEOUT_MS, options?.signal];
  /** @type {(element: any, keys: string[]) => unknown} */
  const read = (element, keys) => keys.reduce((value, key) => value?.[key], element);
  const attempt = async () => {
    if ((await locator.count()) === 0) return "the locator matches no element";
    const subject = await locator.evaluate(read, path.split("."), { signal });
    return complaintOf({ subject, name: "toEqual", parameters: [expected], negated });
  };
  await pollUntilMet(attempt, { call: callOf(String(locator), assertion), timeout, signal, looksOnce: true });
}

/** @param {any} expected */
function isUrlTest(expected) {
  return typeof expected === "function" || (typeof expected?.test === "function" && !(expected instanceof RegExp));
}

/** @param {Assertion} assertion */
async function assertUrl(assertion) {
  const [test, options] = assertion.parameters;
  checkOptions("toHaveURL", options, ["ignoreCase", ...WAITING]);
  const attempt = async () => {
    const url = assertion.subject.url();
    const compared = options?.ignoreCase ? url.toLowerCase() : url;
    const passes = typeof test === "function" ? urlMatches(compared, test) : test.test(compared);
    if (Boolean(passes) !== assertion.negated) return undefined;
    return `expected a URL that ${assertion.negated ? "fails" : "passes"} the test, received ${show(url)}`;
  };
  const timeout = timeoutIn(options) ?? assertion.timeout ?? DEFAULT_TIMEOUT_MS;
  await pollUntilMet(attempt, { call: callOf("page", assertion), timeout, signal: options?.signal });
}

/**
 * @param {Assertion} assertion
 * @param {string | undefined} kind
 */
function wrongSubject({ subject, name }, kind) {
  const needsPage = name === "toHaveTitle" || name === "toHaveURL";
  const given = kind ? `a ${kind}` : show(subject);
  const message = `${name} can be only used with ${needsPage ? "Page" : "Locator"} object, but got ${given}`;
  return misusedExpect(
    message,
    `Pass ${needsPage ? "`tab.playwright`" : "the locator itself, not a handle or a value read from it"}.`,
  );
}

/**
 * @param {string} subject
 * @param {Assertion} assertion
 */
function callOf(subject, { name, negated }) {
  return `expect(${subject}).${negated ? "not." : ""}${name}`;
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : show(error);
}
