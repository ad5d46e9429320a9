// The recorder's face to the driver. It lives in an isolated world of each frame, where a page cannot reach it.

import { chosenFile, watchChoices } from "./record/choices.js";
import { watchReveals } from "./record/hover.js";
import { watchKeys } from "./record/keys.js";
import { watchForms } from "./refused-forms.js";
import { locate } from "./selectors/generate.js";
import { releasePointer, watchPointer } from "./record/pointer.js";
import { listen, send, stopListening } from "./record/report.js";
import { finishTyping, watchEdits } from "./record/typing.js";

export function start() {
  watchReveals();
  watchEdits();
  watchKeys();
  watchPointer();
  watchChoices();
  watchForms(() => send("invalidForm"));
  listen("beforeunload", finishTyping);
  listen("pagehide", finish);
  // A step may remove its own frame, so the driver looks for the frame's element beforehand.
  for (const type of /** @type {const} */ (["DOMContentLoaded", "pointerdown", "focusin"])) {
    if (window !== top) listen(type, () => send("approach"));
  }
  // A replay gets the same layout.
  for (const type of /** @type {const} */ (["pointerdown", "keydown"])) {
    if (window === top) listen(type, () => send({ size: { width: innerWidth, height: innerHeight } }));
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
