// Writes a locator that finds one element by what a person sees of it, and checks that it finds no other.
// Recordings, the picker and the hints in errors all use it.

import { nameOf } from "../aria/names.js";
import { isPresentational, roleOf, wordSet } from "../aria/roles.js";
import {
  attributeOf,
  checkVisibilityOf,
  isVisible,
  memoized,
  normalizeSpace,
  parentOrHost,
  styleOf,
  tagOf,
  unclobbered,
  withCaches,
} from "../dom.js";
import { query } from "./query.js";
import { labelTextsOf, publicTextOf } from "./text.js";
import { holdsSecret } from "../aria/private.js";

/** @import { Step, TextPattern } from "../protocol.d.ts" */
/** @typedef {{ code: string, steps: Step[] }} Way A locator as it is written, and as it runs. */
/**
 * @typedef {object} Purpose
 * @property {boolean} [prefersScope] For a control whose namesakes are merely hidden for now.
 * @property {boolean} [prefersTestId]
 * @property {boolean} [isRecorded] It must find the element on later visits, when counters have changed.
 * @property {boolean} [isHint] It need not last, but must come quickly and run as it stands, with no inner locator.
 */

/** Set by a caller whose script has chosen another. */
export const testIds = { attribute: "data-testid" };

/** What may follow the name of a link in a menu, as in "Inbox (3)". */
export const COUNTER = "[ (\\d)]*";
const MENUS = "nav, [role=navigation], [role=tablist], [role=menubar], [class*=menu], [class*=tabs]";
const LONGEST_WORDING = 80;
const MOST_SCOPES = 20;
/** In levels. A caption from further away most likely belongs to something else. */
const NEAR_CAPTION = 3;
const MOST_CAPTIONS = 4;
const MOST_TEXTS_READ = 200;

/** Their names are all that they hold, which changes. They are known by one caption instead. */
const LISTED_ROLES = wordSet("row listitem article");
const AREA_ROLES = wordSet("alertdialog banner complementary contentinfo dialog form main menu navigation search");
const SECTION_TAGS = wordSet("section fieldset form details li tr");
const PASSING_TIME = /^\s*((just )?now|today|yesterday|.* ago)\s*$/i;
const HOLDS_VALUES = "input, textarea, select, script, style, [contenteditable]:not([contenteditable=false])";

/** @type {Way} */
const VISIBLE_ONLY = { code: "filter({ visible: true })", steps: [{ kind: "visible", visible: true }] };

/** Lookalikes share most of the locators that are tried for them. */
const queryOnce = memoized((/** @type {string} */ steps) => query(JSON.parse(steps)));
const foundBy = (/** @type {Way} */ way) => queryOnce(JSON.stringify(way.steps));

/**
 * @param {Element} element
 * @param {Purpose} [purpose]
 */
export function locate(element, purpose = {}) {
  return withCaches(() => {
    for (const way of waysTo(element, purpose)) {
      const found = foundBy(way);
      if (found.length === 1 && found[0] === element) return way.code;
    }
    const ways = [...namedWays(element), ...plainWays(element)];
    const best = ways.find((way) => foundBy(way).includes(element)) ?? bySelector("*");
    return `${best.code}.nth(${foundBy(best).indexOf(element)})`;
  });
}

/** What a person would call a field. @param {Element} element */
export function labelOf(element) {
  const attributes = ["placeholder", "name"].map((name) => attributeOf(element, name));
  const wordings = withCaches(() => [nameOf(element), labelTextsOf(element)[0], ...attributes]);
  const usable = wordings.filter((wording) => wording?.trim() && !holdsSecret(wording));
  // A placeholder may be only a sample, such as a date or a colour.
  const worded = usable.find((wording) => /(^|[\s_])\p{L}+($|[^\p{L}\d])/u.test(wording ?? ""));
  return (worded ?? usable[0])?.slice(0, LONGEST_WORDING) ?? "";
}

/**
 * The sturdiest first.
 * @param {Element} element
 * @param {Purpose} purpose
 * @returns {Generator<Way>}
 */
