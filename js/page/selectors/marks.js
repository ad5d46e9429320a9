// What an element is, apart from its wording. After a site has renamed it, these tell which one it was.

import { CHOOSERS, isEditorInput } from "../actions/surface.js";
import { attributeOf, parentOrHost, tagOf, unclobbered } from "../dom.js";

const ATTRIBUTES = ["id", "name", "type", "role", "contenteditable", "data-testid"];
const MOST_CLASSES = 4;
const PLACE_DEPTH = 4;
const LONGEST_MARK = 80;
const MOST_SIBLINGS = 50;

/** @param {Element} element */
export function marksOf(element) {
  const view = unclobbered(element);
  const attributes = ATTRIBUTES.flatMap((name) => {
    const value = attributeOf(element, name);
    return value === null ? [] : [`${name}=${value}`];
  });
  const link = attributeOf(element, "href")?.split("?")[0];
  const classes = [...view.classList].slice(0, MOST_CLASSES).map((name) => `class=${name}`);
  const marks = [`tag=${tagOf(element)}`, ...attributes, ...(link ? [`href=${link}`] : []), ...classes];
  // Playwright needs other calls for these.
  if (isEditorInput(element)) marks.push("editor");
  if (tagOf(element) !== "select" && view.matches(CHOOSERS)) marks.push("chooser");
  return [...marks, `place=${placeOf(element)}`].map((mark) => mark.slice(0, LONGEST_MARK).toWellFormed());
}

/** The last turns of the way down to it. @param {Element} element */
function placeOf(element) {
  const turns = [];
  /** @type {Element | null} */
  let at = element;
  for (; at && turns.length < PLACE_DEPTH; at = parentOrHost(at)) {
    let [index, before] = [0, unclobbered(at).previousElementSibling];
    for (; before && index < MOST_SIBLINGS; index++) before = unclobbered(before).previousElementSibling;
    turns.unshift(`${tagOf(at)}:${index}`);
  }
  return turns.join(">");
}
