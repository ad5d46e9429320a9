// A browser that cannot ask for a permission refuses it, and many a page then does nothing at all.

import { tellDriver } from "./tell.js";

/** @type {Promise<unknown> | undefined} */
let watched;

export function watchPermissions() {
  if (!isSecureContext) return;
  watched ??= Promise.allSettled(["geolocation", "notifications", "camera", "microphone", "clipboard-read"].map(watch));
}

/** @param {string} name */
async function watch(name) {
  const status = await navigator.permissions.query({ name: /** @type {PermissionName} */ (name) });
  status.onchange = () => status.state === "denied" && tellDriver({ refusedPermission: name });
  return status;
}