function* waysTo(element, { prefersScope, prefersTestId, isHint, isRecorded }) {
  const counted = isRecorded ? countedWays(element) : [];
  // Today's count would make the name unique, and wrong tomorrow.
  const named = counted.length > 0 ? [...counted, ...byTestId(element)] : namedWays(element);
  const plain = plainWays(element);
  const rowWays = isHint ? byWholeText : captionedWays;
  const scopes = (/** @type {Element} */ ancestor) => scopesFor(ancestor, rowWays(ancestor, element));
  if (prefersTestId) yield* byTestId(element);
  if (!prefersScope) yield* named;
  yield* rowWays(element);
  yield* scopedWays(element, named, scopes);
  yield* named;
  yield* named.map((way) => joined(way, VISIBLE_ONLY));
  yield* scopedWays(element, plain, scopes);
  if (!isHint) yield* scopedWays(element, named, besideCaptions);
  if (named.length === 0) yield* plain;
  if (!isHint) yield* scopedWays(element, plain, (box) => besideCaptions(box, element, NEAR_CAPTION));
  yield* byId(element);
  if (!isHint) yield* scopedWays(element, [...named, ...plain], byId);
  if (!isHint) yield* scopedWays(element, plain, besideCaptions);
}

/** One with digits or punctuation was probably made up by a framework, and will be another next time. @param {Element} element */
function byId(element) {
  const id = attributeOf(element, "id");
  return id && /^[a-z][a-z_-]{0,79}$/i.test(id) && !holdsSecret(id) ? [bySelector(`#${id}`)] : [];
}

/** By its wording. @param {Element} element */
function namedWays(element) {
  const role = usefulRoleOf(element);
  const isField = unclobbered(element).matches(HOLDS_VALUES);
  /** @type {(method: string, text: string | null | undefined, step: (pattern: TextPattern) => Step) => Way[]} */
  const by = (method, text, step) =>
    wordingsOf(text).map((pattern) => ({ code: `${method}(${textArguments(pattern)})`, steps: [step(pattern)] }));
  const byAttribute = (/** @type {string} */ method, /** @type {string} */ name) =>
    by(method, attributeOf(element, name), (pattern) => ({ kind: "attribute", name, pattern }));
  return [
    ...(role && !LISTED_ROLES.has(role) ? byRoleAndName(role, nameOf(element)) : []),
    ...by("getByLabel", labelTextsOf(element)[0], (pattern) => ({ kind: "label", pattern })),
    ...byAttribute("getByPlaceholder", "placeholder"),
    ...byAttribute("getByAltText", "alt"),
    ...byAttribute("getByTitle", "title"),
    ...(isField || hidesText(element) ? [] : byText(publicTextOf(element))),
    ...byTestId(element),
  ];
}

/** A link in a menu may have a counter, or gain one. @param {Element} element @returns {Way[]} */
function countedWays(element) {
  const [role, view] = [usefulRoleOf(element), unclobbered(element)];
  if ((role !== "link" && role !== "tab") || !view.closest(MENUS)) return [];
  const hasCounter = [...view.querySelectorAll("*")].some((part) => /^\(?\d+\)?$/.test(publicTextOf(part).trim()));
  const whole = normalizeSpace(nameOf(element));
  const [name] = wordingsOf(hasCounter ? whole.replace(/[ (\d)]+$/, "") : whole);
  // What is counted has a plural for its name. Other links keep a locator that is easier to read.
  if (!name?.exact || !(hasCounter ? /\D$/ : /(s|box|cart|basket)$/i).test(name.text)) return [];
  const regex = countedPattern(name.text);
  return [
    { code: `getByRole("${role}", { name: /${regex}/ })`, steps: [{ kind: "role", role, name: { regex, flags: "" } }] },
  ];
}

/** @param {string} name */
export function countedPattern(name) {
  return `^${name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}${COUNTER}$`;
}

