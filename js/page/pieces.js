// Sends a long text to the driver ahead of the reply that has it. ops/src/cdp/pieces.rs puts it back.
// The pieces leave at once, so nothing that the page does next can cut them short.

const PIECE_LENGTH = 1 << 17;

const { slice } = "";

/**
 * Gives what stands for the text in the reply.
 * @param {string} text
 * @param {string | undefined} key The call's own.
 * @param {((piece: string) => void) | null} send The browser's function that takes a text to the driver.
 */
export function inPieces(text, key, send = /** @type {any} */ (globalThis).tabshellPiece) {
  if (text.length <= PIECE_LENGTH || !key || !send) return text;
  for (let start = 0, end; start < text.length; start = end) {
    end = start + PIECE_LENGTH;
    // The extension API would replace both halves of a surrogate pair that is cut.
    if (text[end - 1] >= "\ud800" && text[end - 1] < "\udc00") end--;
    send(key + slice.call(text, start, end));
  }
  send(key);
  return key;
}
