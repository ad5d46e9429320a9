// The top of the page: what is being looked at, how it stands, and what has gone wrong.

import { byId, printable, setText } from "./dom.js";

/** @typedef {"busy" | "quiet" | "attention" | "yours" | import("./replay/protocol.d.ts").Run["outcome"]} Tone */

let [subject, ownAlert, isAsked] = ["", "", false];

/** @param {string} name @param {(string | null)[]} [details] @param {string} [tooltip] */
export function showSubject(name, details = [], tooltip = "") {
  subject = name;
  setText(byId("name"), name);
  setText(byId("details"), details.filter(Boolean).join(" · "));
  byId("details").title = printable(tooltip);
}

/** @param {string} text @param {Tone} [tone] */
export function showStatus(text, tone = "quiet") {
  setText(byId("status"), text);
  byId("status").dataset.tone = tone;
  ownAlert = tone === "attention" ? text : "";
  showTitle();
}

/** @param {number} running How many sessions there are. @param {boolean} isAnyAsking */
export function showSessionCount(running, isAnyAsking) {
  setText(byId("count"), running > 1 ? `${running} running` : "");
  isAsked = isAnyAsking;
  showTitle();
}

/** The title is all that shows of a view in the background. */
function showTitle() {
  const alert = isAsked ? "Waiting for you" : ownAlert;
  document.title = printable([alert && `● ${alert}`, subject, "tabshell"].filter(Boolean).join(" · "));
}

/** @param {string} text Empty for none. */
export function showTrouble(text) {
  setText(byId("trouble"), text);
  byId("trouble").hidden = !text;
}