/** As a closed menu does. Nobody sees that text, and it changes unnoticed. @param {Element} element */
function hidesText(element) {
  const parts = [...unclobbered(element).querySelectorAll(":not(script, style, svg *)")].slice(0, MOST_TEXTS_READ);
  return parts.some(
    (part) => !checkVisibilityOf(part) && styleOf(part).display !== "contents" && publicTextOf(part).trim(),
  );
}

/** By its kind. @param {Element} element */
function plainWays(element) {
  const role = usefulRoleOf(element);
  const tag = CSS.escape(tagOf(element));
  const marks = ["name", "type", "contenteditable"].flatMap((name) => {
    const value = attributeOf(element, name);
    return value !== null && /^[\w.[\] -]*$/.test(value) && !holdsSecret(value) ? [`${tag}[${name}="${value}"]`] : [];
  });
  const selectors = [...marks, tag].filter((selector) => selector.length <= LONGEST_WORDING);
  return [...(role ? [byRole(role)] : []), ...selectors.map(bySelector)];
}

/**
 * Each way, within each ancestor that holds none of its other matches.
 * @param {Element} element
 * @param {Way[]} ways
 * @param {(ancestor: Element, element: Element) => Way[]} scopesOf
 * @returns {Generator<Way>}
 */
function* scopedWays(element, ways, scopesOf) {
  for (const way of ways) {
    const matches = foundBy(way);
    if (!matches.includes(element)) continue;
    const shared = new Set(matches.filter((match) => match !== element).flatMap(ancestorsOf));
    for (const ancestor of ancestorsOf(element).slice(0, MOST_SCOPES)) {
      if (shared.has(ancestor) || tagOf(ancestor) === "body") break;
      for (const scope of scopesOf(ancestor, element)) yield joined(scope, way);
    }
  }
}

/**
 * @param {Element} ancestor
 * @param {Way[]} asRow
 */
function scopesFor(ancestor, asRow) {
  const role = usefulRoleOf(ancestor);
  const isLabelled = unclobbered(ancestor).matches("[aria-label], [aria-labelledby], fieldset, table");
  return [
    ...(role && isLabelled ? byRoleAndName(role, nameOf(ancestor)) : []),
    ...asRow,
    ...(role && (AREA_ROLES.has(role) || LISTED_ROLES.has(role)) ? [byRole(role)] : []),
    ...byTestId(ancestor),
  ];
}

/**
 * A row or a section, by a caption that it holds.
 * @param {Element} container
 * @param {Element} [ignored]
 * @returns {Way[]}
 */
function captionedWays(container, ignored) {
  const [role, tag] = [usefulRoleOf(container), tagOf(container)];
  const kind = role && LISTED_ROLES.has(role) ? byRole(role) : SECTION_TAGS.has(tag) && bySelector(tag);
  if (!kind) return [];
  return captionsIn(container, ignored)
    .flatMap((caption) => byText(publicTextOf(caption)))
    .map(({ code, steps }) => joined(kind, { code: `filter({ has: ${code} })`, steps: [{ kind: "has", steps }] }));
}

/** A row by all that it says. @param {Element} row */
function byWholeText(row) {
  const role = usefulRoleOf(row) ?? "";
  return wordingsOf(LISTED_ROLES.has(role) ? publicTextOf(row) : "").map(({ text }) =>
    joined(byRole(role), {
      code: `filter({ hasText: ${JSON.stringify(text)} })`,
      steps: [{ kind: "hasText", pattern: { text, exact: false } }],
    }),
  );
}

/**
 * A box with no role, by going up from a caption.
 * @param {Element} ancestor
 * @param {Element} element
 */
function besideCaptions(ancestor, element, mostLevels = Infinity) {
  return captionsIn(ancestor, element).flatMap((caption) => {
    const up = Array(ancestorsOf(caption).indexOf(ancestor) + 1).fill("..");
    if (up.length > mostLevels) return [];
    return byText(publicTextOf(caption)).map((way) => (up.length > 0 ? joined(way, bySelector(up.join("/"))) : way));
  });
}

/**
 * The elements that show a text of their own: headings first, and bare numbers last.
 * @param {Element} container
 * @param {Element} [ignored]
 */
