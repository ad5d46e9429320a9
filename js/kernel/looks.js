// A look at a page is taken to be read, and the next diff starts from it. So a cell's last one is not dropped.

/** @type {{ text: string, isDiscarded: boolean } | undefined} */
let unprinted;

/** @param {string} text */
export function noteLook(text) {
  unprinted = { text, isDiscarded: false };
}

/** @param {string} text */
export function notePrinted(text) {
  if (unprinted && text.includes(unprinted.text)) unprinted = undefined;
}

/** The value of a statement that is not the cell's last. @param {unknown} value */
export function discard(value) {
  if (unprinted && unprinted.text === value) unprinted.isDiscarded = true;
}

/** The last look since this was called before, unless it has been printed. */
export function takeUnprintedLook() {
  const look = unprinted;
  unprinted = undefined;
  return look;
}
