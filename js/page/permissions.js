// A browser that cannot ask for a permission refuses it, and many a page then does nothing at all.

import { PERMISSION_REQUEST } from "./permission-requests.js";
import { tellDriver } from "./tell.js";

const PERMISSIONS = ["geolocation", "notifications", "camera", "microphone", "clipboard-read"];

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

/** Only a browser without windows tells of requests, and it has nobody to ask. @param {Event} request */
async function noteRequest(request) {
  const name = /** @type {CustomEvent} */ (request).detail;
  await watched;
  const state = statuses.get(name)?.state;
  if (state && state !== "granted") tellDriver({ refusedPermission: name });
}
