// The browser's print dialog stops the page, and no event of the protocol tells of it.

import { tellDriver } from "./tell.js";

export function watchPrinting() {
  addEventListener("beforeprint", notePrinting);
}

/** @param {Event} event */
function notePrinting(event) {
  if (!event.isTrusted) return;
  tellDriver({ printing: true });
  // No task runs while the dialog is open. A headless browser has no dialog, and fires no `afterprint`.
  void scheduler.postTask(() => tellDriver({ printing: false }), { priority: "user-blocking" });
}
