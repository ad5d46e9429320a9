import type { Expect } from "./expect.js";
import type { NavigationOptions, Page, ScreenshotOptions } from "./playwright.js";
import type { Secret } from "./policy.js";

/** In milliseconds, by either name; 0 is no limit. Actions wait 5 s by default, and navigations 30 s. */
export interface Timeout { timeout?: number; timeoutMs?: number }
export interface Point { x: number; y: number }
export interface Size { width: number; height: number }
export interface Rect extends Point, Size {}

/** What every cell starts with. A cell may shadow or assign any of them. */
export interface Globals {
  /** The session's browser. It starts on first use. */
  browser: Browser;
  /** The way to a browser for skills written for Codex. */
  agent: Agent;
  /** The cell's output and folders. */
  nodeRepl: NodeRepl;
  /** Assertions that retry. */
  expect: Expect;
  /** Names a value that the user stored with `tabshell secret set`: `await field.fill(secret("name"))`. */
  secret(name: string): Secret;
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
  /** Labels the session for the user. */
  nameSession(name: string): Promise<void>;
}

/** A tab, its page or its id. */
export type TabReference = string | { id: string } | Page;
/** Plain data. `browser.tabs.get(id)` gives the tab itself. */
export interface TabInfo { id: string; title?: string; url?: string }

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
}

/** One tab. Locators, `evaluate` and events are on `tab.playwright`. */
export interface Tab {
  /** Its id, for `browser.tabs.get`. */
  readonly id: string;
  /** Playwright's Page for this tab. */
  readonly playwright: Page;
  /** What the page has logged. */
  readonly dev: DevTools;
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
  /** The alert, confirm or prompt that is open, if any. The page stops until it is answered. */
  getJsDialog(): Promise<JsDialog | undefined>;
  /** Keeps the tab open, as a result for the user, when this turn ends. */
  markDeliverable(): Promise<void>;
  /** Keeps the tab open, as work to take up again, when this turn ends. */
  markHandoff(): Promise<void>;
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

export type LogLevel = "debug" | "info" | "log" | "warn" | "error";
export interface LogEntry { level: LogLevel; message: string; timestamp: string; url?: string }

/** `tab.dev`. */
export interface DevTools {
  /** The newest console messages and uncaught errors, oldest first. `filter` is a part of the message. */
  logs(query?: { levels?: (LogLevel | "warning")[]; filter?: string; limit?: number }): Promise<LogEntry[]>;
}

/** The bytes of a screenshot, a PDF or a body: a Node `Buffer`, with all its other methods too. */
export interface Bytes extends Uint8Array {
  /** As text: "utf-8" by default, or "base64", "hex" or "latin1". */
  toString(encoding?: string): string;
  /** Whether the other holds the same bytes. */
  equals(other: Uint8Array): boolean;
}

/** The `agent` global. */
export interface Agent {
  /** The same as the `browser` global. */
  readonly browser: Browser;
  /** The browsers that the session can drive. */
  readonly browsers: Browsers;
}

/** `type` is "iab" for the isolated browser, "extension" for the user's Chrome, and "cdp" for one attached by URL. */
export interface BrowserInfo { id: string; name: string; type: "iab" | "extension" | "cdp" }

/** `agent.browsers`. */
export interface Browsers {
  /** Describes each. */
  list(): Promise<BrowserInfo[]>;
  /** One, by its id or type. */
  get(id: string): Promise<Browser>;
  /** The one that the session was started with. */
  getDefault(): Promise<Browser>;
  /** The one to open this address in. */
  getForUrl(url: string): Promise<Browser>;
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
