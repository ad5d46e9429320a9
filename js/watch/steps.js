// How each thing that happens within a cell looks, and its code.

import { duration, make } from "./dom.js";

/** @import { Action, Entry, Problem } from "./protocol.d.ts" */

/** @type {Record<string, string>} */
const OUTCOMES = { "not-sent": "not sent", unknown: "outcome unknown", failed: "failed", cancelled: "cancelled" };
/** The fields of a request that say most about it. */
const TELLING_FIELDS = ["url", "value", "text", "insertText", "chord", "key", "secret", "name", "path"];
const KEYWORDS =
  "async|await|break|case|catch|class|const|continue|default|else|export|false|finally|for|from|function|if|import|" +
  "in|let|new|null|of|return|switch|throw|true|try|typeof|undefined|var|while";
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$))`,
    String.raw`(?<string>"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|\x60(?:[^\x60\\]|\\[^])*\x60?)`,
    String.raw`(?<keyword>(?<![.\w$])(?:${KEYWORDS})(?![\w$]))`,
    String.raw`(?<literal>(?<![\w$])\d[\w.]*)`,
    String.raw`[\w$]+|\\?[^]`,
  ].join("|"),
  "g",
);

/** @param {Entry} entry */
export function stepOf(entry) {
  switch (entry.type) {
    case "action":
      return actionOf(entry);
    case "decision":
      return make("li", `step note ${entry.answer === "refused" ? "refused" : ""}`, capitalised(entry.reason));
    case "notice":
      // The journal has these as decisions too.
      return entry.kind === "policy" ? undefined : make("li", "step note", entry.text);
    case "gap":
      return make(
        "li",
        "step note",
        `${entry.entries} ${entry.entries === 1 ? "entry is" : "entries are"} missing here.`,
      );
    case "image": {
      const source = { src: `data:image/${entry.format};base64,${entry.base64}`, alt: "A picture from the cell" };
      return make("li", "output", Object.assign(make("img", ""), source));
    }
  }
}

/** @param {Problem} problem */
export function problemOf({ layer, message }) {
  return make("pre", "problem", `[${layer}] ${message}`);
}

/** @param {string} code */
export function highlighted(code) {
  /** @type {(string | Node)[]} */
  const parts = [];
  let end = 0;
  for (const { 0: text, index, groups = {} } of code.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    if (!kind) continue;
    parts.push(code.slice(end, index), make("span", kind, text));
    end = index + text.length;
  }
  return [...parts, code.slice(end)];
}

/** @param {Action} action */
function actionOf({ call, tab, target, locator, request, outcome, error, urlAfter, ms }) {
  const subject = locator ?? (typeof target === "string" && target);
  const argument = tellingValueIn(request);
  // The question follows, and then either a refusal or the same action again.
  const isAsking = error?.code === "approval-needed";
  const badge = isAsking
    ? make("span", "badge attention", "needs approval")
    : outcome !== "done" && make("span", "badge bad", OUTCOMES[outcome] ?? outcome);
  const step = make(
    "li",
    "step action",
    make(
      "p",
      "",
      make("b", "", call),
      badge,
      subject && make("code", "", subject),
      argument !== undefined && make("code", "string", argument),
    ),
    make("small", "", [tab && `tab ${tab}`, duration(ms)].filter(Boolean).join(" · ")),
    urlAfter && urlAfter !== argument && make("small", "more", `→ ${urlAfter}`),
    error && !isAsking && make("small", "more", error.message.split("\n", 1)[0]),
  );
  step.dataset.outcome = isAsking ? "asking" : outcome;
  return step;
}

/** @param {unknown} value @returns {string | undefined} */
function tellingValueIn(value) {
  for (const [name, inner] of typeof value === "object" && value ? Object.entries(value) : []) {
    const found = typeof inner === "string" && TELLING_FIELDS.includes(name) ? inner : tellingValueIn(inner);
    if (found) return found;
  }
}

/** @param {string} text */
function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
