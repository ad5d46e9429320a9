import assert from "node:assert/strict";
import { usePageSession } from "../support/page-session.js";

/** A page session that also takes snapshots. */
export function useViewSession(options) {
  const fixture = usePageSession(options);
  return Object.assign(fixture, {
    snapshot: (options = "") => fixture.value(`tab.snapshot(${options})`),
    /** Runs statements in the page. */
    inPage: (code) => fixture.output(`await page.evaluate(() => { ${code} })`),
  });
}

/** The ref on the first line that holds `text`, or on the first later line that holds `then`. */
export function refOf(snapshot, text, then = text) {
  const lines = snapshot.split("\n");
  const start = lines.findIndex((line) => line.includes(text));
  const line = lines.slice(start).find((later) => later.includes(then));
  const [ref] = line?.replace(/"(?:[^"\\]|\\.)*"/g, "").match(/\be\d+\b/) ?? [];
  assert.ok(start >= 0 && ref, `no ref for ${then} in:\n${snapshot}`);
  return ref;
}

/** The call in the last line of a text that was cut. */
export function callForMore(text) {
  return /\n\[Cut[^\n]*?: (tab\.[\w.]+\([^\n]*?\}\))[^\n]*\]$/.exec(text)?.[1];
}

export const rows = (count, row) => Array.from({ length: count }, (_, index) => row(index + 1)).join("");
