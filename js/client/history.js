import { expectString, wrongCall } from "./errors.js";

/** @import { HistoryOptions } from "../api/tabshell.js" */

const USUAL_LIMIT = 100;
const LARGEST_LIMIT = 10_000;

/** @param {string} name @param {string | Date} moment */
function timeOf(name, moment) {
  const time = new Date(moment).getTime();
  if (Number.isNaN(time)) throw wrongCall(`history: ${name} is not a date`, "Pass a Date, or a date in ISO 8601.");
  return time;
}

/** @param {import("./connection.js").Send} send @param {HistoryOptions} [options] */
export async function readHistory(send, { from, to, limit = USUAL_LIMIT, query, queries = [] } = {}) {
  if (!Number.isInteger(limit) || limit < 1 || limit > LARGEST_LIMIT) {
    throw wrongCall(`history: limit is a whole number from 1 to ${LARGEST_LIMIT}`);
  }
  const texts = [query ?? [], queries].flat().map((text) => expectString("query", text));
  const history = {
    from: from === undefined ? 0 : timeOf("from", from),
    to: to === undefined ? Date.now() + 1 : timeOf("to", to),
    limit,
    queries: texts.length > 0 ? texts : [""],
  };
  /** @type {{ url: string, title?: string, lastVisitTime: number }[]} */
  const visits = await send("browser.history", { history });
  return visits.map(({ lastVisitTime, ...page }) => ({ ...page, dateVisited: new Date(lastVisitTime).toISOString() }));
}
