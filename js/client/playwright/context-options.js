// The options of `browser.newContext`. Those that say how tabs present themselves are checked on the other side.

import { readFile } from "../bytes.js";
import { wrongCall } from "../errors.js";
import { checkOptions } from "../options.js";
import { Secret } from "../secret.js";
import { HAR_OPTIONS } from "./har/recording.js";
import { checkVideoOptions } from "./video.js";

/** @import { Context } from "./context.js" */
/** @typedef {{ username: string, password: string | Secret, origin?: string, send?: string }} Credentials */

/** The fields of `ContextOptions` in ops/src/tab/context/options.rs. */
const OF_TABS = [
  ...["device", "userAgent", "viewport", "screen", "deviceScaleFactor", "isMobile", "hasTouch", "locale", "timezoneId"],
  ...["geolocation", "colorScheme", "reducedMotion", "forcedColors", "contrast", "serviceWorkers"],
  ...["ignoreHTTPSErrors", "bypassCSP", "javaScriptEnabled"],
];
const OTHERS = [
  ...[
    "httpCredentials",
    "proxy",
    "clientCertificates",
    "acceptDownloads",
    "baseURL",
    "strictSelectors",
    "locateOnlyVisible",
  ],
  ...["extraHTTPHeaders", "offline", "permissions", "storageState", "recordHar", "recordVideo", "defaultBrowserType"],
];
/** @type {Record<string, string>} */
const REFUSED = {
  logger: "`tabshell log` shows what a session did.",
};

/** @param {Credentials | Credentials[] | null} given */
export function credentialsOf(given) {
  return [given ?? []].flat().map(({ password, ...rest }) => ({
    ...rest,
    password: password instanceof Secret ? { secret: password.name } : password,
  }));
}

/**
 * The request that makes a context.
 * @param {string} call
 * @param {Record<string, any>} given
 */
export async function requestFor(call, given) {
  checkOptions(call, given, [...OF_TABS, ...OTHERS, ...Object.keys(REFUSED)]);
  checkOptions("recordHar", given.recordHar, ["path", "omitContent", ...HAR_OPTIONS]);
  checkVideoOptions(given.recordVideo);
  const refused = Object.keys(REFUSED).find((name) => given[name]);
  if (refused) throw wrongCall(`${call}: tabshell has no ${refused}`, REFUSED[refused]);
  if (given.baseURL !== undefined && !URL.canParse(given.baseURL)) throw wrongCall("baseURL: expected a whole URL");
  const options = {
    ...Object.fromEntries(OF_TABS.map((name) => [name, given[name]])),
    noViewport: given.viewport === undefined ? undefined : given.viewport === null,
    httpCredentials: given.httpCredentials === undefined ? undefined : credentialsOf(given.httpCredentials),
  };
  const certificates = await Promise.all((given.clientCertificates ?? []).map(certificateOf));
  return { newContext: { options, certificates, proxy: given.proxy, acceptDownloads: given.acceptDownloads } };
}

/** @param {Record<string, any>} given @returns {Promise<[origin: string, pem: string]>} */
async function certificateOf(given) {
  const name = "clientCertificates";
  checkOptions(name, given, ["origin", "cert", "certPath", "key", "keyPath", "pfx", "pfxPath", "passphrase"]);
  const read = async (/** @type {string} */ part) => {
    if (given[`${part}Path`]) return (await readFile(name, given[`${part}Path`])).text();
    return typeof given[part] === "object" ? new TextDecoder().decode(given[part]) : (given[part] ?? "");
  };
  return [given.origin, `${await read("cert")}\n${await read("key")}`];
}

/**
 * Applies the options that a script could also set later, each under the permission that it then needs.
 * @param {Context} context
 * @param {Record<string, any>} options
 */
export async function setUp(context, options) {
  const {
    baseURL,
    strictSelectors,
    locateOnlyVisible,
    extraHTTPHeaders,
    offline,
    permissions,
    storageState,
    recordHar,
    recordVideo,
  } = options;
  const certified = options.clientCertificates?.map((/** @type {any} */ { origin }) => new URL(origin).origin);
  context._options = { baseURL, strictSelectors, locateOnlyVisible, certified, recordVideo };
  // Requests are held as for a route, though no rule is listed that the script could remove.
  if (certified?.length > 0) context._events.add("_route", () => {});
  if (storageState) await context.setStorageState(storageState);
  if (permissions) await context.grantPermissions(permissions);
  if (extraHTTPHeaders) await context.setExtraHTTPHeaders(extraHTTPHeaders);
  if (offline) await context.setOffline(true);
  if (!recordHar) return;
  const { path, omitContent, ...rest } = recordHar;
  context.tracing._record(context, path, { content: omitContent ? "omit" : undefined, ...rest });
}
