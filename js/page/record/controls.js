// What a person means by pointing at a part of a control.

import { unclobbered } from "../dom.js";
import { ancestorsOf } from "../selectors/generate.js";

const POINTED_ROLES = "button checkbox combobox link menuitem menuitemcheckbox menuitemradio option radio switch tab";
export const CONTROLS = ["a[href], button, input, select, textarea, summary, [role=treeitem]"]
  .concat(POINTED_ROLES.split(" ").map((role) => `[role=${role}]`))
  .join();

/** The button, link or field that the element is part of. @param {Element} element */
export function controlAround(element) {
  return [element, ...ancestorsOf(element)].find((candidate) => unclobbered(candidate).matches(CONTROLS));
}
