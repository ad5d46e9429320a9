// The page that `tabshell watch --export` writes. It has its replay within it, and no server.

import { byId, make, printable } from "../dom.js";
import { playerOf } from "./player.js";
import { OUTCOME_WORDS, detailsOf } from "./words.js";

/** @type {import("./protocol.d.ts").Replay} */
const replay = JSON.parse(byId("data").textContent);
const { run } = replay;

/** @template {HTMLElement} Made @param {string} id @param {Made} element */
const named = (id, element) => Object.assign(element, { id });

const icon = Object.assign(make("img", ""), { src: document.querySelector("link")?.href, alt: "" });
const status = Object.assign(named("status", make("p", "", OUTCOME_WORDS[run.outcome])), { role: "status" });
status.dataset.tone = run.outcome;
const subject = make("div", "", make("h1", "", run.name), named("details", make("p", "", detailsOf(run).join(" · "))));
const home = make("span", "", icon, make("b", "", "tabshell"));
document.title = printable(`${run.name} · tabshell`);
document.body.replaceChildren(
  named("bar", make("header", "", named("home", home), named("subject", subject), status)),
  named("replay", make("main", "", ...playerOf(replay, new AbortController().signal))),
);
