// Drops files or text on an element, as if they had been dragged in from another application.

import { Failure, unclobbered } from "../dom.js";
import { tasksRun } from "./clock.js";
import { giveFiles, transferOf } from "./file-input.js";
import { borderBoxOf, centerOf, overlapOf, pointAtPosition, viewportRect } from "./geometry.js";
import { pathAtPoint } from "./hit-test.js";

/** @import { Operation, Reply } from "../protocol.d.ts" */

/**
 * @param {Element} element
 * @param {Extract<Operation, { op: "drop" }>} operation
 * @returns {Promise<Reply>}
 */
export async function dropOn(element, { files, data, position }) {
  const dataTransfer = transferOf(files);
  for (const [type, text] of Object.entries(data)) dataTransfer.setData(type, text);
  const point = position
    ? pointAtPosition(element, position)
    : centerOf(overlapOf(borderBoxOf(element), viewportRect()));
  const under = () => pathAtPoint(point, element)[0] ?? element;
  /** Says whether the page has accepted it. @param {string} type @param {Element} target */
  const fire = (type, target) => {
    const init = { dataTransfer, clientX: point.x, clientY: point.y, bubbles: true, cancelable: true, composed: true };
    return !unclobbered(target).dispatchEvent(new DragEvent(type, init));
  };
  let target = under();
  fire("dragenter", target);
  fire("dragover", target);
  // Many pages now show an overlay, which takes the drop.
  await tasksRun();
  if (under() !== target) fire("dragenter", (target = under()));
  const isAccepted = fire("dragover", target);
  const isFileInput = target instanceof HTMLInputElement && target.type === "file" && files.length > 0;
  if (!isAccepted && !isFileInput) {
    fire("dragleave", target);
    const hint = "Drop on the zone itself, or use setInputFiles() or a file chooser.";
    throw new Failure("wrong-element", "does not accept the drop", hint);
  }
  if (!fire("drop", target) && isFileInput) giveFiles(target, files);
  return { done: null };
}
