// The list of running sessions, and of the journals of finished ones.

import { progressOf } from "./batch.js";
import { connection, nameOf, placeOf, sessions } from "./directory.js";
import { byId, make, moment, refill } from "./dom.js";
import { showRuns } from "./replay/runs.js";

/** @import { Summary } from "./protocol.d.ts" */

/** The ids of the sessions that were running when the journals were listed. @type {string | undefined} */
let listedBeside;

/** @param {boolean} [isFresh] Whether the list has just come into view. */
export function showChooser(isFresh = false) {
  const running = [...sessions.values()].map(({ summary }) => summary);
  byId("no-sessions").hidden = running.length > 0 || connection !== "connected";
  refill(byId("sessions"), running.map(sessionRow));
  const ids = running.map(({ id }) => id).join();
  if (isFresh || ids !== listedBeside) void showRuns(byId("runs"));
  listedBeside = ids;
}

/** @param {Summary} session */
function sessionRow(session) {
  const { name, pid, task, folder, browser, started, members, batch } = session;
  const place = batch ? progressOf(batch) : (members[0]?.url ?? "no tab");
  const failures = batch ? batch.failed + batch.unknown : 0;
  const badges = [
    make("span", "badge", `pid ${pid}`),
    stateOf(session),
    failures > 0 && make("span", "badge bad", `${failures} failed`),
  ];
  return row(
    placeOf(session),
    make("b", "", nameOf(session), ...badges),
    make("span", "when", moment(started)),
    make("span", "where", [task && name, folder, `${browser} browser`, place].filter(Boolean).join(" · ")),
  );
}

/** @param {Summary} session */
function stateOf({ questions, isHeld, batch, members }) {
  if (connection !== "connected") return undefined;
  const isAsking = questions.length > 0;
  if (isAsking || isHeld) return make("span", "badge attention", isAsking ? "Waiting for you" : "Paused");
  return (batch !== null || members.some(({ isBusy }) => isBusy)) && make("span", "badge good", "Running");
}

/** @param {string} href @param {Node[]} parts */
function row(href, ...parts) {
  const link = Object.assign(make("a", "", ...parts), { href });
  link.dataset.key = href;
  return make("li", "", link);
}
