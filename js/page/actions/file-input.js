// Gives files to an <input type=file>.

import { announceNewValue, controlFor, wrongElement } from "./targets.js";

/** @import { FilePayload } from "../protocol.d.ts" */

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
  const transfer = new DataTransfer();
  for (const { name, mimeType, base64, lastModified } of files) {
    transfer.items.add(new File([Uint8Array.fromBase64(base64)], name, { type: mimeType, lastModified }));
  }
  input.files = transfer.files;
  announceNewValue(input);
}

/** @param {Node} node */
function fileInputFor(node) {
  const control = controlFor(node);
  if (!(control instanceof HTMLInputElement)) throw wrongElement(control, "Node is not an HTMLInputElement");
  if (control.type !== "file") throw wrongElement(control, "Not an input[type=file] element");
  return control;
}
