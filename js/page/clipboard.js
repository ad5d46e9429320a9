// Moves the session's clipboard to and from a document. ops/src/browser/clipboard.rs says when each part is used.

/** @typedef {{ mimeType: string, text?: string, base64?: string }} Entry */

/** @type {Promise<Entry[]> | undefined} */
let lastPaste;
/** @type {KeyboardEvent | undefined} */
let lastKey;
let isExpectingKey = false;

/** @param {Entry} entry */
function fileOf({ mimeType: type, text, base64 = "" }) {
  return new File([text ?? Uint8Array.fromBase64(base64)], type.replace("/", "."), { type });
}

/** @param {DataTransfer} transfer @param {Entry[]} entries */
function fill(transfer, entries) {
  for (const entry of entries) {
    if (entry.text === undefined) transfer.items.add(fileOf(entry));
    else transfer.setData(entry.mimeType, entry.text);
  }
  return transfer;
}

/** @param {DataTransfer} transfer @returns {Promise<Entry[]>} */
function entriesOf(transfer) {
  return Promise.all(
    Array.from(transfer.items, async (item) => {
      const [mimeType, file] = [item.type, item.getAsFile()];
      if (!file) return { mimeType, text: transfer.getData(mimeType) };
      return { mimeType, base64: (await file.bytes()).toBase64() };
    }),
  );
}

/** Writes to the browser's own clipboard. A copy event takes text of any type, but no image. @param {Entry[]} entries */
export async function place(entries) {
  if (entries.length === 0) return navigator.clipboard.writeText("");
  if (entries.some(({ text }) => text === undefined)) {
    const forms = Object.fromEntries(entries.map((entry) => [entry.mimeType, fileOf(entry)]));
    return navigator.clipboard.write([new ClipboardItem(forms)]);
  }
  document.oncopy = (event) => {
    fill(/** @type {DataTransfer} */ (event.clipboardData), entries);
    event.preventDefault();
  };
  document.execCommand("copy");
}

export function expectPaste() {
  lastPaste = undefined;
  document.onpaste = ({ clipboardData }) => void (lastPaste = entriesOf(/** @type {DataTransfer} */ (clipboardData)));
}

export async function pasted() {
  return (await lastPaste) ?? null;
}

export function expectKey() {
  lastKey = undefined;
  if (!isExpectingKey) addEventListener("keydown", (event) => event.isTrusted && (lastKey = event), true);
  isExpectingKey = true;
}

/**
 * Does what the browser would have done for the key, if it came here and the page let it pass.
 * @param {"copy" | "cut" | "paste"} command
 * @param {Entry[] | null} content
 * @returns {Promise<Entry[] | null>} What was copied, if anything.
 */
export async function finishKey(command, content) {
  if (!lastKey || lastKey.defaultPrevented) return null;
  const target = focusedElement();
  if (command !== "paste" && target instanceof HTMLInputElement && target.type === "password") return null;
  const clipboardData = fill(new DataTransfer(), content ?? []);
  const goesOn = fire(target, ClipboardEvent, command, { clipboardData });
  if (command === "paste") {
    if (goesOn) paste(target, clipboardData, lastKey.shiftKey && lastKey.key !== "Insert");
    return null;
  }
  const copied = goesOn ? selectedEntries(target) : await entriesOf(clipboardData);
  if (copied.length === 0) return null;
  if (goesOn && command === "cut" && fire(target, InputEvent, "beforeinput", { inputType: "deleteByCut" })) {
    document.execCommand("delete");
  }
  return copied;
}

function focusedElement() {
  let element = document.activeElement ?? document.documentElement;
  while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** Whether the page let it pass. @param {Element} target @param {typeof ClipboardEvent | typeof InputEvent} Kind
 * @param {string} type @param {object} init */
function fire(target, Kind, type, init) {
  return target.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true, ...init }));
}

/** @param {Element} element */
function isField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

/** @param {Element} target @param {DataTransfer} dataTransfer @param {boolean} asPlainText */
function paste(target, dataTransfer, asPlainText) {
  const [text, html] = [dataTransfer.getData("text/plain"), dataTransfer.getData("text/html")];
  const detail = isField(target) ? { data: text } : { dataTransfer };
  if (!fire(target, InputEvent, "beforeinput", { inputType: "insertFromPaste", ...detail })) return;
  if (html && !asPlainText && !isField(target)) document.execCommand("insertHTML", false, withoutScripts(html));
  else if (text) document.execCommand("insertText", false, text);
}

/** A real paste runs none of the markup's handlers. @param {string} html */
function withoutScripts(html) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  body.querySelectorAll("script, iframe, object, embed").forEach((element) => element.remove());
  for (const element of body.querySelectorAll("*")) {
    for (const name of element.getAttributeNames()) if (name.startsWith("on")) element.removeAttribute(name);
  }
  return body.innerHTML;
}

/** @param {Element} target @returns {Entry[]} */
function selectedEntries(target) {
  const selection = getSelection();
  if (!selection?.toString()) return [];
  const plain = { mimeType: "text/plain", text: selection.toString() };
  if (isField(target)) return [plain];
  const holder = document.implementation.createHTMLDocument().body;
  holder.append(selection.getRangeAt(0).cloneContents());
  return [plain, { mimeType: "text/html", text: holder.innerHTML }];
}
