// Shows what the address names after its #: a session, a journal, or the list of both. Questions show over any of them.

import { showStatus, showSubject, showTrouble } from "./bar.js";
import { showChooser } from "./chooser.js";
import { connection, control, followSessions, placeOf, sessions } from "./directory.js";
import { byId } from "./dom.js";
import { showQuestions } from "./questions.js";
import { showReplay } from "./replay/replay.js";
import { SessionView } from "./session.js";
import { showEntries } from "./timeline.js";

const LOST =
  "The connection to tabshell watch is lost, and any session may still be running. This page keeps trying. " +
  "If the command has ended, start it again and open the address that it prints.";

let leaving = new AbortController();
/** @type {SessionView | undefined} */
let view;
/** The sessions that were running at the last change. @type {Set<string>} */
let known = new Set();
let hasRouted = false;

function route() {
  leaving.abort();
  leaving = new AbortController();
  hasRouted = true;
  const place = new URLSearchParams(location.hash.slice(1));
  const session = sessions.get(place.get("session") ?? "");
  const journal = session ? null : place.get("journal");
  byId("chooser").hidden = Boolean(session || journal);
  byId("session").hidden = !session;
  byId("replay").hidden = !journal;
  showTrouble(place.has("session") && !session && !journal ? "That session has ended." : "");
  showEntries([]);
  showSubject("");
  showStatus("");
  view = session && new SessionView(session, leaving.signal);
  if (journal) void showJournal(journal, leaving.signal);
  else if (!session) showChooser(true);
  update();
}

/** @param {string} name @param {AbortSignal} signal */
async function showJournal(name, signal) {
  const run = await showReplay(byId("replay"), name, signal);
  if (!run) return;
  showSubject(run.name, run.details, run.folder);
  showStatus(run.status, run.outcome);
}

function update() {
  setLost(connection === "lost");
  showQuestions(view?.id, (session, answer) => view?.answer(session, answer) || control(session, answer));
  if (!byId("chooser").hidden) showChooser();
  view?.update();
  moveOn();
}

/** @param {boolean} isLost */
function setLost(isLost) {
  if (isLost) showTrouble(LOST);
  else if (byId("trouble").textContent === LOST) showTrouble("");
  if (!view && (isLost || byId("status").textContent === "Disconnected")) showStatus(isLost ? "Disconnected" : "");
}

/** Goes to a session that has just begun, unless the person is looking at something that they chose or have yet to read. */
function moveOn() {
  const newcomer = [...sessions.values()].findLast(({ summary }) => !known.has(summary.id));
  known = new Set(sessions.keys());
  if (location.hash === "" && sessions.size === 1 && newcomer) return location.replace(placeOf(newcomer.summary));
  const isOver = view ? view.isOver : new URLSearchParams(location.hash.slice(1)).has("session");
  if (!isOver || !newcomer) return;
  if (location.hash === placeOf(newcomer.summary)) route();
  else location.assign(placeOf(newcomer.summary));
}

followSessions(() => {
  if (hasRouted) return update();
  if (location.hash) known = new Set(sessions.keys());
  route();
});
addEventListener("hashchange", route);
