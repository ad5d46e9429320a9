import type { Agent, BrowserCapabilities, Capabilities, Coordinates, Cua, TabCapabilities } from "./codex.js";
import type { ContextOptions, Device } from "./contexts.js";
import type { Conditions, DevTools } from "./dev.js";
import type { Expect } from "./expect.js";
import type { Context, NavigationOptions, Page, ScreenshotOptions } from "./playwright.js";
import type { Secret } from "./policy.js";
import type { Selectors } from "./playwright.js";
import type { Skills } from "./skills.js";
import type { TabView } from "./view.js";

/** In milliseconds, by either name; 0 is no limit. Actions wait 5 s by default, and navigations 30 s. `signal` stops a call. */
export interface Timeout { timeout?: number; timeoutMs?: number; signal?: AbortSignal }
export interface Point { x: number; y: number }
export interface Size { width: number; height: number }
export interface Rect extends Point, Size {}

/** What every cell starts with. A cell may shadow or assign any of them. */
export interface Globals {
  /** The session's browser. It starts on first use. */
  browser: Browser;
  /** The way to a browser for skills written for Codex. */
  agent: Agent;
  /** The same, for Codex's newest skills. */
  cua: Cua;
  /** The cell's output and folders. */
  nodeRepl: NodeRepl;
  /** Phones, tablets and desktop browsers by name, such as "Pixel 7", for `browser.newContext`. */
  devices: Record<string, Device>;
  /** Assertions that retry. */
  expect: Expect;
  /** Adds to the ways of finding elements. */
  selectors: Selectors;
  /** Names a value that the user stored with `tabshell secret set`: `await field.fill(secret("name"))`. */
  secret(name: string): Secret;
  /** Lists and calls skills. */
  skills: Skills;
  /** An HTTP request from outside the browser, under the site rules and without its cookies: `page.request` has them. */
  fetch: typeof fetch;
  /** The classes that go with `fetch`. */
  Headers: typeof Headers;
  FormData: typeof FormData;
  Request: typeof globalThis.Request;
  Response: typeof globalThis.Response;
  /** Shows an image, or prints any other value. */
  display(value: unknown): Promise<void>;
}

/** The `browser` global. */
export interface Browser {
  /** Its id among `agent.browsers`. */
  readonly browserId: string;
  /** The tabs that this session holds. */
  readonly tabs: Tabs;
  /** All the browser's tabs, the user's own too. */
  readonly user: User;
  /** "viewport" and "visibility". */
  readonly capabilities: Capabilities<BrowserCapabilities>;
  /** The guide; or the page on a topic, an interface or a member. */
  documentation(topic?: string): Promise<string>;
  /** Makes a context, with cookies, storage and settings of its own. Not through the extension. */
  newContext(options?: ContextOptions): Promise<Context>;
  /** Opens a page in a new context, which has no logins and closes with the page. */
  newPage(options?: ContextOptions): Promise<Page>;
  /** The open contexts, the session's own first. */
  contexts(): Context[];
  /** Such as "156.0.1.2". */
  version(): Promise<string>;
  /** Labels the session for the user. */
  nameSession(name: string): Promise<void>;
  /** Visited pages, newest first: the browser's own history in the user's Chrome, and elsewhere the session's. */
  history(options?: HistoryOptions): Promise<HistoryEntry[]>;
}

/** An entry must have every word of one of the `queries`. `limit` is 100 by default. */
export interface HistoryOptions { from?: string | Date; to?: string | Date; limit?: number; queries?: string[]; query?: string }
export interface HistoryEntry { url: string; title?: string; dateVisited: string }
/** `until` is an address at which the step counts as done. The wait is ten minutes by default. */
export interface HandOffOptions extends Timeout { until?: string | RegExp | ((url: URL) => boolean) }

/** A tab, its page or its id. */
export type TabReference = string | { id: string } | Page;
/** Plain data. `browser.tabs.get(id)` gives the tab itself. */
export interface TabInfo { id: string; title?: string; url?: string; tabGroup?: string; lastOpened?: string }

/** `browser.tabs`. */
export interface Tabs {
  /** Opens a blank tab. */
  "new"(): Promise<Tab>;
  /** The session's tabs, with the pop-ups that they opened. */
  list(): Promise<TabInfo[]>;
  /** One of the session's tabs. Any other needs `browser.user.claimTab`. */
  get(tab: TabReference): Promise<Tab>;
  /** The tab that the session used last. */
  selected(): Promise<Tab | undefined>;
  /** Reads pages, four at a time, in tabs that it closes again. One that fails has a null `content` and an `error`. */
  content(options: Timeout & { urls: string[]; contentType?: "text" | "html" | "domSnapshot" }): Promise<
    { url: string; title: string | null; content: string | null; error?: string }[]
  >;
  /**
   * Ends the work: closes the tabs that the session opened and does not keep, and releases the rest.
   * A "deliverable" is a result for the user; a "handoff" is work to claim again later.
   */
  finalize(options?: { keep?: { tab: TabReference; status: "deliverable" | "handoff" }[] }): Promise<void>;
}

