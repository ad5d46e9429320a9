// Gives files to an <input type=file>.

import { Failure } from "../dom.js";
import { nodeById } from "../nodes.js";
import { announceNewValue, controlFor, wrongElement } from "./targets.js";

/** @import { Engine, FilePayload, NodeId, OfferedFile } from "../protocol.d.ts" */

/** @type {Map<NodeId, () => void>} */
const expectations = new Map();

/**
 * @param {Node} node
 * @param {{ count: number, folder: boolean }} offer
 */
export function fileInputTaking(node, { count, folder }) {
  const input = fileInputFor(node);
  if (folder && !input.webkitdirectory) {
    throw wrongElement(input, "File input does not support directories, pass individual files instead");
  }
  if (!folder && count > 0 && input.webkitdirectory) {
    throw wrongElement(input, "[webkitdirectory] input requires passing a path to a directory");
  }
  if (!folder && count > 1 && !input.multiple) {
    throw wrongElement(input, "Non-multiple file input can only accept single file");
  }
  return input;
}

/**
 * @param {Node} node
 * @param {FilePayload[]} files
 */
export function giveFiles(node, files) {
  const input = fileInputFor(node);
  const transfer = transferOf(files);
  const offer = [...transfer.files].map(({ name, size }) => ({ name, size }));
  input.files = transfer.files;
  if (offer.length !== files.length || !holds(input, offer)) {
    throw new Failure("bad-value", `took ${input.files?.length} of the ${files.length} files`);
  }
  announceNewValue(input);
}

/** @param {FilePayload[]} files */
export function transferOf(files) {
  const transfer = new DataTransfer();
  for (const { name, mimeType, base64, lastModified } of files) {
    transfer.items.add(new File([Uint8Array.fromBase64(base64)], name, { type: mimeType, lastModified }));
  }
  return transfer;
}

/**
 * Says whether the input gets exactly these files from the browser. Pages empty an input once they have read it, so it
 * is checked before their listeners run. Events for the wrong files are swallowed.
 * @type {Engine["expectFiles"]}
 */
export function expectFiles({ node, offer }) {
  const input = fileInputFor(/** @type {Node} */ (nodeById(node)));
  return new Promise((resolve) => {
    const listening = new AbortController();
    /** @type {boolean | undefined} */
    let hasArrived;
    const end = () => {
      listening.abort();
      expectations.delete(node);
      resolve(hasArrived ?? holds(input, offer));
    };
    /** @param {Event} event */
    const judge = (event) => {
      if (!event.isTrusted || !event.composedPath().includes(input)) return;
      hasArrived ??= holds(input, offer);
      if (!hasArrived) event.stopImmediatePropagation();
      if (hasArrived || event.type !== "input") end();
    };
    expectations.set(node, end);
    for (const type of ["input", "change", "cancel"]) {
      for (const target of [window, input])
        target.addEventListener(type, judge, { capture: true, signal: listening.signal });
    }
  });
}

/** @type {Engine["stopExpectingFiles"]} */
export function stopExpectingFiles(node) {
  expectations.get(node)?.();
}

/**
 * @param {HTMLInputElement} input
 * @param {OfferedFile[]} offer
 */
function holds(input, offer) {
  const listed = (/** @type {OfferedFile[]} */ files) =>
    JSON.stringify(files.map(({ name, size }) => `${size} ${name.normalize()}`).sort());
  const held = [...(input.files ?? [])].map((file) => ({
    name: file.webkitRelativePath || file.name,
    size: file.size,
  }));
  return listed(held) === listed(offer);
}

/** @param {Node} node */
function fileInputFor(node) {
  const control = controlFor(node);
  if (!(control instanceof HTMLInputElement)) throw wrongElement(control, "Node is not an HTMLInputElement");
  if (control.type !== "file") throw wrongElement(control, "Not an input[type=file] element");
  return control;
}
