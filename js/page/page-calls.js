// Runs before a page's own scripts, in their world, and watches the calls that the engine could not see from its own.

import { watchPermissionRequests } from "./permission-requests.js";
import { watchTimerLengths } from "./timer-lengths.js";

export function watchCalls() {
  watchTimerLengths();
  watchPermissionRequests();
}