export function captionsIn(container, ignored) {
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  /** @type {Set<Element>} */
  const captions = new Set();
  for (let read = 0; read < MOST_TEXTS_READ && walker.nextNode(); read++) {
    const { nodeValue, parentElement: parent } = walker.currentNode;
    if (!parent || !nodeValue?.trim() || (ignored && unclobbered(ignored).contains(parent))) continue;
    if (PASSING_TIME.test(nodeValue) || unclobbered(parent).closest("time, [datetime]")) continue;
    if (!unclobbered(parent).closest(HOLDS_VALUES) && isVisible(parent) && !hidesText(parent)) captions.add(parent);
  }
  const rank = (/** @type {Element} */ caption) => {
    if (unclobbered(caption).closest("h1, h2, h3, h4, h5, h6, [role=heading], legend, th")) return 0;
    return /\p{L}/u.test(publicTextOf(caption)) ? 1 : 2;
  };
  return [...captions].sort((a, b) => rank(a) - rank(b)).slice(0, MOST_CAPTIONS);
}

/** No locator enters a closed shadow root. @param {Element} element @returns {boolean} */
export function isWithinReach(element) {
  const root = unclobbered(element).getRootNode();
  if (unclobbered(element).localName.startsWith(":")) return false;
  return !(root instanceof ShadowRoot) || (unclobbered(root.host).shadowRoot === root && isWithinReach(root.host));
}

/** The nearest first. @param {Element} element */
export function ancestorsOf(element) {
  const ancestors = [];
  for (let parent = parentOrHost(element); parent; parent = parentOrHost(parent)) ancestors.push(parent);
  return ancestors;
}

/** @param {Element} element */
function usefulRoleOf(element) {
  const role = roleOf(element);
  return role === "generic" || isPresentational(role) ? null : role;
}

/**
 * The whole text, so that a replay cannot take "Delete all" for a missing "Delete"; or the start of a long one.
 * @param {string | null | undefined} raw
 */
function wordingsOf(raw) {
  const whole = normalizeSpace(raw ?? "");
  const exact = whole.length <= LONGEST_WORDING;
  const text = exact ? whole : whole.slice(0, LONGEST_WORDING).replace(/ \S*$|[\ud800-\udbff]$/, "");
  return text && text.isWellFormed() && !holdsSecret(raw ?? "") ? [{ text, exact }] : [];
}

/** @param {{ text: string, exact: boolean }} pattern */
function textArguments({ text, exact }) {
  return JSON.stringify(text) + (exact ? ", { exact: true }" : "");
}

/** @type {(text: string) => Way[]} */
const byText = (text) =>
  wordingsOf(text).map((pattern) => ({
    code: `getByText(${textArguments(pattern)})`,
    steps: [{ kind: "text", pattern }],
  }));

/** @type {(role: string, text: string) => Way[]} */
const byRoleAndName = (role, text) =>
  wordingsOf(text).map((name) => ({
    code: `getByRole("${role}", { name: ${JSON.stringify(name.text)}${name.exact ? ", exact: true" : ""} })`,
    steps: [{ kind: "role", role, name }],
  }));

/** @type {(element: Element) => Way[]} */
const byTestId = (element) =>
  wordingsOf(attributeOf(element, testIds.attribute)).map(({ text }) => ({
    code: `getByTestId(${JSON.stringify(text)})`,
    steps: [{ kind: "attribute", name: testIds.attribute, pattern: { text, exact: true } }],
  }));

/** @type {(role: string) => Way} */
const byRole = (role) => ({ code: `getByRole("${role}")`, steps: [{ kind: "role", role }] });

/** @type {(selector: string) => Way} */
const bySelector = (selector) => ({
  code: `locator(${JSON.stringify(selector)})`,
  steps: [{ kind: "selector", selector }],
});

/** @type {(outer: Way, inner: Way) => Way} */
const joined = (outer, inner) => ({ code: `${outer.code}.${inner.code}`, steps: [...outer.steps, ...inner.steps] });
