// A past run within the live view, which can also export it.

import { fill, make, setText } from "../dom.js";
import { playerOf } from "./player.js";
import { OUTCOME_WORDS, detailsOf } from "./words.js";

/** @import { Replay } from "./protocol.d.ts" */

/**
 * Gives what the bar should say, unless the page has moved on or the journal cannot be read.
 * @param {HTMLElement} host
 * @param {string} journal Its file's name.
 * @param {AbortSignal} signal
 */
export async function showReplay(host, journal, signal) {
  const address = `journal/${encodeURIComponent(journal)}`;
  fill(host, make("p", "empty", "Reading the journal…"));
  signal.addEventListener("abort", () => fill(host));
  try {
    /** @type {Replay} */
    const replay = await (await get(`${address}/replay`, signal)).json();
    const problem = Object.assign(make("small", "export-problem"), { role: "alert" });
    const exporter = (/** @type {string} */ words, /** @type {string} */ ending) => {
      const button = make("button", "", words);
      button.addEventListener("click", async () => {
        Object.assign(button, { disabled: true, textContent: "Exporting…" });
        const name = `${replay.run.name.replace(/[^\p{L}\d]+/gu, "-").slice(0, 40)}.${ending}`;
        setText(
          problem,
          await save(`${address}/run.${ending}`, name, signal).then(
            () => "",
            ({ message }) => message,
          ),
        );
        Object.assign(button, { disabled: false, textContent: words });
      });
      return button;
    };
    const tools = [
      exporter("Export page", "html"),
      replay.jpegs.length > 0 && exporter("Export video", "webm"),
      problem,
    ];
    fill(host, ...playerOf(replay, signal, tools));
    const { run } = replay;
    return {
      name: run.name,
      details: detailsOf(run),
      folder: run.folder,
      status: OUTCOME_WORDS[run.outcome],
      outcome: run.outcome,
    };
  } catch (/** @type {any} */ error) {
    if (!signal.aborted) fill(host, Object.assign(make("p", "empty", error.message), { role: "alert" }));
  }
}

/** @param {string} address @param {AbortSignal} signal */
async function get(address, signal) {
  const response = await fetch(address, { signal });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {string} address @param {string} download @param {AbortSignal} signal */
async function save(address, download, signal) {
  const href = URL.createObjectURL(await (await get(address, signal)).blob());
  Object.assign(make("a", ""), { href, download }).click();
  signal.addEventListener("abort", () => URL.revokeObjectURL(href));
}
