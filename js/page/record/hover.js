// Notices the controls that show only while the pointer is over something, whether a style or a script shows them.

import { rememberIfPassword } from "../aria/secrets.js";
import { isDrawnVisibly, unclobbered } from "../dom.js";
import { selectDeep } from "../selectors/shadow.js";
import { CONTROLS } from "./controls.js";
import { ancestorsOf } from "../selectors/generate.js";
import { isListening, listen } from "./report.js";

const WATCHED = `${CONTROLS}, a, li, i, img, svg, [onclick], [tabindex]`;
/** How long after the pointer arrives a script or a transition may still be answering it. */
const ANSWER_TIME = 600;
/** How many ancestors of the hovered element count as its surroundings. */
const NEARBY_LEVELS = 3;
const DEEPEST_MENU = 4;

/** @type {WeakMap<Element, Element | null>} Each one that shows, and what the pointer was over if that showed it. */
const shownBy = new WeakMap();
/** @type {{ over: Element, time: number } | null} */
let arrival = null;
let pointerPlace = "";
let isSurveyDue = false;

export function watchReveals() {
  listen("pointerover", (event, over) => {
    // The event also comes when the page changes under a pointer that is at rest.
    if (`${event.screenX},${event.screenY}` === pointerPlace) return surveySoon();
    arrival = { over, time: performance.now() };
    survey(!isSurveyDue);
  });
  listen("pointermove", (event) => (pointerPlace = `${event.screenX},${event.screenY}`));
  for (const type of /** @type {const} */ (["pointerup", "keydown", "input"])) {
    listen(type, () => ((arrival = null), surveySoon()));
  }
  for (const type of /** @type {const} */ (["DOMContentLoaded", "transitionend", "animationend", "focusin"])) {
    listen(type, surveySoon);
  }
  new MutationObserver(surveySoon).observe(document, { subtree: true, childList: true, attributes: true });
  surveySoon();
}

/** What the pointer must go over, in order, for the element to show. @param {Element} element */
export function revealersOf(element) {
  /** @type {Element[]} */
  const revealers = [];
  for (let shown = element; revealers.length < DEEPEST_MENU; shown = revealers[0]) {
    const watched = [shown, ...ancestorsOf(shown)].find((candidate) => shownBy.has(candidate));
    const revealer = watched && shownBy.get(watched);
    if (!revealer || revealers.includes(revealer) || !isDrawnVisibly(revealer)) break;
    revealers.unshift(revealer);
  }
  return revealers;
}

function surveySoon() {
  if (isSurveyDue || !isListening()) return;
  isSurveyDue = true;
  requestAnimationFrame(() => {
    isSurveyDue = false;
    survey(false);
  });
}

/** @param {boolean} hasOnlyPointerMoved Whether nothing else can have shown anything since the last survey. */
function survey(hasOnlyPointerMoved) {
  const over = arrival && performance.now() - arrival.time < ANSWER_TIME ? arrival.over : null;
  for (const element of selectDeep(document, WATCHED)) {
    // No observer tells of a field in a component being unmasked.
    rememberIfPassword(element);
    if (!isDrawnVisibly(element)) shownBy.delete(element);
    else if (!shownBy.has(element)) {
      const isAnswer =
        over && !unclobbered(element).contains(over) && (hasOnlyPointerMoved || mayAnswer(element, over));
      shownBy.set(element, isAnswer ? over : null);
    }
  }
}

/**
 * What appears far from the pointer has most likely just finished loading.
 * @param {Element} element
 * @param {Element} over
 */
function mayAnswer(element, over) {
  const surroundings = [over, ...ancestorsOf(over)].slice(0, NEARBY_LEVELS).map(unclobbered);
  return surroundings.some(
    (box) => box.matches("[aria-haspopup]") || (!box.matches(":root, body, main, body > div") && box.contains(element)),
  );
}
