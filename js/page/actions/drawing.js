// Whether what we have done to this frame has been drawn yet.

import { runAfter, runInNextFrame } from "./clock.js";

/** A frame that is out of sight is never drawn. */
const DRAWING_PATIENCE_MS = 500;

let mayLookDifferent = false;

export function noteChange() {
  mayLookDifferent = true;
}

/** Waits two animation frames, since the second begins only after the first has gone to the compositor. */
export async function changesDrawn() {
  if (!mayLookDifferent) return;
  mayLookDifferent = false;
  await new Promise((resolve) => {
    runInNextFrame(() => runInNextFrame(() => resolve(undefined)));
    runAfter(DRAWING_PATIENCE_MS, () => resolve(undefined));
  });
}
