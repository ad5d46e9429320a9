// The calls that are waiting, and what for.

import { byId, make, refill } from "./dom.js";

/** @import { State } from "./protocol.d.ts" */

/** @param {State["calls"]} calls @param {boolean} isHeld */
export function showUnderway(calls, isHeld) {
  const items = calls.map(({ label, obstacle, seconds }) => {
    const [call, ...subject] = label.split(" of ");
    const reason = isHeld ? "Held until you let the script go on" : obstacle?.split("\n", 1)[0];
    return make(
      "li",
      "step action",
      make("p", "", make("b", "", call), subject.length > 0 && make("code", "", subject.join(" of "))),
      make("small", "", seconds > 0 && `${seconds} s`),
      reason && make("small", "more", reason),
    );
  });
  refill(byId("underway"), items);
}