/** `browser.user`. */
export interface User {
  /** Every tab of the browser. Listing touches none of them. */
  openTabs(): Promise<TabInfo[]>;
  /** Takes control of one. It is released at the end, never closed. */
  claimTab(tab: TabReference): Promise<Tab>;
  /** The same as `browser.history`. */
  history(options?: HistoryOptions): Promise<HistoryEntry[]>;
  /** The first 20,000 characters of a tab's text, without keeping hold of the tab. */
  getTabContext(tab: TabReference): Promise<{ kind: "text"; url: string; title: string; text: string; truncated: boolean }>;
}

/** One tab. Locators, `evaluate` and events are on `tab.playwright`. */
export interface Tab extends TabView {
  /** Its id, for `browser.tabs.get`. */
  readonly id: string;
  /** Playwright's Page for this tab. */
  readonly playwright: Page;
  /** Why the page is broken or slow: a report, logs, requests, vitals and profiles. */
  readonly dev: DevTools;
  /** Input by viewport coordinates, for a canvas or a map. */
  readonly cua: Coordinates;
  /** The session's clipboard, which all its tabs share. */
  readonly clipboard: Clipboard;
  /** "cdp", "pageAssets" and "webmcp". */
  readonly capabilities: Capabilities<TabCapabilities>;
  /** Loads an address, and waits for its `load` event. */
  goto(url: string, options?: NavigationOptions): Promise<void>;
  /** Goes one step back in history. */
  back(options?: NavigationOptions): Promise<void>;
  /** Goes one step forward. */
  forward(options?: NavigationOptions): Promise<void>;
  /** Loads the page again. It also revives a crashed or hung one. */
  reload(options?: NavigationOptions): Promise<void>;
  /** The address. */
  url(): Promise<string>;
  /** The title. */
  title(): Promise<string>;
  /** A JPEG of the viewport, one pixel for each CSS pixel. `display()` shows it. */
  screenshot(options?: ScreenshotOptions): Promise<Bytes>;
  /** Changes the conditions that are named, until the tab is released. Null ends one, or all. Gives those in force. */
  emulate(conditions?: Conditions | null): Promise<Conditions>;
  /** The alert, confirm or prompt that is open, if any. The page stops until it is answered. */
  getJsDialog(): Promise<JsDialog | undefined>;
  /** Keeps the tab open, as a result for the user, when this turn ends. */
  markDeliverable(): Promise<void>;
  /** Keeps the tab open, as work to take up again, when this turn ends. */
  markHandoff(): Promise<void>;
  /** Asks the user to do a step in this tab, such as signing in, and returns when they have. */
  requestManualHandoff(step?: string, options?: HandOffOptions): Promise<void>;
  /** Closes the tab. */
  close(): Promise<void>;
}

/** An open dialog, as `tab.getJsDialog()` gives it. */
export interface JsDialog {
  /** Its kind. */
  readonly type: "alert" | "confirm" | "prompt" | "beforeunload";
  /** Its text. */
  readonly message: string;
  /** What a prompt's field starts with. */
  readonly defaultValue: string;
  /** Presses OK, with this text for a prompt. */
  accept(text?: string): Promise<void>;
  /** Presses Cancel. */
  dismiss(): Promise<void>;
}

/** Each entry is one form of the same content, and has either `text` or `base64`. */
export interface ClipboardItem {
  entries: { mimeType: string; text?: string; base64?: string }[]; presentationStyle?: string;
}

/** `tab.clipboard`: the session's own, never the system's. The copy, cut and paste keys use it. */
export interface Clipboard {
  /** Its plain text. */
  readText(): Promise<string>;
  /** Replaces its content with plain text. */
  writeText(text: string): Promise<void>;
  /** Its one item, or none. */
  read(): Promise<ClipboardItem[]>;
  /** Replaces its content with one item, such as HTML or a PNG. */
  write(items: ClipboardItem[]): Promise<void>;
}

/** The bytes of a screenshot, a PDF or a body: a Node `Buffer`, with all its other methods too. */
export interface Bytes extends Uint8Array {
  /** As text: "utf-8" by default, or "base64", "hex" or "latin1". */
  toString(encoding?: string): string;
  /** Whether the other holds the same bytes. */
  equals(other: Uint8Array): boolean;
}

/** The `nodeRepl` global. */
export interface NodeRepl {
  /** Prints a value, adding no newline. */
  write(value: unknown): void;
  /** Shows a PNG, JPEG, WebP or GIF: its bytes, or a `data:` or `file:` URL. */
  emitImage(image: Uint8Array | ArrayBuffer | { bytes: Uint8Array } | string): Promise<void>;
  /** The working folder, where relative paths start. */
  readonly cwd: string;
  /** The user's home folder, which scripts may not read. */
  readonly homeDir: string | null;
  /** A writable folder that ends with the session. */
  readonly tmpDir: string;
  /** Always empty: scripts get no environment. */
  readonly env: Readonly<Record<string, string>>;
  /** The `_meta` of the MCP request that is running. */
  readonly requestMeta: Record<string, unknown>;
  /** Adds to the `_meta` of its result. */
  setResponseMeta(meta: Record<string, unknown>): void;
}

/** Every error of tabshell's. After an action whose `outcome` is "unknown", look at the page before trying again. */
export interface TabshellError extends Error {
  layer: "script" | "kernel" | "trust" | "policy" | "connection" | "tab" | "page" | "desktop";
  code: string; hint: string; outcome?: "not-sent" | "unknown";
}
