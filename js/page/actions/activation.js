// Works a control that no pointer can reach, as its users do: from the keyboard, or as a screen reader would.

import { unclobbered } from "../dom.js";
import { pressing } from "./routine.js";
import { holdsFocus } from "./text-entry.js";

/** @import { Routine } from "./routine.js" */

/**
 * @param {Element} control
 * @returns {Routine}
 */
export async function* activate(control) {
  const view = unclobbered(/** @type {HTMLElement} */ (control));
  view.focus();
  const key = view.matches("a[href]") ? "Enter" : "Space";
  const hasKey = view.matches("a[href], button, summary, input:is([type=checkbox], [type=radio], [type=submit])");
  if (hasKey && holdsFocus(control)) yield pressing(key, true);
  else view.dispatchEvent(new PointerEvent("click", { bubbles: true, cancelable: true, composed: true }));
}
