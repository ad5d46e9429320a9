// Relays between the browser's extension API and the native host, which makes every decision.

import { connect } from "./port.js";
import { shownFile } from "./shown-file.js";

const HOST = "tabshell.native_host";
const CALLS = new Set(
  `action.setBadgeText alarms.create storage.local.set storage.session.set history.search
   windows.create windows.get windows.getAll windows.update
   debugger.attach debugger.detach debugger.getTargets debugger.sendCommand declarativeNetRequest.updateSessionRules
   downloads.cancel downloads.erase downloads.search tabGroups.query tabGroups.update
   tabs.create tabs.get tabs.group tabs.query tabs.reload tabs.remove tabs.ungroup tabs.update`.split(/\s+/),
);
const SETTINGS = ["camera", "clipboard", "location", "microphone", "notifications"];
for (const setting of SETTINGS) CALLS.add(`contentSettings.${setting}.set`).add(`contentSettings.${setting}.clear`);
const EVENTS = `debugger.onEvent debugger.onDetach downloads.onCreated downloads.onChanged
   tabs.onActivated tabs.onRemoved tabs.onReplaced webNavigation.onCreatedNavigationTarget webNavigation.onBeforeNavigate
   webNavigation.onCommitted webNavigation.onErrorOccurred
   tabs.onAttached tabGroups.onCreated tabGroups.onUpdated windows.onFocusChanged`.split(/\s+/);
/** A host that lived longer than this did not fail to start, so the next one is started at once. */
const STARTED_MILLISECONDS = 1000;
const RETRY_MILLISECONDS = 1000;

/** @type {((message: object) => void) | undefined} */
let send;
let isConnecting = false;
let failedStarts = 0;

/** @param {string[]} path @returns {any} */
const find = (path) => path.reduce((holder, name) => Reflect.get(holder, name), chrome);

/** @param {{ id: number, call: string, args: unknown[] }} request */
async function answer({ id, call, args }) {
  // A later host must not get the answers to this one.
  const reply = send;
  try {
    if (call === "shownFile") return reply?.({ id, result: await Reflect.apply(shownFile, undefined, args) });
    if (!CALLS.has(call)) throw new Error(`${call} is not relayed`);
    const path = call.split(".");
    const result = await find(path.slice(0, -1))[path[path.length - 1]](...args);
    reply?.({ id, result });
  } catch (error) {
    reply?.({ id, error: /** @type {Error} */ (error).message });
  }
}

/** Leaves nothing of any session's in the browser but its tabs. It needs no host, since there may be none. */
async function letGo() {
  const [{ sessions = [] }, targets, rules, covers] = await Promise.all([
    chrome.storage.session.get(),
    chrome.debugger.getTargets(),
    chrome.declarativeNetRequest.getSessionRules(),
    chrome.tabs.query({ url: chrome.runtime.getURL("cover.html") }),
  ]);
  const ungroup = async (/** @type {number} */ groupId) =>
    chrome.tabs.ungroup((await chrome.tabs.query({ groupId })).map(({ id }) => id));
  await Promise.allSettled([
    ...targets.filter(({ attached, tabId }) => attached && tabId).map(({ tabId }) => chrome.debugger.detach({ tabId })),
    ...sessions.flatMap(({ groups }) => groups).map(ungroup),
    ...sessions.flatMap(({ tabs }) => tabs).map(({ id }) => chrome.action.setBadgeText({ tabId: id, text: null })),
    ...covers.map(({ id }) => chrome.tabs.remove(id)),
    ...SETTINGS.map(async (setting) => chrome.contentSettings[setting].clear({})),
    chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: rules.map(({ id }) => id) }),
  ]);
}

async function start() {
  if (send || isConnecting) return;
  isConnecting = true;
  // A failure here must not leave the worker connecting for ever.
  await letGo().catch(console.error);
  const { profile = crypto.randomUUID().slice(0, 8), groups = [] } = await chrome.storage.local.get();
  const { isStopped = false } = await chrome.storage.session.get();
  await Promise.all([chrome.storage.local.set({ profile }), chrome.storage.session.set({ sessions: [], problem: "" })]);
  const startedAt = Date.now();
  send = connect(HOST, answer, (problem) => {
    send = undefined;
    void chrome.storage.session.set({ problem });
    void chrome.action.setBadgeText({ text: "" });
    failedStarts = Date.now() - startedAt < STARTED_MILLISECONDS ? failedStarts + 1 : 0;
    // From the fourth failure on, only the alarm tries again.
    if (failedStarts < 4) setTimeout(start, failedStarts * RETRY_MILLISECONDS);
    else void letGo();
  });
  isConnecting = false;
  const brands = Reflect.get(navigator, "userAgentData").brands.map((/** @type {any} */ { brand }) => brand);
  const { version } = chrome.runtime.getManifest();
  send({ event: "hello", args: [{ profile, version, brands, userAgent: navigator.userAgent, isStopped, groups }] });
}

for (const event of EVENTS) {
  find(event.split(".")).addListener((/** @type {unknown[]} */ ...args) => send?.({ event, args }));
}
// The event's other changes come with every load of every tab.
chrome.tabs.onUpdated.addListener(
  (tab, { groupId }) => groupId && send?.({ event: "regrouped", args: [tab, groupId] }),
);
chrome.runtime.onMessage.addListener((press) => {
  send?.({ event: "press", args: [press] });
  if (press === "stop") void letGo();
});
// These wake a worker that the browser has stopped.
chrome.runtime.onStartup.addListener(start);
chrome.alarms.onAlarm.addListener(start);
void chrome.alarms.create("wake", { periodInMinutes: 0.5 });
void start();
