// Chooses in a combobox or listbox: opens it, searches or scrolls for each option, clicks it, and checks the result.

import { nameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { isDisabled } from "../aria/states.js";
import { Failure, kindOfItem, normalizeSpace, quote, unclobbered } from "../dom.js";
import { nextFrameOrGiveUp, tasksRun } from "./clock.js";
import { layoutChainOf } from "./geometry.js";
import { OptionList, headingOf, isMarkedChosen, textOfPart } from "./option-list.js";
import { RESPONSE_MS, clickPart, inserting, pressing, routineTimeLeft, soon, typing, waitingFor } from "./routine.js";
import { answersTo, disabledOptionProblem, missingOptionProblem } from "./select-option.js";
import { drawnDescendantsOf } from "./surface.js";
import { focusForKeys } from "./text-entry.js";

/** @import { OptionChoice } from "../protocol.d.ts" */
/** @import { ListOption } from "./option-list.js" */
/** @import { Routine } from "./routine.js" */

/** A list that is searched may open only once there is text, and one that closes by itself does so at once. */
const LIST_RESPONSE_MS = 250;
/** The time that is kept for closing the list, when an option does not come. */
const TIDYING_MS = 800;
const MOST_PAGES_SCROLLED = 1000;
/** How often a list that keeps changing is opened, or scrolled through. */
const MOST_TRIES = 5;
const MOST_REMOVALS = 200;
const CONFIRMING_NAME = /^(ok|okay|done|apply|select|choose)$/i;

/**
 * Gives the values of the options.
 * @param {Element} control
 * @param {OptionChoice[]} choices
 * @returns {Routine<string[]>}
 */
export async function* chooseFromList(control, choices) {
  const list = new OptionList(control);
  const shownBefore = list.shownTexts();
  yield* openList(list);
  const takesSeveral = choices.length !== 1 || list.takesSeveral();
  const chosen = yield* chooseEach(list, choices, takesSeveral);
  const labels = chosen.map(({ label }) => label);
  if (takesSeveral) yield* removeOthers(list, labels);
  if (yield* removeOtherTags(list, labels)) yield* chooseEach(list, choices, true);
  yield* closeList(list, true);

  const isShown = () => labels.every((label) => list.shows(label)) && otherTagsIn(list, labels).length === 0;
  const isSettled = labels.length > 0 && !list.isAlwaysOpen && (await soon(isShown, LIST_RESPONSE_MS));
  // A page may replace the control once it has its answer.
  if (!isSettled && unclobbered(control).isConnected) {
    const isReworded = () => !takesSeveral && showsOtherWords(list, shownBefore);
    yield* confirmInList(list, choices, () => (labels.length > 0 && isShown()) || isReworded());
  }
  return chosen.map(({ value }) => value);
}

/**
 * Whether new words have taken the place of the old, and name no option.
 * @param {OptionList} list
 * @param {string[]} before
 */
function showsOtherWords(list, before) {
  const now = list.shownTexts();
  const isReplaced = before.length === 0 ? now.length > 0 : before.some((text) => !now.includes(text));
  return isReplaced && !now.some((text) => list.hasOffered(text));
}

/**
 * @param {OptionList} list
 * @param {OptionChoice[]} choices
 * @param {boolean} takesSeveral
 * @returns {Routine<ListOption[]>}
 */
async function* chooseEach(list, choices, takesSeveral) {
  const chosen = [];
  for (const choice of choices) {
    // Some lists no longer offer what has been chosen.
    const text = searchTextOf(choice);
    if (takesSeveral && text && list.showsAsChosen(text))
      chosen.push({ element: list.control, label: text, value: text });
    else chosen.push(yield* chooseOne(list, choice, takesSeveral));
  }
  return chosen;
}

/**
 * @param {OptionList} list
 * @param {OptionChoice} choice
 * @param {boolean} takesSeveral
 * @returns {Routine<ListOption>}
 */
async function* chooseOne(list, choice, takesSeveral) {
  const shownBefore = list.shownTexts();
  const wasShown = (/** @type {ListOption} */ { label }) => shownBefore.includes(label);
  // An option that is still moving is tried until time runs out, but each opening of the list restarts that time.
  for (let openings = 0; openings < MOST_TRIES;) {
    if (!list.popup()) openings++;
    yield* openList(list);
    const option = yield* findOption(list, choice);
    // A second click may undo the choice.
    const isChosen =
      takesSeveral || list.isAlwaysOpen ? list.hasChosen(option) : wasShown(option) && isMarkedChosen(option.element);
    if (isChosen) return option;
    if (!(yield* clickOption(option, !takesSeveral))) continue;
    const isAnswered = await soon(() => !list.popup() || list.hasChosen(option));
    // The text that was searched for would later pass for the choice.
    if (isAnswered || list.searchField()?.value !== option.label || isMarkedChosen(option.element)) return option;
    yield* closeList(list, false);
    throw new Failure("wrong-state", "has that option, but did not answer the click on it");
  }
  throw new Failure("wrong-state", "has that option, but its list keeps closing before the click");
}

/** @param {ListOption} option @param {boolean} mayBeLast */
function clickOption({ element }, mayBeLast) {
  const text = textOfPart(element);
  return clickPart(element, { mayBeLast, isRight: () => textOfPart(element) === text });
}

/** @param {OptionList} list @returns {Routine} */
async function* openList(list) {
  if (list.popup()) return;
  list.noteClosed();
  while (!(yield* clickPart(list.control))) {
    if (!unclobbered(list.control).isConnected) throw new Failure("detached", "was removed before its list opened");
  }
  if (await soon(() => list.popup(), list.searchField() ? LIST_RESPONSE_MS : RESPONSE_MS)) return;
  if (list.searchField()) return;
  focusForKeys(list.control);
  yield pressing("Alt+ArrowDown");
  if (await soon(() => list.popup())) return;
  const hint = "Take a snapshot to see what the click did, and click the option there.";
  throw new Failure("wrong-state", "was clicked, but no list of options opened", hint);
}

/**
 * @param {OptionList} list
 * @param {boolean} confirms Whether a dialog's button is pressed, for the choice to count.
 * @returns {Routine}
 */
async function* closeList(list, confirms) {
  const isClosed = () => list.isAlwaysOpen || !list.popup();
  if (await soon(isClosed, LIST_RESPONSE_MS)) return;
  const own = layoutChainOf(list.control);
  const dialog = layoutChainOf(/** @type {Element} */ (list.popup())).find(
    (outer) => /dialog$/.test(roleOf(outer) ?? "") && !own.includes(outer),
  );
  const isConfirming = (/** @type {Element} */ part) =>
    roleOf(part) === "button" && CONFIRMING_NAME.test(normalizeSpace(nameOf(part)));
  const button = confirms && dialog && drawnDescendantsOf(dialog).find(isConfirming);
  if (button) while (!isClosed() && !(yield* clickPart(button, { mayBeLast: true })));
  else yield pressing("Escape", confirms);
  await soon(isClosed);
}

/**
 * Waits for the option for as long as the call may take, since a server may have to send it.
 * @param {OptionList} list
 * @param {OptionChoice} choice
 * @returns {Routine<ListOption>}
 */
async function* findOption(list, choice) {
  /** @type {Map<string, ListOption>} */
  const seen = new Map();
  const look = () => {
    const options = list.options();
    for (const option of options) seen.set(option.label, option);
    return optionAmong(options, choice);
  };
  const text = searchTextOf(choice);
  let [option, scrolledHeight, scans] = [look(), 0, 0];
  const field = option || !text ? undefined : list.searchField();
  const textBefore = field?.value ?? "";
  if (field && text) yield* searchFor(field, text);
  for (;;) {
    option ??= look();
    const scroller = option || choice.index !== undefined ? undefined : list.scroller();
    if (scroller && scroller.scrollHeight !== scrolledHeight && scans++ < MOST_TRIES) {
      option = yield* scrollThrough(list, scroller, look);
      scrolledHeight = scroller.scrollHeight;
    }
    if (option && !isDisabled(option.element)) return option;
    const problem = option ? disabledOptionProblem(option) : missingOptionProblem([choice], [...seen.values()]);
    if (routineTimeLeft() < TIDYING_MS) {
      if (field?.isConnected) yield* searchFor(field, textBefore);
      if (list.popup() && !list.isAlwaysOpen) yield pressing("Escape");
      throw new Failure(problem.code, problem.message);
    }
    option = undefined;
    yield* waitingFor(problem);
  }
}

/** @param {ListOption[]} options @param {OptionChoice} choice */
function optionAmong(options, choice) {
  const whole = options.find((option, index) => answersTo(option, index, choice));
  if (whole) return whole;
  const headed = options.map((option) => ({ ...option, label: headingOf(option.element) }));
  const alike = headed.filter((option, index) => answersTo(option, index, choice));
  return alike.length === 1 ? alike[0] : undefined;
}

/** @param {OptionChoice} choice */
function searchTextOf({ valueOrLabel, label, value }) {
  return normalizeSpace(valueOrLabel ?? label ?? value ?? "");
}

/**
 * @param {HTMLInputElement} field
 * @param {string} text
 * @returns {Routine}
 */
async function* searchFor(field, text) {
  focusForKeys(field);
  if (!text) return void (yield pressing("Delete"));
  // One request is enough, but some lists listen only for keys.
  const characters = [...text];
  if (characters.length > 1) yield inserting(characters.slice(0, -1).join(""));
  yield typing(characters.slice(-1).join(""));
  await tasksRun();
}

/**
 * @param {OptionList} list
 * @param {Element} scroller
 * @param {() => ListOption | undefined} look
 * @returns {Routine<ListOption | undefined>}
 */
async function* scrollThrough(list, scroller, look) {
  for (let [page, top] = [0, 0]; page < MOST_PAGES_SCROLLED && top < scroller.scrollHeight; page++) {
    scroller.scrollTo({ top, behavior: "instant" });
    await nextFrameOrGiveUp();
    await tasksRun();
    const option = look();
    if (option) return option;
    // Only its end can bring more options to a list that draws all that it has.
    const leap = list.fills(scroller) ? scroller.scrollHeight - scroller.clientHeight : 0;
    top = Math.max(top + (scroller.clientHeight || 1), leap);
    yield { advanced: null };
  }
}

/**
 * As in a `<select multiple>`, the choices replace what was chosen.
 * @param {OptionList} list
 * @param {string[]} labels
 * @returns {Routine}
 */
async function* removeOthers(list, labels) {
  const tried = new Set(labels);
  for (let clicks = 0; clicks < MOST_REMOVALS; clicks++) {
    if (labels.length === 0) yield* openList(list);
    const shown = comboTextOf(list);
    const isCandidate = (/** @type {ListOption} */ { element, label }) =>
      isMarkedChosen(element) || shown.includes(label);
    const isOther = (/** @type {ListOption} */ option) =>
      !tried.has(option.label) &&
      isCandidate(option) &&
      !tried.has(headingOf(option.element)) &&
      list.hasChosen(option);
    const other = list.options().find(isOther);
    if (!other) return;
    if (!(yield* clickOption(other, false))) continue;
    tried.add(other.label);
    await soon(() => !list.hasChosen(other));
  }
}

/**
 * Removes from the end those that the list does not offer. Says whether it had to.
 * @param {OptionList} list
 * @param {string[]} labels
 * @returns {Routine<boolean>}
 */
async function* removeOtherTags(list, labels) {
  const others = otherTagsIn(list, labels).map(({ text }) => text);
  const field = others.length > 0 ? list.searchField() : undefined;
  if (!field) return false;
  for (let presses = 0; presses < MOST_REMOVALS && others.some((text) => list.shows(text)); presses++) {
    const before = comboTextOf(list);
    focusForKeys(field);
    yield pressing("Backspace");
    // The first press may only highlight a tag.
    if (
      !(await soon(() => comboTextOf(list) !== before, LIST_RESPONSE_MS)) &&
      presses > 2 * (others.length + labels.length)
    )
      break;
  }
  return true;
}

/**
 * What the control shows in the same manner as the choices, and is none of them.
 * @param {OptionList} list
 * @param {string[]} labels
 */
function otherTagsIn(list, labels) {
  const parts = list.shownParts();
  const kindOf = (/** @type {Element} */ element) => `${kindOfItem(element)} ${layoutChainOf(element).length}`;
  const kinds = parts
    .filter(({ element, text }) => labels.includes(text) && element.className)
    .map(({ element }) => kindOf(element));
  return parts.filter(
    ({ element, text }) => !labels.includes(text) && /\p{L}/u.test(text) && kinds.includes(kindOf(element)),
  );
}

/**
 * For a control that shows its choice in other words, or not at all: the list must mark it.
 * @param {OptionList} list
 * @param {OptionChoice[]} choices
 * @param {() => boolean} isShown
 * @returns {Routine}
 */
async function* confirmInList(list, choices, isShown) {
  if (!list.isAlwaysOpen && (await soon(isShown))) return;
  yield* openList(list);
  const isMarked = () => {
    const options = list.options();
    const wanted = choices.map((choice) => optionAmong(options, choice)?.element);
    // A virtual list may have scrolled away from earlier choices.
    const isDrawn = choices.length === 0 || wanted.at(-1) !== undefined;
    return isDrawn && options.every(({ element }) => isMarkedChosen(element) === wanted.includes(element));
  };
  const isRight = await soon(isMarked);
  yield* closeList(list, false);
  if (isRight) return;
  const shown = list.isAlwaysOpen ? "its list marks other options" : `it shows ${quote(comboTextOf(list))}`;
  throw new Failure("wrong-state", `does not have the choice that was clicked: ${shown}`);
}

/** @param {OptionList} list */
function comboTextOf(list) {
  return list.shownTexts().join(" ");
}
