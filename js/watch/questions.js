// The questions that the sessions are waiting on, with their answers, whichever page is shown.

import { showSessionCount } from "./bar.js";
import { connection, nameOf, placeOf, sessions } from "./directory.js";
import { byId, lastPart, make } from "./dom.js";

/** @import { Answer, Consent, Question, Summary } from "./protocol.d.ts" */
/** @typedef {(session: string, answer: Answer) => void} Reply */

/** A click that was meant for the last question, or for the page, must not answer one that has come into its place. */
const SETTLING_MS = 400;
/** @type {Record<Consent, string>} */
const APPROVAL_WORDS = { no: "Deny", once: "Allow once", session: "Allow for this session", always: "Always allow" };
/** @type {Partial<Record<Consent, string>>} */
const STEP_WORDS = { no: "Decline", once: "Done" };

/** The oldest first. @type {Map<string, HTMLElement>} */
const banners = new Map();
/** @type {Map<HTMLElement, number>} */
const settling = new Map();

/** @param {string | undefined} shown The id of the session that the page shows. @param {Reply} reply */
export function showQuestions(shown, reply) {
  const running = connection === "connected" ? [...sessions.values()].map(({ summary }) => summary) : [];
  const open = running.flatMap((summary) => summary.questions.map((question) => ({ summary, question })));
  const asking = new Map(open.map((it) => [`${it.summary.id} ${it.question.id} ${it.summary.id === shown}`, it]));
  const hadFocus = byId("questions").contains(document.activeElement);
  let hasMoved = false;
  for (const [key, banner] of banners) {
    if (asking.has(key)) {
      if (hasMoved) settle(banner);
      continue;
    }
    banners.delete(key);
    banner.remove();
    hasMoved = true;
  }
  for (const [key, { summary, question }] of asking) {
    if (!banners.has(key))
      banners.set(key, settle(byId("questions").appendChild(bannerOf(summary, question, summary.id === shown, reply))));
  }
  if (hadFocus && !byId("questions").contains(document.activeElement)) byId("timeline").focus();
  showSessionCount(running.length, asking.size > 0);
}

/** @param {Summary} summary @param {Question} question @param {boolean} isShown @param {Reply} reply */
function bannerOf(summary, { id, member, text, choices, isStep }, isShown, reply) {
  const part = summary.members.find((it) => it.id === member)?.part?.title;
  const whose = [nameOf(summary), part, lastPart(summary.folder), `pid ${summary.pid}`].filter(Boolean).join(" · ");
  const asker = isShown
    ? part && make("span", "asker", part)
    : Object.assign(make("a", "asker", whose), { href: placeOf(summary) });
  const buttons = choices.map((consent) => {
    const button = make("button", consent === "once" ? "primary" : "", (isStep ? STEP_WORDS : APPROVAL_WORDS)[consent]);
    button.addEventListener("click", () => reply(summary.id, { type: "answer", id, consent }));
    return button;
  });
  const words = make("div", "", asker, Object.assign(make("p", "", text), { role: "alert" }));
  const banner = make("section", "question", words, make("div", "answers", ...buttons));
  return Object.assign(banner, { ariaLabel: `Question from ${nameOf(summary)}` });
}

/** @param {HTMLElement} banner */
function settle(banner) {
  const disable = (/** @type {boolean} */ disabled) =>
    banner.querySelectorAll("button").forEach((it) => (it.disabled = disabled));
  disable(true);
  clearTimeout(settling.get(banner));
  settling.set(
    banner,
    setTimeout(() => (settling.delete(banner), disable(false)), SETTLING_MS),
  );
  return banner;
}
