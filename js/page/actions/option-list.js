// Reads a combobox or listbox that is made of ordinary elements: its list, its options, and what it shows as chosen.

import { nameOf } from "../aria/names.js";
import { referencedElements, renderedChildren } from "../aria/relations.js";
import { roleOf, wordSet } from "../aria/roles.js";
import { focusedElement } from "../aria/secrets.js";
import { checkedOf } from "../aria/states.js";
import { attributeOf, isDrawnVisibly, isVisible, normalizeSpace, styleOf, unclobbered, withCaches } from "../dom.js";
import { selectDeep } from "../selectors/shadow.js";
import { borderBoxOf, layoutChainOf } from "./geometry.js";
import { pathAtPoint } from "./hit-test.js";
import { CHOOSERS, drawnDescendantsOf, isConcealed, widgetsAround } from "./surface.js";

/** @typedef {{ element: Element, label: string, value: string }} ListOption */

const OPTION_ROLES = wordSet("checkbox menuitem menuitemcheckbox menuitemradio option radio treeitem");
const POPUPS = "[role=listbox], [role=menu], [role=tree], [role=dialog], [role=alertdialog], dialog, [popover]";
const NOT_THE_VALUE = "select, [role=listbox], [role=menu], [role=option], [aria-live], [role=status], [role=log]";
/** How far above and below a control its list is looked for, in pixels. */
const POPUP_PROBE_DISTANCE = 28;

/**
 * The control that offers the choice: the element, one around it, or the first inside it.
 * @param {Element} element
 */
export function chooserFor(element) {
  const view = unclobbered(element);
  const around = view.matches(CHOOSERS) ? element : view.closest("[role=combobox], [role=listbox]");
  if (around) return around;
  const inner = drawnDescendantsOf(element).filter(
    (each) => unclobbered(each).matches(CHOOSERS) && isDrawnVisibly(each),
  );
  if (inner.length > 0) return inner.every((each) => inner[0].contains(each)) ? inner[0] : undefined;
  // Some say nothing of what they are. A button is never tried, since a click on it may do anything.
  const isUnnamedWidget = (/** @type {Element} */ part) => unclobbered(part).matches("div[tabindex='0']:not([role])");
  if (!(element instanceof HTMLInputElement)) return isUnnamedWidget(element) ? element : undefined;
  return element.readOnly ? element : widgetsAround(element).find(isUnnamedWidget);
}

/**
 * The combobox that a library draws beside a `<select>` that it has hidden.
 * @param {HTMLSelectElement} select
 */
export function chooserDrawnFor(select) {
  if (!isConcealed(select)) return undefined;
  const parts = [select.nextElementSibling, select.previousElementSibling].flatMap((it) =>
    it ? [it, ...drawnDescendantsOf(it)] : [],
  );
  return parts.find((part) => unclobbered(part).matches("[role=combobox]") && isDrawnVisibly(part));
}

export class OptionList {
  /** @type {Set<Element>} What was there before the list opened. */
  #earlier = new Set();
  /** @type {Element | undefined} */
  #popup;
  #widget;
  /** @type {Set<string>} The labels of the options that have been seen. */
  #offered = new Set();

  /** @param {Element} control */
  constructor(control) {
    this.control = control;
    this.isAlwaysOpen = roleOf(control) === "listbox";
    this.#widget = widgetsAround(control).at(-1) ?? control;
    this.noteClosed();
  }

  /** Call before opening it. A list that the control does not name is known by being new. */
  noteClosed() {
    this.#earlier = new Set([...visiblePopups(), ...this.#neighbours().flat()]);
  }

  /** The element that holds the options, while they are shown. */
  popup() {
    if (this.isAlwaysOpen) return this.control;
    if (attributeOf(this.control, "aria-expanded") === "false") return undefined;
    const known = this.#popup && isVisible(this.#popup) ? this.#popup : undefined;
    const found = this.#namedPopup() ?? known ?? this.#newPopup();
    this.#popup = found ?? this.#popup;
    return found;
  }

