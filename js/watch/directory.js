// Every running session, as `tabshell watch` tells of them. While this is connected, the person counts as present.

import { connect } from "./server.js";

/** @import { Control, FailedRow, News, Summary } from "./protocol.d.ts" */
/** @typedef {{ summary: Summary, failures: Map<number, FailedRow>, hasEnded: boolean }} Session */

const RECONNECT_MS = 1500;
const MOST_FAILURES = 200;

/** The running ones by their ids, the oldest first. Whoever shows one keeps it past its end. @type {Map<string, Session>} */
export const sessions = new Map();
/** @type {"connecting" | "connected" | "lost"} */
export let connection = "connecting";
/** @type {ReturnType<typeof connect> | undefined} */
let server;

/** @param {() => void} onChange */
export function followSessions(onChange) {
  const hear = (/** @type {News} */ news) => (apply(news), onChange());
  server = connect("sessions", hear, () => {
    connection = "lost";
    onChange();
    setTimeout(followSessions, RECONNECT_MS, onChange);
  });
}

/** @param {string} session @param {Control} command */
export function control(session, command) {
  server?.send({ session, command });
}

/** What a person knows it by. @param {Summary} summary */
export function nameOf({ task, name }) {
  return task ?? name;
}

/** Its address, which names its journal for when it has ended. @param {Summary} summary */
export function placeOf({ id, journal }) {
  return `#${new URLSearchParams({ session: id, ...(journal && { journal }) })}`;
}

/** @param {News} news */
function apply(news) {
  switch (news.type) {
    case "list":
      connection = "connected";
      for (const id of sessions.keys()) if (!news.sessions.some((it) => it.id === id)) apply({ type: "gone", id });
      return news.sessions.forEach(apply);
    case "summary": {
      const session = sessions.get(news.id) ?? { summary: news, failures: new Map(), hasEnded: false };
      // A session that is closing has no members left to name its journal.
      session.summary = {
        ...news,
        journal: news.journal ?? session.summary.journal,
        task: news.task ?? session.summary.task,
      };
      return void sessions.set(news.id, session);
    }
    case "failure": {
      const failures = sessions.get(news.id)?.failures.set(news.row.number, news.row);
      if (failures && failures.size > MOST_FAILURES) failures.delete([...failures.keys()][0]);
      return;
    }
    case "gone":
      Object.assign(sessions.get(news.id) ?? {}, { hasEnded: true });
      sessions.delete(news.id);
  }
}
