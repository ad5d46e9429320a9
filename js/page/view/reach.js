// How much of a large page one walk reads. What it passes over becomes a stand-in, from which another can start.

import { inheritedFlag } from "../aria/relations.js";
import { viewportRect } from "../actions/geometry.js";
import { firstChildOf, firstElementOf, lastChildOf, tagOf, textContentOf } from "../dom.js";
import { selectLight, withAncestors } from "../selectors/shadow.js";
import { isControl } from "./controls.js";
import { boxOf, isOnScreen, wordsIn } from "./layout.js";
import { takeChanges, watchChanges, watchUse } from "./watch.js";

/** @import { Walk } from "../protocol.d.ts" */

/** What is read wherever it is, up to so many of each. */
const OUTLINE = new Map([
  ["dialog[open], [role=dialog], [role=alertdialog], [role=alert], :popover-open, :focus, iframe", 50],
  ["h1, h2, [role=heading]", 100],
  ["h3, h4", 60],
  [":is(button, input, select, textarea):not(tr *, li *)", 60],
]);
const OPTIONS_IN_OVERVIEW = 25;
/** The least that a line costs beyond its text. */
const LINE_COST = 4;
const PROBES_ACROSS = 4;

/** @type {{ read: WeakSet<Element>, passed: WeakSet<Element> }} By the last overview. */
let lastOverview = { read: new WeakSet(), passed: new WeakSet() };

/** A fixed element may be on screen while its ancestors are not. */
function elementsAcrossScreen() {
  const { width, height } = viewportRect();
  const steps = [0.02, ...Array.from({ length: PROBES_ACROSS }, (_, step) => (step + 0.5) / PROBES_ACROSS), 0.97];
  return steps.flatMap((x) => steps.flatMap((y) => document.elementFromPoint(x * width, y * height) ?? []));
}

/** @param {Element} element */
function isFarOption(element) {
  return tagOf(element) === "option" && /** @type {HTMLOptionElement} */ (element).index >= OPTIONS_IN_OVERVIEW;
}

function outlineElements() {
  return [...OUTLINE].flatMap(([selector, most]) => selectLight(document, selector).slice(0, most));
}

export class Reach {
  #walk;
  #spent = 0;
  #hasMetScreen = false;
  #hasPassed = false;
  #start;
  #aboveStart;
  #changed;
  #aboveChanges;
  /** @type {Set<Element> | undefined} */
  #outline;
  /** @type {Set<Element>} */
  #aboveOutline = new Set();
  #overview = { read: new WeakSet(), passed: new WeakSet() };
  #isInOutline = inheritedFlag((element) => this.#outline?.has(element) || undefined);
  #wasPassed = inheritedFlag((element) => {
    if (this.#changed.has(element) || lastOverview.read.has(element)) return false;
    return lastOverview.passed.has(element) || undefined;
  });
  #isInChange = inheritedFlag((element) => this.#changed.has(element) || undefined);

  /**
   * @param {Walk} walk
   * @param {Element | undefined} start Nothing before it is read.
   */
  constructor(walk, start) {
    // `document.open()` takes the window's listeners away.
    watchUse(window);
    this.#walk = walk;
    this.#start = start;
    this.#aboveStart = withAncestors(start ? [start] : []);
    const changed = walk.purpose === "overview" || walk.purpose === "changes" ? takeChanges() : new Set();
    this.#changed = walk.purpose === "changes" ? changed : new Set();
    this.#aboveChanges = withAncestors(this.#changed);
  }

  /**
   * Whether the element is to be read. Each is asked about once, in document order.
   * @param {Element} element
   */
  admits(element) {
    const isAdmitted = this.#decide(element);
    this.#hasPassed ||= !isAdmitted;
    if (this.#isRemembered()) this.#overview[isAdmitted ? "read" : "passed"].add(element);
    return isAdmitted;
  }

  /**
   * Counts an element that is read against the quota.
   * @param {Element} element
   */
  charge(element) {
    if (this.#walk.quota === null || (this.#walk.purpose === "changes" && lastOverview.read.has(element))) return;
    if (this.#walk.onlyControls && !isControl(element)) return;
    if (isControl(element)) this.#spent += LINE_COST;
    if (!firstElementOf(element)) this.#spent += textContentOf(element)?.length ?? 0;
    else if (!this.#walk.onlyControls)
      this.#spent += wordsIn(firstChildOf(element)).length + wordsIn(lastChildOf(element)).length;
  }

  finish() {
    if (!this.#isRemembered()) return;
    lastOverview = this.#overview;
    if (this.#hasPassed) watchChanges();
  }

  #isRemembered() {
    return this.#walk.purpose === "overview" || this.#walk.purpose === "changes";
  }

  /** @param {Element} element */
  #decide(element) {
    const { purpose, quota } = this.#walk;
    if (element === this.#start) this.#start = undefined;
    else if (this.#start) return this.#aboveStart.has(element);
    if (quota === null) return true;
    const hasQuota = this.#spent < quota;
    if (purpose === "reading") return hasQuota || this.#aboveStart.has(element);
    if (isFarOption(element)) return isOnScreen(element);
    if (purpose === "changes") {
      if (lastOverview.read.has(element)) return true;
      if (this.#aboveChanges.has(element) || this.#isInChange(element)) return hasQuota || isOnScreen(element);
      if (this.#wasPassed(element)) return isOnScreen(element);
    }
    if (hasQuota) return true;
    if (!isOnScreen(element)) return this.#belongsToOutline(element);
    // On a page that is scrolled, what follows the screen is worth as much as the top.
    if (!this.#hasMetScreen && scrollY > 0 && boxOf(element).top >= 0) {
      [this.#hasMetScreen, this.#spent] = [true, 0];
    }
    return true;
  }

  /** @param {Element} element */
  #belongsToOutline(element) {
    if (!this.#outline) {
      this.#outline = new Set(this.#walk.purpose === "screen" ? [] : outlineElements());
      this.#aboveOutline = withAncestors([...this.#outline, ...elementsAcrossScreen()]);
    }
    return this.#aboveOutline.has(element) || this.#isInOutline(element);
  }
}
