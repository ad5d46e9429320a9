// The ways to `tabshell watch`. Each address is relative, so it carries the token in the page's own.

import { showTrouble } from "./bar.js";

/** @import { Entry } from "./protocol.d.ts" */

/**
 * @template Heard
 * @param {string} path
 * @param {(message: Heard) => void} hear
 * @param {() => void} onEnd Not called after `close()`.
 */
export function connect(path, hear, onEnd) {
  const socket = new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"));
  const closing = new AbortController();
  socket.addEventListener("message", ({ data }) => hear(JSON.parse(data)), { signal: closing.signal });
  socket.addEventListener("close", onEnd, { signal: closing.signal });
  return {
    send: (/** @type {object} */ said) =>
      void (socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(said))),
    close: () => (closing.abort(), socket.close()),
  };
}

/**
 * Says what is wrong with one that cannot be read, unless it is merely not there and `mayBeAbsent`.
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {Promise<Entry[]>}
 */
export async function readJournal(name, signal, mayBeAbsent = false) {
  try {
    const response = await fetch(`journal/${encodeURIComponent(name)}`, { signal });
    if (response.ok) return await response.json();
    if (!mayBeAbsent || response.status !== 404) showTrouble(await response.text());
  } catch {
    // The page has moved on, or the server has gone, which it hears of by itself.
  }
  return [];
}
