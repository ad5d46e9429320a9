// Every past run that has a journal, with a search.

import { fill, lastPart, make, moment, refill, setText } from "../dom.js";
import { OUTCOME_WORDS, countOf } from "./words.js";

/** @import { Run } from "./protocol.d.ts" */

/** A session leaves the running ones a moment before it lets go of its journal. */
const RECHECK_MS = 2000;

const search = Object.assign(make("input", ""), { type: "search", placeholder: "Name, site or error" });
const onlyFailures = Object.assign(make("input", ""), { type: "checkbox" });
const [list, noRuns] = [make("ul", ""), make("p", "empty")];
const heading = make("header", "", make("h2", "", "Past runs"), make("label", "", onlyFailures, "Failures"), search);
search.ariaLabel = "Search past runs";
list.ariaLabel = "Past runs";

/** @type {Run[]} */
let runs = [];
let shownText = "";
let recheck = 0;

/** Call again whenever a session may have ended. @param {HTMLElement} host */
export async function showRuns(host) {
  clearTimeout(recheck);
  if (!host.contains(list)) fill(host, heading, list, noRuns);
  // A server that has gone is told of elsewhere.
  const text = await fetch("runs").then(
    (response) => (response.ok ? response.text() : shownText),
    () => shownText,
  );
  if (!text) return;
  /** @type {Run[]} */
  const all = JSON.parse(text);
  clearTimeout(recheck);
  if (all.some((run) => run.outcome === "running") && host.checkVisibility()) {
    recheck = setTimeout(() => showRuns(host), RECHECK_MS);
  }
  if (text === shownText) return;
  [runs, shownText] = [all.filter((run) => run.outcome !== "running"), text];
  showMatches();
}

function showMatches() {
  const words = search.value.toLowerCase().split(/\s+/);
  const matches = runs.filter((run) => {
    const text = [run.name, run.host, run.folder, run.error, run.outcome, moment(run.started), ...run.sites].join(" ");
    const hasFailed = run.failures > 0 || run.outcome === "unfinished";
    return (hasFailed || !onlyFailures.checked) && words.every((word) => text.toLowerCase().includes(word));
  });
  refill(list, matches.map(rowOf));
  noRuns.hidden = matches.length > 0;
  setText(noRuns, runs.length > 0 ? "No run matches." : "No session has left a journal yet.");
}

/** @param {Run} run */
function rowOf(run) {
  const { name, outcome, host, folder, sites, error, started, isTraced } = run;
  const tone = { done: "good", failed: "bad", unfinished: "attention", running: "" }[outcome];
  const link = make(
    "a",
    "",
    make("span", `badge ${tone}`, OUTCOME_WORDS[outcome]),
    make("b", "", name),
    make("span", "when", moment(started)),
    make("span", "where", [host, countOf(run), isTraced && "traced", ...sites, folder].filter(Boolean).join(" · ")),
    outcome === "failed" && make("span", "where why", error),
  );
  link.href = link.dataset.key = `#journal=${encodeURIComponent(lastPart(run.file))}`;
  return make("li", "", link);
}

search.addEventListener("input", showMatches);
onlyFailures.addEventListener("change", showMatches);
