// What the page did during one step, and how a failure left it.

import { duration, fill, make, setText } from "../dom.js";
import { problemOf } from "../steps.js";

/** @import { Entry } from "../protocol.d.ts" */
/** @import { PageLog, PageRequest, Step } from "./protocol.d.ts" */
/** @typedef {{ name: string, parts: HTMLElement[], count?: number, isBad?: boolean }} Panel */

const ALARMING_LEVELS = ["error", "assert", "uncaught"];

export class Activity {
  tabs = make("div", "replay-tabs");
  panel = Object.assign(make("div", "replay-panel"), { tabIndex: 0 });
  element = Object.assign(make("section", "replay-activity", this.tabs, this.panel), { ariaLabel: "This step" });
  /** The panel that the person last picked, which other steps open on too. */
  picked = "";

  /** @param {Step} step @param {Entry} entry @param {string | null | undefined} snapshot @param {boolean} isTraced */
  show({ activity }, entry, snapshot, isTraced) {
    const [requests, logs] = [
      activity.filter((it) => it.type === "request"),
      activity.filter((it) => it.type === "log"),
    ];
    /** @type {Panel[]} */
    const panels = [];
    if ("error" in entry && entry.error) panels.push({ name: "Error", parts: [problemOf(entry.error)] });
    if (snapshot) panels.push({ name: "Snapshot", parts: [make("pre", "", snapshot)] });
    if (isTraced && entry.type === "action") {
      panels.push(
        { name: "Requests", parts: requests.map(requestRow), count: requests.length, isBad: requests.some(hasFailed) },
        { name: "Logs", parts: logs.map(logRow), count: logs.length, isBad: logs.some(isAlarming) },
      );
    }
    const buttons = panels.map((panel) => {
      const button = make(
        "button",
        "",
        panel.name,
        Boolean(panel.count) && make("span", `badge ${panel.isBad ? "bad" : ""}`, `${panel.count}`),
      );
      button.addEventListener("click", () => ((this.picked = panel.name), open(panel)));
      return button;
    });
    const open = (/** @type {Panel | undefined} */ panel) => {
      buttons.forEach((button, place) => (button.ariaPressed = String(panels[place] === panel)));
      if (panel?.parts.length) fill(this.panel, ...panel.parts);
      else setText(fill(this.panel), panel ? `This step has no ${panel.name.toLowerCase()}.` : "");
      this.panel.scrollTop = 0;
    };
    fill(this.tabs, ...buttons);
    open(panels.find(({ name }) => name === this.picked) ?? panels.find(({ parts }) => parts.length > 0) ?? panels[0]);
  }
}

/** @param {PageRequest} request */
function hasFailed({ status, failure }) {
  return (status ?? 0) >= 400 || Boolean(failure && failure !== "net::ERR_ABORTED");
}

/** @param {PageLog} log */
function isAlarming({ level }) {
  return ALARMING_LEVELS.includes(level);
}

/** @param {PageRequest} request */
function requestRow(request) {
  const { method, url, resourceType, status, failure, ms } = request;
  const facts = [failure, resourceType, duration(ms)].filter(Boolean).join(" · ");
  const words = [make("b", "", `${status ?? "—"}`), make("code", "", `${method} ${url}`), make("small", "", facts)];
  return make("p", hasFailed(request) ? "bad" : "", ...words);
}

/** @param {PageLog} log */
function logRow(log) {
  return make("p", isAlarming(log) ? "bad" : "", make("b", "", log.level), make("pre", "", log.message));
}
