// The sessions that run side by side under one name: a batch's rows, or a script and the skills that it calls.

import { fieldsOf } from "./batch.js";
import { nameOf } from "./directory.js";
import { byId, make, refill } from "./dom.js";

/** @import { Summary } from "./protocol.d.ts" */

/** A batch's session has nothing to show before its row, or after it. @param {Summary} summary */
function membersOf({ members, batch }) {
  return members.filter(({ part, isBusy }) => !batch || (part && isBusy));
}

/**
 * The one that the person picked, or that asks. Otherwise a row is followed to its end, and a script into its skill.
 * @param {Summary} summary
 * @param {{ picked?: number, shown?: number }} ids
 */
export function memberToShow(summary, { picked, shown }) {
  const members = membersOf(summary);
  const wanted = [picked, summary.questions[0]?.member, summary.batch && shown];
  return wanted.map((id) => members.find((member) => member.id === id)).find(Boolean) ?? members.at(-1);
}

/** @param {Summary | undefined} summary @param {number} [shown] @param {(id: number) => void} [pick] */
export function showMembers(summary, shown, pick) {
  const members = summary ? membersOf(summary) : [];
  const buttons = members.map(({ id, part }) => {
    const input = fieldsOf(part?.input ?? null).map(([name, value]) => `${name}=${value}`);
    const title = part?.title ?? nameOf(/** @type {Summary} */ (summary));
    const button = make(
      "button",
      summary?.questions.some(({ member }) => member === id) ? "attention" : "",
      title,
      " ",
      make("small", "", input.join(" ")),
    );
    button.dataset.key = String(id);
    return Object.assign(button, { ariaPressed: String(id === shown) });
  });
  byId("members").hidden = !summary?.batch && members.length < 2;
  refill(byId("members"), buttons);
  byId("members").onclick = ({ target }) => {
    const id = /** @type {HTMLElement} */ (target).closest("button")?.dataset.key;
    if (id) pick?.(Number(id));
  };
}
