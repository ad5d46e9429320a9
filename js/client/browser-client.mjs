// The entry of the browser client: the only module graph that the kernel hands the bridge to.

import { output } from "tabshell:bridge";
import { agent, browser } from "./browser.js";
import { cua } from "./codex/cua.js";
import { expect } from "./expect/expect.js";
import { fetch } from "./fetch/fetch.js";
import { FormData } from "./fetch/form-data.js";
import { Headers } from "./fetch/headers.js";
import { Request, Response } from "./fetch/messages.js";
import { selectors } from "./playwright/selectors.js";
import { devices } from "./playwright/devices.js";
import { secret } from "./secret.js";
import { skills } from "./skills.js";

/** Shows an image, or prints any other value. @param {unknown} value */
async function display(value) {
  const isBytes = (/** @type {any} */ data) => data instanceof Uint8Array || data instanceof ArrayBuffer;
  const isUrl = typeof value === "string" && /^data:image\/(?:png|jpeg|webp|gif)[;,]/.test(value);
  if (isUrl || isBytes(value) || isBytes(Object(value).bytes)) return output.emitImage(value);
  output.write(value);
  output.write("\n");
}

/** The globals that every kernel starts with. */
export function createGlobals() {
  const fetching = { fetch, FormData, Headers, Request, Response };
  return { browser, agent, cua, devices, display, expect, secret, selectors, skills, ...fetching };
}

/** For skills that set the runtime up themselves. @param {{ globals?: object }} [options] */
export async function setupBrowserRuntime({ globals } = {}) {
  if (!globals) return agent;
  Object.assign(globals, { agent, display });
}

/** @param {{ globals?: object, backend?: string }} [options] */
export async function setupAtlasRuntime({ globals = globalThis, backend } = {}) {
  if (backend !== undefined) await agent.browsers.get(backend);
  await setupBrowserRuntime({ globals });
}