  /** @returns {ListOption[]} */
  options() {
    const popup = this.popup();
    if (!popup) return [];
    return withCaches(() => {
      const inside = drawnDescendantsOf(popup);
      const marked = inside.filter((element) => OPTION_ROLES.has(roleOf(element) ?? "") && isVisible(element));
      const rows = marked.length > 0 ? outermostOf(marked) : textRowsIn(popup, inside);
      return rows.map((element) => {
        const label = textOfPart(element) || normalizeSpace(nameOf(element));
        this.#offered.add(label);
        return { element, label, value: attributeOf(element, "data-value") ?? attributeOf(element, "value") ?? label };
      });
    });
  }

  takesSeveral() {
    const popup = this.popup();
    const parts = popup ? [this.control, popup, ...drawnDescendantsOf(popup)] : [this.control];
    return parts.some((part) =>
      unclobbered(part).matches("[aria-multiselectable=true], [role$=checkbox], [type=checkbox]"),
    );
  }

  /** The field that filters the list, if there is one. */
  searchField() {
    const popup = this.popup();
    const parts = [this.control, focusedElement(), ...(popup ? drawnDescendantsOf(popup) : [])];
    const isOwn = (/** @type {Element} */ field) =>
      layoutChainOf(field).some((outer) => outer === this.#widget || outer === popup || this.#isNewPopup(outer));
    return parts
      .filter((part) => part instanceof HTMLInputElement)
      .find((field) => field.matches(":read-write:not([aria-readonly=true], [inputmode=none])") && isOwn(field));
  }

  /** The element that scrolls the options, of which a virtual list draws only those in view. */
  scroller() {
    const [popup, [first]] = [this.popup(), this.options()];
    if (!popup || !first) return undefined;
    const outside = layoutChainOf(this.control).slice(1);
    return layoutChainOf(first.element)
      .slice(1)
      .filter((outer) => !outside.includes(outer))
      .find((outer) => outer.scrollHeight > outer.clientHeight + 1 && styleOf(outer).overflowY !== "visible");
  }

  /** Whether the options that are drawn leave less than a screen of the scroller over. @param {Element} scroller */
  fills(scroller) {
    const boxes = this.options().map(({ element }) => borderBoxOf(element));
    // Options may lie side by side, and a virtual list may keep one drawn far from the rest.
    let [covered, end] = [0, -Infinity];
    for (const { top, bottom } of boxes.sort((one, other) => one.top - other.top)) {
      covered += Math.max(bottom - Math.max(top, end), 0);
      end = Math.max(end, bottom);
    }
    return covered > scroller.scrollHeight - scroller.clientHeight;
  }

  /** The texts in the closed control, each with the element that holds it. */
  shownParts() {
    if (this.isAlwaysOpen) return [];
    const holdsOptions = (/** @type {Element} */ outer) =>
      outer === this.#popup || unclobbered(outer).matches(NOT_THE_VALUE);
    const isInList = (/** @type {Element} */ part) => {
      const chain = layoutChainOf(part);
      return chain.slice(0, chain.indexOf(this.#widget)).some(holdsOptions);
    };
    return [this.#widget, ...drawnDescendantsOf(this.#widget)]
      .map((element) => ({ element, text: element instanceof HTMLInputElement ? element.value : ownTextOf(element) }))
      .filter(({ element, text }) => text && isVisible(element) && !isInList(element));
  }

  shownTexts() {
    return this.shownParts().map(({ text }) => text);
  }

  /** @param {string} label */
  hasOffered(label) {
    if (!this.#offered.has(label)) this.options();
    return this.#offered.has(label);
  }

  /** Alone, or among others that are parted by commas. @param {string} label */
  shows(label, parts = this.shownParts()) {
    const isAmong = (/** @type {string} */ text) => `, ${text}, `.includes(`, ${label}, `) && !this.hasOffered(text);
    return parts.some(({ text }) => text === label || isAmong(text));
  }

  /** Not only as a text to search for. @param {string} label */
  showsAsChosen(label) {
    const field = this.searchField();
    return this.shows(
      label,
      this.shownParts().filter(({ element, text }) => element !== field || text !== label),
    );
  }

  /** Some lists also mark the option that is highlighted as selected. @param {ListOption} option */
  hasChosen({ element, label }) {
    const isHighlighted = [this.control, this.searchField()].some((it) => it?.ariaActiveDescendantElement === element);
    const mayBeHighlight = isHighlighted && !this.isAlwaysOpen && checkedOf(element) !== true;
    return this.showsAsChosen(label) || (isMarkedChosen(element) && !mayBeHighlight);
  }

  #namedPopup() {
    const [own, focused] = [layoutChainOf(this.control), focusedElement()];
    const holders = [this.control, ...(focused && this.#widget.contains(focused) ? [focused] : [])];
    const named = holders.flatMap((holder) =>
      ["aria-controls", "aria-owns"].flatMap((it) => referencedElements(holder, it)),
    );
    // A virtual list may name a stand-in of no size, for screen readers, beside the options that it draws.
    return named
      .filter(isDrawnVisibly)
      .map((element) => layoutChainOf(element).slice(0, 3).find(isVisible))
      .find((element) => element && !own.includes(element));
  }

  #newPopup() {
    const isFloating = (/** @type {Element} */ element) => ["absolute", "fixed"].includes(styleOf(element).position);
    const own = layoutChainOf(this.control);
    const isNew = (/** @type {Element} */ element) => !this.#earlier.has(element) && !own.includes(element);
    return (
      visiblePopups().find((popup) => isNew(popup) && textOfPart(popup)) ??
      this.#neighbours()
        .map((path) => path.findLast((element) => isNew(element) && isFloating(element) && isVisible(element)))
        .find((element) => element && textOfPart(element))
    );
  }

  /** @param {Element} element */
  #isNewPopup(element) {
    return unclobbered(element).matches(POPUPS) && !this.#earlier.has(element);
  }

  #neighbours() {
    const { left, width, top, bottom } = borderBoxOf(this.#widget);
    const x = left + Math.min(width / 2, 2 * POPUP_PROBE_DISTANCE);
    return [bottom + POPUP_PROBE_DISTANCE, top - POPUP_PROBE_DISTANCE].map((y) => pathAtPoint({ x, y }, this.control));
  }
}

/** @param {Element} option */
export function isMarkedChosen(option) {
  const isMarked = (/** @type {Element} */ part) =>
    checkedOf(part) === true || attributeOf(part, "aria-selected") === "true";
  return [option, ...drawnDescendantsOf(option)].some(isMarked);
}

/** The first line of an option that also has a description. @param {Element} option */
export function headingOf(option) {
  return normalizeSpace(option instanceof HTMLElement ? option.innerText.trim().split("\n")[0] : "");
}

function visiblePopups() {
  return withCaches(() => selectDeep(document, POPUPS).filter(isVisible));
}

/** @param {Element[]} elements */
function outermostOf(elements) {
  const all = new Set(elements);
  const isWithinOption = (/** @type {Element} */ element) =>
    roleOf(element) !== "treeitem" && layoutChainOf(element).some((outer) => outer !== element && all.has(outer));
  return elements.filter((element) => !isWithinOption(element));
}

/**
 * Options that have no role: each block of text, with the ancestors that hold nothing more.
 * @param {Element} popup
 * @param {Element[]} inside
 */
function textRowsIn(popup, inside) {
  const rows = inside
    .filter((element) => ownTextOf(element) && isVisible(element))
    .map((element) => {
      const chain = layoutChainOf(element);
      const within = chain.slice(0, chain.indexOf(popup));
      const block = within.find((outer) => !styleOf(outer).display.startsWith("inline")) ?? element;
      const [text, { height }] = [block.textContent, borderBoxOf(block)];
      return within.findLast((outer) => outer.textContent === text && borderBoxOf(outer).height < 2 * height) ?? block;
    });
  return [...new Set(rows)];
}

/** @param {Element} element */
function ownTextOf(element) {
  return normalizeSpace(
    renderedChildren(element)
      .map((child) => (child instanceof Text ? child.data : ""))
      .join(""),
  );
}

/** Its text as drawn, without icons. @param {Element} element */
export function textOfPart(element) {
  /** @type {(node: Node) => string} */
  const textOf = (node) => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
    const { display } = styleOf(node);
    if (display === "none" || (node !== element && attributeOf(node, "aria-hidden") === "true")) return "";
    const text = renderedChildren(node).map(textOf).join("");
    return display.startsWith("inline") || display === "contents" ? text : ` ${text} `;
  };
  return normalizeSpace(textOf(element));
}
