// The headless shell refuses a permission and leaves its state as it was, so only the page's own world sees the request.

import { observeCalls } from "./observe.js";

/** Its `detail` is the permission's name. */
export const PERMISSION_REQUEST = "tabshell-permission";

export function watchPermissionRequests() {
  if (!isSecureContext) return;
  const [dispatch, Request] = [dispatchEvent.bind(window), CustomEvent];
  /** @type {[string, object, string[]][]} */
  const requests = [
    ["geolocation", Geolocation.prototype, ["getCurrentPosition", "watchPosition"]],
    // A flag of the browser's can take it away.
    ["notifications", globalThis.Notification, "Notification" in globalThis ? ["requestPermission"] : []],
    ["clipboard-read", Clipboard.prototype, ["read", "readText"]],
  ];
  for (const [detail, owner, names] of requests) {
    for (const name of names) observeCalls(owner, name, () => dispatch(new Request(PERMISSION_REQUEST, { detail })));
  }
}
