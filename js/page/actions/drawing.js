// Whether what we have done to this frame has been drawn yet.

import { runAfter, runInNextFrame } from "./clock.js";

/** A frame that is out of sight is never drawn. */
const DRAWING_PATIENCE_MS = 500;

let mayLookDifferent = false;

export function noteChange() {
  mayLookDifferent = true;
}

/** The second frame begins only once the first has been handed over. */
export async function changesDrawn() {
  if (!mayLookDifferent) return;
  mayLookDifferent = false;
  await new Promise((resolve) => {
    runInNextFrame(() => runInNextFrame(() => resolve(undefined)));
    runAfter(DRAWING_PATIENCE_MS, () => resolve(undefined));
  });
}
