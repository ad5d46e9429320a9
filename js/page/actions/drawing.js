// Whether what we have done to this frame has been drawn yet.

import { drawnOrGiveUp } from "./clock.js";

const DRAW_TIMEOUT_MS = 500;

let mayLookDifferent = false;

export function noteChange() {
  mayLookDifferent = true;
}

export async function changesDrawn() {
  if (!mayLookDifferent) return;
  mayLookDifferent = false;
  await drawnOrGiveUp(DRAW_TIMEOUT_MS);
}
