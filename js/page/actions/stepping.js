// Sets ARIA sliders and spin buttons.

import { roleOf } from "../aria/roles.js";
import { Failure, attributeOf, quote } from "../dom.js";
import { tasksRun } from "./clock.js";
import { pressing, soon, typing } from "./routine.js";
import { focusForKeys, holdsFocus } from "./text-entry.js";

/** @import { Routine } from "./routine.js" */

/** The keys that raise and lower. A control may know only the pair that lies along it. */
const [ACROSS_KEYS, UPRIGHT_KEYS, PAGE_KEYS] = [
  ["ArrowRight", "ArrowLeft"],
  ["ArrowUp", "ArrowDown"],
  ["PageUp", "PageDown"],
];
const STEP_RESPONSE_MS = 300;
/** Further than this many steps, larger ones are tried. */
const MANY_STEPS = 15;
const MOST_STEPS = 2000;

/** Whether its number is changed by keys, with no field to type it in. @param {Element} control */
export function isStepped(control) {
  return !(control instanceof HTMLInputElement) && ["slider", "spinbutton"].includes(roleOf(control) ?? "");
}

/**
 * @param {Element} control
 * @param {string} text
 */
export function numberFor(control, text) {
  const [number, least, most] = [Number(text), ariaNumberOf(control, "min"), ariaNumberOf(control, "max")];
  if (text.trim() !== "" && Number.isFinite(number) && !(number < least) && !(number > most)) return number;
  const range = `${Number.isNaN(least) ? "" : ` from ${least}`}${Number.isNaN(most) ? "" : ` up to ${most}`}`;
  throw new Failure("bad-value", `is a ${roleOf(control)}, which takes a number${range}`);
}

/**
 * @param {Element} control
 * @param {number} wanted
 * @returns {Routine}
 */
export async function* stepTo(control, wanted) {
  const gap = () => Number((wanted - ariaNumberOf(control, "now")).toFixed(9));
  const end = ["min", "max"].findIndex((bound) => ariaNumberOf(control, bound) === wanted);
  if (gap() !== 0 && end !== -1) yield* stepWith(control, ["Home", "End"][end]);
  // An empty one gets its first value from any step.
  if (Number.isNaN(gap())) yield* stepWith(control, "ArrowUp");
  const isAcross = roleOf(control) === "slider" && attributeOf(control, "aria-orientation") !== "vertical";
  for (const keys of isAcross ? [ACROSS_KEYS, UPRIGHT_KEYS] : [UPRIGHT_KEYS, ACROSS_KEYS]) {
    const stride = yield* approach(control, gap, keys, 1);
    if (!stride) continue;
    if (Math.abs(gap()) > MANY_STEPS * stride) yield* approach(control, gap, PAGE_KEYS, MOST_STEPS);
    yield* approach(control, gap, keys, MOST_STEPS);
    break;
  }
  if (gap() === 0) return;
  const reached = quote(attributeOf(control, "aria-valuenow") ?? "");
  const hint = "Pass a value on one of its steps, or click its track with a position.";
  throw new Failure("wrong-state", `is now at ${reached}: its keys bring it no nearer`, hint);
}

/**
 * Presses keys while they bring the value nearer, and gives the size of their step.
 * @param {Element} control
 * @param {() => number} gap
 * @param {string[]} keys
 * @param {number} mostSteps
 * @returns {Routine<number>}
 */
async function* approach(control, gap, [raise, lower], mostSteps) {
  let stride = 0;
  for (let steps = 0; steps < mostSteps && Math.abs(gap()) > stride / 2; steps++) {
    const before = gap();
    const change = yield* stepWith(control, before > 0 ? raise : lower);
    if (!change) break;
    if (change * before < 0) {
      if (steps > 0) break;
      // It runs from right to left, or from the top down.
      [raise, lower] = [lower, raise];
    }
    stride = Math.abs(change);
  }
  return stride;
}

/**
 * Gives the change.
 * @param {Element} control
 * @param {string} key
 * @returns {Routine<number>}
 */
async function* stepWith(control, key) {
  const before = ariaNumberOf(control, "now");
  focusForKeys(control);
  yield pressing(key);
  await soon(() => !Object.is(ariaNumberOf(control, "now"), before), STEP_RESPONSE_MS);
  return ariaNumberOf(control, "now") - before;
}

/** Some leave out the role, which screen readers on phones handle badly. @param {HTMLInputElement} field */
export function isSpinField(field) {
  return field.matches("[role=spinbutton], [aria-roledescription]:is([inputmode=numeric], [inputmode=decimal])");
}

/**
 * The field may add a unit and marks, in either notation.
 * @param {string} shown
 * @param {string} text
 */
function showsSameNumber(shown, text) {
  const readingsOf = (/** @type {string} */ spelled) => {
    const figure = spelled.replace(/[^\d.,]/g, "").replace(/[.,]$/, "");
    const plain = [
      figure.replace(/,(?=\d{2,3}\b.|\d{3}$)/g, ""),
      figure.replace(/\.(?=\d{3}\b)/g, "").replace(",", "."),
    ];
    return figure ? plain.map((it) => Number(it) * (/^\D*[-−(]/.test(spelled) ? -1 : 1)).filter(Number.isFinite) : [];
  };
  const wanted = Number.isFinite(Number(text)) ? [Number(text)] : readingsOf(text);
  if (wanted.length === 0) return shown.toLowerCase().includes(text.toLowerCase());
  return readingsOf(shown).some((number) => wanted.includes(number));
}

/**
 * A spin button with a field may take its text only on leaving, or only from keys, and may round or limit it.
 * @param {HTMLInputElement} field Has just been given the text.
 * @param {string} text
 * @returns {Routine}
 */
export async function* commitNumber(field, text) {
  const isNumber = Number.isFinite(Number(text));
  const isSet = () =>
    isNumber && field.hasAttribute("aria-valuenow")
      ? ariaNumberOf(field, "now") === Number(text) ||
        (Number.isNaN(ariaNumberOf(field, "now")) && field.value === text)
      : showsSameNumber(field.value, text);
  const commit = async () => {
    if (field.hasAttribute("aria-valuenow") && (await soon(isSet, 50))) return true;
    if (holdsFocus(field)) {
      field.blur();
      await tasksRun();
      field.focus();
    }
    return soon(isSet, STEP_RESPONSE_MS);
  };
  if (await commit()) return;
  focusForKeys(field);
  yield typing(text, true);
  if (await commit()) return;
  const hint = "Pass a value within its limits, and on one of its steps.";
  throw new Failure("wrong-state", `did not take the value, and holds ${quote(field.value)}`, hint);
}

/** @param {Element} control @param {string} which */
function ariaNumberOf(control, which) {
  return parseFloat(attributeOf(control, `aria-value${which}`) ?? "");
}
