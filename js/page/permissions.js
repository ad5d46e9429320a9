// A browser that cannot ask for a permission refuses it, and many a page then does nothing at all.

import { PERMISSION_REQUEST } from "./permission-requests.js";
import { tellDriver } from "./tell.js";

const REQUESTABLE = ["geolocation", "notifications", "clipboard-read"];
const PERMISSIONS = [...REQUESTABLE, "camera", "microphone"];

/** @type {Map<string, PermissionStatus>} The browser keeps each up to date. */
const statuses = new Map();
/** @type {Promise<unknown> | undefined} */
let watched;

export function watchPermissions() {
  if (!isSecureContext) return;
  watched ??= Promise.allSettled(PERMISSIONS.map(watch));
  addEventListener(PERMISSION_REQUEST, noteRequest);
}

/** @param {string} name */
async function watch(name) {
  const status = await navigator.permissions.query({ name: /** @type {PermissionName} */ (name) });
  status.onchange = () => status.state === "denied" && tellDriver({ refusedPermission: name });
  statuses.set(name, status);
}

/** @param {Event} request */
async function noteRequest(request) {
  const name = /** @type {CustomEvent} */ (request).detail;
  await watched;
  if (REQUESTABLE.includes(name) && statuses.get(name)?.state !== "granted") tellDriver({ requestedPermission: name });
}
