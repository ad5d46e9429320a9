// The exports of `tabshell:bridge`, as bridge.d.ts describes them.

import {
  op_kernel_add_clean_up,
  op_kernel_devices,
  op_kernel_list_tabs,
  op_kernel_on_event,
  op_kernel_remove_clean_up,
  op_kernel_request,
} from "ext:core/ops";
import { makeError, reviveError } from "./errors.js";
import { Error } from "./intrinsics.js";
import { noteLook } from "./looks.js";
import { emitImage, write } from "./output.js";
import { whenStarted } from "./started.js";

/** @import * as Bridge from "tabshell:bridge" */

export { makeError, whenStarted };

/** @type {typeof Bridge.call} */
export async function call(label, request) {
  const caller = new Error();
  try {
    return await op_kernel_request(label, request);
  } catch (fields) {
    throw reviveError(fields, caller);
  }
}

/** @type {typeof Bridge.onCancel} */
export function onCancel(cleanUp) {
  const id = op_kernel_add_clean_up(cleanUp);
  return () => void op_kernel_remove_clean_up(id);
}

/** @type {typeof Bridge.glanceAtTabs} */
export const glanceAtTabs = (browser) => op_kernel_list_tabs(browser) ?? undefined;
/** @type {typeof Bridge.listDevices} */
export const listDevices = () => op_kernel_devices();
/** @type {typeof Bridge.onEvent} */
export const onEvent = (listener) => whenStarted(() => op_kernel_on_event(listener));
/** @type {typeof Bridge.session} */
export const session = { browserId: "" };
/** @type {typeof Bridge.output} */
export const output = { write, emitImage, noteLook };
