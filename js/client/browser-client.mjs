import { call } from "tabshell:bridge";

export async function setupBrowserRuntime() {
  return {};
}

/** The globals that every kernel starts with. */
export function createGlobals() {
  return { browser: { user: { openTabs: async () => JSON.parse(await call("openTabs", '{"request":"openTabs"}')) } } };
}
