// The recorder's face to the driver. It lives in an isolated world of each frame, where a page cannot reach it.

import { chosenFile, watchChoices } from "./record/choices.js";
import { watchReveals } from "./record/hover.js";
import { watchKeys } from "./record/keys.js";
import { locate } from "./selectors/generate.js";
import { releasePointer, watchPointer } from "./record/pointer.js";
import { listen, send, stopListening } from "./record/report.js";
import { finishTyping, watchTyping } from "./record/typing.js";

export function start() {
  watchReveals();
  watchTyping();
  watchKeys();
  watchPointer();
  watchChoices();
  listen("beforeunload", finishTyping);
  listen("pagehide", finish);
  // A step may remove its own frame, so the driver looks for the frame's element beforehand.
  for (const type of /** @type {const} */ (["DOMContentLoaded", "pointerdown", "focusin"])) {
    if (window !== top) listen(type, () => send("approach"));
  }
  // A page that goes back by itself will do so in a replay too.
  navigation.addEventListener("navigate", (event) => {
    if (event.isTrusted && event.navigationType === "traverse" && !event.userInitiated) send("traversal");
  });
  const stop = () => (finish(), stopListening());
  return { locate, chosenFile, stop };
}

function finish() {
  finishTyping();
  releasePointer();
}
