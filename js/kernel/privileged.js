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

/** @type {typeof import("tabshell:bridge")} */
export const bridge = {
  async call(label, request) {
    const caller = new Error();
    try {
      return await op_kernel_request(label, request);
    } catch (fields) {
      throw reviveError(fields, caller);
    }
  },
  glanceAtTabs: (browser) => op_kernel_list_tabs(browser) ?? undefined,
  listDevices: () => op_kernel_devices(),
  onEvent: (listener) => void op_kernel_on_event(listener),
  onCancel(cleanUp) {
    const id = op_kernel_add_clean_up(cleanUp);
    return () => void op_kernel_remove_clean_up(id);
  },
  makeError,
  session: { browserId: "" },
  output: { write, emitImage, noteLook },
};
