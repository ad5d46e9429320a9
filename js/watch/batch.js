// A batch: how far it has got, and each row that has failed.

import { byId, make, refill, setText } from "./dom.js";

/** @import { Session } from "./directory.js" */
/** @import { Batch, FailedRow, RowInput } from "./protocol.d.ts" */

/** Each stays in place, with its picture, as more arrive. @type {Map<number, HTMLElement>} */
const cards = new Map();

/** @param {Session | undefined} session @param {boolean} [isMoving] Whether rows are getting done. */
export function showBatch(session, isMoving = false) {
  const batch = session?.summary.batch;
  byId("batch").hidden = !batch;
  byId("failures").hidden = !batch || (session.failures.size === 0 && !session.hasEnded);
  showFailures(session?.failures ?? new Map(), batch ? batch.failed + batch.unknown : 0);
  if (!batch) return;
  const { total, earlier, ok, failed, unknown, secondsLeft } = batch;
  const done = rowsDone(batch);
  /** @type {[number, string, string][]} */
  const kinds = [
    [earlier, "from earlier runs", ""],
    [ok, "ok", "good"],
    [failed, "failed", "bad"],
    [unknown, "unknown", "attention"],
  ];
  const present = kinds.filter(([count]) => count > 0);
  const segments = present.map(([count, , tone]) => {
    const segment = make("span", tone);
    segment.style.width = `${(100 * count) / total}%`;
    return segment;
  });
  const badges = present.map(([count, word, tone]) =>
    make("span", `badge ${tone}`, `${count.toLocaleString()} ${word}`),
  );
  setText(byId("rows-done"), progressOf(batch));
  refill(byId("tallies"), badges);
  refill(Object.assign(byId("progress"), { ariaValueNow: String(done), ariaValueMax: String(total) }), segments);
  const left = session.hasEnded ? `${(total - done).toLocaleString()} not done` : isMoving && timeLeft(secondsLeft);
  setText(byId("time-left"), (done < total && left) || "");
}

/** @param {Batch} batch */
export function rowsDone({ earlier, ok, failed, unknown }) {
  return earlier + ok + failed + unknown;
}

/** @param {Batch} batch */
export function progressOf(batch) {
  return `${rowsDone(batch).toLocaleString()} of ${batch.total.toLocaleString()} rows`;
}

/** @param {RowInput} input @returns {[string, string][]} */
export function fieldsOf(input) {
  return Object.entries(input ?? {}).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
}

/** @param {number | null} seconds */
function timeLeft(seconds) {
  if (seconds === null) return "";
  const minutes = Math.round(seconds / 60);
  const time =
    seconds < 90
      ? `${seconds} s`
      : minutes < 60
        ? `${minutes} min`
        : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `About ${time} left`;
}

/** @param {Map<number, FailedRow>} failures @param {number} count Of all, some of which may not be kept. */
function showFailures(failures, count) {
  for (const [number, card] of cards) if (!failures.has(number) && cards.delete(number)) card.remove();
  for (const [number, row] of failures)
    if (!cards.has(number)) cards.set(number, byId("failed-rows").appendChild(cardOf(row)));
  const heading =
    count > failures.size ? `The latest ${failures.size} of ${count.toLocaleString()} failed rows` : "Failed rows";
  setText(byId("failures-heading"), count === 0 ? "No row has failed." : heading);
}

/** @param {FailedRow} row */
function cardOf({ number, input, isUnknown, error, evidence }) {
  const badge = isUnknown ? make("span", "badge attention", "outcome unknown") : make("span", "badge bad", "failed");
  const fields = fieldsOf(input).flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]);
  return make(
    "li",
    "cell",
    make("header", "", make("h3", "", `Row ${number}`), badge),
    make("dl", "code", ...fields),
    make("pre", "problem", error),
    evidence && evidenceOf(evidence, number),
  );
}

/** @param {string} folder @param {number} number */
function evidenceOf(folder, number) {
  const [picture, snapshot] = ["picture", "snapshot"].map(
    (part) => `evidence/${part}?${new URLSearchParams({ folder })}`,
  );
  const link = (/** @type {string} */ href, /** @type {Node | string} */ content) =>
    Object.assign(make("a", "", content), { href, target: "_blank" });
  const image = Object.assign(make("img", ""), {
    loading: "lazy",
    src: picture,
    alt: `The page when row ${number} failed`,
  });
  image.addEventListener("error", () => image.parentElement?.remove());
  return make("div", "evidence", link(picture, image), link(snapshot, "Snapshot"));
}
