// The port to the native host. The browser refuses a very large message, so those travel in parts.

const PART_LENGTH = 4 * 1024 * 1024;

/**
 * Starts the host, and returns the function that sends to it.
 * @param {string} host
 * @param {(message: any) => void} onMessage
 * @param {(problem: string) => void} onClose
 */
export function connect(host, onMessage, onClose) {
  const port = chrome.runtime.connectNative(host);
  let isOpen = true;
  /** @type {string[]} */
  const parts = [];
  port.onMessage.addListener((message) => {
    if (message.part) parts.push(message.part);
    else onMessage(message.part === "" ? JSON.parse(parts.splice(0).join("")) : message);
  });
  port.onDisconnect.addListener(() => {
    isOpen = false;
    onClose(chrome.runtime.lastError?.message ?? "The native host has exited.");
  });

  return (/** @type {object} */ message) => {
    if (!isOpen) return;
    try {
      port.postMessage(message);
    } catch {
      sendInParts(JSON.stringify(message));
    }
  };

  /** @param {string} text */
  function sendInParts(text) {
    for (let start = 0, end; start < text.length; start = end) {
      end = start + PART_LENGTH;
      // A part must not end within a surrogate pair.
      if (Number(text.codePointAt(end - 1)) > 0xffff) end++;
      port.postMessage({ part: text.slice(start, end) });
    }
    port.postMessage({ part: "" });
  }
}
