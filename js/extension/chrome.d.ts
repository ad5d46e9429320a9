/** The worker reaches most of the browser's API by names that the native host sends, so only the rest has types. */
declare const chrome: {
  runtime: {
    lastError?: { message: string };
    connectNative(host: string): Port;
    getURL(path: string): string;
    getManifest(): { version: string };
    sendMessage(press: Press): Promise<void>;
    onMessage: ChromeEvent<[Press]>;
    onStartup: ChromeEvent<[]>;
  };
  alarms: { create(name: string, when: { periodInMinutes: number }): Promise<void>; onAlarm: ChromeEvent<[]> };
  action: { setBadgeText(badge: { text: string | null; tabId?: number }): Promise<void> };
  debugger: { getTargets(): Promise<{ tabId?: number; attached: boolean }[]>; detach(tab: { tabId?: number }): Promise<void> };
  tabs: {
    get(id: number): Promise<ChromeTab>;
    query(filter: { groupId?: number; url?: string }): Promise<ChromeTab[]>;
    remove(id: number): Promise<void>;
    ungroup(ids: number[]): Promise<void>;
    update(id: number, change: { active: boolean }): Promise<ChromeTab>;
    onUpdated: ChromeEvent<[number, { groupId?: number }]>;
  };
  windows: { update(id: number, change: { focused: boolean }): Promise<void> };
  declarativeNetRequest: {
    getSessionRules(): Promise<{ id: number }[]>;
    updateSessionRules(change: { removeRuleIds: number[] }): Promise<void>;
  };
  contentSettings: Record<string, { clear(details: object): Promise<void> }>;
  storage: { local: Store<{ profile: string; groups: object[] }>; session: Store<Status> };
};

interface ChromeEvent<Arguments extends unknown[]> { addListener(listener: (...values: Arguments) => unknown): void }
interface ChromeTab { id: number; windowId: number; title: string; url: string; pendingUrl?: string }
interface Port { postMessage(message: object): void; onMessage: ChromeEvent<[any]>; onDisconnect: ChromeEvent<[]> }
interface Store<T> { get(): Promise<Partial<T>>; set(values: Partial<T>): Promise<void>; onChanged: ChromeEvent<[]> }

/** A button of the popup's. */
type Press = "stop" | "resume" | { done: number } | { release: number };

/** What the popup shows. The native host writes `sessions` and `isStopped`. */
interface Status { sessions: SessionStatus[]; isStopped: boolean; problem: string }
interface SessionStatus { name: string; color: string; groups: number[]; tabs: TabStatus[] }
interface TabStatus { id: number; isOwn: boolean; step: string | null }
